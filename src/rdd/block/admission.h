/* admission.h: how many jobs and tasks one budget lets run at once. Every call is safe from any thread.
 *
 *   1. The budget has a place for each LEAST_TASK_MEMORY bytes, and at least two.
 *   2. A job reserves one place from its start to its end, so it can always run one task. It waits its turn while all
 *      are reserved, or while other jobs hold half of the budget in memory that cannot spill.
 *   3. Its further tasks run only while fewer tasks are running than there are places.
 *   4. A task that was refused memory beside others may run again alone. Its job then runs half as many at once.
 *   5. A task that is paused does not count, nor does a job whose tasks all are.
 *
 * The shares of block_store.h shrink as more jobs run. */
#pragma once

#include "base/memory/budget.h"
#include "base/os/thread.h"

typedef struct Admission Admission;

/* A job's. All zeros stands for none: its tasks never wait, and never run again. */
typedef struct Reservation {
    Admission *admission;
    atomic_size_t running; /* tasks */
    size_t paused;
    atomic_size_t most_tasks;
} Reservation;

/* One task's time under a reservation. */
typedef struct Turn {
    Reservation *reservation;
    uint64_t number;  /* among all of the budget's turns */
    bool had_company; /* at its start */
    bool is_alone;
    uint32_t repeats;
} Turn;

/* The most tasks that should run at once in a budget of `limit` bytes. */
size_t admission_places(size_t limit);

/* Waits for a place. It fails only if it is cancelled. A job within another's task runs under that task's place. */
MUST_USE bool admission_reserve(Budget *budget, const Cancel *cancel, Reservation *reservation, Error *err);
void admission_release(Reservation *reservation);
/* Forgets that the job had to run fewer tasks, as when the stage that was short has ended. */
void admission_restore(Reservation *reservation);

/* Waits until the task may run, or is cancelled. */
Turn turn_begin(Reservation *reservation, const Cancel *cancel);
void turn_end(Turn *turn);
/* Whether the task should end at its next chance, because memory is short. It takes no lock. */
bool turn_should_end(const Turn *turn);
/* For a task that failed with `failure`, and has freed its memory. If other tasks may have been the cause, it waits
 * until they are out of the way, and returns true. No task starts from then until the turn ends or is paused. */
bool turn_go_alone(Turn *turn, const Error *failure, const Cancel *cancel);
/* Around a wait of unknown length. Resuming does not wait. */
void turn_pause(Turn *turn);
void turn_resume(Turn *turn);
