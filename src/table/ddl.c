/* ddl.c: building a catalog's edit, and choosing who makes it. */
#include "table/ddl.h"

#include "catalog/store.h"
#include "table/pending/definitions.h"

/* `own` is the provider's function, and may be NULL. */
static bool make_edit(Arena *scratch, const CatalogEdit *edit, EditMaker *own, Error *err) {
    bool is_only_entry = !own || edit->table->kind == TABLE_VIEW || edit->catalog->is_dry_run;
    EditMaker *make = is_only_entry ? edit_apply : own;
    return pending_admit(edit->table->kind == TABLE_VIEW ? NULL : table_provider_of(edit->table), edit->catalog, err) &&
           (pending_now() ? pending_make_edit(pending_now(), edit, make, err) : make(scratch, edit, err));
}

/* A dry run leaves the rows of a managed table where they are, but a later statement may use their place. */
static void note_vacated(Catalog *catalog, const Table *table) {
    if (catalog->is_dry_run && table->kind == TABLE_MANAGED) {
        list_push(catalog->arena, &catalog->vacated, arena_str(catalog->arena, table->location));
    }
}

static bool is_vacated(const Catalog *catalog, Str location) {
    bool found = false;
    for (size_t at = 0; at < catalog->vacated.count; at++) {
        found |= str_equal(catalog->vacated.items[at], location);
    }
    return found;
}

bool table_check_definition(const Table *table, Error *err) {
    const TableProvider *provider = table_provider_of(table);
    return (!table->partition_schema->fields.count ||
            table_provider_require(provider, TABLE_HAS_PARTITIONS, "PARTITIONED BY", err)) &&
           (!table->buckets.count || table_provider_require(provider, TABLE_HAS_BUCKETS, "buckets", err)) &&
           (table->kind != TABLE_EXTERNAL || table_provider_require(provider, TABLE_TAKES_LOCATION, "LOCATION", err));
}

bool table_check_unused(Arena *scratch, const TableProvider *provider, Str location, const Table *table, Error *err) {
    return !provider->check_unused || provider->check_unused(scratch, location, table, err);
}

bool table_create(Catalog *catalog, Arena *scratch, const Table *table, PartitionList partitions, Error *err) {
    ASSERT(table->kind == TABLE_VIEW || table->location.data);
    const TableProvider *provider = table_provider_of(table);
    if (!entry_check_free(catalog, scratch, table->database, table->name, err)) {
        return false;
    }
    bool only_looks = catalog->is_dry_run && table->kind == TABLE_MANAGED && !is_vacated(catalog, table->location);
    if (only_looks && !table_check_unused(scratch, provider, table->location, table, err)) {
        return false;
    }
    CatalogEdit edit = {.catalog = catalog, .table = table, .adds_table = true, .put = partitions};
    return make_edit(scratch, &edit, provider->create, err);
}

bool table_alter(Catalog *catalog, Arena *scratch, const Table *table, const Table *changed, Error *err) {
    const TableProvider *provider = table_provider_of(table);
    if (table->kind != TABLE_VIEW) {
        bool moves = !str_equal(table->location, changed->location);
        bool grows = changed->data_schema->fields.count > table->data_schema->fields.count;
        if ((moves && !table_provider_require(provider, TABLE_TAKES_LOCATION, "SET LOCATION", err)) ||
            (grows && !table_provider_require(provider, TABLE_ADDS_COLUMNS, "ADD COLUMNS", err))) {
            return false;
        }
    }
    CatalogEdit edit = {.catalog = catalog, .table = table, .replacement = changed, .new_location = changed->location};
    if (catalog->is_dry_run && !edit_keep_partition_places(scratch, &edit, err)) {
        return false;
    }
    return make_edit(scratch, &edit, provider->alter, err);
}

bool table_rename(Catalog *catalog, Arena *scratch, const Table *table, Str new_name, Error *err) {
    const TableProvider *provider = table_provider_of(table);
    if (!provider->rename) {
        return table_provider_refuse(provider, "RENAME TO", err);
    }
    note_vacated(catalog, table);
    return make_edit(scratch, &(CatalogEdit){.catalog = catalog, .table = table, .new_name = new_name},
                     provider->rename, err);
}

static bool drop(Arena *scratch, const CatalogEdit *edit, Error *err) {
    note_vacated(edit->catalog, edit->table);
    return make_edit(scratch, edit, table_provider_of(edit->table)->drop, err);
}

bool table_drop(Catalog *catalog, Arena *scratch, const Table *table, Error *err) {
    return drop(scratch, &(CatalogEdit){.catalog = catalog, .table = table, .removes_table = true}, err);
}

static bool check_drop(Arena *scratch, const CatalogEdit *edit, Error *err) {
    const TableProvider *provider = table_provider_of(edit->table);
    return table_check_supported(edit->table, err) &&
           (edit->table->kind == TABLE_VIEW || !provider->check_drop || provider->check_drop(scratch, edit, err));
}

bool table_drop_all(Catalog *catalog, Arena *scratch, Str database, Error *err) {
    TableNames names;
    CatalogEdits edits = {0};
    if (!catalog_list_tables(catalog, scratch, database, &names, err)) {
        return false;
    }
    for (size_t at = 0; at < names.count; at++) {
        CatalogEdit edit = {.catalog = catalog, .removes_table = true, .removes_database = true};
        if (!catalog_find_table(catalog, scratch, database, names.items[at].name, &edit.table, err) ||
            (edit.table && !check_drop(scratch, &edit, err))) {
            return false;
        }
        if (edit.table) {
            list_push(scratch, &edits, edit);
        }
    }
    bool ok = true;
    for (size_t at = 0; ok && at < edits.count; at++) {
        ok = drop(scratch, &edits.items[at], err);
    }
    return ok;
}

const FolderOperations *table_folder_operations(const Table *table, const char *operation, Error *err) {
    const TableProvider *provider = table_provider_of(table);
    if (!provider->folders) {
        table_provider_refuse(provider, operation, err);
    }
    return provider->folders;
}

bool table_change_partitions(Catalog *catalog, Arena *scratch, const Table *table, PartitionChange change, Error *err) {
    const TableProvider *provider = table_provider_of(table);
    if (!pending_admit(provider, catalog, err)) {
        return false;
    }
    return pending_now() ? pending_change_partitions(pending_now(), catalog, table, change, err)
                         : provider->folders->change_partitions(catalog, scratch, table, change, err);
}

bool table_rename_partition(Catalog *catalog, Arena *scratch, const Table *table, Partition partition, Str new_name,
                            Error *err) {
    bool moves = table->kind == TABLE_MANAGED && !partition.location.data;
    Partition renamed = {.name = new_name,
                         .location = moves ? (Str){0} : partition_location(scratch, table, partition),
                         .storage = partition.storage};
    CatalogEdit edit = {.catalog = catalog,
                        .table = table,
                        .renames_partition = true,
                        .removed = {.items = &partition, .count = 1},
                        .put = {.items = &renamed, .count = 1}};
    return make_edit(scratch, &edit, table_provider_of(table)->folders->rename_partition, err);
}
