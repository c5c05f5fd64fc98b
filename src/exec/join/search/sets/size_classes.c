/* size_classes.c: sorting rows by size, and finding windows by bisection. */
#include "exec/join/search/sets/size_classes.h"

#include "base/hash.h"

#define EMPTY_WINDOW ((Window){.low = 1, .high = 0})

/* ---- Rows ---- */

static double value_at(const Batch *operands, size_t position, uint32_t row) {
    return ((const double *)operands->columns[1 + position]->values)[row];
}

/* Whether a row with a NULL operand might pass with some row of the other side, as in greatest(NULL, b.length). */
static bool may_hold_with_null(const Formula *formula, size_t side, const Batch *operands, uint32_t row) {
    Span values[2][FORMULA_MAX_VALUES], any_count = span_between(0, INT32_MAX);
    for (size_t at = 0; at < formula->values[side].count; at++) {
        bool is_valid = vector_is_valid(operands->columns[1 + at], row);
        values[side][at] = is_valid ? span_of(value_at(operands, at, row)) : SPAN_OF_NULL;
    }
    for (size_t at = 0; at < formula->values[!side].count; at++) {
        double largest = formula->values[!side].items[at]->largest;
        values[!side][at] = (Span){.low = -largest, .high = largest, .may_be_null = true};
    }
    FormulaInput input = {.measure = vector_is_valid(operands->columns[0], row) ? any_count : SPAN_OF_NULL,
                          .sizes = {any_count, any_count},
                          .values = {values[0], values[1]}};
    return formula_may_hold(formula, &input);
}

/* Whether the row can be searched by. If not, it is either marked unsure or can pass with no row. */
static bool admit_row(const Formula *formula, size_t side, const Batch *operands, uint32_t row, uint8_t *unsure) {
    bool has_null = !vector_is_valid(operands->columns[0], row);
    for (size_t at = 0; at < formula->values[side].count; at++) {
        if (!vector_is_valid(operands->columns[1 + at], row)) {
            has_null = true;
        } else if (!(fabs(value_at(operands, at, row)) < formula->values[side].items[at]->largest)) {
            unsure[row] = true;
        }
    }
    if (has_null && !unsure[row]) {
        unsure[row] = may_hold_with_null(formula, side, operands, row);
    }
    return !has_null && !unsure[row];
}

static void find_value_spans(SizeClasses *classes, const Batch *operands) {
    size_t value_count = classes->formula->values[READS_RIGHT].count;
    for (uint32_t size_class = 0; size_class < classes->count; size_class++) {
        for (size_t value = 0; value < value_count; value++) {
            Span span = span_between(INFINITY, -INFINITY);
            for (uint32_t at = classes->starts[size_class]; at < classes->starts[size_class + 1]; at++) {
                span = span_join(span, span_of(value_at(operands, value, classes->rows[at])));
            }
            classes->values[size_class * value_count + value] = span;
        }
    }
}

/* A counting sort. `places` has a zero for each size. */
static bool sort_by_size(Arena *arena, Selection admitted, const uint32_t *sizes, uint32_t *places,
                         SizeClasses *classes, Error *err) {
    for (uint32_t at = 0; at < admitted.count; at++) {
        classes->count += places[sizes[admitted.rows[at]]]++ == 0;
    }
    classes->row_count = admitted.count;
    classes->rows = arena_try(arena, admitted.count, sizeof(uint32_t), err);
    classes->sizes = ARENA_ARRAY(arena, uint32_t, classes->count);
    classes->starts = ARENA_ARRAY(arena, uint32_t, classes->count + 1);
    classes->values = ARENA_ARRAY(arena, Span, classes->count * classes->formula->values[READS_RIGHT].count);
    for (uint32_t size = 0, size_class = 0; size_class < classes->count; size++) {
        if (places[size]) {
            classes->sizes[size_class] = size;
            classes->starts[size_class + 1] = classes->starts[size_class] + places[size];
            places[size] = classes->starts[size_class++];
        }
    }
    for (uint32_t at = 0; classes->rows && at < admitted.count; at++) {
        classes->rows[places[sizes[admitted.rows[at]]]++] = admitted.rows[at];
    }
    return classes->rows;
}

bool size_classes_build(const IndexRequest *request, const uint32_t *sizes, MeasureLimits *limits, SizeClasses *classes,
                        Error *err) {
    *classes = (SizeClasses){.formula = request->search->details, .limits = limits};
    Arena *scratch = arena_child(request->arena);
    uint32_t *rows = arena_try(scratch, request->operands.rows, sizeof(uint32_t), err);
    uint32_t count = 0, largest = 0;
    for (uint32_t row = 0; rows && row < request->operands.rows; row++) {
        if (admit_row(classes->formula, READS_RIGHT, &request->operands, row, request->unsure)) {
            rows[count++] = row;
            largest = MAX(largest, sizes[row]);
        }
    }
    uint32_t *places = rows ? arena_try(scratch, largest + 1, sizeof(uint32_t), err) : NULL;
    if (!places) {
        return false;
    }
    memset(places, 0, (largest + 1) * sizeof(uint32_t));
    if (!sort_by_size(request->arena, (Selection){.rows = rows, .count = count}, sizes, places, classes, err)) {
        return false;
    }
    find_value_spans(classes, &request->operands);
    arena_free(scratch);
    return true;
}

/* ---- Windows ---- */

static bool may_pass(const Formula *formula, FormulaInput *input, uint32_t low, uint32_t high) {
    input->measure = span_between(low, high);
    return formula_may_pass(formula, input);
}

