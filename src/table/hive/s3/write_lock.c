/* write_lock.c: taking the lock, from a dead writer if need be, and clearing up under it. */
#include "table/hive/s3/write_lock.h"

#include "io/http/backoff.h"

enum {
    FIRST_PAUSE = 5, /* milliseconds, as is the next */
    LONGEST_PAUSE = 250,
    MOST_REFUSALS = 10, /* in a row, of a write to a state that nobody else seems to have changed */
    TERMS_TO_WAIT = 60, /* of the lease, for the lock */
};

bool write_lock_take_lease(WriteLock *hold, Error *err) {
    hold->lease = hold->lease ? hold->lease : lease_take(hold->arena, hold->root, WRITER_PREFIX, 0, err);
    return hold->lease;
}

static bool refuse_lost_lease(const WriteLock *hold, Error *err) {
    return error_set(err, ERR_WRITE_LEASE_LOST, param_str("path", hold->root),
                     param_int("seconds", lease_term(lease_name(hold->lease))));
}

static bool try_write(WriteLock *hold, bool *done, Error *err) {
    hold->may_have_lock = true;
    hold->is_sure = false;
    if (!arena_check(hold->arena, err) || !table_state_write(hold->arena, &hold->state, done, err)) {
        return false;
    }
    hold->is_sure = *done;
    return true;
}

bool write_lock_write(WriteLock *hold, Error *err) {
    bool done;
    return try_write(hold, &done, err) && (done || refuse_lost_lease(hold, err));
}

static bool pause_after_refusal(const WriteLock *hold, Backoff *backoff, Error *err) {
    if (backoff->pauses == MOST_REFUSALS) {
        return error_set(err, ERR_OBJECT_STORE_CONDITIONS_FAIL,
                         param_str("path", table_state_path(hold->arena, hold->root)));
    }
    return backoff_pause(backoff, err);
}

/* ---- Clearing up. ---- */

static bool settle_plan(WriteLock *hold, bool *done, Error *err) {
    TableState *state = &hold->state;
    bool stands;
    if (!table_state_ask(hold->arena, state, true, &stands, err)) {
        return false;
    }
    table_state_settle(hold->arena, state, stands, (uint64_t)(state->now + lease_term(state->holder)));
    return try_write(hold, done, err);
}

/* A write that seemed to fail may arrive at any time until another has changed the state. */
bool write_lock_settle(WriteLock *hold, Error *err) {
    Backoff backoff = {.first = FIRST_PAUSE, .longest = LONGEST_PAUSE};
    for (bool done = hold->is_sure && !hold->state.id.size; !done;) {
        if (!hold->is_sure && !table_state_read(hold->arena, hold->root, &hold->state, err)) {
            return false;
        }
        if (!str_equal(hold->state.holder, lease_name(hold->lease))) {
            hold->may_have_lock = false;
            return true;
        }
        hold->state.plans += !hold->state.id.size;
        if (hold->state.id.size ? !settle_plan(hold, &done, err) : !try_write(hold, &done, err)) {
            return false;
        }
        if (!done && !pause_after_refusal(hold, &backoff, err)) {
            return false;
        }
    }
    return true;
}

static StrList paths_of(const WriteLock *hold, StateEntries entries) {
    StrList paths = {0};
    for (size_t at = 0; at < entries.count; at++) {
        list_push(hold->arena, &paths, object_entry_path(hold->arena, hold->root, &entries.items[at]));
    }
    return paths;
}

/* In memory, the state is left with only the garbage that may yet arrive. Readers do not hold up a commit, so it goes
 * on if their spares cannot be made. */
static bool clear_up(WriteLock *hold, Error *err) {
    TableState *state = &hold->state;
    StateEntries awaited = {0};
    UNUSED bool has_spares = control_keep_spares(hold->arena, state, &(Error){0});
    if (!objects_delete(hold->arena, paths_of(hold, state->garbage), err)) {
        return false;
    }
    for (size_t at = 0; at < state->garbage.count; at++) {
        if (state->garbage.items[at].until >= (uint64_t)state->now) {
            list_push(hold->arena, &awaited, state->garbage.items[at]);
        }
    }
    state->garbage = awaited;
    if (!objects_put_empty(hold->arena, paths_of(hold, state->marks), err)) {
        return false;
    }
    state->marks = (StateEntries){0};
    return true;
}

/* A large file is copied in parts. Credentials may lack the right to list those. */
static void abort_copies(const WriteLock *hold) {
    Uploads uploads, abandoned = {0};
    Error ignored;
    if (!objects_list_uploads(hold->arena, path_join(hold->arena, hold->root, STR("")), &uploads, &ignored)) {
        return;
    }
    for (const StoredUpload *upload = uploads.items; upload < uploads.items + uploads.count; upload++) {
        for (size_t at = 0; at < hold->state.garbage.count; at++) {
            if (str_equal(object_name(upload->path), hold->state.garbage.items[at].name)) {
                list_push(hold->arena, &abandoned, *upload);
            }
        }
    }
    UNUSED bool aborted = objects_abort_uploads(hold->arena, abandoned, &ignored);
}

