/* tables.c: the calls behind each edit of a table, and settling one that got no answer. */
#include "catalog/metastore/tables.h"

#include "base/os/uuid.h"
#include "catalog/metastore/partitions.h"
#include "catalog/metastore/records.h"
#include "catalog/metastore/table_record.h"
#include "catalog/store.h"

#include <inttypes.h>

/* An authority is these words, with a blank after each. The number is a dropped table's id, or a new one's kind. */
enum { WORD_URIS, WORD_TIMEOUT, WORD_DATABASE, WORD_TABLE, WORD_NUMBER, WORD_PARTITIONS, WORD_ACTION, AUTHORITY_WORDS };

/* The work on the tables of one database. */
typedef struct TableWork {
    Metastore *metastore;
    Arena *arena;
    Str database;
    Error *err;
} TableWork;

/* ---- Single calls. ---- */

/* `*record` is absent if there is none. */
static bool get_record(const TableWork *work, Str name, Thrift *record) {
    Thrift names = THRIFT_FIELDS(work->arena, [1] = thrift_text(work->database), thrift_text(name));
    return metastore_call(work->metastore, work->arena,
                          (MetastoreCall){.method = "get_table", .arguments = names, .missing = 2}, record, work->err);
}

static bool drop_record(const TableWork *work, Str name) {
    Thrift keeping_files =
        THRIFT_FIELDS(work->arena, [1] = thrift_text(work->database), thrift_text(name), thrift_bool(false));
    return metastore_call(work->metastore, work->arena,
                          (MetastoreCall){.method = "drop_table", .arguments = keeping_files, .missing = 1}, NULL,
                          work->err);
}

static bool alter_record(const TableWork *work, Str name, Thrift record, bool once) {
    Thrift arguments = THRIFT_FIELDS(work->arena, [1] = thrift_text(work->database), thrift_text(name), record,
                                     record_without_recount(work->arena));
    return metastore_call(
        work->metastore, work->arena,
        (MetastoreCall){.method = "alter_table_with_environment_context", .arguments = arguments, .once = once}, NULL,
        work->err);
}

static Thrift named(const TableWork *work, Thrift record, Str name) {
    return thrift_with(work->arena, record, HIVE_TABLE_NAME, thrift_text(name));
}

/* For what is done after a failure, which keeps its error. */
static TableWork quietly(const TableWork *work) {
    return (TableWork){.metastore = work->metastore,
                       .arena = work->arena,
                       .database = work->database,
                       .err = ARENA_NEW(work->arena, Error)};
}

bool metastore_find_table(Metastore *metastore, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    Thrift record;
    *found = NULL;
    return get_record(&(TableWork){.metastore = metastore, .arena = arena, .database = database, .err = err}, name,
                      &record) &&
           (record.type == THRIFT_ABSENT || (*found = table_record_decode(arena, record, err)));
}

static bool get_existing(const TableWork *work, const Table *table, Thrift *record) {
    return get_record(work, table->name, record) &&
           (record->type != THRIFT_ABSENT || edit_refuse_changed_table(table, work->err));
}

bool metastore_forget_statistics(Metastore *metastore, Arena *scratch, const Table *table, PartitionList partitions,
                                 Error *err) {
    TableWork work = {.metastore = metastore, .arena = scratch, .database = table->database, .err = err};
    Thrift record;
    return table_check_supported(table, err) && get_existing(&work, table, &record) &&
           (!record_forget_statistics(scratch, &record, HIVE_TABLE_PARAMETERS) ||
            alter_record(&work, table->name, record, false)) &&
           metastore_forget_partition_statistics(metastore, scratch, table, partitions, err);
}

/* ---- Creating. ---- */

static bool was_made_by(const TableWork *work, Thrift record, Str id) {
    return str_equal(parameter_get(parameters_of(work->arena, record, HIVE_TABLE_PARAMETERS), STR(COMMIT_PARAMETER)),
                     id);
}

