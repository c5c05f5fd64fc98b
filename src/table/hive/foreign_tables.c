/* foreign_tables.c: the subfolders that mark each format. */
#include "table/hive/foreign_tables.h"

#include "catalog/partition_path.h"
#include "table/hive/listing/stream_log.h"

#include <ctype.h>

#define ICEBERG_METADATA "metadata"
#define ICEBERG_DATA "data"

static const struct {
    const char *folder;
    const char *format;
} logs[] = {{.folder = "_delta_log", .format = "Delta Lake"},
            {.folder = ".hoodie", .format = "Hudi"},
            {.folder = ICEBERG_METADATA, .format = "Iceberg"}};

static bool refuse(const char *format, Str folder, Error *err) {
    return error_set(err, ERR_FOREIGN_TABLE, param_text("format", format), param_str("path", folder));
}

/* Moves past `prefix` and a write id, which Hive pads to seven digits. */
static bool take_write_id(Str *name, const char *prefix) {
    enum { WRITE_ID_DIGITS = 7 };
    size_t start = strlen(prefix), end = start;
    if (!str_starts_with(*name, str_from(prefix))) {
        return false;
    }
    while (end < name->size && isdigit((unsigned char)name->data[end])) {
        end++;
    }
    *name = str_slice(*name, end, name->size);
    return end - start >= WRITE_ID_DIGITS;
}

/* base_0000005, delta_0000001_0000001_0000 or delete_delta_0000002_0000002, each perhaps with _v0000017 after it. */
static bool is_acid_folder(Str name) {
    Str rest = name;
    if (take_write_id(&rest, "base_")) {
        return !rest.size || str_starts_with(rest, STR("_v"));
    }
    return (take_write_id(&name, "delta_") || take_write_id(&name, "delete_delta_")) && take_write_id(&name, "_");
}

/* Anyone may call a folder `metadata`. */
static bool holds_iceberg_metadata(FileView *view, Str folder, bool *holds, Error *err) {
    FolderEntries entries = {0};
    bool ok = file_view_list(view, folder, &entries, err);
    *holds = false;
    for (size_t at = 0; at < entries.count; at++) {
        *holds |= str_find(entries.items[at].name, STR(".metadata.json")) != SIZE_MAX;
    }
    return ok;
}

static bool check_subfolder(Arena *scratch, FileView *view, Str folder, Str name, Error *err) {
    for (size_t row = 0; row < COUNT_OF(logs); row++) {
        bool is_log = str_is(name, logs[row].folder);
        if (is_log && str_is(name, ICEBERG_METADATA) &&
            !holds_iceberg_metadata(view, path_join(scratch, folder, name), &is_log, err)) {
            return false;
        }
        if (is_log) {
            return refuse(logs[row].format, folder, err);
        }
    }
    return !is_acid_folder(name) || refuse("Hive ACID", folder, err);
}

bool foreign_check_entries(Arena *scratch, FileView *view, Str folder, FolderEntries entries, Error *err) {
    for (const FolderEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        /* Hudi's partitions need not be named as Hive's are, so their root may be anywhere above. */
        if (str_starts_with(entry->name, STR(".hoodie_partition_metadata"))) {
            return refuse("Hudi", folder, err);
        }
        if (entry->status.is_folder && !check_subfolder(scratch, view, folder, entry->name, err)) {
            return false;
        }
    }
    return true;
}

static bool has_parent(Str path) { return path.size > path_root_size(path) + 1; }

static Str root_of(Arena *arena, Str folder) {
    while (has_parent(folder) && partition_path_is_step(path_name(folder))) {
        folder = path_parent(arena, folder);
    }
    return folder;
}

/* `stream_root` may be NULL. */
static bool check_logs(Arena *scratch, FileView *view, Str root, Str *stream_root, Error *err) {
    StrList names = {0};
    FolderEntries found;
    for (size_t row = 0; row < COUNT_OF(logs); row++) {
        list_push(scratch, &names, str_from(logs[row].folder));
    }
    if (stream_root) {
        *stream_root = (Str){0};
        list_push(scratch, &names, STR(STREAM_LOG_FOLDER));
    }
    bool ok = file_view_probe(view, root, names, &found, err);
    for (size_t at = 0; ok && stream_root && at < found.count; at++) {
        *stream_root = str_is(found.items[at].name, STREAM_LOG_FOLDER) ? root : *stream_root;
    }
    return ok && foreign_check_entries(scratch, view, root, found, err);
}

bool foreign_check_root(Arena *scratch, FileView *view, Str folder, Error *err) {
    return foreign_check_source(scratch, view, folder, NULL, err);
}

bool foreign_check_source(Arena *scratch, FileView *view, Str folder, Str *stream_root, Error *err) {
    Str root = root_of(scratch, folder);
    if (is_acid_folder(path_name(folder))) {
        return refuse("Hive ACID", path_parent(scratch, folder), err);
    }
    if (!check_logs(scratch, view, root, stream_root, err)) {
        return false;
    }
    if (!has_parent(root) || !str_is(path_name(root), ICEBERG_DATA)) {
        return true;
    }
    Str table = path_parent(scratch, root);
    FolderEntries found;
    return file_view_probe(view, table, (StrList){.items = &STR(ICEBERG_METADATA), .count = 1}, &found, err) &&
           foreign_check_entries(scratch, view, table, found, err);
}

/* A write into a log, or into one of Hive's deltas. */
static bool check_ancestors(Arena *scratch, FileView *view, Str path, Error *err) {
    for (; has_parent(path); path = path_parent(scratch, path)) {
        if (!check_subfolder(scratch, view, path_parent(scratch, path), path_name(path), err)) {
            return false;
        }
    }
    return true;
}

/* Hive's deltas are in the partitions, so one of those stands for all. */
static bool check_first_partition(Arena *scratch, FileView *view, Str folder, Error *err) {
    enum { SAMPLE_SIZE = 100 };
    FolderEntries entries;
    if (!file_view_sample_subfolders(view, folder, SAMPLE_SIZE, &entries, err) ||
        !foreign_check_entries(scratch, view, folder, entries, err)) {
        return false;
    }
    for (size_t at = 0; at < entries.count; at++) {
        if (partition_path_is_step(entries.items[at].name)) {
            return check_first_partition(scratch, view, path_join(scratch, folder, entries.items[at].name), err);
        }
    }
    return true;
}

bool foreign_check_target(Arena *scratch, FileView *view, Str folder, bool adds_files, Error *err) {
    Str root = root_of(scratch, folder);
    FolderEntries streams = {0};
    return check_first_partition(scratch, view, root, err) && foreign_check_root(scratch, view, folder, err) &&
           check_ancestors(scratch, view, folder, err) &&
           (!adds_files ||
            file_view_probe(view, root, (StrList){.items = &STR(STREAM_LOG_FOLDER), .count = 1}, &streams, err)) &&
           (!streams.count || refuse("Structured Streaming", root, err));
}
