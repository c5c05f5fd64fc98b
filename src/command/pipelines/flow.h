/* flow.h: the flows of one run of a pipeline. Only this folder uses it.
 *
 * What a flow reads is learnt by resolving it: while that goes on, the run stands in for the names of datasets
 * (session/stand_ins.h). So a dependency is found wherever the analyzer finds a table, even in a stored view
 * that is no part of the pipeline. */
#pragma once

#include "command/pipelines/run.h"

typedef enum FlowState {
    FLOW_UNCHECKED,
    FLOW_CHECKED,
    FLOW_COMPLETED,
    FLOW_FAILED,
    FLOW_SKIPPED, /* a flow that it reads has failed or was skipped */
} FlowState;

typedef struct Flow Flow;
typedef LIST_OF(Flow *) FlowList;

struct Flow {
    const Dataset *dataset;
    FlowState state;

    /* From its check. */
    Flow *awaited;     /* the input that stopped the last attempt, because it is not FLOW_CHECKED */
    FlowList waiters;  /* those for which it is `awaited` */
    FlowList inputs;   /* that it names itself, or through stored views */
    FlowList views;    /* the temporary views that it needs, each after those that it reads */
    Options settings;  /* its own, and those of `views` */
    bool has_table;    /* of a materialized view: it is in the catalog already */
    const Plan *plan;  /* what stands in for its name, if anything does */
    const Flow *taken; /* the last flow to take it into `views` */

    bool is_chosen;
    bool is_full;
};

typedef struct PipelineRun {
    const Pipeline *pipeline;
    const RunRequest *request;
    Command *command; /* whose arena has the run */
    Flow *flows;      /* one for each dataset, by position */
    FlowList order;   /* the checked ones, each after its inputs */
    Error failure;    /* that of the first flow to fail; its condition is ERR_NONE until then */
} PipelineRun;

/* ---- flow.c. Each runs as a statement of the session. ---- */

/* Resolves the flow, with no rows in place of each materialized view that it reads, and checks that its dataset could
 * be written. If it fails with `flow->awaited` set, the error means nothing. */
MUST_USE bool flow_check(PipelineRun *run, Flow *flow, Error *err);
/* Replaces its materialized view or its persistent view. */
MUST_USE bool flow_write(PipelineRun *run, Flow *flow, Error *err);

/* ---- Events. Each fails only if the run must stop. ---- */

static inline MUST_USE bool flow_report_text(const PipelineRun *run, Str event, Error *err) {
    return run->request->report(run->request->context, event, err);
}
#define flow_report(run, err, ...) flow_report_text(run, arena_format((run)->command->arena, __VA_ARGS__), err)

/* Marks it FLOW_FAILED, and reports `heading` with the cause. */
MUST_USE bool flow_fail(PipelineRun *run, Flow *flow, Str heading, const Error *cause, Error *err);

/* ---- order.c ---- */

/* Checks every flow, and sets `run->order`. */
MUST_USE bool flow_check_all(PipelineRun *run, Error *err);
