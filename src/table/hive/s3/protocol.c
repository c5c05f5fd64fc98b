/* protocol.c: the commit protocol of an object store. It turns the steps of a commit into objects that arrive and
 * leave, and takes the table's state through the changes that state.h describes. */
#include "table/hive/commit/protocol.h"

#include "io/file_scope.h"
#include "table/hive/listing/listing.h"
#include "table/hive/s3/write_lock.h"

#include <stdlib.h>
#include <time.h>

#define SUCCESS_MARK "_SUCCESS"

enum { UNLOCKED_READINGS = 4 };

typedef struct ObjectProtocol {
    CommitProtocol protocol;
    FileScope scope; /* for clearing up, which outlasts a cancellation and can outlast the statement */
    Lease *pin;
    int readings;

    WriteLock holds[2]; /* the table's own, and that of the table's new folder in a rename */
    ObjectCopies copies;
    StoredObjects leaving;
    StrList marks;
    StrList folders; /* that must exist afterwards */
    bool removes_root;
    bool renames;
    size_t staged_count;
    uint64_t next_generation;
} ObjectProtocol;

static size_t hold_count(const ObjectProtocol *protocol) { return protocol->holds[1].root.data ? 2 : 1; }

static WriteLock *hold_for(ObjectProtocol *protocol, Str path) {
    return &protocol->holds[hold_count(protocol) > 1 &&
                            path_is_within(object_name(path), object_name(protocol->holds[1].root))];
}

static void release(CommitProtocol *base) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    const FileScope *outer = file_scope_enter(&protocol->scope);
    for (size_t at = 0; at < hold_count(protocol); at++) {
        write_lock_release(&protocol->holds[at]);
    }
    file_scope_enter(outer);
}

/* ---- Reading. ---- */

/* A reader takes the lock only when commits keep coming faster than it can list. One that may not write has neither a
 * lock nor a pin, and nor has one of a table that Firesteel never wrote. */
static bool begin_reading(CommitProtocol *base, bool pins, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    if (protocol->readings++ == UNLOCKED_READINGS && !base->protocol->lock(base, err) &&
        err->condition != ERR_OBJECT_STORE_DENIED) {
        return false;
    }
    const TableState *state = file_view_watch(base->view, base->root, err);
    if (state && state->tag.data && pins && !protocol->pin) {
        protocol->pin = lease_take(base->arena, base->root, READER_PREFIX, state->now, &(Error){0});
    }
    base->generation = state ? state->generation : 0;
    return state;
}

static bool end_reading(CommitProtocol *base, UNUSED bool *was_disturbed, UNUSED Error *err) {
    if (((ObjectProtocol *)base)->readings > UNLOCKED_READINGS) {
        release(base);
    }
    return true;
}

static void close_protocol(void *resource) {
    ObjectProtocol *protocol = resource;
    release(&protocol->protocol);
    if (protocol->pin) {
        const FileScope *outer = file_scope_enter(&protocol->scope);
        lease_stop(protocol->pin);
        UNUSED bool swept = control_sweep(protocol->protocol.arena, protocol->protocol.root, &(Error){0});
        file_scope_enter(outer);
    }
}

/* ---- Staging and locking. ---- */

static bool stage(CommitProtocol *base, UNUSED Str place, Str *staging, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    if (!write_lock_take_lease(protocol->holds, err)) {
        return false;
    }
    *staging = object_staging_path(base->arena, base->root, lease_name(protocol->holds[0].lease));
    if (protocol->staged_count++) {
        *staging = arena_format(base->arena, "%s/.%zu", staging->data, protocol->staged_count);
    }
    return true;
}

/* Staged files are listed before this checks the lease, so they were all there. */
static bool lock(CommitProtocol *base, Error *err) {
    WriteLock *hold = ((ObjectProtocol *)base)->holds;
    if (!write_lock_take(hold, err)) {
        return false;
    }
    file_view_adopt(base->view, &hold->state);
    base->generation = hold->state.generation;
    base->control = path_parent(base->arena, table_state_path(base->arena, base->root));
    base->commit_key = base->root;
    return true;
}

