/* lossless.c: reading the old files of a rewrite for what it would drop, and the new ones for what it changed. */
#include "table/hive/write/lossless.h"

#include "format/formats.h"
#include "table/hive/listing/data_file_set.h"
#include "table/hive/listing/listing.h"
#include "table/hive/write/lossless_types.h"
#include "table/snapshot.h"
#include "vector/compare.h"

/* Enough that a line with more fields than the table shows one, though some are empty. */
enum { SPARE_COLUMNS = 32 };

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static bool refuse(Str path, Str cause, Error *err) {
    return error_set(err, ERR_REWRITE_WOULD_LOSE_DATA, param_str("path", path), param_str("cause", cause));
}

static bool is_delimited(const Format *format) {
    return format == &csv_format || format == &hive_delimited_format || format == &hive_open_csv_format;
}

static bool has_named_text(const Format *format) {
    return format == &json_format || format == &hive_json_format || format == &xml_format;
}

static Options with(Arena *arena, Options options, const char *key, const char *value) {
    return options_with(arena, options, str_from(key), str_from(value));
}

/* ---- Reading whole files, side by side. ---- */

/* One file's check, on one thread. */
typedef struct FileCheck {
    Arena *arena;
    const Source *source;
    const Cancel *cancel;
    Str path;
    File *file;
    bool *flags; /* what it found of each data column */
    bool succeeded;
    Error *err;
} FileCheck;

typedef bool BatchVisitor(const FileCheck *check, const Batch *batch, void *context);

static bool read_split(const FileCheck *check, const ReadRequest *request, BatchVisitor *visit, void *context) {
    const Format *format = check->source->format;
    Arena *arena = arena_child(check->arena);
    Reader *reader = format->open_reader(arena, request, check->err);
    Batch batch = batch_new(arena, request->column_count, 0);
    bool ok = reader;
    while (ok && (ok = cancel_check(check->cancel, check->err) && format->next(reader, &batch.rows, check->err)) &&
           batch.rows > 0) {
        for (size_t column = 0; ok && column < batch.column_count; column++) {
            batch.columns[column] = format->column(reader, column, (Selection){.count = batch.rows}, check->err);
            ok = batch.columns[column];
        }
        ok = ok && visit(check, &batch, context);
    }
    arena_free(arena);
    return ok;
}

static bool read_file(const FileCheck *check, Options options, const Type *schema, BatchVisitor *visit, void *context) {
    uint32_t *columns = ARENA_ARRAY(check->arena, uint32_t, schema->fields.count);
    for (uint32_t at = 0; at < schema->fields.count; at++) {
        columns[at] = at;
    }
    ReadRequest request = {.context = {.options = options,
                                       .semantics = check->source->semantics,
                                       .refuses_nanoseconds = true,
                                       .refuses_repairs = true},
                           .file = check->file,
                           .schema = schema,
                           .columns = columns,
                           .column_count = schema->fields.count};
    request.summary = check->source->format->summarize(check->arena, &request.context, check->file, check->err);
    bool ok = request.summary;
    for (; ok && request.split < request.summary->splits.count; request.split++) {
        ok = read_split(check, &request, visit, context);
    }
    return ok;
}

typedef struct FileChecks FileChecks;
struct FileChecks {
    const TableContext *statement;
    const Source *source;
    size_t count;
    bool (*run)(const FileChecks *checks, size_t index, FileCheck *check); /* sets the path and opens the file */
    const void *context;

    bool *flags;        /* for each file, one for each data column */
    atomic_bool failed; /* whoever sets it fills `err` */
    Error *err;
};

static void run_check(void *context, size_t index) {
    FileChecks *checks = context;
    Error err;
    if (atomic_load(&checks->failed)) {
        return;
    }
    FileCheck check = {.arena = arena_create(arena_budget(checks->statement->arena), &err),
                       .source = checks->source,
                       .cancel = checks->statement->cancel,
                       .flags = checks->flags + index * checks->source->data_schema->fields.count,
                       .err = &err};
    bool ok = check.arena && checks->run(checks, index, &check) && arena_check(check.arena, &err);
    file_close(check.file);
    arena_free(check.arena);
    if (!ok && !atomic_exchange(&checks->failed, true)) {
        *checks->err = err;
    }
}

