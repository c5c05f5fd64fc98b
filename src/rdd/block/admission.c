/* admission.c: one lock over a few counts. It is taken as a job or a task begins or ends, and not for a partition. */
#include "rdd/block/store_private.h"

#include <time.h>

enum {
    LEAST_TASK_MEMORY = 48 << 20,
    LEAST_PLACES = 2,
    /* Tasks that hold less than this fraction of the budget are not in another's way. */
    NEGLIGIBLE_DIVISOR = 16,
    /* They may grow meanwhile, so one repeat is not always enough. */
    MOST_REPEATS = 3,
    /* Nobody signals that memory was freed or that a job was cancelled, so a waiter looks this often. */
    POLL_NANOSECONDS = 10000000,
    MOST_POLLS_FOR_ROOM = 100,
};

struct Waiter {
    Waiter *next;
};

size_t admission_places(size_t limit) { return MAX(limit / LEAST_TASK_MEMORY, (size_t)LEAST_PLACES); }

/* ---- The lock is held in all of these. ---- */

static void await_change(Admission *admission) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&admission->changed, &admission->lock, &until);
}

static bool holds_less_than(const Admission *admission, size_t divisor) {
    return block_store_unspillable_size(admission->budget) < budget_limit(admission->budget) / divisor;
}

static bool has_place_for_job(const Admission *admission) {
    return admission->jobs == 0 || (admission->jobs < admission->places && holds_less_than(admission, 2));
}

static bool has_place_for_task(const Admission *admission, const Reservation *reservation) {
    if (admission->wanting_solitude > 0) {
        return false;
    }
    return reservation->running == 0 ||
           (reservation->running < reservation->most_tasks && admission->running < admission->places);
}

static bool is_paused(const Reservation *reservation) { return reservation->paused > 0 && reservation->running == 0; }

static void count_tasks(Reservation *reservation, int running, int paused) {
    Admission *admission = reservation->admission;
    admission->jobs += is_paused(reservation);
    admission->running += (size_t)running;
    reservation->running += (size_t)running;
    reservation->paused += (size_t)paused;
    admission->jobs -= is_paused(reservation);
    if (running < 0) {
        pthread_cond_broadcast(&admission->changed);
    }
}

static void end_solitude(Turn *turn) {
    if (turn->is_alone) {
        turn->is_alone = turn->reservation->admission->has_lone_task = false;
        turn->reservation->admission->wanting_solitude--;
    }
}

/* ---- Jobs. ---- */

bool admission_reserve(Budget *budget, const Cancel *cancel, Reservation *reservation, Error *err) {
    *reservation = (Reservation){0};
    if (thread_is_within_job()) {
        return true;
    }
    Admission *admission = &block_store_of(budget)->admission;
    Waiter self = {0}, **link = &admission->waiters;
    pthread_mutex_lock(&admission->lock);
    while (*link) {
        link = &(*link)->next;
    }
    *link = &self;
    bool ok = true;
    while (ok && !(admission->waiters == &self && has_place_for_job(admission))) {
        await_change(admission);
        ok = cancel_check(cancel, err);
    }
    for (link = &admission->waiters; *link != &self;) {
        link = &(*link)->next;
    }
    *link = self.next;
    if (ok) {
        admission->jobs++;
        *reservation = (Reservation){.admission = admission, .most_tasks = SIZE_MAX};
    }
    pthread_cond_broadcast(&admission->changed);
    pthread_mutex_unlock(&admission->lock);
    return ok;
}

void admission_release(Reservation *reservation) {
    Admission *admission = reservation->admission;
    if (admission) {
        pthread_mutex_lock(&admission->lock);
        admission->jobs--;
        pthread_cond_broadcast(&admission->changed);
        pthread_mutex_unlock(&admission->lock);
    }
}

void admission_restore(Reservation *reservation) { reservation->most_tasks = SIZE_MAX; }

bool admission_await_room(Admission *admission, size_t size) {
    if (thread_is_within_job()) {
        return false;
    }
    const Budget *budget = admission->budget;
    bool has_room = false;
    pthread_mutex_lock(&admission->lock);
    /* The caller may hold a lock that the tasks need, so the wait is bounded. */
    for (size_t polls = 0; !has_room && admission->running > 0 && polls < MOST_POLLS_FOR_ROOM; polls++) {
        await_change(admission);
        has_room = block_store_unspillable_size(budget) + size <= budget_limit(budget);
    }
    pthread_mutex_unlock(&admission->lock);
    return has_room;
}

/* ---- Tasks. ---- */

Turn turn_begin(Reservation *reservation, const Cancel *cancel) {
    Admission *admission = reservation->admission;
    if (!admission) {
        return (Turn){0};
    }
    pthread_mutex_lock(&admission->lock);
    while (!has_place_for_task(admission, reservation) && !cancel_is_requested(cancel)) {
        await_change(admission);
    }
    Turn turn = {.reservation = reservation, .number = ++admission->turns, .had_company = admission->running > 0};
    count_tasks(reservation, 1, 0);
    pthread_mutex_unlock(&admission->lock);
    return turn;
}

static void change_turn(Turn *turn, int running, int paused) {
    if (turn->reservation) {
        Admission *admission = turn->reservation->admission;
        pthread_mutex_lock(&admission->lock);
        end_solitude(turn);
        count_tasks(turn->reservation, running, paused);
        pthread_mutex_unlock(&admission->lock);
    }
}

void turn_end(Turn *turn) { change_turn(turn, -1, 0); }
void turn_pause(Turn *turn) { change_turn(turn, -1, 1); }
void turn_resume(Turn *turn) { change_turn(turn, 1, -1); }

bool turn_should_end(const Turn *turn) {
    const Reservation *reservation = turn->reservation;
    if (!reservation) {
        return false;
    }
    const Admission *admission = reservation->admission;
    return admission->wanting_solitude > 0 || reservation->running > reservation->most_tasks ||
           (reservation->running > 1 && admission->running > admission->places);
}

static bool others_are_out_of_the_way(const Admission *admission, const Reservation *reservation) {
    return !admission->has_lone_task && reservation->running == 0 &&
           (admission->running == 0 || holds_less_than(admission, NEGLIGIBLE_DIVISOR));
}

bool turn_go_alone(Turn *turn, const Error *failure, const Cancel *cancel) {
    Reservation *reservation = turn->reservation;
    if (!reservation || turn->repeats == MOST_REPEATS || failure->condition != ERR_OUT_OF_MEMORY) {
        return false;
    }
    Admission *admission = reservation->admission;
    pthread_mutex_lock(&admission->lock);
    end_solitude(turn);
    if (turn->had_company || turn->number != admission->turns) {
        turn->repeats++;
        size_t half = MAX(reservation->running / 2, (size_t)1);
        reservation->most_tasks = MIN(reservation->most_tasks, half);
        admission->wanting_solitude++;
        count_tasks(reservation, -1, 0);
        while (!others_are_out_of_the_way(admission, reservation) && !cancel_is_requested(cancel)) {
            await_change(admission);
        }
        turn->had_company = admission->running > 0;
        turn->number = ++admission->turns;
        count_tasks(reservation, 1, 0);
        turn->is_alone = !cancel_is_requested(cancel);
        admission->has_lone_task |= turn->is_alone;
        admission->wanting_solitude -= !turn->is_alone;
    }
    pthread_mutex_unlock(&admission->lock);
    return turn->is_alone;
}
