/* partition_spec.h: what a PARTITION (...) clause means for a table. */
#pragma once

#include "session/names.h"

/* An entry for each partition column of the table, in its order. */
typedef struct BoundSpec {
    const Table *table;
    const Vector **values; /* of the column's type; NULL where the clause gives none */
    Str *steps;            /* each value as a folder's name, `dt=2026-01-01`; absent where there is none */
    size_t given;          /* how many have values */
    size_t leading;        /* how many have before the first that has none */
} BoundSpec;

/* What a clause must give. */
typedef enum SpecRule { SPEC_ANY_NAMES, SPEC_SOME_VALUES, SPEC_ALL_VALUES } SpecRule;

MUST_USE bool partition_spec_bind(Command *command, const Table *table, PartitionSpec spec, SpecRule rule,
                                  BoundSpec *bound, Error *err);
/* The leading steps as a path. */
Str partition_spec_prefix(Arena *arena, const BoundSpec *spec);
/* The table's partitions that have the given values, however their folders spell them: `m=01` has the value 1. */
MUST_USE bool partition_spec_find(Command *command, const BoundSpec *spec, PartitionList *found, Error *err);
/* The same where at least one must exist. */
MUST_USE bool partition_spec_get(Command *command, const BoundSpec *spec, PartitionList *found, Error *err);
/* As partition_spec_find, but their locations may be left out. */
MUST_USE bool partition_spec_find_names(Command *command, const BoundSpec *spec, PartitionList *found, Error *err);

typedef struct PartitionIndex {
    BoundSpec model; /* it serves the clauses that give the same columns */
    HashIndex steps;
} PartitionIndex;

/* For a statement of many clauses on one table, which lists its partitions once. It starts as zeroes. */
typedef struct PartitionFinder {
    size_t searches;
    PartitionList all;
    LIST_OF(PartitionIndex) indexes;
} PartitionFinder;

/* As partition_spec_find. */
MUST_USE bool partition_finder_find(Command *command, PartitionFinder *finder, const BoundSpec *spec,
                                    PartitionList *found, Error *err);

/* Both return false. `condition` takes the parameters partitionList and tableName. */
bool partition_spec_fail(Arena *arena, const BoundSpec *spec, ErrorCondition condition, Error *err);
bool partition_spec_refuse(const Table *table, const char *reason, Error *err);
