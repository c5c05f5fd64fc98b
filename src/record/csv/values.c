/* values.c: converting fields a column at a time, and inferring types. */
#include "record/csv/values.h"

#include "record/inferred_types.h"
#include "record/java_values.h"
#include "record/plain_values.h"
#include "value/number/number_text.h"
#include "value/utf8.h"
#include "vector/value_text.h"

#include <math.h>

static bool parse_special_number(const CsvOptions *options, Str text, double *value) {
    *value = 0;
    if (str_equal(text, options->nan_text)) {
        *value = NAN;
    } else if (str_equal(text, options->infinity_text)) {
        *value = INFINITY;
    } else if (str_equal(text, options->negative_infinity_text)) {
        *value = -INFINITY;
    }
    return *value != 0;
}

static NEVER_INLINE bool parse_generally(const CsvOptions *options, Arena *arena, Str text, Vector *into, size_t row) {
    const Type *type = into->type;
    double special;
    int64_t time;
    if (type_is_floating(type) && parse_special_number(options, text, &special)) {
        java_store_floating(into, row, special);
        return true;
    }
    if (type_is_datetime(type)) {
        return record_parse_time(&options->record, type->id, text, &time) &&
               plain_store_integer(into, row, type->id == TYPE_DATE ? TYPE_INT : TYPE_BIGINT, time);
    }
    if (type->id == TYPE_DECIMAL) {
        return java_parse_grouped(arena, options->record.decimals, text, into, row);
    }
    if (type_is_numeric(type)) {
        return java_parse_number(arena, text, into, row);
    }
    return type->id == TYPE_BOOLEAN ? java_parse_value(text, into, row) : value_parse(arena, text, NULL, into, row);
}

typedef struct CsvConversion {
    const CsvOptions *options;
    Arena *arena;
    CsvColumn column;
    Selection selection;
    CsvFaults *faults;
} CsvConversion;

static NEVER_INLINE void set_null(Arena *arena, Vector *out, size_t row) {
    vector_set_null(arena, out, row);
    memset((char *)out->values + row * out->type->width, 0, out->type->width);
}

static ALWAYS_INLINE void convert(CsvConversion conversion, TypeId id, Vector *vector) {
    const Str null_text = conversion.options->null_text;
    Vector out = *vector; /* a copy that no store can change */
    for (size_t at = 0; at < conversion.selection.count; at++) {
        size_t row = selection_at(conversion.selection, at);
        Str text = conversion.column.fields[row * conversion.column.stride];
        if (UNLIKELY(text.size == null_text.size || !text.size) && (!text.data || str_equal(text, null_text))) {
            set_null(conversion.arena, vector, at);
        } else if (UNLIKELY(!plain_value(text, id, &out, at))) {
            CsvFaults *faults = conversion.faults;
            if (!parse_generally(conversion.options, conversion.arena, text, vector, at)) {
                set_null(conversion.arena, vector, at);
                faults->malformed[row] = faults->any_malformed = true;
            } else if (record_value_is_suspect(&conversion.options->record, vector->type, text)) {
                faults->any_suspect = true;
            }
        }
    }
}

/* Whether the options give plain spellings another meaning. */
static bool overrides_plain_values(const CsvOptions *options, const Type *type) {
    switch (type->id) {
    case TYPE_DATE: return record_time_format(&options->record, TYPE_DATE)->pattern;
    case TYPE_DECIMAL: return options->record.decimals.has_decimal_comma;
    case TYPE_DOUBLE:
        return !str_is(options->nan_text, "NaN") || !str_is(options->infinity_text, "Inf") ||
               !str_is(options->negative_infinity_text, "-Inf");
    default: return false;
    }
}

Vector *csv_column_values(const CsvOptions *options, Arena *arena, const Type *type, CsvColumn column,
                          Selection selection, CsvFaults *faults) {
    if (type->id == TYPE_NULL) {
        return vector_new_nulls(arena, type, selection.count);
    }
    Vector *out = vector_new_uninitialised(arena, type, selection.count);
    CsvConversion conversion = {
        .options = options, .arena = arena, .column = column, .selection = selection, .faults = faults};
    switch (overrides_plain_values(options, type) ? TYPE_NULL : type->id) {
#define CONVERT(id)                                                                                                    \
    case id: convert(conversion, id, out); break;
        EACH_PLAIN_TYPE(CONVERT)
    default: convert(conversion, TYPE_NULL, out);
    }
    return out;
}

