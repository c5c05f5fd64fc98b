/* edit_distance_segments.c: a hash table for each segment, which keeps no keys: a wrong member is only a candidate. */
#include "exec/join/search/text/edit_distance_segments.h"

#include "base/hash.h"

/* What a lookup costs, and a member of a list, in strings that a scan passes in that time. */
enum { LOOKUP_COST = 24, MEMBER_COST = 4 };
enum { MIN_SEGMENT_LENGTH = 2, AMPLE_SEGMENT_LENGTH = 4 };

static ALWAYS_INLINE size_t bucket_of(const SegmentTable *table, uint32_t segment, EditText text, size_t start) {
    uint64_t hash = 0;
    for (size_t at = start; at < start + table->cuts[segment + 1] - table->cuts[segment]; at++) {
        hash = hash * 257 + edit_text_at(text, at);
    }
    return (size_t)segment * table->text_count + ((hash_integer(hash) >> 32) * table->text_count >> 32);
}

static bool is_common(const EditText *texts, uint32_t count, uint32_t place) {
    uint32_t at = 1;
    while (at < count && edit_text_at(texts[at], place) == edit_text_at(texts[0], place)) {
        at++;
    }
    return at == count;
}

static void choose_cuts(SegmentTable *table, const EditText *texts, uint32_t edits, bool takes_fewer) {
    uint32_t start = 0, end = table->length;
    while (start < end && is_common(texts, table->text_count, start)) {
        start++;
    }
    while (start < end && is_common(texts, table->text_count, end - 1)) {
        end--;
    }
    uint32_t span = end - start;
    if (edits <= SEGMENTS_MAX_EDITS && edits < span / MIN_SEGMENT_LENGTH) {
        table->segment_count = edits + 1;
    } else if (takes_fewer) {
        table->segment_count = MIN(span / AMPLE_SEGMENT_LENGTH, SEGMENTS_MAX_EDITS) + 1;
    }
    for (uint64_t at = 0; table->segment_count && at <= table->segment_count; at++) {
        table->cuts[at] = start + (uint32_t)(at * span / table->segment_count);
    }
}

bool segment_table_build(Arena *arena, const EditText *texts, uint32_t count, uint32_t edits, bool takes_fewer,
                         SegmentTable *table, Error *err) {
    *table = (SegmentTable){.text_count = count, .length = texts[0].length};
    if (count < UINT32_MAX / (SEGMENTS_MAX_EDITS + 1)) {
        choose_cuts(table, texts, edits, takes_fewer);
    }
    size_t total = (size_t)table->segment_count * count;
    table->starts = arena_try(arena, total + 1, sizeof(uint32_t), err);
    table->members = table->starts ? arena_try(arena, total, sizeof(uint32_t), err) : NULL;
    if (!table->members) {
        return false;
    }
    memset(table->starts, 0, (total + 1) * sizeof(uint32_t));
    for (uint32_t segment = 0; segment < table->segment_count; segment++) {
        for (uint32_t at = 0; at < count; at++) {
            table->starts[bucket_of(table, segment, texts[at], table->cuts[segment])]++;
        }
    }
    /* Each start is first its bucket's end, and moves back as the bucket fills. */
    for (size_t bucket = 0; bucket < total; bucket++) {
        table->starts[bucket + 1] += table->starts[bucket];
    }
    for (uint32_t segment = 0; segment < table->segment_count; segment++) {
        for (uint32_t at = count; at-- > 0;) {
            table->members[--table->starts[bucket_of(table, segment, texts[at], table->cuts[segment])]] = at;
        }
    }
    return true;
}

/* Some segment i is whole with at most i edits before it and `edits` - i after it, which limits how far it has moved.
 */
size_t segment_table_find(const SegmentTable *table, EditText text, uint32_t edits,
                          SegmentList lists[SEGMENTS_MAX_LISTS]) {
    if (edits >= table->segment_count || (edits * edits / 2 + edits + 1) * LOOKUP_COST > table->text_count) {
        return SIZE_MAX;
    }
    int64_t growth = (int64_t)text.length - table->length;
    size_t count = 0, members = 0;
    for (int64_t segment = 0; segment <= edits; segment++) {
        int64_t start = table->cuts[segment], end = table->cuts[segment + 1], later_edits = edits - segment;
        int64_t least = MAX(-segment, growth - later_edits), most = MIN(segment, growth + later_edits);
        for (int64_t shift = MAX(least, -start); shift <= most && end + shift <= text.length; shift++) {
            const uint32_t *bucket = table->starts + bucket_of(table, (uint32_t)segment, text, (size_t)(start + shift));
            lists[count] = (SegmentList){.members = table->members + bucket[0], .count = bucket[1] - bucket[0]};
            members += lists[count++].count;
        }
    }
    return members * MEMBER_COST <= table->text_count ? count : SIZE_MAX;
}
