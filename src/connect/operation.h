/* operation.h: an ExecutePlan as an operation of the server. Each chunk of its result is one ExecutePlanResponse. */
#pragma once

#include "connect/fault.h"
#include "connect/state.h"
#include "server/operation.h"

/* The code that made a request, which decides what spark.sql does. */
typedef enum SqlCaller {
    CALLER_PROGRAM,
    CALLER_PIPELINE, /* a file of a pipeline's definitions, which may only read */
    CALLER_FLOW,     /* a query function in such a file, which may name datasets that do not exist yet */
} SqlCaller;

/* What an operation's plan is run with. */
typedef struct Execute {
    ServerOperation *operation;
    Client *client;
    const Wire__Plan *plan;
    SqlCaller caller;
    Phase phase; /* how far it has come, which decides the class of an error */
} Execute;

/* Signs and numbers a response, and emits it. Like operation_new_chunk, it may wait for the client. */
MUST_USE bool operation_respond(ServerOperation *operation, Wire__ExecuteResponse *response, Error *err);

/* Runs the query or the command of an Execute. In execute.c. */
CommandWork execute_plan;
