/* edit_distance_index.c: the right strings whose edit distance from a left one lies in its window.
 *
 * A string must pass four tests, each dearer than the last:
 *
 *     length      only the classes with a window are looked at (size_classes.h)
 *     segments    for a few edits in a large class (edit_distance_segments.h)
 *     letters     an edit takes at most one letter from a string and adds at most one, wherever they stand
 *     distance    computed for several strings at once */
#include "base/os/simd.h"
#include "exec/join/search/sets/size_classes.h"
#include "exec/join/search/text/edit_distance_segments.h"
#include "value/utf8.h"

#include <stdlib.h>

enum { LETTER_GROUPS = 32, PIECE_ROWS = 512 };

/* How many letters of each group a string has, up to 255. */
typedef struct LetterCounts {
    uint8_t of_group[LETTER_GROUPS];
} LetterCounts;

typedef struct DistanceIndex {
    SizeClasses classes;
    /* By position. A signature has a bit for each letter, another for its second use, and so on. */
    EditText *texts;
    uint64_t *signatures;
    LetterCounts *counts;
    SegmentTable *segments; /* of each class */
} DistanceIndex;

static uint64_t count_letters(EditText text, LetterCounts *counts) {
    enum { BITS = 64, STEP = 37 }; /* which puts a lower-case letter's second use on a bit that no first use has */
    uint8_t uses[BITS] = {0};
    uint64_t signature = 0;
    for (size_t at = 0; at < text.length; at++) {
        uint32_t symbol = edit_text_at(text, at);
        uint32_t letter = symbol < EDIT_NARROW_SYMBOLS ? symbol % BITS : (symbol * 0x9e3779b1U) >> 26;
        signature |= (uint64_t)1 << (letter + uses[letter] * STEP) % BITS;
        uses[letter] += uses[letter] < UINT8_MAX;
    }
    for (size_t group = 0; group < LETTER_GROUPS; group++) {
        counts->of_group[group] = MIN(uses[group] + uses[group + LETTER_GROUPS], UINT8_MAX);
    }
    return signature;
}

static Window distance_limits(uint32_t a, uint32_t b) {
    return (Window){.low = a > b ? a - b : b - a, .high = MAX(a, b)};
}

/* ---- Building ---- */

static bool read_texts(const IndexRequest *request, DistanceIndex *index, Error *err) {
    uint32_t count = index->classes.row_count;
    if (!(index->texts = arena_try(request->arena, count, sizeof(EditText), err)) ||
        !(index->signatures = arena_try(request->arena, count, sizeof(uint64_t), err)) ||
        !(index->counts = arena_try(request->arena, count, sizeof(LetterCounts), err))) {
        return false;
    }
    for (uint32_t at = 0; at < count; at++) {
        Str text = vector_str_at(request->operands.columns[0], index->classes.rows[at]);
        index->texts[at] = edit_text_of_ascii(text);
        if (!utf8_is_ascii(text)) {
            uint32_t *room = arena_try(request->arena, utf8_length(text), sizeof(uint32_t), err);
            if (!room) {
                return false;
            }
            index->texts[at] = edit_text_decode(text, room);
        }
        index->signatures[at] = count_letters(index->texts[at], &index->counts[at]);
        if (at % BATCH_ROWS == 0 && !cancel_check(request->cancel, err)) {
            return false;
        }
    }
    return true;
}

/* A longer left string may be allowed more edits, by a limit that is a share of its length. */
static uint32_t expected_edits(const SizeClasses *classes, uint32_t size_class) {
    uint32_t edits = 0;
    for (uint32_t growth = 0; growth <= SEGMENTS_MAX_EDITS && edits <= SEGMENTS_MAX_EDITS; growth++) {
        Window window = size_classes_guess(classes, size_class, classes->sizes[size_class] + growth);
        if (window_is_empty(window)) {
            break;
        }
        edits = MAX(edits, window.high);
    }
    return edits;
}

static bool build_segments(const IndexRequest *request, DistanceIndex *index, Error *err) {
    const SizeClasses *classes = &index->classes;
    bool is_guessed = classes->formula->values[READS_LEFT].count > 0;
    index->segments = ARENA_ARRAY(request->arena, SegmentTable, classes->count);
    for (uint32_t at = 0; at < classes->count; at++) {
        uint32_t start = classes->starts[at], count = classes->starts[at + 1] - start;
        if (!cancel_check(request->cancel, err) ||
            (count >= SEGMENTS_MIN_TEXTS &&
             !segment_table_build(request->arena, index->texts + start, count, expected_edits(classes, at), is_guessed,
                                  &index->segments[at], err))) {
            return false;
        }
    }
    return true;
}