/* A call that is made twice is refused the second time, so the table is asked whose it is. */
static bool create_record(const TableWork *work, Thrift record, Str id) {
    MetastoreCall call = {.method = "create_table", .arguments = THRIFT_FIELDS(work->arena, [1] = record)};
    Str name = thrift_get_text(record, HIVE_TABLE_NAME);
    TableWork check = quietly(work);
    if (metastore_call(work->metastore, work->arena, call, NULL, work->err)) {
        return true;
    }
    return work->err->condition == ERR_METASTORE_REFUSED && get_record(&check, name, &record) &&
           record.type != THRIFT_ABSENT &&
           (was_made_by(work, record, id) || edit_refuse_existing_table(work->database, name, work->err));
}

/* A table on its way from the hidden name to its own. */
typedef struct Arrival {
    Str name;
    Str id;
    TableKind kind;
    bool replaces;
    size_t partition_count;
} Arrival;

static Str hidden_name(Arena *arena, Str id) {
    Buffer name = {.arena = arena};
    buffer_append_text(&name, UNFINISHED_TABLE_PREFIX);
    for (size_t at = 0; at < id.size; at++) {
        buffer_append_char(&name, id.data[at] == '-' ? '_' : id.data[at]);
    }
    return buffer_str(&name);
}

static bool reveal(const TableWork *work, const Arrival *arrival, Thrift hidden) {
    Thrift record = table_record_with_kind(work->arena, named(work, hidden, arrival->name), arrival->kind);
    return alter_record(work, thrift_get_text(hidden, HIVE_TABLE_NAME), record, true);
}

/* With no old table, one that replaces has passed its commit point, unless there never was one and it is half built. */
static bool is_complete(const TableWork *work, const Arrival *arrival, Thrift hidden, bool *complete) {
    const Table *table = table_record_decode(work->arena, hidden, work->err);
    PartitionList partitions = {0};
    bool ok = table && metastore_list_partitions(work->metastore, work->arena, table,
                                                 &(PartitionQuery){.names_only = true}, &partitions, work->err);
    *complete = partitions.count == arrival->partition_count;
    return ok;
}

/* After it succeeds, no call that is still on its way can make the table arrive. */
static bool settle(const TableWork *work, const Arrival *arrival, bool *stands) {
    Str hidden_as = hidden_name(work->arena, arrival->id);
    Thrift hidden, record;
    if (!get_record(work, hidden_as, &hidden) || !get_record(work, arrival->name, &record)) {
        return false;
    }
    if (hidden.type != THRIFT_ABSENT) {
        bool is_past_commit_point = arrival->replaces && record.type == THRIFT_ABSENT;
        if ((is_past_commit_point && !is_complete(work, arrival, hidden, &is_past_commit_point)) ||
            !(is_past_commit_point ? reveal(work, arrival, hidden) : drop_record(work, hidden_as)) ||
            !get_record(work, arrival->name, &record)) {
            return false;
        }
    }
    *stands = was_made_by(work, record, arrival->id);
    return true;
}

static bool build_hidden(const TableWork *work, const CatalogEdit *edit, Thrift record, Str id, Thrift *hidden) {
    Table table = *edit->table;
    table.database = work->database;
    table.name = hidden_name(work->arena, id);
    record = table_record_with_kind(work->arena, named(work, record, table.name), TABLE_EXTERNAL);
    if (create_record(work, record, id) && get_existing(work, &table, hidden) &&
        metastore_put_partitions(work->metastore, work->arena, &table, *hidden, edit->put, work->err)) {
        return true;
    }
    TableWork cleanup = quietly(work);
    (void)drop_record(&cleanup, table.name);
    return false;
}

/* A table that is made with nothing in it needs only one call. */
static bool is_built_hidden(const CatalogEdit *edit) { return edit->adds_table && (edit->is_write || edit->put.count); }

