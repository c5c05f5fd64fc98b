/* Which stage each thread works on next. No thread is in charge: each looks for work under the job's lock, asks the
 * pool for more threads if it sees work for them, and leaves when it finds none. */
#include "rdd/scheduler.h"

#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/stage_run.h"

enum {
    /* How far past the first unfinished stage a thread looks. It bounds the search, and the outputs that wait. */
    LOOKAHEAD = 32,
    LOOKAHEAD_PER_THREAD = 4,
    /* A stage that would free more of its inputs than this as it goes does so, and therefore runs alone. */
    MOST_UNRELEASED_BYTES = 8 << 20,
    /* Broadcast values cannot spill, and outlast the stage that built them. So all that a job builds ahead of their
     * turn may take only this fraction of what one stage's may. */
    EARLY_BROADCAST_DIVISOR = 8,
};

/* A stage of the job's order. */
typedef struct Step {
    JobStage *planned;
    const Rdd *metered;
    StageProfile *figures; /* may be NULL */
    StageRun *running;     /* NULL before and after */
    bool is_done;
} Step;

typedef struct Scheduler {
    const Run *run;
    Arena *arena;
    Step *steps;
    size_t step_count;
    size_t most_threads;
    Reservation reservation;

    pthread_mutex_t lock;    /* over the rest, the steps, and the arenas of the job and its graph */
    size_t first_unfinished; /* step */
    size_t first_failed;     /* step; `step_count` while none has */
    Error *err;              /* its error */
    size_t running_count;
    bool is_exclusive; /* the stage that is running must stay alone */
    size_t early_broadcast_room;
    size_t thread_count;    /* working, or asked for */
    size_t threads_awaited; /* asked for */
} Scheduler;

/* ---- What may start. ---- */

static bool is_ready(const Step *step) {
    JobStages inputs = step->planned->inputs;
    for (size_t at = inputs.count; at > 0; at--) {
        if (!inputs.items[at - 1]->stage.output->complete) {
            return false;
        }
    }
    return true;
}

/* Of an input of a stage that has not finished: nothing else will read it. */
static bool is_expendable(const JobStage *input) {
    return input->unfinished_readers == 1 && !input->stage.keep && !input->stage.output->borrowed;
}

/* A sink that is only broadcast has one bucket, which is read before any partition. */
static bool can_release_early(const JobStage *input) {
    return is_expendable(input) && !(input->stage.sink->share && input->stage.bucket_count == 1);
}

/* The last stage descends from all the others. */
static bool is_last(const Scheduler *scheduler, const Step *step) {
    return step == &scheduler->steps[scheduler->step_count - 1];
}

static bool must_run_alone(const Scheduler *scheduler, const Step *step) {
    if (scheduler->most_threads == 1 || is_last(scheduler, step)) {
        return true;
    }
    size_t size = 0;
    for (size_t at = 0; at < step->planned->inputs.count; at++) {
        const JobStage *input = step->planned->inputs.items[at];
        size += can_release_early(input) ? blocks_size(input->stage.output->blocks) : 0;
    }
    return size > MIN((size_t)MOST_UNRELEASED_BYTES, memory_working_size(scheduler->run->budget));
}

static size_t broadcast_input_size(const Step *step) {
    size_t size = 0;
    for (size_t at = 0; at < step->planned->inputs.count; at++) {
        const Stage *input = &step->planned->inputs.items[at]->stage;
        size += input->sink->share ? blocks_size(input->output->blocks) : 0;
    }
    return size;
}

/* Of a step that is ready. */
static bool may_start(const Scheduler *scheduler, const Step *step) {
    if (scheduler->running_count == 0) {
        return true;
    }
    const Budget *budget = scheduler->run->budget;
    return !scheduler->is_exclusive && budget_used(budget) < budget_limit(budget) / 2 &&
           !must_run_alone(scheduler, step) && broadcast_input_size(step) <= scheduler->early_broadcast_room;
}

