/* formula.c: turning conditions into terms. */
#include "plan/search/formula.h"

#include "value/number/decimal.h"

#include <float.h>

/* From here on, doubles skip whole numbers. */
#define EXACT_INTEGERS 0x1p53
/* The share of a search that keeps unlike subjects. It still saves time if it decides its conditions. */
#define WEAK_FORMULA_SHARE 0.9

typedef struct FormulaBuilder {
    const SearchRequest *request;
    MeasurementReader *read;
    const Expr *subjects[2]; /* NULL until a measurement is found */
    ExprList values[2];
    bool has_measurement; /* the condition that is being read */
    Formula formula;
} FormulaBuilder;

static const Term *term_of(FormulaBuilder *builder, const Expr *expr);

/* A term with the rounding and the range of a result of this type. */
static Term *new_term(const FormulaBuilder *builder, TermKind kind, const Type *type) {
    Term *term = ARENA_NEW(builder->request->arena, Term);
    *term = (Term){.kind = kind, .largest = type->id == TYPE_DOUBLE ? DBL_MAX : EXACT_INTEGERS};
    if (type->id == TYPE_FLOAT) {
        term->relative_error = FLT_EPSILON;
        term->absolute_error = FLT_MIN;
    } else if (type->id == TYPE_DECIMAL) {
        term->relative_error = 4 * DBL_EPSILON;
        term->largest = fmin(term->largest, (double)decimal_powers[type->precision - type->scale]);
    } else if (type_is_integral(type)) {
        term->largest = fmin(term->largest, ldexp(1, type->width * 8 - 1));
    }
    return term;
}

static const Term *constant_term(const FormulaBuilder *builder, const Expr *literal) {
    Term *term = new_term(builder, TERM_CONSTANT, literal->type);
    const Vector *value = expr_value(literal);
    if (expr_is_null(literal)) {
        term->constant = SPAN_OF_NULL;
        return term;
    }
    double number = type_is_floating(literal->type) ? vector_double_at(value, 0) : (double)vector_integer_at(value, 0);
    if (literal->type->id == TYPE_DECIMAL) {
        number /= (double)decimal_powers[literal->type->scale];
    }
    term->constant = span_of(number);
    return fabs(number) < term->largest ? term : NULL;
}

static const Term *value_term(FormulaBuilder *builder, const Expr *expr, size_t side) {
    Arena *arena = builder->request->arena;
    for (size_t at = 0; at < builder->values[side].count; at++) {
        if (expr_equal(builder->values[side].items[at], expr)) {
            return builder->formula.values[side].items[at];
        }
    }
    Term *term = new_term(builder, TERM_VALUE, expr->type);
    term->side = side;
    term->position = builder->values[side].count;
    list_push(arena, &builder->values[side], expr);
    list_push(arena, &builder->formula.values[side], term);
    builder->formula.reads_right |= side == READS_RIGHT;
    return term->position < FORMULA_MAX_VALUES ? term : NULL;
}

static const Term *with_children(FormulaBuilder *builder, Term *term, ExprList children) {
    for (size_t at = 0; at < children.count; at++) {
        const Term *child = term_of(builder, children.items[at]);
        if (!child) {
            return NULL;
        }
        list_push(builder->request->arena, &term->children, child);
    }
    return term;
}

static const Term *measurement_term(FormulaBuilder *builder, Measurement written) {
    Term *term = new_term(builder, TERM_MEASUREMENT, type_of(TYPE_INT));
    term->measurement = written;
    bool is_swapped = search_sides_read(builder->request->sides, written.subjects[0]) == READS_RIGHT;
    for (size_t side = 0; side < 2; side++) {
        const Expr *subject = written.subjects[side != is_swapped];
        if (search_sides_read(builder->request->sides, subject) != side ||
            (builder->subjects[side] && !expr_equal(builder->subjects[side], subject))) {
            return NULL;
        }
        builder->subjects[side] = term->measurement.subjects[side] = subject;
        term->measurement.adds_size[side] = written.adds_size[side != is_swapped];
    }
    builder->has_measurement = true;
    builder->formula.reads_right |= term->measurement.adds_size[READS_RIGHT];
    return with_children(builder, term, (ExprList){.items = &written.cap, .count = written.cap != NULL});
}

static const Term *cast_term(FormulaBuilder *builder, const Expr *cast) {
    if (!type_is_numeric(cast->type)) {
        return NULL;
    }
    Term *term = new_term(builder, TERM_CAST, cast->type);
    term->truncates = type_is_integral(cast->type);
    if (cast->type->id == TYPE_DECIMAL && search_without_widening(cast) == cast) {
        term->absolute_error = pow(10, -cast->type->scale);
    }
    return with_children(builder, term, cast->children);
}

