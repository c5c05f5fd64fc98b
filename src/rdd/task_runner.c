/* task_runner.c: one task's attempts at the partitions that it takes. */
#include "rdd/task_runner.h"

#include "rdd/task.h"

enum {
    /* While less than this fraction of the budget is in use, a task is not expected to run out of memory. */
    AMPLE_DIVISOR = 4,
    /* Otherwise it keeps its input, so that it can run again, and ends after this fraction of its stage. */
    HELD_INPUT_DIVISOR = 16,
};

typedef struct Attempt {
    const Run *run;
    const Stage *stage;
    PartitionQueue *queue;
    Turn *turn;
    uint32_t number;
    TaskResult *result;

    PartitionNumbers begun; /* in the result's arena */
    size_t released;        /* how many of them have had their input freed */
    bool can_repeat;
} Attempt;

static bool take_partition(const Stage *stage, PartitionQueue *queue, uint32_t *partition) {
    if (atomic_load(&queue->closed)) {
        return false;
    }
    uint64_t next = atomic_fetch_add(&queue->next, 1);
    if (next >= queue->end) {
        return false;
    }
    *partition = queue->listed ? queue->listed[next] : stage_partition_at(stage, (uint32_t)next);
    return true;
}

/* Between two partitions is where a thread can be given up: the task ends, and a later one takes the rest. */
static bool take_another_partition(const Attempt *attempt, uint32_t *partition) {
    PartitionQueue *queue = attempt->queue;
    bool must_end = queue->reservation && (thread_job_should_yield(queue->threads) || turn_should_end(attempt->turn));
    return !must_end && take_partition(attempt->stage, queue, partition);
}

static void release_input(Attempt *attempt, EarlyRelease *release) {
    while (attempt->released < attempt->begun.count) {
        early_release_after(release, attempt->begun.items[attempt->released++]);
    }
}

/* After a partition. False if the task should end, since it holds on to all the input that it may. */
static bool release_or_hold_input(Attempt *attempt, Task *task) {
    PartitionQueue *queue = attempt->queue;
    if (!queue->release) {
        return true;
    }
    const Budget *budget = attempt->run->budget;
    if (!task->cannot_repeat && budget_used(budget) >= budget_limit(budget) / AMPLE_DIVISOR) {
        return attempt->begun.count < queue->end / HELD_INPUT_DIVISOR;
    }
    task->cannot_repeat = true;
    release_input(attempt, queue->release);
    return true;
}

/* The task's partition, and then any that the queue gives. */
static bool compute_partitions(Attempt *attempt, Task *task, Error *err) {
    const Stage *stage = attempt->stage;
    Arena *lasting = attempt->result->arena;
    list_push(lasting, &attempt->begun, task->partition);
    Sink *sink = stage->sink->open(task, stage, err);
    Operator *root = sink ? operator_open(task, stage->rdd, err) : NULL;
    if (!root) {
        return false;
    }
    for (;;) {
        task->partition_satisfied = false;
        if (!cancel_check(task->cancel, err) ||
            (stage->sink->start_partition && !stage->sink->start_partition(sink, task->partition, err))) {
            return false;
        }
        if (!stage->rdd->kind->compute(root, task->partition, &sink->consumer, err)) {
            if (!task->keep_failure || !task->keep_failure(task, err)) {
                return false;
            }
            atomic_store(&attempt->queue->closed, true);
        }
        if (!release_or_hold_input(attempt, task) || !take_another_partition(attempt, &task->partition)) {
            return stage->sink->finish(sink, err) && arena_check(task->arena, err);
        }
        list_push(lasting, &attempt->begun, task->partition);
    }
}

