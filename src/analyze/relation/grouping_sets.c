/* grouping_sets.c: ROLLUP, CUBE and GROUPING SETS.
 *
 * Each input row is copied once for each set, with NULL for the keys outside it and with the set's grouping id. The
 * aggregate then groups by those copies of the keys, while its functions read the input's own columns. */
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"
#include "analyze/relation/block.h"
#include "analyze/relations.h"

#include <stdlib.h>

enum { MAX_KEYS = 64, MAX_SETS = 1 << 16 };

static bool combine(const Analyzer *analyzer, KeySetList *sets, KeySetList others) {
    if (sets->count * others.count > MAX_SETS) {
        return error_limit(analyzer->err, "The number of grouping sets", MAX_SETS);
    }
    KeySetList product = {0};
    for (size_t at = 0; at < sets->count; at++) {
        for (size_t other = 0; other < others.count; other++) {
            list_push(analyzer->arena, &product, sets->items[at] | others.items[other]);
        }
    }
    *sets = product;
    return true;
}

static KeySetList only(Arena *arena, uint64_t set) {
    return (KeySetList){.items = arena_copy(arena, &set, sizeof(set)), .count = 1};
}

/* Takes the sets of one more child into those of a node. */
static bool add_child(const Analyzer *analyzer, GroupingForm form, KeySetList *sets, KeySetList child) {
    switch (form) {
    case GROUPING_SET: return combine(analyzer, sets, child);
    case GROUPING_SETS: list_append(analyzer->arena, sets, child); break;
    case GROUPING_ROLLUP: list_push(analyzer->arena, sets, sets->items[sets->count - 1] | child.items[0]); break;
    case GROUPING_CUBE: list_push(analyzer->arena, &child, 0); return combine(analyzer, sets, child);
    case GROUPING_MENTION: break;
    }
    return sets->count <= MAX_SETS || error_limit(analyzer->err, "The number of grouping sets", MAX_SETS);
}

static bool sets_of(const KeyResolver *resolver, const Expr *written, KeySetList *sets) {
    const Analyzer *analyzer = resolver->block->analyzer;
    if (written->kind != EXPR_GROUPING_SETS) {
        size_t key = resolve_grouping_key(resolver, written);
        *sets = only(analyzer->arena, (uint64_t)1 << (key % MAX_KEYS));
        return key != SIZE_MAX && (key < MAX_KEYS || error_set(analyzer->err, ERR_GROUPING_SIZE_LIMIT_EXCEEDED,
                                                               param_int("maxSize", MAX_KEYS)));
    }
    *sets = written->grouping_sets.form == GROUPING_SETS ? (KeySetList){0} : only(analyzer->arena, 0);
    for (size_t at = 0; at < written->children.count; at++) {
        KeySetList child;
        if (!sets_of(resolver, written->children.items[at], &child) ||
            !add_child(analyzer, (GroupingForm)written->grouping_sets.form, sets, child)) {
            return false;
        }
    }
    return true;
}

bool grouping_sets_among(ExprList keys) {
    for (size_t at = 0; at < keys.count; at++) {
        if (keys.items[at]->kind == EXPR_GROUPING_SETS) {
            return true;
        }
    }
    return false;
}

bool resolve_grouping_sets(const KeyResolver *resolver, ExprList written) {
    QueryBlock *block = resolver->block;
    Arena *arena = block->analyzer->arena;
    if (!sets_of(resolver, &(Expr){.kind = EXPR_GROUPING_SETS, .grouping_sets.form = GROUPING_SET, .children = written},
                 &block->sets)) {
        return false;
    }
    for (size_t at = 0; at < block->aggregation.keys.count; at++) {
        const Expr *key = block->aggregation.keys.items[at];
        list_push(arena, &block->key_copies, expr_new_column(arena, key->name, key->type, true));
    }
    block->grouping_id = expr_new_column(arena, STR("grouping_id"), type_of(TYPE_BIGINT), false);
    return true;
}

/* ---- grouping and grouping_id. ---- */

