/* overlay.c: the entries of an overlay, and the edits that they come to. */
#include "catalog/overlay/entries.h"

#include "catalog/definition_json.h"
#include "catalog/partition_storage.h"

#include <stdatomic.h>

CatalogOverlay *overlay_new(Arena *arena, OverlayRule rule) {
    /* Caches know a table by its id, so one that was rolled back must not share it with a later one. */
    enum { IDS_PER_OVERLAY = 1 << 24 };
    static atomic_int_fast64_t overlay_count;
    int64_t first_id = INT64_MAX - overlay_count++ * IDS_PER_OVERLAY;
    CatalogOverlay *overlay = ARENA_NEW(arena, CatalogOverlay);
    *overlay = (CatalogOverlay){
        .arena = arena, .table_arena = arena_child(arena), .rule = rule, .first_id = first_id, .next_id = first_id};
    return overlay;
}

void overlay_set_rule(CatalogOverlay *overlay, OverlayRule rule) { overlay->rule = rule; }

bool overlay_check_rule(const CatalogOverlay *overlay, OverlayRule rule, const char *operation, Error *err) {
    return overlay->rule <= rule || error_set(err, ERR_NOT_IN_TRANSACTION, param_text("operation", operation));
}

OverlayEntry *overlay_find_entry(const CatalogOverlay *overlay, EntryKind kind, Str database, Str name) {
    for (size_t at = 0; at < overlay->entries.count; at++) {
        OverlayEntry *entry = overlay->entries.items[at];
        if (entry->kind == kind && str_equal(entry->database, database) && str_equal(entry->name, name)) {
            return entry;
        }
    }
    return NULL;
}

OverlayEntry *overlay_put_entry(CatalogOverlay *overlay, EntryKind kind, Str database, Str name) {
    Arena *arena = kind == ENTRY_TABLE ? overlay->table_arena : overlay->arena;
    OverlayEntry *entry = overlay_find_entry(overlay, kind, database, name);
    if (!entry) {
        entry = ARENA_NEW(arena, OverlayEntry);
        *entry = (OverlayEntry){.kind = kind, .database = arena_str(arena, database), .name = arena_str(arena, name)};
        list_push(overlay->arena, &overlay->entries, entry);
    }
    return entry;
}

void overlay_forget_tables(CatalogOverlay *overlay) {
    size_t kept = 0;
    for (size_t at = 0; at < overlay->entries.count; at++) {
        overlay->entries.items[kept] = overlay->entries.items[at];
        kept += overlay->entries.items[at]->kind != ENTRY_TABLE;
    }
    overlay->entries.count = kept;
    overlay->next_id = overlay->first_id;
    arena_reset(overlay->table_arena);
}

static void add_table_edits(const OverlayEntry *entry, Arena *arena, CatalogEdits *edits) {
    const Table *table = entry->value;
    if (entry->removal.removes_table) {
        list_push(arena, edits, entry->removal);
    }
    if (table && entry->is_new) {
        list_push(arena, edits,
                  (CatalogEdit){.table = table,
                                .adds_table = true,
                                .replaces_table = entry->original && !entry->removal.removes_table,
                                .put = entry->put});
    } else if (table && (entry->is_redefined || entry->removed.count || entry->put.count)) {
        list_push(arena, edits,
                  (CatalogEdit){.table = entry->original,
                                .replacement = entry->is_redefined ? table : NULL,
                                .new_location = table->location,
                                .removed = entry->removed,
                                .put = entry->put});
    }
}

/* An entry is made when it is first changed, so a database comes before its tables. */
CatalogEdits overlay_as_edits(const CatalogOverlay *overlay, Arena *arena, Catalog *catalog) {
    ASSERT(overlay->rule != OVERLAY_TAKES_ALL);
    CatalogEdits edits = {0};
    for (size_t at = 0; at < overlay->entries.count; at++) {
        const OverlayEntry *entry = overlay->entries.items[at];
        if (entry->kind == ENTRY_DATABASE) {
            list_push(arena, &edits, (CatalogEdit){.new_database = entry->value});
        } else {
            add_table_edits(entry, arena, &edits);
        }
    }
    for (size_t at = 0; at < edits.count; at++) {
        edits.items[at].catalog = catalog;
    }
    return edits;
}

StrList overlay_defined_names(const CatalogOverlay *overlay, Arena *arena) {
    StrList names = {0};
    for (size_t at = 0; at < overlay->entries.count; at++) {
        const OverlayEntry *entry = overlay->entries.items[at];
        if (entry->is_new || entry->is_redefined) {
            list_push(arena, &names, arena_format(arena, "%s.%s", entry->database.data, entry->name.data));
        }
    }
    names_sort(names);
    return names;
}

/* ---- Copies. ---- */

const Table *table_copy(Arena *arena, const Table *table, Error *err) {
    Table *copy = ARENA_NEW(arena, Table);
    *copy = (Table){.catalog = arena_str(arena, table->catalog),
                    .database = arena_lower(arena, table->database),
                    .name = arena_lower(arena, table->name),
                    .kind = table->kind,
                    .id = table->id,
                    .created = table->created,
                    .location = arena_str(arena, table->location)};
    Arena *scratch = arena_child(arena);
    bool is_text = definition_from_json(arena, arena_str(arena, definition_to_json(scratch, table)), copy);
    arena_free(scratch);
    if (!is_text) {
        error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", table->name));
        return NULL;
    }
    return copy;
}

PartitionList partitions_copy(Arena *arena, PartitionList partitions) {
    PartitionList copy = {0};
    for (const Partition *next = partitions.items; next < partitions.items + partitions.count; next++) {
        list_push(arena, &copy,
                  (Partition){.name = arena_str(arena, next->name),
                              .location = arena_str(arena, next->location),
                              .storage = partition_storage_copy(arena, next->storage)});
    }
    return copy;
}

bool edit_copy(Arena *arena, const CatalogEdit *edit, CatalogEdit *copy, Error *err) {
    ASSERT(!edit->new_database);
    *copy = *edit;
    copy->new_name = arena_str(arena, edit->new_name);
    copy->new_location = arena_str(arena, edit->new_location);
    copy->removed = partitions_copy(arena, edit->removed);
    copy->put = partitions_copy(arena, edit->put);
    copy->table = table_copy(arena, edit->table, err);
    if (!copy->table || !edit->replacement) {
        return copy->table;
    }
    copy->replacement = table_copy(arena, edit->replacement, err);
    return copy->replacement;
}
