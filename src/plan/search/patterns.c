/* patterns.c: the conditions that look in one side's text for the other side's pattern. */
#include "plan/search/patterns.h"

#include "plan/search/matcher.h"

/* Guesses at the share of pairs that match. */
#define ANCHORED_SHARE 0.002
#define PATTERN_SHARE 0.005
#define REGEX_SHARE 0.01
/* A reverse search reads the right side again for each batch, so a join that can be turned round should be. */
#define REVERSE_PENALTY 5

typedef struct PatternTest {
    PatternSearch search;
    const Expr *text, *pattern;
    ExprList others; /* further arguments. If one is NULL, the condition is not true */
    bool is_exact;
} PatternTest;

static PatternTest test_of(PatternForm form, const Expr *text, const Expr *pattern, bool is_exact) {
    return (PatternTest){.search.form = form, .text = text, .pattern = pattern, .is_exact = is_exact};
}

static ExprList arguments_from(const Expr *call, size_t first) {
    return (ExprList){.items = call->children.items + first, .count = call->children.count - first};
}

/* An alias has a name of its own. */
static bool calls_any(const Expr *expr, const char *const *names) {
    while (*names && !expr_calls(expr, *names)) {
        names++;
    }
    return *names;
}

static const Expr *string_literal(Arena *arena, Str text) {
    return expr_literal(arena, value_str(arena, type_of(TYPE_STRING), text));
}

static bool as_integer(const Expr *expr, Int128 *value) {
    expr = search_without_widening(expr);
    if (!expr_value(expr) || !type_is_integral(expr->type) || expr_is_null(expr)) {
        return false;
    }
    *value = vector_integer_at(expr_value(expr), 0);
    return true;
}

static bool is_one(const Expr *expr) {
    Int128 value;
    return as_integer(expr, &value) && value == 1;
}

/* ---- Functions that test ---- */

static PatternTest like_test(Arena *arena, const Expr *call) {
    PatternTest test = test_of(PATTERN_LIKE, expr_child(call, 0), expr_child(call, 1), true);
    const Vector *escape = call->children.count > 2 ? expr_value(expr_child(call, 2)) : NULL;
    if (call->children.count > 2 && !escape) {
        return (PatternTest){0};
    }
    test.search.escape = escape ? vector_str_at(escape, 0) : STR("\\");
    if (expr_calls(call, "ilike")) {
        test.text = SEARCH_CALL(arena, "lower", test.text);
        test.pattern = SEARCH_CALL(arena, "lower", test.pattern);
    }
    return test;
}

static PatternTest function_test(Arena *arena, const Expr *call) {
    static const struct {
        const char *name;
        PatternForm form;
    } functions[] = {
        {.name = "startswith", .form = PATTERN_PREFIX}, {.name = "endswith", .form = PATTERN_SUFFIX},
        {.name = "contains", .form = PATTERN_INFIX},    {.name = "rlike", .form = PATTERN_REGEX},
        {.name = "regexp", .form = PATTERN_REGEX},      {.name = "regexp_like", .form = PATTERN_REGEX},
    };
    for (size_t at = 0; at < COUNT_OF(functions); at++) {
        if (expr_calls(call, functions[at].name)) {
            PatternForm form = functions[at].form;
            return test_of(form, expr_child(call, 0), expr_child(call, 1), form != PATTERN_REGEX);
        }
    }
    if (expr_calls(call, "isnotnull") && expr_calls(expr_child(call, 0), "regexp_substr")) {
        const Expr *match = expr_child(call, 0);
        return test_of(PATTERN_REGEX, expr_child(match, 0), expr_child(match, 1), false);
    }
    return calls_any(call, WORDS("like", "ilike")) ? like_test(arena, call) : (PatternTest){0};
}

/* ---- Positions, which are 0 where nothing is found ---- */

/* The positions that a condition accepts. */
typedef enum Positions { MAYBE_ZERO, ALL_POSITIVE, ONLY_FIRST, SOME_POSITIVE } Positions;

static Positions positions_from(Int128 least) {
    if (least < 1) {
        return MAYBE_ZERO;
    }
    return least == 1 ? ALL_POSITIVE : SOME_POSITIVE;
}

