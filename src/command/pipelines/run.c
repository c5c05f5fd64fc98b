/* run.c: choosing the flows of a run, and running them in order. The events about a flow's state are Spark's. */
#include "command/pipelines/flow.h"

static bool is_materialized(const Flow *flow) { return flow->dataset->kind == DATASET_MATERIALIZED_VIEW; }

static bool check_definitions(const Pipeline *pipeline, Error *err) {
    bool has_output = false;
    for (size_t at = 0; at < pipeline->datasets.count; at++) {
        const Dataset *dataset = &pipeline->datasets.items[at];
        if (!dataset->statement.data && !dataset->frame.data) {
            return error_set(err, ERR_PIPELINE_DATASET_WITHOUT_FLOW, param_object("identifier", dataset->name));
        }
        has_output |= dataset->kind != DATASET_TEMPORARY_VIEW;
    }
    return has_output || error_set(err, ERR_PIPELINE_IS_EMPTY);
}

/* ---- Choosing. ---- */

/* Spark passes over a name that it does not know, and so leaves the view that was meant out of date. */
static bool choose_named(PipelineRun *run, DatasetNames names, bool is_full, Error *err) {
    const Pipeline *pipeline = run->pipeline;
    for (size_t at = 0; at < names.count; at++) {
        size_t position = pipeline_find(pipeline, run->command, pipeline->current, names.items[at], false);
        if (position == SIZE_MAX && semantics_is_strict(run->command->semantics)) {
            return error_set(err, ERR_PIPELINE_DATASET_NOT_FOUND, param_name("name", names.items[at]));
        }
        if (position == SIZE_MAX) {
            continue;
        }
        Flow *flow = &run->flows[position];
        if (flow->is_chosen && flow->is_full != is_full) {
            return error_set(err, ERR_PIPELINE_SELECTIONS_OVERLAP, param_object("name", flow->dataset->name));
        }
        flow->is_chosen = true;
        flow->is_full = is_full;
    }
    return true;
}

/* Persistent views are replaced in every run. A materialized view that a chosen flow reads is left as it is, unless it
 * does not exist yet. */
static void choose_the_rest(PipelineRun *run) {
    const RunRequest *request = run->request;
    bool chooses_all = request->is_full || (!request->refreshed.count && !request->fully_refreshed.count);
    for (size_t at = run->order.count; at-- > 0;) {
        Flow *flow = run->order.items[at];
        flow->is_chosen |= chooses_all || flow->dataset->kind == DATASET_VIEW;
        flow->is_full |= request->is_full;
        for (size_t input = 0; flow->is_chosen && input < flow->inputs.count; input++) {
            flow->inputs.items[input]->is_chosen |= !flow->inputs.items[input]->has_table;
        }
    }
}

static bool report_choice(const PipelineRun *run, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < run->order.count; at++) {
        const Flow *flow = run->order.items[at];
        const char *label = flow->dataset->label.data;
        if (is_materialized(flow)) {
            ok = flow->is_chosen ? flow_report(run, err, "Flow %s is QUEUED.", label)
                                 : flow_report(run, err, "Flow '%s' is EXCLUDED.", label);
        }
    }
    return ok;
}

/* ---- Running. ---- */

static bool lacks_an_input(const Flow *flow) {
    for (size_t at = 0; at < flow->inputs.count; at++) {
        FlowState state = flow->inputs.items[at]->state;
        if (state == FLOW_FAILED || state == FLOW_SKIPPED) {
            return true;
        }
    }
    return false;
}

static bool report_start(const PipelineRun *run, const char *label, Error *err) {
    return flow_report(run, err, "Flow %s is PLANNING.", label) &&
           flow_report(run, err, "Flow %s is STARTING.", label) && flow_report(run, err, "Flow %s is RUNNING.", label);
}

static bool report_completion(const PipelineRun *run, const char *label, Error *err) {
    ReuseList reuse = session_reuse(run->command->session);
    for (size_t at = 0; at < reuse.count; at++) {
        if (!flow_report(run, err, "%s", reuse_line(run->command->arena, reuse.items[at], REUSE_DONE).data)) {
            return false;
        }
    }
    return flow_report(run, err, "Flow %s has COMPLETED.", label);
}

static bool run_flow(PipelineRun *run, Flow *flow, Error *err) {
    const char *label = flow->dataset->label.data;
    bool is_temporary = flow->dataset->kind == DATASET_TEMPORARY_VIEW;
    if (lacks_an_input(flow)) {
        flow->state = FLOW_SKIPPED;
        return is_temporary || flow_report(run, err, "Flow '%s' SKIPPED due to upstream failure(s).", label);
    }
    if (is_materialized(flow) && !report_start(run, label, err)) {
        return false;
    }
    Error cause;
    if (!is_temporary && !flow_write(run, flow, &cause)) {
        return flow_fail(run, flow, arena_format(run->command->arena, "Flow '%s' has FAILED.", label), &cause, err);
    }
    flow->state = FLOW_COMPLETED;
    return !is_materialized(flow) || report_completion(run, label, err);
}

static bool run_flows(PipelineRun *run, Error *err) {
    choose_the_rest(run);
    if (!report_choice(run, err)) {
        return false;
    }
    for (size_t at = 0; at < run->order.count; at++) {
        run->order.items[at]->plan = NULL; /* from now on the catalog has the real thing */
    }
    for (size_t at = 0; at < run->order.count; at++) {
        Flow *flow = run->order.items[at];
        if (flow->is_chosen && !run_flow(run, flow, err)) {
            return false;
        }
    }
    if (run->failure.condition != ERR_NONE) {
        *err = run->failure;
        return false;
    }
    return true;
}

bool pipeline_run(const Pipeline *pipeline, Command *command, const RunRequest *request, bool *has_started,
                  Error *err) {
    PipelineRun run = {.pipeline = pipeline,
                       .request = request,
                       .command = command,
                       .flows = ARENA_ARRAY(command->arena, Flow, pipeline->datasets.count)};
    for (size_t at = 0; at < pipeline->datasets.count; at++) {
        run.flows[at].dataset = &pipeline->datasets.items[at];
    }
    *has_started = false;
    if (!check_definitions(pipeline, err) || !choose_named(&run, request->refreshed, false, err) ||
        !choose_named(&run, request->fully_refreshed, true, err) || !flow_check_all(&run, err)) {
        return false;
    }
    *has_started = true;
    return (request->is_dry || run_flows(&run, err)) && flow_report(&run, err, "Run is COMPLETED.");
}
