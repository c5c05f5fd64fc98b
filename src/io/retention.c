/* retention.c: asking the thread's scope for room. */
#include "io/retention.h"

#include "io/file_scope.h"

#include <errno.h>

bool retention_make_room(const char *path) {
    int cause = errno;
    const Retention *retention = &file_scope()->retention;
    bool has_room =
        (cause == ENOSPC || cause == EDQUOT) && retention->make_room && retention->make_room(retention, str_from(path));
    errno = cause;
    return has_room;
}