static Positions accepted_positions(const Expr *condition, const Expr **position) {
    Inequality order;
    Int128 limit;
    if (search_as_inequality(condition, &order)) {
        *position = order.higher;
        return as_integer(order.lower, &limit) ? positions_from(limit + order.is_strict) : MAYBE_ZERO;
    }
    bool is_negated = expr_calls(condition, "not");
    const Expr *comparison = is_negated ? expr_child(condition, 0) : condition;
    if (!expr_calls(comparison, "=") && !expr_calls(comparison, "!=")) {
        return MAYBE_ZERO;
    }
    bool limit_is_first = as_integer(expr_child(comparison, 0), &limit);
    if (!limit_is_first && !as_integer(expr_child(comparison, 1), &limit)) {
        return MAYBE_ZERO;
    }
    *position = expr_child(comparison, limit_is_first);
    if (is_negated != expr_calls(comparison, "!=")) {
        return limit == 0 ? ALL_POSITIVE : MAYBE_ZERO;
    }
    return limit == 1 ? ONLY_FIRST : positions_from(limit);
}

/* An item of a list is an infix between commas, once the list has one at each end. */
static PatternTest list_item_test(Arena *arena, const Expr *call, Positions positions) {
    const Expr *comma = string_literal(arena, STR(",")), *item = expr_child(call, 0);
    ExprList branches = EXPR_LIST(arena, SEARCH_CALL(arena, "contains", item, comma), expr_null(arena, item->type),
                                  SEARCH_CALL(arena, "concat", comma, item, comma));
    return test_of(
        positions == ONLY_FIRST ? PATTERN_PREFIX : PATTERN_INFIX,
        SEARCH_CALL(arena, "concat", comma, expr_child(call, 1), comma),
        expr_make(arena, (Expr){.kind = EXPR_CASE, .type = item->type, .nullable = true, .children = branches}),
        positions != SOME_POSITIVE);
}

static PatternTest position_test(Arena *arena, const Expr *condition) {
    const Expr *call = NULL;
    Positions positions = accepted_positions(condition, &call);
    if (positions == MAYBE_ZERO) {
        return (PatternTest){0};
    }
    call = search_without_widening(call);
    if (expr_calls(call, "find_in_set")) {
        return list_item_test(arena, call, positions);
    }
    PatternTest test;
    if (calls_any(call, WORDS("regexp_instr", "regexp_count"))) {
        test = test_of(PATTERN_REGEX, expr_child(call, 0), expr_child(call, 1), false);
    } else if (calls_any(call, WORDS("instr", "locate", "position"))) {
        size_t text = !expr_calls(call, "instr");
        bool is_exact = positions != SOME_POSITIVE && (call->children.count == 2 || is_one(expr_child(call, 2)));
        PatternForm form = is_exact ? PATTERN_CHARACTERS : PATTERN_INFIX;
        test = test_of(positions == ONLY_FIRST ? PATTERN_PREFIX : form, expr_child(call, text), expr_child(call, !text),
                       is_exact);
    } else {
        return (PatternTest){0};
    }
    test.others = arguments_from(call, 2);
    return test;
}

/* ---- Matches, which are empty where nothing is found ---- */

static PatternTest extract_test(const Expr *condition) {
    bool is_negated = expr_calls(condition, "not");
    const Expr *comparison = is_negated ? expr_child(condition, 0) : condition;
    if (!expr_calls(comparison, is_negated ? "=" : "!=")) {
        return (PatternTest){0};
    }
    const Expr *match = expr_child(comparison, 0), *other = expr_child(comparison, 1);
    if (!expr_calls(match, "regexp_extract") || !expr_value(other) || vector_str_at(expr_value(other), 0).size) {
        return (PatternTest){0};
    }
    PatternTest test = test_of(PATTERN_REGEX, expr_child(match, 0), expr_child(match, 1), false);
    test.others = arguments_from(match, 2);
    return test;
}

/* ---- Parts of the text, of a length that the other side sets ---- */

static bool is_length_of(const Expr *count, const Expr *pattern) {
    return calls_any(count, WORDS("length", "len", "char_length", "character_length")) &&
           expr_equal(expr_child(count, 0), pattern);
}

