/* coordinates.c: centers, scales and bounds on errors.
 *
 * Below, a and b are a left and a right array over their divisors, c is the center and s the scale. The search asks for
 * sign * sum <= T. A right row's coordinates are r = (b - c) * s, and for a distance l = (a - c) * s.
 *
 *     product            a . b = a . c + |a| * (a / |a| . r) / s
 *     squared distance   |l - r|^2 = |l|^2 + |r|^2 - 2 * l . r, which takes half the instructions of differences
 *
 * A sum of n terms, in any order, is off by at most about n units of rounding times the sum of the terms' sizes. For a
 * product that is at most the product of the norms, so each bound splits into a part for the cut and one for the bias.
 * Every bound here is about twice what that argument needs. */
#include "exec/join/search/vectors/coordinates.h"

#include "base/hash.h"
#include "base/os/simd.h"
#include "exec/join/search/vectors/limits.h"
#include "function/vector/items.h"

#include <math.h>

enum { SAMPLE_ROWS = 9, MAX_SIZE = 1 << 18, PARTIAL_SUMS = 16 };

/* No sum of MAX_SIZE products of such numbers overflows a float; nor a double, even over a divisor this small. */
#define LARGEST_FOR_FLOATS 0x1p50
#define LARGEST_FOR_DOUBLES 0x1p300

/* ---- Arithmetic on one array ---- */

/* Several partial sums let the compiler use SIMD lanes, and the bounds hold for any order. */
static ALWAYS_INLINE double dot_body(const double *x, const double *y, size_t size) {
    double parts[PARTIAL_SUMS] = {0}, sum = 0;
    size_t at = 0;
    for (; at + PARTIAL_SUMS <= size; at += PARTIAL_SUMS) {
        for (size_t part = 0; part < PARTIAL_SUMS; part++) {
            parts[part] += x[at + part] * y[at + part];
        }
    }
    for (size_t part = 0; at > 0 && part < PARTIAL_SUMS; part++) {
        sum += parts[part];
    }
    for (; at < size; at++) {
        sum += x[at] * y[at];
    }
    return sum;
}
SIMD_FUNCTION(double, dot, (const double *x, const double *y, size_t size), (x, y, size))

/* Not too small even if the squares underflow. */
static double norm_of(const double *x, size_t size) { return sqrt(dot(x, x, size)) + 0x1p-500; }

static ALWAYS_INLINE void move_to_center_body(const CoordinateSystem *system, double *restrict x) {
    const double *center = system->center;
    double scale = system->scale;
    for (size_t at = 0, size = system->size; at < size; at++) {
        x[at] = (x[at] - center[at]) * scale;
    }
}
SIMD_PROCEDURE(move_to_center, (const CoordinateSystem *system, double *restrict x), (system, x))

static void store(const CoordinateSystem *system, const double *x, double factor, size_t width, float *place) {
    for (size_t at = 0; at < system->size; at++) {
        place[(at + 1) * width] = (float)(x[at] * factor);
    }
}

/* ---- Reading a row ---- */

static bool has_float_steps(const FoldShape *shape) {
    return shape->difference_type == TYPE_FLOAT || shape->term_type == TYPE_FLOAT || shape->sum_type == TYPE_FLOAT;
}

/* The operand as a divisor, or NaN unless it is positive and safe to compute with. */
static double divisor_of(const VectorSearch *search, size_t side, const Batch *operands, uint32_t row) {
    double operand = VECTOR_AT(double, operands->columns[VECTOR_DIVISOR_OPERAND], row);
    double largest = search->divides_by_floats ? LARGEST_FOR_FLOATS : LARGEST_FOR_DOUBLES;
    if (!(operand >= 1 / largest && operand <= largest)) {
        return NAN;
    }
    return search->divisors[side] == DIVISOR_ROOT ? sqrt(operand) : operand;
}

/* Sets `x` to the row's array over its divisor, which it returns. NaN if the row has no coordinates. */
static double read_row(const CoordinateSystem *system, size_t side, const Batch *operands, uint32_t row, double *x) {
    const Vector *arrays = operands->columns[VECTOR_ARRAY_OPERAND];
    ListEntry list = VECTOR_AT(ListEntry, arrays, row);
    if (list.size != system->size || list.size == 0 || items_have_null(arrays->children[0], list)) {
        return NAN;
    }
    items_to_doubles(arrays->children[0], list, x);
    if (!items_are_within(x, list.size, system->largest_item)) {
        return NAN;
    }
    VectorDivisor kind = system->search->divisors[side];
    if (kind == DIVISOR_NONE) {
        return 1;
    }
    double divisor =
        kind == DIVISOR_NORM ? sqrt(dot(x, x, list.size)) : divisor_of(system->search, side, operands, row);
    if (!(divisor > 0)) {
        return NAN;
    }
    double reciprocal = 1 / divisor;
    for (size_t at = 0; at < list.size; at++) {
        x[at] *= reciprocal;
    }
    return divisor;
}

