/* interpreter.h: runs any pattern on any text, by backtracking. Its answers are the definition; jit.h is the fast path.
 */
#pragma once

#include "base/memory/growable.h"
#include "function/regex/program.h"
#include "function/regex/subject.h"

/* Room that serves one text at a time. It must not move. */
typedef struct Interpreter {
    Program *program;
    Utf16 text;
    int32_t *slots; /* after a match, the start and end of each group, or -1 */
    Growable slot_room, frames, memos;
    size_t frame_count;
    uint32_t search_number; /* a memo's entry counts only if it holds this */
    int32_t previous_end;
    int64_t steps_left;
    int64_t next_check; /* for cancellation, when this many steps are left */
    bool has_failed;
    Error *err;
} Interpreter;

typedef enum MatchOutcome { OUTCOME_FOUND, OUTCOME_NOT_FOUND, OUTCOME_TOO_COSTLY, OUTCOME_ERROR } MatchOutcome;

void interpreter_init(Interpreter *interpreter, Arena *arena);
MUST_USE bool interpreter_begin(Interpreter *interpreter, Program *program, Utf16 text, Error *err);
/* Finds the first match that starts at `from` or later. `previous_end` is for \G. Only OUTCOME_ERROR sets `err`. */
MUST_USE MatchOutcome interpreter_find(Interpreter *machine, int32_t from, int32_t previous_end, Error *err);