static const void *build(const IndexRequest *request, Error *err) {
    const Vector *strings = request->operands.columns[0];
    DistanceIndex *index = ARENA_NEW(request->arena, DistanceIndex);
    Arena *scratch = arena_child(request->arena);
    uint32_t *lengths = arena_try(scratch, strings->count, sizeof(uint32_t), err);
    for (uint32_t row = 0; lengths && row < strings->count; row++) {
        lengths[row] = (uint32_t)utf8_length(vector_str_at(strings, row));
    }
    bool is_sorted = lengths && size_classes_build(request, lengths, distance_limits, &index->classes, err);
    arena_free(scratch);
    return is_sorted && read_texts(request, index, err) && build_segments(request, index, err) ? index : NULL;
}

static double cost(const void *built) {
    enum { ROW_NANOSECONDS = 150, LOOKUPS_NANOSECONDS = 100 };
    const DistanceIndex *index = built;
    double total = ROW_NANOSECONDS;
    for (uint32_t at = 0; at < index->classes.count; at++) {
        uint32_t rows = index->classes.starts[at + 1] - index->classes.starts[at];
        total += index->segments[at].segment_count ? LOOKUPS_NANOSECONDS + rows / 16.0 : rows;
    }
    return total;
}

/* ---- Searching ---- */

typedef struct DistanceCursor {
    const DistanceIndex *index;
    WindowFinder *windows;
    IndexProbe probe;
    uint32_t *symbols; /* room for a left string's */
    int8_t *room;      /* for edit_distance_between */
    uint64_t *is_seen; /* by position. All clear between classes */

    /* The left row. */
    EditText text;
    uint64_t signature;
    LetterCounts counts;
    EditPattern pattern;
    uint32_t *found, found_count;

    /* The class, and those of its positions that wait to have their distances computed. */
    Window window;
    uint32_t most_lost, most_gained; /* letters, on the way from the left string to a right one */
    uint32_t waiting[PIECE_ROWS + EDIT_LANES], waiting_count;
} DistanceCursor;

static void *open_cursor(const void *built, Arena *arena, Error *err) {
    const DistanceIndex *index = built;
    DistanceCursor *cursor = ARENA_NEW(arena, DistanceCursor);
    cursor->index = index;
    cursor->is_seen = ARENA_ARRAY(arena, uint64_t, bitmap_words(index->classes.row_count));
    cursor->windows = window_finder_new(&index->classes, arena, err);
    return cursor->windows ? cursor : NULL;
}

static bool start(void *opened, const IndexProbe *probe, Error *err) {
    DistanceCursor *cursor = opened;
    const SizeClasses *classes = &cursor->index->classes;
    const StringView *views = probe->operands.columns[0]->values;
    uint32_t longest = 0, longest_right = classes->count ? classes->sizes[classes->count - 1] : 0;
    for (uint32_t row = 0; row < probe->operands.rows; row++) {
        longest = MAX(longest, views[row].size);
    }
    cursor->probe = *probe;
    window_finder_start(cursor->windows, probe);
    cursor->symbols = arena_try(probe->scratch, longest, sizeof(uint32_t), err);
    cursor->room = cursor->symbols ? arena_try(probe->scratch, MAX(longest, longest_right), 1, err) : NULL;
    return cursor->room;
}

/* Writes those of `count` positions whose letters are near enough. They are `first` plus each of `offsets`, or if that
 * is NULL the positions from `first` on. */
static ALWAYS_INLINE uint32_t keep_alike_body(const DistanceCursor *cursor, uint32_t first, const uint32_t *offsets,
                                              uint32_t count, uint32_t *restrict kept) {
    const uint64_t *signatures = cursor->index->signatures, signature = cursor->signature;
    uint32_t most_lost = cursor->most_lost, most_gained = cursor->most_gained, passed = 0, alike = 0;
#pragma GCC unroll 4
    for (uint32_t at = 0; at < count; at++) {
        uint32_t position = first + (offsets ? offsets[at] : at);
        kept[passed] = position;
        passed += ((uint32_t)__builtin_popcountll(signature & ~signatures[position]) <= most_lost) &
                  ((uint32_t)__builtin_popcountll(signatures[position] & ~signature) <= most_gained);
    }
    for (uint32_t at = 0; at < passed; at++) {
        const LetterCounts *counts = &cursor->index->counts[kept[at]];
        int changes = 0;
        for (size_t group = 0; group < LETTER_GROUPS; group++) {
            changes += abs(counts->of_group[group] - cursor->counts.of_group[group]);
        }
        kept[alike] = kept[at];
        alike += (uint32_t)changes <= most_lost + most_gained;
    }
    return alike;
}
SIMD_FUNCTION(uint32_t, keep_alike,
              (const DistanceCursor *cursor, uint32_t first, const uint32_t *offsets, uint32_t count, uint32_t *kept),
              (cursor, first, offsets, count, kept))

static bool has_enough(const DistanceCursor *cursor) { return cursor->found_count >= cursor->probe.limit; }

