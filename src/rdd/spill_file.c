/* spill_file.c: extents are taken from the end of the file, and holes are punched where they are discarded. */
#include "rdd/spill_file.h"

#include "column/batch_codec.h"
#include "io/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE_SIZE = 4096, BUFFERS_LIMIT = INT32_MAX };

bool spill_file_init(SpillFile *file, Str folder) {
    *file = (SpillFile){folder, budget_create(BUFFERS_LIMIT), PTHREAD_MUTEX_INITIALIZER, -1};
    return file->buffers;
}

void spill_file_release(SpillFile *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    budget_free(file->buffers);
    pthread_mutex_destroy(&file->lock);
}

static bool spill_failed(const SpillFile *file, Error *err) {
    return error_set(err, ERR_CANNOT_SPILL, param_str("path", file->folder), param_text("reason", strerror(errno)));
}

static bool create_file(SpillFile *file, Arena *scratch, Error *err) {
    char *path = (char *)path_join(scratch, file->folder, STR("firesteel-spill-XXXXXX")).data;
    if (!folder_create(file->folder.data, err)) {
        return false;
    }
    file->descriptor = mkostemp(path, O_CLOEXEC);
    return (file->descriptor >= 0 && unlink(path) == 0) || spill_failed(file, err);
}

static bool take_extent(SpillFile *file, Arena *scratch, SpillExtent *extent, Error *err) {
    pthread_mutex_lock(&file->lock);
    bool ok = file->descriptor >= 0 || create_file(file, scratch, err);
    if (ok) {
        extent->offset = file->end;
        file->end += round_up(extent->size, PAGE_SIZE);
        file->extent_count++;
    }
    pthread_mutex_unlock(&file->lock);
    return ok;
}

static bool transfer(const SpillFile *file, SpillExtent extent, char *bytes, bool writes, Error *err) {
    for (uint64_t done = 0; done < extent.size;) {
        off_t offset = (off_t)(extent.offset + done);
        errno = EIO;
        ssize_t size = writes ? pwrite(file->descriptor, bytes + done, extent.size - done, offset)
                              : pread(file->descriptor, bytes + done, extent.size - done, offset);
        if (size <= 0 && errno != EINTR) {
            return spill_failed(file, err);
        }
        done += (uint64_t)MAX(size, 0);
    }
    return true;
}

static bool write_batches(SpillFile *file, Arena *scratch, BatchList batches, SpillExtent *extent, Error *err) {
    Buffer bytes = {.arena = scratch};
    for (size_t at = 0; at < batches.count; at++) {
        /* The first batch tells how much room the rest need, which saves copying the buffer as it grows. */
        if (!batch_encode(&batches.items[at], &bytes, err) ||
            (at == 0 && !buffer_reserve(&bytes, MIN(bytes.size * batches.count, (size_t)32 << 20), err))) {
            return false;
        }
    }
    extent->size = bytes.size;
    if (!take_extent(file, scratch, extent, err)) {
        return false;
    }
    if (!transfer(file, *extent, bytes.data, true, err)) {
        spill_file_discard(file, *extent);
        return false;
    }
    return true;
}

bool spill_file_write(SpillFile *file, BatchList batches, SpillExtent *extent, Error *err) {
    Arena *scratch = arena_create(file->buffers, err);
    bool ok = scratch && write_batches(file, scratch, batches, extent, err);
    arena_free(scratch);
    return ok;
}

bool spill_file_read(SpillFile *file, SpillExtent extent, const Type *schema, Arena *arena, BatchList *batches,
                     Error *err) {
    Arena *scratch = arena_create(file->buffers, err);
    char *bytes = scratch ? arena_try(scratch, extent.size, 1, err) : NULL;
    bool ok = bytes && transfer(file, extent, bytes, false, err);
    *batches = (BatchList){0};
    for (ByteReader in = bytes_reader((Str){bytes, ok ? extent.size : 0}); ok && in.next < in.end;) {
        Batch batch;
        ok = batch_decode(&in, schema, arena, &batch, err);
        list_push(arena, batches, batch);
    }
    arena_free(scratch);
    return ok;
}

/* A file system that cannot punch holes gets its room back when the last extent goes. */
void spill_file_discard(SpillFile *file, SpillExtent extent) {
    fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)extent.offset,
              (off_t)round_up(extent.size, PAGE_SIZE));
    pthread_mutex_lock(&file->lock);
    if (--file->extent_count == 0 && ftruncate(file->descriptor, 0) == 0) {
        file->end = 0;
    }
    pthread_mutex_unlock(&file->lock);
}
