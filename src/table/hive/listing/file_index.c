/* file_index.c: known files that several sources share, and that can be replaced. */
#include "table/hive/listing/file_index.h"

#include "base/memory/counted.h"
#include "table/hive/listing/known_files.h"
#include "table/read_set.h"

#include <pthread.h>

struct FileIndex {
    Counted counted;
    pthread_mutex_t lock; /* guards the rest */
    Arena *storage;       /* of `files` */
    KnownFiles files;
    bool needs_refresh;
    bool follows_commits; /* until the next listing */
};

static void destroy(void *resource) {
    FileIndex *index = resource;
    pthread_mutex_destroy(&index->lock);
    arena_free(index->storage);
}

static KnownFiles copy_files(Arena *arena, KnownFiles files) {
    files.hashes = arena_copy(arena, files.hashes, files.count * sizeof(uint64_t));
    return files;
}

static bool set_files(FileIndex *index, KnownFiles files, Error *err) {
    Arena *storage = arena_create(arena_budget(index->counted.arena), err);
    if (!storage) {
        return false;
    }
    arena_free(index->storage);
    index->storage = storage;
    index->files = copy_files(storage, files);
    index->needs_refresh = false;
    return arena_check(storage, err);
}

FileIndex *file_index_new(Arena *arena, KnownFiles files, Error *err) {
    FileIndex *index = counted_new(arena_budget(arena), sizeof(FileIndex), err);
    if (!index) {
        return NULL;
    }
    pthread_mutex_init(&index->lock, NULL);
    arena_defer(index->counted.arena, destroy, index);
    arena_defer(arena, counted_release, index);
    return set_files(index, files, err) ? index : NULL;
}

FileIndex *file_index_keep(Arena *arena, FileIndex *index) {
    if (index) {
        counted_keep(arena, index);
    }
    return index;
}

void file_index_refresh(FileIndex *index) {
    if (index) {
        pthread_mutex_lock(&index->lock);
        index->needs_refresh = true;
        pthread_mutex_unlock(&index->lock);
    }
}

void file_index_follow_commits(FileIndex *index) {
    if (index) {
        pthread_mutex_lock(&index->lock);
        index->follows_commits = true;
        pthread_mutex_unlock(&index->lock);
    }
}

bool file_index_select(FileIndex *index, FileWalk *walk, const CommitProtocol *protocol, const TableContext *context,
                       KnownFiles *expected, Error *err) {
    KnownFiles found = known_files_of(walk, protocol);
    bool ok = true;
    pthread_mutex_lock(&index->lock);
    bool were_replaced =
        known_files_may_have_changed(index->files, protocol, context) && !known_files_include(found, index->files);
    index->needs_refresh |= index->follows_commits && index->files.generation != protocol->generation;
    index->follows_commits = false;
    if (walk->found_path && (index->needs_refresh || were_replaced)) {
        ok = set_files(index, found, err);
    }
    *expected = copy_files(walk->arena, index->files);
    pthread_mutex_unlock(&index->lock);
    if (!read_set_is_replaced(context->reads, protocol->location)) {
        known_files_drop_others(*expected, walk);
    }
    return ok;
}
