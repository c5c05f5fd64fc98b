/* edit.c: handing an edit to the catalog's store, and the checks that go with one. */
#include "catalog/definition_json.h"
#include "catalog/store.h"

static ErrorParam param_table(Str database, Str name) {
    return param_format("relationName", "%s.%s", param_id("", database).value, param_id("", name).value);
}

bool edit_refuse_existing_table(Str database, Str name, Error *err) {
    return error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_table(database, name));
}

bool edit_refuse_changed_table(const Table *table, Error *err) {
    return error_set(err, ERR_CONCURRENT_WRITE, param_text("path", param_table(table->database, table->name).value));
}

/* A definition is its own version: the stores keep no number for one. */
static bool is_same_version(Arena *arena, const Table *a, const Table *b) {
    return a->kind == b->kind && str_equal(definition_to_json(arena, a), definition_to_json(arena, b));
}

/* Comments, statistics and most properties have no bearing on files. */
bool table_has_same_layout(Arena *arena, const Table *a, const Table *b) {
    return str_equal(a->provider, b->provider) && type_equal(a->data_schema, b->data_schema) &&
           type_equal(a->partition_schema, b->partition_schema) && a->buckets.count == b->buckets.count &&
           str_equal(options_to_json(arena, table_format_options(arena, a)),
                     options_to_json(arena, table_format_options(arena, b)));
}

typedef bool TableComparison(Arena *arena, const Table *a, const Table *b);

static bool check_entry(Catalog *catalog, Arena *arena, const Table *table, TableComparison *is_same, Error *err) {
    const Table *current;
    if (!table_check_supported(table, err) ||
        !catalog_find_table(catalog, arena, table->database, table->name, &current, err)) {
        return false;
    }
    bool is_current = current && current->id == table->id && str_equal(current->location, table->location) &&
                      is_same(arena, current, table);
    return is_current ? catalog_check_partitions_read(catalog, arena, table, err)
                      : edit_refuse_changed_table(table, err);
}

bool entry_check_layout(Catalog *catalog, Arena *arena, const Table *table, Error *err) {
    return check_entry(catalog, arena, table, table_has_same_layout, err);
}

bool entry_check_free(Catalog *catalog, Arena *arena, Str database, Str name, Error *err) {
    const Table *existing;
    return catalog_check_name(name, err) && catalog_get_database(catalog, arena, database, err) &&
           catalog_find_table(catalog, arena, database, name, &existing, err) &&
           (!existing || edit_refuse_existing_table(database, name, err));
}

bool entry_forget_statistics(Catalog *catalog, Arena *scratch, const Table *table, PartitionList partitions,
                             Error *err) {
    Store *store = catalog->store;
    return !store->kind->forget_statistics || store->kind->forget_statistics(store, scratch, table, partitions, err);
}

bool edit_check(Arena *scratch, const CatalogEdit *edit, Error *err) {
    Catalog *catalog = edit->catalog;
    const Table *table = edit->table, *old = NULL;
    if (!edit->adds_table) {
        return check_entry(catalog, scratch, table, edit->replacement ? is_same_version : table_has_same_layout, err) &&
               (!edit->new_name.data || entry_check_free(catalog, scratch, table->database, edit->new_name, err));
    }
    return (!edit->replaces_table || catalog_find_table(catalog, scratch, table->database, table->name, &old, err)) &&
           (old ? table_check_supported(old, err)
                : entry_check_free(catalog, scratch, table->database, table->name, err));
}

/* A metastore is an authority only to making or dropping a table, which is always the only edit. */
Str edits_authority(Arena *arena, CatalogEdits edits) {
    Store *store = edits.count ? edits.items[0].catalog->store : NULL;
    return store && store->kind->authority ? store->kind->authority(store, arena, edits.items) : STR("");
}

EditOutcome edits_commit(Arena *scratch, CatalogEdits edits, StrList keys, Str id, Error *err) {
    ASSERT(edits.count > 0);
    for (size_t at = 1; at < edits.count; at++) {
        ASSERT(edits.items[at].catalog == edits.items[0].catalog);
    }
    Store *store = edits.items[0].catalog->store;
    if (store->kind->commit_together) {
        return store->kind->commit_together(store, scratch, edits, keys, id, err);
    }
    EditOutcome outcome = EDIT_MADE;
    for (size_t at = 0; outcome == EDIT_MADE && at < edits.count; at++) {
        outcome = store->kind->commit(store, scratch, &edits.items[at], id, err);
    }
    return outcome;
}

bool edit_finish(Arena *scratch, const CatalogEdit *edit, Error *err) {
    Store *store = edit->catalog->store;
    return !store->kind->finish || store->kind->finish(store, scratch, edit, err);
}

bool edit_keep_partition_places(Arena *arena, CatalogEdit *edit, Error *err) {
    const Table *table = edit->table;
    if (catalog_capabilities(edit->catalog).stores_partition_locations ||
        str_equal(table->location, edit->new_location)) {
        return true;
    }
    PartitionQuery query = {.prefix = STR("")};
    PartitionList all;
    if (!catalog_query_partitions(edit->catalog, arena, table, &query, &all, err)) {
        return false;
    }
    catalog_note_partitions_read(edit->catalog, table, &query, all);
    edit->put = partitions_moved_to(arena, table, all, table->location);
    return true;
}

bool edit_apply(Arena *scratch, const CatalogEdit *edit, Error *err) {
    CatalogEdit only = *edit;
    return edits_commit(scratch, (CatalogEdits){.items = &only, .count = 1}, (StrList){0}, (Str){0}, err) ==
               EDIT_MADE &&
           edit_finish(scratch, edit, err);
}

bool edits_were_committed(Arena *arena, Str authority, Str id, bool *stands, Error *err) {
    if (str_starts_with(authority, STR("thrift://"))) {
        return metastore_has_commit(arena, authority, id, stands, err);
    }
    Catalog *catalog = catalog_open(arena, STR(SESSION_CATALOG), authority, err);
    return catalog && sqlite_store_has_commit(catalog->store, arena, id, stands, err);
}
