/* read_set.c: noting listings, and making them again. */
#include "table/read_set.h"

#include "base/hash.h"
#include "catalog/location.h"
#include "table/pending/pending.h"
#include "table/snapshot.h"

typedef struct FilesRead {
    Str root;
    uint64_t version;
    const Source *source; /* NULL if only the version is known */
    PartitionChooser chooser;
    const StrList *among; /* these two as in ListRequest */
    bool trusts_version;
    uint64_t fingerprint;
    StrList outlying_folders; /* those with files that are not under `root` */
    bool reaches_below;
    Str vanished;
} FilesRead;

struct ReadSet {
    Arena *arena;

    LIST_OF(FilesRead) files;

    StrList replaced;
};

ReadSet *read_set_new(Arena *arena, const CatalogRegistry *catalogs) {
    Catalogs all = catalogs ? catalog_registry_all(catalogs) : (Catalogs){0};
    for (size_t at = 0; at < all.count; at++) {
        catalog_begin_partition_reads(all.items[at], arena);
    }
    ReadSet *reads = ARENA_NEW(arena, ReadSet);
    reads->arena = arena;
    return reads;
}

static bool refuse_changed(Str path, Error *err) {
    return error_set(err, ERR_CONCURRENT_WRITE, param_str("path", path));
}

static void note_version(ReadSet *reads, TableVersion version) {
    if (reads) {
        list_push(reads->arena, &reads->files,
                  (FilesRead){.root = arena_str(reads->arena, version.root), .version = version.number});
    }
}

void read_set_note_version(ReadSet *reads, TableVersion version) {
    note_version(reads, version);
    note_version(pending_reads(), version);
}

void read_set_note_replaced(ReadSet *reads, Str target) {
    if (reads) {
        list_push(reads->arena, &reads->replaced, arena_str(reads->arena, target));
    }
}

bool read_set_is_replaced(const ReadSet *reads, Str root) {
    for (size_t at = 0; reads && at < reads->replaced.count; at++) {
        Str target = reads->replaced.items[at];
        if (real_path_is_within(target, root) || real_path_is_within(root, target)) {
            return true;
        }
    }
    return false;
}

static StrList outlying_folders(Arena *arena, const Listing *listing) {
    StrList folders = {0};
    for (size_t at = 0; at < listing->files.count; at++) {
        Str path = listing->files.items[at].path;
        bool is_known = folders.count && path_is_within(path, folders.items[folders.count - 1]);
        if (!is_known && !real_path_is_within(path, listing->root)) {
            list_push(arena, &folders, path_parent(arena, path));
        }
    }
    return folders;
}

/* Of the files, their stamps and their partitions. */
static uint64_t fingerprint_of(const Listing *listing) {
    uint64_t sum = 0;
    for (size_t at = 0; at < listing->files.count; at++) {
        const DataFile *file = &listing->files.items[at];
        Str partition = listing_partition_name(listing, file);
        sum += hash_combine(hash_bytes(partition.data, partition.size), data_file_stamp(file));
    }
    return sum;
}

static StrList copy_names(Arena *arena, StrList names) {
    StrList copy = {0};
    for (size_t at = 0; at < names.count; at++) {
        list_push(arena, &copy, arena_str(arena, names.items[at]));
    }
    return copy;
}

/* A transaction's set outlasts the statement, whose RewriteScan a plain copy would borrow. */
static const Source *copy_source(Arena *arena, const Source *source) {
    Source copy = *source;
    if (source->rewrite) {
        RewriteScan *scan = arena_copy(arena, source->rewrite, sizeof(RewriteScan));
        scan->files = copy_names(arena, scan->files);
        scan->partitions = copy_names(arena, scan->partitions);
        copy.rewrite = scan;
    }
    return source_copy(arena, &copy);
}

