/* survey.c: optimizing a plan only for its listings. */
#include "incremental/survey.h"

#include "base/hash.h"

#include <stdlib.h>

static void watch(Survey *survey, TableVersion commit) {
    for (size_t at = survey->commits.count; at-- > 0;) {
        TableVersion *seen = &survey->commits.items[at];
        if (str_equal(seen->root, commit.root)) {
            seen->is_of_table |= commit.is_of_table;
            return;
        }
    }
    list_push(survey->arena, &survey->commits, commit);
}

/* A partition that is outside its table's root can also be written through its own. */
static bool watch_outlying(Survey *survey, const Source *source, const Listing *listing, Str path, Error *err) {
    TableVersion commit = {0};
    if (path_is_within(path, listing->root)) {
        return true;
    }
    bool ok = table_version_now(survey->arena, source->provider, path, &commit, err);
    if (ok) {
        watch(survey, commit);
    }
    return ok;
}

static uint64_t hash_str(Str text) { return hash_bytes(text.data, text.size); }

/* The time of the last change of status is the one that no program can set back. */
static uint64_t version_of(const Listing *listing, const DataFile *file) {
    uint64_t hash = hash_combine(hash_str(listing_partition_name(listing, file)), data_file_stamp(file));
    return hash_combine(hash, (uint64_t)file->status.changed);
}

SurveyedScan survey_listing(Arena *arena, const Source *source, const Listing *listing, size_t number) {
    SurveyedScan scan = {.source = source, .listing = *listing};
    uint64_t location = hash_str(source->location);
    for (const DataFile *file = listing->files.items; file < listing->files.items + listing->files.count; file++) {
        uint64_t version = hash_combine(location, version_of(listing, file)), stamp = hash_combine(version, number);
        list_push(arena, &scan.files, (SurveyedFile){.path = file->path, .version = version, .stamp = stamp});
        scan.size += file->status.size;
        scan.stamps += stamp;
    }
    return scan;
}

static bool note_listing(void *context, const Source *source, UNUSED PartitionChooser chooser, Listing *listing,
                         Error *err) {
    Survey *survey = context;
    watch(survey, listing_version(source, listing));
    for (const DataFile *file = listing->files.items; file < listing->files.items + listing->files.count; file++) {
        bool starts_partition = file == listing->files.items || file->partition != file[-1].partition;
        if (starts_partition && !watch_outlying(survey, source, listing, file->path, err)) {
            return false;
        }
    }
    list_push(survey->arena, &survey->scans, survey_listing(survey->arena, source, listing, survey->scans.count));
    listing->files.count = 0; /* this plan will not run, so no file need be opened for its estimates */
    return true;
}

const Survey *survey_plan(ReadSnapshot *read_snapshot, Arena *arena, const Plan *plan, SurveyPurpose purpose,
                          Error *err) {
    Survey *survey = ARENA_NEW(arena, Survey);
    survey->arena = arena;
    ListingVisitor visitor = {.visit = note_listing,
                              .context = survey,
                              .only_surveys = true,
                              .only_compares = purpose != SURVEY_FOR_ROWS,
                              .lists_all_files = purpose == SURVEY_ALL_FILES};
    return read_snapshot_optimize(read_snapshot, arena, plan, visitor, err) ? survey : NULL;
}

uint64_t survey_stamps(const Survey *survey) {
    uint64_t sum = 0;
    for (size_t at = 0; at < survey->scans.count; at++) {
        sum += survey->scans.items[at].stamps;
    }
    return sum;
}

int64_t survey_last_change(const Survey *survey) {
    int64_t last = 0;
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        for (size_t at = 0; at < scan->listing.files.count; at++) {
            last = MAX(last, scan->listing.files.items[at].status.changed);
        }
    }
    return last;
}

/* ---- By location. ---- */

typedef struct LocationWalk {
    Arena *arena;
    StrList locations;
} LocationWalk;

