/* partition_storage.c: laying a partition's properties over its table's. */
#include "catalog/partition_storage.h"

#include "catalog/hive_storage.h"
#include "catalog/store.h"

PartitionStorage partition_storage_or_tables(const Table *table, const PartitionStorage *storage) {
    return storage ? *storage : (PartitionStorage){.provider = table->provider, .options = table->options};
}

const PartitionStorage *partition_storage_copy(Arena *arena, const PartitionStorage *storage) {
    if (!storage) {
        return NULL;
    }
    PartitionStorage copy = {.provider = arena_str(arena, storage->provider),
                             .options = options_copy(arena, storage->options)};
    return arena_copy(arena, &copy, sizeof(copy));
}

bool partition_storage_includes(Options all, Options some) {
    for (const Option *wanted = some.items; wanted < some.items + some.count; wanted++) {
        const Option *found = all.items;
        while (found < all.items + all.count && !str_equal_fold(found->key, wanted->key)) {
            found++;
        }
        if (found == all.items + all.count || !str_equal(found->value, wanted->value)) {
            return false;
        }
    }
    return true;
}

bool partition_storage_equal(PartitionStorage a, PartitionStorage b) {
    return str_equal(a.provider, b.provider) && a.options.count == b.options.count &&
           partition_storage_includes(a.options, b.options);
}

/* Only text depends on properties: the other formats describe themselves. */
Table partition_storage_as_table(Arena *arena, const Table *table, const PartitionStorage *storage) {
    Table like = *table;
    if (storage) {
        like.provider = storage->provider;
    }
    if (storage && hive_storage_is_text(storage->provider)) {
        like.options = options_with_all(arena, table->options, storage->options);
    }
    return like;
}

static PartitionStorage effective_storage(Arena *arena, const Table *table, const PartitionStorage *storage) {
    Table like = partition_storage_as_table(arena, table, storage);
    return (PartitionStorage){.provider = like.provider, .options = table_format_options(arena, &like)};
}

bool partition_storage_is_compatible(Arena *scratch, const Table *table, const PartitionStorage *a,
                                     const PartitionStorage *b) {
    return a == b ||
           partition_storage_equal(effective_storage(scratch, table, a), effective_storage(scratch, table, b));
}

/* Only a metastore can give a table of another format than text an unlike partition, and to look for one would cost
 * each write a call for every few hundred partitions. The commit refuses to write into one. */
bool catalog_list_unlike_partitions(Catalog *catalog, Arena *arena, const Table *table, Str prefix, bool replaces,
                                    PartitionList *partitions, Error *err) {
    *partitions = (PartitionList){0};
    bool may_have_some = table->partition_schema->fields.count && hive_storage_is_text(table->provider);
    if (!may_have_some || (replaces && catalog_capabilities(catalog).has_transactions)) {
        return true;
    }
    PartitionList all;
    if (!catalog_list_partitions(catalog, arena, table, prefix.data ? prefix : STR(""), &all, err)) {
        return false;
    }
    for (size_t at = 0; at < all.count; at++) {
        const PartitionStorage *storage = all.items[at].storage;
        if (storage && hive_storage_find(storage->provider) &&
            !partition_storage_is_compatible(arena, table, storage, NULL)) {
            list_push(arena, partitions, all.items[at]);
        }
    }
    return true;
}
