/* past_files.c: tracing a folder through the commits, and checking that nobody else has changed it. */
#include "table/hive/history/past_files.h"

#include "table/history.h"
#include "table/hive/listing/listing.h"
#include "table/hive/local/folders.h"

#include <stdlib.h>

struct PastFiles {
    Arena *arena;
    Str name;
    int64_t version;
    Str root;
    Str control;
    uint64_t root_inode;   /* or 0 if it is not known */
    int64_t limit;         /* when the first commit began */
    int64_t change_limit;  /* the same for FileStatus.changed, or INT64_MAX if that tells nothing */
    LIST_OF(int64_t) ends; /* for each move, when its commit ended */
    MoveIndex index;
    PathEvents parents; /* of both ends of every move */
    FolderTimesList times;
    PathEvents timed; /* each of `times`, at the first move of its commit */
};

/* In a copy of the warehouse, everything has another inode and has been changed when it was copied. */
static void set_limits(PastFiles *files, const TableFolder *folder, const ChangeRecord *first) {
    FileStatus control;
    files->limit = first->start;
    if (path_status(folder->control.data, &control, &(Error){0}) && control.inode == first->control_inode) {
        files->root_inode = first->root_inode;
        files->change_limit = MAX(first->start, table_folder_last_undo(folder));
    }
}

PastFiles *past_files_new(const TableFolder *folder, ChangeRecords records, Str name, int64_t version) {
    Arena *arena = folder->arena;
    PastFiles *files = ARENA_NEW(arena, PastFiles);
    *files = (PastFiles){.arena = arena,
                         .name = name,
                         .version = version,
                         .root = folder->root,
                         .control = folder->control,
                         .limit = INT64_MAX,
                         .change_limit = INT64_MAX};
    if (records.count) {
        set_limits(files, folder, records.items[0]);
    }
    Moves moves = {0};
    for (size_t at = 0; at < records.count; at++) {
        FolderTimesList folders = records.items[at]->folders;
        for (size_t next = 0; next < folders.count; next++) {
            list_push(arena, &files->timed,
                      (PathEvent){.path = folders.items[next].path, .step = moves.count, .item = files->times.count});
            list_push(arena, &files->times, folders.items[next]);
        }
        list_append(arena, &moves, records.items[at]->moves);
        while (files->ends.count < moves.count) {
            list_push(arena, &files->ends, records.items[at]->end);
        }
    }
    files->index = move_index_new(arena, moves);
    for (size_t at = 0; at < files->index.ends.count; at++) {
        PathEvent end = files->index.ends.items[at];
        list_push(arena, &files->parents, (PathEvent){.path = path_above(end.path), .step = end.step, .item = at});
    }
    path_events_sort(files->parents);
    path_events_sort(files->timed);
    return files;
}

void past_files_trust_modification_times(PastFiles *files) { files->change_limit = INT64_MAX; }

Str past_files_locate(const PastFiles *files, Str path) { return move_index_follow(files->arena, &files->index, path); }

/* ---- Tracing. ---- */

#define NEVER SIZE_MAX

typedef struct Trace {
    Str place;               /* as past_files_locate gives it */
    size_t first_move;       /* that took it away or put it there, itself and not with a folder above it */
    size_t first_surprise;   /* the first move of a commit that found it with another time than expected */
    const FolderTimes *last; /* of the last commit that changed its entries, or NULL */
    int64_t change_limit;    /* of a file: the latest FileStatus.changed that the commits account for */
    bool was_touched;        /* a commit found the file with a later one */
} Trace;

static bool is_expected_time(const PastFiles *files, const Trace *trace, int64_t modified) {
    return trace->last ? modified == trace->last->after : modified <= files->limit;
}

