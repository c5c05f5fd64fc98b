/* observers.c: rows that must be kept are marked by a view with an identity of its own. */
#include "dataframe/observers.h"

#include "analyze/relations.h"
#include "base/hash.h"
#include "dataframe/unresolved.h"
#include "plan/identity.h"
#include "session/query.h"

static bool runs_python(const Expr *expr, UNUSED void *context) { return expr_is_python_call(expr); }

static bool depends_on_order(const Plan *plan, UNUSED void *context) {
    return plan->kind == PLAN_LIMIT || plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_WINDOW ||
           plan->kind == PLAN_SCRIPT || plan_any_expression(plan, runs_python, NULL);
}

bool observers_add(FrameBuilder *builder, Str name, int64_t plan_id, ExprList metrics) {
    Arena *arena = builder->arena;
    Relation rows = frame_builder_input(builder, 0)->relation;
    Observer observer = {
        .name = name, .plan_id = plan_id, .rows = rows.plan->identity, .was_sent = ARENA_NEW(arena, bool)};
    if (plan_is_random(rows.plan) || plan_any(rows.plan, depends_on_order, NULL)) {
        Plan view = {.kind = PLAN_VIEW,
                     .output = rows.plan->output,
                     .view.name = names_of_one(arena, STR("observed")),
                     .view.id = hash_integer(column_id_new())};
        observer.kept = rows.plan = unresolved_over(builder, rows.plan, view);
    }
    Plan select = {.kind = PLAN_SELECT, .select.having = expr_boolean(arena, true), .select.items = metrics};
    if (!frame_builder_analyze_over(builder, rows, select)) {
        return false;
    }
    observer.metrics = frame_plan(arena, builder->frame);
    list_push(arena, &builder->frame->observers, observer);
    builder->frame->relation = rows;
    return true;
}

/* ---- Keeping rows. ---- */

static const Plan *find_kept(const FrameBuilder *request, uint64_t identity) {
    for (size_t at = 0; at < request->observed.count; at++) {
        if (request->observed.items[at]->stored.id == identity) {
            return request->observed.items[at];
        }
    }
    return NULL;
}

typedef struct KeptRewrite {
    const FrameBuilder *request;
    PlanMemo memo;
} KeptRewrite;

/* What a cache holds is left as it is, or the cache would no longer be found. */
static const Plan *rewrite_to_kept(const Plan *plan, void *context, Error *err) {
    KeptRewrite *walk = context;
    const FrameBuilder *request = walk->request;
    Arena *arena = request->arena;
    const Plan *kept = plan->kind == PLAN_VIEW ? find_kept(request, plan->view.id) : NULL;
    if (kept) {
        return plan_make(arena, (Plan){.kind = PLAN_STORED,
                                       .output = plan->output,
                                       .columns = plan->output,
                                       .stored.handle = plan_handle(kept)});
    }
    const Plan *changed = plan_rewrite_inputs(&walk->memo, plan, rewrite_to_kept, walk, err);
    return changed != plan && cache_holds(request->command.session->engine->cache, arena, plan, NULL) ? plan : changed;
}

static const Plan *read_kept(const Plan *plan, const FrameBuilder *request) {
    return rewrite_to_kept(plan, &(KeptRewrite){.request = request, .memo = {.arena = request->arena}}, NULL);
}

static bool is_observed(const Plan *plan, void *context) {
    const Observer *observer = context;
    if (observer->kept) {
        return plan->kind == PLAN_VIEW && plan->view.id == observer->kept->view.id;
    }
    return plan->identity == observer->rows;
}

/* Whether `plan` computes the observed rows, instead of reading a cache that was made from them. */
static bool computes_observed(const FrameBuilder *request, const Plan *plan, const Observer *observer) {
    Error met_again_later;
    ReadSnapshot reading = command_read_snapshot(request->request);
    const Plan *uncached = cache_use(request->command.session->engine->cache, &reading, plan, false, &met_again_later);
    bool computes = !uncached || plan_any(uncached, is_observed, (void *)observer);
    arena_free(reading.arena);
    return computes;
}

const Plan *observers_apply(FrameBuilder *builder, const Frame *frame, const Plan *plan) {
    FrameBuilder *request = builder;
    while (request->parent) {
        request = request->parent;
    }
    for (size_t at = 0; at < frame->observers.count; at++) {
        const Plan *view = frame->observers.items[at].kept;
        if (!view || find_kept(request, view->view.id) ||
            !computes_observed(request, plan, &frame->observers.items[at])) {
            continue;
        }
        const Plan *rows = query_materialize(request->request, STR("observed"), read_kept(view, request), request->err);
        if (!rows) {
            return NULL;
        }
        Plan kept = *rows;
        kept.stored.id = view->view.id;
        list_push(request->arena, &request->observed, plan_make(request->arena, kept));
    }
    return request->observed.count ? read_kept(plan, request) : plan;
}

bool observers_report(FrameBuilder *request, const Frame *frame, MetricsCallback *receive, void *context) {
    for (size_t at = 0; at < frame->observers.count; at++) {
        const Observer *observer = &frame->observers.items[at];
        if (*observer->was_sent && !computes_observed(request, frame->relation.plan, observer)) {
            continue;
        }
        const Plan *metrics = observers_apply(request, frame, observer->metrics);
        Batch row;
        if (!metrics || !frame_builder_collect(request, metrics, &row) ||
            !receive(context, observer, &row, request->err)) {
            return false;
        }
        *observer->was_sent = true;
    }
    return true;
}
