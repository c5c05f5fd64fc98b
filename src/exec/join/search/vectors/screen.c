/* screen.c: packed rows, and the kernel for each instruction set. */
#include "exec/join/search/vectors/screen.h"

#include "base/os/simd.h"

#include <math.h>

#if SIMD_X86
#include <immintrin.h>
#endif

enum { ALIGNMENT = 64 };

void screen_empty_row(const PackedRows *packed, size_t row) {
    float *values = screen_row(packed, row);
    values[0] = NAN;
    for (size_t at = 1; at <= packed->size; at++) {
        values[at * packed->width] = 0;
    }
}

bool screen_allocate(Arena *arena, uint32_t width, uint32_t size, uint32_t rows, PackedRows *packed, Error *err) {
    size_t places = round_up(rows, width);
    char *room = arena_try(arena, places * (size + 1) + ALIGNMENT / sizeof(float), sizeof(float), err);
    if (!room) {
        return false;
    }
    *packed = (PackedRows){.values = (float *)(room + -(uintptr_t)room % ALIGNMENT),
                           .width = width,
                           .size = size,
                           .count = (uint32_t)(places / width)};
    for (size_t row = rows; row < places; row++) {
        screen_empty_row(packed, row);
    }
    return true;
}

#define NAMED(name) name##_portable
#define TARGET
#define WIDTH 4
#define TILE_ROWS 6
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#define LANES_AT_MOST(sums, cut)                                                                                       \
    (((sums)[0] <= (cut)) | ((sums)[1] <= (cut)) << 1 | ((sums)[2] <= (cut)) << 2 | ((sums)[3] <= (cut)) << 3)
#include "exec/join/search/vectors/screen_template.h"

#if SIMD_X86
#define NAMED(name) name##_avx2
#define TARGET TARGET_AVX2
#define WIDTH 8
#define TILE_ROWS 6
#define MULTIPLY_ADD _mm256_fmadd_ps
#define LANES_AT_MOST(sums, cut) _mm256_movemask_ps(_mm256_cmp_ps(sums, _mm256_set1_ps(cut), _CMP_LE_OQ))
#include "exec/join/search/vectors/screen_template.h"

#define NAMED(name) name##_avx512
#define TARGET TARGET_AVX512
#define WIDTH 16
#define TILE_ROWS 12
#define MULTIPLY_ADD _mm512_fmadd_ps
#define LANES_AT_MOST(sums, cut) _mm512_cmp_ps_mask(sums, _mm512_set1_ps(cut), _CMP_LE_OQ)
#include "exec/join/search/vectors/screen_template.h"
#endif

SIMD_KERNELS(screen_kernels, screen_portable, screen_portable, screen_avx2, screen_avx512);

void screen_pairs(const ScreenJob *job) { screen_kernels[simd_level](job); }

double screen_speed(void) {
    static const double speeds[] = {[SIMD_PORTABLE] = 15, [SIMD_NEON] = 15, [SIMD_AVX2] = 40, [SIMD_AVX512] = 80};
    return speeds[simd_level];
}
