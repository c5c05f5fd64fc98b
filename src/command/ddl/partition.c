/* partition.c: adding, dropping, renaming, moving, finding and emptying partitions. */
#include "catalog/partition_storage.h"
#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/ddl/partition_spec.h"
#include "command/ddl/trash.h"
#include "command/history/vacuum.h"
#include "table/ddl.h"

static const Table *get_with_folders(const Command *command, StrList name, const char *operation, Error *err) {
    const Table *table = command_get_table(command, name, operation, err);
    return table && table_folder_operations(table, operation, err) ? table : NULL;
}

/* For a table that get_with_folders gave. */
static const FolderOperations *folders_of(const Table *table) { return table_provider_of(table)->folders; }

static const Table *get_partitioned(const Command *command, StrList name, const char *operation, Error *err) {
    const Table *table = get_with_folders(command, name, operation, err);
    if (table && !table->partition_schema->fields.count) {
        error_set(err, ERR_NOT_A_PARTITIONED_TABLE, param_text("operation", operation),
                  param_object("tableIdentWithDB", table_name(table)));
        return NULL;
    }
    return table;
}

static bool apply_change(Command *command, const Table *table, PartitionChange change, Error *err) {
    if (!change.put.count && !change.forgotten.count && !change.dropped.count && !change.emptied.count) {
        return true;
    }
    for (size_t at = 0; at < change.put.count; at++) {
        Str location = change.put.items[at].location;
        if (location.data && !path_is_within(location, table->location) &&
            !command_check_spares_warehouse(command, location, err)) {
            return false;
        }
    }
    if (!change_will_happen(command, table->location, err) ||
        !table_change_partitions(command_catalog(command, table->catalog), command->arena, table, change, err)) {
        return false;
    }
    change_has_happened(command, table->location);
    return true;
}

/* The partition that a whole clause names, which need not exist. */
static bool name_partition(Command *command, const Table *table, PartitionFinder *finder, PartitionSpec clause,
                           bool may_exist, Partition *partition, bool *exists, Error *err) {
    BoundSpec spec;
    PartitionList found;
    if (!partition_spec_bind(command, table, clause, SPEC_ALL_VALUES, &spec, err) ||
        !partition_finder_find(command, finder, &spec, &found, err)) {
        return false;
    }
    *partition = (Partition){.name = partition_spec_prefix(command->arena, &spec)};
    *exists = found.count;
    return may_exist || !found.count || partition_spec_fail(command->arena, &spec, ERR_PARTITIONS_ALREADY_EXIST, err);
}

static bool get_partition(Command *command, const Table *table, PartitionSpec clause, Partition *partition,
                          Error *err) {
    BoundSpec spec;
    PartitionList found;
    if (!partition_spec_bind(command, table, clause, SPEC_ALL_VALUES, &spec, err) ||
        !partition_spec_get(command, &spec, &found, err)) {
        return false;
    }
    *partition = found.items[0];
    return true;
}

bool run_add_partitions(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_partitioned(command, statement->name, "ALTER TABLE ... ADD PARTITION", err);
    PartitionChange change = {0};
    PartitionFinder finder = {0};
    for (size_t at = 0; table && at < statement->partitions.count; at++) {
        PartitionSpec clause = statement->partitions.items[at];
        Partition partition;
        bool exists;
        if (!name_partition(command, table, &finder, clause, statement->if_not_exists, &partition, &exists, err) ||
            (clause.location.data &&
             !command_resolve_location(command, table->location, clause.location, &partition.location, err))) {
            return false;
        }
        if (!exists) {
            list_push(command->arena, &change.put, partition);
        }
    }
    return table && apply_change(command, table, change, err);
}

/* Clauses may overlap. */
static PartitionList without_repeats(PartitionList partitions) {
    partitions_sort(partitions);
    size_t kept = 0;
    for (size_t at = 0; at < partitions.count; at++) {
        if (!kept || !str_equal(partitions.items[kept - 1].name, partitions.items[at].name)) {
            partitions.items[kept++] = partitions.items[at];
        }
    }
    return (PartitionList){.items = partitions.items, .count = kept};
}

