/* as_of_sort.c: an as-of join whose right side is too large to index, by sorting both sides together.
 *
 *     Project the join's output
 *       Filter the rows of the left side
 *         Window match = the last right row so far, by the keys, in the order of the compared values
 *           Union of both sides
 *
 * Reading the left side once for each part of the right would be quadratic where there are few keys. */
#include "exec/join/join.h"
#include "exec/join/probe/pairs.h"
#include "plan/column_map.h"
#include "plan/search/matcher.h"

/* The union has the keys, then these, and then the left columns. */
enum { VALUE_COLUMN, TURN_COLUMN, NUMBER_COLUMN, RIGHT_ROW_COLUMN, LEFT_COLUMNS };

typedef struct AsOf {
    const Expr *values[2]; /* that are compared, of each side */
    bool is_strict;        /* equal values do not match */
} AsOf;

/* Whether its only condition compares the ranked value with one of the left row's, and the closest value is wanted. */
static bool find_as_of(Arena *arena, const Plan *join, AsOf *found) {
    const Expr *condition = join->join.condition;
    if (join->join.rank_limit != 1 || !condition || expr_may_fail(condition) || !plan_node_is_deterministic(join)) {
        return false;
    }
    bool is_less = expr_calls(condition, "<") || expr_calls(condition, "<=");
    if (!is_less && !expr_calls(condition, ">") && !expr_calls(condition, ">=")) {
        return false;
    }
    for (size_t key = 0; key < join->join.keys.count; key++) {
        if (join_key_is_null_safe(join->join.keys.items[key]) || expr_may_fail(join->join.keys.items[key])) {
            return false;
        }
    }
    size_t ranked = expr_equal(expr_child(condition, 1), expr_child(join->join.ranking, 0));
    *found = (AsOf){.values = {expr_child(condition, !ranked), expr_child(condition, ranked)},
                    .is_strict = expr_calls(condition, "<") || expr_calls(condition, ">")};
    ColumnMap left = column_map_of(arena, plan_child(join, 0)->output);
    ColumnMap right = column_map_of(arena, plan_child(join, 1)->output);
    bool right_is_less = is_less == (ranked == 0);
    return expr_equal(found->values[1], expr_child(join->join.ranking, 0)) &&
           right_is_less == join->join.ranking->sort_key.descending && expr_reads_only(found->values[0], &left) &&
           expr_reads_only(found->values[1], &right) && type_equal(found->values[0]->type, found->values[1]->type);
}

bool join_is_as_of(Arena *arena, const Plan *join) { return find_as_of(arena, join, &(AsOf){0}); }

/* A struct of the right side's columns, which is never NULL. */
static const Expr *right_row(Arena *arena, const Plan *join, Error *err) {
    ExprList arguments = {0}, columns = plan_child(join, 1)->output;
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &arguments,
                  expr_literal(arena, value_str(arena, type_of(TYPE_STRING), arena_format(arena, "%zu", at))));
        list_push(arena, &arguments, columns.items[at]);
    }
    return expr_call(arena, STR("named_struct"), arguments, (Semantics){.zone = zone_utc()}, err);
}

static const Plan *side_in_union(Arena *arena, const Plan *join, const AsOf *as_of, size_t side, const Plan *source,
                                 const Expr *row) {
    ExprList values = join_key_sides(arena, join, side), items = {0};
    list_push(arena, &values, as_of->values[side]);
    /* Among equal values, the left rows come after the right ones that they may match. */
    list_push(arena, &values, expr_boolean(arena, as_of->is_strict == (side == 1)));
    list_push(arena, &values,
              side ? search_call(arena, "monotonically_increasing_id", (ExprList){0})
                   : expr_null(arena, type_of(TYPE_BIGINT)));
    list_push(arena, &values, side ? row : expr_null(arena, row->type));
    for (size_t at = 0; at < plan_child(join, 0)->output.count; at++) {
        const Expr *column = plan_child(join, 0)->output.items[at];
        list_push(arena, &values, side ? expr_null(arena, column->type) : column);
    }
    for (size_t at = 0; at < values.count; at++) {
        list_push(arena, &items, expr_alias(arena, values.items[at], STR("value")));
    }
    return plan_project(arena, source, items);
}

/* The right rows that can match. */
static const Plan *without_nulls(Arena *arena, const Plan *join, const AsOf *as_of, const Plan *source) {
    ExprList values = join_key_sides(arena, join, 1), conditions = {0};
    list_push(arena, &values, as_of->values[1]);
    for (size_t at = 0; at < values.count; at++) {
        list_push(arena, &conditions, SEARCH_CALL(arena, "isnotnull", values.items[at]));
    }
    return plan_filter(arena, source, expr_and(arena, conditions));
}