static bool run_checks(FileChecks *checks, Error *err) {
    checks->flags =
        ARENA_ARRAY(checks->statement->arena, bool, checks->count * checks->source->data_schema->fields.count);
    checks->err = err;
    thread_pool_run(checks->statement->pool, checks->count, run_check, checks);
    return !atomic_load(&checks->failed);
}

/* ---- The old files. ---- */

static bool check_columns(const FileCheck *check, FileSet own) {
    const Source *source = check->source;
    const Format *format = source->format == &hive_json_format ? &json_format : source->format;
    /* Avro's options can give a schema in place of the file's own, and Hive's mean nothing to JSON. */
    bool takes_options = format == source->format && format != &avro_format && format != &hive_avro_format;
    FormatContext context = {.options = takes_options ? source->options : (Options){0}, .semantics = source->semantics};
    const Type *stored = format->infer_from_files
                             ? format->infer_from_files(check->arena, &context, own, check->err)
                             : format->infer_schema(check->arena, &context, check->file, check->err);
    Str cause = stored ? lossless_find_undeclared(check->arena, source, stored, !has_named_text(format)) : (Str){0};
    return stored && (!cause.data || refuse(check->path, cause, check->err));
}

/* A count of the values in each column that are not strings, at any depth. */
typedef struct Census {
    bool is_text; /* the batches have strings in their place, and spare columns */
    uint64_t *counts;
} Census;

static bool count_text(const FileCheck *check, Str text, Field column, const Type *type, uint64_t *count) {
    text = str_trim(text);
    const char *problem = NULL;
    if (type->id == TYPE_STRING) {
        problem = str_find(text, STR(REPLACEMENT_CHARACTER)) != SIZE_MAX ? "bytes that are not in the table's encoding"
                                                                         : NULL;
    } else if (lossless_text_is_cut(text, type)) {
        problem = "a value that is more precise than the column's type";
    }
    *count += type->id != TYPE_STRING && text.size && !str_is_fold(text, "null");
    return !problem ||
           refuse(check->path,
                  arena_format(check->arena, "its column %s has %s", param_id("", column.name).value, problem),
                  check->err);
}

static bool count_value(const FileCheck *check, const Census *census, size_t column, const Type *type,
                        const Vector *vector, size_t row) {
    if (!vector_is_valid(vector, row)) {
        return true;
    }
    if (!type_is_nested(type) && census->is_text) {
        return count_text(check, vector_str_at(vector, row), check->source->data_schema->fields.items[column], type,
                          &census->counts[column]);
    }
    census->counts[column] += !type_is_nested(type) && type->id != TYPE_STRING;
    ListEntry slots = {.offset = (uint32_t)vector_slot(vector, row), .size = 1};
    slots = type->storage == STORAGE_LIST ? VECTOR_AT(ListEntry, vector, row) : slots;
    bool ok = true;
    for (size_t child = 0; child < type->fields.count; child++) {
        for (uint32_t at = 0; ok && at < slots.size; at++) {
            ok = count_value(check, census, column, type_child(type, child), vector_base(vector)->children[child],
                             slots.offset + at);
        }
    }
    return ok;
}

static bool count_batch(const FileCheck *check, const Batch *batch, void *census) {
    const Type *declared = check->source->data_schema;
    for (size_t column = 0; column < batch->column_count; column++) {
        const Vector *values = batch->columns[column];
        for (size_t row = 0; row < batch->rows; row++) {
            if (column < declared->fields.count) {
                if (!count_value(check, census, column, type_child(declared, column), values, row)) {
                    return false;
                }
            } else if (vector_is_valid(values, row) && vector_str_at(values, row).size) {
                return refuse(check->path, STR("a line has more fields than the table has columns"), check->err);
            }
        }
    }
    return true;
}

static const Type *text_schema(const FileCheck *check) {
    const Source *source = check->source;
    FieldList columns = lossless_text_type(check->arena, source->data_schema)->fields;
    bool takes_rest = str_is_fold(options_get(source->options, "serialization.last.column.takes.rest"), "true");
    for (size_t at = 0; is_delimited(source->format) && !takes_rest && at < SPARE_COLUMNS; at++) {
        list_push(
            check->arena, &columns,
            (Field){.name = arena_format(check->arena, "\1%zu", at), .type = type_of(TYPE_STRING), .nullable = true});
    }
    return type_struct(check->arena, columns);
}

