/* deferred.c: the protocol whose steps change a transaction's overlay. publish.c has what COMMIT does with that. */
#include "table/hive/commit/deferred.h"

#include "io/file_scope.h"
#include "table/hive/commit/folder_copy.h"
#include "table/hive/provider.h"
#include "table/read_set.h"

typedef struct DeferredStep {
    Str path;
    FileStatus status; /* of what arrives. If nothing exists, the path is removed */
    Str staged;
} DeferredStep;

typedef struct DeferredProtocol {
    CommitProtocol protocol;
    CommitProtocol *stored;
    PendingChanges *pending;
    StrList staging;
    HeldTable *table;      /* once it is locked */
    CommitProtocol *other; /* that of the table's new folder, in a rename */
    LIST_OF(DeferredStep) steps;
} DeferredProtocol;

static const FileStatus folder_status = {.exists = true, .is_folder = true};

static DeferredProtocol *deferred(CommitProtocol *protocol) { return (DeferredProtocol *)protocol; }

const FileOverlay *deferred_overlay(void) {
    const PendingChanges *pending = pending_now();
    const DeferredTables *state = pending && pending->provider == &hive_provider ? pending->state : NULL;
    return state && state->overlay.top.children.count ? &state->overlay : NULL;
}

static HeldTable *find_table(const DeferredProtocol *protocol) {
    const DeferredTables *state = protocol->pending->state;
    for (size_t at = 0; state && at < state->tables.count; at++) {
        if (real_paths_equal(state->tables.items[at]->protocol->root, protocol->protocol.root)) {
            return state->tables.items[at];
        }
    }
    return NULL;
}

static bool check_no_rival(const DeferredTables *state, Str path, const HeldTable *table, Error *err) {
    Str rival = file_overlay_find_rival(&state->overlay, path, table);
    return !rival.data ||
           error_set(err, ERR_NOT_IN_TRANSACTION,
                     param_format("operation", "A change to both %s and %s, which overlap,", rival.data, path.data));
}

static HeldTable *hold_table(DeferredProtocol *protocol, Error *err) {
    PendingChanges *pending = protocol->pending;
    if (!pending->state) {
        DeferredTables empty = {.overlay = {.arena = arena_child(pending->arena)}};
        pending->state = arena_copy(pending->arena, &empty, sizeof(empty));
    }
    DeferredTables *state = pending->state;
    HeldTable *table = find_table(protocol);
    if (!check_no_rival(state, protocol->protocol.root, table, err)) {
        return NULL;
    }
    if (table) {
        return table;
    }
    pending_will_make_folder(pending, path_parent(protocol->protocol.arena, protocol->protocol.root));
    pending->is_hidden = true;
    CommitProtocol *own = protocol_find(pending->arena, arena_str(pending->arena, protocol->protocol.root), err);
    pending->is_hidden = false;
    if (own) {
        table = arena_copy(pending->arena, &(HeldTable){.protocol = own}, sizeof(HeldTable));
        list_push(pending->arena, &state->tables, table);
    }
    return table;
}

/* ---- Reading. ---- */

/* A path above a changed table, or a staged file, has a root of its own, and must be seen to change too. */
static uint64_t last_stamp(const DeferredProtocol *protocol) {
    const DeferredTables *state = protocol->pending->state;
    Str root = protocol->protocol.root;
    uint64_t stamp = 0;
    for (size_t at = 0; state && at < state->tables.count; at++) {
        const HeldTable *table = state->tables.items[at];
        if (real_path_is_within(root, table->protocol->root) || real_path_is_within(table->protocol->root, root)) {
            stamp = MAX(stamp, table->stamp);
        }
    }
    return stamp;
}

/* NULL unless COMMIT holds the lock, for which a reader would wait for ever. */
static const CommitProtocol *locked_protocol(const DeferredProtocol *protocol) {
    const HeldTable *table = find_table(protocol);
    return protocol->pending->is_locked && table && table->is_changed ? table->protocol : NULL;
}

static bool begin_reading(CommitProtocol *base, bool pins, Error *err) {
    DeferredProtocol *protocol = deferred(base);
    const CommitProtocol *locked = locked_protocol(protocol);
    bool ok = locked || protocol->stored->protocol->begin_reading(protocol->stored, pins, err);
    base->generation = (locked ? locked : protocol->stored)->generation + last_stamp(protocol);
    return ok;
}

static bool end_reading(CommitProtocol *base, bool *was_disturbed, Error *err) {
    CommitProtocol *stored = deferred(base)->stored;
    return locked_protocol(deferred(base)) || stored->protocol->end_reading(stored, was_disturbed, err);
}

/* ---- Staging and planning. ---- */

static bool stage(CommitProtocol *base, Str place, Str *staging, Error *err) {
    DeferredProtocol *protocol = deferred(base);
    HeldTable *table = hold_table(protocol, err);
    if (!table || !protocol_stage(table->protocol, place, staging, err)) {
        return false;
    }
    list_push(base->arena, &protocol->staging, *staging);
    return true;
}

