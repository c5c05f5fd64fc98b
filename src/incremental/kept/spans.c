/* spans.c: breaking up the spans of states that have changed, and combining their groups into new ones. */
#include "incremental/kept/update.h"

#include "base/os/uuid.h"
#include "incremental/kept/kept_notes.h"

#include <math.h>

enum { LEAST_SPAN_CAPACITY = 16 };

static size_t span_capacity(const KeptPart *part) {
    return MAX(LEAST_SPAN_CAPACITY, (size_t)ceil(sqrt((double)part->spans_of_groups.count)));
}

const bool *spans_open(Recomputation *recomputation, const KeptPart *old, bool *is_outdated, GroupedBlocks *blocks) {
    Arena *arena = recomputation->read_snapshot->arena;
    const uint32_t *spans = old->spans_of_groups.items;
    bool *is_open = ARENA_ARRAY(arena, bool, old->spans.count);
    size_t *sizes = ARENA_ARRAY(arena, size_t, old->spans.count);
    for (size_t group = 0; old->spans.count && group < old->spans_of_groups.count; group++) {
        is_open[spans[group]] |= is_outdated[group];
        sizes[spans[group]]++;
    }
    for (size_t span = 0; span < old->spans.count; span++) {
        is_open[span] |= sizes[span] < span_capacity(old) / 2;
        if (!is_open[span] || !old->spans.items[span].is_in_note ||
            kept_notes_read_span(recomputation->notes, arena, old, span, blocks)) {
            continue;
        }
        for (size_t group = 0; group < old->spans_of_groups.count; group++) {
            is_outdated[group] |= spans[group] == span;
        }
    }
    return is_open;
}

/* `states` are those of each span. One stage combines them all, a span in each of its partitions. */
static bool combine(Recomputation *recomputation, const Partials *partials, const StoredRows *states, Span *spans,
                    size_t count, Error *err) {
    Execution execution = recomputation->read_snapshot->execution;
    Arena *scratch = execution.arena = arena_child(recomputation->read_snapshot->arena);
    LIST_OF(StoredRows) sets = {0};
    LIST_OF(Span *) owners = {0};
    for (size_t at = 0; at < count; at++) {
        if (states[at].count) {
            list_push(scratch, &sets, states[at]);
            list_push(scratch, &owners, &spans[at]);
        }
    }
    StoredRows rows = {0};
    bool ok =
        !sets.count || exec_store(&execution, partials_combine(scratch, partials, sets.items, sets.count), &rows, err);
    for (size_t at = 0; ok && at < rows.count; at++) {
        const StoredBlock *stored = rows.items[at];
        list_push(recomputation->kept->counted.arena, &owners.items[block_tag(stored->block).bucket]->combined, stored);
        block_set_keep(recomputation->read_snapshot->arena, stored->set);
        block_set_release(stored->set);
    }
    arena_free(scratch);
    return ok;
}

bool spans_close(Recomputation *recomputation, PartUpdate *update, Error *err) {
    Arena *scratch = recomputation->read_snapshot->arena;
    KeptPart *part = update->next;
    uint32_t *spans = part->spans_of_groups.items;
    size_t loose = 0, first = part->spans.count;
    for (size_t group = 0; group < part->spans_of_groups.count; group++) {
        loose += spans[group] == SPAN_NONE;
    }
    size_t count = (loose + span_capacity(part) - 1) / span_capacity(part);
    for (size_t group = 0, placed = 0; placed < loose; group++) {
        if (spans[group] == SPAN_NONE) {
            spans[group] = (uint32_t)(first + placed++ * count / loose);
        }
    }
    StoredRows *states = ARENA_ARRAY(scratch, StoredRows, count);
    for (const GroupedBlock *block = part->blocks.items; block < part->blocks.items + part->blocks.count; block++) {
        if (spans[block->group] >= first) {
            list_push(scratch, &states[spans[block->group] - first], block->stored);
        }
    }
    for (size_t at = 0; at < count; at++) {
        Span span = {0};
        if (!uuid_random(recomputation->kept->counted.arena, &span.id, err)) {
            return false;
        }
        list_push(recomputation->kept->counted.arena, &part->spans, span);
    }
    return !count || combine(recomputation, update->part->partials, states, &part->spans.items[first], count, err);
}
