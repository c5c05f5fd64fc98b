/* rules.c: which casts Spark allows, and which can give NULL or fail. */
#include "function/cast/kernels.h"

static bool is_exact(const Type *type) { return type_is_integral(type) || type->id == TYPE_DECIMAL; }
static bool is_number_or_boolean(const Type *type) { return type_is_numeric(type) || type->id == TYPE_BOOLEAN; }

static bool is_allowed_in_store(const Type *from, const Type *to) {
    return from->id == to->id || (type_is_numeric(from) && type_is_numeric(to)) ||
           (type_is_datetime(from) && type_is_datetime(to)) || (to->id == TYPE_STRING && !type_is_nested(from));
}

static bool is_allowed_in_ansi(const Type *from, const Type *to) {
    if (is_allowed_in_store(from, to) || to->id == TYPE_STRING) {
        return true;
    }
    if (from->id == TYPE_STRING) {
        return !type_is_nested(to) && to->id != TYPE_NULL;
    }
    return (is_number_or_boolean(from) && is_number_or_boolean(to)) ||
           (type_is_numeric(from) && to->id == TYPE_TIMESTAMP) || (from->id == TYPE_TIMESTAMP && type_is_numeric(to)) ||
           (is_exact(from) && type_is_interval(to)) || (type_is_interval(from) && is_exact(to));
}

static bool is_allowed_in_legacy(const Type *from, const Type *to) {
    return is_allowed_in_ansi(from, to) || (type_is_integral(from) && to->id == TYPE_BINARY) ||
           (from->id == TYPE_BOOLEAN && to->id == TYPE_TIMESTAMP) ||
           ((from->id == TYPE_DATE || from->id == TYPE_TIMESTAMP) && is_number_or_boolean(to));
}

static bool are_parts_allowed(const Type *from, const Type *to, CastMode mode) {
    if (from->fields.count != to->fields.count) {
        return false;
    }
    /* TRY_CAST of a nested value allows for its parts what legacy mode does. */
    mode = mode == CAST_TRY ? CAST_LEGACY : mode;
    for (size_t at = 0; at < from->fields.count; at++) {
        if (!cast_is_allowed(type_child(from, at), type_child(to, at), mode)) {
            return false;
        }
    }
    /* A key cannot be NULL. */
    return from->id != TYPE_MAP || cast_mode_raises(mode) ||
           !cast_may_give_null(type_child(from, 0), type_child(to, 0), mode);
}

bool cast_is_allowed(const Type *from, const Type *to, CastMode mode) {
    if (from->id == TYPE_NULL) {
        return true;
    }
    if (from->id == to->id && type_is_nested(from)) {
        return are_parts_allowed(from, to, mode);
    }
    switch (mode) {
    case CAST_STORE: return is_allowed_in_store(from, to);
    case CAST_LEGACY: return is_allowed_in_legacy(from, to);
    default: return is_allowed_in_ansi(from, to);
    }
}

/* The digits before the point that some value has. */
static int whole_digits(const Type *type) {
    static const int digits[] = {
        [TYPE_BOOLEAN] = 1, [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 19};
    return type->id == TYPE_DECIMAL ? type->precision - type->scale : digits[type->id];
}

bool cast_always_fits(const Type *from, const Type *to) {
    if (to->id != TYPE_DECIMAL) {
        return from->id == TYPE_DECIMAL ? whole_digits(from) < whole_digits(to) : from->id <= to->id;
    }
    /* Rounding can carry into one more digit. */
    bool rounds = from->id == TYPE_DECIMAL && to->scale < from->scale;
    return whole_digits(from) + rounds <= whole_digits(to);
}

/* Whether some value of a type that is not nested has no counterpart in `to`. */
static bool is_partial(const Type *from, const Type *to) {
    if (from->id == TYPE_NULL || type_equal(from, to) || to->id == TYPE_STRING || to->id == TYPE_BINARY) {
        return false;
    }
    if (from->id == TYPE_STRING) {
        return true;
    }
    if (type_is_interval(from) || type_is_interval(to)) {
        return from->id != to->id;
    }
    if (to->id == TYPE_BOOLEAN || type_is_floating(to)) {
        return from->id == TYPE_DATE;
    }
    if (type_is_datetime(to)) {
        return from->id == TYPE_DATE || type_is_floating(from);
    }
    if (type_is_datetime(from)) {
        return from->id == TYPE_DATE || to->id != TYPE_BIGINT;
    }
    return type_is_floating(from) || !cast_always_fits(from, to);
}

/* Whether even a legacy cast raises an error for such a value. */
static bool always_raises(const Type *from, const Type *to) {
    return type_is_interval(from) || type_is_interval(to) || (from->id == TYPE_DATE && type_is_datetime(to));
}

/* What Spark declares in ANSI and legacy mode alike. It shows in the schemas of results, and decides which maps can be
 * cast, so it is followed where it is more than can happen. */
static bool is_declared_nullable(const Type *from, const Type *to) {
    if (to->storage == STORAGE_STRING || from->id == TYPE_STRING) {
        return to->storage != STORAGE_STRING;
    }
    if (from->id == TYPE_DATE || to->id == TYPE_DATE) {
        return from->id != TYPE_TIMESTAMP && to->id != TYPE_TIMESTAMP;
    }
    if (to->id == TYPE_DECIMAL) {
        bool is_short_of_bigint = from->id == TYPE_BIGINT && whole_digits(to) <= whole_digits(from);
        return (!is_exact(from) && from->id != TYPE_BOOLEAN) || !cast_always_fits(from, to) || is_short_of_bigint;
    }
    if (type_is_integral(to)) {
        return type_is_floating(from) || from->id == TYPE_DECIMAL ||
               (from->id == TYPE_TIMESTAMP && to->id != TYPE_BIGINT);
    }
    return type_is_floating(from) && to->id == TYPE_TIMESTAMP;
}

bool cast_may_give_null(const Type *from, const Type *to, CastMode mode) {
    if (type_is_nested(from) || from->id == TYPE_NULL || type_equal(from, to)) {
        return false;
    }
    /* Spark declares every TRY_CAST nullable that does not widen, though one to BOOLEAN gives no NULL. */
    bool may_miss = is_partial(from, to) || to->id == TYPE_BOOLEAN;
    return is_declared_nullable(from, to) || (mode == CAST_TRY && may_miss);
}

bool cast_may_fail(const Type *from, const Type *to, CastMode mode) {
    if (!type_is_nested(from)) {
        return mode != CAST_TRY && is_partial(from, to) && (mode != CAST_LEGACY || always_raises(from, to));
    }
    if (from->id == TYPE_MAP && to->id == TYPE_MAP &&
        cast_may_give_null(type_child(from, 0), type_child(to, 0), mode)) {
        return true;
    }
    for (size_t at = 0; from->id == to->id && at < MIN(from->fields.count, to->fields.count); at++) {
        if (cast_may_fail(type_child(from, at), type_child(to, at), mode)) {
            return true;
        }
    }
    return false;
}