static bool read_or_refuse(const FileCheck *check, Options options, const Type *schema, Census *census) {
    char message[ERROR_MESSAGE_SIZE];
    if (read_file(check, options, schema, count_batch, census)) {
        return true;
    }
    bool is_malformed = strstr(error_message(check->err, message), "[MALFORMED_RECORD");
    return is_malformed &&
           refuse(check->path,
                  STR("it has a malformed record. Reading it with the option mode set to FAILFAST names the line"),
                  check->err);
}

/* The file is read twice, as text and as declared. A column that then has fewer values has some that do not parse. */
static bool check_text(const FileCheck *check) {
    const Source *source = check->source;
    Arena *arena = check->arena;
    size_t count = source->data_schema->fields.count;
    Census text = {.is_text = true, .counts = ARENA_ARRAY(arena, uint64_t, count)};
    Census parsed = {.counts = ARENA_ARRAY(arena, uint64_t, count)};
    Options as_text = with(arena, source->options, "mode", is_delimited(source->format) ? "PERMISSIVE" : "FAILFAST");
    bool drops_rows = str_is_fold(options_get(source->options, "mode"), "DROPMALFORMED");
    Options as_declared = drops_rows ? with(arena, source->options, "mode", "FAILFAST") : source->options;
    if (!read_or_refuse(check, with(arena, as_text, "enforceSchema", "true"), text_schema(check), &text) ||
        !read_or_refuse(check, as_declared, source->data_schema, &parsed)) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        check->flags[at] = parsed.counts[at] < text.counts[at];
    }
    return true;
}

static bool skip_batch(UNUSED const FileCheck *check, UNUSED const Batch *batch, UNUSED void *context) { return true; }

/* Hive and Impala store nanoseconds in Parquet and ORC, which no file's schema tells. */
static bool check_timestamps(const FileCheck *check) {
    const Source *source = check->source;
    const Type *schema = source->data_schema;
    bool can_have_nanoseconds = source->format == &parquet_format || source->format == &orc_format;
    if (!can_have_nanoseconds ||
        !(type_contains(schema, TYPE_TIMESTAMP) || type_contains(schema, TYPE_TIMESTAMP_NTZ)) ||
        read_file(check, source->options, schema, skip_batch, NULL)) {
        return true;
    }
    return check->err->condition == ERR_STORED_NANOSECONDS &&
           refuse(check->path, STR("it has timestamps with nanoseconds, and a TIMESTAMP holds only microseconds"),
                  check->err);
}

static bool check_old_file(const FileChecks *checks, size_t index, FileCheck *check) {
    const Listing *listing = checks->context;
    check->source = data_file_source(check->source, &listing->files.items[index]);
    const Format *format = check->source->format;
    check->path = listing->files.items[index].path;
    check->file = data_file_open(check->arena, listing->root, &listing->files.items[index], check->err);
    FileSet own =
        data_file_set(check->arena, listing->root, (DataFileList){.items = &listing->files.items[index], .count = 1});
    bool is_text = is_delimited(format) || has_named_text(format);
    bool has_names = !is_delimited(format) && format != &text_format;
    return check->file && (!is_text || check_text(check)) && (!has_names || check_columns(check, own)) &&
           check_timestamps(check);
}

const Lossless *lossless_check_old_files(const TableContext *context, const Source *source, Error *err) {
    size_t columns = source->data_schema->fields.count;
    Lossless *lossless = ARENA_NEW(context->arena, Lossless);
    *lossless = (Lossless){.source = source, .unparsed_in = ARENA_ARRAY(context->arena, Str, columns)};
    Arena *pin = arena_child(context->arena);
    TableContext quiet = *context;
    quiet.warnings = NULL;
    const Listing *listing = source_list(&(ListRequest){.context = &quiet, .arena = pin, .source = source}, err);
    FileChecks checks = {.statement = context, .source = source, .run = check_old_file, .context = listing};
    checks.count = listing ? listing->files.count : 0;
    bool ok = listing && run_checks(&checks, err);
    for (size_t at = 0; ok && at < checks.count * columns; at++) {
        if (checks.flags[at] && !lossless->unparsed_in[at % columns].data) {
            lossless->unparsed_in[at % columns] = arena_str(context->arena, listing->files.items[at / columns].path);
        }
    }
    for (size_t at = 0; at < checks.count; at++) {
        lossless->rewrite.size += listing->files.items[at].status.size;
    }
    arena_free(pin);
    return ok ? lossless : NULL;
}

