/* entries.c: the tables, views and partitions of a catalog, apart from their files. */
#include "catalog/entries.h"

#include "catalog/definition_json.h"
#include "catalog/store.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const kind_names[] = {
    [TABLE_MANAGED] = "managed", [TABLE_EXTERNAL] = "external", [TABLE_VIEW] = "view"};

static TableKind kind_named(Str name) {
    return str_is(name, kind_names[TABLE_MANAGED]) ? TABLE_MANAGED
           : str_is(name, kind_names[TABLE_VIEW])  ? TABLE_VIEW
                                                   : TABLE_EXTERNAL;
}

static Str id_of(Arena *arena, const Table *table) { return arena_format(arena, "%" PRId64, table->id); }

static ErrorParam param_table(Str database, Str name) {
    return param_format("relationName", "%s.%s", param_id("", database).value, param_id("", name).value);
}

/* ---- Reading. ---- */

bool catalog_find_table(Catalog *catalog, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    Table *table = ARENA_NEW(arena, Table);
    *table = (Table){arena_lower(arena, database), arena_lower(arena, name)};
    StrList cells;
    *found = NULL;
    if (!store_select(
            catalog, arena,
            STORE_QUERY("SELECT id, kind, created, location, definition FROM tables WHERE database = ? AND name = ?",
                        table->database, table->name),
            &cells, err)) {
        return false;
    }
    if (!cells.count) {
        return true;
    }
    table->kind = kind_named(cells.items[1]);
    table->location = store_unpack_location(catalog, arena, cells.items[3]);
    *found = table;
    return (str_to_int64(cells.items[0], &table->id) && str_to_int64(cells.items[2], &table->created) &&
            definition_from_json(arena, cells.items[4], table)) ||
           store_corrupt(catalog, "the definition of a table is malformed", err);
}

bool catalog_list_tables(Catalog *catalog, Arena *arena, Str database, TableNames *names, Error *err) {
    StrList cells = {0};
    const Database *found = catalog_get_database(catalog, arena, database, err);
    bool ok = found &&
              store_select(catalog, arena,
                           STORE_QUERY("SELECT name, kind FROM tables WHERE database = ? ORDER BY name", found->name),
                           &cells, err);
    *names = (TableNames){0};
    for (size_t at = 0; ok && at < cells.count; at += 2) {
        list_push(arena, names, (TableName){cells.items[at], kind_named(cells.items[at + 1])});
    }
    return ok;
}

bool catalog_list_partitions(Catalog *catalog, Arena *arena, const Table *table, Str prefix, PartitionList *partitions,
                             Error *err) {
    /* '0' is the character after '/'. */
    StoreQuery some =
        STORE_QUERY("SELECT name, location FROM partitions WHERE table_id = ?1 AND name >= ?2 AND name < ?2 || '0'"
                    " AND (name = ?2 OR name >= ?2 || '/') ORDER BY name",
                    id_of(arena, table), prefix);
    StoreQuery all =
        STORE_QUERY("SELECT name, location FROM partitions WHERE table_id = ? ORDER BY name", id_of(arena, table));
    StrList cells;
    bool ok = store_select(catalog, arena, prefix.size ? some : all, &cells, err);
    *partitions = (PartitionList){0};
    for (size_t at = 0; ok && at < cells.count; at += 2) {
        list_push(arena, partitions,
                  (Partition){cells.items[at], store_unpack_location(catalog, arena, cells.items[at + 1])});
    }
    return ok;
}

static int compare_partitions(const void *a, const void *b) {
    return str_compare(((const Partition *)a)->name, ((const Partition *)b)->name);
}

void partitions_sort(PartitionList partitions) {
    if (partitions.count) {
        qsort(partitions.items, partitions.count, sizeof(Partition), compare_partitions);
    }
}

const Partition *partitions_find(PartitionList partitions, Str name) {
    return partitions.count
               ? bsearch(&(Partition){name}, partitions.items, partitions.count, sizeof(Partition), compare_partitions)
               : NULL;
}

Str partition_location(Arena *arena, const Table *table, Partition partition) {
    return partition.location.data ? partition.location
           : partition.name.size   ? path_join(arena, table->location, partition.name)
                                   : table->location;
}

