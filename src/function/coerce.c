/* coerce.c: the types that different types meet in. */
#include "function/coerce.h"

#include "function/cast/cast.h"

/* Each reach includes the ones before it. */
typedef enum CoercionReach { REACH_TIGHTEST, REACH_DECIMALS, REACH_STRINGS } CoercionReach;

typedef struct Rules {
    Arena *arena;
    CoercionReach reach;
    bool ansi;
} Rules;

const Type *coerce_to_decimal(const Type *type) {
    switch (type->id) {
    case TYPE_TINYINT: return type_decimal(3, 0);
    case TYPE_SMALLINT: return type_decimal(5, 0);
    case TYPE_INT: return type_decimal(10, 0);
    case TYPE_BIGINT: return type_decimal(20, 0);
    case TYPE_FLOAT: return type_decimal(14, 7);
    case TYPE_DOUBLE: return type_decimal(30, 15);
    case TYPE_DECIMAL: return type;
    default: return type_decimal(DECIMAL_MAX_PRECISION, 18);
    }
}

/* Where 38 digits cannot hold both, the fraction gives way. */
static const Type *wider_decimal(const Type *a, const Type *b) {
    int whole = MAX(a->precision - a->scale, b->precision - b->scale);
    int scale = MIN(MAX(a->scale, b->scale), DECIMAL_MAX_PRECISION - whole);
    return type_decimal(whole + scale, scale);
}

/* In this and the next function, a->id <= b->id. */
static const Type *meet_numbers(Rules rules, const Type *a, const Type *b) {
    if (b->id != TYPE_DECIMAL) {
        return rules.ansi && b->id == TYPE_FLOAT ? type_of(TYPE_DOUBLE) : b;
    }
    if (type_is_integral(a) && b->precision - b->scale >= coerce_to_decimal(a)->precision) {
        return b;
    }
    if (rules.reach < REACH_DECIMALS) {
        return NULL;
    }
    return type_is_floating(a) ? type_of(TYPE_DOUBLE) : wider_decimal(coerce_to_decimal(a), b);
}

static const Type *meet_string(Rules rules, const Type *a, const Type *b) {
    const Type *string = type_of(TYPE_STRING), *other = a->id == TYPE_STRING ? b : a;
    if (rules.reach < REACH_STRINGS || type_is_nested(other) || other->id == TYPE_CALENDAR) {
        return NULL;
    }
    if (!rules.ansi) {
        return other->id == TYPE_BOOLEAN || other->id == TYPE_BINARY ? NULL : string;
    }
    if (type_is_numeric(other)) {
        return type_of(type_is_integral(other) ? TYPE_BIGINT : TYPE_DOUBLE);
    }
    return type_is_interval(other) ? NULL : other;
}

static const Type *meet(Rules rules, const Type *a, const Type *b);

static bool cast_adds_null(const Type *from, const Type *to) { return cast_may_give_null(from, to, CAST_LEGACY); }

static const Type *meet_parts(Rules rules, const Type *a, const Type *b) {
    if (a->fields.count != b->fields.count) {
        return NULL;
    }
    FieldList fields = {.items = ARENA_ARRAY(rules.arena, Field, a->fields.count), .count = a->fields.count};
    for (size_t at = 0; at < fields.count; at++) {
        const Field *left = &a->fields.items[at], *right = &b->fields.items[at];
        const Type *type = str_equal_fold(left->name, right->name) ? meet(rules, left->type, right->type) : NULL;
        if (!type) {
            return NULL;
        }
        bool gains_null = cast_adds_null(left->type, type) || cast_adds_null(right->type, type);
        if (gains_null && a->id == TYPE_MAP && at == 0) {
            return NULL;
        }
        fields.items[at] =
            (Field){.name = left->name, .type = type, .nullable = left->nullable || right->nullable || gains_null};
    }
    return type_nested(rules.arena, a->id, fields);
}

static const Type *meet(Rules rules, const Type *a, const Type *b) {
    if (a->id > b->id) {
        return meet(rules, b, a);
    }
    if (a == b || a->id == TYPE_NULL) {
        return b;
    }
    if (a->id == b->id && type_is_nested(a)) {
        return meet_parts(rules, a, b);
    }
    if (type_equal(a, b)) {
        return a;
    }
    if (type_is_numeric(a) && type_is_numeric(b)) {
        return meet_numbers(rules, a, b);
    }
    if (type_is_datetime(a) && type_is_datetime(b)) {
        return a->id == TYPE_TIMESTAMP ? a : b;
    }
    if (a->id == b->id && type_is_interval(a)) {
        return type_interval(MIN(a->first_unit, b->first_unit), MAX(a->last_unit, b->last_unit));
    }
    return a->id == TYPE_STRING || b->id == TYPE_STRING ? meet_string(rules, a, b) : NULL;
}

static bool is_strings(const Type *type) {
    return type->id == TYPE_STRING || (type->id == TYPE_ARRAY && is_strings(type_child(type, 0)));
}

/* Legacy mode takes the strings first, so that an INT, a DATE and a STRING meet in STRING. */
static const Type *meet_all(Rules rules, const Type *const *types, size_t count) {
    const Type *common = type_of(TYPE_NULL);
    bool strings_first = !rules.ansi && rules.reach == REACH_STRINGS;
    for (size_t at = 0; strings_first && common && at < count; at++) {
        common = is_strings(types[at]) ? meet(rules, common, types[at]) : common;
    }
    for (size_t at = 0; common && at < count; at++) {
        common = meet(rules, common, types[at]);
    }
    return common;
}

const Type *coerce_common(Arena *arena, const Type *const *types, size_t count, bool ansi) {
    return meet_all((Rules){.arena = arena, .reach = REACH_STRINGS, .ansi = ansi}, types, count);
}

const Type *coerce_common_without_strings(Arena *arena, const Type *const *types, size_t count, bool ansi) {
    return meet_all((Rules){.arena = arena, .reach = REACH_DECIMALS, .ansi = ansi}, types, count);
}

const Type *coerce_tightest(Arena *arena, const Type *a, const Type *b, bool ansi) {
    return meet((Rules){.arena = arena, .reach = REACH_TIGHTEST, .ansi = ansi}, a, b);
}

static bool are_parts_implicit(const Type *from, const Type *to, bool ansi) {
    if (from->id != to->id || from->fields.count != to->fields.count) {
        return false;
    }
    if (from->id == TYPE_STRUCT && !ansi) {
        return type_same_shape(from, to);
    }
    for (size_t at = 0; at < from->fields.count; at++) {
        const Type *part = type_child(from, at);
        const Field *wanted = &to->fields.items[at];
        if (!coerce_is_implicit(part, wanted->type, ansi) ||
            (!ansi && !wanted->nullable && cast_adds_null(part, wanted->type))) {
            return false;
        }
    }
    return true;
}

bool coerce_is_implicit(const Type *from, const Type *to, bool ansi) {
    if (from->id == TYPE_NULL || type_equal(from, to)) {
        return true;
    }
    if (type_is_nested(from) || type_is_nested(to)) {
        return are_parts_implicit(from, to, ansi);
    }
    if (to->id == TYPE_STRING) {
        return ansi || from->id != TYPE_CALENDAR;
    }
    if (from->id == TYPE_STRING && ansi) {
        return to->id != TYPE_NULL && to->id != TYPE_CALENDAR;
    }
    if (from->id == TYPE_STRING) {
        return type_is_numeric(to) || type_is_datetime(to) || to->id == TYPE_BINARY;
    }
    return (type_is_numeric(from) && type_is_numeric(to)) || (type_is_datetime(from) && type_is_datetime(to));
}