/* ---- The new files. ---- */

Options lossless_write_options(Arena *arena, const Source *target) {
    static const struct {
        const char *key;
        const char *value;
    } exact[] = {
        {.key = "ignoreLeadingWhiteSpace", .value = "false"},
        {.key = "ignoreTrailingWhiteSpace", .value = "false"},
        {.key = "timestampFormat", .value = "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"},
        {.key = "timestampNTZFormat", .value = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"},
    };
    const Format *format = target->format;
    Options options = target->options;
    bool takes_options = format == &csv_format || format == &json_format || format == &xml_format;
    for (size_t row = 0; takes_options && row < COUNT_OF(exact); row++) {
        if (!options_get(options, exact[row].key).data) {
            options = with(arena, options, exact[row].key, exact[row].value);
        }
    }
    bool cuts_times = str_is_fold(options_get(options, "outputTimestampType"), "TIMESTAMP_MILLIS");
    return cuts_times ? with(arena, options, "outputTimestampType", "TIMESTAMP_MICROS") : options;
}

bool lossless_reads_back(const Lossless *lossless) {
    return lossless->source->format != &parquet_format && lossless->source->format != &orc_format;
}

static bool has_null(const Vector *vector, size_t row) {
    const Type *type = vector->type;
    if (!vector_is_valid(vector, row)) {
        return true;
    }
    ListEntry slots = {.offset = (uint32_t)vector_slot(vector, row), .size = 1};
    slots = type->storage == STORAGE_LIST ? VECTOR_AT(ListEntry, vector, row) : slots;
    for (size_t child = 0; child < type->fields.count; child++) {
        for (uint32_t at = 0; at < slots.size; at++) {
            if (has_null(vector_base(vector)->children[child], slots.offset + at)) {
                return true;
            }
        }
    }
    return false;
}

typedef struct NewFiles {
    const Lossless *lossless;
    const Source *target;
    StagedFiles files;
} NewFiles;

typedef struct RewriteCheck {
    const Lossless *lossless;
    uint64_t rows;
    uint64_t checksum;
} RewriteCheck;

static bool sum_batch(const FileCheck *check, const Batch *batch, void *context) {
    RewriteCheck *read = context;
    read->rows += batch->rows;
    read->checksum += batch_checksum(batch);
    for (size_t column = 0; column < batch->column_count; column++) {
        Str old_file = read->lossless->unparsed_in[column];
        for (size_t row = 0; old_file.data && row < batch->rows; row++) {
            if (has_null(batch->columns[column], row)) {
                Field field = check->source->data_schema->fields.items[column];
                return refuse(
                    old_file,
                    arena_format(check->arena,
                                 "its column %s has text that is not a valid %s, which would be stored as NULL. First "
                                 "delete or correct the rows in which it is NULL",
                                 param_id("", field.name).value, type_sql(check->arena, field.type).data),
                    check->err);
            }
        }
    }
    return true;
}

static bool check_new_file(const FileChecks *checks, size_t index, FileCheck *check) {
    const NewFiles *staged = checks->context;
    StagedFile written = staged->files.items[index];
    const Source *own = source_of_partition(staged->target, written.partition);
    const Source *source = check->source = own == staged->target ? check->source : own;
    if (!source_admits_name(check->arena, source, written.name)) {
        return refuse(source->location, STR("the table's pathGlobFilter would hide the new files"), check->err);
    }
    if (!lossless_reads_back(staged->lossless)) {
        return true;
    }
    RewriteCheck read = {.lossless = staged->lossless};
    check->path =
        path_join(check->arena, path_join(check->arena, staged->target->location, written.partition), written.name);
    check->file = file_open(check->path.data, check->err);
    return check->file && read_file(check, source->options, source->data_schema, sum_batch, &read) &&
           ((read.rows == written.rows && read.checksum == written.checksum) ||
            refuse(source->location,
                   STR("some rows would not read back as they are, with the table's format and options"), check->err));
}

bool lossless_check_new_files(const TableContext *context, const Lossless *lossless, const Source *target,
                              StagedFiles files, Error *err) {
    NewFiles staged = {.lossless = lossless, .target = target, .files = files};
    FileChecks checks = {.statement = context,
                         .source = lossless->source,
                         .count = files.count,
                         .run = check_new_file,
                         .context = &staged};
    return run_checks(&checks, err);
}
