/* definitions.c: keeping a change of definition or of partitions, so that COMMIT can apply it again. */
#include "table/pending/definitions.h"

#include "base/hash.h"
#include "catalog/store.h"

/* The session that made the change may have closed by COMMIT. */
static Catalog *catalog_for(const TableContext *context, Catalog *first) {
    return context ? catalog_registry_all(context->catalogs).items[0] : first;
}

typedef struct KeptEdit {
    Arena *arena;
    CatalogEdit edit;
    EditMaker *make;
} KeptEdit;

static bool apply_edit(void *change, const TableContext *context, Error *err) {
    KeptEdit *kept = change;
    Arena *scratch = arena_child(kept->arena);
    kept->edit.catalog = catalog_for(context, kept->edit.catalog);
    bool ok = kept->make(scratch, &kept->edit, err);
    arena_free(scratch);
    return ok;
}

bool pending_make_edit(PendingChanges *pending, const CatalogEdit *edit, EditMaker *make, Error *err) {
    KeptEdit *kept = ARENA_NEW(pending->arena, KeptEdit);
    *kept = (KeptEdit){.arena = pending->arena, .make = make};
    return edit_copy(pending->arena, edit, &kept->edit, err) &&
           pending_apply(pending, edit->catalog, apply_edit, kept, err);
}

/* ---- Partitions. ---- */

typedef struct KeptPartitions {
    Arena *arena;
    Catalog *catalog;
    const Table *table;
    PartitionChange change;
    Str prefix;           /* the longest that all of the change's partitions have */
    uint64_t fingerprint; /* of the partitions under that, among which the statement chose */
} KeptPartitions;

static void shorten_prefix(Str *prefix, PartitionList partitions) {
    for (size_t at = 0; at < partitions.count; at++) {
        *prefix = prefix->data ? *prefix : partitions.items[at].name;
        while (!partition_has_prefix(partitions.items[at].name, *prefix)) {
            prefix->size -= MIN(path_name(*prefix).size + 1, prefix->size);
        }
    }
}

static bool take_fingerprint(const KeptPartitions *kept, Arena *scratch, uint64_t *fingerprint, Error *err) {
    PartitionList partitions;
    bool ok = catalog_list_partitions(kept->catalog, scratch, kept->table, kept->prefix, &partitions, err);
    *fingerprint = 0;
    for (size_t at = 0; ok && at < partitions.count; at++) {
        Str name = partitions.items[at].name, place = partition_location(scratch, kept->table, partitions.items[at]);
        *fingerprint += hash_combine(hash_bytes(name.data, name.size), hash_bytes(place.data, place.size));
    }
    return ok;
}

static bool apply_partitions(void *change, const TableContext *context, Error *err) {
    KeptPartitions *kept = change;
    Arena *scratch = arena_child(kept->arena);
    uint64_t fingerprint;
    kept->catalog = catalog_for(context, kept->catalog);
    bool ok = take_fingerprint(kept, scratch, &fingerprint, err);
    kept->fingerprint = context ? kept->fingerprint : fingerprint;
    ok = ok && (fingerprint == kept->fingerprint || edit_refuse_changed_table(kept->table, err)) &&
         table_provider_of(kept->table)
             ->folders->change_partitions(kept->catalog, scratch, kept->table, kept->change, err);
    arena_free(scratch);
    return ok;
}

bool pending_change_partitions(PendingChanges *pending, Catalog *catalog, const Table *table, PartitionChange change,
                               Error *err) {
    Arena *arena = pending->arena;
    Str prefix = {0};
    PartitionList *lists[] = {&change.put, &change.forgotten, &change.dropped, &change.emptied};
    for (size_t at = 0; at < COUNT_OF(lists); at++) {
        *lists[at] = partitions_copy(arena, *lists[at]);
        shorten_prefix(&prefix, *lists[at]);
    }
    KeptPartitions kept = {.arena = arena,
                           .catalog = catalog,
                           .table = table_copy(arena, table, err),
                           .change = change,
                           .prefix = arena_str(arena, prefix)};
    return kept.table && pending_apply(pending, catalog, apply_partitions, arena_copy(arena, &kept, sizeof(kept)), err);
}
