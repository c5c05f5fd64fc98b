/* memory_file.c: the driver of a file in memory. */
#include "io/special/memory_file.h"

#include "io/file_driver.h"

typedef struct MemoryFile {
    File base;
    Str contents;
} MemoryFile;

static bool read_bytes(File *file, uint64_t offset, void *into, size_t size, Error *err) {
    Str contents = ((MemoryFile *)file)->contents;
    if (offset > contents.size || size > contents.size - offset) {
        return error_internal(err, "a read goes past the end of %s", file->path);
    }
    memcpy(into, contents.data + offset, size);
    return true;
}

File *memory_file_open(Arena *arena, const char *name, Str contents) {
    static const FileDriver driver = {.read = read_bytes};
    MemoryFile *file = ARENA_NEW(arena, MemoryFile);
    file->base = (File){.driver = &driver, .path = name, .status = {.exists = true, .size = contents.size}};
    file->contents = contents;
    return &file->base;
}