/* Rounding is a cast that may move a number by half of its last place. */
static const Term *rounding_term(FormulaBuilder *builder, const Expr *call) {
    const Expr *places = call->children.count > 1 ? expr_child(call, 1) : NULL;
    if (places && (!expr_value(places) || expr_is_null(places) || places->type->id != TYPE_INT)) {
        return NULL;
    }
    Term *term = new_term(builder, TERM_CAST, call->type);
    term->absolute_error += pow(10, places ? -(double)vector_integer_at(expr_value(places), 0) : 0) / 2;
    term->relative_error += 4 * DBL_EPSILON;
    return with_children(builder, term, (ExprList){.items = call->children.items, .count = 1});
}

/* TERM_CONSTANT if a formula cannot have that function. */
static TermKind kind_of_call(const Expr *call) {
    static const char *const names[][2] = {
        [TERM_ADD] = {"+"},
        [TERM_SUBTRACT] = {"-"},
        [TERM_MULTIPLY] = {"*"},
        [TERM_DIVIDE] = {"/", "try_divide"},
        [TERM_NEGATE] = {"negative"},
        [TERM_ABS] = {"abs"},
        [TERM_SQRT] = {"sqrt"},
        [TERM_FLOOR] = {"floor"},
        [TERM_CEIL] = {"ceil", "ceiling"},
        [TERM_GREATEST] = {"greatest"},
        [TERM_LEAST] = {"least"},
        [TERM_LESS] = {"<"},
        [TERM_AT_MOST] = {"<="},
        [TERM_GREATER] = {">"},
        [TERM_AT_LEAST] = {">="},
        [TERM_EQUAL] = {"=", "=="},
        [TERM_UNEQUAL] = {"!="},
        [TERM_NOT] = {"not"},
    };
    for (TermKind kind = 0; kind < COUNT_OF(names); kind++) {
        for (size_t at = 0; at < 2 && names[kind][at]; at++) {
            if (expr_calls(call, names[kind][at])) {
                return kind;
            }
        }
    }
    return TERM_CONSTANT;
}

static const Term *call_term(FormulaBuilder *builder, const Expr *call) {
    if (expr_calls(call, "round") || expr_calls(call, "bround")) {
        return rounding_term(builder, call);
    }
    TermKind kind = kind_of_call(call);
    if (kind == TERM_CONSTANT || ((kind == TERM_FLOOR || kind == TERM_CEIL) && call->children.count > 1)) {
        return NULL;
    }
    Term *term = new_term(builder, kind, call->type);
    term->zero_divisor_gives_null = !expr_node_may_fail(call);
    if (call->type->id == TYPE_DECIMAL && (kind == TERM_DIVIDE || call->type->precision == DECIMAL_MAX_PRECISION)) {
        term->absolute_error = pow(10, -call->type->scale);
    }
    return with_children(builder, term, call->children);
}

/* NULL if it is no formula. */
static const Term *term_of(FormulaBuilder *builder, const Expr *expr) {
    if (!type_is_numeric(expr->type) && expr->type->id != TYPE_BOOLEAN) {
        return NULL;
    }
    if (expr_value(expr)) {
        return constant_term(builder, expr);
    }
    SidesRead read = search_sides_read(builder->request->sides, expr);
    if (read != READS_BOTH) {
        return value_term(builder, expr, read == READS_RIGHT);
    }
    Measurement measurement;
    if (builder->read(expr, &measurement)) {
        return measurement_term(builder, measurement);
    }
    switch (expr->kind) {
    case EXPR_CAST: return cast_term(builder, expr);
    case EXPR_CALL: return call_term(builder, expr);
    case EXPR_CASE: return with_children(builder, new_term(builder, TERM_CASE, expr->type), expr->children);
    case EXPR_COALESCE: return with_children(builder, new_term(builder, TERM_COALESCE, expr->type), expr->children);
    case EXPR_AND: return with_children(builder, new_term(builder, TERM_AND, expr->type), expr->children);
    case EXPR_OR: return with_children(builder, new_term(builder, TERM_OR, expr->type), expr->children);
    default: return NULL;
    }
}

/* ---- Conditions that an index decides ---- */

static bool is_exact(const Term *term) { return term->absolute_error == 0 && term->relative_error == 0; }

/* Whether it is one number for each left row, with no doubt about its rounding. */
static bool is_exact_limit(const Term *term) {
    return is_exact(term) && (term->kind == TERM_CONSTANT || (term->kind == TERM_VALUE && term->side == READS_LEFT));
}