static const Expr *sort_key(Arena *arena, const Expr *value, bool descending) {
    return expr_make(arena, (Expr){.kind = EXPR_SORT_KEY,
                                   .type = value->type,
                                   .children = EXPR_LIST(arena, value),
                                   .sort_key = {.descending = descending, .nulls_first = true}});
}

/* A left row whose value is NULL comes before every right row. Of right rows that tie, the earliest comes last. */
static const Plan *with_matches(Arena *arena, const Plan *join, const Plan *both) {
    const Expr *const *own = both->output.items + join->join.keys.count;
    ExprList keys = expr_list(arena, both->output.items, join->join.keys.count);
    list_push(arena, &keys, sort_key(arena, own[VALUE_COLUMN], !join->join.ranking->sort_key.descending));
    list_push(arena, &keys, sort_key(arena, own[TURN_COLUMN], false));
    list_push(arena, &keys, sort_key(arena, own[NUMBER_COLUMN], true));
    Expr last = *SEARCH_CALL(arena, "last", own[RIGHT_ROW_COLUMN], expr_boolean(arena, true));
    const Expr *no_offset = expr_null(arena, type_of(TYPE_BIGINT));
    last.kind = EXPR_WINDOW;
    last.call.frame = (WindowFrame){.start = BOUND_UNBOUNDED, .end = BOUND_CURRENT_ROW};
    list_append(arena, &last.children, EXPR_LIST(arena, no_offset, no_offset));
    Plan window =
        *plan_window(arena, both, keys, EXPR_LIST(arena, expr_alias(arena, expr_make(arena, last), STR("match"))));
    window.estimated_rows = both->estimated_rows;
    return plan_make(arena, window);
}

static const Plan *with_join_output(Arena *arena, const Plan *join, const Plan *rows) {
    const Expr *const *left = rows->output.items + join->join.keys.count + LEFT_COLUMNS;
    const Expr *match = rows->output.items[rows->output.count - 1];
    PairLayout layout = pair_layout(arena, join, join->output);
    ExprList items = {0};
    for (size_t at = 0; at < layout.count; at++) {
        const Expr *column = join->output.items[at];
        Expr field = {.kind = EXPR_GET_FIELD,
                      .type = column->type,
                      .nullable = true,
                      .name = column->name,
                      .children = EXPR_LIST(arena, match),
                      .field.ordinal = layout.positions[at]};
        const Expr *value = layout.sides[at] ? expr_make(arena, field) : left[layout.positions[at]];
        list_push(arena, &items, expr_alias_as(arena, value, column));
    }
    return plan_project(arena, rows, items);
}

const Rdd *lower_as_of_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                            Error *err) {
    Arena *arena = lowering->arena;
    AsOf as_of;
    const Expr *row = find_as_of(arena, join, &as_of) ? right_row(arena, join, err) : NULL;
    if (!row) {
        return NULL;
    }
    const Plan *matchable = without_nulls(arena, join, &as_of, plan_child(table->parameters, 1));
    PlanList sides = PLAN_LIST(arena, side_in_union(arena, join, &as_of, 0, plan_child(join, 0), row),
                               side_in_union(arena, join, &as_of, 1, matchable, row));
    const Rdd *right = lower_filter(lowering, matchable, join_table_rows(arena, table), err);
    right = right ? lower_project(lowering, sides.items[1], right, err) : NULL;
    left = right ? lower_project(lowering, sides.items[0], left, err) : NULL;
    Plan both = *plan_union(arena, sides);
    both.estimated_rows = plan_child(join, 0)->estimated_rows + plan_child(join, 1)->estimated_rows;
    const Rdd *rows = left ? lower_union(lowering, &both, (const Rdd *[]){left, right}, err) : NULL;

    const Plan *window = with_matches(arena, join, plan_make(arena, both));
    ExprList wanted =
        EXPR_LIST(arena, SEARCH_CALL(arena, "isnull", both.output.items[join->join.keys.count + NUMBER_COLUMN]));
    if (join->join.type == JOIN_INNER) {
        list_push(arena, &wanted, SEARCH_CALL(arena, "isnotnull", window->output.items[window->output.count - 1]));
    }
    const Plan *left_rows = plan_filter(arena, window, expr_and(arena, wanted));
    rows = rows ? lower_window(lowering, window, rows, err) : NULL;
    rows = rows ? lower_filter(lowering, left_rows, rows, err) : NULL;
    return rows ? lower_project(lowering, with_join_output(arena, join, left_rows), rows, err) : NULL;
}
