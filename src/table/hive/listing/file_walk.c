/* file_walk.c: walking folders as Spark does. */
#include "table/hive/listing/file_walk.h"

#include "catalog/partition_path.h"
#include "table/hive/foreign_tables.h"
#include "table/hive/listing/listing.h"
#include "table/hive/listing/parallel_listing.h"

#include <unistd.h>

bool file_name_is_hidden(Str name) {
    return name.data[0] == '.' || (name.data[0] == '_' && !partition_path_is_step(name)) ||
           str_ends_with(name, STR("._COPYING_"));
}

static bool is_hidden(const FileWalk *walk, Str name) {
    return walk->is_for_rdd ? name.data[0] == '.' || name.data[0] == '_' : file_name_is_hidden(name);
}

bool file_walk_configure(FileWalk *walk, Options options, Semantics semantics, Error *err) {
    Str base = options_get(options, "basePath");
    walk->is_for_source = true;
    walk->reads_foreign = !semantics_is_strict(semantics);
    return file_filter_parse(walk->arena, options, semantics, &walk->filter, err) &&
           option_flag(options, "recursiveFileLookup", &walk->recursive, err) &&
           (!base.data ||
            (location_resolve(walk->arena, base, &base, err) && path_real(walk->arena, base, &walk->base, err)));
}

static void add_file(FileWalk *walk, Str path, FileStatus status, DataFileList *files) {
    if (!status.exists || !file_filter_accepts(&walk->filter, path_name(path), status)) {
        return;
    }
    walk->found_empty_file |= !status.size;
    if (status.size || walk->is_for_rdd) {
        list_push(walk->arena, files,
                  (DataFile){.path = path, .status = status, .staged_path = file_view_staged_path(walk->view, path)});
    }
}

static bool read_entries(FileWalk *walk, Str path, FolderEntries entries, DataFileList *files, StrList *subfolders,
                         Error *err) {
    if (!walk->reads_foreign && !foreign_check_entries(walk->arena, walk->view, path, entries, err)) {
        return false;
    }
    for (const FolderEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        if (is_hidden(walk, entry->name)) {
            continue;
        }
        Str child = path_join(walk->arena, path, entry->name);
        if (entry->status.is_folder) {
            list_push(walk->arena, subfolders, child);
        } else {
            add_file(walk, child, entry->status, files);
        }
    }
    return arena_check(walk->arena, err);
}

/* It lists the folder unless `entries` has some. */
static bool walk_listed(FileWalk *walk, Str base, Str path, FolderEntries entries, size_t depth, Error *err);

static bool walk_folder(FileWalk *walk, Str base, Str path, size_t depth, Error *err) {
    return walk_listed(walk, base, path, (FolderEntries){0}, depth, err);
}

/* A folder that cannot be looked into may hold some. */
static bool holds_data(const FileWalk *walk, Str folder) {
    FileWalk search = {.arena = walk->arena,
                       .view = walk->view,
                       .recursive = true,
                       .stops_at_first = true,
                       .filter = walk->filter,
                       .reads_foreign = true};
    Error ignored;
    return !walk_folder(&search, folder, folder, 0, &ignored) || search.folders.count;
}

/* ---- Partitions. ---- */

/* As in Spark, the folders below the last run of steps belong to its partition, and those above it are the base. */
static Str partition_of(const FileWalk *walk, Str base, Str folder) {
    if (walk->recursive || folder.size <= base.size || !path_is_within(folder, base)) {
        return STR("");
    }
    Str below = str_slice(folder, base.size + (base.size > 1), folder.size);
    while (below.size && !partition_path_is_step(path_name(below))) {
        below.size -= MIN(path_name(below).size + 1, below.size);
    }
    Str above = below;
    while (above.size && partition_path_is_step(path_name(above))) {
        above.size -= MIN(path_name(above).size + 1, above.size);
    }
    return str_slice(below, above.size + (above.size > 0), below.size);
}