/* Drops the measures at each end of `window` that cannot pass. */
static Window narrowed(const Formula *formula, FormulaInput input, Window window) {
    if (!may_pass(formula, &input, window.low, window.high)) {
        return EMPTY_WINDOW;
    }
    for (uint32_t most = window.high; window.low < most;) {
        uint32_t middle = window.low + (most - window.low) / 2;
        if (may_pass(formula, &input, window.low, middle)) {
            most = middle;
        } else {
            window.low = middle + 1;
        }
    }
    for (uint32_t least = window.low; least < window.high;) {
        uint32_t middle = window.high - (window.high - least) / 2;
        if (may_pass(formula, &input, middle, window.high)) {
            least = middle;
        } else {
            window.high = middle - 1;
        }
    }
    return may_pass(formula, &input, window.low, window.high) ? window : EMPTY_WINDOW;
}

static Window window_of_class(const SizeClasses *classes, uint32_t size_class, uint32_t size, const Span *values) {
    const Formula *formula = classes->formula;
    FormulaInput input = {.sizes = {span_of(size), span_of(classes->sizes[size_class])},
                          .values = {values, classes->values + size_class * formula->values[READS_RIGHT].count}};
    return narrowed(formula, input, classes->limits(size, classes->sizes[size_class]));
}

/* Most left values are the subject's size. */
Window size_classes_guess(const SizeClasses *classes, uint32_t size_class, uint32_t left_size) {
    Span values[FORMULA_MAX_VALUES];
    for (size_t at = 0; at < FORMULA_MAX_VALUES; at++) {
        values[at] = span_of(left_size);
    }
    return window_of_class(classes, size_class, left_size, values);
}

enum { MAX_REMEMBERED_ROWS = 512, MAX_REMEMBERED_WINDOWS = 32768 };

typedef struct Remembered {
    uint32_t size;
    double values[FORMULA_MAX_VALUES];
    uint32_t first, end;
} Remembered;

struct WindowFinder {
    const SizeClasses *classes;
    Batch operands;
    bool is_admitted[BATCH_ROWS];
    uint32_t slot_count;
    bool is_used[MAX_REMEMBERED_ROWS];
    Remembered *slots; /* by the hash of a left row's size and values */
    Window *windows;   /* those of each slot */
};

WindowFinder *window_finder_new(const SizeClasses *classes, Arena *arena, Error *err) {
    WindowFinder *finder = ARENA_NEW(arena, WindowFinder);
    finder->classes = classes;
    finder->slot_count = MIN(MAX_REMEMBERED_ROWS, MAX_REMEMBERED_WINDOWS / (classes->count + 1) + 1);
    finder->slots = arena_allocate(arena, finder->slot_count * sizeof(Remembered));
    finder->windows = arena_try(arena, (size_t)finder->slot_count * classes->count, sizeof(Window), err);
    return finder->windows ? finder : NULL;
}

void window_finder_start(WindowFinder *finder, const IndexProbe *probe) {
    finder->operands = probe->operands;
    for (uint32_t row = 0; row < probe->operands.rows; row++) {
        finder->is_admitted[row] =
            admit_row(finder->classes->formula, READS_LEFT, &probe->operands, row, probe->unsure);
    }
}

static void fill_slot(const SizeClasses *classes, Remembered *slot, Window *windows) {
    const Formula *formula = classes->formula;
    Span values[FORMULA_MAX_VALUES];
    for (size_t at = 0; at < formula->values[READS_LEFT].count; at++) {
        values[at] = span_of(slot->values[at]);
    }
    Window common = {.high = classes->limits(slot->size, classes->sizes[classes->count - 1]).high};
    if (!formula->reads_right) {
        common = narrowed(formula, (FormulaInput){.sizes = {span_of(slot->size)}, .values = {values}}, common);
    }
    slot->first = slot->end = 0;
    for (uint32_t at = 0; at < classes->count; at++) {
        Window window = formula->reads_right ? window_of_class(classes, at, slot->size, values)
                                             : classes->limits(slot->size, classes->sizes[at]);
        windows[at] = (Window){.low = MAX(window.low, common.low), .high = MIN(window.high, common.high)};
        if (!window_is_empty(windows[at])) {
            slot->first = slot->end ? slot->first : at;
            slot->end = at + 1;
        }
    }
}

Windows window_finder_find(WindowFinder *finder, uint32_t row, uint32_t size) {
    const SizeClasses *classes = finder->classes;
    if (!finder->is_admitted[row] || !classes->count) {
        return (Windows){0};
    }
    size_t value_count = classes->formula->values[READS_LEFT].count;
    Remembered wanted = {.size = size};
    uint64_t hash = hash_integer(size);
    for (size_t at = 0; at < value_count; at++) {
        uint64_t bits;
        wanted.values[at] = value_at(&finder->operands, at, row);
        memcpy(&bits, &wanted.values[at], sizeof(bits));
        hash = hash_combine(hash, bits);
    }
    size_t place = (hash >> 32) * finder->slot_count >> 32;
    Remembered *slot = &finder->slots[place];
    Window *windows = finder->windows + place * classes->count;
    bool is_known = finder->is_used[place] && slot->size == size;
    for (size_t at = 0; is_known && at < value_count; at++) {
        is_known = slot->values[at] == wanted.values[at];
    }
    if (!is_known) {
        *slot = wanted;
        fill_slot(classes, slot, windows);
        finder->is_used[place] = true;
    }
    return (Windows){.first = slot->first, .end = slot->end, .of_class = windows};
}