/* It begins at the result's partition. A failed attempt leaves no blocks. */
static bool run_attempt(Attempt *attempt) {
    const Run *run = attempt->run;
    TaskResult *result = attempt->result;
    Task task = {.arena = arena_child(result->arena),
                 .cancel = run->cancel,
                 .warnings = run->warnings,
                 .turn = attempt->turn,
                 .partition = result->partition,
                 .attempt = attempt->number,
                 .will_retry = attempt->number < run->executor->retries,
                 .cannot_repeat = !attempt->can_repeat,
                 .stage_bound = &attempt->queue->bound,
                 .stage_rows = &attempt->queue->rows,
                 .stage_satisfied = &attempt->queue->closed};
    bool ok = compute_partitions(attempt, &task, &result->error);
    for (size_t at = 0; ok && at < task.blocks.count; at++) {
        ok = block_seal(task.blocks.items[at], &result->error);
    }
    if (ok) {
        list_append(result->arena, &result->blocks, task.blocks);
    } else {
        blocks_free(task.blocks);
    }
    result->partition = task.partition;
    attempt->can_repeat = !task.cannot_repeat;
    task.succeeded = ok;
    arena_free(task.arena);
    return ok;
}

/* Runs the partitions of an attempt that failed. What it had counted may have stopped other tasks, so this one counts
 * from nothing, and gives at least the same rows. */
static bool repeat_attempt(Attempt *failed) {
    PartitionQueue own = {.next = 1, .end = (uint32_t)failed->begun.count, .listed = failed->begun.items};
    Attempt again = *failed;
    again.queue = &own;
    again.begun = (PartitionNumbers){0};
    again.result->partition = own.listed[0];
    bool ok = run_attempt(&again);
    failed->can_repeat = again.can_repeat;
    if (ok && own.closed) {
        failed->queue->closed = true;
    }
    return ok;
}

/* One attempt, which is repeated alone if other tasks may have taken the memory that it needed. */
static bool run_within_memory(Attempt attempt, EarlyRelease *release) {
    bool ok = run_attempt(&attempt);
    while (!ok && attempt.can_repeat && turn_go_alone(attempt.turn, &attempt.result->error, attempt.run->cancel)) {
        ok = repeat_attempt(&attempt);
    }
    if (ok) {
        release_input(&attempt, release);
    }
    return ok;
}

/* One partition as a task of its own. What an attempt counts reaches the other tasks only if it succeeds. */
static bool run_with_retries(Attempt attempt) {
    PartitionQueue *queue = attempt.queue;
    for (; attempt.number <= attempt.run->executor->retries; attempt.number++) {
        uint64_t rows_before = queue->rows;
        PartitionQueue own = {.rows = rows_before};
        attempt.queue = &own;
        if (run_within_memory(attempt, queue->release)) {
            queue->rows += own.rows - rows_before;
            if (own.closed) {
                queue->closed = true;
            }
            return true;
        }
        ErrorCondition condition = attempt.result->error.condition;
        if (condition == ERR_CANCELLED || condition == ERR_STATES_TOO_LARGE) {
            break;
        }
    }
    return false;
}

static bool run_partitions(Attempt attempt) {
    TaskResult *result = attempt.result;
    result->arena = arena_create(attempt.run->budget, &result->error);
    if (!result->arena && turn_go_alone(attempt.turn, &result->error, attempt.run->cancel)) {
        result->arena = arena_create(attempt.run->budget, &result->error);
    }
    if (!result->arena) {
        return false;
    }
    if (!attempt.stage->task_per_partition && attempt.run->executor->retries == 0) {
        return run_within_memory(attempt, attempt.queue->release);
    }
    while (run_with_retries(attempt)) {
        if (!take_another_partition(&attempt, &result->partition)) {
            return true;
        }
    }
    return false;
}

void task_run(const Run *run, const Stage *stage, PartitionQueue *queue, TaskResult *result) {
    *result = (TaskResult){0};
    Turn turn = turn_begin(queue->reservation, run->cancel);
    if (take_partition(stage, queue, &result->partition)) {
        result->failed = !run_partitions((Attempt){.run = run,
                                                   .stage = stage,
                                                   .queue = queue,
                                                   .turn = &turn,
                                                   .result = result,
                                                   .can_repeat = !queue->has_effects});
    }
    if (result->failed) {
        atomic_store(&queue->closed, true);
    }
    if (result->failed && stage->sink->note_failure) {
        stage->sink->note_failure(stage, result->partition);
    }
    turn_end(&turn);
}
