/* import.c: Arrow's structs as types and vectors. Buffers are trusted to be as long as their array says, and no
 * further: offsets, indexes and the lengths of children are checked. */
#include "arrow/format.h"
#include "value/datetime/calendar.h"

#include <stdlib.h>

/* `text` is "d:precision,scale", with a third number if the values are not 128 bits wide. */
static const Type *import_decimal(const char *text, Error *err) {
    char *rest;
    long precision = strtol(text + strlen("d:"), &rest, 10);
    long scale = *rest == ',' ? strtol(rest + 1, &rest, 10) : -1;
    if (precision < 1 || precision > DECIMAL_MAX_PRECISION || scale < 0 || scale > precision ||
        (*rest && strcmp(rest, ",128") != 0)) {
        error_set(err, ERR_UNSUPPORTED_ARROWTYPE, param_text("typeName", text));
        return NULL;
    }
    return type_decimal((int)precision, (int)scale);
}

static const Type *import_type(Arena *arena, const ArrowSchema *schema, int depth, Error *err);

static const Type *import_nested(Arena *arena, TypeId id, const ArrowSchema *schema, int depth, Error *err) {
    FieldList fields = {0};
    for (int64_t at = 0; at < schema->n_children; at++) {
        const ArrowSchema *child = schema->children[at];
        Field field = {.name = arena_str(arena, str_from(child->name ? child->name : "")),
                       .type = import_type(arena, child, depth + 1, err),
                       .nullable = child->flags & ARROW_FLAG_NULLABLE};
        if (!field.type) {
            return NULL;
        }
        list_push(arena, &fields, field);
    }
    if (id == TYPE_STRUCT) {
        return type_struct(arena, fields);
    }
    /* Arrow's map is a list of structs that each hold a key and a value. */
    const Type *element = fields.count == 1 ? fields.items[0].type : NULL;
    if (!element || (id == TYPE_MAP && (element->id != TYPE_STRUCT || element->fields.count != 2))) {
        arrow_malformed(err, "a list or a map has the wrong children");
        return NULL;
    }
    return id == TYPE_ARRAY
               ? type_array(arena, element, fields.items[0].nullable)
               : type_map(arena, type_child(element, 0), type_child(element, 1), element->fields.items[1].nullable);
}

static const Type *import_type(Arena *arena, const ArrowSchema *schema, int depth, Error *err) {
    const ArrowFormat *format = arrow_format_named(schema->format);
    if (depth > TYPE_MAX_DEPTH) {
        error_limit(err, "The depth of an Arrow type", TYPE_MAX_DEPTH);
        return NULL;
    }
    if (!format || (schema->dictionary && format->kind != ARROW_KIND_INT)) {
        error_set(err, ERR_UNSUPPORTED_ARROWTYPE, param_text("typeName", schema->format));
        return NULL;
    }
    if (schema->n_children && format->layout != ARROW_LIST && format->layout != ARROW_STRUCT) {
        arrow_malformed(err, "a type that is not nested has children");
        return NULL;
    }
    if (schema->dictionary) {
        return import_type(arena, schema->dictionary, depth + 1, err);
    }
    switch (format->type) {
    case TYPE_DECIMAL: return import_decimal(schema->format, err);
    /* A zone follows the unit if the values are instants. Which zone it is changes no value. */
    case TYPE_TIMESTAMP: return type_of(schema->format[strlen(format->text)] ? TYPE_TIMESTAMP : TYPE_TIMESTAMP_NTZ);
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT: return import_nested(arena, format->type, schema, depth, err);
    default: return type_of(format->type);
    }
}

const Type *arrow_import_type(Arena *arena, const ArrowSchema *schema, Error *err) {
    return import_type(arena, schema, 0, err);
}

/* Rows of an array. `first` counts from the start of its buffers. */
typedef struct ImportedRows {
    Arena *arena;
    const ArrowSchema *schema;
    const ArrowFormat *format;
    const ArrowArray *array;
    int64_t first;
    Error *err;
} ImportedRows;

static const Vector *import_vector(const ImportedRows *parent, const ArrowSchema *schema, const ArrowArray *array,
                                   const Type *type, int64_t first, int64_t count);

static bool bit_at(const void *bits, int64_t at) { return ((const uint8_t *)bits)[at / 8] >> (at % 8) & 1; }

