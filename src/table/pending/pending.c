/* pending.c: admitting, applying and logging the changes of a transaction. commit.c has its end. */
#include "table/pending/pending.h"

#include "catalog/store.h"
#include "io/file_scope.h"
#include "table/history.h"
#include "table/read_set.h"

#include <errno.h>
#include <unistd.h>

/* Those that anything has been put into stay. */
static void remove_made_folders(void *changes) {
    StrList folders = ((const PendingChanges *)changes)->made_folders;
    for (size_t left = folders.count; left > 0; left--) {
        (void)rmdir(folders.items[left - 1].data);
    }
}

PendingChanges *pending_new(Arena *arena) {
    PendingChanges *pending = ARENA_NEW(arena, PendingChanges);
    pending->outer_arena = arena;
    pending->arena = arena_child(arena);
    arena_defer(pending->arena, remove_made_folders, pending); /* it runs last, when the staged files have gone */
    pending->catalog = overlay_new(arena, OVERLAY_TAKES_NOTHING);
    pending->reads = read_set_new(pending->arena, NULL);
    return pending;
}

static bool is_shown(const PendingChanges *pending) { return pending && pending->arena && !pending->is_hidden; }

void pending_show(PendingChanges *pending, const CatalogRegistry *catalogs) {
    Catalog *catalog = catalog_registry_all(catalogs).items[0];
    if (!catalog->is_dry_run && catalog_capabilities(catalog).has_transactions) {
        overlay_show(is_shown(pending) ? pending->catalog : NULL, catalog);
    }
}

void pending_end(PendingChanges *pending, Str failure) {
    arena_free(pending->arena);
    *pending = (PendingChanges){.catalog = pending->catalog,
                                .roots = pending->roots,
                                .outer_arena = pending->outer_arena,
                                .failure = arena_str(pending->outer_arena, failure)};
}

PendingChanges *pending_now(void) { return is_shown(file_scope()->pending) ? file_scope()->pending : NULL; }

PendingChanges *pending_hide(const CatalogRegistry *catalogs) {
    PendingChanges *pending = pending_now();
    if (pending) {
        pending->is_hidden = true;
        pending_show(pending, catalogs);
    }
    return pending;
}

void pending_reveal(PendingChanges *pending, const CatalogRegistry *catalogs) {
    if (pending) {
        pending->is_hidden = false;
        pending_show(pending, catalogs);
    }
}

ReadSet *pending_reads(void) {
    const PendingChanges *pending = pending_now();
    return pending && !pending->ignores_reads && !pending->is_locked ? pending->reads : NULL;
}

/* ---- Changes. ---- */

static bool check_catalog(const Catalog *catalog, Error *err) {
    if (!catalog_capabilities(catalog).has_transactions) {
        return error_set(err, ERR_NOT_IN_TRANSACTION, param_text("operation", "A change in a Hive Metastore"));
    }
    return str_is(catalog_name(catalog), SESSION_CATALOG) ||
           error_set(err, ERR_NOT_IN_TRANSACTION,
                     param_format("operation", "A change in the catalog %.*s", STR_ARG(catalog_name(catalog))));
}

bool pending_admit(const TableProvider *provider, const Catalog *catalog, Error *err) {
    PendingChanges *pending = file_scope()->pending;
    if (pending && pending->failure.data) {
        return error_set(err, ERR_TRANSACTION_HAS_FAILED, param_str("cause", pending->failure),
                         param_text("advice", "Nothing more can be changed in it."));
    }
    if (!is_shown(pending)) {
        return true;
    }
    if (catalog && !check_catalog(catalog, err)) {
        return false;
    }
    if (provider && (!provider->pending || (pending->provider && pending->provider != provider))) {
        return error_set(err, ERR_NOT_IN_TRANSACTION,
                         param_format("operation", "A change to a table of the provider %s", provider->name));
    }
    pending->provider = provider ? provider : pending->provider;
    return true;
}

bool pending_apply(PendingChanges *pending, const Catalog *catalog, ChangeApplier *apply, void *change, Error *err) {
    ASSERT(!pending->is_applying);
    if (!pending->arena) {
        return error_set(err, ERR_TRANSACTION_HAS_FAILED, param_text("advice", "Run the write again."),
                         param_text("cause", "It ended while this write was running."));
    }
    pending->stamp = MAX(pending->stamp + 1, (uint64_t)history_clock());

    pending->is_applying = true;
    overlay_set_rule(pending->catalog, OVERLAY_TAKES_EDITS);
    bool ok = apply(change, NULL, err);
    overlay_set_rule(pending->catalog, OVERLAY_TAKES_NOTHING);
    pending->is_applying = false;
    if (!ok) {
        return false;
    }
    list_push(pending->arena, &pending->log,
              (LoggedChange){.apply = apply,
                             .change = change,
                             .reads = pending->reads,
                             .stamp = pending->stamp,
                             .is_lenient = catalog->is_lenient});
    pending->reads = read_set_new(pending->arena, NULL);
    return true;
}

void pending_prepare_with(PendingChanges *pending, ChangePreparer *prepare) {
    pending->log.items[pending->log.count - 1].prepare = prepare;
}

/* ---- Sets of locations. ---- */

static void add_location(Arena *arena, StrList *set, Str location) {
    for (size_t at = 0; at < set->count; at++) {
        if (real_paths_equal(set->items[at], location)) {
            return;
        }
    }
    list_push(arena, set, arena_str(arena, location));
}

static void remove_location(StrList *set, Str location) {
    size_t kept = 0;
    for (size_t at = 0; at < set->count; at++) {
        set->items[kept] = set->items[at];
        kept += !real_paths_equal(set->items[at], location);
    }
    set->count = kept;
}

void pending_note_root(PendingChanges *pending, Str root) { add_location(pending->outer_arena, &pending->roots, root); }

void pending_will_make_folder(PendingChanges *pending, Str folder) {
    if (path_has(folder, FILES_ARE_LOCAL) && folder.size > 1 && access(folder.data, F_OK) != 0 && errno == ENOENT) {
        pending_will_make_folder(pending, path_parent(pending->arena, folder));
        list_push(pending->arena, &pending->made_folders, arena_str(pending->arena, folder));
    }
}

void pending_start_write(PendingChanges *pending, Str location) {
    add_location(pending->arena, &pending->started_writes, location);
}

void pending_finish_write(PendingChanges *pending, Str location) {
    remove_location(&pending->started_writes, location);
    remove_location(&pending->failed_writes, location);
}

void pending_end_statement(PendingChanges *pending, bool succeeded) {
    for (size_t at = 0; !succeeded && at < pending->started_writes.count; at++) {
        add_location(pending->arena, &pending->failed_writes, pending->started_writes.items[at]);
    }
    pending->started_writes.count = 0;
}