void read_set_note_listing(ReadSet *reads, const ListRequest *request, const Listing *listing) {
    PartitionChooser chooser = request->chooser;
    if (!reads) {
        return;
    }
    Arena *arena = reads->arena;
    StrList among = request->among ? copy_names(arena, *request->among) : (StrList){0};
    FilesRead read = {.root = arena_str(arena, listing->root),
                      .version = listing->version,
                      .source = copy_source(arena, request->source),
                      .among = request->among ? arena_copy(arena, &among, sizeof(among)) : NULL,
                      .trusts_version = request->trusts_version,
                      .chooser = chooser.choose ? chooser.copy(chooser.context, arena) : chooser,
                      .fingerprint = fingerprint_of(listing),
                      .reaches_below = listing->reaches_below,
                      .outlying_folders = outlying_folders(arena, listing),
                      .vanished = chooser.only_compares ? (Str){0} : arena_str(arena, listing->vanished)};
    list_push(arena, &reads->files, read);
}

bool read_set_check_one_moment(const ReadSet *reads, StrList exempt, Error *err) {
    for (size_t at = 0; reads && at < reads->files.count; at++) {
        const FilesRead *read = &reads->files.items[at], *first = reads->files.items;
        while (!str_equal(first->root, read->root)) {
            first++;
        }
        bool is_exempt = false;
        for (size_t root = 0; root < exempt.count; root++) {
            is_exempt |= real_paths_equal(exempt.items[root], read->root);
        }
        if (first->version != read->version && !is_exempt) {
            return refuse_changed(read->root, err);
        }
    }
    return true;
}

static bool covers(const FilesRead *read, CommitTarget target) {
    /* The root of a glob, or of a path that is read recursively, can be above the target. */
    bool found = real_paths_equal(read->root, target.root) || real_path_is_within(read->root, target.location) ||
                 (read->reaches_below && real_path_is_within(target.location, read->root));
    for (size_t at = 0; !found && at < read->outlying_folders.count; at++) {
        found = real_path_is_within(read->outlying_folders.items[at], target.location);
    }
    return found;
}

bool read_set_covers(const ReadSet *reads, CommitTarget target) {
    for (size_t at = 0; reads && at < reads->files.count; at++) {
        if (covers(&reads->files.items[at], target)) {
            return true;
        }
    }
    return false;
}

static bool check_files(const TableContext *context, const FilesRead *read, CommitTarget target, Error *err) {
    if (!read->source) {
        return !real_paths_equal(read->root, target.root) || read->version == target.version ||
               refuse_changed(read->root, err);
    }
    if (read->trusts_version && real_paths_equal(read->root, target.root) && read->version == target.version) {
        return true;
    }
    ListRequest again = {.context = context,
                         .arena = arena_child(context->arena),
                         .source = read->source,
                         .chooser = read->chooser,
                         .among = read->among,
                         .is_under_lock = true};
    if (read->chooser.choose) { /* it would work in the set's arena */
        again.chooser = read->chooser.copy(read->chooser.context, again.arena);
    }
    const Listing *now = source_list(&again, err);
    bool ok = now && (fingerprint_of(now) == read->fingerprint || refuse_changed(read->root, err));
    arena_free(again.arena);
    return ok;
}

bool read_set_check_target(const TableContext *context, CommitTarget target, Error *err) {
    const ReadSet *reads = context->reads;
    for (size_t at = 0; reads && at < reads->files.count; at++) {
        const FilesRead *read = &reads->files.items[at];
        if (covers(read, target) && !check_files(context, read, target, err)) {
            return false;
        }
    }
    return true;
}

/* What a table itself has lost is not made worse by a write to it. */
bool read_set_check_inputs(const ReadSet *reads, CommitTarget target, Error *err) {
    for (size_t at = 0; reads && at < reads->files.count; at++) {
        const FilesRead *read = &reads->files.items[at];
        bool is_own_table = read->source && read->source->table.data && real_paths_equal(read->root, target.root);
        if (read->vanished.data && !is_own_table) {
            return error_set(err, ERR_INPUT_HAS_VANISHED, param_str("path", read->vanished),
                             param_str("target", target.location));
        }
    }
    return true;
}
