/* jit.h: the fast path: a pattern compiled to machine code by PCRE2. It declines the patterns and texts on which it
 * would not answer as the interpreter does. */
#pragma once

#include "base/memory/growable.h"
#include "function/regex/syntax/tree.h"

typedef struct Jit Jit;

/* Holds the text that is searched, where that must be translated. Patterns that are used in turn may share it. */
typedef struct JitRoom {
    Growable symbols, offsets;
} JitRoom;

/* NULL if the pattern suits no text. It is released with the arena. */
Jit *jit_new(Arena *arena, const RegexTree *tree, JitRoom *room);

typedef enum JitAnswer { JIT_YES, JIT_NO, JIT_DECLINES } JitAnswer;

/* Makes `text` the one that is searched. False if it declines. */
MUST_USE bool jit_begin(Jit *jit, Str text, bool is_ascii);

/* Finds the next match in that text, and writes the offsets of the start and the end of each group, or SIZE_MAX. It
 * declines if the search takes too long or too much stack, or if the statement is cancelled. */
MUST_USE JitAnswer jit_next(Jit *jit, const size_t **bounds);
