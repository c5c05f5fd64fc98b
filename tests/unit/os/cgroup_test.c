/* Reading the limits of control groups, from folders that are laid out as /proc and /sys are. */
#include "base/os/machine/cgroup.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cmocka.h>

static char root[32];

static int set_up(UNUSED void **state) {
    snprintf(root, sizeof(root), "cgroups-XXXXXX");
    return !mkdtemp(root);
}

static void put(const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void assert_limits(size_t memory, size_t processors) {
    CgroupLimits limits = cgroup_read_limits(root);
    assert_int_equal(limits.memory, memory);
    assert_int_equal(limits.processors, processors);
}

#define OTHER_MOUNT "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define UNIFIED_MOUNT "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

static void the_tightest_limit_among_the_ancestors_counts(UNUSED void **state) {
    put("proc/self/cgroup", "0::/pods/pod:1/job\n");
    put("proc/self/mountinfo", OTHER_MOUNT UNIFIED_MOUNT);
    put("sys/fs/cgroup/pods/memory.max", "9000\n");
    put("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/pods/pod:1/memory.max", "7000\n");
    put("sys/fs/cgroup/pods/pod:1/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/pods/pod:1/job/memory.max", "max\n");
    put("sys/fs/cgroup/pods/pod:1/job/cpu.max", "400000 50000\n");
    put("sys/fs/cgroup/pods/other/memory.max", "1\n");
    assert_limits(7000, 3);
    put("sys/fs/cgroup/pods/pod:1/job/memory.high", "6000\n");
    assert_limits(6000, 3);
}

static void a_container_sees_its_own_group_as_the_root(UNUSED void **state) {
    put("proc/self/cgroup", "0::/\n");
    put("proc/self/mountinfo", UNIFIED_MOUNT);
    put("sys/fs/cgroup/memory.max", "5000\n");
    put("sys/fs/cgroup/cpu.max", "10000 100000\n");
    assert_limits(5000, 1);
    put("proc/self/cgroup", "0::/../another\n");
    assert_limits(SIZE_MAX, SIZE_MAX);
}

static void version_1_has_a_hierarchy_for_each_controller(UNUSED void **state) {
    put("proc/self/cgroup", "5:cpuset:/sets\n4:memory:/docker/abc/inner\n3:cpuacct,cpu:/docker/abc\n0::/\n");
    put("proc/self/mountinfo", "31 22 0:27 / /groups/cpuset rw - cgroup cgroup rw,cpuset\n"
                               "32 22 0:28 /docker/ab /groups/prefix rw - cgroup cgroup rw,memory\n"
                               "33 22 0:28 /docker/abc /groups/the\\040memory rw - cgroup cgroup rw,memory\n"
                               "34 22 0:29 / /groups/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" UNIFIED_MOUNT);
    put("groups/prefix/memory.limit_in_bytes", "1\n");
    put("groups/the memory/memory.limit_in_bytes", "8000\n");
    put("groups/the memory/inner/memory.limit_in_bytes", "9223372036854771712\n");
    put("groups/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("groups/cpu,cpuacct/docker/cpu.cfs_quota_us", "400000\n");
    put("groups/cpu,cpuacct/docker/cpu.cfs_period_us", "100000\n");
    put("groups/cpu,cpuacct/docker/abc/cpu.cfs_quota_us", "-1\n");
    assert_limits(8000, 4);
}

static void what_cannot_be_read_is_no_limit(UNUSED void **state) {
    assert_limits(SIZE_MAX, SIZE_MAX);
    put("proc/self/cgroup", "nonsense\n\n0::/a");
    assert_limits(SIZE_MAX, SIZE_MAX);
    put("proc/self/mountinfo", " - \n1 2 - cgroup2 a b\n\n" UNIFIED_MOUNT);
    put("sys/fs/cgroup/a/memory.max", "");
    put("sys/fs/cgroup/a/cpu.max", "100000 0\n");
    put("sys/fs/cgroup/memory.max", "lots\n");
    assert_limits(SIZE_MAX, SIZE_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_tightest_limit_among_the_ancestors_counts, set_up),
        cmocka_unit_test_setup(a_container_sees_its_own_group_as_the_root, set_up),
        cmocka_unit_test_setup(version_1_has_a_hierarchy_for_each_controller, set_up),
        cmocka_unit_test_setup(what_cannot_be_read_is_no_limit, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
