/* printer.h: results on standard output, as spark-sql prints them: a line for a row, and tabs between values. */
#pragma once

#include "cli/terminal/table.h"
#include "session/session.h"

typedef struct Printer {
    Arena *arena;
    bool prints_header;
    bool refuses_binary; /* spark.sql.binaryOutputStyle asks for a style that it lacks */
    bool aligns;         /* instead, for a person, as a table */

    TextTable table;
    ResultShape shape;
    Buffer text;
    uint64_t rows;
} Printer;

/* A printer serves one statement. Set its first four fields, and leave the rest zero. */
ResultSink printer_sink(Printer *printer);

/* After the statement has succeeded. Fails if standard output could not take it all. */
MUST_USE bool printer_finish(Printer *printer, Error *err);
