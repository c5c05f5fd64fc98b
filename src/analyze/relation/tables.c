/* tables.c: relations that have a name: tables, views, the tables of WITH, and aliases. */
#include "analyze/relations.h"
#include "config/settings.h"

#include "plan/size_limit.h"

/* A table of WITH is resolved once, and each use gets new ids for it. A single use needs none, which spares a chain of
 * tables a copy of all before each. */
struct Cte {
    Str name;
    const Plan *plan;
    bool *awaits_only_use; /* may be NULL */
    const Cte *previous;
};

static Analyzer with_cte(const Analyzer *analyzer, Cte cte) {
    Analyzer inner = *analyzer;
    cte.previous = analyzer->ctes;
    inner.ctes = arena_copy(analyzer->arena, &cte, sizeof(cte));
    return inner;
}

Analyzer analyzer_with_cte(const Analyzer *analyzer, Str name, const Plan *table) {
    return with_cte(analyzer, (Cte){.name = name, .plan = table});
}

static const Plan *use_cte(Arena *arena, const Cte *cte) {
    if (cte->awaits_only_use && *cte->awaits_only_use) {
        *cte->awaits_only_use = false;
        return cte->plan;
    }
    return plan_renew_ids(arena, cte->plan);
}

static const Cte *find_cte(const Analyzer *analyzer, Str name) {
    const Cte *cte = analyzer->ctes;
    while (cte && !semantics_same_name(analyzer->semantics, cte->name, name)) {
        cte = cte->previous;
    }
    return cte;
}

static bool resolve_past_table(const Analyzer *analyzer, const Plan *plan, const Cte *cte, Relation *relation) {
    const Analysis *analysis = analyzer->analysis;
    if (cte || !analysis->find_past_relation) {
        StrList name = plan->relation.name;
        return error_set(analyzer->err, ERR_TIME_TRAVEL_UNSUPPORTED, param_id("relationId", name.items[name.count - 1]),
                         param_text("reason", "it is not a stored table"));
    }
    StrList qualifier = {0};
    const Plan *table = analysis->find_past_relation(analysis->definitions, plan, &qualifier, analyzer->err);
    if (table) {
        *relation = relation_of(analyzer->arena, table, qualifier);
    }
    return table != NULL;
}

bool resolve_table(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    if (plan->relation.leaf_number) {
        return analyzer->resolve_leaf(analyzer, plan->relation.leaf_number, relation);
    }
    const Cte *cte = plan->relation.name.count == 1 ? find_cte(analyzer, plan->relation.name.items[0]) : NULL;
    if (plan->relation.as_of) {
        return resolve_past_table(analyzer, plan, cte, relation);
    }
    if (cte) {
        *relation = relation_of(analyzer->arena, use_cte(analyzer->arena, cte), plan->relation.name);
        return true;
    }
    StrList qualifier = {0};
    const Plan *table =
        analyzer->analysis->find_relation(analyzer->analysis->context, plan->relation.name, &qualifier, analyzer->err);
    if (table) {
        *relation = relation_of(analyzer->arena, table, qualifier);
    }
    return table != NULL;
}

typedef struct CteUses {
    Str name;
    size_t count;
} CteUses;

static bool note_use(const Plan *plan, void *context) {
    CteUses *uses = context;
    uses->count += plan->kind == PLAN_RELATION && plan->relation.name.count == 1 &&
                   str_equal_fold(plan->relation.name.items[0], uses->name);
    return false;
}

static size_t count_uses(const Plan *plan, Str name) {
    CteUses uses = {.name = name};
    plan_any(plan, note_use, &uses);
    return uses.count;
}

/* Every use must see the same rows, so random ones that are used twice are computed once. */
static const Plan *as_shared(Arena *arena, const Plan *table) {
    Plan shared = {.kind = PLAN_SHARED, .children = PLAN_LIST(arena, table), .shared.id = column_id_new()};
    for (size_t at = 0; at < table->output.count; at++) {
        const Expr *column = table->output.items[at];
        list_push(arena, &shared.columns, expr_new_column(arena, column->name, column->type, column->nullable));
    }
    shared.output = shared.columns;
    return plan_make(arena, shared);
}

