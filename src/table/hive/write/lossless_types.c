/* lossless_types.c: comparing a file's types and text with those that the table declares. */
#include "table/hive/write/lossless_types.h"

#include <ctype.h>

enum { MICROSECOND_DIGITS = 6, DOUBLE_EXACT_DIGITS = 15 };

/* Those that the largest value has before its point. */
static int whole_digits(const Type *type) {
    switch (type->id) {
    case TYPE_TINYINT: return 3;
    case TYPE_SMALLINT: return 5;
    case TYPE_INT: return 10;
    case TYPE_BIGINT: return 19;
    default: return type->precision - type->scale;
    }
}

static bool is_bytes(const Type *type) { return type->id == TYPE_STRING || type->id == TYPE_BINARY; }

static bool holds_values(const Type *declared, const Type *stored) {
    bool is_exact = type_is_integral(stored) || stored->id == TYPE_DECIMAL;
    switch (declared->id) {
    case TYPE_STRING: return !type_is_nested(stored);
    case TYPE_BINARY: return is_bytes(stored);
    case TYPE_DECIMAL:
        return is_exact && whole_digits(stored) <= whole_digits(declared) && stored->scale <= declared->scale;
    case TYPE_DOUBLE:
        return type_is_floating(stored) || (is_exact && whole_digits(stored) + stored->scale <= DOUBLE_EXACT_DIGITS);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ: return type_is_datetime(stored);
    default:
        return type_is_integral(declared) ? type_is_integral(stored) && stored->width <= declared->width
                                          : declared->id == stored->id;
    }
}

typedef struct Comparison {
    Arena *arena;
    Semantics semantics;
    bool has_types;
} Comparison;

static const Field *find_field(const Comparison *comparison, FieldList fields, Str name) {
    for (size_t at = 0; at < fields.count; at++) {
        if (semantics_same_name(comparison->semantics, fields.items[at].name, name)) {
            return &fields.items[at];
        }
    }
    return NULL;
}

static Str compare(const Comparison *comparison, Str path, const Type *declared, const Type *stored);

/* `declared` is NULL if there is no such field. Text in which a field is always null has nothing to lose. */
static Str compare_field(const Comparison *comparison, Str owner, const Type *declared, Field stored) {
    Str path = arena_format(comparison->arena, "%.*s%s%s", STR_ARG(owner), owner.size ? "." : "",
                            param_id("", stored.name).value);
    if (declared) {
        return compare(comparison, path, declared, stored.type);
    }
    return stored.type->id == TYPE_NULL
               ? (Str){0}
               : arena_format(comparison->arena, "it has the column %s, which the table does not declare", path.data);
}

/* Text does not tell a map from a struct. */
static Str compare_fields(const Comparison *comparison, Str path, const Type *declared, const Type *stored) {
    Str found = {0};
    for (size_t at = 0; !found.data && at < stored->fields.count; at++) {
        const Field *field = declared->id == TYPE_MAP
                                 ? &declared->fields.items[1]
                                 : find_field(comparison, declared->fields, stored->fields.items[at].name);
        found = compare_field(comparison, path, field ? field->type : NULL, stored->fields.items[at]);
    }
    return found;
}

static Str compare_shapes(const Comparison *comparison, Str path, const Type *declared, const Type *stored) {
    if (declared->id == TYPE_ARRAY || stored->id == TYPE_ARRAY) { /* XML does not tell one element from a list of one */
        return compare(comparison, path, declared->id == TYPE_ARRAY ? type_child(declared, 0) : declared,
                       stored->id == TYPE_ARRAY ? type_child(stored, 0) : stored);
    }
    return type_is_nested(declared) && stored->id == TYPE_STRUCT ? compare_fields(comparison, path, declared, stored)
                                                                 : (Str){0};
}

static Str compare(const Comparison *comparison, Str path, const Type *declared, const Type *stored) {
    if (!comparison->has_types) {
        return compare_shapes(comparison, path, declared, stored);
    }
    if (stored->id != TYPE_NULL && !holds_values(declared, stored)) {
        return arena_format(comparison->arena, "its column %s is %s, which the table's %s may not hold", path.data,
                            type_sql(comparison->arena, stored).data, type_sql(comparison->arena, declared).data);
    }
    if (stored->id == TYPE_STRUCT) {
        return compare_fields(comparison, path, declared, stored);
    }
    Str found = {0};
    for (size_t at = 0; !found.data && at < stored->fields.count; at++) {
        found = compare(comparison, path, type_child(declared, at), type_child(stored, at));
    }
    return found;
}

/* Hive's old ORC files name their columns _col0, _col1 and so on. */
static bool goes_by_position(const Source *source, FieldList stored) {
    bool has_no_names = stored.count > 0;
    for (size_t at = 0; at < stored.count; at++) {
        has_no_names &= str_starts_with(stored.items[at].name, STR("_col"));
    }
    return !strcmp(source->format->name, "orc") &&
           (has_no_names || str_is_fold(options_get(source->options, "orc.force.positional.evolution"), "true"));
}

Str lossless_find_undeclared(Arena *arena, const Source *source, const Type *stored, bool has_types) {
    Comparison comparison = {.arena = arena, .semantics = source->semantics, .has_types = has_types};
    FieldList declared = source->data_schema->fields;
    bool by_position = goes_by_position(source, stored->fields);
    Str found = {0};
    for (size_t at = 0; !found.data && at < stored->fields.count; at++) {
        Field column = stored->fields.items[at];
        const Field *field = find_field(&comparison, declared, column.name);
        if (by_position) {
            field = at < declared.count ? &declared.items[at] : NULL;
        }
        bool is_in_folder_name = !field && find_field(&comparison, source->partition_schema->fields, column.name);
        if (!is_in_folder_name) {
            found = compare_field(&comparison, STR(""), field ? field->type : NULL, column);
        }
    }
    return found;
}

const Type *lossless_text_type(Arena *arena, const Type *type) {
    if (!type_is_nested(type)) {
        return type_of(TYPE_STRING);
    }
    FieldList fields = {0};
    for (size_t at = 0; at < type->fields.count; at++) {
        Field field = type->fields.items[at];
        field.type = lossless_text_type(arena, field.type);
        list_push(arena, &fields, field);
    }
    return type_nested(arena, type->id, fields);
}

/* Those after the first point, without the zeros at their end. */
static size_t fraction_digits(Str text) {
    size_t point = str_find(text, STR(".")), digits = 0;
    for (size_t at = 1; point != SIZE_MAX && point + at < text.size && isdigit((unsigned char)text.data[point + at]);
         at++) {
        digits = text.data[point + at] == '0' ? digits : at;
    }
    return digits;
}

bool lossless_text_is_cut(Str text, const Type *type) {
    size_t colon = str_find(text, STR(":"));
    if (type_is_integral(type) || type->id == TYPE_DECIMAL) {
        return fraction_digits(text) > type->scale && !memchr(text.data, 'E', text.size) &&
               !memchr(text.data, 'e', text.size);
    }
    if (!type_is_datetime(type) || colon == SIZE_MAX) {
        return false;
    }
    return type->id == TYPE_DATE || fraction_digits(str_slice(text, colon, text.size)) > MICROSECOND_DIGITS;
}