/* Of any width. The two shifts extend the sign. */
static Int128 integer_at(const ImportedRows *rows, size_t row) {
    size_t width = rows->format->width, unused_bits = 128 - 8 * width;
    UInt128 bits = 0;
    memcpy(&bits, (const char *)rows->array->buffers[1] + ((size_t)rows->first + row) * width, width);
    return rows->format->is_unsigned ? (Int128)bits : (Int128)(bits << unused_bits) >> unused_bits;
}

/* A positive scale multiplies a value into Spark's unit, and a negative one divides it. */
static bool convert_numbers(const ImportedRows *rows, Vector *vector) {
    int64_t scale = rows->format->scale;
    Int128 limit = (Int128)1 << (MIN(vector->type->width, 8) * 8 - 1);
    if (vector->type->id == TYPE_DECIMAL) {
        limit = 1;
        for (int digit = 0; digit < vector->type->precision; digit++) {
            limit *= 10;
        }
    }
    for (size_t row = 0; row < vector->count; row++) {
        Int128 value = vector_is_valid(vector, row) ? integer_at(rows, row) : 0;
        if (scale > 0) {
            value *= scale;
        } else if (scale < 0) {
            value = floor_divide((int64_t)value, -scale);
        }
        if (value >= limit || value <= -limit) {
            return arrow_malformed(rows->err, "a value is out of its type's range");
        }
        vector_set_integer(vector, row, value);
    }
    return true;
}

static bool import_fixed(const ImportedRows *rows, Vector *vector) {
    const ArrowFormat *format = rows->format;
    if (format->scale || format->is_unsigned || format->type == TYPE_DECIMAL) {
        return convert_numbers(rows, vector);
    }
    memcpy(vector->values, (const char *)rows->array->buffers[1] + rows->first * format->width,
           (size_t)vector->count * format->width);
    /* Arrow has months, days and nanoseconds, in that order. */
    for (size_t row = 0; format->type == TYPE_CALENDAR && row < vector->count; row++) {
        Int128 bits = integer_at(rows, row);
        ((CalendarInterval *)vector->values)[row] = (CalendarInterval){
            .micros = (int64_t)(bits >> 64) / 1000, .days = (int32_t)(bits >> 32), .months = (int32_t)bits};
    }
    return true;
}

static int64_t offset_at(const ImportedRows *rows, size_t row) {
    return arrow_offset_at(rows->format, rows->array, rows->first + (int64_t)row);
}

static bool check_offsets(const ImportedRows *rows, size_t count) {
    int64_t last = arrow_offset_at(rows->format, rows->array, rows->array->offset + rows->array->length);
    bool valid = offset_at(rows, 0) >= 0 && offset_at(rows, count) <= last;
    for (size_t row = 0; valid && row < count; row++) {
        valid = offset_at(rows, row + 1) >= offset_at(rows, row) &&
                offset_at(rows, row + 1) - offset_at(rows, row) <= INT32_MAX;
    }
    return valid || arrow_malformed(rows->err, "offsets are out of order");
}

static bool import_strings(const ImportedRows *rows, Vector *vector) {
    const char *bytes = rows->array->buffers[2];
    for (size_t row = 0; bytes && row < vector->count; row++) {
        int64_t start = offset_at(rows, row);
        ((StringView *)vector->values)[row] =
            view_make((Str){.data = bytes + start, .size = (size_t)(offset_at(rows, row + 1) - start)});
    }
    return true;
}

static bool import_lists(const ImportedRows *rows, Vector *vector) {
    int64_t start = offset_at(rows, 0);
    for (size_t row = 0; row < vector->count; row++) {
        ((ListEntry *)vector->values)[row] =
            (ListEntry){.offset = (uint32_t)(offset_at(rows, row) - start),
                        .size = (uint32_t)(offset_at(rows, row + 1) - offset_at(rows, row))};
    }
    bool is_map = vector->type->id == TYPE_MAP;
    const Vector *child =
        import_vector(rows, rows->schema->children[0], rows->array->children[0],
                      is_map ? type_struct(rows->arena, vector->type->fields) : type_child(vector->type, 0), start,
                      offset_at(rows, vector->count) - start);
    for (size_t at = 0; child && at < vector->type->fields.count; at++) {
        vector->children[at] = is_map ? child->children[at] : child;
    }
    return child;
}

