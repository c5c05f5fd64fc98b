/* The steps of one run of a stage. */
#include "rdd/stage_run.h"

#include "base/os/work_log.h"
#include "rdd/block/stage_output.h"

Executor *executor_on_threads(Arena *arena, ThreadPool *pool) {
    Executor *executor = ARENA_NEW(arena, Executor);
    *executor = (Executor){.parallelism = thread_pool_size(pool), .core_count = thread_pool_size(pool), .pool = pool};
    return executor;
}

StageRun *stage_run_new(Arena *arena, const StageRunRequest *request) {
    arena = arena_child(arena);
    Stage *stage = request->stage;
    StageRun *running = ARENA_NEW(arena, StageRun);
    running->arena = arena;
    running->stage = stage;
    running->metered = *stage;
    running->metered.rdd = request->metered;
    running->figures = request->figures;
    running->cancel.parent = request->run->cancel;
    running->run = *request->run;
    running->run.cancel = &running->cancel;
    running->queue.end = stage_width(stage);
    running->queue.threads = request->threads;
    running->queue.reservation = request->reservation;
    running->queue.has_effects = request->has_effects;
    running->queue.release = early_release_plan(arena, stage, request->expendable);
    if (running->figures) {
        profile_start_stage(running->figures);
    }
    return running;
}

static bool share_input(StageRun *running, const Stage *input) {
    const Run *run = &running->run;
    Turn turn = turn_begin(running->queue.reservation, run->cancel);
    bool ok;
    do {
        ok = stage_share(input, run, &running->failure);
    } while (!ok && turn_go_alone(&turn, &running->failure, run->cancel));
    turn_end(&turn);
    return ok;
}

static bool share_inputs(StageRun *running, DependencyList inputs) {
    for (size_t at = 0; at < inputs.count; at++) {
        if (inputs.items[at].kind == DEPENDENCY_BROADCAST && !share_input(running, inputs.items[at].stage)) {
            return false;
        }
    }
    return true;
}

void stage_run_open(StageRun *running, pthread_mutex_t *lock) {
    Executor *executor = running->run.executor;
    DependencyList inputs = stage_inputs(running->arena, running->stage);
    pthread_mutex_unlock(lock);
    bool ok = executor->is_remote
                  ? executor->run_stage(executor, &running->run, running->stage, running->figures, &running->failure)
                  : share_inputs(running, inputs);
    pthread_mutex_lock(lock);
    running->is_open = true;
    running->failed = !ok;
    running->queue.closed = !ok || executor->is_remote;
}

static size_t partitions_left(const StageRun *running) {
    uint64_t next = atomic_load(&running->queue.next);
    return next >= running->queue.end || atomic_load(&running->queue.closed) ? 0 : running->queue.end - next;
}

size_t stage_run_tasks_wanted(const StageRun *running) {
    /* A task that has just started may not have taken its first partition yet. */
    size_t left = running->is_open ? partitions_left(running) : 0;
    return MIN(left, running->queue.end - running->task_count);
}

void stage_run_task(StageRun *running, pthread_mutex_t *lock) {
    ASSERT(running->is_open && running->task_count < running->queue.end);
    TaskResult result;
    running->task_count++;
    pthread_mutex_unlock(lock);
    const Stage *stage = running->stage;
    WorkPiece piece = {.name = stage->sink->name, .detail = stage->rdd->kind->name, .width = running->queue.end};
    work_log_begin(&piece);
    task_run(&running->run, &running->metered, &running->queue, &result);
    work_log_end(&piece);
    pthread_mutex_lock(lock);
    running->task_count--;
    stage_add_blocks(running->stage, result.blocks);
    arena_free(result.arena);
    if (result.failed && (!running->failed || result.partition < running->failed_partition)) {
        running->failed = true;
        running->failed_partition = result.partition;
        running->failure = result.error;
    }
}

bool stage_run_is_over(const StageRun *running) {
    return running->is_open && running->task_count == 0 && partitions_left(running) == 0;
}

bool stage_run_finish(StageRun *running, Error *err) {
    ASSERT(stage_run_is_over(running));
    bool ok = !running->failed && stage_complete(running->stage, &running->failure);
    if (!ok) {
        stage_drop_blocks(running->stage);
        *err = running->failure;
    }
    if (running->figures) {
        profile_end_stage(running->figures, !ok);
    }
    arena_free(running->arena);
    return ok;
}
