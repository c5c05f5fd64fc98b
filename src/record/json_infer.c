/* json_infer.c: Spark's rules for the type of a JSON value. */
#include "record/json_infer.h"

#include "column/number_text.h"
#include "record/java_values.h"

static const Type *string_type(const JsonOptions *options, Arena *scratch, Str text) {
    const Type *decimal = options->prefers_decimals ? java_decimal_type(scratch, text) : NULL;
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
    const Type *decimal =
        scalar->kind == JSON_INTEGER || options->prefers_decimals ? java_decimal_type(scratch, scalar->text) : NULL;
    return decimal ? decimal : type_of(TYPE_DOUBLE);
}

bool json_infer(Arena *arena, const JsonOptions *options, JsonCursor *cursor, Shape *shape, Error *err) {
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
    json_enter(cursor);
    Str name = {0};
    for (bool first = true; opener == '{' ? json_next_member(cursor, first, &name) : json_next_item(cursor, first);
         first = false) {
        Shape *part = opener == '{' ? shape_field(arena, shape, name, err) : shape->element;
        if (!part || !json_infer(arena, options, cursor, part, err)) {
            return false;
        }
    }
    return true;
}
