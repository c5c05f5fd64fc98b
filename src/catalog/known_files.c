/* known_files.c: sorted hashes of the files' names. */
#include "catalog/known_files.h"

#include "base/hash.h"
#include "catalog/store.h"

#include <stdlib.h>
#include <time.h>

int64_t known_files_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare_hashes(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* By partition and name, which are the same whether or not the walk began at a link. */
KnownFiles known_files_of(const FileWalk *walk, const Site *site) {
    LIST_OF(uint64_t) hashes = {0};
    for (size_t at = 0; at < walk->folders.count; at++) {
        const FoundFolder *folder = &walk->folders.items[at];
        uint64_t partition = hash_bytes(folder->partition.data, folder->partition.size);
        for (size_t file = 0; file < folder->files.count; file++) {
            Str name = path_name(folder->files.items[file].path);
            list_push(walk->arena, &hashes, hash_combine(partition, hash_bytes(name.data, name.size)));
        }
    }
    if (hashes.count) {
        qsort(hashes.items, hashes.count, sizeof(uint64_t), compare_hashes);
    }
    return (KnownFiles){
        .hashes = hashes.items, .count = hashes.count, .generation = site->generation, .time = known_files_clock()};
}

bool known_files_have_vanished(KnownFiles known, const FileWalk *walk, const Site *site, const Catalog *catalog) {
    if (!known.count || known.generation != site->generation || (catalog && catalog->refreshed_at >= known.time)) {
        return false;
    }
    KnownFiles now = known_files_of(walk, site);
    size_t matched = 0;
    for (size_t at = 0; at < now.count && matched < known.count; at++) {
        matched += now.hashes[at] == known.hashes[matched];
    }
    return matched < known.count;
}
