/* publish.c: from the overlay of a transaction to the steps of its tables' own protocols. */
#include "table/hive/commit/deferred.h"

#include "catalog/partition_path.h"

static bool lock_tables(PendingChanges *pending, Error *err) {
    DeferredTables *state = pending->state;
    for (size_t at = 0; at < state->tables.count; at++) {
        if (state->tables.items[at]->is_changed) {
            list_push(pending->arena, &state->locked, state->tables.items[at]->protocol);
        }
    }
    return protocols_lock(state->locked, err);
}

static void forget_changes(PendingChanges *pending) {
    DeferredTables *state = pending->state;
    arena_reset(state->overlay.arena);
    state->overlay.top = (OverlayNode){0};
    for (size_t at = 0; at < state->tables.count; at++) {
        state->tables.items[at]->staging = (StrList){0};
        state->tables.items[at]->stamp = 0;
    }
}

/* ---- Listing ahead, which spares an object store a request for each file. ---- */

static void find_removals(const OverlayNode *node, const HeldTable *table, StrList *folders) {
    Arena *arena = table->protocol->arena;
    if (node->owner && node->owner != table) {
        return;
    }
    if (node->hides) {
        bool is_folder = node->status.is_folder || partition_path_is_step(node->name) ||
                         real_paths_equal(node->path, table->protocol->root);
        list_push(arena, folders, is_folder ? arena_str(arena, node->path) : path_parent(arena, node->path));
    }
    for (size_t at = 0; !node->hides && at < node->children.count; at++) {
        find_removals(node->children.items[at], table, folders);
    }
}

static bool list_ahead(const FileOverlay *overlay, const HeldTable *table, Error *err) {
    FileView *view = table->protocol->view;
    if (!path_has(table->protocol->root, FILES_LIST_BY_PREFIX)) {
        return true;
    }
    StrList folders = {0};
    find_removals(&overlay->top, table, &folders);
    bool ok = file_view_prepare(view, folders, err);
    for (size_t at = 0; ok && at < table->staging.count; at++) {
        ok = file_view_objects(view, table->staging.items[at], &(StoredObjects){0}, err);
    }
    return ok;
}

/* ---- Steps. They copy their paths, since the overlay may be forgotten before they run. ---- */

static void gather_files(Arena *arena, const OverlayNode *node, StrList *files) {
    if (node->status.exists && !node->status.is_folder) {
        list_push(arena, files, arena_str(arena, node->staged));
    }
    for (size_t at = 0; at < node->children.count; at++) {
        gather_files(arena, node->children.items[at], files);
    }
}

static bool plan_node(const OverlayNode *node, CommitProtocol *protocol, bool is_cleared, Error *err);

static bool plan_children(const OverlayNode *node, CommitProtocol *protocol, bool is_cleared, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < node->children.count; at++) {
        ok = plan_node(node->children.items[at], protocol, is_cleared, err);
    }
    return ok;
}

/* `is_cleared` says that an earlier step takes away all that is stored here. */
static bool plan_node(const OverlayNode *node, CommitProtocol *protocol, bool is_cleared, Error *err) {
    protocol = node->owner ? ((const HeldTable *)node->owner)->protocol : protocol;
    if (!protocol) {
        return plan_children(node, NULL, false, err);
    }
    Str path = arena_str(protocol->arena, node->path), staged = arena_str(protocol->arena, node->staged);
    bool clears = node->hides && !is_cleared;
    if (!node->status.is_folder) {
        return (!clears || protocol_retire(protocol, path, err)) &&
               (node->status.exists ? protocol_move(protocol, staged, path, err)
                                    : plan_children(node, protocol, is_cleared || clears, err));
    }
    if (staged.data && protocol_can_replace(protocol, staged, path)) {
        StrList files = {0};
        gather_files(protocol->arena, node, &files);
        return (clears ? protocol_replace : protocol_add_folder)(protocol, staged, files, path, err);
    }
    return (!clears || protocol_empty(protocol, path, err)) && protocol_make_folder(protocol, path, err) &&
           plan_children(node, protocol, is_cleared || clears, err);
}

static bool plan_steps(PendingChanges *pending, StrList read_roots, Error *err) {
    const DeferredTables *state = pending->state;
    bool ok = true;
    for (size_t at = 0; ok && at < state->tables.count; at++) {
        ok = !state->tables.items[at]->is_changed || list_ahead(&state->overlay, state->tables.items[at], err);
    }
    ok = ok && plan_node(&state->overlay.top, NULL, false, err);
    for (size_t at = 0; ok && at < state->locked.count; at++) {
        CommitProtocol *protocol = state->locked.items[at];
        for (size_t read = 0; ok && read < read_roots.count; read++) {
            ok = !real_paths_equal(read_roots.items[read], protocol->root) || protocol_watch(protocol, err);
        }
    }
    return ok;
}

static bool publish(PendingChanges *pending, CatalogEdits edits, Error *err) {
    const DeferredTables *state = pending->state;
    return protocols_commit(pending->arena, state->locked, edits, err);
}

const PendingOperations hive_pending_operations = {
    .lock = lock_tables, .forget = forget_changes, .plan = plan_steps, .publish = publish};
