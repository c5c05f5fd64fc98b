/* Lowering a plan, and reading its RDD as a stream. */
#include "exec/stream.h"

#include "exec/lower_plan.h"
#include "rdd/row_stream.h"

static bool read_to_end(Arena *arena, RowStream *stream, BatchesCallback *receive, void *context, Error *err) {
    Arena *scratch = arena_child(arena);
    BatchList batches;
    bool ok;
    do {
        arena_reset(scratch);
        ok = row_stream_next(stream, scratch, &batches, err) &&
             (!batches.count || receive(context, scratch, batches, err)) && arena_check(scratch, err);
    } while (ok && batches.count);
    arena_free(scratch);
    return ok;
}

bool exec_stream_batches(const Execution *execution, const Plan *plan, BatchesCallback *receive, void *context,
                         Error *err) {
    /* The graph is for the job's thread, so its arena has no parent in common with the reader's. */
    Execution own = *execution;
    own.arena = arena_create(execution->run.budget, err);
    if (!own.arena) {
        return false;
    }
    Lowering lowering = lowering_new(&own, NULL);
    const Rdd *rdd = lower_plan(&lowering, plan, err);
    Arena *reader = arena_child(execution->arena);
    RowStream *stream = rdd && arena_check(own.arena, err) ? row_stream_start(reader, &own.run, rdd, err) : NULL;
    bool ok = stream && read_to_end(reader, stream, receive, context, err);
    arena_free(reader);
    arena_free(own.arena);
    return ok;
}

typedef struct BatchReceiver {
    ResultCallback *receive;
    void *context;
} BatchReceiver;

static bool receive_each(void *context, UNUSED Arena *scratch, BatchList batches, Error *err) {
    const BatchReceiver *receiver = context;
    for (size_t at = 0; at < batches.count; at++) {
        if (!receiver->receive(receiver->context, &batches.items[at], err)) {
            return false;
        }
    }
    return true;
}

bool exec_stream(const Execution *execution, const Plan *plan, ResultCallback *receive, void *context, Error *err) {
    return exec_stream_batches(execution, plan, receive_each, &(BatchReceiver){.receive = receive, .context = context},
                               err);
}