/* For the moves from `first` up to `end`, during which the folder stays at `trace->place`. */
static void trace_stay(const PastFiles *files, Trace *trace, size_t first, size_t end, StrList *changed_names) {
    PathEvents timed = path_events_between(files->timed, trace->place, first, end + 1);
    for (size_t at = 0; at < timed.count; at++) {
        const FolderTimes *times = &files->times.items[timed.items[at].item];
        if (!is_expected_time(files, trace, times->before)) {
            trace->first_surprise = MIN(trace->first_surprise, timed.items[at].step);
        }
        trace->last = times;
    }
    PathEvents changes = path_events_between(files->parents, trace->place, first, end);
    for (size_t at = 0; changed_names && at < changes.count; at++) {
        list_push(files->arena, changed_names, path_name(files->index.ends.items[changes.items[at].item].path));
    }
}

/* `changed_names` may be NULL. It gets those of a folder in no order, and with repeats. */
static Trace trace_path(const PastFiles *files, Str path, StrList *changed_names) {
    Trace trace = {.place = path, .first_move = NEVER, .first_surprise = NEVER, .change_limit = files->change_limit};
    for (size_t first = 0; trace.place.data;) {
        size_t end = move_index_next(&files->index, trace.place, first);
        trace_stay(files, &trace, first, end, changed_names);
        if (end == files->index.moves.count) {
            break;
        }
        Move move = files->index.moves.items[end];
        if (str_equal(move.from, trace.place) || str_equal(move.to, trace.place)) {
            trace.first_move = MIN(trace.first_move, end);
            trace.was_touched |= move.changed > trace.change_limit;
            trace.change_limit = MAX(trace.change_limit, files->ends.items[end]);
        }
        trace.place = move_apply(files->arena, move, trace.place);
        first = end + 1;
    }
    return trace;
}

StrList past_files_changed_names(const PastFiles *files, Str folder) {
    StrList names = {0};
    trace_path(files, folder, &names);
    paths_sort_distinct(&names);
    return names;
}

/* ---- Checking. ---- */

static bool refuse(const PastFiles *files, const char *before, Str path, const char *after, Error *err) {
    Str cause = arena_format(files->arena, "%s%.*s%s", before, STR_ARG(path), after);
    return history_refuse_version(files->name, files->version, cause.data, err);
}

static bool refuse_changed(const PastFiles *files, Str path, Error *err) {
    return refuse(files, "another program has changed ", path, " since that version was replaced", err);
}

/* A path of the version, and what is now at its place. */
typedef struct Examined {
    Str path;
    Trace trace;
    FileStatus status;
} Examined;

static bool has_expected_entries(const PastFiles *files, const Examined *folder) {
    return folder->trace.first_surprise == NEVER &&
           (!folder->status.exists || is_expected_time(files, &folder->trace, folder->status.modified));
}

/* No program writes to a kept file by its name, so one that changes their permissions does no harm. */
static bool check_file_times(const PastFiles *files, const Examined *file, Error *err) {
    const Trace *trace = &file->trace;
    if (!file->status.exists || file->status.is_folder || file_name_is_hidden(path_name(file->path))) {
        return true;
    }
    if (file->status.modified > files->limit) {
        return refuse_changed(files, file->path, err);
    }
    bool is_touched = file->status.changed > trace->change_limit && !path_is_within(trace->place, files->control);
    return !(is_touched || trace->was_touched) ||
           refuse(files, "another program has since changed ", file->path,
                  ". If that was only its permissions, owner or links, set spark.firesteel.strict=false", err);
}

static bool examine(const PastFiles *files, Str path, Examined *examined, Error *err) {
    *examined = (Examined){.path = path, .trace = trace_path(files, path, NULL)};
    const Trace *trace = &examined->trace;
    if (!trace->place.data) {
        return true;
    }
    if (!path_status(trace->place.data, &examined->status, err)) {
        return false;
    }
    if (!examined->status.exists && (trace->first_move != NEVER || trace->last)) {
        return refuse(files, "another program has deleted what was kept of ", path, "", err);
    }
    return check_file_times(files, examined, err);
}

/* A folder's own time does not tell that it was deleted, or exchanged for an older one. That of the folder above does,
 * but also changes when a new partition lands beside it, which is no harm. So it counts only where the entry itself
 * shows a sign of having been touched. */
