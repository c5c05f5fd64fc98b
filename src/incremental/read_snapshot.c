/* read_snapshot.c: listing files for the optimizer, and noticing a commit between two looks at a table. */
#include "incremental/read_snapshot.h"

#include "catalog/location.h"
#include "incremental/survey.h"

bool read_snapshot_note_version(ReadSnapshot *read_snapshot, TableVersion commit, Error *err) {
    for (const TableVersion *seen = read_snapshot->seen.items;
         seen < read_snapshot->seen.items + read_snapshot->seen.count; seen++) {
        if (str_equal(seen->root, commit.root)) {
            read_snapshot->saw_two_commits |= seen->number != commit.number;
            return seen->number == commit.number ||
                   error_set(err, ERR_TABLE_KEEPS_CHANGING, param_str("path", commit.root));
        }
    }
    commit.root = arena_str(read_snapshot->arena, commit.root);
    list_push(read_snapshot->arena, &read_snapshot->seen, commit);
    return true;
}

/* A table whose last commit is old was written by no such transaction. */
bool read_snapshot_check_transactions(ReadSnapshot *read_snapshot, int64_t start, Error *err) {
    enum { CLOCK_SLACK_MICROSECONDS = 5000000 };
    size_t last_recent = 0;
    for (size_t at = 0; at < read_snapshot->seen.count; at++) {
        if (read_snapshot->seen.items[at].time + CLOCK_SLACK_MICROSECONDS >= start) {
            last_recent = at;
        }
    }
    for (size_t at = 0; at < last_recent; at++) {
        TableVersion then = read_snapshot->seen.items[at], now;
        if (!table_version_now(read_snapshot->arena, then.provider, then.root, &now, err) ||
            !read_snapshot_note_version(read_snapshot, now, err)) {
            return false;
        }
    }
    return true;
}

typedef struct SnapshotLister {
    ReadSnapshot *read_snapshot;
    Arena *arena;
    ListingVisitor visitor;
} SnapshotLister;

static bool check_nothing_lost(const SnapshotLister *lister, const Source *source, const Listing *listing, Error *err) {
    bool skips_missing = str_is_fold(options_get(source->options, "ignoreMissingFiles"), "true");
    if (lister->visitor.only_surveys || listing->loss == PATH_LOST_NOTHING || skips_missing) {
        return true;
    }
    ErrorCondition condition = listing->loss == PATH_LOST_ALL ? ERR_PATH_NOT_FOUND : ERR_PATH_HAS_LOST_FILES;
    return error_set(err, condition, param_str("path", location_uri(lister->arena, listing->vanished)));
}

static Listing *list_files(void *context, const Source *source, PartitionChooser chooser, Error *err) {
    const SnapshotLister *lister = context;
    ReadSnapshot *read_snapshot = lister->read_snapshot;
    Listing *listing = NULL;
    if (lister->visitor.survey &&
        !survey_replay(lister->visitor.survey, lister->arena, source, chooser, &listing, err)) {
        return NULL;
    }
    if (!listing) {
        Source listed = *source;
        listed.is_pinned &= !lister->visitor.lists_all_files;
        ListRequest request = {
            .context = &read_snapshot->tables, .arena = lister->arena, .source = &listed, .chooser = chooser};
        request.chooser.only_compares = lister->visitor.only_compares;
        listing = source_list(&request, err);
    }
    bool ok = listing && check_nothing_lost(lister, source, listing, err) &&
              read_snapshot_note_version(read_snapshot, listing_version(source, listing), err) &&
              (!lister->visitor.visit || lister->visitor.visit(lister->visitor.context, source, chooser, listing, err));
    return ok ? listing : NULL;
}

const Plan *read_snapshot_optimize(ReadSnapshot *read_snapshot, Arena *arena, const Plan *plan, ListingVisitor visitor,
                                   Error *err) {
    bool runs = !visitor.only_surveys && !visitor.only_explains;
    if (plan_contains_kind(plan, PLAN_RECURSION) &&
        !(plan = read_snapshot->unroll(read_snapshot->command, plan, runs, err))) {
        return NULL;
    }
    Optimization optimization = read_snapshot->optimization;
    optimization.arena = arena;
    optimization.only_lists = visitor.only_surveys;
    optimization.list_files = list_files;
    optimization.context = &(SnapshotLister){.read_snapshot = read_snapshot, .arena = arena, .visitor = visitor};
    plan = optimize_plan(&optimization, plan, err);
    return plan && arena_check(arena, err) ? plan : NULL;
}