bool resolve_with(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Analyzer inner = *analyzer;
    size_t cte_count = plan->children.count - 1;
    for (size_t at = 0; at < cte_count; at++) {
        const Plan *cte = plan_child(plan, at);
        const Plan *table = cte_is_recursive(&inner, cte) ? resolve_recursion(&inner, cte) : resolve_query(&inner, cte);
        if (!table || !plan_check_size(table, "The number of operators in a table of WITH", analyzer->err)) {
            return error_at(analyzer->err, cte->origin);
        }
        bool hides = find_cte(analyzer, cte->alias.name);
        Str policy = settings_text(analyzer->analysis->settings, "spark.sql.legacy.ctePrecedencePolicy");
        if (hides && str_is_fold(policy, "EXCEPTION")) {
            return error_set(analyzer->err, ERR_AMBIGUOUS_NESTED_CTE, param_id("name", cte->alias.name)) ||
                   error_at(analyzer->err, cte->origin);
        }
        if (hides &&
            str_is_fold(policy, "LEGACY")) { /* which table Spark then takes depends on where the WITH stands */
            return error_unsupported(analyzer->err, "a WITH that repeats an outer name, under the LEGACY policy") ||
                   error_at(analyzer->err, cte->origin);
        }
        size_t uses = count_uses(plan, cte->alias.name) - count_uses(cte, cte->alias.name);
        inner =
            with_cte(&inner, (Cte){.name = cte->alias.name,
                                   .plan = uses > 1 && plan_is_random(table) ? as_shared(inner.arena, table) : table,
                                   .awaits_only_use = arena_copy(inner.arena, &(bool){uses == 1}, sizeof(bool))});
    }
    return resolve_relation(&inner, plan_child(plan, cte_count), relation);
}

bool resolve_check_alias_count(const Analyzer *analyzer, const Plan *alias, size_t column_count) {
    const Plan *child = plan_child(alias, 0);
    int64_t names = (int64_t)alias->alias.column_names.count;
    int64_t columns = (int64_t)column_count;
    if (names == 0 || names == columns) {
        return true;
    }
    if (child->kind == PLAN_VALUES) {
        return error_set(analyzer->err, ERR_INLINE_TABLE_COLUMN_COUNT, param_int("expectedNumCols", names),
                         param_int("actualNumCols", columns), param_int("rowIndex", 0));
    }
    if (child->kind == PLAN_TABLE_FUNCTION) {
        return error_set(analyzer->err, ERR_NUM_TABLE_VALUE_ALIASES_MISMATCH,
                         param_id("funcName", child->table_function.name), param_int("aliasesNum", names),
                         param_int("outColsNum", columns));
    }
    return error_set(analyzer->err, ERR_ASSIGNMENT_ARITY_MISMATCH, param_int("numTarget", names),
                     param_int("numExpr", columns));
}

static bool rename_columns(const Analyzer *analyzer, const Plan *alias, Relation *relation) {
    if (!resolve_check_alias_count(analyzer, alias, relation->symbols.count)) {
        return false;
    }
    ExprList renamed = {0};
    for (size_t at = 0; at < alias->alias.column_names.count; at++) {
        list_push(analyzer->arena, &renamed,
                  expr_alias(analyzer->arena, relation->symbols.items[at].value, alias->alias.column_names.items[at]));
    }
    *relation = relation_of(analyzer->arena, plan_project(analyzer->arena, relation->plan, renamed), (StrList){0});
    return true;
}

bool resolve_alias(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    if (!resolve_relation(analyzer, plan_child(plan, 0), relation)) {
        return false;
    }
    relation->symbols = symbols_visible(analyzer->arena, relation->symbols);
    if (plan->alias.column_names.count && !rename_columns(analyzer, plan, relation)) {
        return false;
    }
    StrList qualifier = names_of_one(analyzer->arena, plan->alias.name);
    for (size_t at = 0; at < relation->symbols.count; at++) {
        relation->symbols.items[at].qualifier = qualifier;
    }
    return true;
}
