/* cgroup.h: the limits of the control groups that the process is in, as a container or a systemd unit sets them.
 *
 * Both versions are read, since a system may mount some controllers as each. A limit is the tightest among the
 * process's own group and those of its ancestors that are visible. What cannot be read is no limit. */
#pragma once

#include "base/common.h"

/* Each is SIZE_MAX if there is no limit. */
typedef struct CgroupLimits {
    size_t memory;
    size_t processors; /* the quota of processor time, rounded up to whole processors */
} CgroupLimits;

/* `root` is put before every path, and is "" except in tests. */
CgroupLimits cgroup_read_limits(const char *root);
/* Those of this process, as they were when it first asked. */
CgroupLimits cgroup_limits(void);