static PatternTest part_test(const Expr *part, const Expr *pattern) {
    bool is_substring = calls_any(part, WORDS("substring", "substr"));
    PatternForm form = PATTERN_INFIX;
    if (expr_calls(part, "left") || (is_substring && is_one(expr_child(part, 1)))) {
        if (is_length_of(expr_child(part, part->children.count - 1), pattern)) {
            form = pattern->type->id == TYPE_BINARY ? PATTERN_PREFIX : PATTERN_FIRST_CHARACTERS;
            return test_of(form, expr_child(part, 0), pattern, true);
        }
        form = PATTERN_PREFIX;
    } else if (expr_calls(part, "right") || (is_substring && part->children.count == 2)) {
        form = PATTERN_SUFFIX;
    } else if (!is_substring && !expr_calls(part, "substring_index")) {
        return (PatternTest){0};
    }
    PatternTest test = test_of(form, expr_child(part, 0), pattern, false);
    test.others = arguments_from(part, 1);
    return test;
}

/* ---- Choosing ---- */

static bool is_true_literal(const Expr *expr) {
    return expr_value(expr) && expr->type->id == TYPE_BOOLEAN && !expr_is_null(expr) &&
           VECTOR_AT(uint8_t, expr_value(expr), 0);
}

/* Its text is NULL if the condition is no such test. */
static PatternTest test_in(const SearchRequest *request, const Expr *condition, SidesRead pattern_side) {
    bool is_equality = expr_calls(condition, "=");
    if ((is_equality || expr_calls(condition, "<=>")) && is_true_literal(expr_child(condition, 1))) {
        return test_in(request, expr_child(condition, 0), pattern_side);
    }
    PatternTest test = function_test(request->arena, condition);
    if (!test.text) {
        test = position_test(request->arena, condition);
    }
    if (!test.text) {
        test = extract_test(condition);
    }
    if (!test.text && is_equality) {
        size_t pattern = search_sides_read(request->sides, expr_child(condition, 1)) == pattern_side;
        test = part_test(expr_child(condition, !pattern), expr_child(condition, pattern));
    }
    return test;
}

static bool search_for(const SearchRequest *request, const Expr *condition, SidesRead pattern_side, Search *search) {
    Arena *arena = request->arena;
    PatternTest test = test_in(request, condition, pattern_side);
    SidesRead text_side = pattern_side == READS_RIGHT ? READS_LEFT : READS_RIGHT;
    if (!test.text || search_sides_read(request->sides, test.text) != text_side ||
        search_sides_read(request->sides, test.pattern) != pattern_side) {
        return false;
    }
    *search = (Search){.details = arena_copy(arena, &test.search, sizeof(test.search))};
    search->operands[text_side] = EXPR_LIST(arena, test.text);
    search->operands[pattern_side] = EXPR_LIST(arena, test.pattern);
    for (size_t at = 0; at < test.others.count; at++) {
        const Expr *other = test.others.items[at];
        if (!expr_may_fail(other)) {
            continue;
        }
        SidesRead read = search_sides_read(request->sides, other);
        if (read == READS_BOTH) {
            return false;
        }
        list_push(arena, &search->operands[read == READS_RIGHT], other);
    }
    if (test.is_exact) {
        search->decided = EXPR_LIST(arena, condition);
    }
    switch (test.search.form) {
    case PATTERN_PREFIX:
    case PATTERN_FIRST_CHARACTERS:
    case PATTERN_SUFFIX: search->share = ANCHORED_SHARE; break;
    case PATTERN_REGEX: search->share = REGEX_SHARE; break;
    default: search->share = PATTERN_SHARE; break;
    }
    return true;
}

static bool best_search(const SearchRequest *request, SidesRead pattern_side, Search *search) {
    bool is_found = false;
    for (size_t at = 0; at < request->conditions.count && !request->is_ranking; at++) {
        Search found;
        if (search_for(request, request->conditions.items[at], pattern_side, &found) &&
            (!is_found || found.share < search->share)) {
            *search = found;
            is_found = true;
        }
    }
    return is_found;
}

bool pattern_search_match(const SearchRequest *request, Search *search) {
    return best_search(request, READS_RIGHT, search);
}

bool reverse_pattern_search_match(const SearchRequest *request, Search *search) {
    if (!best_search(request, READS_LEFT, search)) {
        return false;
    }
    search->share *= REVERSE_PENALTY;
    return true;
}
