/* leaders.c: a binary search for the rank's place, and a move of those that it passes. */
#include "exec/sort/leaders.h"

void leaders_admit(uint64_t *leaders, size_t count, uint64_t rank, bool only_different) {
    uint64_t merit = ~rank;
    size_t above = 1;
    for (size_t rest = count; rest > 1; rest -= rest / 2) {
        above += leaders[above - 1 + rest / 2] < merit ? rest / 2 : 0;
    }
    if (!only_different || above == count || leaders[above] != merit) {
        memmove(leaders, leaders + 1, (above - 1) * sizeof(*leaders));
        leaders[above - 1] = merit;
    }
}
