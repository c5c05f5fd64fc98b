/* infer.c: Spark's rules for the type of a JSON value. */
#include "record/json/infer.h"

#include "record/java_values.h"
#include "record/name_index.h"
#include "value/number/number_text.h"

static const Type *string_type(const JsonOptions *options, Arena *scratch, Str text) {
    const Type *decimal = options->prefers_decimals ? java_decimal_type(scratch, options->record.decimals, text) : NULL;
    if (decimal || !text.size) {
        return decimal ? decimal : type_of(TYPE_NULL);
    }
    const Type *time = options->infers_timestamps ? record_infer_timestamp(&options->record, text) : NULL;
    return time ? time : type_of(TYPE_STRING);
}

static const Type *scalar_type(const JsonOptions *options, Arena *scratch, const JsonScalar *scalar) {
    if (scalar->kind == JSON_STRING) {
        return string_type(options, scratch, scalar->text);
    }
    if (scalar->kind <= JSON_NULL || options->scalars_are_strings) {
        return type_of(scalar->kind <= JSON_NULL ? TYPE_NULL : TYPE_STRING);
    }
    if (scalar->kind == JSON_BOOLEAN) {
        return type_of(TYPE_BOOLEAN);
    }
    if (scalar->kind == JSON_INTEGER &&
        (scalar->text.size <= PLAIN_MAX_DIGITS || number_parse_integer(scalar->text, &(int64_t){0}))) {
        return type_of(TYPE_BIGINT);
    }
    const Type *decimal = scalar->kind == JSON_INTEGER || options->prefers_decimals
                              ? java_decimal_type(scratch, NUMBER_STYLE_US, scalar->text)
                              : NULL;
    return decimal ? decimal : type_of(TYPE_DOUBLE);
}

/* Spark takes an object for one like those before it if its names differ from theirs only in case. The result is an
 * index of their names if the object at `cursor` is such a one, and else has no fields. */
static NameIndex find_same_names(JsonCursor cursor, const Shape *shape) {
    StrList names = {0};
    Str name;
    json_enter(&cursor);
    for (bool first = true; json_next_member(&cursor, first, &name); first = false) {
        list_push(cursor.scratch, &names, name);
        json_skip(&cursor);
    }
    if (names.count != shape->fields.count) {
        return (NameIndex){0};
    }
    FieldList known = {0};
    for (size_t at = 0; at < shape->fields.count; at++) {
        list_push(cursor.scratch, &known, (Field){.name = shape->fields.items[at].name});
    }
    NameIndex index = name_index_new(cursor.scratch, known);
    for (size_t at = 0; at < names.count; at++) {
        if (name_index_find(&index, names.items[at], true) == NAME_NOT_FOUND) {
            return (NameIndex){0};
        }
    }
    return index;
}

static bool infer_object(Arena *arena, const JsonOptions *options, JsonCursor *cursor, Shape *shape, Error *err) {
    const JsonCursor start = *cursor;
    NameIndex same_names = {0};
    bool may_differ_in_case = options->ignores_case && shape->fields.count;
    Str name;
    size_t *guess = &shape->first_position;
    shape->objects++;
    json_enter(cursor);
    for (bool first = true; json_next_member(cursor, first, &name); first = false) {
        Shape *field = shape_find_field(shape, name, guess);
        if (!field && may_differ_in_case) {
            same_names = find_same_names(start, shape);
            may_differ_in_case = false;
        }
        if (!field && same_names.fields.count) {
            field = shape->fields.items[name_index_find(&same_names, name, true)].shape;
        }
        field = field ? field : shape_field(arena, shape, name, err);
        if (!field || !json_infer(arena, options, cursor, shape_occurrence(arena, shape, field), err)) {
            return false;
        }
        guess = &field->next_position;
    }
    return true;
}

bool json_infer(Arena *arena, const JsonOptions *options, JsonCursor *cursor, Shape *shape, Error *err) {
    if (shape->id == TYPE_STRING) { /* nothing widens it further */
        json_skip_inline(cursor);
        return true;
    }
    char opener = json_peek(cursor);
    if (opener != '{' && opener != '[') {
        JsonScalar scalar;
        json_take_scalar(cursor, opener, &scalar);
        shape_add_scalar(shape, scalar_type(options, cursor->scratch, &scalar));
        return true;
    }
    if (!shape_add_nested(arena, shape, opener == '{' ? TYPE_STRUCT : TYPE_ARRAY)) {
        json_skip(cursor);
        return true;
    }
    if (cursor->depth + 1 >= TYPE_MAX_DEPTH) {
        return error_limit(err, "The depth of an inferred type", TYPE_MAX_DEPTH);
    }
    if (opener == '{') {
        return infer_object(arena, options, cursor, shape, err);
    }
    json_enter(cursor);
    for (bool first = true; json_next_item(cursor, first); first = false) {
        if (!json_infer(arena, options, cursor, shape->element, err)) {
            return false;
        }
    }
    return true;
}

/* ---- Values that add nothing. ---- */

static ALWAYS_INLINE bool part_fits(const JsonOptions *options, JsonCursor *cursor, Shape *shape) {
    if (shape->id == TYPE_STRING) {
        json_skip_inline(cursor);
        return true;
    }
    return json_fits_shape(options, cursor, shape);
}

static bool object_fits(const JsonOptions *options, JsonCursor *cursor, Shape *shape) {
    size_t *guess = &shape->first_position;
    Str name;
    shape->objects++;
    json_enter(cursor);
    for (bool first = true; json_next_member(cursor, first, &name); first = false) {
        Shape *field = shape_find_field(shape, name, guess);
        if (!field || field->last_object == shape->objects || !part_fits(options, cursor, field)) {
            return false;
        }
        field->last_object = shape->objects;
        guess = &field->next_position;
    }
    return !cursor->fault;
}

bool json_fits_shape(const JsonOptions *options, JsonCursor *cursor, Shape *shape) {
    char opener = json_peek(cursor);
    if (opener == '{') {
        return shape->id == TYPE_STRUCT && object_fits(options, cursor, shape);
    }
    if (opener != '[') {
        JsonScalar scalar;
        json_take_scalar(cursor, opener, &scalar);
        const Type *type = scalar_type(options, cursor->scratch, &scalar);
        bool widens_to_double = type->id == TYPE_BIGINT && shape->id == TYPE_DOUBLE;
        return !cursor->fault && (type == shape->scalar || type->id == TYPE_NULL || widens_to_double);
    }
    if (shape->id != TYPE_ARRAY) {
        return false;
    }
    json_enter(cursor);
    for (bool first = true; json_next_item(cursor, first); first = false) {
        if (!part_fits(options, cursor, shape->element)) {
            return false;
        }
    }
    return !cursor->fault;
}
