/* statistics.c: describe, summary and DataFrame.stat, each as an aggregation. */
#include "analyze/call/calls.h"
#include "dataframe/steps/steps.h"

#include <math.h>
#include <stdlib.h>

static const Expr *as_double(FrameBuilder *builder, const Expr *value) {
    Expr cast = *unresolved_cast(builder, value, type_of(TYPE_DOUBLE));
    cast.cast.mode = CAST_TRY;
    return expr_make(builder->arena, cast);
}

static const Expr *statistic(FrameBuilder *builder, const char *name, const Expr *column) {
    const Expr *number = column->type->id == TYPE_STRING ? as_double(builder, column) : column;
    Str text = arena_lower(builder->arena, str_from(name));
    char *end;
    double percent = strtod(name, &end);
    if (end != name && strcmp(end, "%") == 0) {
        /* Spark prints the percentile of a decimal as the double that it was computed in. */
        number = column->type->id == TYPE_DECIMAL ? as_double(builder, column) : number;
        return CALL(builder, "approx_percentile", number, unresolved_double(builder, percent / 100));
    }
    if (str_is(text, "mean") || str_is(text, "stddev")) {
        return CALL(builder, text.data, number);
    }
    Expr call = *CALL(builder, str_is(text, "count_distinct") ? "count" : text.data, column);
    call.call.is_distinct = str_is(text, "count_distinct");
    if (!str_is(call.name, "count") && !str_is(text, "approx_count_distinct") && !str_is(text, "min") &&
        !str_is(text, "max")) {
        frame_builder_refuse(builder, ERR_UNRECOGNIZED_STATISTIC, param_text("stats", name));
    }
    return expr_make(builder->arena, call);
}

/* The numbers and strings among the chosen columns, or among all if none is chosen. */
static ExprList summarized_columns(FrameBuilder *builder, StrList chosen) {
    ExprList all = chosen.count ? (ExprList){0} : frame_builder_input_columns(builder), columns = {0};
    for (size_t at = 0; at < chosen.count; at++) {
        const Expr *column = frame_builder_resolve(builder, unresolved_column(builder, chosen.items[at]));
        if (column) {
            list_push(builder->arena, &all, column);
        }
    }
    for (size_t at = 0; at < all.count; at++) {
        if (type_is_numeric(all.items[at]->type) || all.items[at]->type->id == TYPE_STRING) {
            list_push(builder->arena, &columns, all.items[at]);
        }
    }
    return columns;
}

/* Every column of a summary is nullable text, which a CASE with no ELSE makes it. */
static const Expr *text_cell(FrameBuilder *builder, const Expr *value, Str name) {
    const Expr *text = unresolved_cast(builder, value, type_of(TYPE_STRING));
    return unresolved_alias(builder, NODE(builder, EXPR_CASE, expr_boolean(builder->arena, true), text), name);
}

/* One aggregation makes an array with a struct for each statistic, and inline() turns those into rows. */
static bool summarize(FrameBuilder *builder, StrList chosen, const char *const *names, size_t count) {
    Arena *arena = builder->arena;
    const FrameInput *input = frame_builder_input(builder, 0);
    ExprList columns = summarized_columns(builder, chosen), rows = {0};
    for (size_t row = 0; row < count; row++) {
        ExprList cells = EXPR_LIST(arena, text_cell(builder, make_string(arena, str_from(names[row])), STR("summary")));
        for (size_t at = 0; at < columns.count; at++) {
            const Expr *column = columns.items[at];
            Str name = column->name.data ? column->name : expr_text(arena, column);
            list_push(arena, &cells, text_cell(builder, statistic(builder, names[row], column), name));
        }
        list_push(arena, &rows, unresolved_call(builder, "struct", cells));
    }
    Plan totals = {.kind = PLAN_SELECT,
                   .select.having = expr_boolean(arena, true),
                   .select.items = EXPR_LIST(
                       arena, unresolved_alias(builder, unresolved_call(builder, "array", rows), STR("rows")))};
    return frame_builder_analyze(
        builder, unresolved_select(builder, unresolved_over(builder, unresolved_leaf(builder, input->relation), totals),
                                   EXPR_LIST(arena, CALL(builder, "inline", unresolved_name(builder, STR("rows")))),
                                   (ExprList){0}));
}

bool dataframe_describe(FrameBuilder *builder, StrList columns) {
    static const char *const names[] = {"count", "mean", "stddev", "min", "max"};
    return summarize(builder, columns, names, COUNT_OF(names));
}

bool dataframe_summary(FrameBuilder *builder, StrList statistics) {
    static const char *const defaults[] = {"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"};
    if (!statistics.count) {
        return summarize(builder, (StrList){0}, defaults, COUNT_OF(defaults));
    }
    const char **names = ARENA_ARRAY(builder->arena, const char *, statistics.count);
    for (size_t at = 0; at < statistics.count; at++) {
        names[at] = statistics.items[at].data;
    }
    return summarize(builder, (StrList){0}, names, statistics.count);
}

