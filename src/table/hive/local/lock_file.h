/* lock_file.h: locks on single bytes of a regular file. Private to table/hive.
 *
 * These are the locks that NFS passes to its server, so they hold between machines; a lock on a folder does not. Each
 * belongs to its descriptor, so two threads of one process exclude each other, and it ends when that is closed or the
 * process dies. The file itself stays empty. */
#pragma once

#include "base/error.h"

typedef enum LockMode { LOCK_MODE_SHARED, LOCK_MODE_EXCLUSIVE } LockMode;

/* Waits until the lock is free or the thread's statement is cancelled (io/file_scope.h). An exclusive lock needs a
 * descriptor that is open for writing. `path` is for errors. */
MUST_USE bool lock_file_acquire(int descriptor, Str path, uint64_t byte, LockMode mode, Error *err);
void lock_file_release(int descriptor, uint64_t byte);