/* The dead writer's staged files go before its copies do, so that if it wakes it has nothing to copy. */
static bool take_over(WriteLock *hold, Error *err) {
    bool done = true;
    if (!control_sweep(hold->arena, hold->root, err) || (hold->state.id.size && !settle_plan(hold, &done, err))) {
        return error_in(err, "finishing an interrupted write to %s", hold->root.data);
    }
    abort_copies(hold);
    return done || refuse_lost_lease(hold, err);
}

/* ---- The lock. ---- */

static bool find_lease(const WriteLock *hold, Arena *arena, Str name, ObjectVersion *version, Error *err) {
    Str path = object_of_control(arena, hold->root, arena_format(arena, WRITER_PREFIX "%.*s", STR_ARG(name)).data);
    return object_get(arena, path, version, err);
}

/* `since` is when the wait began. Both times are by the store's clock. */
static bool check_patience(const WriteLock *hold, int64_t since, int64_t now, Error *err) {
    int64_t limit = TERMS_TO_WAIT * lease_term(lease_name(hold->lease));
    return now - since <= limit ||
           error_set(err, ERR_OBJECT_STORE_LOCK_TIMEOUT, param_str("path", hold->root), param_int("seconds", limit));
}

/* Until the holder gives up the lock or is dead. While it waits, it uses no more memory. */
static bool wait_for_turn(const WriteLock *hold, Str holder, int64_t since, bool *is_dead, Error *err) {
    Arena *scratch = arena_child(hold->arena);
    Backoff backoff = {.first = FIRST_PAUSE, .longest = LONGEST_PAUSE};
    bool ok = true;
    for (bool is_held = true; ok && is_held; arena_reset(scratch)) {
        ObjectVersion lease;
        TableState state;
        ok = find_lease(hold, scratch, holder, &lease, err);
        *is_dead = ok && !lease_is_alive(holder, lease.status, lease.now);
        if (!ok || *is_dead) {
            break;
        }
        ok = check_patience(hold, since, lease.now, err) && backoff_pause(&backoff, err) &&
             table_state_read(scratch, hold->root, &state, err);
        is_held = ok && str_equal(state.holder, holder);
    }
    arena_free(scratch);
    return ok;
}

static bool acquire(WriteLock *hold, bool *was_held, Error *err) {
    Backoff backoff = {.first = FIRST_PAUSE, .longest = LONGEST_PAUSE};
    int64_t since = 0;
    for (Str last_tag = {0};; last_tag = hold->state.tag) {
        bool is_dead = false, done;
        if (!table_state_read(hold->arena, hold->root, &hold->state, err)) {
            return false;
        }
        since = since ? since : hold->state.now;
        if (!str_equal(hold->state.tag, last_tag)) { /* another writer came first, so the store was right */
            backoff.pauses = 0;
        }
        *was_held = hold->state.holder.size;
        if (*was_held && !wait_for_turn(hold, hold->state.holder, since, &is_dead, err)) {
            return false;
        }
        if (*was_held && !is_dead) {
            continue;
        }
        hold->state.holder = lease_name(hold->lease);
        if (!try_write(hold, &done, err)) {
            return false;
        }
        if (done) {
            return true;
        }
        if (!check_patience(hold, since, hold->state.now, err) || !pause_after_refusal(hold, &backoff, err)) {
            return false;
        }
    }
}

bool write_lock_take(WriteLock *hold, Error *err) {
    ObjectVersion lease;
    bool was_held, is_new = !hold->lease;
    if (!write_lock_take_lease(hold, err) ||
        (!is_new && !find_lease(hold, hold->arena, lease_name(hold->lease), &lease, err))) {
        return false;
    }
    return (is_new || lease.tag.data || refuse_lost_lease(hold, err)) && acquire(hold, &was_held, err) &&
           (!was_held || take_over(hold, err)) && clear_up(hold, err);
}

bool write_lock_unlock(WriteLock *hold, bool is_gone, Error *err) {
    TableState *state = &hold->state;
    if (!hold->may_have_lock || !write_lock_settle(hold, err) || !hold->may_have_lock) {
        return !hold->may_have_lock;
    }
    if (!clear_up(hold, err)) {
        return false;
    }
    UNUSED bool has_no_notes = is_gone && control_remove_notes(hold->arena, hold->root, &(Error){0});
    state->holder = (Str){0};
    bool ok = (is_gone || !state->generation) && !state->garbage.count
                  ? object_delete_if(hold->arena, table_state_path(hold->arena, hold->root), state->tag, err)
                  : try_write(hold, &(bool){0}, err);
    hold->may_have_lock = false;
    return ok;
}

void write_lock_release(WriteLock *hold) {
    Error ignored;
    if (hold->lease) {
        UNUSED bool unlocked = write_lock_unlock(hold, false, &ignored);
        lease_stop(hold->lease);
        UNUSED bool swept = control_sweep(hold->arena, hold->root, &ignored);
        *hold = (WriteLock){.arena = hold->arena, .root = hold->root};
    }
}