/* Every step that is running lies before this. */
static size_t window_end(const Scheduler *scheduler) {
    return MIN(scheduler->first_unfinished + LOOKAHEAD + LOOKAHEAD_PER_THREAD * scheduler->most_threads,
               scheduler->step_count);
}

typedef struct Vacancies {
    Step *first;  /* that a thread could start or join; NULL if there is none */
    size_t count; /* of the threads that would find work */
} Vacancies;

/* Only the first step that is ready may start, so that one which must run alone is not kept waiting by later ones. */
static Vacancies find_vacancies(const Scheduler *scheduler) {
    Vacancies found = {0};
    bool has_met_ready_step = false;
    for (size_t at = scheduler->first_unfinished; at < window_end(scheduler); at++) {
        Step *step = &scheduler->steps[at];
        size_t count = 0;
        if (step->running) {
            count = stage_run_tasks_wanted(step->running);
        } else if (!has_met_ready_step && !step->is_done && at < scheduler->first_failed && is_ready(step)) {
            has_met_ready_step = true;
            count = may_start(scheduler, step);
        }
        if (count && !found.first) {
            found.first = step;
        }
        found.count += count;
    }
    return found;
}

/* ---- Starting and finishing. ---- */

static void start_step(Scheduler *scheduler, Step *step, const ThreadJob *threads) {
    StageRunRequest request = {.run = scheduler->run,
                               .stage = &step->planned->stage,
                               .metered = step->metered,
                               .figures = step->figures,
                               .threads = threads,
                               .reservation = &scheduler->reservation,
                               .has_effects = step->planned->stage.task_per_partition && is_last(scheduler, step)};
    if (scheduler->running_count++ > 0) {
        scheduler->early_broadcast_room -= broadcast_input_size(step);
    } else {
        scheduler->is_exclusive = must_run_alone(scheduler, step);
    }
    bool releases_early = scheduler->is_exclusive && !scheduler->run->executor->is_remote;
    for (size_t at = 0; releases_early && at < step->planned->inputs.count; at++) {
        JobStage *input = step->planned->inputs.items[at];
        if (can_release_early(input)) {
            list_push(scheduler->arena, &request.expendable, &input->stage);
        }
    }
    step->running = stage_run_new(scheduler->arena, &request);
}

static void release_inputs(const Scheduler *scheduler, Step *step) {
    for (size_t at = 0; at < step->planned->inputs.count; at++) {
        JobStage *input = step->planned->inputs.items[at];
        if (--input->unfinished_readers == 0 && !input->stage.keep) {
            const Executor *executor = scheduler->run->executor;
            stage_release(&input->stage, executor->is_remote ? NULL : executor->pool);
        }
    }
}

static void fail_from(Scheduler *scheduler, size_t position, const Error *failure) {
    scheduler->first_failed = position;
    *scheduler->err = *failure;
    for (size_t at = position + 1; at < window_end(scheduler); at++) {
        if (scheduler->steps[at].running) {
            scheduler->steps[at].running->cancel.requested = true;
        }
    }
}

static void finish_step(Scheduler *scheduler, Step *step) {
    Error failure;
    bool ok = stage_run_finish(step->running, &failure);
    size_t position = (size_t)(step - scheduler->steps);
    step->running = NULL;
    scheduler->running_count--;
    admission_restore(&scheduler->reservation);
    if (ok) {
        step->is_done = true;
        release_inputs(scheduler, step);
    } else if (position < scheduler->first_failed) {
        fail_from(scheduler, position, &failure);
    }
    while (scheduler->first_unfinished < scheduler->step_count &&
           scheduler->steps[scheduler->first_unfinished].is_done) {
        scheduler->first_unfinished++;
    }
}

/* ---- Threads. ---- */

