/* observers.c: rows that must be kept are marked by a view with an identity of its own. */
#include "connect/observers.h"

#include "base/hash.h"
#include "plan/identity.h"
#include "session/query.h"

static bool runs_python(const Expr *expr, UNUSED void *context) { return expr_is_python_call(expr); }

static bool depends_on_order(const Plan *plan, UNUSED void *context) {
    return plan->kind == PLAN_LIMIT || plan->kind == PLAN_AGGREGATE || plan->kind == PLAN_WINDOW ||
           plan->kind == PLAN_SCRIPT || plan_any_expression(plan, runs_python, NULL);
}

bool frame_observe(Translation *translation, const Wire__Relation *message) {
    Arena *arena = translation->arena;
    const Wire__Observe *observe = message->observe;
    const FrameInput *input = translation_read_input(translation, observe->input);
    if (!input) {
        return false;
    }
    Relation rows = input->relation;
    Observer observer = {.name = wire_str(arena, observe->name),
                         .plan_id = message->common ? message->common->plan_id : -1};
    observer.rows = rows.plan->identity;
    observer.was_sent = ARENA_NEW(arena, bool);
    if (plan_is_random(rows.plan) || plan_any(rows.plan, depends_on_order, NULL)) {
        observer.kept = rows.plan = unresolved_over(translation, rows.plan,
                                                    (Plan){.kind = PLAN_VIEW,
                                                           .output = rows.plan->output,
                                                           .view.name = names_of_one(arena, STR("observed")),
                                                           .view.id = hash_integer(column_id_new())});
    }
    Plan metrics = {.kind = PLAN_SELECT,
                    .select.having = expr_boolean(arena, true),
                    .select.items = translate_expressions(translation, observe->metrics, observe->n_metrics)};
    if (!translation_analyze(translation, unresolved_over(translation, unresolved_leaf(translation, rows), metrics))) {
        return false;
    }
    observer.metrics = frame_plan(arena, translation->frame);
    list_push(arena, &translation->frame->observers, observer);
    translation->frame->relation = rows;
    return true;
}

/* ---- Keeping rows. ---- */

static const Plan *find_kept(const Translation *request, uint64_t identity) {
    for (size_t at = 0; at < request->observed.count; at++) {
        if (request->observed.items[at]->stored.id == identity) {
            return request->observed.items[at];
        }
    }
    return NULL;
}

/* What a cache holds is left as it is, or the cache would no longer be found. */
static const Plan *read_kept(const Plan *plan, void *context, Error *err) {
    const Translation *request = context;
    Arena *arena = request->arena;
    const Plan *kept = plan->kind == PLAN_VIEW ? find_kept(request, plan->view.id) : NULL;
    if (kept) {
        return plan_make(arena, (Plan){.kind = PLAN_STORED,
                                       .output = plan->output,
                                       .columns = plan->output,
                                       .stored.handle = plan_handle(kept)});
    }
    const Plan *changed = plan_map_inputs(arena, plan, read_kept, context, err);
    return changed != plan && cache_holds(request->command.session->engine->cache, arena, plan, NULL) ? plan : changed;
}

static bool is_observed(const Plan *plan, void *context) {
    const Observer *observer = context;
    if (observer->kept) {
        return plan->kind == PLAN_VIEW && plan->view.id == observer->kept->view.id;
    }
    return plan->identity == observer->rows;
}

/* Whether `plan` computes the observed rows, instead of reading a cache that was made from them. */
static bool computes_observed(const Translation *request, const Plan *plan, const Observer *observer) {
    Error met_again_later;
    ReadSnapshot reading = command_read_snapshot(request->request);
    const Plan *uncached = cache_use(request->command.session->engine->cache, &reading, plan, false, &met_again_later);
    bool computes = !uncached || plan_any(uncached, is_observed, (void *)observer);
    arena_free(reading.arena);
    return computes;
}

const Plan *observers_apply(Translation *translation, const Frame *frame, const Plan *plan) {
    Translation *request = translation;
    while (request->parent) {
        request = request->parent;
    }
    for (size_t at = 0; at < frame->observers.count; at++) {
        const Plan *view = frame->observers.items[at].kept;
        if (!view || find_kept(request, view->view.id) ||
            !computes_observed(request, plan, &frame->observers.items[at])) {
            continue;
        }
        const Plan *rows =
            query_materialize(request->request, STR("observed"), read_kept(view, request, NULL), request->err);
        if (!rows) {
            return NULL;
        }
        Plan kept = *rows;
        kept.stored.id = view->view.id;
        list_push(request->arena, &request->observed, plan_make(request->arena, kept));
    }
    return request->observed.count ? read_kept(plan, request, NULL) : plan;
}

/* ---- Sending metrics. ---- */

static Wire__Observation *observation_of(Translation *request, const Observer *observer, const Plan *metrics) {
    Arena *arena = request->arena;
    Batch row;
    if (!translation_collect(request, metrics, &row)) {
        return NULL;
    }
    Wire__Observation *observation = WIRE_NEW(arena, observation);
    observation->name = wire_text(arena, observer->name);
    observation->plan_id = observer->plan_id;
    observation->n_keys = observation->n_values = row.column_count;
    observation->keys = ARENA_ARRAY(arena, char *, row.column_count);
    observation->values = ARENA_ARRAY(arena, Wire__Literal *, row.column_count);
    for (size_t at = 0; at < row.column_count; at++) {
        observation->keys[at] = wire_text(arena, observer->metrics->output.items[at]->name);
        observation->values[at] = wire_literal(arena, row.columns[at], 0);
        if (!observation->values[at]) {
            error_unsupported(request->err, "an observed metric of type %s",
                              type_sql(arena, row.columns[at]->type).data);
            return NULL;
        }
    }
    return observation;
}

bool observers_respond(ServerOperation *operation, Translation *request, const Frame *frame) {
    for (size_t at = 0; at < frame->observers.count; at++) {
        const Observer *observer = &frame->observers.items[at];
        if (*observer->was_sent && !computes_observed(request, frame->relation.plan, observer)) {
            continue;
        }
        const Plan *metrics = observers_apply(request, frame, observer->metrics);
        Wire__Observation *observation = metrics ? observation_of(request, observer, metrics) : NULL;
        Wire__ExecuteResponse *response = WIRE_NEW(request->arena, execute_response);
        response->observations = &observation;
        response->n_observations = 1;
        if (!observation || !operation_respond(operation, response, request->err)) {
            return false;
        }
        *observer->was_sent = true;
    }
    return true;
}
