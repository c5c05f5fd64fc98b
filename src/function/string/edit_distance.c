/* edit_distance.c: the table of edit distances, held as the differences between neighbouring cells. */
#include "function/string/edit_distance.h"

#include "base/os/simd.h"
#include "value/utf8.h"

EditText edit_text_decode(Str text, uint32_t *room) {
    uint32_t length = 0;
    for (size_t at = 0; at < text.size;) {
        uint32_t symbol = 0;
        for (size_t end = at + utf8_size_at(text, at); at < end; at++) {
            symbol = symbol << 8 | (uint8_t)text.data[at];
        }
        room[length++] = symbol;
    }
    return (EditText){.symbols = room, .length = length, .is_wide = true};
}

static EditText slice(EditText text, uint32_t start, uint32_t end) {
    text.symbols = (const char *)text.symbols + start * (text.is_wide ? sizeof(uint32_t) : 1);
    text.length = end - start;
    return text;
}

static uint32_t difference(uint32_t a, uint32_t b) { return a > b ? a - b : b - a; }

/* ---- Patterns ---- */

static ALWAYS_INLINE size_t wide_slot(const EditPattern *pattern, uint32_t symbol) {
    size_t slot = (symbol * 0x9e3779b1U) >> 24;
    while (pattern->wide_symbols[slot] && pattern->wide_symbols[slot] != symbol) {
        slot = (slot + 1) % EDIT_WIDE_SLOTS;
    }
    return slot;
}

static ALWAYS_INLINE uint64_t places_of(const EditPattern *pattern, uint32_t symbol) {
    if (symbol < EDIT_NARROW_SYMBOLS) {
        return pattern->narrow_places[symbol];
    }
    size_t slot = wide_slot(pattern, symbol);
    return pattern->wide_symbols[slot] ? pattern->wide_places[slot] : 0;
}

void edit_pattern_set(EditPattern *pattern, EditText text) {
    ASSERT(text.length <= EDIT_PATTERN_LENGTH);
    for (size_t at = 0; at < pattern->length; at++) {
        pattern->narrow_places[pattern->symbols[at] % EDIT_NARROW_SYMBOLS] = 0;
    }
    if (pattern->has_wide) {
        memset(pattern->wide_symbols, 0, sizeof(pattern->wide_symbols));
        pattern->has_wide = false;
    }
    pattern->length = text.length;
    for (size_t at = 0; at < text.length; at++) {
        uint32_t symbol = pattern->symbols[at] = edit_text_at(text, at);
        uint64_t places = places_of(pattern, symbol) | (uint64_t)1 << at;
        if (symbol < EDIT_NARROW_SYMBOLS) {
            pattern->narrow_places[symbol] = places;
        } else {
            size_t slot = wide_slot(pattern, symbol);
            pattern->wide_symbols[slot] = symbol;
            pattern->wide_places[slot] = places;
            pattern->has_wide = true;
        }
    }
}

/* ---- One column ---- */

/* The rows whose cell is one more than its neighbour, and one less. */
typedef struct Steps {
    uint64_t rises, falls;
} Steps;

typedef struct Column {
    Steps down;      /* from the cell above */
    Steps across;    /* from the cell to the left */
    uint64_t levels; /* the rows whose cell equals the one above and to the left. The others are one more */
} Column;

#define ALL_RISE ((Steps){.rises = UINT64_MAX})
#define FIRST_RISES ((Steps){.rises = 1})

/* The column after one with the steps `down`. Bit 0 of `top` is the step across in the row above the first. */
static ALWAYS_INLINE Column next_column(Steps down, uint64_t matches, Steps top) {
    matches |= top.falls;
    uint64_t levels = (((matches & down.rises) + down.rises) ^ down.rises) | matches | down.falls;
    Steps across = {.rises = down.falls | ~(levels | down.rises), .falls = down.rises & levels};
    Steps above = {.rises = across.rises << 1 | top.rises, .falls = across.falls << 1 | top.falls};
    return (Column){.down = {.rises = above.falls | ~(levels | above.rises), .falls = above.rises & levels},
                    .across = across,
                    .levels = levels};
}

/* ---- Short patterns ----
 * These follow the diagonal that ends in the last cell. It starts at the difference in length and never falls, so the
 * search ends as soon as it is over the bound. */

/* The bit of that diagonal's row, or 0 before it begins. */
static ALWAYS_INLINE uint64_t diagonal_bit(uint32_t pattern_length, uint32_t text_length, size_t column) {
    return column + pattern_length >= text_length ? (uint64_t)1 << (column + pattern_length - text_length) : 0;
}

uint32_t edit_pattern_distance(const EditPattern *pattern, EditText text, uint32_t bound) {
    uint32_t distance = difference(pattern->length, text.length);
    Column column = {.down = ALL_RISE};
    for (size_t at = 0; at < text.length && distance <= bound; at++) {
        column = next_column(column.down, places_of(pattern, edit_text_at(text, at)), FIRST_RISES);
        distance += (diagonal_bit(pattern->length, text.length, at) & ~column.levels) != 0;
    }
    return distance;
}

enum { LANE_COLUMNS = 8, MIN_LANES = 6 };

static ALWAYS_INLINE void look_up_lane(const EditPattern *pattern, EditText text, size_t first, size_t count,
                                       size_t lane, uint64_t matches[][EDIT_LANES]) {
    if (text.is_wide) {
        for (size_t at = 0; at < count; at++) {
            matches[at][lane] = places_of(pattern, edit_text_at(text, first + at));
        }
        return;
    }
#pragma GCC unroll 8
    for (size_t at = 0; at < count; at++) {
        matches[at][lane] = pattern->narrow_places[edit_text_at(text, first + at)];
    }
}

