/* automaton_scan.c: finds the step after every byte of a window, and then visits those that have outputs. */
#include "exec/join/search/text/automaton_scan.h"

#include "vector/mask.h"

/* A window and its steps fit in the first-level cache. Its lanes lie in different sets of that. */
enum { LANES = 8, LANE_SIZE = 520, WINDOW_SIZE = LANES * LANE_SIZE, WINDOW_WORDS = WINDOW_SIZE / 64 };

/* An offset is a place in all the texts, end to end. */
struct AutomatonScan {
    const Automaton *automaton;
    const Str *texts;
    uint32_t text_count;
    uint32_t text; /* the latest that was asked for */
    size_t text_offset;
    size_t window_offset, window_size;
    uint32_t hit_count, next_hit;
    char window[WINDOW_SIZE];
    uint32_t steps[WINDOW_SIZE];
    uint32_t hits[WINDOW_SIZE]; /* the places in the window whose steps have outputs */
};

AutomatonScan *automaton_scan_new(Arena *arena, const Automaton *automaton) {
    AutomatonScan *scan = arena_allocate(arena, sizeof(AutomatonScan));
    scan->automaton = automaton;
    return scan;
}

void automaton_scan_start(AutomatonScan *scan, const Str *texts, uint32_t count) {
    scan->texts = texts;
    scan->text_count = count;
    scan->text = 0;
    scan->text_offset = scan->window_offset = scan->window_size = 0;
}

static void fill_window(AutomatonScan *scan, size_t offset) {
    size_t size = 0, skipped = offset - scan->text_offset;
    for (uint32_t at = scan->text; at < scan->text_count && size < WINDOW_SIZE; at++) {
        size_t taken = MIN(scan->texts[at].size - skipped, WINDOW_SIZE - size);
        if (taken) {
            /* GCC would make a memcpy of bounded size a string instruction, which is slow to start. */
            memmove(scan->window + size, scan->texts[at].data + skipped, taken);
        }
        size += taken;
        skipped = 0;
    }
    memset(scan->window + size, 0, round_up(size, LANES) - size);
    scan->window_offset = offset;
    scan->window_size = size;
}

/* Every lane starts from the empty state. */
static ALWAYS_INLINE void run_lanes(AutomatonScan *restrict scan, const Automaton *restrict automaton,
                                    size_t lane_size) {
    uint32_t steps[LANES] = {0};
    for (size_t at = 0; at < lane_size; at++) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            steps[lane] = automaton_step(automaton, steps[lane], scan->window[lane * lane_size + at]);
            scan->steps[lane * lane_size + at] = steps[lane];
        }
    }
}

/* Runs a lane again from the step that truly precedes it. The two runs soon meet, and are the same from there on. */
static void mend_lane(AutomatonScan *scan, size_t begin, size_t end, uint32_t step) {
    for (size_t at = begin; at < end; at++) {
        step = automaton_step(scan->automaton, step, scan->window[at]);
        if (step == scan->steps[at]) {
            return;
        }
        scan->steps[at] = step;
    }
}

static ALWAYS_INLINE void flag_outputs_body(const uint32_t *restrict steps, size_t count, uint8_t *restrict flags) {
    for (size_t at = 0; at < count; at++) {
        flags[at] = steps[at] >= STEP_HAS_OUTPUT;
    }
}
SIMD_PROCEDURE(flag_outputs, (const uint32_t *steps, size_t count, uint8_t *flags), (steps, count, flags))

/* `offset` is where the text at hand starts, or else where the window ends. */
static void move_window(AutomatonScan *scan, size_t offset) {
    uint32_t before = offset > scan->text_offset ? scan->steps[scan->window_size - 1] : 0;
    fill_window(scan, offset);
    size_t size = scan->window_size, lane_size = round_up(size, LANES) / LANES;
    if (lane_size == LANE_SIZE) {
        run_lanes(scan, scan->automaton, LANE_SIZE);
    } else {
        run_lanes(scan, scan->automaton, lane_size);
    }
    for (size_t begin = 0; begin < size; begin += lane_size) {
        mend_lane(scan, begin, begin + lane_size, begin ? scan->steps[begin - 1] : before);
    }
    uint8_t flags[WINDOW_SIZE];
    uint64_t mask[WINDOW_WORDS];
    flag_outputs(scan->steps, size, flags);
    mask_from_bytes(mask, flags, size);
    scan->hit_count = mask_to_rows(mask, bitmap_words(size), 0, scan->hits);
    scan->next_hit = 0;
}

/* `step` was reached after `read` bytes of the text. An output that is deeper began in the text before. */
static ALWAYS_INLINE void add_outputs(const Automaton *automaton, uint32_t step, Str text, size_t read, KeySet *found) {
    for (uint32_t next = automaton->states[step & ~STEP_HAS_OUTPUT].output; next;) {
        const AutomatonOutput *output = &automaton->outputs[next];
        size_t rest = output->size - output->depth;
        if (output->depth <= read && !found->is_member[output->key] &&
            (!rest || (rest <= text.size - read && !memcmp(text.data + read, output->text + output->depth, rest)))) {
            found->is_member[output->key] = true;
            found->keys[found->count++] = output->key;
        }
        next = output->next;
    }
}

void automaton_scan_text(AutomatonScan *scan, uint32_t position, KeySet *found) {
    ASSERT(scan->text <= position && position < scan->text_count);
    for (; scan->text < position; scan->text++) {
        scan->text_offset += scan->texts[scan->text].size;
    }
    Str text = scan->texts[position];
    size_t begin = scan->text_offset, end = begin + text.size;
    for (size_t offset = begin; offset < end; offset = scan->window_offset + scan->window_size) {
        if (offset >= scan->window_offset + scan->window_size) {
            move_window(scan, offset);
        }
        for (; scan->next_hit < scan->hit_count; scan->next_hit++) {
            uint32_t hit = scan->hits[scan->next_hit];
            size_t hit_offset = scan->window_offset + hit;
            if (hit_offset >= end) {
                break;
            }
            if (hit_offset >= begin) {
                add_outputs(scan->automaton, scan->steps[hit], text, hit_offset + 1 - begin, found);
            }
        }
    }
}
