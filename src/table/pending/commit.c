/* commit.c: applying a transaction's log again under its locks, checking its reads, and publishing the result. */
#include "table/pending/pending.h"

#include "catalog/store.h"
#include "table/read_set.h"
#include "table/snapshot.h"

typedef struct Replay {
    PendingChanges *pending;
    TableContext context;
    const PendingOperations *operations; /* NULL if no provider has a part */
    StrList read_roots;                  /* those of the changed ones that were read */
} Replay;

static CommitTarget target_at(Str root) { return (CommitTarget){.location = root, .root = root}; }

static StrList find_read_roots(const PendingChanges *pending, Arena *arena) {
    StrList roots = {0};
    for (const Str *root = pending->roots.items; root < pending->roots.items + pending->roots.count; root++) {
        bool is_read = read_set_covers(pending->reads, target_at(*root));
        for (size_t at = 0; !is_read && at < pending->log.count; at++) {
            is_read = read_set_covers(pending->log.items[at].reads, target_at(*root));
        }
        if (is_read) {
            list_push(arena, &roots, *root);
        }
    }
    return roots;
}

static bool check_reads(const Replay *replay, ReadSet *reads, Error *err) {
    TableContext context = replay->context;
    context.arena = arena_child(replay->context.arena);
    context.reads = reads;
    bool ok = true;
    for (size_t at = 0; ok && at < replay->read_roots.count; at++) {
        CommitTarget target = target_at(replay->read_roots.items[at]);
        TableVersion version;
        if (read_set_covers(reads, target)) {
            ok = table_version_now(context.arena, replay->pending->provider, target.root, &version, err);
            target.version = version.number;
            ok = ok && read_set_check_target(&context, target, err);
        }
    }
    arena_free(context.arena);
    return ok;
}

/* Each change succeeded once, so these failures mean that another writer has been there since. */
static bool blame_other_writer(Error *err) {
    switch (err->condition) {
    case ERR_TABLE_CHANGED_MEANWHILE:
    case ERR_TABLE_OR_VIEW_ALREADY_EXISTS:
    case ERR_LOCATION_ALREADY_EXISTS:
    case ERR_PATH_ALREADY_EXISTS:
    case ERR_SCHEMA_ALREADY_EXISTS:
    case ERR_SCHEMA_NOT_FOUND:
    case ERR_PARTITION_STORED_OTHERWISE: {
        ErrorParam subject = err->params[0];
        return error_set(err, ERR_CONCURRENT_WRITE, param_text("path", subject.value));
    }
    default: return false;
    }
}

static bool apply_log(const Replay *replay, bool checks_reads, Error *err) {
    PendingChanges *pending = replay->pending;
    overlay_forget_tables(pending->catalog);
    if (replay->operations) {
        replay->operations->forget(pending);
    }
    pending->is_applying = true;
    overlay_set_rule(pending->catalog, OVERLAY_TAKES_EDITS);
    bool ok = true;
    for (const LoggedChange *next = pending->log.items; ok && next < pending->log.items + pending->log.count; next++) {
        catalog_registry_set_strict(replay->context.catalogs, !next->is_lenient);
        pending->stamp = next->stamp;
        ok = cancel_check(replay->context.cancel, err) && (!checks_reads || check_reads(replay, next->reads, err)) &&
             next->apply(next->change, &replay->context, err);
    }
    catalog_registry_set_strict(replay->context.catalogs, semantics_is_strict(replay->context.semantics));
    return ok && (!checks_reads || check_reads(replay, pending->reads, err));
}

static bool make_database_folders(PendingChanges *pending, CatalogEdits edits, Error *err) {
    bool ok = true;
    for (const CatalogEdit *edit = edits.items; ok && edit < edits.items + edits.count; edit++) {
        if (edit->new_database) {
            pending_will_make_folder(pending, edit->new_database->location);
            ok = folder_create(edit->new_database->location.data, err);
        }
    }
    return ok;
}

static bool prepare_changes(const PendingChanges *pending, Error *err) {
    bool ok = true;
    for (const LoggedChange *next = pending->log.items; ok && next < pending->log.items + pending->log.count; next++) {
        ok = !next->prepare || next->prepare(next->change, err);
    }
    return ok;
}

static bool publish(const Replay *replay, Error *err) {
    PendingChanges *pending = replay->pending;
    Arena *arena = replay->context.arena;
    CatalogEdits edits =
        overlay_as_edits(pending->catalog, arena, catalog_registry_all(replay->context.catalogs).items[0]);
    pending_hide(replay->context.catalogs);
    if (!cancel_check(replay->context.cancel, err) || !arena_check(arena, err) ||
        !arena_check(pending->outer_arena, err) || !make_database_folders(pending, edits, err) ||
        !prepare_changes(pending, err)) {
        return false;
    }
    if (pending->roots.count) {
        return replay->operations->publish(pending, edits, err);
    }
    return !edits.count || edits_commit(arena, edits, (StrList){0}, (Str){0}, err) == EDIT_MADE;
}

/* The reads are checked after the provider has settled what it takes away, so no file comes between the two unseen. */
static bool lock_and_commit(PendingChanges *pending, const TableContext *context, Error *err) {
    Replay replay = {.pending = pending,
                     .context = *context,
                     .operations = pending->roots.count ? pending->provider->pending : NULL,
                     .read_roots = find_read_roots(pending, context->arena)};
    replay.context.reads = NULL;
    if (!arena_check(pending->outer_arena, err) || (replay.operations && !replay.operations->lock(pending, err))) {
        return false;
    }
    pending->is_locked = true;
    return apply_log(&replay, false, err) &&
           (!replay.operations || replay.operations->plan(pending, replay.read_roots, err)) &&
           (!replay.read_roots.count || apply_log(&replay, true, err)) && publish(&replay, err);
}

bool pending_commit(PendingChanges *pending, const TableContext *context, Error *err) {
    ASSERT(pending == pending_now());
    bool ok = lock_and_commit(pending, context, err) || blame_other_writer(err);
    if (ok || err->condition == ERR_OBJECT_STORE_OLD_FILES_REMAIN) {
        pending->made_folders.count = 0;
    }
    pending_end(pending, (Str){0});
    pending_show(pending, context->catalogs);
    return ok;
}
