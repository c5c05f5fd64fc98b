/* set_index.c: the right rows that share an item with a left row, or as many items as their windows ask for.
 *
 * Shared items are counted by walking the lists of the rows that hold them. A row that shares t items has one that is
 * not among the left row's t - 1 commonest, so those lists, which are the longest, need not be walked (the prefix
 * filter; Chaudhuri, Ganti and Kaushik, 2006). The rows that can still reach their windows are then completed from
 * their own items. */
#include "exec/join/search/sets/inverted_index.h"
#include "function/collection/lists.h"

#include <stdlib.h>

typedef struct Holders {
    const uint32_t *first, *end;
} Holders;

typedef struct SetCursor {
    const InvertedIndex *index;
    WindowFinder *finder;
    uint32_t *counts;  /* by position, the shared items so far. All 0 between rows */
    uint32_t *touched; /* the positions whose counts are not */
    uint8_t *is_held;  /* by number, whether the left row has the item. All false between rows */

    IndexProbe probe;
    RowItems rows;
    ItemSet *unknown; /* tells apart a left row's items that no right row has */

    /* The left row. */
    uint32_t *held, held_count; /* the numbers of its items, rising */
    Holders *holders;           /* of each of those, among the positions that are being searched */
    Windows windows;
    uint32_t *found, found_count;
} SetCursor;

static const void *build(const IndexRequest *request, Error *err) { return inverted_index_build(request, err); }

/* For a left row that is like the right ones, and walks all of its lists. */
static double cost(const void *built) {
    enum { ITEM_NANOSECONDS = 30, HOLDER_NANOSECONDS = 2 };
    const InvertedIndex *index = built;
    double total = 0;
    for (uint32_t number = 0; number < index->numbers.count; number++) {
        double holders = index->holders.starts[number + 1] - index->holders.starts[number];
        total += holders * (ITEM_NANOSECONDS + holders * HOLDER_NANOSECONDS);
    }
    return ITEM_NANOSECONDS + total / (index->position_count + 1);
}

static void *open_cursor(const void *built, Arena *arena, Error *err) {
    const InvertedIndex *index = built;
    SetCursor *cursor = ARENA_NEW(arena, SetCursor);
    cursor->index = index;
    if (!(cursor->counts = arena_try(arena, index->position_count, sizeof(uint32_t), err))) {
        return NULL;
    }
    memset(cursor->counts, 0, index->position_count * sizeof(uint32_t));
    if (!index->search->details) {
        return cursor;
    }
    if (!(cursor->finder = window_finder_new(&index->classes, arena, err)) ||
        !(cursor->touched = arena_try(arena, (size_t)index->position_count + 1, sizeof(uint32_t), err)) ||
        !(cursor->is_held = arena_try(arena, index->numbers.count, 1, err))) {
        return NULL;
    }
    memset(cursor->is_held, 0, index->numbers.count);
    return cursor;
}

static bool start(void *opened, const IndexProbe *probe, Error *err) {
    SetCursor *cursor = opened;
    cursor->probe = *probe;
    bool is_single = inverted_index_takes_single_item(cursor->index->search, READS_LEFT);
    if (!row_items_of(probe->scratch, probe->operands.columns[0], is_single, &cursor->rows, err)) {
        return false;
    }
    if (!cursor->finder) {
        return true;
    }
    window_finder_start(cursor->finder, probe);
    cursor->unknown =
        item_set_new(&(Picker){.scratch = probe->scratch, .sources = &cursor->rows.items, .source_count = 1});
    cursor->held = arena_allocate(probe->scratch, cursor->rows.longest * sizeof(uint32_t));
    cursor->holders = arena_allocate(probe->scratch, cursor->rows.longest * sizeof(Holders));
    return true;
}

static Holders holders_of(const InvertedIndex *index, uint32_t number) {
    return (Holders){.first = index->holders.members + index->holders.starts[number],
                     .end = index->holders.members + index->holders.starts[number + 1]};
}

static size_t holder_count(Holders holders) { return (size_t)(holders.end - holders.first); }

/* ---- Any shared item ---- */

