/* partition_reads.c: the lists of partitions that a statement has relied on, and whether they still hold. */
#include "base/hash.h"
#include "catalog/store.h"

typedef struct PartitionsRead {
    int64_t table_id;
    PartitionQuery query;
    uint64_t fingerprint;
} PartitionsRead;

struct PartitionReads {
    Arena *arena;
    Catalog *catalog;
    PartitionReads *outer;
    LIST_OF(PartitionsRead) partitions;
};

static void end_reads(void *resource) {
    const PartitionReads *reads = resource;
    reads->catalog->reads = reads->outer;
}

void catalog_begin_partition_reads(Catalog *catalog, Arena *arena) {
    PartitionReads *reads = ARENA_NEW(arena, PartitionReads);
    *reads = (PartitionReads){.arena = arena, .catalog = catalog, .outer = catalog->reads};
    catalog->reads = reads;
    arena_defer(arena, end_reads, reads);
}

static uint64_t fingerprint_of(PartitionList partitions, bool names_only) {
    uint64_t sum = 0;
    for (const Partition *next = partitions.items; next < partitions.items + partitions.count; next++) {
        Str location = names_only || !next->location.data ? STR("") : next->location;
        sum += hash_combine(hash_bytes(next->name.data, next->name.size), hash_bytes(location.data, location.size));
    }
    return sum;
}

void catalog_note_partitions_read(Catalog *catalog, const Table *table, const PartitionQuery *query,
                                  PartitionList found) {
    PartitionReads *reads = catalog->reads;
    if (reads) {
        PartitionsRead read = {
            .table_id = table->id, .query = *query, .fingerprint = fingerprint_of(found, query->names_only)};
        read.query.prefix = arena_str(reads->arena, query->prefix);
        list_push(reads->arena, &reads->partitions, read);
    }
}

bool catalog_check_partitions_read(Catalog *catalog, Arena *scratch, const Table *table, Error *err) {
    for (size_t at = 0; catalog->reads && at < catalog->reads->partitions.count; at++) {
        const PartitionsRead *read = &catalog->reads->partitions.items[at];
        PartitionList now;
        if (read->table_id != table->id) {
            continue;
        }
        if (!catalog_query_partitions(catalog, scratch, table, &read->query, &now, err) ||
            (read->query.narrow && !read->query.narrow(read->query.context, &now, err))) {
            return false;
        }
        if (fingerprint_of(now, read->query.names_only) != read->fingerprint) {
            return error_set(err, ERR_CONCURRENT_WRITE, param_str("path", table->location));
        }
    }
    return true;
}
