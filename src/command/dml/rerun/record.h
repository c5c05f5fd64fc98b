/* record.h: what an overwrite remembers of its last run, in a note beside its target (table/notes.h).
 *
 * The target's partitions are divided into *units*: those with one value of the plan's key (key_trace.h), or else all
 * of them. A unit need not be written again while the stamps of its inputs and of its outputs are those of the record.
 */
#pragma once

#include "session/context.h"
#include "table/notes.h"

typedef struct UnitOutput {
    Str partition; /* empty if there are no partition columns */
    uint64_t stamps;
} UnitOutput;

typedef LIST_OF(UnitOutput) UnitOutputs;

typedef struct RecordedUnit {
    Str name; /* the key's steps of a partition's name */
    uint64_t inputs;
    UnitOutputs outputs;
} RecordedUnit;

typedef struct RerunRecord {
    uint64_t shared_inputs;      /* the stamps of the files that every unit depends on */
    LIST_OF(RecordedUnit) units; /* sorted by name */
} RerunRecord;

#define RECORD_NOTE "record"

/* NULL if there is none, or it cannot be read. */
const RerunRecord *record_read(const Notes *notes, Arena *arena);
void record_write(Notes *notes, Arena *scratch, const RerunRecord *record);
/* NULL if it has none of that name. */
RecordedUnit *record_find(const RerunRecord *record, Str name);

/* The files that a partition has now. */
typedef struct PartitionFiles {
    uint64_t stamps;
    uint64_t names; /* the sum of record_hash_name */
} PartitionFiles;

uint64_t record_hash_name(Str file_name);

/* Gives one for each of `partitions`, which are sorted. A partition that cannot be listed has no files. With
 * `is_relied_on`, the statement's commit fails if another writer changes them first. */
const PartitionFiles *record_list_target(Command *command, Arena *arena, const Source *target, StrList partitions,
                                         bool is_relied_on);
