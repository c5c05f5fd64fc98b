/* column_map.h: a hash table from column ids to expressions, which also serves as a set of columns.
 *
 * Start with `ColumnMap map = {.arena = arena};`. Unlike a list it is not a value: do not change a copy. */
#pragma once

#include "plan/expr.h"

typedef struct ColumnMapEntry {
    ColumnId id; /* 0: free */
    const Expr *value;
} ColumnMapEntry;

typedef struct ColumnMap {
    Arena *arena;
    ColumnMapEntry *entries;
    size_t capacity;
    size_t count;
} ColumnMap;

/* NULL if the id is not there. */
const Expr *column_map_get(const ColumnMap *map, ColumnId id);
void column_map_put(ColumnMap *map, ColumnId id, const Expr *value);

/* Maps each column or alias to itself. */
void column_map_add(ColumnMap *map, ExprList named);
ColumnMap column_map_of(Arena *arena, ExprList named);
/* Maps each of `from` to the expression at its position in `to`. */
ColumnMap column_map_between(Arena *arena, ExprList from, ExprList to);

bool expr_reads_any(const Expr *expr, const ColumnMap *columns);
bool expr_reads_only(const Expr *expr, const ColumnMap *columns);
