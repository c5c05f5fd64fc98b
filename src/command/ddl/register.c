/* register.c: making external tables of the Parquet and ORC folders in a warehouse that Spark or Hive left.
 *
 * What the files cannot tell, the user states. In the statement's definition, `options` has the kind under the key
 * DATABASE.TABLE or "*", and `properties` has the types of partition columns under DATABASE.TABLE.COLUMN, COLUMN or
 * "*". */
#include "catalog/partition_path.h"
#include "command/answer.h"
#include "command/command.h"
#include "session/relations.h"
#include "sql/parser.h"
#include "table/ddl.h"
#include "value/datetime/date_text.h"
#include "value/number/number_text.h"
#include "value/scanner.h"

#include <fnmatch.h>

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
    Str magic = {.data = start, .size = sizeof(start)};
    *provider = (Str){0};
    if (str_is(magic, "PAR1")) {
        *provider = STR("parquet");
    } else if (str_starts_with(magic, STR("ORC"))) {
        *provider = STR("orc");
    }
    return ok;
}

/* Spark's own, part-00000-ID_00003.c000.parquet, and those that it writes for Hive, 00003_0_part-00000-ID... */
static bool is_named_as_bucket(Str file) {
    return fnmatch("*part-*_[0-9][0-9][0-9][0-9][0-9].*", path_name(file).data, 0) == 0;
}

/* ---- What the files do not tell. ---- */

/* Whether Spark could have given a folder this name for a value that is no string: not for `01`. */
static bool may_be_other_than_string(Str value) {
    if (!value.data || str_is(value, "true") || str_is(value, "false")) {
        return true;
    }
    if (number_parse_double(value, &(double){0})) {
        return !(value.size > 1 && value.data[0] == '0' && ascii_is_digit(value.data[1]));
    }
    return value.size >= strlen("2000-01-01") && timestamp_parse(value, zone_utc(), &(int64_t){0});
}

/* For each partition column. */
static bool *find_certain_strings(Arena *arena, const Table *table, PartitionList partitions) {
    bool *is_string = ARENA_ARRAY(arena, bool, table->partition_schema->fields.count);
    for (size_t at = 0; at < partitions.count; at++) {
        StrList parts = partition_path_split(arena, partitions.items[at].name);
        for (size_t column = 0; column < table->partition_schema->fields.count; column++) {
            is_string[column] |= !may_be_other_than_string(parts.items[2 * column + 1]);
        }
    }
    return is_string;
}

/* What is still unknown about a table, and the flags that would state it. */
typedef struct Questions {
    Buffer unknown;
    Buffer flags;
} Questions;

static void ask(Questions *questions, Str unknown, Str flag) {
    buffer_format(&questions->unknown, "%s%s", questions->unknown.size ? ", nor " : "", unknown.data);
    buffer_format(&questions->flags, "%s%s", questions->flags.size ? " " : "", flag.data);
}

/* It decides which partitions an INSERT OVERWRITE replaces. */
static void take_kind(Arena *arena, const Definition *stated, Table *table, Questions *questions) {
    Str name = arena_format(arena, "%s.%s", table->database.data, table->name.data);
    Str kind = options_get(stated->options, name.data);
    kind = kind.data ? kind : options_get(stated->options, "*");
    table->hive_serde = !str_is_fold(kind, "using");
    if (!kind.data && table->partition_schema->fields.count) {
        ask(questions, STR("whether the table was made with USING or STORED AS"),
            arena_format(arena, "--kind %s=using|stored-as", name.data));
    }
}

static const Type *parse_stated_type(const Command *command, Str text, Error *err) {
    Parser parser = parser_start(command->arena, text, command->semantics, err);
    const Type *type = parse_type(&parser);
    if (!parser_finish(&parser)) {
        return NULL;
    }
    if (type_is_nested(type)) {
        error_set(err, ERR_INVALID_PARTITION_COLUMN_TYPE, param_type("type", type));
        return NULL;
    }
    return type;
}

/* The table has the types that were inferred. */
static bool take_partition_types(const Command *command, const Definition *stated, Table *table,
                                 PartitionList partitions, Questions *questions, Error *err) {
    Arena *arena = command->arena;
    const bool *is_string = find_certain_strings(arena, table, partitions);
    FieldList columns = {0};
    for (size_t at = 0; at < table->partition_schema->fields.count; at++) {
        Field column = table->partition_schema->fields.items[at];
        Str own_name = arena_str(arena, column.name);
        Str name = arena_format(arena, "%s.%s.%s", table->database.data, table->name.data, own_name.data);
        Str type = options_get(stated->properties, name.data);
        type = type.data ? type : options_get(stated->properties, own_name.data);
        if (type.data) {
            column.type = parse_stated_type(command, type, err);
        } else if (is_string[at]) {
            column.type = type_of(TYPE_STRING);
        } else if (!options_get(stated->properties, "*").data) {
            ask(questions, arena_format(arena, "the type of the partition column %s", own_name.data),
                arena_format(arena, "--partition-type %s=TYPE", name.data));
        }
        if (!column.type) {
            return false;
        }
        list_push(arena, &columns, column);
    }
    table->partition_schema = type_struct(arena, columns);
    return true;
}

