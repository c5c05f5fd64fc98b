/* units.h: the units of an overwrite (record.h) as they are now, and which of them must be written. */
#pragma once

#include "command/dml/rerun/record.h"
#include "incremental/key_values.h"

typedef LIST_OF(size_t) Positions;

typedef struct Units {
    const KeyedPlan *keyed; /* NULL if there is just one */
    const KeyValues *values;
    Positions key_columns;   /* among the target's partition columns */
    RerunRecord record;      /* of the inputs now. Only the units that hold have outputs */
    size_t *units_of_values; /* positions in the record */
    bool *holds;             /* for each unit */
    size_t held_count;
    size_t same_input_count; /* of those whose inputs are as they were, whether or not they hold */
    bool are_too_many;       /* the others, so that none holds */
} Units;

/* `plan` gives the target's data columns and then its partition columns. No unit holds yet. */
Units units_find(Arena *arena, const Source *target, const Plan *plan, const Survey *survey);
/* Finds those that hold. None does if the others are too many to be told apart quickly. */
void units_compare(Command *command, Arena *arena, Units *units, const Source *target, const RerunRecord *old);

/* The key's values in those that do not hold. */
KeyChoice units_wanted(Arena *arena, const Units *units);
/* The sorted partitions of those that do. */
StrList units_kept_partitions(Arena *arena, const Units *units);

/* The name of the unit that a partition belongs to. */
Str unit_of_partition(Arena *arena, Positions key_columns, Str partition);