static EditOutcome add_table(const TableWork *work, const CatalogEdit *edit, Str id) {
    Arrival arrival = {.name = arena_lower(work->arena, edit->table->name),
                       .id = id,
                       .kind = edit->table->kind,
                       .replaces = edit->replaces_table,
                       .partition_count = edit->put.count};
    Thrift record, hidden;
    if ((!id.data && !uuid_random(work->arena, &arrival.id, work->err)) ||
        !table_record_encode(work->arena, edit->table, &record, work->err)) {
        return EDIT_NOT_MADE;
    }
    record = table_record_with_parameter(work->arena, record, COMMIT_PARAMETER, arrival.id);
    if (!is_built_hidden(edit)) {
        return create_record(work, record, arrival.id) ? EDIT_MADE : EDIT_NOT_MADE;
    }
    if (!build_hidden(work, edit, record, arrival.id, &hidden)) {
        return EDIT_NOT_MADE;
    }
    bool is_vacant = !arrival.replaces || drop_record(work, arrival.name), stands = false;
    if (is_vacant && reveal(work, &arrival, hidden)) {
        return EDIT_MADE;
    }
    /* Nothing can stop a drop that is still on its way, so that is left to be settled later. */
    TableWork check = quietly(work);
    if ((!is_vacant && work->err->condition != ERR_METASTORE_REFUSED) || !settle(&check, &arrival, &stands)) {
        error_in(work->err, "the table may yet be made; the next write to its folder settles that");
        return EDIT_IN_DOUBT;
    }
    return stands ? EDIT_MADE : EDIT_NOT_MADE;
}

/* ---- Dropping and renaming. ---- */

static bool is_gone(const TableWork *work, Str name, int64_t table_id, bool *gone) {
    const Table *table;
    bool ok = metastore_find_table(work->metastore, work->arena, work->database, name, &table, work->err);
    *gone = ok && (!table || table->id != table_id);
    return ok;
}

static bool remove_table(const TableWork *work, const Table *table) {
    TableWork check = quietly(work);
    bool gone;
    return drop_record(work, table->name) || (is_gone(&check, table->name, table->id, &gone) && gone);
}

static Str storage_location(const TableWork *work, Thrift record) {
    return location_from_record(work->arena,
                                thrift_get_text(thrift_get(record, HIVE_TABLE_STORAGE), HIVE_STORAGE_LOCATION));
}

/* Spark's `path` must go where the metastore takes the folder. It moves only one that is in its usual place, but its
 * versions differ in that, so the result is checked. */
static bool rename_table(const TableWork *work, const CatalogEdit *edit, Thrift record) {
    Table renamed = {.database = work->database, .name = arena_lower(work->arena, edit->new_name)};
    Str before = storage_location(work, record);
    bool moves =
        edit->new_location.data &&
        str_equal(before, path_join(work->arena, path_parent(work->arena, edit->new_location), edit->table->name));
    Str expected = moves ? edit->new_location : edit->table->location;
    if (!alter_record(work, edit->table->name,
                      table_record_with_path(work->arena, named(work, record, renamed.name), expected), true)) {
        return false;
    }
    TableWork check = quietly(work);
    if (edit->table->kind != TABLE_MANAGED || !get_existing(&check, &renamed, &record)) {
        return true;
    }
    Str after = storage_location(work, record), actual = str_equal(after, before) ? edit->table->location : after;
    return str_equal(actual, expected) ||
           alter_record(work, renamed.name, table_record_with_path(work->arena, record, actual), false);
}

/* ---- Edits. ---- */

/* Those that are put again stay. */
static PartitionList to_forget(Arena *arena, const CatalogEdit *edit) {
    PartitionList put = {0}, forgotten = {0};
    list_append(arena, &put, edit->put);
    partitions_sort(put);
    for (size_t at = 0; !edit->renames_partition && at < edit->removed.count; at++) {
        if (!partitions_find(put, edit->removed.items[at].name)) {
            list_push(arena, &forgotten, edit->removed.items[at]);
        }
    }
    return forgotten;
}

static bool change_table(const TableWork *work, const CatalogEdit *edit) {
    const Table *table = edit->table;
    Thrift record;
    if (edit->removes_table) {
        return remove_table(work, table);
    }
    if (edit->renames_partition) {
        return metastore_rename_partition(work->metastore, work->arena, table, edit->removed.items[0].name,
                                          edit->put.items[0].name, work->err);
    }
    if (!get_existing(work, table, &record)) {
        return false;
    }
    if (edit->replacement) {
        return table_record_patch(work->arena, table, edit->replacement, &record, work->err) &&
               alter_record(work, table->name, record, false);
    }
    return edit->new_name.data
               ? rename_table(work, edit, record)
               : metastore_put_partitions(work->metastore, work->arena, table, record, edit->put, work->err);
}