/* ---- DataFrame.stat. ---- */

static const Expr *numeric_column(FrameBuilder *builder, Str text) {
    const Expr *name = unresolved_column(builder, text), *column = frame_builder_resolve(builder, name);
    if (column && !type_is_numeric(column->type)) {
        frame_builder_refuse(builder, ERR_STATISTIC_OF_NON_NUMBER, param_id("column", text),
                             param_type("type", column->type));
    }
    return as_double(builder, name);
}

static bool select_one(FrameBuilder *builder, const Expr *value, Str name) {
    return frame_builder_analyze_select(builder, frame_builder_input(builder, 0)->relation,
                                        EXPR_LIST(builder->arena, unresolved_alias(builder, value, name)));
}

static const Expr *unless_null(FrameBuilder *builder, const Expr *value, double otherwise) {
    return NODE(builder, EXPR_COALESCE, value, unresolved_double(builder, otherwise));
}

/* As in Spark, a NULL counts as 0. */
static const Expr *moment(FrameBuilder *builder, const char *function, Str first, Str second) {
    const Expr *x = unless_null(builder, numeric_column(builder, first), 0);
    const Expr *y = unless_null(builder, numeric_column(builder, second), 0);
    return CALL(builder, function, x, y);
}

bool dataframe_covariance(FrameBuilder *builder, Str first, Str second) {
    return select_one(builder, unless_null(builder, moment(builder, "covar_samp", first, second), 0), STR("cov"));
}

bool dataframe_correlation(FrameBuilder *builder, Str first, Str second) {
    return select_one(builder, unless_null(builder, moment(builder, "corr", first, second), NAN), STR("corr"));
}

bool dataframe_approx_quantile(FrameBuilder *builder, StrList columns, ExprList probabilities, double relative_error) {
    Arena *arena = builder->arena;
    double accuracy = relative_error > 0 ? fmin(ceil(1 / relative_error), INT32_MAX) : INT32_MAX;
    ExprList results = {0};
    for (size_t at = 0; at < columns.count; at++) {
        const Expr *value =
            CALL(builder, "nanvl", numeric_column(builder, columns.items[at]), expr_null(arena, type_of(TYPE_DOUBLE)));
        const Expr *found = CALL(builder, "approx_percentile", value, unresolved_call(builder, "array", probabilities),
                                 make_integer(arena, TYPE_INT, (int64_t)accuracy));
        list_push(arena, &results,
                  NODE(builder, EXPR_COALESCE, found, unresolved_call(builder, "array", (ExprList){0})));
    }
    return select_one(builder, unresolved_call(builder, "array", results), STR("approx_quantile"));
}

/* Exactly the values that reach the support, where Spark may add others. */
static const Plan *frequent_values(FrameBuilder *builder, const FrameInput *input, Str name, double support) {
    Arena *arena = builder->arena;
    const Expr *column = unresolved_column(builder, name),
               *count = CALL(builder, "count", make_integer(arena, TYPE_INT, 1));
    const Expr *none = unresolved_null(builder);
    Expr total = {.kind = EXPR_OVER,
                  .over.has_default_frame = true,
                  .children = EXPR_LIST(arena, CALL(builder, "sum", count), none, none)};
    const Plan *shares = unresolved_select(
        builder, unresolved_leaf(builder, input->relation),
        EXPR_LIST(arena, unresolved_alias(builder, column, STR("value")),
                  unresolved_alias(builder, CALL(builder, "/", count, expr_make(arena, total)), STR("share"))),
        EXPR_LIST(arena, column));
    Plan filter = {.kind = PLAN_FILTER,
                   .filter.condition = CALL(builder, ">=", unresolved_name(builder, STR("share")),
                                            unresolved_double(builder, support))};
    const Expr *values = unresolved_field(
        builder, CALL(builder, "collect_list", CALL(builder, "struct", unresolved_name(builder, STR("value")))),
        STR("value"));
    return unresolved_select(
        builder, unresolved_over(builder, shares, filter),
        EXPR_LIST(arena, unresolved_alias(builder, values, arena_format(arena, "%.*s_freqItems", STR_ARG(name)))),
        (ExprList){0});
}

/* Each column is counted over a copy of the input, and the results, of one row each, are joined. */
bool dataframe_frequent_items(FrameBuilder *builder, StrList columns, double support) {
    if (!columns.count) {
        return frame_builder_invalid(builder, "freqItems needs a column");
    }
    const FrameInput *input = frame_builder_input(builder, 0);
    const Plan *all = frequent_values(builder, input, columns.items[0], support);
    for (size_t at = 1; at < columns.count; at++) {
        const FrameInput *copy = frame_builder_add_next_input(builder, input->frame);
        if (!copy) {
            return false;
        }
        const Plan *next = frequent_values(builder, copy, columns.items[at], support);
        all = plan_make(builder->arena, (Plan){.kind = PLAN_JOIN, .children = PLAN_LIST(builder->arena, all, next)});
    }
    return frame_builder_analyze(builder, all);
}
