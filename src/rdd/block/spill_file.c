/* spill_file.c: extents are laid one after another in a segment, and a segment is reused when all of them are gone.
 * Punching holes instead would make the file system write out pages that are about to be dropped. */
#include "rdd/block/spill_file.h"

#include "io/file_system.h"
#include "io/retention.h"
#include "vector/batch_codec.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE_SIZE = 4096, SEGMENT_SIZE = 8 << 20, BUFFERS_LIMIT = INT32_MAX };

bool spill_file_init(SpillFile *file, Str folder) {
    *file = (SpillFile){
        .folder = folder, .buffers = budget_create(BUFFERS_LIMIT), .lock = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1};
    return file->buffers;
}

void spill_file_release(SpillFile *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    memory_free(file->buffers, file->users, file->segment_count * sizeof(*file->users));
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

/* Moves `next` to the first run of free segments that holds `size` bytes. */
static bool find_segments(SpillFile *file, uint64_t size, Error *err) {
    size_t wanted = size / SEGMENT_SIZE + 1, first = 0;
    for (size_t at = 0; at < MIN(first + wanted, file->segment_count); at++) {
        first = file->users[at] ? at + 1 : first;
    }
    if (first + wanted > file->segment_count) {
        size_t old_size = file->segment_count * sizeof(uint32_t), new_size = 2 * (first + wanted) * sizeof(uint32_t);
        uint32_t *users = memory_resize(file->buffers, file->users, old_size, new_size, err);
        if (!users) {
            return false;
        }
        memset(users + file->segment_count, 0, new_size - old_size);
        file->users = users;
        file->segment_count = 2 * (first + wanted);
    }
    file->next = (uint64_t)first * SEGMENT_SIZE;
    return true;
}

static void count_user(SpillFile *file, SpillExtent extent, int change) {
    for (size_t at = extent.offset / SEGMENT_SIZE; at * SEGMENT_SIZE < extent.offset + MAX(extent.size, 1); at++) {
        file->users[at] += (uint32_t)change;
    }
    file->extent_count += (size_t)change;
}

static bool take_extent(SpillFile *file, Arena *scratch, SpillExtent *extent, Error *err) {
    pthread_mutex_lock(&file->lock);
    uint64_t used = file->next % SEGMENT_SIZE;
    bool fits = used > 0 && used + extent->size <= SEGMENT_SIZE;
    bool ok =
        (file->descriptor >= 0 || create_file(file, scratch, err)) && (fits || find_segments(file, extent->size, err));
    if (ok) {
        extent->offset = file->next;
        file->next += round_up(extent->size, PAGE_SIZE);
        count_user(file, *extent, 1);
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
        if (size <= 0 && errno != EINTR && !retention_make_room(file->folder.data)) {
            return spill_failed(file, err);
        }
        done += (uint64_t)MAX(size, 0);
    }
    return true;
}

static bool write_batches(SpillFile *file, Arena *scratch, BatchList batches, SpillExtent *extent, Error *err) {
    Buffer bytes = {.arena = scratch};
    if (!buffer_reserve(&bytes, extent->size, err)) {
        return false;
    }
    for (size_t at = 0; at < batches.count; at++) {
        if (!batch_encode_aligned(&batches.items[at], &bytes, err)) {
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

bool spill_file_write(SpillFile *file, BatchList batches, size_t size, SpillExtent *extent, Error *err) {
    /* A budget keeps what is freed, and the room for a huge value should go back to the system. */
    Budget *own = size > SEGMENT_SIZE ? budget_create(SIZE_MAX) : NULL;
    Arena *scratch = arena_create(own ? own : file->buffers, err);
    extent->size = size;
    bool ok = scratch && write_batches(file, scratch, batches, extent, err);
    arena_free(scratch);
    budget_free(own);
    return ok;
}

bool spill_file_read(SpillFile *file, SpillExtent extent, const Type *schema, Arena *arena, BatchList *batches,
                     Error *err) {
    char *bytes = arena_try(arena, extent.size, 1, err);
    bool ok = bytes && transfer(file, extent, bytes, false, err);
    *batches = (BatchList){0};
    for (ByteReader in = bytes_reader((Str){.data = bytes, .size = ok ? extent.size : 0}); ok && in.next < in.end;) {
        Batch batch;
        ok = batch_decode_in_place(&in, schema, arena, &batch, err);
        list_push(arena, batches, batch);
    }
    return ok;
}

void spill_file_discard(SpillFile *file, SpillExtent extent) {
    pthread_mutex_lock(&file->lock);
    count_user(file, extent, -1);
    if (file->extent_count == 0 && ftruncate(file->descriptor, 0) == 0) {
        file->next = 0;
    }
    pthread_mutex_unlock(&file->lock);
}