bool entry_check_current(Catalog *catalog, Arena *arena, const Table *table, Error *err) {
    const Table *current;
    return catalog_find_table(catalog, arena, table->database, table->name, &current, err) &&
           ((current && current->id == table->id && str_equal(current->location, table->location)) ||
            error_set(err, ERR_TABLE_CHANGED_MEANWHILE, param_table(table->database, table->name)));
}

bool entry_check_free(Catalog *catalog, Arena *arena, Str database, Str name, Error *err) {
    const Table *existing;
    return catalog_check_name(name, err) && catalog_get_database(catalog, arena, database, err) &&
           catalog_find_table(catalog, arena, database, name, &existing, err) &&
           (!existing || error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_table(database, name)));
}

/* ---- Changing. ---- */

/* Nothing is stored that could not be read back. */
static bool encode_definition(Arena *arena, const Table *table, Str *json, Error *err) {
    *json = definition_to_json(arena, table);
    return definition_from_json(arena, *json, &(Table){0}) ||
           error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", table->name));
}

const Table *entry_add_table(Catalog *catalog, const Table *table, Error *err) {
    Arena *scratch = store_scratch(catalog);
    Str definition;
    const Table *added = NULL;
    bool ok = entry_check_free(catalog, scratch, table->database, table->name, err) &&
              encode_definition(scratch, table, &definition, err) &&
              store_change(catalog,
                           STORE_QUERY("INSERT INTO tables VALUES (NULL, ?, ?, ?, strftime('%s'), ?, ?)",
                                       arena_lower(scratch, table->database), arena_lower(scratch, table->name),
                                       str_from(kind_names[table->kind]), store_pack_location(catalog, table->location),
                                       definition),
                           err) &&
              catalog_find_table(catalog, scratch, table->database, table->name, &added, err);
    return ok ? added : NULL;
}

bool entry_remove_table(Catalog *catalog, const Table *table, Error *err) {
    Str id = id_of(store_scratch(catalog), table);
    return entry_check_current(catalog, store_scratch(catalog), table, err) &&
           store_change(catalog, STORE_QUERY("DELETE FROM partitions WHERE table_id = ?", id), err) &&
           store_change(catalog, STORE_QUERY("DELETE FROM tables WHERE id = ?", id), err);
}

bool entry_rename_table(Catalog *catalog, const Table *table, Str name, Str location, Error *err) {
    Arena *scratch = store_scratch(catalog);
    return entry_check_current(catalog, scratch, table, err) &&
           entry_check_free(catalog, scratch, table->database, name, err) &&
           store_change(catalog,
                        STORE_QUERY("UPDATE tables SET name = ?, location = ? WHERE id = ?", arena_lower(scratch, name),
                                    store_pack_location(catalog, location), id_of(scratch, table)),
                        err);
}

bool entry_replace_table(Catalog *catalog, const Table *table, const Table *changed, Error *err) {
    Arena *scratch = store_scratch(catalog);
    Str definition;
    return entry_check_current(catalog, scratch, table, err) && encode_definition(scratch, changed, &definition, err) &&
           store_change(catalog,
                        STORE_QUERY("UPDATE tables SET kind = ?, location = ?, definition = ? WHERE id = ?",
                                    str_from(kind_names[changed->kind]),
                                    store_pack_location(catalog, changed->location), definition, id_of(scratch, table)),
                        err);
}

bool entry_put_partitions(Catalog *catalog, const Table *table, PartitionList partitions, Error *err) {
    Arena *scratch = store_scratch(catalog);
    Str id = id_of(scratch, table);
    bool ok = true;
    for (const Partition *next = partitions.items; ok && next < partitions.items + partitions.count; next++) {
        bool is_usual =
            next->location.data && str_equal(next->location, path_join(scratch, table->location, next->name));
        Str location = is_usual ? (Str){0} : store_pack_location(catalog, next->location);
        ok = store_change(
            catalog, STORE_QUERY("INSERT OR REPLACE INTO partitions VALUES (?, ?, ?)", id, next->name, location), err);
    }
    return ok;
}

bool entry_remove_partitions(Catalog *catalog, const Table *table, PartitionList partitions, Error *err) {
    Str id = id_of(store_scratch(catalog), table);
    bool ok = true;
    for (size_t at = 0; ok && at < partitions.count; at++) {
        ok = store_change(
            catalog,
            STORE_QUERY("DELETE FROM partitions WHERE table_id = ? AND name = ?", id, partitions.items[at].name), err);
    }
    return ok;
}
