/* file_copy.c: reading and writing in chunks. */
#include "io/file_copy.h"

#include "io/file_scope.h"

enum { CHUNK_SIZE = 1 << 20 };

static bool copy_contents(Arena *arena, File *from, File *to, Error *err) {
    uint64_t size = file_status(from).size;
    char *chunk = arena_try(arena, (size_t)MIN(size, CHUNK_SIZE), 1, err);
    if (!chunk) {
        return false;
    }
    for (uint64_t offset = 0; offset < size; offset += CHUNK_SIZE) {
        size_t part = (size_t)MIN(size - offset, CHUNK_SIZE);
        if (!cancel_check(file_scope()->cancel, err) || !file_read(from, offset, chunk, part, err) ||
            !file_write(to, chunk, part, err)) {
            return false;
        }
    }
    return file_sync(to, err);
}

bool file_copy(Arena *scratch, Str from, Str to, Error *err) {
    Arena *arena = arena_child(scratch);
    File *source = file_open(from.data, err);
    File *target = source ? file_create(to.data, err) : NULL;
    bool ok = target && copy_contents(arena, source, target, err);
    file_close(source);
    file_close(target);
    arena_free(arena);
    return ok;
}
