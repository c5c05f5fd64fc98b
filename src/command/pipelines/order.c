/* order.c: checking flows until each has been checked after its inputs, and finding the cycle if some cannot be.
 *
 * A flow that names a dataset which is not checked yet waits for it, and then goes to the back of the queue. */
#include "command/pipelines/flow.h"

static bool skip_unresolved(PipelineRun *run, Flow *flow, Error *err) {
    flow->state = FLOW_SKIPPED;
    return flow_report(run, err, "Failed to resolve flow due to upstream failure: '%s'.\nError: It reads '%s'.",
                       flow->dataset->label.data, flow->awaited->dataset->label.data);
}

/* Leaves it FLOW_UNCHECKED if it must wait. */
static bool attempt(PipelineRun *run, Flow *flow, Error *err) {
    Arena *arena = run->command->arena;
    Error cause;
    if (flow_check(run, flow, &cause)) {
        flow->state = FLOW_CHECKED;
        list_push(arena, &run->order, flow);
        return true;
    }
    if (!flow->awaited) {
        Str heading = arena_format(arena, "Failed to resolve flow: '%s'.", flow->dataset->label.data);
        return flow_fail(run, flow, heading, &cause, err);
    }
    if (flow->awaited->state != FLOW_UNCHECKED) {
        return skip_unresolved(run, flow, err);
    }
    list_push(arena, &flow->awaited->waiters, flow);
    return true;
}

/* Every flow that is left waits for another that is left, so as many steps as there are flows end on a cycle. */
static bool refuse_cycle(const PipelineRun *run, const Flow *left, Error *err) {
    const Flow *start = left;
    for (size_t step = 0; step < run->pipeline->datasets.count; step++) {
        start = start->awaited;
    }
    Arena *arena = run->command->arena;
    Buffer path = {.arena = arena};
    buffer_append(&path, name_text(arena, start->dataset->name));
    const Flow *flow = start;
    do {
        const char *link = flow == start ? " reads " : ", which reads ";
        flow = flow->awaited;
        buffer_format(&path, "%s%s", link, name_text(arena, flow->dataset->name).data);
    } while (flow != start);
    return error_set(err, ERR_PIPELINE_CYCLE, param_str("path", buffer_str(&path)));
}

bool flow_check_all(PipelineRun *run, Error *err) {
    Arena *arena = run->command->arena;
    size_t count = run->pipeline->datasets.count;
    FlowList queue = {0};
    for (size_t at = 0; at < count; at++) {
        list_push(arena, &queue, &run->flows[at]);
    }
    for (size_t at = 0; at < queue.count; at++) {
        Flow *flow = queue.items[at];
        if (!attempt(run, flow, err) || !arena_check(arena, err)) {
            return false;
        }
        if (flow->state != FLOW_UNCHECKED) {
            list_append(arena, &queue, flow->waiters);
        }
    }
    if (run->failure.condition != ERR_NONE) {
        *err = run->failure;
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        if (run->flows[at].state == FLOW_UNCHECKED) {
            return refuse_cycle(run, &run->flows[at], err);
        }
    }
    return true;
}
