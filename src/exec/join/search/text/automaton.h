/* automaton.h: Aho and Corasick's automaton, which finds many keys in one pass over a text.
 *
 * A state is a prefix of some key. After each byte the automaton is in the longest one that the text so far ends with.
 * Two things keep it small:
 *
 *   - A key has states only until no other key shares them, or for its first few bytes if that is more. The rest of
 *     it is compared where the automaton reaches the last of those.
 *   - States are numbered by length. The shortest, which texts spend their time in, have a row of a table with the next
 *     state for each class of byte. The others have only their children, and a failure link.
 *
 * A `step` is a state's number, with STEP_HAS_OUTPUT set if it has an output. */
#pragma once

#include "exec/join/search/text/trie.h"

#define STEP_HAS_OUTPUT (UINT32_C(1) << 31)

typedef struct AutomatonState {
    uint32_t first_child; /* its children end where those of the next state begin */
    uint32_t failure;     /* its longest proper suffix that is a state */
    uint32_t output;      /* the first of a list, or 0 */
} AutomatonState;

/* A key of which the first `depth` bytes have just been read. */
typedef struct AutomatonOutput {
    const char *text;
    uint32_t size, depth;
    uint32_t key;
    uint32_t next; /* one of less depth, or 0 */
} AutomatonOutput;

typedef struct Automaton {
    uint8_t classes[256]; /* the bytes that no state has share a class */
    uint32_t class_count;
    uint32_t table_rows;
    uint32_t *table; /* steps, by state and class */
    AutomatonState *states;
    char *labels; /* each state's last byte */
    AutomatonOutput *outputs;
} Automaton;

/* `trie` runs forwards, and has some keys but no empty one. The result borrows only the bytes of the keys. */
MUST_USE const Automaton *automaton_build(Arena *arena, const Trie *trie, const Cancel *cancel, Error *err);

/* For a state that has no row in the table. */
uint32_t automaton_step_by_links(const Automaton *automaton, uint32_t state, char byte);

static ALWAYS_INLINE uint32_t automaton_step(const Automaton *automaton, uint32_t step, char byte) {
    uint32_t state = step & ~STEP_HAS_OUTPUT;
    if (UNLIKELY(state >= automaton->table_rows)) {
        return automaton_step_by_links(automaton, state, byte);
    }
    return automaton->table[(size_t)state * automaton->class_count + automaton->classes[(uint8_t)byte]];
}
