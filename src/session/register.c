/* register.c: making external tables of the Parquet and ORC folders in a warehouse that Spark or Hive left. */
#include "catalog/listing.h"
#include "catalog/partition_path.h"
#include "session/answer.h"
#include "session/partition_spec.h"
#include "session/relations.h"

#define DATABASE_SUFFIX ".db"

/* Follows the first partitions down to a data file. `*file` stays absent if there is none. */
static bool find_sample(Arena *arena, Str folder, int depth, Str *file, Error *err) {
    enum { MAX_DEPTH = 100 };
    FolderEntries entries;
    bool ok = folder_list(arena, folder.data, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && !file->data && entry < entries.items + entries.count;
         entry++) {
        Str path = path_join(arena, folder, entry->name);
        if (entry->status.is_folder) {
            ok = !partition_path_is_step(entry->name) || depth == MAX_DEPTH ||
                 find_sample(arena, path, depth + 1, file, err);
        } else if (entry->status.size && entry->name.data[0] != '.' && entry->name.data[0] != '_') {
            *file = path;
        }
    }
    return ok;
}

/* `*provider` stays absent for a file of any other format. */
static bool detect_format(Str path, Str *provider, Error *err) {
    char start[4] = "";
    File *file = file_open(path.data, err);
    bool ok = file && (file_status(file).size < sizeof(start) || file_read(file, 0, start, sizeof(start), err));
    file_close(file);
    Str magic = {start, sizeof(start)};
    *provider = str_is(magic, "PAR1") ? STR("parquet") : str_starts_with(magic, STR("ORC")) ? STR("orc") : (Str){0};
    return ok;
}

/* A column keeps the type that was inferred for it only if that spells every value as its folder does: not `m=01`. */
static const Type *faithful_partition_schema(const Command *command, const Table *table, PartitionList partitions) {
    Arena *arena = command->arena;
    FieldList inferred = table->partition_schema->fields;
    FieldList columns = {arena_copy(arena, inferred.items, inferred.count * sizeof(Field)), inferred.count};
    for (size_t at = 0; at < partitions.count; at++) {
        Str name = partitions.items[at].name;
        StrList given = partition_path_split(arena, name);
        StrList usual = partition_path_split(arena, partition_usual_name(command, table, name));
        for (size_t column = 0; column < columns.count; column++) {
            if (columns.items[column].type->id == TYPE_NULL || usual.count != given.count ||
                !str_equal(given.items[2 * column + 1], usual.items[2 * column + 1])) {
                columns.items[column].type = type_of(TYPE_STRING);
            }
        }
    }
    return type_struct(arena, columns);
}

static Str describe_registered(Arena *arena, const Table *table, size_t partition_count) {
    Buffer out = {.arena = arena};
    FieldList columns = table->partition_schema->fields;
    buffer_format(&out, "%s, %zu columns", table->provider.data, table->data_schema->fields.count);
    for (size_t at = 0; at < columns.count; at++) {
        if (!at) {
            buffer_format(&out, ", %zu partitions", partition_count);
        }
        buffer_format(&out, "%s%.*s %s", at ? ", " : " by ", STR_ARG(columns.items[at].name),
                      type_name(arena, columns.items[at].type).data);
    }
    return buffer_str(&out);
}

typedef struct Outcome {
    const char *status;
    Str detail;
} Outcome;

/* It is made as STORED AS would make it, since an overwrite of such a table replaces the fewer partitions. */
static bool add_table(Command *command, Table table, Outcome *outcome, Error *err) {
    Arena *arena = command->arena;
    Options merged = options_with(arena, (Options){0}, STR("mergeSchema"), STR("true"));
    const Source *source = resolve_files(command, table.provider, table.location, merged, NULL, err);
    if (!source) {
        return false;
    }
    table.data_schema = source->data_schema;
    table.partition_schema = source->partition_schema;
    PartitionList partitions = {0};
    if (table.partition_schema->fields.count &&
        !table_discover_partitions(arena, &table, command->semantics, &partitions, err)) {
        return false;
    }
    table.partition_schema = faithful_partition_schema(command, &table, partitions);
    *outcome = (Outcome){"registered", describe_registered(arena, &table, partitions.count)};
    return catalog_create_table(command->session->catalog, arena, &table, partitions, err);
}

