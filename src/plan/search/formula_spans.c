/* formula_spans.c: computing a formula over spans. A result holds whatever the engine could give for numbers in them.
 *
 * Rounding to a double keeps the order of numbers, so steps in DOUBLE need no allowance: they are the engine's own. */
#include "plan/search/formula.h"

typedef struct Evaluation {
    const FormulaInput *input;
    bool is_in_doubt; /* a step might fail, overflow or give NaN. Results then mean nothing */
} Evaluation;

static Span evaluate(Evaluation *evaluation, const Term *term);

static Span evaluate_child(Evaluation *evaluation, const Term *term, size_t at) {
    return evaluate(evaluation, term->children.items[at]);
}

static bool is_only_null(Span span) { return span.low > span.high; }
static Span negated(Span span) { return (Span){.low = -span.high, .high = -span.low, .may_be_null = span.may_be_null}; }
static Span truth(bool may_be_true, bool may_be_false) { return span_between(!may_be_false, may_be_true); }

static Span span_of_corners(double a, double b, double c, double d) {
    return span_join(span_join(span_of(a), span_of(b)), span_join(span_of(c), span_of(d)));
}

static Span quotient(Evaluation *evaluation, const Term *term, Span a, Span b) {
    if (b.low > 0 || b.high < 0) {
        return span_of_corners(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
    }
    evaluation->is_in_doubt |= b.low < b.high || !term->zero_divisor_gives_null;
    return SPAN_OF_NULL;
}

static Span capped(Span count, Span cap) {
    Span kept = count.low <= cap.high ? span_between(count.low, MIN(count.high, cap.high)) : span_of(-1);
    return count.high > cap.low ? span_join(kept, span_of(-1)) : kept;
}

/* A step that is NULL where an argument is. One with a single argument is given it twice. */
static Span apply(Evaluation *evaluation, const Term *term, Span a, Span b) {
    switch (term->kind) {
    case TERM_MEASUREMENT: return capped(a, b);
    case TERM_CAST: return term->truncates ? span_between(trunc(a.low), trunc(a.high)) : a;
    case TERM_ADD: return span_between(a.low + b.low, a.high + b.high);
    case TERM_SUBTRACT: return span_between(a.low - b.high, a.high - b.low);
    case TERM_MULTIPLY: return span_of_corners(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    case TERM_DIVIDE: return quotient(evaluation, term, a, b);
    case TERM_NEGATE: return negated(a);
    case TERM_ABS: return span_between(fmax(0, MAX(a.low, -a.high)), MAX(a.high, -a.low));
    case TERM_SQRT: evaluation->is_in_doubt |= a.low < 0; return span_between(sqrt(a.low), sqrt(a.high));
    case TERM_FLOOR: return span_between(floor(a.low), floor(a.high));
    case TERM_CEIL: return span_between(ceil(a.low), ceil(a.high));
    case TERM_LESS: return truth(a.low < b.high, a.high >= b.low);
    case TERM_AT_MOST: return truth(a.low <= b.high, a.high > b.low);
    case TERM_GREATER: return truth(a.high > b.low, a.low <= b.high);
    case TERM_AT_LEAST: return truth(a.high >= b.low, a.low < b.high);
    case TERM_EQUAL: return truth(a.low <= b.high && b.low <= a.high, a.low < b.high || b.low < a.high);
    case TERM_UNEQUAL: return truth(a.low < b.high || b.low < a.high, a.low <= b.high && b.low <= a.high);
    default: ASSERT(term->kind == TERM_NOT); return span_between(1 - a.high, 1 - a.low);
    }
}

static Span apply_unless_null(Evaluation *evaluation, const Term *term, Span a, Span b) {
    if (is_only_null(a) || is_only_null(b)) {
        return SPAN_OF_NULL;
    }
    Span result = apply(evaluation, term, a, b);
    result.may_be_null |= a.may_be_null || b.may_be_null;
    return result;
}

static Span evaluate_measurement(Evaluation *evaluation, const Term *term) {
    const FormulaInput *input = evaluation->input;
    const Measurement *measurement = &term->measurement;
    if (is_only_null(input->measure)) {
        return measurement->null_gives_minus_one ? span_of(-1) : SPAN_OF_NULL;
    }
    Span count = measurement->measure_weight > 0 ? input->measure : negated(input->measure);
    for (size_t side = 0; side < 2; side++) {
        if (measurement->adds_size[side]) {
            count = span_between(count.low + input->sizes[side].low, count.high + input->sizes[side].high);
        }
    }
    return term->children.count ? apply_unless_null(evaluation, term, count, evaluate_child(evaluation, term, 0))
                                : count;
}

/* These skip NULLs. The least is the opposite of the greatest of the opposites. */
static Span evaluate_extreme(Evaluation *evaluation, const Term *term) {
    Span all = SPAN_OF_NULL;
    double assured = -INFINITY;
    for (size_t at = 0; at < term->children.count; at++) {
        Span child = evaluate_child(evaluation, term, at);
        child = term->kind == TERM_LEAST ? negated(child) : child;
        all = span_join(all, child);
        if (!child.may_be_null) {
            assured = MAX(assured, child.low);
        }
    }
    all = (Span){.low = MAX(all.low, assured), .high = all.high, .may_be_null = isinf(assured)};
    return term->kind == TERM_LEAST ? negated(all) : all;
}

static Span evaluate_coalesce(Evaluation *evaluation, const Term *term) {
    Span all = SPAN_OF_NULL;
    for (size_t at = 0; at < term->children.count && all.may_be_null; at++) {
        all.may_be_null = false;
        all = span_join(all, evaluate_child(evaluation, term, at));
    }
    return all;
}

static Span evaluate_case(Evaluation *evaluation, const Term *term) {
    Span all = span_between(INFINITY, -INFINITY);
    size_t last = term->children.count - 1;
    for (size_t at = 0; at < last; at += 2) {
        Span when = evaluate_child(evaluation, term, at);
        if (when.high > 0) {
            all = span_join(all, evaluate_child(evaluation, term, at + 1));
        }
        if (when.low > 0 && !when.may_be_null) {
            return all;
        }
    }
    return span_join(all, evaluate_child(evaluation, term, last));
}

static Span evaluate_junction(Evaluation *evaluation, const Term *term) {
    bool decisive = term->kind == TERM_OR, any_may_decide = false, all_may_yield = true, may_be_null = false;
    for (size_t at = 0; at < term->children.count; at++) {
        Span child = evaluate_child(evaluation, term, at);
        bool may_be[] = {child.low<1, child.high> 0};
        if (!may_be[!decisive] && !child.may_be_null) {
            return span_of(decisive);
        }
        any_may_decide |= may_be[decisive];
        all_may_yield &= may_be[!decisive];
        may_be_null |= child.may_be_null;
    }
    Span result = decisive ? truth(any_may_decide, all_may_yield) : truth(all_may_yield, any_may_decide);
    result.may_be_null = may_be_null;
    return is_only_null(result) ? SPAN_OF_NULL : result;
}

static Span evaluate_unrounded(Evaluation *evaluation, const Term *term) {
    switch (term->kind) {
    case TERM_CONSTANT: return term->constant;
    case TERM_VALUE: return evaluation->input->values[term->side][term->position];
    case TERM_MEASUREMENT: return evaluate_measurement(evaluation, term);
    case TERM_GREATEST:
    case TERM_LEAST: return evaluate_extreme(evaluation, term);
    case TERM_COALESCE: return evaluate_coalesce(evaluation, term);
    case TERM_CASE: return evaluate_case(evaluation, term);
    case TERM_AND:
    case TERM_OR: return evaluate_junction(evaluation, term);
    default: break;
    }
    Span first = evaluate_child(evaluation, term, 0);
    Span second = term->children.count > 1 ? evaluate_child(evaluation, term, 1) : first;
    return apply_unless_null(evaluation, term, first, second);
}

static Span evaluate(Evaluation *evaluation, const Term *term) {
    Span span = evaluate_unrounded(evaluation, term);
    if (is_only_null(span)) {
        return span;
    }
    if (term->relative_error > 0) {
        span.low -= fabs(span.low) * term->relative_error + term->absolute_error;
        span.high += fabs(span.high) * term->relative_error + term->absolute_error;
    }
    bool can_overflow = term->kind > TERM_MEASUREMENT;
    evaluation->is_in_doubt |= can_overflow && !(span.low > -term->largest && span.high < term->largest);
    return span;
}

static bool may_all_pass(const Formula *formula, const FormulaInput *input, bool null_passes) {
    for (size_t at = 0; at < formula->conditions.count; at++) {
        Evaluation evaluation = {.input = input};
        Span result = evaluate(&evaluation, formula->conditions.items[at]);
        if (!evaluation.is_in_doubt && result.high < 1 && !(null_passes && result.may_be_null)) {
            return false;
        }
    }
    return true;
}

bool formula_may_hold(const Formula *formula, const FormulaInput *input) { return may_all_pass(formula, input, false); }

bool formula_may_pass(const Formula *formula, const FormulaInput *input) {
    return may_all_pass(formula, input, formula->is_ranking);
}
