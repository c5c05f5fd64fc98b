/* pipelines.h: the commands of declarative pipelines, translated to src/command/pipelines.
 *
 * A client's pipelines belong to whoever has its turn, and last until they are dropped or its session ends. */
#pragma once

#include "connect/operation.h"
#include "dataframe/builder.h"

MUST_USE bool pipelines_run_command(Execute *execute, FrameBuilder *request, const Wire__PipelineCommand *message);

/* Sets `*caller` from the extensions of a request's user, who may be NULL. */
MUST_USE bool pipelines_find_caller(Arena *arena, const Wire__User *user, SqlCaller *caller, Error *err);

void pipelines_free(ConnectState *state);
