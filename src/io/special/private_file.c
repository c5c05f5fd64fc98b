/* private_file.c: a temporary file and a rename on a disk, and a plain write in an object store. */
#include "io/special/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool put_object(Str path, StrList pieces, Error *err) {
    File *file = file_create(path.data, err);
    bool ok = file;
    for (size_t at = 0; ok && at < pieces.count; at++) {
        ok = file_write(file, pieces.items[at].data, pieces.items[at].size, err);
    }
    ok = ok && file_sync(file, err);
    file_close(file);
    return ok;
}

/* Leaves the cause of a failure in errno. */
static bool write_all(int descriptor, Str bytes) {
    while (bytes.size) {
        ssize_t put = write(descriptor, bytes.data, bytes.size);
        if (put < 0 && errno != EINTR) {
            return false;
        }
        bytes = str_slice(bytes, (size_t)MAX(put, 0), bytes.size);
    }
    return true;
}

bool private_file_put(Arena *scratch, Str path, StrList pieces, Error *err) {
    if (!path_has(path, FILES_ARE_LOCAL)) {
        return put_object(path, pieces, err);
    }
    char *temporary = (char *)arena_format(scratch, "%s.XXXXXX", path.data).data;
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        return error_from_errno(err, "create", path.data);
    }
    bool ok = true;
    for (size_t at = 0; ok && at < pieces.count; at++) {
        ok = write_all(descriptor, pieces.items[at]);
    }
    ok &= close(descriptor) == 0;
    if (ok && rename(temporary, path.data) == 0) {
        return true;
    }
    error_from_errno(err, "write", path.data);
    (void)unlink(temporary);
    return false;
}
