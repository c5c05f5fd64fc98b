/* catalog.c: opening a catalog, and reading its tables and partitions. */
#include "catalog/definition_json.h"
#include "catalog/location.h"
#include "catalog/metastore/records.h"
#include "catalog/store.h"

#include <stdlib.h>

/* SQLite needs a disk. As with Spark's Derby, that is the working folder's. */
bool catalog_file_folder(Arena *arena, Str warehouse, Str *folder, Error *err) {
    *folder = warehouse;
    return path_has(warehouse, FILES_ARE_LOCAL) ||
           location_resolve(arena, path_join(arena, STR("firesteel-catalog"), path_without_scheme(warehouse)), folder,
                            err);
}

Catalog *catalog_open(Arena *arena, Str name, Str warehouse, Error *err) {
    Str folder;
    Catalog *catalog = ARENA_NEW(arena, Catalog);
    catalog->arena = arena;
    catalog->name = arena_lower(arena, name);
    if (!location_resolve(arena, warehouse, &catalog->warehouse, err) ||
        !catalog_file_folder(arena, catalog->warehouse, &folder, err)) {
        return NULL;
    }
    catalog->store = sqlite_store_open(catalog, folder);
    return catalog;
}

Str catalog_warehouse(const Catalog *catalog) { return catalog->warehouse; }

Str catalog_name(const Catalog *catalog) { return catalog->name; }

StoreCapabilities catalog_capabilities(const Catalog *catalog) { return catalog->store->kind->capabilities; }

/* ---- Tables. ---- */

bool catalog_find_table(Catalog *catalog, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    const Table *stored = NULL;
    *found = NULL;
    if (!catalog->store->kind->find_table(catalog->store, arena, arena_lower(arena, database), arena_lower(arena, name),
                                          &stored, err)) {
        return false;
    }
    if (stored) {
        Table *table = arena_copy(arena, stored, sizeof(Table));
        table->catalog = catalog->name;
        table->view_catalog = catalog->name;
        *found = table;
    }
    return true;
}

static int compare_tables(const void *a, const void *b) {
    return str_compare(((const TableName *)a)->name, ((const TableName *)b)->name);
}

bool catalog_list_tables(Catalog *catalog, Arena *arena, Str database, TableNames *names, Error *err) {
    *names = (TableNames){0};
    const Database *found = catalog_get_database(catalog, arena, database, err);
    bool ok = found && catalog->store->kind->list_tables(catalog->store, arena, found->name, names, err);
    if (names->count) {
        qsort(names->items, names->count, sizeof(TableName), compare_tables);
    }
    return ok;
}

bool table_check_supported(const Table *table, Error *err) {
    return !table->unsupported.data ||
           error_unsupported(err, "%s, such as %s.%s", table->unsupported.data, param_id("", table->database).value,
                             param_id("", table->name).value);
}

/* Hive's formats take their options from the table's properties too. */
Options table_format_options(Arena *arena, const Table *table) {
    Options options = table->options;
    for (size_t at = 0; at < table->properties.count; at++) {
        Option property = table->properties.items[at];
        bool counts =
            table->hive_serde
                ? str_find(property.key, STR(".")) != SIZE_MAX || str_ends_with(property.key, STR("Char"))
                : str_starts_with(property.key, STR("parquet.")) || str_starts_with(property.key, STR("orc."));
        if (counts && !str_starts_with(property.key, STR(SPARK_STATISTICS))) {
            options = options_with(arena, options, property.key, property.value);
        }
    }
    return options;
}

static Str comparable_definition(Arena *arena, const Table *table) {
    Table plain = *table;
    plain.properties = (Options){0};
    for (size_t at = 0; at < table->properties.count; at++) {
        if (!str_starts_with(table->properties.items[at].key, STR(SPARK_STATISTICS))) {
            list_push(arena, &plain.properties, table->properties.items[at]);
        }
    }
    plain.options = options_copy(arena, table->options);
    options_sort(plain.options);
    return definition_to_json(arena, &plain);
}

/* An overwrite would also empty the partitions that are elsewhere. */
bool catalog_prefers_overwrite(Catalog *catalog, Arena *scratch, const Table *table, const Table *successor,
                               bool *prefers, Error *err) {
    PartitionList partitions = {0};
    *prefers = table->kind == successor->kind && !table->unsupported.data &&
               str_equal(table->location, successor->location) &&
               str_equal(comparable_definition(scratch, table), comparable_definition(scratch, successor));
    bool ok = !*prefers || catalog_list_partitions(catalog, scratch, table, STR(""), &partitions, err);
    for (size_t at = 0; at < partitions.count; at++) {
        *prefers &= !partitions.items[at].location.data;
    }
    return ok;
}

/* ---- Partitions. ---- */

bool catalog_query_partitions(Catalog *catalog, Arena *arena, const Table *table, const PartitionQuery *query,
                              PartitionList *partitions, Error *err) {
    *partitions = (PartitionList){0};
    bool ok = catalog->store->kind->list_partitions(catalog->store, arena, table, query, partitions, err);
    partitions_sort(*partitions);
    return ok;
}

bool catalog_list_partitions(Catalog *catalog, Arena *arena, const Table *table, Str prefix, PartitionList *partitions,
                             Error *err) {
    return catalog_query_partitions(catalog, arena, table, &(PartitionQuery){.prefix = prefix}, partitions, err);
}

static int compare_partitions(const void *a, const void *b) {
    return str_compare(((const Partition *)a)->name, ((const Partition *)b)->name);
}

void partitions_sort(PartitionList partitions) {
    size_t sorted = 1;
    while (sorted < partitions.count &&
           compare_partitions(&partitions.items[sorted - 1], &partitions.items[sorted]) <= 0) {
        sorted++;
    }
    if (sorted < partitions.count) {
        qsort(partitions.items, partitions.count, sizeof(Partition), compare_partitions);
    }
}

const Partition *partitions_find(PartitionList partitions, Str name) {
    return partitions.count ? bsearch(&(Partition){.name = name}, partitions.items, partitions.count, sizeof(Partition),
                                      compare_partitions)
                            : NULL;
}

bool partition_has_prefix(Str name, Str prefix) {
    return !prefix.size ||
           (str_starts_with(name, prefix) && (name.size == prefix.size || name.data[prefix.size] == '/'));
}

Str partition_location(Arena *arena, const Table *table, Partition partition) {
    if (partition.location.data) {
        return partition.location;
    }
    return partition.name.size ? path_join(arena, table->location, partition.name) : table->location;
}

PartitionList partitions_moved_to(Arena *arena, const Table *table, PartitionList all, Str location) {
    PartitionList moved = {0};
    for (size_t at = 0; at < all.count; at++) {
        Str place = partition_location(arena, table, all.items[at]);
        if (path_is_within(place, table->location)) {
            Str rest = str_slice(place, table->location.size, place.size);
            list_push(arena, &moved,
                      (Partition){.name = all.items[at].name,
                                  .location = arena_format(arena, "%s%.*s", location.data, STR_ARG(rest)),
                                  .storage = all.items[at].storage});
        }
    }
    return moved;
}