/* ---- Choosing the system ---- */

/* The size of most of the arrays, if most have one size (Boyer and Moore's vote). */
static uint32_t usual_size(const Vector *arrays, Selection rows) {
    uint32_t size = 0, lead = 0;
    for (uint32_t at = 0; at < rows.count; at++) {
        uint32_t own = VECTOR_AT(ListEntry, arrays, selection_at(rows, at)).size;
        if (own > 0) {
            size = lead == 0 ? own : size;
            lead = own == size ? lead + 1 : lead - 1;
        }
    }
    return size;
}

/* It sorts the few `values`. */
static double median_of(double *values, size_t count) {
    for (size_t end = 1; end < count; end++) {
        for (size_t at = end; at > 0; at--) {
            double lower = MIN(values[at - 1], values[at]), higher = MAX(values[at - 1], values[at]);
            values[at - 1] = lower;
            values[at] = higher;
        }
    }
    return values[count / 2];
}

/* Medians, so that an outlier moves neither. */
static void choose_center_and_scale(CoordinateSystem *system, const double *samples, size_t count) {
    double spreads[SAMPLE_ROWS] = {0};
    for (size_t at = 0; at < system->size; at++) {
        double values[SAMPLE_ROWS];
        for (size_t sample = 0; sample < count; sample++) {
            values[sample] = samples[sample * system->size + at];
        }
        system->center[at] = median_of(values, count);
        for (size_t sample = 0; sample < count; sample++) {
            double gap = fabs(samples[sample * system->size + at] - system->center[at]);
            spreads[sample] = MAX(spreads[sample], gap);
        }
    }
    double spread = median_of(spreads, count);
    spread = spread > 0 ? spread : spreads[count - 1];
    system->scale = spread > 0 ? 1 / fmin(fmax(spread, 0x1p-400), 0x1p400) : 1;
    system->center_norm = norm_of(system->center, system->size);
}

static bool take_sample(Arena *arena, const Batch *operands, Selection rows, CoordinateSystem *system, Error *err) {
    system->center = ARENA_ARRAY(arena, double, system->size);
    double *samples = arena_try(arena, (size_t)SAMPLE_ROWS * system->size, sizeof(double), err);
    if (!samples) {
        return false;
    }
    size_t count = 0;
    for (uint32_t tried = 0; tried < MIN(rows.count, 4 * SAMPLE_ROWS) && count < SAMPLE_ROWS; tried++) {
        uint32_t row = selection_at(rows, hash_integer(tried) % rows.count);
        double *sample = samples + count * system->size;
        count += !isnan(read_row(system, 1, operands, row, sample)) &&
                 items_are_within(sample, system->size, LARGEST_FOR_DOUBLES);
    }
    if (count > 0) {
        choose_center_and_scale(system, samples, count);
    }
    return true;
}

static double least_right_divisor(const VectorSearch *search, const Batch *operands, Selection rows) {
    if (search->divisors[1] == DIVISOR_NONE || search->divisors[1] == DIVISOR_NORM) {
        return search->divisors[1] == DIVISOR_NONE ? 1 : 0x1p-149; /* the least float */
    }
    double least = LARGEST_FOR_DOUBLES;
    for (uint32_t at = 0; at < rows.count; at++) {
        least = fmin(least, divisor_of(search, 1, operands, selection_at(rows, at)));
    }
    return least;
}

static ScreenTerm screen_term(const VectorSearch *search, uint32_t size) {
    if (search->shape.term == TERM_ABSOLUTE_DIFFERENCE) {
        return search->sign > 0 ? SCREEN_GAP : SCREEN_NEGATIVE_GAP;
    }
    bool is_small_distance = search->shape.term == TERM_SQUARED_DIFFERENCE && search->sign > 0;
    return is_small_distance && size <= COORDINATES_FEW ? SCREEN_SQUARE : SCREEN_PRODUCT;
}