static Str base_of(const FoundFolder *folder) {
    return (Str){.data = folder->path.data, .size = (size_t)(folder->partition.data - folder->path.data) - 1};
}

static bool has_step(StrList folders) {
    bool found = false;
    for (size_t at = 0; at < folders.count; at++) {
        found |= partition_path_is_step(path_name(folders.items[at]));
    }
    return found;
}

static bool walk_listed(FileWalk *walk, Str base, Str path, FolderEntries entries, size_t depth, Error *err) {
    FoundFolder found = {.path = path, .partition = partition_of(walk, base, path)};
    StrList subfolders = {0};
    bool is_last_level = walk->max_depth && depth == walk->max_depth;
    if (depth > MAX_FOLDER_DEPTH) {
        return error_limit(err, "The depth of folders", MAX_FOLDER_DEPTH);
    }
    if (!is_last_level && !((entries.count || file_view_list(walk->view, path, &entries, err)) &&
                            read_entries(walk, path, entries, &found.files, &subfolders, err))) {
        return false;
    }
    if (walk->max_depth ? is_last_level : found.files.count > 0) {
        list_push(walk->arena, &walk->folders, found);
    }
    /* A path that has files of its own and no partitions is all there is to read, however much is below it. */
    bool is_flat = depth == 0 && found.files.count && !found.partition.size && !has_step(subfolders);
    bool enters_all = walk->recursive || (walk->is_for_source && !is_flat);
    bool lists_all = enters_all && !walk->stops_at_first && !walk->max_depth;
    const FolderEntries *listed = parallel_listing(walk->arena, lists_all ? walk->pool : NULL, subfolders);
    for (size_t at = 0; at < subfolders.count && !(walk->stops_at_first && walk->folders.count); at++) {
        Str child = subfolders.items[at];
        if (enters_all || partition_path_is_step(path_name(child))) {
            if (!walk_listed(walk, base, child, listed[at], depth + 1, err)) {
                return false;
            }
        } else if (!walk->skipped_folder.data && (!walk->is_for_source || holds_data(walk, child))) {
            walk->skipped_folder = child;
        }
    }
    return true;
}

/* Of the folders from `first` on, which are under `path`. With no partitions, only `path` itself is read. */
static bool settle_folders(FileWalk *walk, Str path, size_t first, Error *err) {
    FoundFolder *folders = walk->folders.items;
    Str base = {0};
    for (size_t at = first; !base.data && at < walk->folders.count; at++) {
        base = folders[at].partition.size ? base_of(&folders[at]) : base;
    }
    size_t kept = first;
    for (size_t at = first; at < walk->folders.count; at++) {
        Str own_base = folders[at].partition.size ? base_of(&folders[at]) : folders[at].path;
        if (base.data && !str_equal(own_base, base)) {
            return error_set(err, ERR_CONFLICTING_FOLDERS, param_str("path", folders[at].path),
                             param_str("base", base));
        }
        if (base.data || str_equal(folders[at].path, path)) {
            folders[kept++] = folders[at];
        } else if (!walk->skipped_folder.data) {
            walk->skipped_folder = folders[at].path;
        }
    }
    walk->folders.count = kept;
    return true;
}

/* ---- Other tables' folders, and streams'. ---- */

/* Spark looks for a log only in the very folder that it is given. */
static bool find_own_stream(FileWalk *walk, Str folder, Str *stream_root, Error *err) {
    FolderEntries found;
    bool ok = file_view_probe(walk->view, folder, (StrList){.items = &STR(STREAM_LOG_FOLDER), .count = 1}, &found, err);
    *stream_root = ok && found.count ? folder : (Str){0};
    return ok;
}

