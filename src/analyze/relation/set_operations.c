/* set_operations.c: UNION, INTERSECT, EXCEPT and DISTINCT. */
#include "analyze/expression/casts.h"
#include "analyze/relations.h"

static bool check_comparable(const Analyzer *analyzer, const Plan *plan) {
    for (size_t at = 0; at < plan->output.count; at++) {
        const Expr *column = plan->output.items[at];
        if (type_contains(column->type, TYPE_MAP)) {
            return error_set(analyzer->err, ERR_SET_OPERATION_ON_MAP_TYPE, param_id("colName", column->name),
                             param_type("dataType", column->type));
        }
    }
    return true;
}

const Plan *make_distinct(const Analyzer *analyzer, const Plan *plan) {
    return check_comparable(analyzer, plan) ? plan_aggregate(analyzer->arena, plan, plan->output, (ExprList){0}) : NULL;
}

const Plan *coerce_columns(const Analyzer *analyzer, const Plan *plan, TypeList types) {
    ExprList columns = {0};
    bool changed = false;
    for (size_t at = 0; at < types.count; at++) {
        const Expr *column = plan->output.items[at];
        const Expr *cast = coerce_to(analyzer, column, types.items[at]);
        changed |= cast != column;
        list_push(analyzer->arena, &columns, cast == column ? column : expr_alias(analyzer->arena, cast, column->name));
    }
    return changed ? plan_project(analyzer->arena, plan, columns) : plan;
}

static ErrorParam param_operator(const Plan *plan) {
    if (plan->kind == PLAN_UNION) {
        return param_text("operator", "UNION");
    }
    return param_format("operator", "%s%s", plan->kind == PLAN_EXCEPT ? "EXCEPT" : "INTERSECT",
                        plan->set_operation.is_distinct ? "" : " ALL");
}

/* Widens `types`, those of the inputs so far, to hold the columns of input number `index` too. */
static bool widen(const Analyzer *analyzer, const Plan *plan, size_t index, ExprList columns, TypeList types) {
    if (columns.count != types.count) {
        return error_set(analyzer->err, ERR_NUM_COLUMNS_MISMATCH, param_operator(plan),
                         param_int("firstNumColumns", (int64_t)types.count), param_ordinal("invalidOrdinalNum", index),
                         param_int("invalidNumColumns", (int64_t)columns.count));
    }
    for (size_t at = 0; at < types.count; at++) {
        const Type *pair[] = {types.items[at], columns.items[at]->type};
        types.items[at] = coerce_comparison_type(analyzer, (TypeList){.items = pair, .count = 2});
        if (!types.items[at]) {
            return error_set(analyzer->err, ERR_INCOMPATIBLE_COLUMN_TYPE, param_operator(plan),
                             param_ordinal("columnOrdinalNumber", at), param_ordinal("tableOrdinalNumber", index),
                             param_type("dataType1", pair[1]), param_type("dataType2", pair[0]));
        }
    }
    return true;
}

/* The left side's columns. A NULL is in an intersection only if both sides can have one. */
static ExprList common_columns(Arena *arena, ExprList left, ExprList right) {
    ExprList columns = {0};
    for (size_t at = 0; at < left.count; at++) {
        Expr column = *left.items[at];
        column.nullable &= right.items[at]->nullable;
        list_push(arena, &columns, expr_make(arena, column));
    }
    return columns;
}

static const Plan *combine(const Analyzer *analyzer, const Plan *plan, PlanList inputs) {
    if (plan->kind == PLAN_UNION) {
        const Plan *all = plan_union(analyzer->arena, inputs);
        return plan->set_operation.is_distinct ? make_distinct(analyzer, all) : all;
    }
    Plan node = {.kind = plan->kind,
                 .children = inputs,
                 .output = inputs.items[0]->output,
                 .set_operation = plan->set_operation};
    if (plan->kind == PLAN_INTERSECT) {
        node.output = common_columns(analyzer->arena, node.output, inputs.items[1]->output);
    }
    return check_comparable(analyzer, &node) ? plan_make(analyzer->arena, node) : NULL;
}

bool resolve_set_operation(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    Relation first;
    if (!resolve_relation(analyzer, plan_child(plan, 0), &first)) {
        return false;
    }
    PlanList inputs = PLAN_LIST(arena, relation_plan(arena, first));
    TypeList types = expr_list_types(arena, inputs.items[0]->output);
    for (size_t at = 1; at < plan->children.count; at++) {
        const Plan *input = resolve_query(analyzer, plan_child(plan, at));
        if (!input || !widen(analyzer, plan, at, input->output, types)) {
            return false;
        }
        list_push(arena, &inputs, input);
    }
    for (size_t at = 0; at < inputs.count; at++) {
        inputs.items[at] = coerce_columns(analyzer, inputs.items[at], types);
    }
    const Plan *combined = combine(analyzer, plan, inputs);
    if (!combined) {
        return false;
    }
    /* The first input's qualifiers still work in ORDER BY. */
    *relation = relation_of(arena, combined, (StrList){0});
    SymbolList names = symbols_visible(arena, first.symbols);
    for (size_t at = 0; at < names.count; at++) {
        relation->symbols.items[at].qualifier = names.items[at].qualifier;
    }
    return true;
}
