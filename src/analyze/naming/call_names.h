/* call_names.h: the text of a call in the name of a column. The nodes that these give serve only to be printed. */
#pragma once

#include "analyze/analyzer.h"

/* A node that prints as `text`. */
const Expr *call_name_verbatim(Arena *arena, Str text);
/* A node that prints as `pattern`, in which `$n` stands for argument n. */
const Expr *call_name_from_pattern(Arena *arena, const char *pattern, ExprList arguments);
/* A node that prints as Spark names this unresolved call. */
const Expr *call_name_spell(Arena *arena, const Expr *call);
/* Remembers how to show a call that has just been resolved, and gives that pattern back; NULL if it has none. */
void call_name_note_types(const Analyzer *analyzer, const Expr *call, ExprList arguments, const Expr *resolved);
const char *call_name_noted_pattern(const Analyzer *analyzer, const Expr *call);