static uint32_t find_sharing(SetCursor *cursor, uint32_t row, uint32_t *found) {
    const InvertedIndex *index = cursor->index;
    ListEntry list = cursor->rows.lists[row];
    uint32_t count = 0, limit = cursor->probe.limit, *is_found = cursor->counts;
    for (uint32_t item = list.offset; item < list.offset + list.size && count < limit; item++) {
        uint32_t number = item_numbers_find(&index->numbers, &cursor->rows, item);
        if (number == ITEM_UNKNOWN || !vector_is_valid(cursor->rows.items, item)) {
            continue;
        }
        Holders holders = holders_of(index, number);
        if (list.size == 1) {
            count = MIN(holder_count(holders), limit);
            memcpy(found, holders.first, count * sizeof(uint32_t));
            return count;
        }
        for (const uint32_t *holder = holders.first; holder < holders.end && count < limit; holder++) {
            found[count] = *holder;
            count += !is_found[*holder];
            is_found[*holder] = true;
        }
    }
    for (uint32_t at = 0; at < count; at++) {
        is_found[found[at]] = false;
    }
    return count;
}

/* ---- Counting ---- */

static int compare_numbers(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Sets `held` and `is_held`, and returns how many different items the row has. */
static uint32_t hold_items(SetCursor *cursor, uint32_t row) {
    ListEntry list = cursor->rows.lists[row];
    uint32_t unknown_count = 0;
    cursor->held_count = 0;
    for (uint32_t item = list.offset; item < list.offset + list.size; item++) {
        uint32_t number = item_numbers_find(&cursor->index->numbers, &cursor->rows, item);
        if (number == ITEM_UNKNOWN) {
            if (!unknown_count) {
                item_set_clear(cursor->unknown, list.size);
            }
            unknown_count += item_set_add(cursor->unknown, (Pick){.row = item});
        } else if (!cursor->is_held[number]) {
            cursor->is_held[number] = true;
            cursor->held[cursor->held_count++] = number;
        }
    }
    qsort(cursor->held, cursor->held_count, sizeof(uint32_t), compare_numbers);
    return cursor->held_count + unknown_count;
}

static const uint32_t *first_from(Holders holders, uint32_t position) {
    for (size_t count = holder_count(holders); count > 0;) {
        size_t half = count / 2;
        holders.first += holders.first[half] < position ? count - half : 0;
        count = half;
    }
    return holders.first;
}

/* Positions from `first` to `end`, none of which passes with some shared items but fewer than `least`. */
typedef struct Stretch {
    uint32_t first, end, least;
} Stretch;

/* Sets `holders` for the lists to walk, and returns how many those are. One more list than the filter needs lets far
 * fewer rows through to be completed, so a few are added while they are short. */
static uint32_t choose_lists(SetCursor *cursor, Stretch stretch) {
    enum { MAX_ADDED = 3, MAX_GROWTH = 2 };
    if (stretch.least > cursor->held_count) {
        return 0;
    }
    uint32_t needed = cursor->held_count - stretch.least + 1, count = 0;
    for (size_t total = 0; count < MIN(cursor->held_count, needed + MAX_ADDED); count++) {
        Holders holders = holders_of(cursor->index, cursor->held[count]);
        if (stretch.first > 0) {
            holders.first = first_from(holders, stretch.first);
        }
        if (stretch.end < cursor->index->position_count) {
            holders.end = first_from(holders, stretch.end);
        }
        if (count >= needed && holder_count(holders) > MAX_GROWTH * total) {
            break;
        }
        cursor->holders[count] = holders;
        total += holder_count(holders);
    }
    return count;
}

/* The left row's items that a position has, of those numbered `number` or higher. */
static uint32_t count_commonest(const SetCursor *cursor, uint32_t position, uint32_t number) {
    const NumberLists *contents = &cursor->index->contents;
    uint32_t count = 0;
    for (uint32_t at = contents->starts[position + 1];
         at > contents->starts[position] && contents->members[at - 1] >= number; at--) {
        count += cursor->is_held[contents->members[at - 1]];
    }
    return count;
}

/* The rows that need share nothing, and do not. If there are any, every list has been walked. */
static void add_untouched(SetCursor *cursor, Stretch stretch) {
    const SizeClasses *classes = &cursor->index->classes;
    for (uint32_t at = stretch.first, end; at < stretch.end; at = end) {
        uint32_t size_class = cursor->index->class_of[at];
        end = MIN(stretch.end, classes->starts[size_class + 1]);
        for (; cursor->windows.of_class[size_class].low == 0 && at < end; at++) {
            cursor->found[cursor->found_count] = classes->rows[at];
            cursor->found_count += cursor->counts[at] == 0;
        }
    }
}

static void search_stretch(SetCursor *cursor, Stretch stretch) {
    const InvertedIndex *index = cursor->index;
    uint32_t *restrict counts = cursor->counts, *restrict touched = cursor->touched;
    uint32_t walked = choose_lists(cursor, stretch), skipped = cursor->held_count - walked, touched_count = 0;
    for (uint32_t list = 0; list < walked; list++) {
        Holders holders = cursor->holders[list];
        for (const uint32_t *holder = holders.first; holder < holders.end; holder++) {
            touched[touched_count] = *holder;
            touched_count += counts[*holder]++ == 0;
        }
    }
    if (stretch.least == 1) {
        add_untouched(cursor, stretch);
    }
    uint32_t found_before = cursor->found_count;
    for (uint32_t at = 0; at < touched_count; at++) {
        uint32_t position = touched[at], count = counts[position];
        counts[position] = 0;
        if (count + skipped < stretch.least) {
            continue;
        }
        Window window = cursor->windows.of_class[index->class_of[position]];
        if (skipped && count + skipped >= window.low) {
            count += count_commonest(cursor, position, cursor->held[walked]);
        }
        cursor->found[cursor->found_count] = index->classes.rows[position];
        cursor->found_count += window_holds(window, count);
    }
    *cursor->probe.rejected += touched_count - (cursor->found_count - found_before);
}

/* The classes from `*next` on whose windows start within a factor of two, so that no class weakens another's filter by
 * much. It moves `*next` past them. */
static Stretch next_stretch(const SetCursor *cursor, uint32_t *next) {
    const uint32_t *starts = cursor->index->classes.starts;
    Stretch stretch = {.first = starts[*next], .least = UINT32_MAX};
    for (uint32_t most = 0; *next < cursor->windows.end; ++*next) {
        Window window = cursor->windows.of_class[*next];
        uint32_t low = MAX(window.low, 1);
        if (window_is_empty(window) || MAX(most, low) / 2 >= MIN(stretch.least, low)) {
            break;
        }
        most = MAX(most, low);
        stretch.least = MIN(stretch.least, low);
    }
    stretch.end = starts[*next];
    return stretch;
}

/* Where a few candidates are enough, the positions are searched in growing pieces. */
static uint32_t find_by_count(SetCursor *cursor, uint32_t row, uint32_t *found) {
    enum { FIRST_PIECE = 1024, PIECE_GROWTH = 8 };
    uint32_t limit = cursor->probe.limit;
    uint64_t piece = (uint64_t)limit * FIRST_PIECE;
    cursor->windows = window_finder_find(cursor->finder, row, hold_items(cursor, row));
    cursor->found = found;
    cursor->found_count = 0;
    for (uint32_t next = cursor->windows.first; next < cursor->windows.end && cursor->found_count < limit;) {
        if (window_is_empty(cursor->windows.of_class[next])) {
            next++;
            continue;
        }
        Stretch rest = next_stretch(cursor, &next);
        while (rest.first < rest.end && cursor->found_count < limit) {
            Stretch part = rest;
            if (piece < rest.end - rest.first) {
                part.end = rest.first + (uint32_t)piece;
                piece *= PIECE_GROWTH;
            }
            search_stretch(cursor, part);
            rest.first = part.end;
        }
    }
    for (uint32_t at = 0; at < cursor->held_count; at++) {
        cursor->is_held[cursor->held[at]] = false;
    }
    return MIN(cursor->found_count, limit);
}

static uint32_t find(void *opened, uint32_t row, uint32_t *found) {
    SetCursor *cursor = opened;
    return cursor->finder ? find_by_count(cursor, row, found) : find_sharing(cursor, row, found);
}

const IndexKind set_index = {.build = build, .cost = cost, .open = open_cursor, .start = start, .find = find};
