/* values.h: the fields of CSV records as values, and the types that they suggest. */
#pragma once

#include "record/csv/split.h"

/* One column of records that were split: the field of row i is fields[i * stride]. */
typedef struct CsvColumn {
    const Str *fields;
    size_t stride;
} CsvColumn;

typedef struct CsvFaults {
    bool *malformed; /* an entry for each row of the column */
    bool any_malformed;
    bool any_suspect; /* as record_value_is_suspect has it */
} CsvFaults;

/* The chosen rows as a FLAT vector that borrows from the fields. One that is no value of `type` is NULL. */
Vector *csv_column_values(const CsvOptions *options, Arena *arena, const Type *type, CsvColumn column,
                          Selection selection, CsvFaults *faults);

/* The type of a column that was `so_far`, at first NULL's type, and also holds `field`. */
const Type *csv_infer_type(const CsvOptions *options, Arena *scratch, const Type *so_far, Str field);
/* The columns' names: those of the header, or if it is NULL, _c0 and so on. All have NULL's type. */
FieldList csv_columns(const CsvOptions *options, Arena *arena, Semantics semantics, const Str *header, size_t count);
/* Makes strings of the columns that held nothing. */
const Type *csv_finish_schema(Arena *arena, const Type *schema);
