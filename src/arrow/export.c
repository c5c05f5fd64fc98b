/* export.c: types and vectors as Arrow's structs. */
#include "arrow/format.h"
#include "value/utf8.h"

#include <stdlib.h>

static void release_schema(ArrowSchema *schema) { schema->release = NULL; }
static void release_array(ArrowArray *array) { array->release = NULL; }

typedef struct NamedPosition {
    Str name;
    size_t position;
} NamedPosition;

static int compare_names(const void *first, const void *second) {
    const NamedPosition *a = first, *b = second;
    int order = str_compare(a->name, b->name);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* The fields, with a number after each name that several of them have. */
static FieldList with_distinct_names(Arena *arena, FieldList fields) {
    if (fields.count < 2) {
        return fields;
    }
    NamedPosition *sorted = ARENA_ARRAY(arena, NamedPosition, fields.count);
    for (size_t at = 0; at < fields.count; at++) {
        sorted[at] = (NamedPosition){.name = fields.items[at].name, .position = at};
    }
    qsort(sorted, fields.count, sizeof(*sorted), compare_names);
    Field *renamed = arena_copy(arena, fields.items, fields.count * sizeof(Field));
    for (size_t at = 0, twins_before = 0; at < fields.count; at++) {
        bool has_twin_after = at + 1 < fields.count && str_equal(sorted[at].name, sorted[at + 1].name);
        if (twins_before || has_twin_after) {
            renamed[sorted[at].position].name = arena_format(arena, "%.*s_%zu", STR_ARG(sorted[at].name), twins_before);
        }
        twins_before = has_twin_after ? twins_before + 1 : 0;
    }
    return (FieldList){.items = renamed, .count = fields.count};
}

static const char *format_text(Arena *arena, const Type *type, Str zone) {
    const char *text = arrow_format_of(type->id)->text;
    switch (type->id) {
    case TYPE_DECIMAL: return arena_format(arena, "%s%d,%d", text, type->precision, type->scale).data;
    case TYPE_TIMESTAMP: return arena_format(arena, "%s%.*s", text, STR_ARG(zone)).data;
    default: return text;
    }
}

static ArrowSchema *export_field(Arena *arena, Field field, Str zone, bool is_root) {
    FieldList children = is_root ? field.type->fields : with_distinct_names(arena, field.type->fields);
    Field entries;
    if (field.type->id == TYPE_MAP) {
        entries = (Field){.name = STR("entries"), .type = type_struct(arena, children)};
        children = (FieldList){.items = &entries, .count = 1};
    }
    ArrowSchema *schema = ARENA_NEW(arena, ArrowSchema);
    *schema = (ArrowSchema){.format = format_text(arena, field.type, zone),
                            .name = arena_format(arena, "%.*s", STR_ARG(field.name)).data,
                            .flags = field.nullable || field.type->id == TYPE_NULL ? ARROW_FLAG_NULLABLE : 0,
                            .n_children = (int64_t)children.count,
                            .children = ARENA_ARRAY(arena, ArrowSchema *, children.count),
                            .release = release_schema};
    for (size_t at = 0; at < children.count; at++) {
        schema->children[at] = export_field(arena, children.items[at], zone, false);
    }
    return schema;
}

ArrowSchema *arrow_export_schema(Arena *arena, const Type *type, Str zone) {
    return export_field(arena, (Field){.name = STR(""), .type = type}, zone, true);
}

static ArrowArray *array_new(Arena *arena, TypeId type, uint32_t rows, size_t child_count) {
    size_t buffer_count = arrow_buffer_count(arrow_format_of(type));
    ArrowArray *array = ARENA_NEW(arena, ArrowArray);
    *array = (ArrowArray){.length = rows,
                          .n_buffers = (int64_t)buffer_count,
                          .buffers = ARENA_ARRAY(arena, const void *, buffer_count),
                          .n_children = (int64_t)child_count,
                          .children = ARENA_ARRAY(arena, ArrowArray *, child_count),
                          .release = release_array};
    return array;
}

static int64_t count_nulls(const Vector *vector) {
    size_t valid = 0;
    for (size_t word = 0; word < vector->count / 64; word++) {
        valid += (size_t)__builtin_popcountll(vector->validity[word]);
    }
    for (size_t row = (size_t)vector->count / 64 * 64; row < vector->count; row++) {
        valid += bitmap_get(vector->validity, row);
    }
    return (int64_t)(vector->count - valid);
}

static const void *export_booleans(Arena *arena, const Vector *vector) {
    uint64_t *bits = ARENA_ARRAY(arena, uint64_t, bitmap_words(vector->count));
    for (size_t row = 0; row < vector->count; row++) {
        bits[row / 64] |= (uint64_t)((const uint8_t *)vector->values)[row] << (row % 64);
    }
    return bits;
}

static const void *export_decimals(Arena *arena, const Vector *vector) {
    Int128 *wide = ARENA_ARRAY(arena, Int128, vector->count);
    for (size_t row = 0; row < vector->count; row++) {
        wide[row] = ((const int64_t *)vector->values)[row];
    }
    return wide;
}

static const void *export_intervals(Arena *arena, const Vector *vector, Error *err) {
    struct MonthDayNano {
        int32_t months, days;
        int64_t nanos;
    } *out = ARENA_ARRAY(arena, struct MonthDayNano, vector->count);
    for (size_t row = 0; row < vector->count; row++) {
        CalendarInterval value = ((const CalendarInterval *)vector->values)[row];
        out[row] = (struct MonthDayNano){.months = value.months, .days = value.days};
        if (__builtin_mul_overflow(value.micros, 1000, &out[row].nanos) && vector_is_valid(vector, row)) {
            error_limit(err, "The nanoseconds of an interval in Arrow", INT64_MAX);
            return NULL;
        }
    }
    return out;
}

/* Both a view and a list entry have a size. A NULL is given none. */
static int32_t *export_offsets(Arena *arena, const Vector *vector, Error *err) {
    int32_t *offsets = arena_allocate(arena, ((size_t)vector->count + 1) * sizeof(int32_t));
    uint64_t total = 0;
    for (size_t row = 0; row < vector->count; row++) {
        offsets[row] = (int32_t)total;
        if (vector_is_valid(vector, row)) {
            total += vector->type->storage == STORAGE_STRING ? ((const StringView *)vector->values)[row].size
                                                             : ((const ListEntry *)vector->values)[row].size;
        }
    }
    offsets[vector->count] = (int32_t)total;
    if (total > INT32_MAX) {
        error_limit(err, "The size of one column of an Arrow batch", INT32_MAX);
        return NULL;
    }
    return offsets;
}

static bool export_strings(Arena *arena, const Vector *vector, ArrowArray *array, Error *err) {
    const int32_t *offsets = array->buffers[1] = export_offsets(arena, vector, err);
    char *bytes = offsets ? arena_try(arena, (size_t)offsets[vector->count] + 1, 1, err) : NULL;
    for (size_t row = 0; bytes && row < vector->count; row++) {
        memcpy(bytes + offsets[row], vector_str_at(vector, row).data, (size_t)(offsets[row + 1] - offsets[row]));
    }
    array->buffers[2] = bytes;
    return bytes;
}

/* Arrow's strings must be UTF-8. A stray byte becomes U+FFFD, as it does when Spark hands a string out. */
static bool export_text(Arena *arena, const Vector *vector, ArrowArray *array, Error *err) {
    if (!export_strings(arena, vector, array, err)) {
        return false;
    }
    const int32_t *offsets = array->buffers[1];
    const char *bytes = array->buffers[2];
    if (utf8_is_ascii((Str){.data = bytes, .size = (size_t)offsets[vector->count]})) {
        return true;
    }
    Vector *repaired = NULL;
    for (size_t row = 0; row < vector->count; row++) {
        Str text = {.data = bytes + offsets[row], .size = (size_t)(offsets[row + 1] - offsets[row])};
        if (utf8_valid_size(text) < text.size) {
            Buffer valid = {.arena = arena};
            utf8_append_valid(&valid, text);
            repaired = repaired ? repaired : vector_gather(arena, vector, (Selection){.count = vector->count});
            ((StringView *)repaired->values)[row] = view_make(buffer_str(&valid));
        }
    }
    return !repaired || export_strings(arena, repaired, array, err);
}

static ArrowArray *export_vector(Arena *arena, const Vector *source, Error *err);

static bool export_children(Arena *arena, const Vector *const *children, ArrowArray *array, Error *err) {
    for (int64_t at = 0; at < array->n_children; at++) {
        array->children[at] = export_vector(arena, children[at], err);
        if (!array->children[at]) {
            return false;
        }
    }
    return true;
}

static bool export_lists(Arena *arena, const Vector *vector, ArrowArray *array, Error *err) {
    const int32_t *offsets = array->buffers[1] = export_offsets(arena, vector, err);
    uint32_t *rows = offsets ? arena_try(arena, (size_t)offsets[vector->count] + 1, sizeof(uint32_t), err) : NULL;
    if (!rows) {
        return false;
    }
    for (size_t row = 0; row < vector->count; row++) {
        for (int32_t at = offsets[row]; at < offsets[row + 1]; at++) {
            rows[at] = ((const ListEntry *)vector->values)[row].offset + (uint32_t)(at - offsets[row]);
        }
    }
    Selection elements = {.rows = rows, .count = (uint32_t)offsets[vector->count]};
    const Vector *children[2] = {vector_gather(arena, vector->children[0], elements)};
    if (vector->type->id == TYPE_MAP) {
        children[1] = vector_gather(arena, vector->children[1], elements);
        array = array->children[0] = array_new(arena, TYPE_STRUCT, elements.count, 2);
    }
    return export_children(arena, children, array, err);
}

static ArrowArray *export_vector(Arena *arena, const Vector *source, Error *err) {
    const Vector *vector = vector_flatten(arena, source);
    const Type *type = vector->type;
    ArrowArray *array = array_new(arena, type->id, vector->count, type->id == TYPE_MAP ? 1 : type->fields.count);
    if (type->id == TYPE_NULL) {
        array->null_count = array->length;
        return array;
    }
    array->null_count = vector->validity ? count_nulls(vector) : 0;
    array->buffers[0] = array->null_count ? vector->validity : NULL;
    if (type->id == TYPE_STRING) {
        return export_text(arena, vector, array, err) ? array : NULL;
    }
    switch (type->storage) {
    case STORAGE_STRING: return export_strings(arena, vector, array, err) ? array : NULL;
    case STORAGE_LIST: return export_lists(arena, vector, array, err) ? array : NULL;
    case STORAGE_STRUCT: return export_children(arena, vector->children, array, err) ? array : NULL;
    default: break;
    }
    if (type->id == TYPE_BOOLEAN) {
        array->buffers[1] = export_booleans(arena, vector);
    } else if (type->id == TYPE_CALENDAR) {
        array->buffers[1] = export_intervals(arena, vector, err);
    } else if (type->id == TYPE_DECIMAL && type->storage == STORAGE_INT64) {
        array->buffers[1] = export_decimals(arena, vector);
    } else {
        array->buffers[1] = vector->values;
    }
    return array->buffers[1] || !vector->count ? array : NULL;
}

ArrowArray *arrow_export_batch(Arena *arena, const Batch *batch, Error *err) {
    ArrowArray *array = array_new(arena, TYPE_STRUCT, batch->rows, batch->column_count);
    return export_children(arena, batch->columns, array, err) ? array : NULL;
}