static bool lock_too(CommitProtocol *base, Str folder, Error *err) {
    WriteLock *hold = &((ObjectProtocol *)base)->holds[1];
    Str root = object_root(base->arena, folder);
    if (str_equal(object_name(root), object_name(base->root))) {
        return true;
    }
    /* A catalog remembers only the last commit under each key, so one that spans two roots has a key of its own. */
    base->commit_key = arena_format(base->arena, "%s to %s", base->root.data, root.data);
    *hold = (WriteLock){.arena = base->arena, .root = root};
    if (!write_lock_take(hold, err)) {
        return false;
    }
    file_view_adopt(base->view, &hold->state);
    return true;
}

/* ---- Planning. ---- */

static bool move(CommitProtocol *base, Str from, Str to, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    FileStatus status;
    if (!file_view_status(base->view, from, &status, err)) {
        return false;
    }
    if (str_ends_with(to, STR("/" SUCCESS_MARK))) {
        list_push(base->arena, &protocol->marks, to);
    } else {
        list_push(base->arena, &protocol->copies, (ObjectCopy){.from = from, .to = to, .size = status.size});
    }
    return true;
}

static bool make_folder(CommitProtocol *base, Str path, UNUSED Error *err) {
    list_push(base->arena, &((ObjectProtocol *)base)->folders, path);
    return true;
}

static bool retire(CommitProtocol *base, Str path, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    Str control = object_name(object_of_control(base->arena, base->root, ""));
    StoredObject itself = {.path = path};
    StoredObjects objects;
    if (!file_view_objects(base->view, path, &objects, err) ||
        !file_view_status(base->view, path, &itself.status, err)) {
        return false;
    }
    if (itself.status.size) {
        list_push(base->arena, &objects, itself);
    }
    for (size_t at = 0; at < objects.count; at++) {
        if (!str_starts_with(object_name(objects.items[at].path), control)) {
            list_push(base->arena, &protocol->leaving, objects.items[at]);
        }
    }
    protocol->removes_root |= str_equal(path, base->root);
    return true;
}

static bool empty(CommitProtocol *base, Str path, Error *err) {
    return retire(base, path, err) && make_folder(base, path, err);
}

static bool move_tree(CommitProtocol *base, Str from, Str to, Error *err) {
    StoredObjects objects;
    bool ok = file_view_objects(base->view, from, &objects, err) && make_folder(base, to, err);
    for (const StoredObject *object = objects.items; ok && object < objects.items + objects.count; object++) {
        Str name = object_name(object->path), rest = str_slice(name, object_name(from).size, name.size);
        Str target = arena_format(base->arena, "%s%.*s", to.data, STR_ARG(rest));
        if (file_view_hides(base->view, object->path)) {
            continue;
        }
        ok = str_ends_with(target, STR("/")) ? make_folder(base, str_slice(target, 0, target.size - 1), err)
                                             : move(base, object->path, target, err);
    }
    return ok;
}

static bool move_followed(CommitProtocol *base, Str from, Str to, Error *err) {
    ((ObjectProtocol *)base)->renames = true;
    return move_tree(base, from, to, err) && retire(base, from, err);
}

/* ---- From steps to a plan. ---- */

static int compare_names(const void *a, const void *b) {
    return str_compare(object_name(*(const Str *)a), object_name(*(const Str *)b));
}

static StrList sorted(StrList paths) {
    if (paths.count > 1) {
        qsort(paths.items, paths.count, sizeof(Str), compare_names);
    }
    return paths;
}

static bool contains(StrList paths, Str path) {
    return paths.count && bsearch(&path, paths.items, paths.count, sizeof(Str), compare_names);
}

