/* The test executor. A task shares no pointer with the driver: it is sent bytes and answers with bytes. */
#include "io/file_scope.h"
#include "rdd/scheduler.h"
#include "rdd/stage_codec.h"
#include "rdd/stage_output.h"
#include "rdd/task_runner.h"

typedef struct BytesExecutor {
    Executor executor;
    const KindTable *kinds;
} BytesExecutor;

typedef struct StageRun {
    const Run *run;
    const KindTable *kinds;
    Str stage;
    uint64_t partition_count;
    size_t task_count;
    TaskResult *results;
} StageRun;

/* What a worker process would do. */
static bool answer_task(const StageRun *running, ByteReader *in, size_t index, Arena *worker, Buffer *answer,
                        Error *err) {
    Stage *stage = stage_decode(in, running->kinds, worker, err);
    if (!stage || !stage_share_inputs(worker, stage, running->run, err)) {
        return false;
    }
    PartitionQueue queue = {.next = index * running->partition_count / running->task_count,
                            .end = (uint32_t)((index + 1) * running->partition_count / running->task_count)};
    TaskResult result = {0};
    task_run(running->run, stage, &queue, &result);
    return task_results_deliver(stage, &result, 1, err) && blocks_encode(stage->output->blocks, answer, err);
}

static void run_one_task(void *context, size_t index) {
    StageRun *running = context;
    TaskResult *result = &running->results[index];
    result->partition = (uint32_t)index;
    result->failed = true;
    result->arena = arena_create(running->run->budget, &result->error);
    if (!result->arena) {
        return;
    }
    Buffer answer = {.arena = result->arena};
    Arena *worker = arena_child(result->arena);
    ByteReader order = bytes_reader(running->stage);
    FileScope scope = {file_access_decode(&order, worker, &result->error), running->run->cancel};
    const FileScope *outer = file_scope_enter(&scope);
    bool answered = scope.access && answer_task(running, &order, index, worker, &answer, &result->error);
    arena_free(worker);
    file_scope_enter(outer);
    if (answered) {
        ByteReader in = bytes_reader(buffer_str(&answer));
        result->failed = !blocks_decode(&in, result->arena, &result->blocks, &result->error);
    }
}

static bool run_stage(Executor *self, const Run *run, Stage *stage, Error *err) {
    Arena *scratch = arena_child(stage->output->arena);
    Buffer bytes = {.arena = scratch};
    file_access_encode(file_scope()->access, &bytes);
    bool ok = stage_encode(scratch, stage, &bytes, err);
    if (ok) {
        StageRun running = {run, ((BytesExecutor *)self)->kinds, buffer_str(&bytes), stage_width(stage)};
        running.task_count = MIN(self->parallelism, running.partition_count);
        running.results = ARENA_ARRAY(scratch, TaskResult, running.task_count);
        thread_pool_run(self->pool, running.task_count, run_one_task, &running);
        ok = task_results_deliver(stage, running.results, running.task_count, err);
    }
    arena_free(scratch);
    return ok;
}

Executor *executor_through_bytes(Arena *arena, ThreadPool *pool, const KindTable *kinds) {
    BytesExecutor *bytes = ARENA_NEW(arena, BytesExecutor);
    *bytes = (BytesExecutor){{.parallelism = thread_pool_size(pool), .pool = pool, .run_stage = run_stage}, kinds};
    return &bytes->executor;
}
