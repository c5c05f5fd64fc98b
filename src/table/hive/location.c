/* location.c: what is at a location. */
#include "table/hive/listing/file_walk.h"

#include "catalog/partition_path.h"
#include "table/hive/commit/folder_copy.h"
#include "table/hive/foreign_tables.h"
#include "table/hive/listing/listing.h"
#include "table/hive/provider.h"

#include <unistd.h>

/* A generation is the time of its commit. */
bool hive_version(Arena *arena, Str location, TableVersion *version, Error *err) {
    Arena *scratch = arena_child(arena);
    CommitProtocol *protocol = protocol_find(scratch, location_fixed_part(scratch, location), err);
    bool ok = protocol && protocol_read(protocol, false, NULL, NULL, err);
    if (ok) {
        version->root = arena_str(arena, protocol->root);
        version->number = protocol->generation;
        version->time = (int64_t)protocol->generation;
    }
    arena_free(scratch);
    return ok;
}

/* The record of a folder's commits is beside it, and so goes when another program deletes the folder above. That is
 * no write. But a table that has been dropped and made again has no record either. */
bool hive_is_unwritten(TableVersion then, TableVersion now) {
    Error ignored;
    FileStatus status;
    return !now.number && (!then.is_of_table || (path_status(then.root.data, &status, &ignored) && !status.exists));
}

bool protocol_check_unused(CommitProtocol *protocol, Str location, const Table *table, Error *err) {
    /* A path that is written is no glob, so the files that its name would match are not in its way. */
    if (!table && path_has(location, FILES_ARE_LOCAL) &&
        location_fixed_part(protocol->arena, location).size != location.size) {
        return true;
    }
    FileWalk walk = {.arena = protocol->arena,
                     .view = protocol->view,
                     .recursive = true,
                     .stops_at_first = true,
                     .reads_foreign = true};
    if (!file_walk(&walk, arena_str(protocol->arena, location), err)) {
        return false;
    }
    if (!walk.folders.count) {
        return true;
    }
    return table ? error_set(err, ERR_LOCATION_ALREADY_EXISTS, param_str("location", location),
                             param_format("identifier", "%s.%s", param_id("", table->database).value,
                                          param_id("", table->name).value))
                 : error_set(err, ERR_PATH_ALREADY_EXISTS, param_str("outputPath", location));
}

typedef struct Claim {
    Str location;
    const Table *table;
} Claim;

static bool check_claim(CommitProtocol *protocol, void *context, Error *err) {
    const Claim *claim = context;
    return protocol_check_unused(protocol, claim->location, claim->table, err);
}

bool location_check_free(Arena *scratch, Str location, const Table *table, Error *err) {
    Arena *arena = arena_child(scratch);
    CommitProtocol *protocol = protocol_find(arena, location_fixed_part(arena, location), err);
    bool ok =
        protocol && protocol_read(protocol, false, check_claim, &(Claim){.location = location, .table = table}, err);
    arena_free(arena);
    return ok;
}

bool location_may_be_writable(Arena *scratch, Str location) {
    if (!path_has(location, FILES_ARE_LOCAL)) {
        return true;
    }
    location = arena_str(scratch, location);
    while (location.size > 1 && access(location.data, F_OK) != 0) {
        location = path_parent(scratch, location);
    }
    return access(location.data, W_OK) == 0;
}

bool location_check_plain(Arena *scratch, Str location, bool adds_files, Error *err) {
    Arena *arena = arena_child(scratch);
    Str real;
    bool ok = path_real(arena, location, &real, err) &&
              foreign_check_target(arena, file_view_new(arena), real, adds_files, err);
    arena_free(arena);
    return ok;
}

bool location_has_partitions(Arena *scratch, Str location, bool *has_partitions, Error *err) {
    Arena *arena = arena_child(scratch);
    FolderEntries entries = {0};
    bool ok = file_view_subfolders(file_view_new(arena), arena_str(arena, location), &entries, err);
    *has_partitions = false;
    for (size_t at = 0; ok && at < entries.count; at++) {
        *has_partitions |= partition_path_is_step(entries.items[at].name);
    }
    arena_free(arena);
    return ok;
}

bool hive_list_tree(Arena *arena, Str folder, DataFileList *entries, Error *err) {
    FolderContents contents;
    bool ok = folder_copy_survey(arena, file_view_new(arena), arena_str(arena, folder), &contents, err);
    *entries = contents.entries;
    return ok;
}

bool location_check_folder(Arena *scratch, Str location, Error *err) {
    FileStatus status = {0};
    bool is_glob = location_fixed_part(scratch, location).size != location.size;
    if (!is_glob && !(!path_has(location, FILES_HAVE_FOLDERS) ? object_status(scratch, location, &status, err)
                                                              : path_status(location.data, &status, err))) {
        return false;
    }
    return !(is_glob || (!status.is_folder && status.size)) ||
           error_unsupported(err, "changing rows of a table whose location, %s, is not a folder", location.data);
}

typedef struct FileSearch {
    FileWalk rules;
    FileWalk walk;
    Str location;
} FileSearch;

static bool search(CommitProtocol *protocol, void *context, Error *err) {
    FileSearch *wanted = context;
    wanted->walk = wanted->rules;
    wanted->walk.arena = protocol->arena;
    wanted->walk.view = protocol->view;
    return file_walk(&wanted->walk, wanted->location, err);
}

/* `*walk` has the rules, and then what was found. `*partition` becomes the first partition folder, or absent. */
static bool find_files(Arena *arena, Str location, FileWalk *walk, DataFileList *files, Str *partition, Error *err) {
    FileSearch wanted = {.rules = *walk, .location = arena_str(arena, location)};
    CommitProtocol *protocol = protocol_find(arena, location_fixed_part(arena, location), err);
    *files = (DataFileList){0};
    *partition = (Str){0};
    if (!protocol || !protocol_read(protocol, false, search, &wanted, err)) {
        return false;
    }
    *walk = wanted.walk;
    for (size_t at = 0; at < walk->folders.count; at++) {
        if (walk->folders.items[at].partition.size && !partition->data) {
            *partition = walk->folders.items[at].path;
        }
        list_append(arena, files, walk->folders.items[at].files);
    }
    /* The callers open the files by their paths alone. */
    for (DataFile *file = files->items; file < files->items + files->count; file++) {
        file->path = file->staged_path.data ? file->staged_path : file->path;
    }
    return walk->found_path || error_set(err, ERR_PATH_NOT_FOUND, param_str("path", location));
}

bool location_list_files(Arena *arena, Str location, Semantics semantics, DataFileList *files, Str *skipped,
                         Error *err) {
    FileWalk walk = {.reads_foreign = !semantics_is_strict(semantics)};
    Str partition;
    if (!find_files(arena, location, &walk, files, &partition, err)) {
        return false;
    }
    if (!skipped) {
        return true;
    }
    *skipped = walk.skipped_folder;
    return !partition.data || error_unsupported(err, "loading the partition folder %s", partition.data);
}

bool hive_list_plain_files(Arena *arena, Str location, bool recursive, DataFileList *files, Str *subfolder,
                           Error *err) {
    FileWalk walk = {.recursive = recursive, .reads_foreign = true, .is_for_rdd = true};
    bool ok = find_files(arena, location, &walk, files, subfolder, err);
    if (recursive) {
        *subfolder = (Str){0};
    } else if (walk.skipped_folder.data) {
        *subfolder = walk.skipped_folder;
    }
    return ok;
}
