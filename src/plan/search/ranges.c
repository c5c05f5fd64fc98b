/* ranges.c: choosing the keys and the one or two right values that a range index is ordered by. */
#include "plan/search/bounds.h"

/* Guesses at the share of pairs that each leaves. */
#define KEY_SHARE 0.001
#define FURTHER_KEY_SHARE 0.1
#define TWO_SIDED_SHARE 0.01
#define ONE_SIDED_SHARE 0.5

typedef struct RangeBuilder {
    Arena *arena;
    Search *search;
    RangeSearch range;
} RangeBuilder;

static void add_operands(RangeBuilder *builder, const Expr *left, const Expr *right) {
    list_push(builder->arena, &builder->search->operands[0], left);
    list_push(builder->arena, &builder->search->operands[1], right);
}

/* Inside a struct, NULL equals NULL. */
static const Expr *key_operand(Arena *arena, const Expr *equality, size_t argument) {
    const Expr *value = expr_child(equality, argument);
    const Expr *name = expr_literal(arena, value_str(arena, type_of(TYPE_STRING), STR("key")));
    return expr_calls(equality, "<=>") ? SEARCH_CALL(arena, "named_struct", name, value) : value;
}

static void add_keys(RangeBuilder *builder, const SearchRequest *request) {
    for (size_t at = 0; at < request->conditions.count; at++) {
        const Expr *condition = request->conditions.items[at];
        if (!expr_calls(condition, "=") && !expr_calls(condition, "<=>")) {
            continue;
        }
        SidesRead first = search_sides_read(request->sides, expr_child(condition, 0));
        SidesRead second = search_sides_read(request->sides, expr_child(condition, 1));
        if (first > READS_RIGHT || second > READS_RIGHT ||
            !type_equal(expr_child(condition, 0)->type, expr_child(condition, 1)->type)) {
            continue;
        }
        add_operands(builder, key_operand(builder->arena, condition, first),
                     key_operand(builder->arena, condition, second));
        list_push(builder->arena, &builder->search->decided, condition);
        list_push(builder->arena, &builder->range.used, condition);
        builder->search->share *= builder->range.key_count++ ? FURTHER_KEY_SHARE : KEY_SHARE;
    }
}

/* How well two bounds narrow the rows together. The best are a value between two limits, and then a limit between two
 * values. */
static int merit_of(const Bound *a, const Bound *b) {
    bool is_one_value = expr_equal(a->operands[1], b->operands[1]);
    if (a->is_lower == b->is_lower) {
        return !is_one_value;
    }
    if (is_one_value) {
        return 4;
    }
    return a->condition == b->condition || expr_equal(a->operands[0], b->operands[0]) ? 3 : 2;
}

/* Sets the two bounds whose values to order by, which may be the same. */
static void choose_bounds(BoundList bounds, const Bound *chosen[2]) {
    int best = 0;
    chosen[0] = chosen[1] = &bounds.items[0];
    for (size_t first = 0; first < bounds.count; first++) {
        for (size_t second = first + 1; second < bounds.count; second++) {
            int merit = merit_of(&bounds.items[first], &bounds.items[second]);
            if (merit > best) {
                best = merit;
                chosen[0] = &bounds.items[first];
                chosen[1] = &bounds.items[second];
            }
        }
    }
}

/* The position of the value that the index can hold to this bound, or SIZE_MAX. */
static size_t value_for(const Bound *bound, const Bound *const chosen[2], size_t value_count) {
    for (size_t value = 0; value < value_count; value++) {
        if (expr_equal(bound->operands[1], chosen[value]->operands[1]) &&
            (value_count == 1 || bound->is_lower == chosen[value]->is_lower)) {
            return value;
        }
    }
    return SIZE_MAX;
}

static void add_bounds(RangeBuilder *builder, BoundList bounds) {
    Arena *arena = builder->arena;
    RangeSearch *range = &builder->range;
    const Bound *chosen[2];
    choose_bounds(bounds, chosen);
    range->value_count = expr_equal(chosen[0]->operands[1], chosen[1]->operands[1]) ? 1 : 2;
    for (size_t value = 0; value < range->value_count; value++) {
        list_push(arena, &builder->search->operands[1], chosen[value]->operands[1]);
        range->descending[value] = range->value_count == 2 && chosen[value]->is_lower != value;
    }
    BoundList used = {0};
    ExprList left_open = {0};
    for (const Bound *bound = bounds.items; bound < bounds.items + bounds.count; bound++) {
        size_t value = value_for(bound, chosen, range->value_count);
        if (value == SIZE_MAX) {
            list_push(arena, &left_open, bound->condition);
        } else {
            list_push(arena, &used, *bound);
            list_push(arena, &builder->search->operands[0], bound->operands[0]);
            list_push(arena, &range->bounds,
                      (RangeBound){.value = value,
                                   .is_lower = bound->is_lower,
                                   .is_strict = bound->is_strict,
                                   .caveat = bound->caveat});
        }
    }
    for (const Bound *bound = used.items; bound < used.items + used.count; bound++) {
        if (bound->guard_terms[0]) {
            add_operands(builder, bound->guard_terms[0], bound->guard_terms[1]);
            list_push(arena, &range->guards, bound->guard);
        }
        if (expr_list_contains(left_open, bound->condition) || expr_list_contains(range->used, bound->condition)) {
            continue;
        }
        list_push(arena, &range->used, bound->condition);
        if (bound->is_exact) {
            list_push(arena, &builder->search->decided, bound->condition);
        }
    }
    bool is_two_sided = chosen[0]->is_lower != chosen[1]->is_lower;
    builder->search->share *= is_two_sided ? TWO_SIDED_SHARE : ONE_SIDED_SHARE / (double)range->value_count;
}

bool range_search_match(const SearchRequest *request, Search *search) {
    *search = (Search){.share = 1};
    RangeBuilder builder = {.arena = request->arena, .search = search};
    add_keys(&builder, request);
    BoundList bounds = bounds_of_conditions(request);
    if (bounds.count) {
        add_bounds(&builder, bounds);
    }
    search->details = arena_copy(request->arena, &builder.range, sizeof(builder.range));
    return search->operands[0].count > 0;
}

Search range_search_of_all_pairs(Arena *arena) {
    ExprList key = EXPR_LIST(arena, expr_boolean(arena, true));
    return (Search){.method = SEARCH_RANGE,
                    .operands = {key, key},
                    .details = arena_copy(arena, &(RangeSearch){.key_count = 1}, sizeof(RangeSearch)),
                    .share = 1};
}

void range_search_follow_ranking(Arena *arena, Search *search, const Expr *ranking) {
    RangeSearch range = *(const RangeSearch *)search->details;
    if (range.value_count == 1 && expr_equal(search->operands[1].items[range.key_count], expr_child(ranking, 0))) {
        range.descending[0] = ranking->sort_key.descending;
        range.is_in_rank_order = true;
        search->details = arena_copy(arena, &range, sizeof(range));
    }
}