static StrList leaving_paths(const ObjectProtocol *protocol) {
    StrList paths = {0};
    for (size_t at = 0; at < protocol->leaving.count; at++) {
        list_push(protocol->protocol.arena, &paths, protocol->leaving.items[at].path);
    }
    return sorted(paths);
}

static StrList arriving_paths(const ObjectProtocol *protocol) {
    StrList paths = {0};
    for (size_t at = 0; at < protocol->copies.count; at++) {
        list_push(protocol->protocol.arena, &paths, protocol->copies.items[at].to);
    }
    return sorted(paths);
}

/* A name that is leaving, or is still garbage, cannot arrive. The file gets another, as in Hive. */
static bool avoid_used_names(ObjectProtocol *protocol, StrList leaving, Error *err) {
    FileView *view = protocol->protocol.view;
    StrList wanted = arriving_paths(protocol);
    for (ObjectCopy *copy = protocol->copies.items; copy < protocol->copies.items + protocol->copies.count; copy++) {
        Str first = copy->to;
        bool is_used = contains(leaving, first) || file_view_hides(view, first);
        for (unsigned number = 1; is_used; number++) {
            FileStatus status;
            copy->to = path_of_numbered_copy(protocol->protocol.arena, first, number);
            if (!file_view_status(view, copy->to, &status, err)) {
                return false;
            }
            is_used = status.exists || file_view_hides(view, copy->to) || contains(wanted, copy->to);
        }
    }
    return true;
}

/* A rename that is tried again brings the same bytes, so it may use the names that it abandoned. A bucket's file must
 * keep its name. */
static void reclaim_names(ObjectProtocol *protocol) {
    StrList wanted = arriving_paths(protocol);
    TableState *state = &protocol->holds[hold_count(protocol) - 1].state;
    StateEntries kept = {0};
    for (const StateEntry *entry = state->garbage.items; entry < state->garbage.items + state->garbage.count; entry++) {
        if (!contains(wanted, object_entry_path(protocol->protocol.arena, state->root, entry))) {
            list_push(protocol->protocol.arena, &kept, *entry);
        }
    }
    state->garbage = kept;
    file_view_adopt(protocol->protocol.view, state);
}

/* The folders that some new object will be in, at any depth. */
static StrList filled_folders(const ObjectProtocol *protocol) {
    StrList folders = {0};
    for (size_t at = 0; at < protocol->copies.count + protocol->marks.count; at++) {
        Str path = at < protocol->copies.count ? protocol->copies.items[at].to
                                               : protocol->marks.items[at - protocol->copies.count];
        while (object_key(path).size) {
            path.size -= path_name(path).size + 1;
            list_push(protocol->protocol.arena, &folders, path);
        }
    }
    return sorted(folders);
}

/* A folder that would hold nothing gets a mark, as Hadoop gives it. */
static bool mark_empty_folders(ObjectProtocol *protocol, StrList leaving, Error *err) {
    CommitProtocol *base = &protocol->protocol;
    StrList filled = filled_folders(protocol), doubtful = {0};
    for (size_t at = 0; at < protocol->folders.count; at++) {
        if (!contains(filled, protocol->folders.items[at]) && object_key(protocol->folders.items[at]).size) {
            list_push(base->arena, &doubtful, protocol->folders.items[at]);
        }
    }
    bool ok = file_view_prepare(base->view, doubtful, err);
    for (size_t at = 0; ok && at < doubtful.count; at++) {
        StoredObjects objects = {0};
        bool is_empty = ok = file_view_objects(base->view, doubtful.items[at], &objects, err);
        for (size_t object = 0; is_empty && object < objects.count; object++) {
            is_empty = contains(leaving, objects.items[object].path);
        }
        if (is_empty) {
            list_push(base->arena, &protocol->marks, path_join(base->arena, doubtful.items[at], STR("")));
        }
    }
    return ok;
}

