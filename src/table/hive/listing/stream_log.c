/* stream_log.c: a batch's file is the line "v1", and then a JSON object a line: {"path": ..., "action": "add"}. */
#include "table/hive/listing/stream_log.h"

#include "catalog/partition_path.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>

#define COMPACT_SUFFIX ".compact"

typedef struct LoggedFile {
    Str path;
    uint64_t size;
    size_t order; /* in the log */
    bool is_deleted;
    bool is_seen;
} LoggedFile;

struct StreamLog {
    Arena *arena;
    FileView *view;
    Str root;
    LIST_OF(LoggedFile) files; /* by path, once it is read */
};

static bool refuse(Str path, const char *cause, Error *err) {
    return error_set(err, ERR_STREAM_LOG_UNREADABLE, param_str("path", path), param_text("cause", cause));
}

/* ---- Paths. ---- */

static Str decode_uri(Arena *arena, Str uri) {
    Buffer out = {.arena = arena};
    for (const char *next = uri.data, *end = next + uri.size; next < end; next++) {
        if (*next == '%' && end - next > 2 && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2])) {
            buffer_append_char(&out, (char)strtol((char[]){next[1], next[2], '\0'}, NULL, 16));
            next += 2;
        } else {
            buffer_append_char(&out, *next);
        }
    }
    return buffer_str(&out);
}

/* A sink puts its files in its root or in partitions under it. The root may itself be named like a partition. */
static Str present_path(const StreamLog *log, Str uri) {
    Str path = decode_uri(log->arena, uri);
    Str below = path_name(path);
    Str above = str_slice(path, 0, path.size - MIN(below.size + 1, path.size));
    for (Str step; partition_path_is_step(step = path_name(above)) && !str_equal(step, path_name(log->root));) {
        below = str_slice(path, above.size - step.size, path.size);
        above.size -= MIN(step.size + 1, above.size);
    }
    return path_join(log->arena, log->root, below);
}

/* ---- Reading. ---- */

static bool add_entry(StreamLog *log, Str line) {
    json_t *entry = json_loadb(line.data, line.size, 0, NULL);
    Str uri = str_from(json_string_value(json_object_get(entry, "path")));
    Str action = str_from(json_string_value(json_object_get(entry, "action")));
    bool is_valid = uri.size && (str_is(action, "add") || str_is(action, "delete"));
    if (is_valid && !json_is_true(json_object_get(entry, "isDir"))) {
        list_push(log->arena, &log->files,
                  (LoggedFile){.path = present_path(log, uri),
                               .size = (uint64_t)json_integer_value(json_object_get(entry, "size")),
                               .order = log->files.count,
                               .is_deleted = str_is(action, "delete")});
    }
    json_decref(entry);
    return is_valid;
}

static bool add_batch(StreamLog *log, Str path, Str text, Error *err) {
    bool is_first = true;
    do {
        size_t end = MIN(str_find(text, STR("\n")), text.size);
        Str line = str_trim(str_slice(text, 0, end));
        if (is_first && !str_is(line, "v1")) {
            return refuse(path, "it does not begin with the version v1", err);
        }
        if (!is_first && line.size && !add_entry(log, line)) {
            return refuse(path, "one of its entries is malformed", err);
        }
        is_first = false;
        text = str_slice(text, MIN(end + 1, text.size), text.size);
    } while (text.size);
    return arena_check(log->arena, err);
}

static bool read_batch(StreamLog *log, Str path, Error *err) {
    Arena *scratch = arena_child(log->arena);
    Str text;
    bool ok = file_read_all(scratch, path.data, &text, err) && add_batch(log, path, text, err);
    arena_free(scratch);
    return ok;
}

/* The batches to read. Each number is -1 if there is none. */
typedef struct Batches {
    int64_t compacted;
    int64_t last;
} Batches;