static const Type *infer_number(const CsvOptions *options, Arena *scratch, TypeId least, Str field) {
    int64_t integer;
    double number;
    PlainNumber plain;
    bool may_be_integer = least == TYPE_NULL || type_has_trait(least, TRAIT_INTEGRAL);
    if (may_be_integer &&
        (plain_integer(field, &integer) || java_parse_integer(utf8_with_ascii_digits(scratch, field), &integer))) {
        return type_of(integer == (int32_t)integer ? TYPE_INT : TYPE_BIGINT);
    }
    NumberStyle style = options->record.decimals;
    if (!style.has_decimal_comma && plain_number(field, &plain) && (plain.scale || least == TYPE_DOUBLE)) {
        return type_of(TYPE_DOUBLE);
    }
    if (memchr(field.data, ',', field.size)) {
        return NULL;
    }
    const Type *decimal = least == TYPE_DOUBLE ? NULL : java_decimal_type(scratch, style, field);
    if (decimal && !decimal->scale) {
        return decimal;
    }
    return java_parse_double(field, &number) || parse_special_number(options, field, &number) ? type_of(TYPE_DOUBLE)
                                                                                              : NULL;
}

static bool is_date(const CsvOptions *options, Str field) {
    const DatePattern *pattern = record_time_format(&options->record, TYPE_DATE)->pattern;
    return options->prefers_dates &&
           (pattern ? date_pattern_parse(pattern, TYPE_DATE, field, options->record.zone, &(int64_t){0})
                    : plain_date(field, &(int32_t){0}));
}

/* The type of a column that is `a` in some rows and `b` in others. */
static const Type *common_type(const CsvOptions *options, const Type *a, const Type *b) {
    bool has_pattern = record_time_format(&options->record, TYPE_DATE)->pattern ||
                       record_time_format(&options->record, TYPE_TIMESTAMP)->pattern;
    return has_pattern && type_is_datetime(a) && type_is_datetime(b) && a->id != b->id ? type_of(TYPE_STRING)
                                                                                       : inferred_common_type(a, b);
}

/* Types are tried in a fixed order, from the one that the column has so far. */
const Type *csv_infer_type(const CsvOptions *options, Arena *scratch, const Type *so_far, Str field) {
    TypeId id = so_far->id;
    if (id == TYPE_STRING || !field.size || str_equal(field, options->null_text)) {
        return so_far;
    }
    const Type *own = id == TYPE_NULL || type_is_numeric(so_far) ? infer_number(options, scratch, id, field) : NULL;
    if (!own && id != TYPE_TIMESTAMP && id != TYPE_BOOLEAN && is_date(options, field)) {
        own = type_of(TYPE_DATE);
    }
    if (!own && id != TYPE_BOOLEAN) {
        own = record_infer_timestamp(&options->record, field);
    }
    if (!own) {
        own = type_of(str_is_fold(field, "true") || str_is_fold(field, "false") ? TYPE_BOOLEAN : TYPE_STRING);
    }
    return own == so_far ? own : common_type(options, so_far, own);
}

static bool is_repeated(Semantics semantics, const Str *header, size_t count, size_t column) {
    for (size_t other = 0; other < count; other++) {
        if (other != column && semantics_same_name(semantics, header[other], header[column])) {
            return true;
        }
    }
    return false;
}

FieldList csv_columns(const CsvOptions *options, Arena *arena, Semantics semantics, const Str *header, size_t count) {
    FieldList columns = {0};
    for (size_t at = 0; at < count; at++) {
        Str name;
        if (!header || !header[at].size || str_equal(header[at], options->null_text)) {
            name = arena_format(arena, "_c%zu", at);
        } else if (is_repeated(semantics, header, count, at)) {
            name = arena_format(arena, "%.*s%zu", STR_ARG(header[at]), at);
        } else {
            name = arena_str(arena, header[at]);
        }
        list_push(arena, &columns, (Field){.name = name, .type = type_of(TYPE_NULL), .nullable = true});
    }
    return columns;
}

const Type *csv_finish_schema(Arena *arena, const Type *schema) {
    FieldList columns = {0};
    for (size_t at = 0; at < schema->fields.count; at++) {
        Field column = schema->fields.items[at];
        column.type = column.type->id == TYPE_NULL ? type_of(TYPE_STRING) : column.type;
        list_push(arena, &columns, column);
    }
    return type_struct(arena, columns);
}
