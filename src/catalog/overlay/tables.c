/* tables.c: editing a table in an overlay, which keeps of its partitions only how they differ from the store's. */
#include "catalog/overlay/entries.h"

#include "catalog/partition_storage.h"

#include <time.h>

bool overlay_list_partitions(Store *store, Arena *arena, const Table *table, const PartitionQuery *query,
                             PartitionList *partitions, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    const OverlayEntry *entry = overlay_find_entry(shown->overlay, ENTRY_TABLE, table->database, table->name);
    if (!entry) {
        return shown->below->kind->list_partitions(shown->below, arena, table, query, partitions, err);
    }
    PartitionList stored = {0};
    if (entry->value && !entry->is_new &&
        !shown->below->kind->list_partitions(shown->below, arena, entry->original, query, &stored, err)) {
        return false;
    }
    for (const Partition *next = stored.items; next < stored.items + stored.count; next++) {
        if (!partitions_find(entry->removed, next->name) && !partitions_find(entry->put, next->name)) {
            list_push(arena, partitions, *next);
        }
    }
    for (const Partition *next = entry->put.items; next < entry->put.items + entry->put.count; next++) {
        if (partition_has_prefix(next->name, query->prefix)) {
            list_push(arena, partitions, *next);
        }
    }
    return true;
}

static void add_places(const OverlayEntry *entry, Arena *arena, TablePlaces *places) {
    const Table *table = entry->value;
    TablePlace place = {.database = table->database,
                        .table = table->name,
                        .table_location = table->location,
                        .location = table->location};
    list_push(arena, places, place);
    for (const Partition *next = entry->put.items; next < entry->put.items + entry->put.count; next++) {
        place.partition = next->name;
        place.location = next->location;
        if (next->location.data) {
            list_push(arena, places, place);
        }
    }
}

bool overlay_list_places(Store *store, Arena *arena, Str folder_name, TablePlaces *places, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    const CatalogOverlay *overlay = shown->overlay;
    TablePlaces stored = {0};
    if (shown->below->kind->list_places &&
        !shown->below->kind->list_places(shown->below, arena, folder_name, &stored, err)) {
        return false;
    }
    for (const TablePlace *place = stored.items; place < stored.items + stored.count; place++) {
        const OverlayEntry *entry = overlay_find_entry(overlay, ENTRY_TABLE, place->database, place->table);
        if (!entry ||
            (entry->value && !entry->is_new && place->partition.data &&
             !partitions_find(entry->removed, place->partition) && !partitions_find(entry->put, place->partition))) {
            list_push(arena, places, *place);
        }
    }
    for (size_t at = 0; at < overlay->entries.count; at++) {
        const OverlayEntry *entry = overlay->entries.items[at];
        if (entry->kind == ENTRY_TABLE && entry->value && ((const Table *)entry->value)->location.data) {
            add_places(entry, arena, places);
        }
    }
    return true;
}

/* ---- Editing. ---- */

/* The list is the entry's own, so it changes in place. */
static void remove_partitions(PartitionList *list, PartitionList sorted) {
    size_t kept = 0;
    for (size_t at = 0; at < list->count; at++) {
        list->items[kept] = list->items[at];
        kept += !partitions_find(sorted, list->items[at].name);
    }
    list->count = kept;
}

/* Of two with one name, the later stays. */
static void put_partition(Arena *arena, PartitionList *list, Partition partition) {
    Partition *same = (Partition *)partitions_find(*list, partition.name);
    if (same) {
        *same = partition;
        return;
    }
    list_push(arena, list, partition);
    size_t at = list->count - 1;
    for (; at > 0 && str_compare(list->items[at - 1].name, partition.name) > 0; at--) {
        list->items[at] = list->items[at - 1];
    }
    list->items[at] = partition;
}

static void edit_partitions(Arena *arena, OverlayEntry *entry, PartitionList removed, PartitionList put) {
    const Table *table = entry->value;
    removed = partitions_copy(arena, removed);
    put = partitions_copy(arena, put);
    partitions_sort(removed);
    remove_partitions(&entry->put, removed);
    for (size_t at = 0; !entry->is_new && at < removed.count; at++) {
        put_partition(arena, &entry->removed, removed.items[at]);
    }
    for (Partition *next = put.items; next < put.items + put.count; next++) {
        if (next->location.data && str_equal(next->location, path_join(arena, table->location, next->name))) {
            next->location = (Str){0};
        }
        put_partition(arena, &entry->put, *next);
    }
}

/* A new entry shows what the store has. */
static OverlayEntry *open_entry(const OverlayStore *shown, Str database, Str name, Error *err) {
    Arena *arena = shown->overlay->table_arena;
    database = arena_lower(arena, database);
    name = arena_lower(arena, name);
    OverlayEntry *entry = overlay_find_entry(shown->overlay, ENTRY_TABLE, database, name);
    const Table *original = NULL;
    if (entry || !shown->below->kind->find_table(shown->below, arena, database, name, &original, err)) {
        return entry;
    }
    entry = overlay_put_entry(shown->overlay, ENTRY_TABLE, database, name);
    entry->original = original;
    entry->value = original;
    return entry;
}

