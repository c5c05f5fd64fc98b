/* diagnose.h: the likely cause of a CSV file that Spark's rules read without complaint, and wrongly. Each call may
 * warn, once for a source, and changes no result. */
#pragma once

#include "format/text/lines.h"
#include "record/csv_split.h"

typedef struct CsvSource {
    const CsvOptions *options;
    LineReader *lines;
    Semantics semantics;
    FieldList columns; /* those that the file should have */
} CsvSource;

/* Looks at the first records of a file, the header among them. Returns whether it found why they will be misread. */
bool csv_diagnose_start(const CsvSource *source, Lines first);
/* A record whose quotes or number of fields are wrong. */
void csv_diagnose_shape(const CsvSource *source, const Line *line, CsvShape shape);
/* A field that is no value of its column's type. */
void csv_diagnose_value(const CsvSource *source, const Line *line, const Field *column, Str text);
/* A decimal that was read, but holds a comma. */
void csv_diagnose_comma(const CsvSource *source, const Line *line, const Field *column, Str text);
