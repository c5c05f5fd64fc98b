/* sharing.c: computes once the aggregates that occur several times in a statement, as when it reads a CTE twice. */
#include "optimize/rewrites.h"

/* Each candidate is compared with all earlier ones. */
enum { MAX_CANDIDATES = 500 };

typedef struct RepeatedPlan {
    const Plan *plan;
    size_t uses;
    const Plan *shared; /* the first use, once it is made */
} RepeatedPlan;

typedef struct Sharing {
    Arena *arena;
    Arena *scratch;
    LIST_OF(RepeatedPlan) candidates;
    bool counting;
} Sharing;

static RepeatedPlan *find_candidate(Sharing *sharing, const Plan *plan) {
    for (size_t at = 0; at < sharing->candidates.count; at++) {
        RepeatedPlan *candidate = &sharing->candidates.items[at];
        arena_reset(sharing->scratch);
        if (candidate->plan->height == plan->height && plan_same_result(sharing->scratch, candidate->plan, plan)) {
            return candidate;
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
    RepeatedPlan *candidate = is_worth_it ? find_candidate(sharing, plan) : NULL;
    if (candidate && sharing->counting) {
        candidate->uses++;
        return plan;
    }
    if (candidate && candidate->uses > 1) {
        return use_of(sharing, candidate, plan, err);
    }
    if (is_worth_it && sharing->counting && sharing->candidates.count < MAX_CANDIDATES) {
        list_push(sharing->arena, &sharing->candidates, (RepeatedPlan){.plan = plan, .uses = 1});
    }
    return visit_parts(plan, sharing, err);
}

const Plan *rewrite_share_subplans(Optimizer *optimizer, const Plan *plan) {
    Sharing sharing = {.arena = optimizer->arena, .scratch = arena_child(optimizer->arena), .counting = true};
    visit(plan, &sharing, NULL);
    sharing.counting = false;
    plan = sharing.candidates.count ? visit(plan, &sharing, NULL) : plan;
    arena_free(sharing.scratch);
    return plan;
}