static bool note_location(const Plan *plan, void *context) {
    LocationWalk *walk = context;
    if (plan_source(plan)) {
        list_push(walk->arena, &walk->locations, plan_source(plan)->location);
    }
    return false;
}

StrList survey_locations_of(Arena *arena, const Plan *plan) {
    LocationWalk walk = {.arena = arena};
    plan_any(plan, note_location, &walk);
    names_sort(walk.locations);
    return walk.locations;
}

StrList survey_locations_by_use(Arena *arena, const Plan *plan) {
    return survey_locations_of(arena, plan_contains_kind(plan, PLAN_REFERENCE) ? plan_write_out(arena, plan) : plan);
}

FileTotal survey_total(const Survey *survey, StrList locations) {
    FileTotal total = {0};
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        if (names_contain(locations, scan->source->location)) {
            total.count += scan->files.count;
            total.size += scan->size;
            total.stamps += scan->stamps;
        }
    }
    return total;
}

bool survey_shares_files(Arena *scratch, const Survey *survey, StrList some, StrList all) {
    const SurveyedScan *first = survey->scans.items, *end = first + survey->scans.count;
    StrList others = {0};
    for (const SurveyedScan *scan = first; scan < end; scan++) {
        bool is_other = names_contain(all, scan->source->location) && !names_contain(some, scan->source->location);
        for (size_t at = 0; is_other && at < scan->files.count; at++) {
            list_push(scratch, &others, scan->files.items[at].path);
        }
    }
    names_sort(others);
    for (const SurveyedScan *scan = first; others.count && scan < end; scan++) {
        bool is_among = names_contain(some, scan->source->location);
        for (size_t at = 0; is_among && at < scan->files.count; at++) {
            if (names_contain(others, scan->files.items[at].path)) {
                return true;
            }
        }
    }
    return false;
}

Str survey_blame_others(Arena *arena, const Survey *survey, const Plan *plan, StrList locations) {
    StrList all = survey_locations_of(arena, plan), names = {0};
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        if (names_contain(all, scan->source->location) && !names_contain(locations, scan->source->location)) {
            list_push(arena, &names, source_name(arena, scan->source));
        }
    }
    names_sort(names);
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < names.count; at++) {
        if (at == 0 || !str_equal(names.items[at], names.items[at - 1])) {
            buffer_format(&text, "%s%.*s", at ? " or " : "", STR_ARG(names.items[at]));
        }
    }
    buffer_append_text(&text, names.count ? " has changed, and every row needs it" : "its tables have changed");
    return buffer_str(&text);
}

/* ---- Versions. ---- */

static int compare_versions(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

FileVersions survey_versions(Arena *arena, const Survey *survey, Str location) {
    FileVersions all = {0};
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        bool counts = !location.data || source_overlaps(survey->arena, scan->source, location);
        for (size_t at = 0; counts && at < scan->files.count; at++) {
            list_push(survey->arena, &all, scan->files.items[at].version);
        }
    }
    if (all.count) {
        qsort(all.items, all.count, sizeof(uint64_t), compare_versions);
    }
    FileVersions distinct = {.items = ARENA_ARRAY(arena, uint64_t, all.count)};
    for (size_t at = 0; at < all.count; at++) {
        if (at == 0 || all.items[at] != all.items[at - 1]) {
            distinct.items[distinct.count++] = all.items[at];
        }
    }
    return distinct;
}

bool versions_contain(FileVersions versions, uint64_t version) {
    return versions.count && bsearch(&version, versions.items, versions.count, sizeof(version), compare_versions);
}

bool versions_include(FileVersions all, FileVersions some) {
    for (size_t at = 0; at < some.count; at++) {
        if (!versions_contain(all, some.items[at])) {
            return false;
        }
    }
    return true;
}

bool versions_equal(FileVersions a, FileVersions b) { return a.count == b.count && versions_include(a, b); }

bool source_overlaps(Arena *scratch, const Source *source, Str location) {
    return locations_overlap(scratch, source->location, location);
}