bool run_drop_partitions(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_partitioned(command, statement->name, "ALTER TABLE ... DROP PARTITION", err);
    PartitionChange change = {.purges = statement->purge};
    PartitionFinder finder = {0};
    for (size_t at = 0; table && at < statement->partitions.count; at++) {
        BoundSpec spec;
        PartitionList found;
        if (!partition_spec_bind(command, table, statement->partitions.items[at], SPEC_SOME_VALUES, &spec, err) ||
            !partition_finder_find(command, &finder, &spec, &found, err)) {
            return false;
        }
        if (!found.count && !statement->if_exists) {
            return partition_spec_fail(command->arena, &spec, ERR_PARTITIONS_NOT_FOUND, err);
        }
        list_append(command->arena, &change.dropped, found);
    }
    change.dropped = without_repeats(change.dropped);
    for (size_t at = 0; table && !statement->purge && at < change.dropped.count; at++) {
        if (!trash_keep(command, table, partition_location(command->arena, table, change.dropped.items[at]), err)) {
            return false;
        }
    }
    return table && apply_change(command, table, change, err) &&
           (!change.purges || !change.dropped.count || vacuum_notes(command, table, err));
}

bool run_rename_partition(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_partitioned(command, statement->name, "ALTER TABLE ... RENAME TO PARTITION", err);
    Partition from, to;
    bool exists;
    if (!table || !get_partition(command, table, statement->partition, &from, err) ||
        !name_partition(command, table, &(PartitionFinder){0}, statement->partitions.items[0], false, &to, &exists,
                        err) ||
        !change_will_happen(command, table->location, err) ||
        !table_rename_partition(command_catalog(command, table->catalog), command->arena, table, from, to.name, err)) {
        return false;
    }
    change_has_happened(command, table->location);
    return true;
}

bool run_move_partition(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_partitioned(command, statement->name, "ALTER TABLE ... SET LOCATION", err);
    Partition partition;
    return table && get_partition(command, table, statement->partition, &partition, err) &&
           command_resolve_location(command, table->location, statement->definition.location, &partition.location,
                                    err) &&
           apply_change(command, table, (PartitionChange){.put = {.items = &partition, .count = 1}}, err);
}

bool run_set_partition_serde(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_partitioned(command, statement->name, "ALTER TABLE ... PARTITION ... SET SERDE", err);
    if (table && !table->hive_serde) {
        return command_refuse_operation(err, "The partitions of a table that was made with USING have no SerDe");
    }
    Partition partition;
    if (!table || !get_partition(command, table, statement->partition, &partition, err)) {
        return false;
    }
    PartitionStorage old = partition_storage_or_tables(table, partition.storage);
    Table changed = *table;
    changed.provider = old.provider;
    changed.options = old.options;
    if (!definition_change_serde(command, &statement->definition, &changed, err)) {
        return false;
    }
    partition.storage = &(PartitionStorage){.provider = changed.provider, .options = changed.options};
    return apply_change(command, table, (PartitionChange){.put = {.items = &partition, .count = 1}}, err);
}

bool run_repair(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    const Table *table = get_partitioned(command, statement->name, "MSCK REPAIR TABLE", err);
    PartitionList listed, found = {0};
    PartitionChange change = {0};
    if (!table ||
        !catalog_list_partitions(command_catalog(command, table->catalog), arena, table, STR(""), &listed, err) ||
        (statement->repair & REPAIR_ADD &&
         !folders_of(table)->discover_partitions(arena, table, command->semantics, &found, err)) ||
        (statement->repair & REPAIR_DROP &&
         !folders_of(table)->find_vanished(arena, table, listed, &change.forgotten, err))) {
        return false;
    }
    for (size_t at = 0; at < found.count; at++) {
        if (!partitions_find(listed, found.items[at].name)) {
            list_push(arena, &change.put, found.items[at]);
        }
    }
    return apply_change(command, table, change, err);
}

bool run_truncate(Command *command, const Statement *statement, Error *err) {
    bool names_partitions = statement->partition.values.count;
    const Table *table =
        (names_partitions ? get_partitioned : get_with_folders)(command, statement->name, "TRUNCATE TABLE", err);
    if (!table) {
        return false;
    }
    if (table->kind != TABLE_MANAGED) {
        return command_refuse_operation(err, "TRUNCATE TABLE does not delete the files of an external table");
    }
    size_t column_count = table->partition_schema->fields.count;
    PartitionChange change = {.emptied = {.items = &(Partition){.name = STR("")}, .count = 1}};
    BoundSpec spec;
    return partition_spec_bind(command, table, statement->partition, SPEC_SOME_VALUES, &spec, err) &&
           (!column_count || (spec.given == column_count ? partition_spec_get : partition_spec_find)(
                                 command, &spec, &change.emptied, err)) &&
           apply_change(command, table, change, err);
}
