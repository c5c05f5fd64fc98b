/* Encodes Snappy blocks.
 *
 * Where the next match is looked for depends on the last, through three loads in a row, and whether there is one cannot
 * be predicted. So several fragments are searched in turns, with no branch, and the processor overlaps their steps.
 * A round of steps notes the matches, which are then written out. */
#include "io/compression/snappy.h"

#include "base/text/byte_search.h"
#include "base/text/varint.h"
#include "io/compression/snappy_elements.h"

enum {
    FRAGMENT_SIZE = 1 << 16, /* copies stay within one, so that an offset takes 16 bits */
    SMALLEST_FRAGMENT = 1 << 14,
    LANES = 4,
    TABLE_BITS = 13,
    ROUND_STEPS = 64,
    FEW_MATCHES = 4, /* in a round */
    LONGEST_SKIP = 8 * STRIDE,
    END_MARGIN = 2 * STRIDE, /* no match starts this near to the end, so that whole strides can be read */
};

typedef struct Match {
    uint16_t at;
    uint16_t earlier;
    uint32_t size;
} Match;

/* A fragment that is being encoded. Positions count from `start`. */
typedef struct Lane {
    const uint8_t *start;
    size_t size;
    size_t limit; /* of the positions that are searched */
    size_t at;
    size_t skip; /* how far a step with no match moves: further in data that has none */
    size_t unwritten;
    uint8_t *out;
    Match matches[ROUND_STEPS + 1];
    uint16_t table[1 << TABLE_BITS]; /* the last position of each hash of four bytes */
} Lane;

/* A fragment's elements fit in this, with the strides that are written past them. */
static size_t fragment_bound(size_t size) { return size + size / 6 + END_MARGIN; }

size_t snappy_bound(size_t size) { return VARINT_MAX_SIZE + fragment_bound(size) + (size_t)LANES * END_MARGIN; }

/* ---- Writing elements ---- */

static uint8_t *put_any_literal(uint8_t *out, const uint8_t *from, size_t size) {
    size_t extra = (size > SHORT_LITERAL) + (size > 256); /* the bytes that its size takes */
    *out++ = (uint8_t)((extra ? SHORT_LITERAL - 1 + extra : size - 1) * 4);
    out = mempcpy(out, &(uint16_t){(uint16_t)(size - 1)}, extra);
    return mempcpy(out, from, size);
}

/* It may be empty, and STRIDE bytes can be read. */
static ALWAYS_INLINE uint8_t *put_literal(uint8_t *out, const uint8_t *from, size_t size) {
    if (UNLIKELY(size > STRIDE)) {
        return put_any_literal(out, from, size);
    }
    *out = (uint8_t)((size - 1) * 4);
    move_stride(out + 1, from);
    return out + size + (size > 0);
}

static ALWAYS_INLINE uint8_t *put_copy(uint8_t *out, size_t offset, size_t size) {
    while (UNLIKELY(size > LONGEST_COPY)) {
        size_t part = MIN(size - SHORTEST_COPY, LONGEST_COPY);
        out = (uint8_t *)memcpy(out, &(uint32_t){(uint32_t)(COPY_16 + (part - 1) * 4 + offset * 256)}, 4) + 3;
        size -= part;
    }
    size_t is_short = (size <= LONGEST_COPY_11) & (offset < 1 << 11);
    size_t wide_tag = COPY_16 + (size - 1) * 4, short_tag = COPY_11 + (size - SHORTEST_COPY) * 4 + offset / 256 * 32;
    uint32_t element = (uint32_t)(offset * 256 + wide_tag + ((short_tag - wide_tag) & -is_short));
    return (uint8_t *)memcpy(out, &element, sizeof(element)) + 3 - is_short;
}

/* Writes the matches of a round, which end before `end`. */
static ALWAYS_INLINE void put_matches(Lane *lane, const Match *end) {
    uint8_t *out = lane->out;
    const uint8_t *start = lane->start;
    size_t unwritten = lane->unwritten;
    for (const Match *match = lane->matches; match < end; match++) {
        Match found = *match;
        out = put_literal(out, start + unwritten, found.at - unwritten);
        out = put_copy(out, (size_t)found.at - found.earlier, found.size);
        unwritten = (size_t)found.at + found.size;
    }
    lane->out = out;
    lane->unwritten = unwritten;
    lane->skip = end > lane->matches + FEW_MATCHES ? 1 : MIN(lane->skip + 4, LONGEST_SKIP);
}

/* ---- Finding matches ---- */

static ALWAYS_INLINE size_t slot_of(const uint8_t *at) {
    return (uint32_t)load_64(at) * 0x9e3779b1U >> (32 - TABLE_BITS);
}

/* Up to BYTE_BLOCK_SIZE. */
static ALWAYS_INLINE size_t common_prefix(const uint8_t *a, const uint8_t *b) {
    return (size_t)__builtin_ctz(~byte_blocks_equal((const char *)a, (const char *)b));
}

