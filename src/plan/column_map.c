/* column_map.c: open addressing with linear probing, at most half full. */
#include "plan/column_map.h"

#include "base/hash.h"

static ColumnMapEntry *find_entry(const ColumnMap *map, ColumnId id) {
    size_t at = (hash_integer(id) >> 32) & (map->capacity - 1);
    while (map->entries[at].id && map->entries[at].id != id) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->entries[at];
}

static void make_room(ColumnMap *map, size_t count) {
    if (count * 2 <= map->capacity) {
        return;
    }
    ColumnMap old = *map;
    map->capacity = next_power_of_two(MAX(count * 2, 16));
    map->entries = ARENA_ARRAY(map->arena, ColumnMapEntry, map->capacity);
    for (size_t at = 0; at < old.capacity; at++) {
        if (old.entries[at].id) {
            *find_entry(map, old.entries[at].id) = old.entries[at];
        }
    }
}

const Expr *column_map_get(const ColumnMap *map, ColumnId id) { return map->count ? find_entry(map, id)->value : NULL; }

void column_map_put(ColumnMap *map, ColumnId id, const Expr *value) {
    make_room(map, map->count + 1);
    ColumnMapEntry *entry = find_entry(map, id);
    map->count += !entry->id;
    *entry = (ColumnMapEntry){.id = id, .value = value};
}

void column_map_add(ColumnMap *map, ExprList named) {
    make_room(map, map->count + named.count);
    for (size_t at = 0; at < named.count; at++) {
        column_map_put(map, named.items[at]->id, named.items[at]);
    }
}

ColumnMap column_map_of(Arena *arena, ExprList named) { return column_map_between(arena, named, named); }

ColumnMap column_map_between(Arena *arena, ExprList from, ExprList to) {
    ColumnMap map = {.arena = arena};
    make_room(&map, from.count);
    for (size_t at = 0; at < from.count; at++) {
        column_map_put(&map, from.items[at]->id, to.items[at]);
    }
    return map;
}

static bool is_among(const Expr *expr, void *columns) {
    return expr->kind == EXPR_COLUMN && column_map_get(columns, expr->id);
}

static bool is_outside(const Expr *expr, void *columns) {
    return expr->kind == EXPR_COLUMN && !column_map_get(columns, expr->id);
}

bool expr_reads_any(const Expr *expr, const ColumnMap *columns) { return expr_any(expr, is_among, (void *)columns); }

bool expr_reads_only(const Expr *expr, const ColumnMap *columns) {
    return !expr_any(expr, is_outside, (void *)columns);
}
