/* run.h: running a pipeline.
 *
 * Every flow is resolved and checked first, and nothing is changed unless all pass. Then each materialized view is
 * replaced by its flow's rows, after the datasets that it reads, in a statement of its own. A flow that fails leaves
 * its view as it was. Those that read it are skipped, and the others go on. */
#pragma once

#include "command/pipelines/graph.h"

typedef LIST_OF(StrList) DatasetNames;

typedef struct RunRequest {
    /* With no names in either, every materialized view is refreshed. */
    DatasetNames refreshed;
    DatasetNames fully_refreshed;
    bool is_full; /* for all of them */
    bool is_dry;  /* it stops after the checks */

    /* Resolves a Dataset.frame afresh, in the command's arena. */
    const Plan *(*resolve_frame)(void *context, Command *command, Str frame, Error *err);
    /* Takes an event for the user. If it fails, the run stops. */
    bool (*report)(void *context, Str event, Error *err);
    void *context;
} RunRequest;

/* Fails with the error of the first flow that did. `*has_started` says whether the checks had passed. */
MUST_USE bool pipeline_run(const Pipeline *pipeline, Command *command, const RunRequest *request, bool *has_started,
                           Error *err);
