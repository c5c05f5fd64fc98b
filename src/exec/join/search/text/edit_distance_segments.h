/* edit_distance_segments.h: finding the strings of one length that may lie within a few edits of another.
 *
 * Each string is cut into segments at the same places. k edits leave one of k + 1 segments whole, so the other string
 * has that segment too, and near the same place (Pass-Join; Li, Deng, Wang and Feng, 2011). What all the strings have
 * at their start and end tells none apart, and is in no segment. A table is read-only once built. */
#pragma once

#include "function/string/edit_distance.h"

enum { SEGMENTS_MAX_EDITS = 11, SEGMENTS_MAX_LISTS = (SEGMENTS_MAX_EDITS + 1) * (SEGMENTS_MAX_EDITS + 1) };

/* Fewer strings than this are not worth a table. */
enum { SEGMENTS_MIN_TEXTS = 128 };

typedef struct SegmentTable {
    uint32_t text_count, length;
    uint32_t segment_count;                /* 0: there is no table */
    uint32_t cuts[SEGMENTS_MAX_EDITS + 2]; /* where each segment starts, and the last ends */
    uint32_t *starts;                      /* of `text_count` buckets for each segment, in `members` */
    uint32_t *members;
} SegmentTable;

/* Strings, by their places among those that the table was built from. */
typedef struct SegmentList {
    const uint32_t *members;
    uint32_t count;
} SegmentList;

/* Serves up to `edits` edits. If segments would then be too short to help, it serves fewer if `takes_fewer`, and
 * otherwise none. */
MUST_USE bool segment_table_build(Arena *arena, const EditText *texts, uint32_t count, uint32_t edits, bool takes_fewer,
                                  SegmentTable *table, Error *err);

/* Writes lists that between them have every string within `edits` of `text`, some maybe twice, and returns how many.
 * Returns SIZE_MAX if the table does not serve that many edits, or to look at every string is quicker. */
size_t segment_table_find(const SegmentTable *table, EditText text, uint32_t edits,
                          SegmentList lists[SEGMENTS_MAX_LISTS]);