/* Asks for threads to fill the vacancies, less those that the caller is about to fill. */
static void call_for_threads(Scheduler *scheduler, ThreadJob *threads, size_t vacancies) {
    size_t uncovered = vacancies - MIN(vacancies, scheduler->threads_awaited);
    size_t count = MIN(uncovered, scheduler->most_threads - scheduler->thread_count);
    if (count > 0) {
        scheduler->thread_count += count;
        scheduler->threads_awaited += count;
        thread_job_add_calls(threads, count);
    }
}

static void work(void *context, ThreadJob *threads) {
    Scheduler *scheduler = context;
    pthread_mutex_lock(&scheduler->lock);
    scheduler->threads_awaited--;
    Vacancies vacancies = find_vacancies(scheduler);
    while (vacancies.first) {
        Step *step = vacancies.first;
        if (step->running) {
            call_for_threads(scheduler, threads, vacancies.count - 1);
            stage_run_task(step->running, &scheduler->lock);
        } else {
            start_step(scheduler, step, threads);
            stage_run_open(step->running, &scheduler->lock);
        }
        if (stage_run_is_over(step->running)) {
            finish_step(scheduler, step);
        }
        vacancies = find_vacancies(scheduler);
        if (thread_job_should_yield(threads)) {
            break;
        }
    }
    /* A thread that yields leaves a call behind it, so that the job gets a thread back when one is free. */
    scheduler->thread_count--;
    call_for_threads(scheduler, threads, vacancies.count);
    pthread_mutex_unlock(&scheduler->lock);
}

/* ---- Jobs. ---- */

static Step *plan_steps(const Run *run, const Job *job) {
    Step *steps = ARENA_ARRAY(job->arena, Step, job->order.count);
    for (size_t at = 0; at < job->order.count; at++) {
        const Stage *stage = &job->order.items[at]->stage;
        steps[at] = (Step){.planned = job->order.items[at], .metered = stage->rdd};
        if (run->profile) {
            steps[at].figures = profile_add_stage(run->profile, job->arena, stage, &steps[at].metered);
        }
    }
    return steps;
}

/* Leaves no trace of the stages after the one that failed, some of which may have run. */
static void abandon(const Scheduler *scheduler) {
    for (size_t at = scheduler->first_failed; at < scheduler->step_count; at++) {
        if (!scheduler->steps[at].is_done) {
            release_inputs(scheduler, &scheduler->steps[at]);
        }
    }
    const StageProfile *last = scheduler->steps[scheduler->first_failed].figures;
    if (last) {
        profile_drop_after(scheduler->run->profile, last);
    }
}

bool scheduler_run_job(const Run *run, Job *job, Error *err) {
    const Executor *executor = run->executor;
    size_t most_threads = executor->is_remote ? 1 : MIN(executor->parallelism, thread_pool_size(executor->pool));
    Scheduler scheduler = {.run = run,
                           .arena = job->arena,
                           .steps = plan_steps(run, job),
                           .step_count = job->order.count,
                           .most_threads = most_threads,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .first_failed = job->order.count,
                           .err = err,
                           .early_broadcast_room = memory_broadcast_size(run->budget) / EARLY_BROADCAST_DIVISOR,
                           .thread_count = 1,
                           .threads_awaited = 1};
    bool needs_memory = !executor->is_remote && scheduler.step_count > 0;
    if (needs_memory && !admission_reserve(run->budget, run->cancel, &scheduler.reservation, err)) {
        scheduler.first_failed = 0;
    }
    thread_pool_run_growing(executor->pool, work, &scheduler);
    admission_release(&scheduler.reservation);
    ASSERT(scheduler.running_count == 0 && scheduler.thread_count == 0);
    ASSERT(scheduler.first_unfinished == scheduler.first_failed);
    if (scheduler.first_failed < scheduler.step_count) {
        abandon(&scheduler);
        return false;
    }
    return true;
}

bool scheduler_run(const Run *run, Stage *stage, Error *err) {
    Arena *arena = arena_child(stage->output->arena);
    Job *job = job_of_stage(arena, run->cancel, stage, err);
    bool ok = job && scheduler_run_job(run, job, err);
    arena_free(arena);
    return ok;
}