bool file_walk_check_root(FileWalk *walk, Str folder, Error *err) {
    if (str_equal(folder, walk->checked_folder)) {
        return true;
    }
    walk->checked_folder = folder;
    if (!walk->is_for_source) {
        return walk->reads_foreign || foreign_check_root(walk->arena, walk->view, folder, err);
    }
    Str root;
    if (walk->reads_foreign ? !find_own_stream(walk, folder, &root, err)
                            : !foreign_check_source(walk->arena, walk->view, folder, &root, err)) {
        return false;
    }
    if (!str_equal(root, walk->stream_root)) {
        walk->stream_root = root;
        walk->stream_log = root.data ? stream_log_read(walk->arena, walk->view, root, err) : NULL;
    }
    return !root.data || walk->stream_log;
}

/* For the folders from `first` on. */
static void drop_uncommitted(FileWalk *walk, size_t first) {
    size_t kept = first;
    for (size_t at = first; at < walk->folders.count; at++) {
        FoundFolder folder = walk->folders.items[at];
        Str dropped = stream_log_filter(walk->stream_log, &folder.files);
        if (dropped.data && !str_equal(walk->start, walk->stream_root)) {
            warnings_report(walk->warnings, "Only the files that the stream's log in %s lists are read.",
                            walk->stream_root.data);
        }
        if (folder.files.count) {
            walk->folders.items[kept++] = folder;
        }
    }
    walk->folders.count = kept;
}

static bool add_lost_files(FileWalk *walk, Str base, Str path, Error *err) {
    DataFileList lost = {0};
    if (!stream_log_add_missing(walk->stream_log, path, &lost, err)) {
        return false;
    }
    for (DataFile *file = lost.items; file < lost.items + lost.count; file++) {
        Str folder = path_parent(walk->arena, file->path);
        if (file_filter_accepts_name(&walk->filter, path_name(file->path))) {
            list_push(walk->arena, &walk->folders,
                      (FoundFolder){.path = folder,
                                    .partition = partition_of(walk, base, folder),
                                    .files = {.items = file, .count = 1}});
        }
    }
    return true;
}

/* ---- Tables and paths. ---- */

void file_walk_list_ahead(FileWalk *walk, StrList folders) {
    walk->ahead = (FoldersAhead){.paths = folders, .entries = parallel_listing(walk->arena, walk->pool, folders)};
}

/* Whatever has entries is a folder, which saves asking. */
static bool look_at(FileWalk *walk, Str path, FileStatus *status, FolderEntries *entries, Error *err) {
    FoldersAhead *ahead = &walk->ahead;
    bool is_next = ahead->taken < ahead->paths.count && str_equal(ahead->paths.items[ahead->taken], path);
    *entries = is_next ? ahead->entries[ahead->taken++] : (FolderEntries){0};
    bool is_listed = entries->count > 0;
    Error shown_again;
    if (!is_listed && !path_has(path, FILES_LIST_BY_PREFIX)) {
        is_listed = file_view_list(walk->view, path, entries, &shown_again) && entries->count > 0;
    }
    *status = (FileStatus){.exists = true, .is_folder = true};
    return is_listed || (file_view_status(walk->view, path, status, err) &&
                         (!status->is_folder || file_view_list(walk->view, path, entries, err)));
}

bool file_walk_folder(FileWalk *walk, Str path, DataFileList *files, StrList *left_out, Error *err) {
    FileStatus status;
    FolderEntries entries;
    StrList subfolders = {0};
    if (!look_at(walk, path, &status, &entries, err)) {
        return false;
    }
    if (!status.exists && !walk->missing_folder.data) {
        walk->missing_folder = path;
    }
    if (!status.is_folder) {
        add_file(walk, path, status, files);
        return true;
    }
    bool ok = read_entries(walk, path, entries, files, &subfolders, err);
    for (size_t at = 0; ok && at < subfolders.count; at++) {
        if (walk->recursive) {
            ok = walk_folder(walk, path, subfolders.items[at], 1, err);
        } else if (holds_data(walk, subfolders.items[at])) {
            list_push(walk->arena, left_out, subfolders.items[at]);
        }
    }
    for (size_t at = 0; at < walk->folders.count; at++) {
        list_append(walk->arena, files, walk->folders.items[at].files);
    }
    walk->folders.count = 0;
    if (ok && walk->stream_log) {
        stream_log_filter(walk->stream_log, files);
        ok = stream_log_add_missing(walk->stream_log, path, files, err);
    }
    return ok;
}