static bool import_fields(const ImportedRows *rows, Vector *vector) {
    for (size_t at = 0; at < vector->type->fields.count; at++) {
        vector->children[at] = import_vector(rows, rows->schema->children[at], rows->array->children[at],
                                             type_child(vector->type, at), rows->first, vector->count);
        if (!vector->children[at]) {
            return false;
        }
    }
    return true;
}

/* `nulls` has only the validity of the indexes. The result is FLAT, since it may become a child. */
static const Vector *import_dictionary(const ImportedRows *rows, const Vector *nulls) {
    const ArrowArray *entries = rows->array->dictionary;
    const Vector *dictionary = import_vector(rows, rows->schema->dictionary, entries, nulls->type, 0, entries->length);
    uint32_t *indexes = ARENA_ARRAY(rows->arena, uint32_t, nulls->count);
    for (size_t row = 0; dictionary && row < nulls->count; row++) {
        Int128 index = vector_is_valid(nulls, row) ? integer_at(rows, row) : 0;
        if (vector_is_valid(nulls, row) && (index < 0 || index >= dictionary->count)) {
            arrow_malformed(rows->err, "a dictionary index is out of range");
            return NULL;
        }
        indexes[row] = (uint32_t)index;
    }
    if (!dictionary || !dictionary->count) {
        return dictionary ? vector_new_nulls(rows->arena, nulls->type, nulls->count) : NULL;
    }
    Vector *vector = vector_gather(rows->arena, dictionary, (Selection){.rows = indexes, .count = nulls->count});
    for (size_t row = 0; row < nulls->count; row++) {
        if (!vector_is_valid(nulls, row)) {
            vector_set_null(rows->arena, vector, row);
        }
    }
    return vector;
}

static bool import_values(const ImportedRows *rows, Vector *vector) {
    switch (rows->format->layout) {
    case ARROW_BITS:
        for (size_t row = 0; row < vector->count; row++) {
            ((uint8_t *)vector->values)[row] = bit_at(rows->array->buffers[1], rows->first + (int64_t)row);
        }
        return true;
    case ARROW_FIXED: return import_fixed(rows, vector);
    case ARROW_BYTES: return check_offsets(rows, vector->count) && import_strings(rows, vector);
    case ARROW_LIST: return check_offsets(rows, vector->count) && import_lists(rows, vector);
    default: return import_fields(rows, vector);
    }
}

static const Vector *import_vector(const ImportedRows *parent, const ArrowSchema *schema, const ArrowArray *array,
                                   const Type *type, int64_t first, int64_t count) {
    ImportedRows rows = {.arena = parent->arena,
                         .schema = schema,
                         .format = arrow_format_named(schema->format),
                         .array = array,
                         .first = array->offset + first,
                         .err = parent->err};
    if (count < 0 || count > INT32_MAX || first > array->length - count || array->n_children != schema->n_children) {
        arrow_malformed(rows.err, "an array is shorter than its parent requires");
        return NULL;
    }
    size_t size = (size_t)count * type->width; /* a column of NULLs has no buffer to vouch for its length */
    if (size > budget_limit(arena_budget(rows.arena))) {
        budget_refuse(arena_budget(rows.arena), size, rows.err);
        return NULL;
    }
    if (!count || rows.format->layout == ARROW_NO_BUFFERS) {
        return vector_new_nulls(rows.arena, type, (uint32_t)count);
    }
    Vector *vector = vector_new(rows.arena, type, (uint32_t)count);
    for (int64_t row = 0; array->null_count && array->buffers[0] && row < count; row++) {
        if (!bit_at(array->buffers[0], rows.first + row)) {
            vector_set_null(rows.arena, vector, (size_t)row);
        }
    }
    if (schema->dictionary) {
        return import_dictionary(&rows, vector);
    }
    return import_values(&rows, vector) && arena_check(rows.arena, rows.err) ? vector : NULL;
}

bool arrow_import_batch(Arena *arena, const ArrowSchema *schema, const ArrowArray *array, const Type *type,
                        Batch *batch, Error *err) {
    const Vector *rows =
        import_vector(&(ImportedRows){.arena = arena, .err = err}, schema, array, type, 0, array->length);
    if (rows) {
        *batch = (Batch){.rows = rows->count, .column_count = type->fields.count, .columns = rows->children};
    }
    return rows;
}
