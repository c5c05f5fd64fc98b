/* file_scope.h: on whose behalf a thread uses files. Local files take their umask from it; an object store needs it.
 *
 * Each statement enters a scope with its session's settings, and the threads that work for it inherit that scope (see
 * thread_scope). So two sessions of a process can reach one bucket with different credentials. */
#pragma once

#include "base/options.h"
#include "base/os/thread.h"
#include "io/retention.h"
#include "io/umask.h"

/* The settings of object stores, and the umask, as they were at one moment. It is counted, and any thread may use it.
 */
typedef struct FileAccess FileAccess;

typedef struct FileScope {
    FileAccess *access;
    const Cancel *cancel; /* may be NULL, as may `warnings` */
    const Warnings *warnings;
    struct PendingChanges *pending; /* of the session's transaction (table/pending/); NULL outside one */
    Retention retention;
} FileScope;

/* Copies what it needs of a session's `settings`, and reads nothing else yet. It lasts as long as `arena`. */
MUST_USE FileAccess *file_access_new(Arena *arena, Options settings, Error *err);
/* Makes it last as long as `arena` too. */
void file_access_keep(Arena *arena, FileAccess *access);

/* fs.permissions.umask-mode, or UMASK_OF_PROCESS. `access` may be NULL. */
int file_access_umask(const FileAccess *access);

/* For a task in another process. The bytes hold credentials, if this process has used an object store. `access` may be
 * NULL. */
void file_access_encode(FileAccess *access, Buffer *out);
MUST_USE FileAccess *file_access_decode(ByteReader *in, Arena *arena, Error *err);

/* The calling thread's. Outside any scope, its members are NULL. */
const FileScope *file_scope(void);
/* Borrows `scope`, and returns the one to enter again afterwards. */
const FileScope *file_scope_enter(const FileScope *scope);
