/* survey.h: the files that a plan would read now.
 *
 * The optimizer lists them, since it knows best which partitions a plan can skip. No file is opened. */
#pragma once

#include "catalog/location.h"
#include "incremental/read_snapshot.h"

typedef struct SurveyedFile {
    Str path;
    uint64_t version;   /* a hash of its path, its partition and its status */
    uint64_t partition; /* see survey_hash_partition */
} SurveyedFile;

typedef struct SurveyedScan {
    const Source *source;
    Str root;
    LIST_OF(SurveyedFile) files;
    uint64_t size;
} SurveyedScan;

typedef struct Survey {
    Arena *arena;
    TableVersions commits; /* of every table and path that the plan reads */
    LIST_OF(SurveyedScan) scans;
} Survey;

typedef enum SurveyPurpose {
    SURVEY_FOR_ROWS,   /* the statement's rows follow from what it finds, even if it finds that files have vanished */
    SURVEY_TO_COMPARE, /* the files that the plan's DataFrames have listed */
    SURVEY_ALL_FILES,  /* to compare as well, but with the files that have appeared at their paths since */
} SurveyPurpose;

/* The result lives in `arena`, and borrows from `plan`. */
MUST_USE const Survey *survey_plan(ReadSnapshot *read_snapshot, Arena *arena, const Plan *plan, SurveyPurpose purpose,
                                   Error *err);

/* A hash of the table's location and the partition's values. */
uint64_t survey_hash_partition(Arena *scratch, const Source *source, const Vector *const *values, uint32_t row);

/* Sorted, with no repeats. */
typedef LIST_OF(uint64_t) FileVersions;

/* Of the scans at, above or below `location`; of all if it is absent. */
FileVersions survey_versions(Arena *arena, const Survey *survey, Str location);
bool versions_contain(FileVersions versions, uint64_t version);
bool versions_include(FileVersions all, FileVersions some);
bool versions_equal(FileVersions a, FileVersions b);

/* Whether `location` is the source's own, or a folder above or below it. One that cannot be examined is. */
bool source_overlaps(Arena *scratch, const Source *source, Str location);