static bool draw_up_plan(ObjectProtocol *protocol, Error *err) {
    Arena *arena = protocol->protocol.arena;
    StrList leaving = leaving_paths(protocol);
    if (protocol->renames) {
        reclaim_names(protocol);
    }
    if (!avoid_used_names(protocol, leaving, err) || !mark_empty_folders(protocol, leaving, err)) {
        return false;
    }
    protocol->marks = sorted(protocol->marks);
    for (const ObjectCopy *copy = protocol->copies.items; copy < protocol->copies.items + protocol->copies.count;
         copy++) {
        list_push(arena, &hold_for(protocol, copy->to)->state.arriving,
                  (StateEntry){.name = object_name(copy->to), .size = copy->size});
    }
    for (const StoredObject *old = protocol->leaving.items; old < protocol->leaving.items + protocol->leaving.count;
         old++) {
        if (!contains(protocol->marks, old->path)) {
            list_push(
                arena, &hold_for(protocol, old->path)->state.leaving,
                (StateEntry){.name = object_name(old->path), .size = old->status.size, .version = old->status.inode});
        }
    }
    for (const Str *mark = protocol->marks.items; mark < protocol->marks.items + protocol->marks.count; mark++) {
        list_push(arena, &hold_for(protocol, *mark)->state.marks, (StateEntry){.name = object_name(*mark)});
    }
    return true;
}

/* ---- Committing. ---- */

static bool write_states(ObjectProtocol *protocol, Error *err) {
    return (hold_count(protocol) == 1 || write_lock_write(&protocol->holds[1], err)) &&
           write_lock_write(&protocol->holds[0], err);
}

/* The generation is taken from the clock where that is later, so that a table which is made again repeats no number. */
static bool announce(ObjectProtocol *protocol, Str id, uint64_t *generation, Error *err) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *generation = MAX(MAX(protocol->holds[0].state.generation, protocol->holds[1].state.generation) + 1,
                      (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000);
    for (size_t at = 0; at < hold_count(protocol); at++) {
        TableState *state = &protocol->holds[at].state;
        state->id = id;
        state->plans++;
        state->next_generation = *generation;
    }
    return write_states(protocol, err);
}

/* Settles the plan as one that stands. Where that seems to fail, the state says whether it did. */
static bool pass_commit_point(ObjectProtocol *protocol, uint64_t generation, bool has_authority, Error *err) {
    Error later;
    for (size_t at = 0; at < hold_count(protocol); at++) {
        table_state_settle(protocol->protocol.arena, &protocol->holds[at].state, true, 0);
        protocol->holds[at].is_sure = false;
    }
    if (write_states(protocol, err)) {
        return true;
    }
    if (err->condition != ERR_WRITE_LEASE_LOST && has_authority) {
        return true;
    }
    bool is_known = write_lock_settle(&protocol->holds[0], &later);
    uint64_t found = protocol->holds[0].state.generation;
    if (!is_known || found > generation) {
        char message[ERROR_MESSAGE_SIZE];
        Str cause = arena_str(protocol->protocol.arena, str_from(error_message(err, message)));
        return error_set(err, ERR_COMMIT_IN_DOUBT, param_str("path", protocol->protocol.root),
                         param_str("cause", cause));
    }
    return found == generation;
}

/* The replaced files that have not been deleted. */
static StateEntries old_files(const WriteLock *hold) {
    StateEntries old = {0};
    list_append(hold->arena, &old, hold->state.leaving);
    for (size_t at = 0; at < hold->state.garbage.count; at++) {
        if (!hold->state.garbage.items[at].until) {
            list_push(hold->arena, &old, hold->state.garbage.items[at]);
        }
    }
    return old;
}

/* The commit stands whatever happens here. It fails only if other programs are left with wrong rows: a scheduler would
 * run a failed append again. */
