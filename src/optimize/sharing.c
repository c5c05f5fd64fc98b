/* sharing.c: computes once the aggregates that occur several times in a statement, as when it reads a CTE twice. */
#include "optimize/sharing.h"

#include "base/hash.h"
#include "optimize/rewrites.h"

/* Each candidate is compared with all earlier ones. */
enum { MAX_CANDIDATES = 500 };

typedef struct RepeatedPlan {
    const Plan *plan;
    uint64_t signature;
    size_t uses;
    const Plan *shared; /* the first use, once it is made */
} RepeatedPlan;

typedef struct Sharing {
    Arena *arena;
    Arena *scratch;
    LIST_OF(RepeatedPlan) candidates;
    bool counting;
    NodeMap counted; /* the ids of the plans that were shared already */
} Sharing;

static bool add_literal(const Expr *expr, void *signature) {
    if (expr->kind == EXPR_LITERAL) {
        uint64_t hash = hash_integer(expr_hash(expr));
        *(uint64_t *)signature |= (uint64_t)1 << (hash >> 58) | (uint64_t)1 << (hash >> 52 & 63);
    }
    return false;
}

static bool add_literals(const Plan *plan, void *signature) {
    return plan_any_expression(plan, add_literal, signature);
}

uint64_t sharing_signature(const Plan *plan) {
    uint64_t signature = 0;
    plan_any(plan, add_literals, &signature);
    return signature;
}

static RepeatedPlan *find_candidate(Sharing *sharing, const Plan *plan, uint64_t signature) {
    for (size_t at = 0; at < sharing->candidates.count; at++) {
        RepeatedPlan *candidate = &sharing->candidates.items[at];
        if (candidate->plan->height == plan->height && candidate->signature == signature) {
            arena_reset(sharing->scratch);
            if (plan_same_result(sharing->scratch, candidate->plan, plan)) {
                return candidate;
            }
        }
    }
    return NULL;
}

static const Plan *visit(const Plan *plan, void *context, Error *err);

static const Plan *visit_parts(const Plan *plan, Sharing *sharing, Error *err) {
    return plan_map_subqueries(sharing->arena, plan_map_children(sharing->arena, plan, visit, sharing, err), visit,
                               sharing, err);
}

static const Plan *use_of(Sharing *sharing, RepeatedPlan *candidate, const Plan *plan, Error *err) {
    Arena *arena = sharing->arena;
    if (!candidate->shared) {
        const Plan *body = plan_duplicate(arena, visit_parts(plan, sharing, err));
        candidate->shared = plan_make(arena, (Plan){.kind = PLAN_SHARED,
                                                    .children = PLAN_LIST(arena, body),
                                                    .shared.id = column_id_new(),
                                                    .estimated_rows = plan->estimated_rows});
    }
    Plan node = *candidate->shared;
    node.columns = node.output = plan->output;
    return plan_make(arena, node);
}

/* The parts of a repeat are not counted, since they will not run. */
static const Plan *visit(const Plan *plan, void *context, Error *err) {
    Sharing *sharing = context;
    bool is_worth_it = plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_WINDOW;
    if (plan->kind == PLAN_SHARED && sharing->counting) {
        if (node_map_get_by_number(&sharing->counted, plan->shared.id)) {
            return plan;
        }
        node_map_put_by_number(&sharing->counted, plan->shared.id, sharing);
    }
    uint64_t signature = is_worth_it && !plan_is_large(plan) ? sharing_signature(plan) : 0;
    RepeatedPlan *candidate = is_worth_it ? find_candidate(sharing, plan, signature) : NULL;
    if (candidate && sharing->counting) {
        candidate->uses++;
        return plan;
    }
    if (candidate && candidate->uses > 1) {
        return use_of(sharing, candidate, plan, err);
    }
    if (is_worth_it && sharing->counting && sharing->candidates.count < MAX_CANDIDATES) {
        list_push(sharing->arena, &sharing->candidates,
                  (RepeatedPlan){.plan = plan, .signature = signature, .uses = 1});
    }
    return visit_parts(plan, sharing, err);
}

const Plan *rewrite_share_subplans(Optimizer *optimizer, const Plan *plan) {
    Sharing sharing = {.arena = optimizer->arena,
                       .scratch = arena_child(optimizer->arena),
                       .counting = true,
                       .counted = {.arena = optimizer->arena}};
    visit(plan, &sharing, NULL);
    sharing.counting = false;
    plan = sharing.candidates.count ? visit(plan, &sharing, NULL) : plan;
    arena_free(sharing.scratch);
    return plan;
}