static bool may_be_another(const PastFiles *files, const Examined *entry, const Examined *parent) {
    if (entry->trace.first_move != NEVER) {
        return parent->trace.first_surprise <= entry->trace.first_move;
    }
    bool is_outlying = !path_is_within(entry->path, files->root);
    bool is_touched = entry->status.changed > files->limit && !(is_outlying && entry->trace.last);
    return entry->trace.place.data && (!entry->status.exists || is_touched) && !has_expected_entries(files, parent);
}

static bool check_identity(const PastFiles *files, Examined entry, Error *err) {
    while (!path_is_within(files->root, entry.path) && entry.path.size > 1) {
        Examined parent;
        if (!examine(files, path_parent(files->arena, entry.path), &parent, err)) {
            return false;
        }
        if (may_be_another(files, &entry, &parent)) {
            return refuse_changed(files, parent.path, err);
        }
        if (parent.status.exists && !path_is_within(parent.path, files->root)) {
            return true;
        }
        entry = parent;
    }
    bool is_same_root = entry.status.exists && (!files->root_inode || entry.status.inode == files->root_inode);
    return is_same_root || !str_equal(entry.path, files->root) || refuse_changed(files, entry.path, err);
}

bool past_files_status(const PastFiles *files, Str path, FileStatus *status, Error *err) {
    Examined examined;
    bool ok = examine(files, path, &examined, err) && check_identity(files, examined, err);
    *status = examined.status;
    return ok;
}

/* ---- Listing. ---- */

static int compare_entries(const void *a, const void *b) {
    return str_compare(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

/* A listing leaves out a link that leads nowhere, as a relative one does once its folder has been moved aside. */
static bool check_links(const PastFiles *files, Str folder, Str place, FolderEntries present, Error *err) {
    StrList links;
    if (files->limit == INT64_MAX) {
        return true;
    }
    if (!folder_list_links(files->arena, place, &links, err)) {
        return false;
    }
    for (size_t at = 0; at < links.count; at++) {
        FolderEntry link = {.name = links.items[at]};
        bool is_listed = present.count && bsearch(&link, present.items, present.count, sizeof(link), compare_entries);
        if (!is_listed && !file_name_is_hidden(link.name)) {
            return refuse(files, "the link ", path_join(files->arena, folder, link.name), " no longer leads to a file",
                          err);
        }
    }
    return true;
}

bool past_files_list(const PastFiles *files, Str folder, FolderEntries *entries, Error *err) {
    Arena *arena = files->arena;
    Str place = past_files_locate(files, folder);
    FolderEntries present = {0};
    Examined examined;
    *entries = (FolderEntries){0};
    /* The time is taken after the entries, so that no change falls between the two unseen. */
    if ((place.data && !folder_list(arena, place.data, &present, err)) || !examine(files, folder, &examined, err) ||
        !check_identity(files, examined, err)) {
        return false;
    }
    if (!examined.status.exists) {
        return true;
    }
    if (!has_expected_entries(files, &examined)) {
        return refuse_changed(files, folder, err);
    }
    if (!check_links(files, folder, place, present, err)) {
        return false;
    }
    StrList changed = past_files_changed_names(files, folder);
    for (const FolderEntry *entry = present.items; entry < present.items + present.count; entry++) {
        if (names_contain(changed, entry->name)) {
            continue;
        }
        Examined unmoved = {.path = path_join(arena, folder, entry->name),
                            .trace = {.place = place, .change_limit = files->change_limit},
                            .status = entry->status};
        if (!check_file_times(files, &unmoved, err)) {
            return false;
        }
        list_push(arena, entries, *entry);
    }
    for (size_t at = 0; at < changed.count; at++) {
        if (!examine(files, path_join(arena, folder, changed.items[at]), &examined, err)) {
            return false;
        }
        if (examined.status.exists) {
            list_push(arena, entries,
                      (FolderEntry){.name = arena_str(arena, changed.items[at]), .status = examined.status});
        }
    }
    if (entries->count > 1) {
        qsort(entries->items, entries->count, sizeof(FolderEntry), compare_entries);
    }
    return true;
}