EditOutcome metastore_commit(Metastore *metastore, Arena *scratch, const CatalogEdit *edit, Str id, Error *err) {
    TableWork work = {
        .metastore = metastore, .arena = scratch, .database = arena_lower(scratch, edit->table->database), .err = err};
    if (!edit_check(scratch, edit, err)) {
        return EDIT_NOT_MADE;
    }
    if (edit->adds_table) {
        return add_table(&work, edit, id);
    }
    if (change_table(&work, edit)) {
        return EDIT_MADE;
    }
    if (err->condition == ERR_METASTORE_UNAVAILABLE) {
        error_in(err, edit->is_write ? "no row has changed" : "it may or may not have made the change");
    }
    return EDIT_NOT_MADE;
}

bool metastore_finish(Metastore *metastore, Arena *scratch, const CatalogEdit *edit, Error *err) {
    return metastore_forget_partitions(metastore, scratch, edit->table, to_forget(scratch, edit), err) ||
           error_in(err, "partitions that were to go may still be listed");
}

/* ---- Witnesses. ---- */

static const char *verb_of(const CatalogEdit *edit) {
    if (edit->removes_table) {
        return "drops";
    }
    return edit->replaces_table ? "replaces" : "creates";
}

Str metastore_authority(const Metastore *metastore, Arena *arena, const CatalogEdit *edit) {
    const MetastoreSettings *settings = metastore_settings(metastore);
    const Table *table = edit->table;
    if (!is_built_hidden(edit) && !edit->removes_table) {
        return STR("");
    }
    Buffer authority = {.arena = arena};
    for (size_t at = 0; at < settings->addresses.count; at++) {
        buffer_format(&authority, "%s%s", at ? "," : "", settings->addresses.items[at].uri.data);
    }
    buffer_format(&authority, " %" PRId64 "ms %s %s %" PRId64 " %zu %s ", settings->timeout,
                  arena_lower(arena, table->database).data, arena_lower(arena, table->name).data,
                  edit->removes_table ? table->id : (int64_t)table->kind, edit->put.count, verb_of(edit));
    return buffer_str(&authority);
}

bool metastore_has_commit(Arena *arena, Str authority, Str id, bool *stands, Error *err) {
    Str words[AUTHORITY_WORDS];
    for (size_t at = 0; at < AUTHORITY_WORDS; at++) {
        words[at] = arena_str(arena, str_slice(authority, 0, MIN(str_find(authority, STR(" ")), authority.size)));
        authority = str_slice(authority, MIN(words[at].size + 1, authority.size), authority.size);
    }
    Option given[] = {{.key = STR(SETTING_METASTORE_URIS), .value = words[WORD_URIS]},
                      {.key = STR(SETTING_METASTORE_TIMEOUT), .value = words[WORD_TIMEOUT]}};
    MetastoreSettings *settings = ARENA_NEW(arena, MetastoreSettings);
    int64_t number, partition_count;
    if (!metastore_settings_read(arena, (Options){.items = given, .count = COUNT_OF(given)}, settings, err)) {
        return false;
    }
    if (!settings->addresses.count || !str_to_int64(words[WORD_NUMBER], &number) ||
        !str_to_int64(words[WORD_PARTITIONS], &partition_count)) {
        return error_set(err, ERR_STORED_BY_NEWER_RELEASE, param_text("path", "An unfinished commit"));
    }
    TableWork work = {
        .metastore = metastore_open(arena, settings), .arena = arena, .database = words[WORD_DATABASE], .err = err};
    Arrival arrival = {.name = words[WORD_TABLE],
                       .id = id,
                       .kind = number == TABLE_MANAGED ? TABLE_MANAGED : TABLE_EXTERNAL,
                       .replaces = str_is(words[WORD_ACTION], "replaces"),
                       .partition_count = (size_t)partition_count};
    return str_is(words[WORD_ACTION], "drops") ? is_gone(&work, words[WORD_TABLE], number, stands)
                                               : settle(&work, &arrival, stands);
}