const Expr *resolve_grouping_function(const Scope *scope, const Expr *call) {
    const Analyzer *analyzer = scope->analyzer;
    bool is_id = built_in_has_rule(call, RULE_GROUPING_ID);
    if (!is_id && call->children.count != 1) {
        analyzer_fail_argument_count(analyzer, call->name, "1", call->children.count);
        return NULL;
    }
    Scope inside = *scope;
    inside.aliases = scope->results.count ? scope->results : scope->aliases;
    inside.results = (SymbolList){0};
    Expr node = {.kind = EXPR_GROUPING, .name = call->name, .type = type_of(is_id ? TYPE_BIGINT : TYPE_TINYINT)};
    if (!resolve_arguments(&inside, call->children, &node.children)) {
        return NULL;
    }
    if (!scope->aggregation || !scope->aggregation->has_sets || scope->in_aggregate) {
        error_set(analyzer->err, ERR_UNSUPPORTED_GROUPING_EXPRESSION);
        return NULL;
    }
    return expr_make(analyzer->arena, node);
}

const Expr *grouping_value(const QueryBlock *block, const Expr *call) {
    const Analyzer *analyzer = block->analyzer;
    ExprList arguments = call->children;
    size_t key_count = block->key_copies.count;
    if (call->type->id == TYPE_BIGINT) {
        bool matches = !arguments.count || arguments.count == key_count;
        for (size_t at = 0; matches && at < arguments.count; at++) {
            matches = grouping_find_key(block, arguments.items[at]) == at;
        }
        return matches || error_set(analyzer->err, ERR_GROUPING_ID_COLUMN_MISMATCH) ? block->grouping_id : NULL;
    }
    size_t key = grouping_find_key(block, arguments.items[0]);
    if (key == SIZE_MAX) {
        error_set(analyzer->err, ERR_GROUPING_COLUMN_MISMATCH, param_expr(analyzer, "grouping", arguments.items[0]));
        return NULL;
    }
    const Expr *place = make_integer(analyzer->arena, TYPE_INT, (int64_t)(key_count - 1 - key));
    return MAKE_CALL(analyzer, "getbit", block->grouping_id, place);
}

/* ---- The plan. ---- */

/* A bit for each key, the first highest, that is set where the key is outside the set. */
static int64_t grouping_id_of(uint64_t set, size_t key_count) {
    uint64_t id = 0;
    for (size_t key = 0; key < key_count; key++) {
        id = id << 1 | !(set >> key & 1);
    }
    return (int64_t)id;
}

static int compare_sets(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool has_repeated_set(Arena *arena, KeySetList sets) {
    uint64_t *sorted = arena_copy(arena, sets.items, sets.count * sizeof(uint64_t));
    qsort(sorted, sets.count, sizeof(uint64_t), compare_sets);
    for (size_t at = 1; at < sets.count; at++) {
        if (sorted[at] == sorted[at - 1]) {
            return true;
        }
    }
    return false;
}

const Plan *grouping_sets_aggregate(const QueryBlock *block) {
    Arena *arena = block->analyzer->arena;
    ExprList keys = block->aggregation.keys;
    ExprList computed = {0};
    for (size_t at = 0; at < keys.count; at++) {
        if (keys.items[at]->kind == EXPR_ALIAS) {
            list_push(arena, &computed, keys.items[at]);
        }
    }
    ExprList columns = block->key_copies;
    list_push(arena, &columns, block->grouping_id);
    bool numbered = has_repeated_set(arena, block->sets); /* so that equal sets stay apart */
    if (numbered) {
        list_push(arena, &columns, expr_new_column(arena, STR("set"), type_of(TYPE_INT), false));
    }
    ExprList copies = {0};
    for (size_t set = 0; set < block->sets.count; set++) {
        for (size_t key = 0; key < keys.count; key++) {
            list_push(arena, &copies,
                      block->sets.items[set] >> key & 1 ? expr_column_of(arena, keys.items[key])
                                                        : expr_null(arena, keys.items[key]->type));
        }
        list_push(arena, &copies, make_integer(arena, TYPE_BIGINT, grouping_id_of(block->sets.items[set], keys.count)));
        if (numbered) {
            list_push(arena, &copies, make_integer(arena, TYPE_INT, (int64_t)set));
        }
    }
    const Plan *input = select_with_aliases(arena, block->input.plan, computed);
    return plan_aggregate(arena, plan_expand(arena, input, columns, block->sets.count, copies), columns,
                          block->aggregation.aggregates);
}
