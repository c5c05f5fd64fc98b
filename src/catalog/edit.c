/* edit.c: handing an edit to the catalog's store, and the checks that go with one. */
#include "catalog/store.h"

static ErrorParam param_table(Str database, Str name) {
    return param_format("relationName", "%s.%s", param_id("", database).value, param_id("", name).value);
}

bool refuse_existing_table(Str database, Str name, Error *err) {
    return error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_table(database, name));
}

bool refuse_changed_table(const Table *table, Error *err) {
    return error_set(err, ERR_TABLE_CHANGED_MEANWHILE, param_table(table->database, table->name));
}

bool entry_check_current(Catalog *catalog, Arena *arena, const Table *table, Error *err) {
    const Table *current;
    return table_check_supported(table, err) &&
           catalog_find_table(catalog, arena, table->database, table->name, &current, err) &&
           ((current && current->id == table->id && str_equal(current->location, table->location)) ||
            refuse_changed_table(table, err));
}

bool entry_check_free(Catalog *catalog, Arena *arena, Str database, Str name, Error *err) {
    const Table *existing;
    return catalog_check_name(name, err) && catalog_get_database(catalog, arena, database, err) &&
           catalog_find_table(catalog, arena, database, name, &existing, err) &&
           (!existing || refuse_existing_table(database, name, err));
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
        return entry_check_current(catalog, scratch, table, err) &&
               (!edit->new_name.data || entry_check_free(catalog, scratch, table->database, edit->new_name, err));
    }
    return (!edit->replaces_table || catalog_find_table(catalog, scratch, table->database, table->name, &old, err)) &&
           (old ? table_check_supported(old, err)
                : entry_check_free(catalog, scratch, table->database, table->name, err));
}

Str edit_witness(Arena *arena, const CatalogEdit *edit) {
    Store *store = edit->catalog->store;
    return store->kind->witness ? store->kind->witness(store, arena, edit) : STR("");
}

EditOutcome edit_commit(Arena *scratch, const CatalogEdit *edit, Str root, Str id, Error *err) {
    Store *store = edit->catalog->store;
    return store->kind->commit(store, scratch, edit, root, id, err);
}

bool edit_finish(Arena *scratch, const CatalogEdit *edit, Error *err) {
    Store *store = edit->catalog->store;
    return !store->kind->finish || store->kind->finish(store, scratch, edit, err);
}

bool edit_apply(Arena *scratch, const CatalogEdit *edit, Error *err) {
    return edit_commit(scratch, edit, (Str){0}, (Str){0}, err) == EDIT_MADE && edit_finish(scratch, edit, err);
}

bool witness_has_commit(Arena *arena, Str witness, Str id, bool *stands, Error *err) {
    if (str_starts_with(witness, STR("thrift://"))) {
        return metastore_has_commit(arena, witness, id, stands, err);
    }
    Catalog *catalog = catalog_open(arena, witness, err);
    return catalog && sqlite_store_has_commit(catalog->store, arena, id, stands, err);
}