/* The root is checked last, when an object store's listing may answer for it. */
static bool walk_tree(FileWalk *walk, Str path, Error *err) {
    Str base = walk->base.data ? walk->base : path;
    size_t first = walk->folders.count;
    if (!walk_folder(walk, base, path, 0, err) || !file_walk_check_root(walk, path, err)) {
        return false;
    }
    if (walk->stream_log) {
        drop_uncommitted(walk, first);
    }
    return (!walk->stream_log || add_lost_files(walk, base, path, err)) &&
           (!walk->is_for_source || walk->recursive || settle_folders(walk, path, first, err));
}

/* One that is named outright is read whatever a stream's log says. */
static bool walk_file(FileWalk *walk, Str path, FileStatus status, Error *err) {
    Str folder = path_parent(walk->arena, path);
    FoundFolder found = {.path = folder,
                         .partition = partition_of(walk, walk->base.data ? walk->base : folder, folder)};
    size_t first = walk->folders.count;
    add_file(walk, path, status, &found.files);
    if (found.files.count) {
        list_push(walk->arena, &walk->folders, found);
    }
    if (!file_walk_check_root(walk, folder, err)) {
        return false;
    }
    if (walk->stream_log && !walk->reads_foreign && !str_equal(path, walk->start)) {
        drop_uncommitted(walk, first);
    }
    return true;
}

static bool walk_path(FileWalk *walk, Str path, Error *err) {
    FileStatus status;
    if (!file_view_status(walk->view, path, &status, err)) {
        return false;
    }
    walk->found_path |= status.exists;
    return !status.exists || (status.is_folder ? walk_tree(walk, path, err) : walk_file(walk, path, status, err));
}

/* All are under `walk->start`. */
static bool walk_globs(FileWalk *walk, StrList patterns, Error *err) {
    StrList matches;
    bool ok = file_view_glob(walk->view, patterns, &matches, err);
    for (size_t at = 0; ok && at < matches.count; at++) {
        Str match = matches.items[at];
        Str below = str_slice(match, MIN(walk->start.size, match.size), match.size);
        bool is_log = !walk->reads_foreign && str_find(below, STR("/" STREAM_LOG_FOLDER "/")) != SIZE_MAX;
        ok = is_log || is_hidden(walk, path_name(match)) || walk_path(walk, match, err);
    }
    return ok && (walk->reads_foreign || foreign_check_root(walk->arena, walk->view, walk->start, err));
}

bool file_walk(FileWalk *walk, Str path, Error *err) {
    walk->start = location_fixed_part(walk->arena, path);
    if (walk->start.size == path.size) {
        return walk_path(walk, path, err);
    }
    return walk_globs(walk, (StrList){.items = &path, .count = 1}, err);
}

/* `path`, which starts with `fixed`, with `real` in the place of that. */
static Str under_real(Arena *arena, Str path, Str fixed, Str real) {
    return fixed.size == 1 ? path : arena_format(arena, "%s%s", real.data, path.data + fixed.size);
}

bool file_walk_source(FileWalk *walk, const Source *source, Str real_start, Error *err) {
    Arena *arena = walk->arena;
    Str fixed = location_fixed_part(arena, source->location);
    Str start = real_start.data ? real_start : fixed;
    if (!source->paths.count) {
        return file_walk(walk, under_real(arena, source->location, fixed, start), err);
    }
    StrList patterns = {0};
    for (size_t at = 0; at < source->paths.count; at++) {
        list_push(arena, &patterns, under_real(arena, source->paths.items[at], fixed, start));
    }
    walk->start = start;
    return walk_globs(walk, patterns, err);
}
