/* parallel_listing.c: each thread takes the next few folders, into an arena of its own. */
#include "table/hive/listing/parallel_listing.h"

#include "io/file_scope.h"
#include "table/hive/listing/file_view.h"

/* Listing a folder takes some microseconds, and starting a thread as long as a few dozen do. */
enum { FOLDERS_PER_THREAD = 48, FOLDERS_PER_TURN = 8 };

typedef struct SharedListing {
    StrList folders;
    FolderEntries *entries;
    Arena **arenas;
    atomic_size_t next;
} SharedListing;

static void list_some(void *context, size_t index) {
    SharedListing *listing = context;
    Arena *arena = listing->arenas[index];
    FileView *view = file_view_new(arena);
    Error left_to_caller;
    while (arena_check(arena, &left_to_caller) && !cancel_is_requested(file_scope()->cancel)) {
        size_t first = atomic_fetch_add(&listing->next, FOLDERS_PER_TURN);
        if (first >= listing->folders.count) {
            return;
        }
        for (size_t at = first; at < MIN(first + FOLDERS_PER_TURN, listing->folders.count); at++) {
            Str folder = listing->folders.items[at];
            FolderEntries entries;
            if (!path_has(folder, FILES_LIST_BY_PREFIX) && file_view_list(view, folder, &entries, &left_to_caller)) {
                listing->entries[at] = entries;
            }
        }
    }
}

static void free_arena(void *arena) { arena_free(arena); }

const FolderEntries *parallel_listing(Arena *arena, ThreadPool *pool, StrList folders) {
    size_t threads = pool ? MIN(thread_pool_size(pool), folders.count / FOLDERS_PER_THREAD) : 0;
    SharedListing listing = {.folders = folders, .entries = ARENA_ARRAY(arena, FolderEntries, folders.count)};
    if (threads < 2) {
        return listing.entries;
    }
    listing.arenas = ARENA_ARRAY(arena, Arena *, threads);
    for (size_t at = 0; at < threads; at++) {
        Error left_to_caller;
        listing.arenas[at] = arena_create(arena_budget(arena), &left_to_caller);
        if (!listing.arenas[at]) {
            return listing.entries;
        }
        arena_defer(arena, free_arena, listing.arenas[at]);
    }
    thread_pool_run(pool, threads, list_some, &listing);
    return listing.entries;
}
