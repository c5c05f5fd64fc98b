/* csv.c: a CSV record to and from a struct. */
#include "function/record/calls.h"
#include "function/registry.h"
#include "record/csv/values.h"
#include "record/csv/write.h"

static const CsvOptions *bind_options(const Binding *binding, size_t index, PatternUse use, Error *err) {
    Options options;
    return record_bind_format_options(binding, index, &csv_option_table, use, &options, err)
               ? csv_options_parse(binding->arena, options, binding->semantics, use, err)
               : NULL;
}

static bool prepare_options(Call *call, size_t index, PatternUse use, Error *err) {
    call->state = (void *)csv_options_parse(call->arena, record_call_options(call, index), call->semantics, use, err);
    return call->state;
}

static bool bind_from_csv(Binding *binding, Error *err) {
    const Type *schema = binding->types[1];
    if (schema->id != TYPE_STRUCT) {
        return error_set(err, ERR_SCHEMA_NOT_STRUCT, param_type("dataType", schema));
    }
    for (size_t at = 0; at < schema->fields.count; at++) {
        if (type_is_nested(type_child(schema, at))) {
            return error_set(err, ERR_UNSUPPORTED_FIELD_TYPE, param_type("typeName", type_child(schema, at)));
        }
    }
    const CsvOptions *options = bind_options(binding, 2, PATTERN_FOR_PARSING, err);
    return options && record_bind_parser(binding, &options->record, err);
}

static bool prepare_from_csv(Call *call, Error *err) { return prepare_options(call, 2, PATTERN_FOR_PARSING, err); }

static bool split_rows(Row *row, Str *fields, size_t width, CsvFaults *faults) {
    const CsvOptions *options = row->call->state;
    for (row->at = 0; row->at < row->out->count; row->at++) {
        if (!vector_is_valid(row->args[0], row->at)) {
            vector_set_null(row->call->scratch, row->out, row->at);
            memset(fields + row->at * width, 0, sizeof(Str) * width);
            continue;
        }
        Str text = record_row_text(row);
        text.size = options->comment && text.data[0] == options->comment ? 0 : text.size;
        CsvShape shape = csv_split(options, row->call->scratch, text, fields + row->at * width, width);
        faults->malformed[row->at] = shape.count != width || !text.size;
        const char *limit = csv_exceeded_limit(options, shape, fields + row->at * width, width);
        if (limit) {
            return error_set(row->err, ERR_CSV_OVER_LIMIT, row_param(row, "record", 0), param_text("option", limit));
        }
        if (shape.stray && options->stray_quotes == STRAY_RAISE_ERROR) {
            return record_note_malformed(row, &(RecordOptions){.mode = MODE_FAIL_FAST}, NULL);
        }
    }
    return true;
}

static bool from_csv(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const CsvOptions *options = call->state;
    Row row = {.call = call, .args = args, .out = out, .at = 0, .err = err};
    size_t corrupt, count = out->type->fields.count;
    if (!record_find_corrupt_column(&options->record, out->type, &corrupt, err)) {
        return false;
    }
    size_t width = count - (corrupt != SIZE_MAX);
    Str *fields = arena_try(call->scratch, width * out->count, sizeof(Str), err);
    CsvFaults faults = {.malformed = ARENA_ARRAY(call->scratch, bool, out->count)};
    if (!fields || !split_rows(&row, fields, width, &faults)) {
        return false;
    }
    Vector *texts = vector_new_nulls(call->scratch, type_of(TYPE_STRING), out->count);
    for (size_t at = 0; at < count; at++) {
        out->children[at] =
            at == corrupt ? texts
                          : csv_column_values(options, call->scratch, type_child(out->type, at),
                                              (CsvColumn){.fields = fields + at - (at > corrupt), .stride = width},
                                              (Selection){.rows = NULL, .count = out->count}, &faults);
    }
    for (row.at = 0; row.at < out->count; row.at++) {
        if (faults.malformed[row.at]) {
            if (!record_note_malformed(&row, &options->record, &corrupt)) {
                return false;
            }
            ((StringView *)texts->values)[row.at] = ROW_ARGUMENT(StringView, &row, 0);
            bitmap_set(texts->validity, row.at);
        }
    }
    return true;
}

static bool bind_to_csv(Binding *binding, Error *err) {
    return bind_options(binding, 1, PATTERN_FOR_FORMATTING, err) &&
           (binding->types[0]->id == TYPE_STRUCT || binding->types[0]->id == TYPE_NULL ||
            error_set(err, ERR_UNSUPPORTED_RECORD_TYPE, param_function(binding->function), param_call(binding),
                      param_type("dataType", binding->types[0])));
}

static bool prepare_to_csv(Call *call, Error *err) { return prepare_options(call, 1, PATTERN_FOR_FORMATTING, err); }

static bool to_csv_row(Row *row) {
    const Vector *records = row->args[0];
    Batch fields = {.rows = records->count, .column_count = records->type->fields.count, .columns = records->children};
    csv_append_row(row->call->state, &fields, row->at, &(Buffer){.arena = row->call->scratch}, row_start_text(row));
    return row->text.size ? row_return_text(row) : row_return_null(row);
}

static bool to_csv(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_write_rows((Row){.call = call, .args = args, .out = out, .err = err}, to_csv_row);
}

static bool bind_schema_of(Binding *binding, Error *err) {
    return bind_options(binding, 1, PATTERN_FOR_PARSING, err) && record_bind_sample(binding, "csv", err);
}

static bool prepare_schema_of(Call *call, Error *err) { return prepare_options(call, 1, PATTERN_FOR_PARSING, err); }

static inline bool schema_of_row(Row *row) {
    const CsvOptions *options = row->call->state;
    Arena *arena = row->call->scratch;
    StrList fields = csv_split_all(options, arena, record_row_text(row));
    FieldList columns = csv_columns(options, arena, row->call->semantics, NULL, fields.count);
    for (size_t at = 0; at < fields.count; at++) {
        columns.items[at].type = csv_infer_type(options, arena, columns.items[at].type, fields.items[at]);
    }
    return row_return_str(row, type_sql(arena, csv_finish_schema(arena, type_struct(arena, columns))));
}
ROW_KERNEL(schema_of)

static const Function functions[] = {
    {.name = "from_csv",
     .signature = "any, any, [any] -> ?",
     .summary = "Parses a CSV record into a struct of the given schema.",
     .flags = RECORD_PARSER,
     .bind = bind_from_csv,
     .prepare = prepare_from_csv,
     .kernel = from_csv,
     .syntax = BY_COUNT([2] = "from_csv($1)", [3] = "from_csv($1)")},
    {.name = "to_csv",
     .signature = "any, [any] -> string",
     .summary = "A struct as a CSV record.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = bind_to_csv,
     .prepare = prepare_to_csv,
     .kernel = to_csv,
     .syntax = BY_COUNT([2] = "to_csv($1)")},
    {.name = "schema_of_csv",
     .signature = "any, [any] -> string",
     .summary = "The schema that a sample CSV record suggests.",
     .bind = bind_schema_of,
     .prepare = prepare_schema_of,
     .kernel = schema_of,
     .syntax = BY_COUNT([2] = "schema_of_csv($1)")},
};
FUNCTION_FAMILY(csv_records, functions);