static Batches find_batches(FolderEntries entries) {
    Batches batches = {.compacted = -1, .last = -1};
    for (size_t at = 0; at < entries.count; at++) {
        Str name = entries.items[at].name;
        bool is_compact = str_ends_with(name, STR(COMPACT_SUFFIX));
        name.size -= is_compact ? strlen(COMPACT_SUFFIX) : 0;
        int64_t number;
        if (str_to_int64(name, &number) && number < INT64_MAX) {
            batches.last = MAX(batches.last, number);
            batches.compacted = is_compact ? MAX(batches.compacted, number) : batches.compacted;
        }
    }
    return batches;
}

static int compare_entries(const void *a, const void *b) {
    const LoggedFile *first = a, *second = b;
    int order = str_compare(first->path, second->path);
    return order ? order : (first->order > second->order) - (first->order < second->order);
}

/* The last entry of a path decides. */
static void keep_live_files(StreamLog *log) {
    LoggedFile *files = log->files.items;
    size_t kept = 0;
    if (log->files.count) {
        qsort(files, log->files.count, sizeof(LoggedFile), compare_entries);
    }
    for (size_t at = 0; at < log->files.count; at++) {
        bool is_last = at + 1 == log->files.count || !str_equal(files[at].path, files[at + 1].path);
        if (is_last && !files[at].is_deleted) {
            files[kept++] = files[at];
        }
    }
    log->files.count = kept;
}

StreamLog *stream_log_read(Arena *arena, FileView *view, Str root, Error *err) {
    StreamLog *log = ARENA_NEW(arena, StreamLog);
    *log = (StreamLog){.arena = arena, .view = view, .root = root};
    Str folder = path_join(arena, root, STR(STREAM_LOG_FOLDER));
    FolderEntries entries;
    if (!file_view_list(view, folder, &entries, err)) {
        return NULL;
    }
    Batches batches = find_batches(entries);
    for (int64_t batch = MAX(batches.compacted, (int64_t)0); batch <= batches.last; batch++) {
        const char *suffix = batch == batches.compacted ? COMPACT_SUFFIX : "";
        Str path = arena_format(arena, "%s/%lld%s", folder.data, (long long)batch, suffix);
        if (!read_batch(log, path, err)) {
            if (err->condition == ERR_FILE_NOT_EXIST) {
                refuse(path, "it is missing, though later batches are there", err);
            }
            return NULL;
        }
    }
    keep_live_files(log);
    return log;
}

/* ---- Choosing files. ---- */

/* The first whose path is not before `path`. */
static size_t lower_bound(const StreamLog *log, Str path) {
    size_t low = 0, high = log->files.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (str_compare(log->files.items[middle].path, path) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Str stream_log_filter(StreamLog *log, DataFileList *files) {
    Str removed = {0};
    size_t kept = 0;
    for (size_t at = 0; at < files->count; at++) {
        DataFile file = files->items[at];
        size_t found = lower_bound(log, file.path);
        bool is_listed = found < log->files.count && str_equal(log->files.items[found].path, file.path);
        if (is_listed) {
            log->files.items[found].is_seen = true;
        }
        if (is_listed || !path_is_within(file.path, log->root)) {
            files->items[kept++] = file;
        } else {
            removed = file.path;
        }
    }
    files->count = kept;
    return removed;
}

bool stream_log_add_missing(const StreamLog *log, Str folder, DataFileList *files, Error *err) {
    Str prefix = arena_format(log->arena, "%.*s/", STR_ARG(folder));
    for (size_t at = lower_bound(log, prefix); at < log->files.count; at++) {
        const LoggedFile *file = &log->files.items[at];
        if (!str_starts_with(file->path, prefix)) {
            break;
        }
        FileStatus status = {.exists = true};
        if (!file->is_seen && file->size && !file_view_status(log->view, file->path, &status, err)) {
            return false;
        }
        if (!status.exists) {
            list_push(log->arena, files,
                      (DataFile){.path = file->path, .status = {.exists = true, .size = file->size}});
        }
    }
    return true;
}