static void replace_table(OverlayEntry *entry, const Table *table) {
    entry->value = table;
    entry->is_new = true;
    entry->is_redefined = false;
    entry->removed = (PartitionList){0};
    entry->put = (PartitionList){0};
}

static void remove_table(OverlayEntry *entry, const CatalogEdit *edit) {
    if (entry->original && !entry->removal.removes_table) {
        entry->removal = edit->removes_table ? *edit : (CatalogEdit){.removes_table = true};
        entry->removal.table = entry->original;
    }
    replace_table(entry, NULL);
}

static const Table *edited_table(CatalogOverlay *overlay, const Table *old, const CatalogEdit *edit, Error *err) {
    Table table = edit->replacement ? *edit->replacement : *old;
    table.database = old->database;
    table.name = edit->new_name.data ? edit->new_name : old->name;
    table.location = edit->new_location.data ? edit->new_location : old->location;
    table.id = edit->adds_table ? overlay->next_id : old->id;
    table.created = edit->adds_table ? time(NULL) : old->created;
    return table_copy(overlay->table_arena, &table, err);
}

/* To the store below, it is a table that is dropped and one that is made. */
static bool rename_table(OverlayStore *shown, Arena *scratch, OverlayEntry **entry, const CatalogEdit *edit,
                         Error *err) {
    const Table *old = (*entry)->value, *renamed = edited_table(shown->overlay, old, edit, err);
    OverlayEntry *other = renamed ? open_entry(shown, renamed->database, renamed->name, err) : NULL;
    PartitionList partitions = {0};
    if (!other ||
        !overlay_list_partitions(&shown->store, scratch, old, &(PartitionQuery){.prefix = STR("")}, &partitions, err)) {
        return false;
    }
    partitions_sort(partitions);
    remove_table(*entry, edit);
    replace_table(other, renamed);
    edit_partitions(shown->overlay->table_arena, other, (PartitionList){0}, partitions);
    *entry = other;
    return true;
}

/* The store below would leave the old SerDe with each partition, which the overlay does not show. */
static bool check_serde_stays(const CatalogOverlay *overlay, const Table *table, const Table *changed, Error *err) {
    return !table->hive_serde || !table->partition_schema->fields.count ||
           partition_storage_equal(partition_storage_or_tables(table, NULL),
                                   partition_storage_or_tables(changed, NULL)) ||
           overlay_check_rule(overlay, OVERLAY_TAKES_ALL, "Changing the SerDe of a partitioned table", err);
}

static bool redefine_table(CatalogOverlay *overlay, OverlayEntry *entry, const CatalogEdit *edit, Error *err) {
    const Table *table = edited_table(overlay, edit->adds_table ? edit->table : entry->value, edit, err);
    if (!table || (edit->replacement && !check_serde_stays(overlay, entry->value, table, err))) {
        return false;
    }
    if (edit->adds_table) {
        replace_table(entry, table);
        overlay->next_id--;
    } else {
        entry->value = table;
        entry->is_redefined = true;
    }
    return true;
}

static bool apply_edit(OverlayStore *shown, Arena *scratch, const CatalogEdit *edit, Error *err) {
    OverlayEntry *entry = open_entry(shown, edit->table->database, edit->table->name, err);
    if (!entry) {
        return false;
    }
    if (edit->removes_table) {
        remove_table(entry, edit);
        return true;
    }
    if ((edit->new_name.data && !rename_table(shown, scratch, &entry, edit, err)) ||
        ((edit->adds_table || edit->replacement) && !redefine_table(shown->overlay, entry, edit, err))) {
        return false;
    }
    edit_partitions(shown->overlay->table_arena, entry, edit->removed, edit->put);
    return true;
}

/* Once all are checked and have their entries, only the first can still fail: no other edit comes with a definition. */
EditOutcome overlay_commit(Store *store, Arena *scratch, CatalogEdits edits, UNUSED StrList keys, UNUSED Str id,
                           Error *err) {
    OverlayStore *shown = (OverlayStore *)store;
    bool ok = overlay_check_rule(shown->overlay, OVERLAY_TAKES_EDITS, "This change to the catalog", err);
    for (const CatalogEdit *edit = edits.items; ok && edit < edits.items + edits.count; edit++) {
        ok = edit_check(scratch, edit, err) && open_entry(shown, edit->table->database, edit->table->name, err);
    }
    for (size_t at = 0; ok && at < edits.count; at++) {
        ok = apply_edit(shown, scratch, &edits.items[at], err);
    }
    return ok ? EDIT_MADE : EDIT_NOT_MADE;
}