/* An object store's view remembers what it has listed, so each plan gets a new one. */
static bool renew_view(DeferredProtocol *protocol, Error *err) {
    CommitProtocol *base = &protocol->protocol;
    base->view = file_view_new(base->arena);
    protocol->stored->view = base->view;
    if (!path_has(base->root, FILES_LIST_BY_PREFIX)) {
        return true;
    }
    bool ok = file_view_watch(base->view, base->root, err);
    for (size_t at = 0; ok && at < protocol->staging.count; at++) {
        ok = file_view_objects(base->view, protocol->staging.items[at], &(StoredObjects){0}, err);
    }
    return ok;
}

static bool lock(CommitProtocol *base, Error *err) {
    DeferredProtocol *protocol = deferred(base);
    if (!protocol->pending->is_applying) {
        return error_set(err, ERR_NOT_IN_TRANSACTION, param_format("operation", "This change to %s", base->root.data));
    }
    protocol->table = hold_table(protocol, err);
    base->arena = arena_child(protocol->stored->arena);
    base->control = path_join(base->arena, base->root, STR(PROTOCOL_PREFIX));
    memset(&protocol->steps, 0, sizeof(protocol->steps));
    return protocol->table && renew_view(protocol, err) && protocol_read(base, false, NULL, NULL, err);
}

static bool add_step(CommitProtocol *base, DeferredStep step, Error *err) {
    DeferredProtocol *protocol = deferred(base);
    if (protocol->other && real_path_is_within(step.path, protocol->other->root)) {
        return add_step(protocol->other, step, err);
    }
    list_push(base->arena, &protocol->steps, step);
    return real_path_is_within(step.path, base->root) ||
           check_no_rival(protocol->pending->state, step.path, protocol->table, err);
}

static bool refuse_missing(const CommitProtocol *base, Str path, Error *err) {
    return error_set(err, ERR_STAGED_FILE_MISSING, param_str("path", path), param_str("target", base->location));
}

static bool move(CommitProtocol *base, Str from, Str to, Error *err) {
    DeferredStep step = {.path = to, .staged = from};
    return file_view_status(base->view, from, &step.status, err) &&
           (step.status.exists || refuse_missing(base, from, err)) && add_step(base, step, err);
}

static bool retire(CommitProtocol *base, Str path, Error *err) {
    return add_step(base, (DeferredStep){.path = path}, err);
}

/* A partition may be given a folder that another write of the transaction has made. */
static bool make_folder(CommitProtocol *base, Str path, Error *err) {
    FileStatus status = {0};
    if (!real_path_is_within(path, base->root) && !file_view_status(base->view, path, &status, err)) {
        return false;
    }
    return status.exists || add_step(base, (DeferredStep){.path = path, .status = folder_status}, err);
}

static bool empty(CommitProtocol *base, Str path, Error *err) {
    return retire(base, path, err) && add_step(base, (DeferredStep){.path = path, .status = folder_status}, err);
}

/* COMMIT moves the files one by one if the folder cannot move as a whole. */
static bool can_replace(UNUSED CommitProtocol *base, UNUSED Str from, UNUSED Str to) { return true; }

static bool add_tree(CommitProtocol *base, Str from, Str to, size_t *file_count, Error *err) {
    Arena *arena = base->arena;
    FolderEntries entries;
    bool ok = folder_list(arena, from.data, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        DeferredStep step = {.path = path_join(arena, to, entry->name),
                             .status = entry->status,
                             .staged = path_join(arena, from, entry->name)};
        *file_count += !entry->status.is_folder;
        ok = entry->status.is_folder ? add_tree(base, step.staged, step.path, file_count, err)
                                     : add_step(base, step, err);
    }
    return ok && add_step(base, (DeferredStep){.path = to, .status = folder_status, .staged = from}, err);
}

static bool add_folder(CommitProtocol *base, Str from, StrList files, Str to, Error *err) {
    size_t file_count = 0;
    return add_tree(base, from, to, &file_count, err) && (file_count == files.count || refuse_missing(base, from, err));
}

static bool replace(CommitProtocol *base, Str from, StrList files, Str to, Error *err) {
    return retire(base, to, err) && add_folder(base, from, files, to, err);
}

/* ---- Renaming a table or a partition. ---- */

static bool lock_too(CommitProtocol *base, Str folder, Error *err) {
    deferred(base)->other = protocol_find(base->arena, folder, err);
    return deferred(base)->other && lock(deferred(base)->other, err);
}

/* Makes it when the change is first applied. COMMIT finds it again, and fails if the original has changed. */
static bool find_copy(DeferredProtocol *target, Str from, const FolderContents *contents, Str *folder, Error *err) {
    PendingChanges *pending = target->pending;
    HeldTable *table = target->table;
    if (!pending->is_locked) {
        StagedCopy made = {.stamp = pending->stamp, .fingerprint = contents->fingerprint};
        if (!protocol_stage(table->protocol, target->protocol.location, &made.folder, err) ||
            !folder_copy_stage(target->protocol.arena, contents, from, made.folder, err)) {
            return false;
        }
        list_push(pending->arena, &table->copies, made);
    }
    for (const StagedCopy *copy = table->copies.items; copy < table->copies.items + table->copies.count; copy++) {
        if (copy->stamp == pending->stamp && copy->fingerprint == contents->fingerprint) {
            *folder = copy->folder;
            list_push(target->protocol.arena, &target->staging, *folder);
            return !path_has(*folder, FILES_LIST_BY_PREFIX) ||
                   file_view_objects(target->protocol.view, *folder, &(StoredObjects){0}, err);
        }
    }
    return error_set(err, ERR_CONCURRENT_WRITE, param_str("path", from));
}

