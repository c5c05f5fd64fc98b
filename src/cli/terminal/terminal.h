/* terminal.h: what the command writes to standard error, and Ctrl-C. */
#pragma once

#include "base/memory/arena.h"
#include "base/os/thread.h"

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

extern const Warnings terminal_warnings;

/* Prints the error, and returns EXIT_FAILURE. */
int terminal_report(const Error *err);

/* Writes the report, if one was asked for, and stops the engine, which may be NULL. Gives the exit status. */
typedef struct Engine Engine;
int terminal_stop_engine(Engine *engine, int status);

/* Under --atomic: commits if the job's `status` is success, and else says that it does not. Gives the exit status. */
int terminal_end_job(Engine *engine, const Cancel *cancel, int status);

/* Where a statement starts. `file` is absent for text that was typed or given as an argument. */
typedef struct Position {
    Str file;
    size_t line;
    size_t column;
} Position;

/* The position after `text`, which starts at `start`. */
Position terminal_position_after(Position start, Str text);

/* Prints the error, and the line of `statement` with its origin underlined and its secrets hidden. */
typedef struct Session Session;
void terminal_report_at(Arena *scratch, const Session *session, const Error *err, Str statement, Position start);

/* From now on SIGINT and SIGTERM request this cancellation. A second one, while it is requested, ends the process. */
Cancel *terminal_catch_interrupts(void);