static bool finish(CommitProtocol *base, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    const Warnings *warnings = file_scope()->warnings;
    bool is_gone = protocol->removes_root && !protocol->folders.count, ok = true;
    for (size_t left = hold_count(protocol); left > 0; left--) {
        Error failure;
        char message[ERROR_MESSAGE_SIZE];
        WriteLock *hold = &protocol->holds[left - 1];
        if (write_lock_unlock(hold, left == 1 && (is_gone || hold_count(protocol) > 1), &failure)) {
            continue;
        }
        StateEntries old = old_files(hold);
        Str cause = arena_str(hold->arena, str_from(error_message(&failure, message)));
        if (old.count) {
            ok = error_set(err, ERR_OBJECT_STORE_OLD_FILES_REMAIN, param_str("path", hold->root),
                           param_int("count", (int64_t)old.count),
                           param_str("example", object_entry_path(hold->arena, hold->root, &old.items[old.count - 1])),
                           param_str("cause", cause));
        } else {
            warnings_report(warnings,
                            "The write to %s is committed, but may lack its " SUCCESS_MARK
                            " file or keep its lock until Firesteel next writes there. %s",
                            hold->root.data, cause.data);
        }
        base->is_concluded = false;
    }
    return ok;
}

static bool close_plan(CommitProtocol *base, bool *is_empty, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    bool ok = draw_up_plan(protocol, err);
    *is_empty = !protocol->copies.count && !protocol->leaving.count && !protocol->marks.count;
    return ok;
}

/* A plan that does not come to stand is settled when the protocol is released. */
static bool prepare(CommitProtocol *base, Str id, UNUSED Str authority, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    return announce(protocol, id, &protocol->next_generation, err) && objects_copy(base->arena, protocol->copies, err);
}

static bool confirm(CommitProtocol *base, Str authority, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    protocol->holds[0].state.authority = protocol->holds[1].state.authority = authority;
    return write_states(protocol, err);
}

static bool conclude(CommitProtocol *base, bool has_authority, Error *err) {
    ObjectProtocol *protocol = (ObjectProtocol *)base;
    base->is_concluded = pass_commit_point(protocol, protocol->next_generation, has_authority, err);
    return base->is_concluded;
}

static const Protocol object_protocol = {
    .begin_reading = begin_reading,
    .end_reading = end_reading,
    .stage = stage,
    .lock = lock,
    .lock_too = lock_too,
    .move = move,
    .move_followed = move_followed,
    .retire = retire,
    .empty = empty,
    .make_folder = make_folder,
    .close_plan = close_plan,
    .prepare = prepare,
    .confirm = confirm,
    .conclude = conclude,
    .finish = finish,
    .release = release,
};

/* A location that has a state is a folder. Any other may be a file. */
static bool find_root(CommitProtocol *protocol, Error *err) {
    FileStatus status = {0};
    protocol->root = object_root(protocol->arena, protocol->location);
    const TableState *state = file_view_watch(protocol->view, protocol->root, err);
    if (!state || (!state->tag.data && !object_status(protocol->arena, protocol->location, &status, err))) {
        return false;
    }
    if (status.size) {
        protocol->root = object_root(protocol->arena, path_parent(protocol->arena, protocol->location));
        protocol->view = file_view_new(protocol->arena);
    }
    return true;
}

CommitProtocol *object_protocol_find(Arena *arena, Str location, Error *err) {
    ObjectProtocol *protocol = ARENA_NEW(arena, ObjectProtocol);
    protocol->protocol = (CommitProtocol){.protocol = &object_protocol, .arena = arena, .view = file_view_new(arena)};
    if (!path_real(arena, location, &protocol->protocol.location, err) || !find_root(&protocol->protocol, err)) {
        return NULL;
    }
    protocol->scope.access = file_scope()->access;
    protocol->holds[0] = (WriteLock){.arena = arena, .root = protocol->protocol.root};
    file_access_keep(arena, protocol->scope.access);
    arena_defer(arena, close_protocol, protocol);
    return &protocol->protocol;
}
