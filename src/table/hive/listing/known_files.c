/* known_files.c: sorted hashes of the files' names. */
#include "table/hive/listing/known_files.h"

#include "base/hash.h"

#include <stdlib.h>

static int compare_hashes(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* By its path from where the walk began, which is the same whether or not that was through a link. */
static uint64_t hash_file(const FileWalk *walk, const DataFile *file) {
    size_t skipped = str_starts_with(file->path, walk->start) ? walk->start.size : 0;
    return hash_bytes(file->path.data + skipped, file->path.size - skipped);
}

KnownFiles known_files_of(const FileWalk *walk, const CommitProtocol *protocol) {
    LIST_OF(uint64_t) hashes = {0};
    for (size_t at = 0; at < walk->folders.count; at++) {
        const FoundFolder *folder = &walk->folders.items[at];
        for (size_t file = 0; file < folder->files.count; file++) {
            list_push(walk->arena, &hashes, hash_file(walk, &folder->files.items[file]));
        }
    }
    if (hashes.count) {
        qsort(hashes.items, hashes.count, sizeof(uint64_t), compare_hashes);
    }
    return (KnownFiles){
        .hashes = hashes.items, .count = hashes.count, .generation = protocol->generation, .time = table_clock()};
}

bool known_files_include(KnownFiles all, KnownFiles some) {
    size_t matched = 0;
    for (size_t at = 0; at < all.count && matched < some.count; at++) {
        matched += all.hashes[at] == some.hashes[matched];
    }
    return matched == some.count;
}

void known_files_drop_others(KnownFiles known, FileWalk *walk) {
    size_t kept_folders = 0;
    for (size_t at = 0; known.count && at < walk->folders.count; at++) {
        FoundFolder folder = walk->folders.items[at];
        size_t kept_files = 0;
        for (size_t file = 0; file < folder.files.count; file++) {
            uint64_t hash = hash_file(walk, &folder.files.items[file]);
            if (bsearch(&hash, known.hashes, known.count, sizeof(hash), compare_hashes)) {
                folder.files.items[kept_files++] = folder.files.items[file];
            }
        }
        folder.files.count = kept_files;
        if (kept_files) {
            walk->folders.items[kept_folders++] = folder;
        }
    }
    walk->folders.count = kept_folders;
}

bool known_files_may_have_changed(KnownFiles known, const CommitProtocol *protocol, const TableContext *context) {
    return known.generation != protocol->generation || context->refreshed_at >= known.time;
}

bool known_files_have_vanished(KnownFiles known, const FileWalk *walk, const CommitProtocol *protocol,
                               const TableContext *context) {
    return known.count && !known_files_may_have_changed(known, protocol, context) &&
           !known_files_include(known_files_of(walk, protocol), known);
}
