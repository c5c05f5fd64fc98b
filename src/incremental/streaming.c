/* streaming.c: following a plan down through the steps that treat each row by itself. */
#include "incremental/streaming.h"

/* Each use of a shared subplan must be followed. A plan with more operators than this is filled whole. */
enum { MAX_FOLLOWED_SIZE = 100000 };

typedef struct StreamingWalk {
    Arena *arena;
    Weigher weigher;
    StrList locations; /* one for each scan, so with repeats */
    uint64_t total;
} StreamingWalk;

static bool add_weight(const Plan *plan, void *context) {
    StreamingWalk *walk = context;
    walk->total +=
        plan->kind == PLAN_SCAN ? walk->weigher.weigh(walk->weigher.context, plan->scan.source->location) : 0;
    return false;
}

static uint64_t weight_of(StreamingWalk *walk, const Plan *plan) {
    walk->total = 0;
    plan_any(plan, add_weight, walk);
    return walk->total;
}

static const Plan *streamed_side(StreamingWalk *walk, const Plan *join) {
    const Plan *left = plan_child(join, 0), *right = plan_child(join, 1);
    switch (join->join.type) {
    case JOIN_INNER: return !join->join.is_lateral && weight_of(walk, right) > weight_of(walk, left) ? right : left;
    case JOIN_LEFT_OUTER:
    case JOIN_LEFT_SEMI:
    case JOIN_LEFT_ANTI: return left;
    case JOIN_RIGHT_OUTER: return right;
    default: return NULL;
    }
}

static bool collect(StreamingWalk *walk, const Plan *plan) {
    const Plan *side;
    bool ok = true;
    switch (plan->kind) {
    case PLAN_SCAN: list_push(walk->arena, &walk->locations, plan->scan.source->location); return true;
    case PLAN_JOIN: return (side = streamed_side(walk, plan)) && collect(walk, side);
    case PLAN_RANKED_JOIN: return collect(walk, plan_child(plan, 0));
    case PLAN_VIEW:
    case PLAN_PROJECT:
    case PLAN_FILTER:
    case PLAN_GENERATE:
    case PLAN_UNION:
        for (size_t at = 0; ok && at < plan->children.count; at++) {
            ok = collect(walk, plan_child(plan, at));
        }
        return ok;
    default: return false;
    }
}

static bool count_scans(const Plan *plan, void *context) {
    StreamingWalk *walk = context;
    bool listed = false;
    for (size_t at = 0; plan->kind == PLAN_SCAN && at < walk->locations.count; at++) {
        listed |= str_equal(walk->locations.items[at], plan_source(plan)->location);
    }
    walk->total += listed;
    return false;
}

StrList streaming_locations(Arena *arena, const Plan *plan, Weigher weigher) {
    if (plan->tree_size > MAX_FOLLOWED_SIZE) {
        return (StrList){0};
    }
    plan = plan_write_out(arena, plan);
    StreamingWalk walk = {.arena = arena, .weigher = weigher};
    if (plan_is_random(plan) || !collect(&walk, plan)) {
        return (StrList){0};
    }
    /* A location that is also read elsewhere in the plan is needed whole. */
    walk.total = 0;
    plan_any(plan, count_scans, &walk);
    return walk.total == walk.locations.count ? walk.locations : (StrList){0};
}
