/* partition_search.c: comparing a table's folders with its partitions, for MSCK REPAIR TABLE. */
#include "catalog/partition_path.h"
#include "table/hive/listing/file_walk.h"
#include "table/hive/provider.h"

typedef struct PartitionSearch {
    const Table *table;
    FileWalk walk;
    bool reads_foreign;
    const PartitionList *partitions;
    PartitionList vanished;
} PartitionSearch;

static bool find_folders(CommitProtocol *protocol, void *context, Error *err) {
    PartitionSearch *search = context;
    search->walk = (FileWalk){.arena = protocol->arena,
                              .view = protocol->view,
                              .max_depth = search->table->partition_schema->fields.count,
                              .reads_foreign = search->reads_foreign};
    return file_walk(&search->walk, search->table->location, err);
}

static bool find_vanished(CommitProtocol *protocol, void *context, Error *err) {
    PartitionSearch *search = context;
    StrList places = {0};
    PartitionList vanished = {0};
    for (size_t at = 0; at < search->partitions->count; at++) {
        list_push(protocol->arena, &places,
                  partition_location(protocol->arena, search->table, search->partitions->items[at]));
    }
    bool ok = file_view_prepare(protocol->view, places, err);
    for (size_t at = 0; ok && at < places.count; at++) {
        FileStatus status;
        if ((ok = file_view_status(protocol->view, places.items[at], &status, err)) && !status.exists) {
            list_push(protocol->arena, &vanished, search->partitions->items[at]);
        }
    }
    search->vanished = vanished;
    return ok;
}

bool hive_find_vanished(Arena *arena, const Table *table, PartitionList listed, PartitionList *vanished, Error *err) {
    PartitionSearch search = {.table = table, .partitions = &listed};
    CommitProtocol *protocol = protocol_find(arena, table->location, err);
    bool ok = protocol && protocol_read(protocol, false, find_vanished, &search, err);
    *vanished = search.vanished;
    return ok;
}

bool hive_discover_partitions(Arena *arena, const Table *table, Semantics semantics, PartitionList *partitions,
                              Error *err) {
    FieldList columns = table->partition_schema->fields;
    PartitionSearch search = {.table = table, .reads_foreign = !semantics_is_strict(semantics)};
    CommitProtocol *protocol = protocol_find(arena, table->location, err);
    bool ok = protocol && protocol_read(protocol, false, find_folders, &search, err);
    FileWalk walk = search.walk;
    *partitions = (PartitionList){0};
    for (size_t at = 0; ok && at < walk.folders.count; at++) {
        FoundFolder found = walk.folders.items[at];
        StrList parts = partition_path_split(arena, found.partition);
        Buffer name = {.arena = arena};
        bool matches = parts.count == 2 * columns.count;
        for (size_t column = 0; matches && column < columns.count; column++) {
            Str value = parts.items[2 * column + 1];
            matches = str_equal_fold(parts.items[2 * column], columns.items[column].name);
            buffer_format(&name, "%s%s=%s", column ? "/" : "",
                          partition_path_escape(arena, columns.items[column].name).data,
                          value.data ? partition_path_escape(arena, value).data : DEFAULT_PARTITION);
        }
        if (matches) {
            list_push(arena, partitions, (Partition){.name = buffer_str(&name), .location = found.path});
        }
    }
    return ok;
}