static ALWAYS_INLINE void run_lanes_body(const EditPattern *pattern, const EditText *texts, size_t count,
                                         uint32_t bound, uint32_t *distances) {
    uint32_t length = texts[0].length, least = 0;
    uint64_t matches[LANE_COLUMNS][EDIT_LANES] = {0};
    uint64_t rises[EDIT_LANES], falls[EDIT_LANES] = {0}, diagonal_rises[EDIT_LANES] = {0};
    memset(rises, 0xff, sizeof(rises));
    for (size_t first = 0; first < length && least <= bound; first += LANE_COLUMNS) {
        size_t columns = MIN(LANE_COLUMNS, length - first);
        for (size_t lane = 0; lane < count; lane++) {
            look_up_lane(pattern, texts[lane], first, columns, lane, matches);
        }
        for (size_t at = 0; at < columns; at++) {
            uint64_t diagonal = diagonal_bit(pattern->length, length, first + at);
            for (size_t lane = 0; lane < EDIT_LANES; lane++) {
                Steps down = {.rises = rises[lane], .falls = falls[lane]};
                Column column = next_column(down, matches[at][lane], FIRST_RISES);
                rises[lane] = column.down.rises;
                falls[lane] = column.down.falls;
                diagonal_rises[lane] |= diagonal & ~column.levels;
            }
        }
        least = UINT32_MAX;
        for (size_t lane = 0; lane < count; lane++) {
            distances[lane] = difference(pattern->length, length) + __builtin_popcountll(diagonal_rises[lane]);
            least = MIN(least, distances[lane]);
        }
    }
}
SIMD_PROCEDURE(run_lanes,
               (const EditPattern *pattern, const EditText *texts, size_t count, uint32_t bound, uint32_t *distances),
               (pattern, texts, count, bound, distances))

void edit_pattern_distances(const EditPattern *pattern, const EditText *texts, size_t count, uint32_t bound,
                            uint32_t *distances) {
    ASSERT(count <= EDIT_LANES);
    if (count >= MIN_LANES && texts[0].length) {
        run_lanes(pattern, texts, count, bound, distances);
        return;
    }
    for (size_t at = 0; at < count; at++) {
        distances[at] = edit_pattern_distance(pattern, texts[at], bound);
    }
}

/* ---- Long patterns ---- */

/* Turns the steps across the row above the pattern into those across its last row. */
static void sweep_strip(const EditPattern *pattern, EditText text, int8_t *steps) {
    Column column = {.down = ALL_RISE};
    uint32_t last = pattern->length - 1;
    for (size_t at = 0; at < text.length; at++) {
        Steps top = {.rises = steps[at] > 0, .falls = steps[at] < 0};
        column = next_column(column.down, places_of(pattern, edit_text_at(text, at)), top);
        steps[at] = (int8_t)((int)(column.across.rises >> last & 1) - (int)(column.across.falls >> last & 1));
    }
}

/* Takes the rows in strips, each over only the columns that a path within the bound can reach (Ukkonen, 1985). Cells
 * outside those are taken to rise, which can only overstate them. */
static uint32_t banded_distance(EditText rows, EditText columns, uint32_t bound, EditPattern *pattern, int8_t *steps) {
    uint32_t excess = columns.length - rows.length, margin = (bound - excess) / 2;
    uint32_t start = 0, corner = 0; /* a strip's first column, and the cell at its top left */
    uint32_t on_diagonal = excess;
    memset(steps, 1, columns.length);
    for (uint32_t top = 0; top < rows.length && on_diagonal <= bound; top += EDIT_PATTERN_LENGTH) {
        if (cancel_is_requested(pattern->cancel)) {
            return 0;
        }
        for (; start + margin < top; start++) {
            corner += steps[start];
        }
        uint32_t bottom = MIN(top + EDIT_PATTERN_LENGTH, rows.length);
        uint32_t end = MIN(bottom + excess + margin, columns.length);
        edit_pattern_set(pattern, slice(rows, top, bottom));
        sweep_strip(pattern, slice(columns, start, end), steps + start);
        corner += bottom - top;
        on_diagonal = corner;
        for (uint32_t at = start; at < bottom + excess; at++) {
            on_diagonal += steps[at];
        }
    }
    return on_diagonal;
}

static void drop_common_ends(EditText *shorter, EditText *longer) {
    uint32_t start = 0, end = shorter->length, excess = longer->length - shorter->length;
    while (start < end && edit_text_at(*shorter, start) == edit_text_at(*longer, start)) {
        start++;
    }
    while (start < end && edit_text_at(*shorter, end - 1) == edit_text_at(*longer, end - 1 + excess)) {
        end--;
    }
    *shorter = slice(*shorter, start, end);
    *longer = slice(*longer, start, end + excess);
}

uint32_t edit_distance_between(EditText a, EditText b, uint32_t bound, EditPattern *pattern, int8_t *room) {
    EditText shorter = a.length <= b.length ? a : b, longer = a.length <= b.length ? b : a;
    uint32_t excess = longer.length - shorter.length;
    if (excess > bound) {
        return excess;
    }
    drop_common_ends(&shorter, &longer);
    if (!shorter.length) {
        return excess;
    }
    if (shorter.length <= EDIT_PATTERN_LENGTH) {
        edit_pattern_set(pattern, shorter);
        return edit_pattern_distance(pattern, longer, bound);
    }
    /* Similar strings need only a narrow band, and one that is too narrow is soon given up. */
    bound = MIN(bound, longer.length);
    for (uint64_t width = EDIT_PATTERN_LENGTH;; width *= 4) {
        uint32_t tried = excess + 4 * width > bound ? bound : (uint32_t)(excess + width);
        uint32_t distance = banded_distance(shorter, longer, tried, pattern, room);
        if (distance <= tried || tried == bound) {
            return distance;
        }
    }
}