/* Computes distances until fewer than `batch` positions are waiting. */
static void test_waiting(DistanceCursor *cursor, uint32_t batch) {
    const DistanceIndex *index = cursor->index;
    while (cursor->waiting_count >= batch && !has_enough(cursor)) {
        uint32_t count = MIN(cursor->waiting_count, EDIT_LANES), distances[EDIT_LANES];
        cursor->waiting_count -= count;
        const uint32_t *positions = cursor->waiting + cursor->waiting_count;
        EditText texts[EDIT_LANES];
        for (uint32_t at = 0; at < count; at++) {
            texts[at] = index->texts[positions[at]];
        }
        if (cursor->text.length <= EDIT_PATTERN_LENGTH) {
            edit_pattern_distances(&cursor->pattern, texts, count, cursor->window.high, distances);
        }
        for (uint32_t at = 0; at < count; at++) {
            if (cursor->text.length > EDIT_PATTERN_LENGTH) {
                distances[at] =
                    edit_distance_between(cursor->text, texts[at], cursor->window.high, &cursor->pattern, cursor->room);
            }
            bool holds = window_holds(cursor->window, distances[at]);
            cursor->found[cursor->found_count] = index->classes.rows[positions[at]];
            cursor->found_count += holds;
            *cursor->probe.rejected += !holds;
        }
    }
}

/* Takes positions as keep_alike does. Those from lists may have come before, and are marked so as to be taken once. */
static void test_positions(DistanceCursor *cursor, uint32_t first, const uint32_t *offsets, uint32_t count) {
    for (uint32_t done = 0; done < count && !has_enough(cursor); done += PIECE_ROWS) {
        uint32_t piece = MIN(PIECE_ROWS, count - done), *kept = cursor->waiting + cursor->waiting_count;
        uint32_t alike = offsets ? keep_alike(cursor, first, offsets + done, piece, kept)
                                 : keep_alike(cursor, first + done, NULL, piece, kept);
        *cursor->probe.rejected += piece - alike;
        cursor->waiting_count += offsets ? 0 : alike;
        for (uint32_t at = 0; offsets && at < alike; at++) {
            if (!bitmap_get(cursor->is_seen, kept[at])) {
                bitmap_set(cursor->is_seen, kept[at]);
                cursor->waiting[cursor->waiting_count++] = kept[at];
            }
        }
        test_waiting(cursor, EDIT_LANES);
    }
}

static void search_class(DistanceCursor *cursor, uint32_t size_class, Window window) {
    const SizeClasses *classes = &cursor->index->classes;
    uint32_t first = classes->starts[size_class], count = classes->starts[size_class + 1] - first;
    uint32_t length = classes->sizes[size_class];
    Window limits = distance_limits(cursor->text.length, length);
    if (window.low == limits.low && window.high == limits.high) {
        count = MIN(count, cursor->probe.limit);
        memcpy(cursor->found + cursor->found_count, classes->rows + first, count * sizeof(uint32_t));
        cursor->found_count += count;
        return;
    }
    cursor->window = window;
    cursor->most_lost = window.high - (length > cursor->text.length ? limits.low : 0);
    cursor->most_gained = window.high - (length < cursor->text.length ? limits.low : 0);
    cursor->waiting_count = 0;

    SegmentList lists[SEGMENTS_MAX_LISTS];
    size_t list_count = segment_table_find(&cursor->index->segments[size_class], cursor->text, window.high, lists);
    if (list_count == SIZE_MAX) {
        test_positions(cursor, first, NULL, count);
    } else {
        for (size_t at = 0; at < list_count; at++) {
            test_positions(cursor, first, lists[at].members, lists[at].count);
        }
        for (const SegmentList *list = lists; list < lists + list_count; list++) {
            for (uint32_t at = 0; at < list->count; at++) {
                cursor->is_seen[(first + list->members[at]) / 64] = 0;
            }
        }
    }
    test_waiting(cursor, 1);
}

static uint32_t find(void *opened, uint32_t row, uint32_t *found) {
    DistanceCursor *cursor = opened;
    Str text = vector_str_at(cursor->probe.operands.columns[0], row);
    cursor->text = utf8_is_ascii(text) ? edit_text_of_ascii(text) : edit_text_decode(text, cursor->symbols);
    Windows windows = window_finder_find(cursor->windows, row, cursor->text.length);
    if (windows.first == windows.end) {
        return 0;
    }
    cursor->signature = count_letters(cursor->text, &cursor->counts);
    if (cursor->text.length <= EDIT_PATTERN_LENGTH) {
        edit_pattern_set(&cursor->pattern, cursor->text);
    }
    cursor->found = found;
    cursor->found_count = 0;
    for (uint32_t at = windows.first; at < windows.end && !has_enough(cursor); at++) {
        if (!window_is_empty(windows.of_class[at])) {
            search_class(cursor, at, windows.of_class[at]);
        }
    }
    return MIN(cursor->found_count, cursor->probe.limit);
}

const IndexKind edit_distance_index = {.build = build, .cost = cost, .open = open_cursor, .start = start, .find = find};
