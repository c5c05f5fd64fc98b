/* survey.c: optimizing a plan only for its listings. */
#include "incremental/survey.h"

#include "base/hash.h"
#include "catalog/partition_path.h"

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

uint64_t survey_hash_partition(Arena *scratch, const Source *source, const Vector *const *values, uint32_t row) {
    Str path = partition_path_format(scratch, source->partition_schema, values, row, source->semantics.zone);
    return hash_combine(hash_str(source->location), hash_str(path));
}

static bool note_listing(void *context, const Source *source, UNUSED PartitionChooser chooser, Listing *listing,
                         Error *err) {
    Survey *survey = context;
    SurveyedScan scan = {.source = source, .root = listing->root};
    uint64_t partition = 0;
    watch(survey, listing_version(source, listing));
    for (const DataFile *file = listing->files.items; file < listing->files.items + listing->files.count; file++) {
        if (file == listing->files.items || file->partition != file[-1].partition) {
            partition = survey_hash_partition(survey->arena, source, listing->partition_values, file->partition);
            if (!watch_outlying(survey, source, listing, file->path, err)) {
                return false;
            }
        }
        uint64_t version = hash_combine(partition, data_file_stamp(file));
        list_push(survey->arena, &scan.files,
                  (SurveyedFile){.path = file->path, .version = version, .partition = partition});
        scan.size += file->status.size;
    }
    list_push(survey->arena, &survey->scans, scan);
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