static bool move_followed(CommitProtocol *base, Str from, Str to, Error *err) {
    CommitProtocol *target = deferred(base)->other ? deferred(base)->other : base;
    Arena *arena = base->arena;
    FolderContents contents;
    Str copy;
    read_set_note_version(NULL, (TableVersion){.root = base->root, .number = base->generation});
    bool ok = folder_copy_survey(arena, base->view, from, &contents, err) &&
              find_copy(deferred(target), from, &contents, &copy, err);
    for (size_t at = 0; ok && at < contents.entries.count; at++) {
        const DataFile *entry = &contents.entries.items[at];
        Str path = path_join(arena, to, entry->path);
        ok = entry->status.is_folder ? make_folder(target, path, err)
                                     : move(target, path_join(arena, copy, entry->path), path, err);
    }
    return ok && add_step(target, (DeferredStep){.path = to, .status = folder_status, .staged = copy}, err) &&
           retire(base, from, err);
}

/* The protocol lasts until COMMIT, so each plan has an arena of its own. The staging folders are the transaction's. */
static void release(CommitProtocol *base) {
    CommitProtocol *stored = deferred(base)->stored;
    if (base->arena != stored->arena) {
        arena_free(base->arena);
        base->arena = stored->arena;
        base->view = stored->view = NULL;
    }
}

static const Protocol deferred_protocol = {
    .begin_reading = begin_reading,
    .end_reading = end_reading,
    .stage = stage,
    .lock = lock,
    .lock_too = lock_too,
    .move = move,
    .can_replace = can_replace,
    .replace = replace,
    .add_folder = add_folder,
    .move_followed = move_followed,
    .retire = retire,
    .empty = empty,
    .make_folder = make_folder,
    .release = release,
};

CommitProtocol *deferred_protocol_new(CommitProtocol *stored, PendingChanges *pending) {
    DeferredProtocol *protocol = ARENA_NEW(stored->arena, DeferredProtocol);
    *protocol = (DeferredProtocol){.protocol = *stored, .stored = stored, .pending = pending};
    protocol->protocol.protocol = &deferred_protocol;
    protocol->protocol.is_deferred = true;
    return &protocol->protocol;
}

/* ---- Committing. ---- */

static void describe_for_history(const CommitProtocol *change, HeldTable *table) {
    bool is_first = !table->stamp;
    table->protocol->operation = is_first ? change->operation : "TRANSACTION";
    table->protocol->write_mode = is_first ? change->write_mode : NULL;
    table->protocol->purges |= change->purges;
}

/* Had each statement committed by itself, the one that keeps least would have decided. */
static void note_retention(HeldTable *table) {
    const Retention *asked = &file_scope()->retention;
    const Retention *earlier = table->protocol->retention ? table->protocol->retention : asked;
    table->retention = (Retention){.versions = MIN(earlier->versions, asked->versions),
                                   .microseconds = MIN(earlier->microseconds, asked->microseconds)};
    table->protocol->retention = &table->retention;
}

static void apply_steps(DeferredProtocol *protocol) {
    PendingChanges *pending = protocol->pending;
    FileOverlay *overlay = &((DeferredTables *)pending->state)->overlay;
    HeldTable *table = protocol->table;
    file_overlay_claim(overlay, protocol->protocol.root, table);
    for (const DeferredStep *step = protocol->steps.items; step < protocol->steps.items + protocol->steps.count;
         step++) {
        file_overlay_claim(overlay, step->path, table);
        if (step->status.exists) {
            file_overlay_add(overlay, step->path, step->status, step->staged);
        } else {
            file_overlay_remove(overlay, step->path);
        }
    }
    list_append(overlay->arena, &table->staging, protocol->staging);
    describe_for_history(&protocol->protocol, table);
    if (!pending->is_locked) {
        note_retention(table);
    }
    table->is_changed = true;
    table->stamp = pending->stamp;
    pending_note_root(pending, protocol->protocol.root);
    if (protocol->other) {
        apply_steps(deferred(protocol->other));
    }
}

bool deferred_commit(Arena *arena, CommitProtocols protocols, CatalogEdits edits, Error *err) {
    if (edits.count && edits_commit(arena, edits, (StrList){0}, (Str){0}, err) != EDIT_MADE) {
        return false;
    }
    for (size_t at = 0; at < protocols.count; at++) {
        /* A table's versions go with it, also if another takes its place before COMMIT. */
        protocols.items[at]->purges |= edits.count && (edits.items->removes_table || edits.items->new_name.data);
        apply_steps(deferred(protocols.items[at]));
    }
    return true;
}
