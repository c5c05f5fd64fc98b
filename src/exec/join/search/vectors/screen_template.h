/* screen_template.h: the body of screen_pairs, which screen.c includes once for each instruction set.
 *
 * The sums of TILE_ROWS left rows with two vectors of right rows stay in registers. Define these first:
 *
 *     NAMED(name)               the name with a suffix for the instruction set
 *     TARGET                    the attribute that enables it
 *     WIDTH, TILE_ROWS          the floats in a vector; a divisor of GROUP_ROWS
 *     MULTIPLY_ADD(a, b, c)     a * b + c, rounded once or twice
 *     LANES_AT_MOST(sums, cut)  a bit for each lane of `sums` that is at most the float `cut` */

#define Floats NAMED(Floats)
#define FloatBits NAMED(FloatBits)
typedef float Floats __attribute__((vector_size(WIDTH * sizeof(float))));
typedef int32_t FloatBits __attribute__((vector_size(WIDTH * sizeof(float))));

static TARGET ALWAYS_INLINE Floats NAMED(add_term)(Floats sum, Floats left, Floats right, ScreenTerm term) {
    Floats gap = right - left;
    switch (term) {
    case SCREEN_PRODUCT: return MULTIPLY_ADD(left, right, sum);
    case SCREEN_SQUARE: return MULTIPLY_ADD(gap, gap, sum);
    case SCREEN_GAP: return sum + (Floats)((FloatBits)gap & INT32_MAX);
    default: return sum - (Floats)((FloatBits)gap & INT32_MAX);
    }
}

/* `left` and `right` are the first rows of the tile, and the second lies `first_lane` rows into its panel. */
static TARGET ALWAYS_INLINE void NAMED(screen_tile)(const ScreenJob *job, const float *left, const float *right,
                                                    uint32_t *masks, size_t first_lane, ScreenTerm term) {
    Floats sums[TILE_ROWS][2];
#pragma GCC unroll 12
    for (size_t row = 0; row < TILE_ROWS; row++) {
        sums[row][0] = ((const Floats *)right)[0];
        sums[row][1] = ((const Floats *)right)[1];
    }
    for (size_t at = 1, size = job->panels.size; at <= size; at++) {
        const Floats *rights = (const Floats *)(right + at * PANEL_ROWS);
#pragma GCC unroll 12
        for (size_t row = 0; row < TILE_ROWS; row++) {
            Floats lefts = left[at * GROUP_ROWS + row] - (Floats){0};
            sums[row][0] = NAMED(add_term)(sums[row][0], lefts, rights[0], term);
            sums[row][1] = NAMED(add_term)(sums[row][1], lefts, rights[1], term);
        }
    }
#pragma GCC unroll 12
    for (size_t row = 0; row < TILE_ROWS; row++) {
        uint32_t low = LANES_AT_MOST(sums[row][0], left[row]), high = LANES_AT_MOST(sums[row][1], left[row]);
        uint32_t *mask = &masks[row * job->stride];
        *mask = (first_lane ? *mask : 0) | (low | high << WIDTH) << first_lane;
    }
}

/* Each panel meets all of the groups while it is in the nearest cache. */
static TARGET ALWAYS_INLINE void NAMED(screen_by)(const ScreenJob *job, ScreenTerm term) {
    for (size_t panel = 0; panel < job->panels.count; panel++) {
        const float *right = screen_block(&job->panels, panel);
        for (size_t row = 0; row < (size_t)job->groups.count * GROUP_ROWS; row += TILE_ROWS) {
            const float *left = screen_block(&job->groups, row / GROUP_ROWS) + row % GROUP_ROWS;
            for (size_t lane = 0; lane < PANEL_ROWS; lane += (size_t)2 * WIDTH) {
                NAMED(screen_tile)(job, left, right + lane, &job->masks[row * job->stride + panel], lane, term);
            }
        }
    }
}

static TARGET void NAMED(screen)(const ScreenJob *job) {
    switch (job->term) {
    case SCREEN_PRODUCT: NAMED(screen_by)(job, SCREEN_PRODUCT); break;
    case SCREEN_SQUARE: NAMED(screen_by)(job, SCREEN_SQUARE); break;
    case SCREEN_GAP: NAMED(screen_by)(job, SCREEN_GAP); break;
    case SCREEN_NEGATIVE_GAP: NAMED(screen_by)(job, SCREEN_NEGATIVE_GAP); break;
    }
}

#undef Floats
#undef FloatBits
#undef NAMED
#undef TARGET
#undef WIDTH
#undef TILE_ROWS
#undef MULTIPLY_ADD
#undef LANES_AT_MOST
