/* streaming.c: following a plan down through the steps that treat each row by itself. */
#include "incremental/plan/streaming.h"

typedef struct StreamingWalk {
    Arena *arena;
    const Survey *survey;
    StrList locations; /* one for each scan, so with repeats */
    const Plan *obstacle;
} StreamingWalk;

static uint64_t size_of(const StreamingWalk *walk, const Plan *plan) {
    return survey_total(walk->survey, survey_locations_of(walk->arena, plan)).size;
}

static const Plan *streamed_side(const StreamingWalk *walk, const Plan *join) {
    const Plan *left = plan_child(join, 0), *right = plan_child(join, 1);
    switch (join->join.type) {
    case JOIN_INNER: return !join->join.is_lateral && size_of(walk, right) > size_of(walk, left) ? right : left;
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
    walk->obstacle = plan;
    switch (plan->kind) {
    case PLAN_SCAN: list_push(walk->arena, &walk->locations, plan->scan.source->location); return true;
    case PLAN_JOIN: return (side = streamed_side(walk, plan)) && collect(walk, side);
    case PLAN_RANKED_JOIN: return collect(walk, plan_child(plan, 0));
    case PLAN_VIEW:
    case PLAN_REFERENCE:
    case PLAN_PROJECT:
    case PLAN_FILTER:
    case PLAN_GENERATE:
    case PLAN_EXPAND:
    case PLAN_UNION:
        for (size_t at = 0; ok && at < plan->children.count; at++) {
            ok = collect(walk, plan_child(plan, at));
        }
        return ok;
    default: return false;
    }
}

static Str describe_obstacle(Arena *arena, const Plan *plan) {
    if (plan->kind == PLAN_JOIN) {
        return STR("a full outer join needs all rows");
    }
    const char *need = plan->children.count ? "needs all rows" : "has no files to compare";
    return arena_format(arena, "the operator %s %s", plan_label(plan), need);
}

Streaming streaming_find(Arena *arena, const Plan *plan, const Survey *survey) {
    StreamingWalk walk = {.arena = arena, .survey = survey};
    if (!collect(&walk, plan)) {
        return (Streaming){.obstacle = describe_obstacle(arena, walk.obstacle)};
    }
    names_sort(walk.locations);
    StrList all = survey_locations_by_use(arena, plan);
    size_t uses = 0;
    for (size_t at = 0; at < all.count; at++) {
        uses += names_contain(walk.locations, all.items[at]);
    }
    if (uses != walk.locations.count) {
        return (Streaming){.obstacle = STR("a join or a subquery reads the same table again")};
    }
    if (survey_shares_files(arena, survey, walk.locations, all)) {
        return (Streaming){.obstacle = STR("two of its tables share files")};
    }
    return (Streaming){.locations = walk.locations};
}