/* Of a match that is known to fill a block. */
static ALWAYS_INLINE size_t long_match_size(const Lane *lane, size_t at, size_t earlier) {
    size_t size = BYTE_BLOCK_SIZE;
    for (size_t more = size; more == BYTE_BLOCK_SIZE && at + size < lane->limit; size += more) {
        more = common_prefix(lane->start + at + size, lane->start + earlier + size);
    }
    return size;
}

/* Looks for a match at `at`, notes it at `*next` if there is one, and gives the position to look at next. */
static ALWAYS_INLINE size_t search_step(Lane *lane, size_t at, Match **next) {
    if (UNLIKELY(at >= lane->limit)) {
        return at;
    }
    const uint8_t *start = lane->start;
    uint16_t *slot = &lane->table[slot_of(start + at)];
    size_t earlier = *slot;
    *slot = (uint16_t)at;
    size_t size = common_prefix(start + at, start + earlier);
    if (UNLIKELY(size == BYTE_BLOCK_SIZE)) {
        size = long_match_size(lane, at, earlier);
    }
    **next = (Match){.at = (uint16_t)at, .earlier = (uint16_t)earlier, .size = (uint32_t)size};
    size_t is_match = size >= SHORTEST_COPY;
    *next += is_match;
    return at + lane->skip + ((size - lane->skip) & -is_match);
}

/* Runs rounds until every lane has reached its end. `count` is a constant, so positions stay in registers. */
static ALWAYS_INLINE void run_rounds(Lane *lanes, size_t count) {
    for (bool goes_on = true; goes_on;) {
        size_t at[LANES];
        Match *next[LANES];
#pragma GCC unroll LANES
        for (size_t lane = 0; lane < count; lane++) {
            at[lane] = lanes[lane].at;
            next[lane] = lanes[lane].matches;
        }
        for (int step = 0; step < ROUND_STEPS; step++) {
#pragma GCC unroll LANES
            for (size_t lane = 0; lane < count; lane++) {
                at[lane] = search_step(&lanes[lane], at[lane], &next[lane]);
            }
        }
#pragma GCC unroll LANES
        for (size_t lane = 0; lane < count; lane++) {
            lanes[lane].at = at[lane];
            put_matches(&lanes[lane], next[lane]);
        }
        goes_on = false;
        for (size_t lane = 0; lane < count; lane++) {
            goes_on |= lanes[lane].at < lanes[lane].limit;
        }
    }
}

static ALWAYS_INLINE void search_lanes_body(Lane *lanes, size_t count) {
    if (count == 1) {
        run_rounds(lanes, 1);
    } else {
        run_rounds(lanes, LANES);
    }
}
SIMD_PROCEDURE(search_lanes, (Lane * lanes, size_t count), (lanes, count))

/* ---- Fragments ---- */

static void start_lane(Lane *lane, const uint8_t *start, size_t size, uint8_t *out) {
    lane->start = start;
    lane->size = size;
    lane->limit = size - MIN(size, END_MARGIN);
    lane->at = 1;
    lane->skip = 1;
    lane->unwritten = 0;
    lane->out = out;
    memset(lane->table, 0, lane->limit ? sizeof(lane->table) : 0);
}

/* Encodes up to LANES fragments. Each is written where it is sure to fit, and then moved up to the one before. */
static uint8_t *encode_fragments(const uint8_t *input, size_t size, uint8_t *out) {
    Lane lanes[LANES];
    uint8_t *rooms[LANES];
    size_t fragment = MAX((size + LANES - 1) / LANES, SMALLEST_FRAGMENT);
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t first = MIN(lane * fragment, size);
        rooms[lane] = out + first + first / 6 + lane * END_MARGIN;
        start_lane(&lanes[lane], input + first, MIN(fragment, size - first), rooms[lane]);
    }
    search_lanes(lanes, size > fragment ? LANES : 1);
    for (size_t number = 0; number < LANES; number++) {
        Lane *lane = &lanes[number];
        size_t written = (size_t)(lane->out - rooms[number]);
        out = (uint8_t *)memmove(out, rooms[number], written) + written;
        if (lane->unwritten < lane->size) {
            out = put_any_literal(out, lane->start + lane->unwritten, lane->size - lane->unwritten);
        }
    }
    return out;
}

size_t snappy_encode(Str input, char *output) {
    ASSERT(input.size <= UINT32_MAX);
    uint8_t *out = varint_put((uint8_t *)output, input.size);
    /* Equal parts, so that the last is not left with fragments too small to match in. */
    size_t parts = input.size / ((size_t)LANES * FRAGMENT_SIZE + 1) + 1;
    size_t part = (input.size + parts - 1) / parts;
    for (size_t done = 0; done < input.size; done += part) {
        out = encode_fragments((const uint8_t *)input.data + done, MIN(input.size - done, part), out);
    }
    return (size_t)(out - (uint8_t *)output);
}