static bool register_table(Command *command, Str database, Str location, Outcome *outcome, Error *err) {
    Table table = {database, path_name(location), TABLE_EXTERNAL, .hive_serde = true, .location = location};
    const Table *known;
    Str sample = {0};
    if (!catalog_check_name(table.name, err) ||
        !catalog_find_table(command->session->catalog, command->arena, database, table.name, &known, err)) {
        return false;
    }
    if (known) {
        *outcome = (Outcome){"known", STR("the catalog has this name already")};
        return true;
    }
    if (!location_check_plain(command->arena, location, true, err) ||
        !find_sample(command->arena, location, 0, &sample, err) ||
        (sample.data && !detect_format(sample, &table.provider, err))) {
        return false;
    }
    if (!table.provider.data) {
        *outcome = (Outcome){"skipped", sample.data ? STR("neither Parquet nor ORC: use CREATE EXTERNAL TABLE")
                                                    : STR("no file tells its columns: use CREATE TABLE")};
        return true;
    }
    return add_table(command, table, outcome, err);
}

typedef struct Registration {
    Answer answer;
    size_t failures;
} Registration;

/* One folder's failure does not stop the others. */
static void register_folder(Registration *registration, Str database, Str location) {
    Command own = *registration->answer.command;
    Arena *arena = own.arena;
    own.arena = arena_child(arena);
    Outcome outcome;
    Error err;
    char message[ERROR_MESSAGE_SIZE];
    if (!register_table(&own, database, location, &outcome, &err)) {
        outcome = (Outcome){"failed", str_from(error_message(&err, message))};
        registration->failures++;
    }
    answer_add(&registration->answer,
               arena_lower(arena, arena_format(arena, "%s.%s", database.data, path_name(location).data)),
               str_from(outcome.status), arena_str(arena, outcome.detail));
    arena_free(own.arena);
}

static bool register_database(Registration *registration, Str database, Str folder, bool holds_databases, Error *err) {
    Command *command = registration->answer.command;
    Arena *arena = command->arena;
    FolderEntries entries;
    bool ok = folder_list(arena, folder.data, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        Str path = path_join(arena, folder, entry->name);
        if (!entry->status.is_folder || entry->name.data[0] == '.' || entry->name.data[0] == '_') {
            continue;
        }
        if (holds_databases && str_ends_with(entry->name, STR(DATABASE_SUFFIX))) {
            Str name = arena_lower(arena, str_slice(entry->name, 0, entry->name.size - strlen(DATABASE_SUFFIX)));
            ok = (catalog_create_database(command->session->catalog, command->arena, &(Database){name, path}, err) ||
                  err->condition == ERR_SCHEMA_ALREADY_EXISTS) &&
                 register_database(registration, name, path, false, err);
        } else {
            register_folder(registration, database, path);
        }
        ok = ok && cancel_check(command->cancel, err);
    }
    return ok;
}

bool run_register(Command *command, const Statement *statement, Error *err) {
    Registration registration = {answer_start(command, RESULT_ROWS, "table status detail")};
    Str folder = catalog_warehouse(command->session->catalog);
    FileStatus status;
    return (!statement->path.data || resolve_path(command, statement->path, true, &folder, err)) &&
           path_status(folder.data, &status, err) &&
           (status.is_folder || error_set(err, ERR_PATH_NOT_FOUND, param_str("path", folder))) &&
           register_database(&registration, STR("default"), folder, true, err) &&
           answer_send(&registration.answer, err) &&
           (!registration.failures ||
            error_set(err, ERR_REGISTRATION_INCOMPLETE, param_int("count", (int64_t)registration.failures)));
}