bool coordinates_choose(Arena *arena, const VectorSearch *search, const Batch *operands, Selection rows,
                        CoordinateSystem *system, Error *err) {
    const FoldShape *shape = &search->shape;
    uint32_t size = usual_size(operands->columns[VECTOR_ARRAY_OPERAND], rows);
    size = size >= shape->least_size && size <= MIN(shape->most_size, MAX_SIZE) ? size : 0;
    bool has_floats = has_float_steps(shape);
    double roundings = size + 16.0; /* one for each term, and some for what goes before and after */
    *system = (CoordinateSystem){
        .search = search,
        .term = screen_term(search, size),
        .size = size,
        .scale = 1,
        .largest_item = fmin(fold_largest_item(shape, size), has_floats ? LARGEST_FOR_FLOATS : LARGEST_FOR_DOUBLES),
        .least_divisor = least_right_divisor(search, operands, rows),
        .sum_error = roundings * (shape->sum_type == TYPE_FLOAT ? 0x1p-23 : 0x1p-50) + (has_floats ? 0x1p-21 : 0),
        .sum_underflow = roundings * (has_floats ? 0x1p-148 : 0x1p-1020),
        .screen_error = roundings * 0x1p-23};
    return take_sample(arena, operands, rows, system, err);
}

/* ---- Biases and cuts ---- */

bool coordinates_of_right(const CoordinateSystem *system, const Batch *operands, uint32_t row, double *work,
                          float *place) {
    if (isnan(read_row(system, 1, operands, row, work))) {
        return false;
    }
    move_to_center(system, work);
    double norm = norm_of(work, system->size), bias = 0;
    if (!(norm <= LARGEST_FOR_FLOATS)) {
        return false;
    }
    if (system->search->shape.term == TERM_PRODUCT) {
        bias = -(system->sum_error + system->screen_error) * norm;
    } else if (system->term == SCREEN_PRODUCT) {
        bias = (system->search->sign - system->screen_error) * norm * norm;
    }
    place[0] = (float)bias;
    store(system, work, 1, PANEL_ROWS, place);
    return true;
}

/* These two store the coordinates and return the cut, or return NaN. */

static double place_for_product(const CoordinateSystem *system, double limit, double *a, float *place) {
    double norm = norm_of(a, system->size), sign = system->search->sign;
    if (!(norm <= LARGEST_FOR_DOUBLES)) {
        return NAN;
    }
    store(system, a, sign / norm, GROUP_ROWS, place);
    double beyond_center = limits_loosen((limit - sign * dot(a, system->center, system->size)) / norm, 0x1p-48);
    return (beyond_center + 2 * system->sum_error * system->center_norm) * system->scale;
}

static double place_for_distance(const CoordinateSystem *system, double limit, double *a, float *place) {
    move_to_center(system, a);
    double norm = norm_of(a, system->size), sign = system->search->sign;
    if (!(norm <= LARGEST_FOR_FLOATS)) {
        return NAN;
    }
    store(system, a, system->term == SCREEN_PRODUCT ? -2 * sign : 1, GROUP_ROWS, place);
    limit = limits_loosen(limit, system->sum_error) * system->scale;
    if (system->term == SCREEN_PRODUCT) {
        return limits_loosen(limit * system->scale, 0x1p-48) - (sign - system->screen_error) * norm * norm;
    }
    /* Rounding to floats moves each of the two points by a share of its norm, and the norms differ by the distance. */
    double drift = 0x1p-22 * norm;
    if (system->term == SCREEN_SQUARE) {
        double radius = sqrt(fmax(limit * system->scale, 0)) + drift;
        return radius * radius * (1 + system->screen_error);
    }
    return limits_loosen(limits_loosen(limit, 0x1p-22) + drift * sqrt(system->size), system->screen_error);
}

bool coordinates_of_left(const CoordinateSystem *system, const Batch *operands, uint32_t row, double *work,
                         float *place) {
    const VectorSearch *search = system->search;
    double limit = VECTOR_AT(double, operands->columns[operands->column_count - 1], row);
    double least_divisors = read_row(system, 0, operands, row, work) * system->least_divisor;
    if (isnan(limit) || isnan(least_divisors)) {
        return false;
    }
    limit = limits_on_quotient(search, limit);
    double for_padding = limit > 0 && search->padding > 0 ? limit * search->padding : 0;
    limit += 2 * (for_padding + system->sum_underflow) / least_divisors;
    double cut =
        (search->shape.term == TERM_PRODUCT ? place_for_product : place_for_distance)(system, limit, work, place);
    if (isnan(cut)) {
        return false;
    }
    /* No score is as large as the clamp, and the screen's underflows lose less than the last term. */
    place[0] = (float)(limits_loosen(fmin(fmax(cut, -0x1p120), 0x1p120), 0x1p-22) + 0x1p-80);
    return true;
}