static bool take_stated(const Command *command, const Definition *stated, Table *table, PartitionList partitions,
                        Error *err) {
    Questions questions = {.unknown.arena = command->arena, .flags.arena = command->arena};
    take_kind(command->arena, stated, table, &questions);
    return take_partition_types(command, stated, table, partitions, &questions, err) &&
           (!questions.unknown.size ||
            error_set(err, ERR_REGISTRATION_NEEDS_FACTS, param_str("unknown", buffer_str(&questions.unknown)),
                      param_str("flags", buffer_str(&questions.flags))));
}

/* ---- Registering. ---- */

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

typedef struct RegisterOutcome {
    const char *status;
    Str detail;
} RegisterOutcome;

static bool add_table(Command *command, const Definition *stated, Table table, RegisterOutcome *outcome, Error *err) {
    Arena *arena = command->arena;
    Options merged = options_with(arena, (Options){0}, STR("mergeSchema"), STR("true"));
    const Source *source = command_resolve_files(command, table.provider, table.location, merged, NULL, err);
    if (!source) {
        return false;
    }
    table.data_schema = source->data_schema;
    table.partition_schema = source->partition_schema;
    PartitionList partitions = {0};
    if (table.partition_schema->fields.count &&
        !table_provider_of(&table)->folders->discover_partitions(arena, &table, command->semantics, &partitions, err)) {
        return false;
    }
    if (!take_stated(command, stated, &table, partitions, err)) {
        return false;
    }
    *outcome =
        (RegisterOutcome){.status = "registered", .detail = describe_registered(arena, &table, partitions.count)};
    return table_create(command_catalog(command, command->session->current.catalog), arena, &table, partitions, err);
}

static bool register_table(Command *command, const Definition *stated, Str database, Str location,
                           RegisterOutcome *outcome, Error *err) {
    Table table = {.catalog = command->session->current.catalog,
                   .database = database,
                   .name = path_name(location),
                   .kind = TABLE_EXTERNAL,
                   .location = location};
    const Table *known;
    Str sample = {0};
    if (!catalog_check_name(table.name, err) ||
        !catalog_find_table(command_catalog(command, command->session->current.catalog), command->arena, database,
                            table.name, &known, err)) {
        return false;
    }
    if (known) {
        *outcome = (RegisterOutcome){.status = "known", .detail = STR("the catalog has this name already")};
        return true;
    }
    if (!table_provider_of(&table)->folders->check_plain(command->arena, location, err) ||
        !find_sample(command->arena, location, 0, &sample, err) ||
        (sample.data && !detect_format(sample, &table.provider, err))) {
        return false;
    }
    if (!table.provider.data) {
        *outcome = (RegisterOutcome){.status = "skipped",
                                     .detail = sample.data ? STR("neither Parquet nor ORC: use CREATE EXTERNAL TABLE")
                                                           : STR("no file has a schema: use CREATE TABLE")};
        return true;
    }
    if (is_named_as_bucket(sample) && semantics_is_strict(command->semantics)) {
        return error_set(err, ERR_REGISTRATION_OF_BUCKETS, param_str("path", location));
    }
    return add_table(command, stated, table, outcome, err);
}

typedef struct Registration {
    Answer answer;
    const Definition *stated;
    size_t failures;
} Registration;

/* One folder's failure does not stop the others. */
static void register_folder(Registration *registration, Str database, Str location) {
    Command own = *registration->answer.command;
    Arena *arena = own.arena;
    own.arena = arena_child(arena);
    RegisterOutcome outcome;
    Error err;
    char message[ERROR_MESSAGE_SIZE];
    if (!register_table(&own, registration->stated, database, location, &outcome, &err)) {
        outcome = (RegisterOutcome){.status = "failed", .detail = str_from(error_message(&err, message))};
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
            ok = (catalog_create_database(command_catalog(command, command->session->current.catalog), command->arena,
                                          &(Database){.name = name, .location = path}, err) ||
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
    Registration registration = {.answer = answer_start(command, RESULT_ROWS, "table status detail"),
                                 .stated = &statement->definition};
    Str folder = catalog_warehouse(command_catalog(command, command->session->current.catalog));
    FileStatus status;
    return (!statement->path.data || command_resolve_path(command, statement->path, true, &folder, err)) &&
           path_status(folder.data, &status, err) &&
           (status.is_folder || error_set(err, ERR_PATH_NOT_FOUND, param_str("path", folder))) &&
           register_database(&registration, STR("default"), folder, true, err) &&
           answer_send(&registration.answer, err) &&
           (!registration.failures ||
            error_set(err, ERR_REGISTRATION_INCOMPLETE, param_int("count", (int64_t)registration.failures)));
}
