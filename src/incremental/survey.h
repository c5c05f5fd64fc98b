/* survey.h: the files that a plan would read now.
 *
 * The optimizer lists them, since it knows best which partitions a plan can skip. No file is opened. */
#pragma once

#include "catalog/location.h"
#include "incremental/read_snapshot.h"

typedef struct SurveyedFile {
    Str path;
    uint64_t version; /* a hash of its path, its partition and its status */
    uint64_t stamp;   /* of that and of the scan that listed it, so that it can be added to those of other scans */
} SurveyedFile;

typedef struct SurveyedScan {
    const Source *source;
    Listing listing;
    LIST_OF(SurveyedFile) files; /* in the order of the listing */
    uint64_t size;
    uint64_t stamps; /* their sum */
} SurveyedScan;

struct Survey {
    Arena *arena;
    TableVersions commits; /* of every table and path that the plan reads */
    LIST_OF(SurveyedScan) scans;
};

typedef enum SurveyPurpose {
    SURVEY_FOR_ROWS,   /* the statement's rows follow from what it finds, even if it finds that files have vanished */
    SURVEY_TO_COMPARE, /* the files that the plan's DataFrames have listed */
    SURVEY_ALL_FILES,  /* to compare as well, but with the files that have appeared at their paths since */
} SurveyPurpose;

/* The result lives in `arena`, and borrows from `plan`. */
MUST_USE const Survey *survey_plan(ReadSnapshot *read_snapshot, Arena *arena, const Plan *plan, SurveyPurpose purpose,
                                   Error *err);

/* The sum of the stamps of all of its files. */
uint64_t survey_stamps(const Survey *survey);
/* The latest FileStatus.changed among them. */
int64_t survey_last_change(const Survey *survey);

/* Of one listing, as the scan of that number. */
SurveyedScan survey_listing(Arena *arena, const Source *source, const Listing *listing, size_t number);

/* Sets `*listing` to the files that were surveyed for `source`, so that a plan reads what its survey found. It stays
 * NULL if that source was not listed, or was listed many times. */
MUST_USE bool survey_replay(const Survey *survey, Arena *arena, const Source *source, PartitionChooser chooser,
                            Listing **listing, Error *err);

/* ---- By location. Lists of locations are sorted, and may have repeats. ---- */

StrList survey_locations_of(Arena *arena, const Plan *plan);
/* Exactly one for each use of a scan, shared or not. Check `tree_size` first. */
StrList survey_locations_by_use(Arena *arena, const Plan *plan);

typedef struct FileTotal {
    size_t count;
    uint64_t size;
    uint64_t stamps;
} FileTotal;

FileTotal survey_total(const Survey *survey, StrList locations);
/* Whether a file at `some` of the locations is also listed at another of `all`. */
bool survey_shares_files(Arena *scratch, const Survey *survey, StrList some, StrList all);
/* Says that one of the tables that `plan` reads apart from those at `locations` has changed. */
Str survey_blame_others(Arena *arena, const Survey *survey, const Plan *plan, StrList locations);

/* ---- Versions. ---- */

/* Sorted, with no repeats. */
typedef LIST_OF(uint64_t) FileVersions;

/* Of the scans at, above or below `location`; of all if it is absent. */
FileVersions survey_versions(Arena *arena, const Survey *survey, Str location);
bool versions_contain(FileVersions versions, uint64_t version);
bool versions_include(FileVersions all, FileVersions some);
bool versions_equal(FileVersions a, FileVersions b);

/* Whether `location` is the source's own, or a folder above or below it. One that cannot be examined is. */
bool source_overlaps(Arena *scratch, const Source *source, Str location);