/* The measurement that it is, under casts that change none, or NULL. */
static const Term *as_measurement(const Term *term) {
    while (term->kind == TERM_CAST && is_exact(term) && term->largest > INT32_MAX) {
        term = term->children.items[0];
    }
    return term->kind == TERM_MEASUREMENT ? term : NULL;
}

/* Whether the measures that pass are consecutive, and spans find just those. */
static bool is_decided(const Term *condition) {
    bool is_not_equal = condition->kind == TERM_NOT && condition->children.items[0]->kind == TERM_EQUAL;
    const Term *comparison = is_not_equal ? condition->children.items[0] : condition;
    TermKind kind = is_not_equal ? TERM_UNEQUAL : condition->kind;
    if (kind < TERM_LESS || kind > TERM_UNEQUAL) {
        return false;
    }
    bool is_second = !as_measurement(comparison->children.items[0]);
    const Term *measured = as_measurement(comparison->children.items[is_second]);
    const Term *limit = comparison->children.items[!is_second];
    if (!measured || !is_exact_limit(limit)) {
        return false;
    }
    double constant = limit->kind == TERM_CONSTANT ? limit->constant.high : NAN;
    if (!measured->children.count) {
        return kind != TERM_UNEQUAL || constant == 0;
    }
    /* With a cap, the condition must rule out -1 and have no upper limit of its own. */
    bool is_above = kind == (is_second ? TERM_LESS : TERM_GREATER) && constant >= -1;
    bool is_at_least = kind == (is_second ? TERM_AT_MOST : TERM_AT_LEAST) && constant > -1;
    bool is_within_cap = kind == TERM_UNEQUAL && constant == -1;
    return is_exact_limit(measured->children.items[0]) && (is_above || is_at_least || is_within_cap);
}

/* ---- The search ---- */

/* A guess: any value is taken for a size or a limit that is small beside the trial's subjects. */
static bool keeps_unlike(const Formula *formula, double unlike) {
    enum { TYPICAL_VALUE = 20 };
    Span values[FORMULA_MAX_VALUES], size = span_of(FORMULA_TRIAL_SIZE);
    for (size_t at = 0; at < FORMULA_MAX_VALUES; at++) {
        values[at] = span_of(TYPICAL_VALUE);
    }
    FormulaInput input = {.measure = span_of(unlike), .sizes = {size, size}, .values = {values, values}};
    return formula_may_hold(formula, &input);
}

/* The subjects are those of the first formula from condition `first` on. */
static bool match_from(FormulaBuilder builder, size_t first, double unlike, Search *search) {
    Arena *arena = builder.request->arena;
    ExprList conditions = builder.request->conditions;
    *search = (Search){0};
    for (size_t at = first; at < conditions.count; at++) {
        FormulaBuilder trial = builder;
        trial.has_measurement = false;
        const Term *term = term_of(&trial, conditions.items[at]);
        if (term && trial.has_measurement) {
            builder = trial;
            list_push(arena, &builder.formula.conditions, term);
            if (is_decided(term)) {
                list_push(arena, &search->decided, conditions.items[at]);
            }
        } else if (at == first) {
            return false;
        }
    }
    for (size_t side = 0; side < 2; side++) {
        list_push(arena, &search->operands[side], builder.subjects[side]);
        for (size_t at = 0; at < builder.values[side].count; at++) {
            const Expr *value = builder.values[side].items[at];
            if (value->type->id == TYPE_BOOLEAN) {
                value = expr_cast(arena, value, type_of(TYPE_INT), CAST_ANSI, (Semantics){.zone = zone_utc()});
            }
            list_push(arena, &search->operands[side], search_as_double(arena, value));
        }
    }
    search->details = arena_copy(arena, &builder.formula, sizeof(Formula));
    bool is_weak = !builder.formula.is_ranking && keeps_unlike(&builder.formula, unlike);
    search->share = is_weak ? WEAK_FORMULA_SHARE : FORMULA_SHARE;
    return true;
}

bool formula_search_match(const SearchRequest *request, MeasurementReader *read, double unlike, Search *search) {
    FormulaBuilder builder = {.request = request, .read = read, .formula = {.is_ranking = request->is_ranking}};
    bool is_found = false;
    for (size_t first = 0; first < request->conditions.count; first++) {
        Search found;
        if (match_from(builder, first, unlike, &found) && (!is_found || found.share < search->share)) {
            *search = found;
            is_found = true;
        }
        if (is_found && search->share == FORMULA_SHARE) {
            break;
        }
    }
    return is_found;
}
