/* matching.c: whether a part of a plan names a cache, or has the same plan as one. */
#include "base/hash.h"
#include "cache/entry.h"
#include "plan/clock.h"

/* ---- Views, whose text is resolved again at each use. ---- */

static void hash_expression(const Expr *expr, uint64_t *hash) {
    size_t count = expr->children.count;
    if (expr_function(expr)) {
        *hash = hash_combine(*hash, hash_bytes(expr_function(expr)->name, strlen(expr_function(expr)->name)));
        count -= count && expr_function(expr)->flags & FUNCTION_TAKES_SEED;
    }
    if (expr->kind == EXPR_LITERAL && !expr_is_clock(expr)) {
        *hash = hash_combine(*hash, expr_hash(expr));
    }
    for (size_t at = 0; at < count; at++) {
        hash_expression(expr->children.items[at], hash);
    }
}

typedef struct DefinitionHash {
    Arena *scratch;
    uint64_t hash;
} DefinitionHash;

static const Expr *add_expression(const Expr *expr, void *context, UNUSED Error *err) {
    hash_expression(expr, &((DefinitionHash *)context)->hash);
    return expr;
}

static uint64_t hash_path(Arena *scratch, const Plan *scan) {
    Buffer bytes = {.arena = scratch};
    buffer_put_str(&bytes, scan->scan.source->location);
    type_encode(expr_schema(scratch, scan->output), &bytes);
    return hash_bytes(bytes.data, bytes.size);
}

static bool add_node(const Plan *plan, void *context) {
    DefinitionHash *definition = context;
    uint64_t input = 0;
    if (plan->kind == PLAN_SCAN) {
        input = plan_is_table(plan) ? plan->identity : hash_path(definition->scratch, plan);
    } else if (plan->kind == PLAN_VIEW) {
        input = plan->view.id;
    } else if (plan->kind == PLAN_STORED) {
        input = plan->stored.id;
    } else if (plan->kind == PLAN_LIMIT) {
        input = hash_combine((uint64_t)plan->limit.count, (uint64_t)plan->limit.offset);
    } else if (plan->kind == PLAN_RANGE) {
        input = hash_combine((uint64_t)plan->range.start, (uint64_t)plan->range.end);
    }
    definition->hash = hash_combine(definition->hash, input);
    Error never;
    return plan->kind != PLAN_LOCAL &&
           !plan_map_expressions(definition->scratch, plan, add_expression, definition, &never);
}

/* What the names in a view's text stood for: tables, views, paths, variables and functions. It leaves out the session's
 * settings, the clock and the random seeds, which differ from use to use and which a cache is meant to hold still. */
static uint64_t hash_definition(Arena *scratch, const Plan *view) {
    DefinitionHash definition = {.scratch = scratch};
    plan_any(view, add_node, &definition);
    return definition.hash;
}

static bool is_same_view(const Caches *caches, const Plan *a, const Plan *b) {
    if (a->kind != PLAN_VIEW || b->kind != PLAN_VIEW || a->view.id != b->view.id) {
        return false;
    }
    Arena *scratch = arena_child(caches->arena);
    bool same = type_equal(expr_schema(scratch, a->output), expr_schema(scratch, b->output)) &&
                hash_definition(scratch, a) == hash_definition(scratch, b);
    arena_free(scratch);
    return same;
}

/* ---- Names and equal plans. ---- */

bool identities_contain(Identities identities, uint64_t identity) {
    for (size_t at = 0; at < identities.count; at++) {
        if (identities.items[at] == identity) {
            return true;
        }
    }
    return false;
}

bool cached_plan_is_named(const Caches *caches, const CachedPlan *cached, const Plan *plan) {
    if (plan_handle(plan) == &cached->entry->placeholder) {
        return true;
    }
    if (identities_contain(cached->identities, plan->identity)) {
        return !plan_is_table(plan) || plan->kind == cached->entry->plan->kind;
    }
    if (cached_plan_is_plain(cached)) {
        return is_same_view(caches, cached->plan, plan);
    }
    return plan->kind == PLAN_VIEW && identities_contain(cached->identities, plan->view.id);
}

bool cached_plan_stands_for(const Caches *caches, const CachedPlan *cached, const Plan *plan) {
    return plan->output.count == cached->entry->plan->output.count && cached_plan_is_named(caches, cached, plan);
}

bool cached_plan_is_equal(const Caches *caches, const CachedPlan *cached, const Plan *plan) {
    if (!cached_plan_is_plain(cached) || plan->output.count != cached->plan->output.count) {
        return false;
    }
    Arena *scratch = arena_child(caches->arena);
    bool is_equal = plan_same_result(scratch, cached->plan, plan);
    arena_free(scratch);
    return is_equal;
}

bool cached_plan_matches(const Caches *caches, const CachedPlan *cached, const Plan *plan) {
    return cached_plan_stands_for(caches, cached, plan) || cached_plan_is_equal(caches, cached, plan);
}

typedef struct MatchSearch {
    const Caches *caches;
    const CachedPlan *wanted;
} MatchSearch;

static bool is_wanted(const Plan *plan, void *context) {
    const MatchSearch *search = context;
    return cached_plan_matches(search->caches, search->wanted, plan);
}

bool cached_plan_depends_on(const Caches *caches, const CachedPlan *cached, const CachedPlan *other) {
    return cached != other && plan_any(cached->plan, is_wanted, &(MatchSearch){.caches = caches, .wanted = other});
}

/* ---- Files. ---- */

static bool list_versions(ReadSnapshot *read_snapshot, Arena *arena, const Plan *plan, SurveyPurpose purpose,
                          FileVersions *versions) {
    Error ignored;
    const Survey *survey = survey_plan(read_snapshot, arena, plan, purpose, &ignored);
    if (survey) {
        *versions = survey_versions(arena, survey, (Str){0});
    }
    return survey;
}

/* A failure to list is left for the query itself to meet. */
bool cached_plan_has_files_of(const Caches *caches, ReadSnapshot *read_snapshot, const CachedPlan *cached,
                              const Plan *plan, bool follows) {
    Error ignored;
    bool is_current;
    if (!plan_contains_kind(plan, PLAN_SCAN)) {
        return true;
    }
    EntryState state = entry_state(caches->cache, read_snapshot->arena, cached->entry);
    if (!cached_plan_is_current(read_snapshot, cached, &state, follows, &is_current, &ignored)) {
        return false;
    }
    if (!is_current && !plan_has_pinned_source(plan) && !plan_has_pinned_source(cached->plan)) {
        return true; /* it will be filled from the very files that the query would list */
    }
    Arena *scratch = arena_child(read_snapshot->arena);
    FileVersions own = is_current ? state.materialization->versions : (FileVersions){0};
    FileVersions wanted;
    SurveyPurpose purpose = follows ? SURVEY_TO_COMPARE : entry_next_files(&state);
    bool has_own = is_current ? !state.materialization->is_behind
                              : list_versions(read_snapshot, scratch, cached->plan, purpose, &own);
    bool has_files = has_own && list_versions(read_snapshot, scratch, plan, SURVEY_TO_COMPARE, &wanted) &&
                     versions_equal(own, wanted);
    arena_free(scratch);
    return has_files;
}
