/* umask.h: the setting fs.permissions.umask-mode, which takes the place of the process's umask for the files and
 * folders that a statement makes. */
#pragma once

#include "base/error.h"

#define SETTING_UMASK "fs.permissions.umask-mode"

enum { UMASK_OF_PROCESS = -1 };

/* Hadoop's two forms: the octal bits to withhold, as in 027, or the permissions to allow, as in u=rwx,g=rx,o=.
 * Empty text is UMASK_OF_PROCESS. A mask that would keep the owner out of a new folder is refused. */
MUST_USE bool umask_parse(Str text, int *mask, Error *err);
