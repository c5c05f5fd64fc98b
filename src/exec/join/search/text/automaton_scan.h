/* automaton_scan.h: running an automaton over a batch of texts.
 *
 * Each step waits for a load that the step before it chose. So the texts are laid end to end, a window at a time, and
 * several stretches of the window are run side by side. */
#pragma once

#include "exec/join/search/text/automaton.h"

/* The distinct keys that one text has. */
typedef struct KeySet {
    uint32_t *keys;
    uint32_t count;
    uint8_t *is_member; /* for every key */
} KeySet;

typedef struct AutomatonScan AutomatonScan;

AutomatonScan *automaton_scan_new(Arena *arena, const Automaton *automaton);

/* It borrows the array and the texts until it is started again. */
void automaton_scan_start(AutomatonScan *scan, const Str *texts, uint32_t count);

/* Adds the keys that occur in one of the texts. These are asked for in rising order. */
void automaton_scan_text(AutomatonScan *scan, uint32_t position, KeySet *found);
