/* identity.c: an identity is a hash whose two lowest bits tell its kind. */
#include "plan/identity.h"

#include "base/hash.h"

enum { OF_FRAME = 1, OF_TABLE = 2, KIND_BITS = 2 };

uint64_t identity_of_frame(uint64_t seed) { return hash_integer(seed) << KIND_BITS | OF_FRAME; }

uint64_t identity_of_table(Arena *scratch, const Source *defined) {
    Source source = *defined;
    source.semantics = (Semantics){.zone = zone_utc()};
    Buffer bytes = {.arena = scratch};
    source_encode(&source, &bytes);
    return hash_bytes(bytes.data, bytes.size) << KIND_BITS | OF_TABLE;
}

bool plan_is_frame(const Plan *plan) { return plan->identity & OF_FRAME; }
bool plan_is_table(const Plan *plan) { return plan->identity & OF_TABLE; }

const Plan *plan_with_identity(Arena *arena, const Plan *plan, uint64_t identity) {
    if (plan->identity == identity) {
        return plan;
    }
    Plan *copy = arena_copy(arena, plan, sizeof(*plan));
    copy->identity = identity;
    copy->serial = plan_new_serial(copy);
    return copy;
}

const Plan *plan_map_inputs(Arena *arena, const Plan *plan, PlanRewrite *rewrite, void *context, Error *err) {
    const Plan *mapped = plan_map_children(arena, plan, rewrite, context, err);
    mapped = mapped ? plan_map_subqueries(arena, mapped, rewrite, context, err) : NULL;
    return mapped ? plan_with_identity(arena, mapped, plan->identity) : NULL;
}

/* A projection that a user asks for is a DataFrame itself, or reads a view. */
static bool hides_columns(const Plan *plan) {
    bool hides = plan->kind == PLAN_PROJECT && !plan->identity && plan_is_frame(plan_child(plan, 0));
    for (size_t at = 0; hides && at < plan->project.items.count; at++) {
        hides = plan->project.items.items[at]->kind == EXPR_COLUMN;
    }
    return hides;
}

const Plan *plan_frame_below(const Plan *plan) {
    const Plan *body = plan->kind == PLAN_VIEW ? plan_child(plan, 0) : plan;
    body = body->kind == PLAN_REFERENCE && !body->identity ? plan_child(body, 0) : body;
    body = hides_columns(body) ? plan_child(body, 0) : body;
    return body != plan && plan_is_frame(body) ? plan_frame_below(body) : plan;
}
