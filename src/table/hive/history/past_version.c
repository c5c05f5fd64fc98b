/* past_version.c: reading the records of the later commits, and undoing what they did to the catalog. */
#include "table/hive/history/past_version.h"

#include "catalog/definition_json.h"
#include "table/hive/history/version_log.h"
#include "table/hive/listing/stream_log.h"
#include "table/hive/local/protocol.h"

#include <unistd.h>

CommitProtocol *past_version_find_protocol(Arena *arena, Str location, Error *err) {
    const char *reason = NULL;
    if (!path_has(location, FILES_ARE_LOCAL)) {
        reason = "versions are kept only on a disk, and not in an object store such as S3";
    } else if (location_fixed_part(arena, location).size != location.size) {
        reason = "it is a glob";
    }
    if (reason) {
        error_set(err, ERR_TIME_TRAVEL_UNSUPPORTED, param_str("relationId", location), param_text("reason", reason));
        return NULL;
    }
    return local_protocol_find(arena, location, err);
}

CommitProtocol *source_find_protocol(Arena *arena, const Source *source, Error *err) {
    return source->past.is_set ? past_version_find_protocol(arena, source->location, err)
                               : protocol_find(arena, location_fixed_part(arena, source->location), err);
}

static bool refuse(const OpenVersion *version, const char *cause, Error *err) {
    return history_refuse_version(version->name, version->number, cause, err);
}

/* Gives its position. */
static bool find_in_log(const OpenVersion *open, const VersionLog *log, PastVersion version, size_t *at, Error *err) {
    int64_t first = log->versions.count ? log->versions.items[0].entry.version.number : 0;
    if (version.number < first) {
        return refuse(open, "it has expired, or the record of it is damaged", err);
    }
    *at = (size_t)(version.number - first);
    if (*at >= log->versions.count || log->versions.items[*at].entry.version.id != version.id) {
        return refuse(open, "the table has since been dropped, or its history deleted", err);
    }
    VersionFate fate = log->versions.items[*at].fate;
    return fate == FATE_KEPT || refuse(open, version_fate_cause(fate), err);
}

static bool read_records(const TableFolder *folder, const VersionLog *log, size_t first, OpenVersion *open,
                         Error *err) {
    for (size_t at = first; at + 1 < log->versions.count; at++) {
        const ChangeRecord *record;
        if (!change_record_read(folder, log->versions.items[at].generation, &record, err)) {
            return false;
        }
        if (!record) {
            return refuse(open, "the record of it is damaged", err);
        }
        list_push(open->arena, &open->records, record);
    }
    return true;
}

/* Which of its files count is decided by a log that the stream goes on changing. */
static bool check_is_no_stream(const OpenVersion *open, Str root, Error *err) {
    Str log = past_files_locate(open->files, path_join(open->arena, root, STR(STREAM_LOG_FOLDER)));
    return !open->records.count || !log.data || access(log.data, F_OK) != 0 ||
           refuse(open, "it was the output of a stream", err);
}

const OpenVersion *past_version_open(CommitProtocol *protocol, PastVersion version, Str name, bool pins, Error *err) {
    TableFolder *folder = local_protocol_folder(protocol);
    OpenVersion *open = ARENA_NEW(protocol->arena, OpenVersion);
    *open = (OpenVersion){.arena = protocol->arena, .name = name, .number = version.number};
    VersionLog log;
    size_t at = 0;
    if (!version_log_read(folder, &log, err) ||
        (!log.versions.count && !version_log_add_initial(folder, protocol->generation, &log, err)) ||
        !find_in_log(open, &log, version, &at, err) || !read_records(folder, &log, at, open, err) ||
        (pins && open->records.count && !table_folder_pin(folder, log.versions.items[at].generation, err))) {
        return NULL;
    }
    open->files = past_files_new(folder, open->records, name, version.number);
    return check_is_no_stream(open, folder->root, err) ? open : NULL;
}

const OpenVersion *past_version_show(CommitProtocol *protocol, const Source *source, bool pins, Error *err) {
    const OpenVersion *open =
        past_version_open(protocol, source->past, source_table_name(protocol->arena, source), pins, err);
    if (open && !semantics_is_strict(source->semantics)) {
        past_files_trust_modification_times(open->files);
    }
    file_view_show_past(protocol->view, open ? open->files : NULL);
    return open;
}

void past_version_locate_files(const OpenVersion *version, DataFileList files) {
    for (DataFile *file = files.items; file < files.items + files.count; file++) {
        Str place = past_files_locate(version->files, file->path);
        file->kept_path = str_equal(place, file->path) ? (Str){0} : place;
    }
}

/* ---- The catalog. ---- */

static bool rewind_partitions(const OpenVersion *version, const EntryChange *change, PartitionList *partitions,
                              Error *err) {
    PartitionList old = {0};
    list_append(version->arena, &old, change->old_entries);
    partitions_sort(old);
    for (size_t at = 0; at < change->put.count; at++) {
        if (!partitions_find(*partitions, change->put.items[at])) {
            return refuse(version, "another program has changed its partitions in the catalog", err);
        }
    }
    PartitionList before = {0};
    for (size_t at = 0; !change->creates && at < partitions->count; at++) {
        Str name = partitions->items[at].name;
        if (!names_contain(change->put, name) && !partitions_find(old, name)) {
            list_push(version->arena, &before, partitions->items[at]);
        }
    }
    list_append(version->arena, &before, old);
    partitions_sort(before);
    *partitions = before;
    return true;
}

/* Other tables can be on the same folder, and their edits do not count. */
bool past_version_rewind_entry(const OpenVersion *version, const Table **table, PartitionList *partitions, Error *err) {
    Arena *arena = version->arena;
    const Table *current = *table;
    Str name = arena_format(arena, "%s.%s", current->database.data, current->name.data), definition = {0};
    int64_t id = current->id, created = current->created;
    for (size_t left = version->records.count; left > 0; left--) {
        const EntryChange *change = &version->records.items[left - 1]->entry;
        if (change->creates && (!change->definition.data || !str_equal_fold(change->name, name))) {
            return refuse(version, "it is older than a table that was created on its folder. Read it by its path", err);
        }
        if (!change->creates && (!change->definition.data || change->id != id || change->created != created)) {
            continue;
        }
        id = change->id;
        created = change->created;
        definition = change->definition;
        if (partitions && !rewind_partitions(version, change, partitions, err)) {
            return false;
        }
    }
    if (!definition.data) {
        return true;
    }
    Table *past = ARENA_NEW(arena, Table);
    *past = (Table){.catalog = current->catalog,
                    .database = current->database,
                    .name = current->name,
                    .kind = current->kind,
                    .id = current->id,
                    .created = current->created,
                    .location = current->location,
                    .added_defaults = current->added_defaults};
    *table = past;
    return definition_from_json(arena, definition, past) || refuse(version, "the record of it is damaged", err);
}
