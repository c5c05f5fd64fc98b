/* rerun.c: deciding what an overwrite must compute. */
#include "command/dml/rerun/recording.h"

#include "base/os/system.h"
#include "catalog/partition_path.h"
#include "command/dml/rerun/bypass.h"
#include "incremental/fingerprint.h"
#include "incremental/kept/kept_notes.h"
#include "incremental/recompute.h"
#include "value/datetime/clock_readings.h"

/* One attempt at planning a write. */
typedef struct RerunPlan {
    Command *command;
    ReadSnapshot *read_snapshot;
    const Write *write;
    const Plan *plan;
    Str obstacle; /* if present, the rest is not set */
    bool only_explains;
    CacheReliance reliance;
    bool reads_caches;
    Str topic;
    const Survey *survey;
    const RerunRecord *old;
    Str why_no_old;
    Units units;
    Recomputation recomputation; /* if it has a `kept` */
} RerunPlan;

/* ---- What can be rerun. ---- */

static bool is_repeatable(const Write *write) {
    const CommitRequest *request = &write->request;
    return (write->is_repeated || (commit_request_overwrites(request) && !request->creates_table)) &&
           request->target->provider->capabilities & TABLE_KEEPS_PARTITIONS;
}

static bool shares_partitions(const Transaction *transaction, const TableWrite *joined) {
    Str prefix = joined->request->static_prefix;
    for (size_t at = 0; at < transaction->writes.count; at++) {
        const TableWrite *other = transaction->writes.items[at];
        Str other_prefix = other->request->static_prefix;
        bool are_apart = prefix.size && other_prefix.size && !partition_has_prefix(prefix, other_prefix) &&
                         !partition_has_prefix(other_prefix, prefix);
        if (other != joined && str_equal(other->location, joined->location) && !are_apart) {
            return true;
        }
    }
    return false;
}

static Str find_obstacle(RerunPlan *rerun) {
    Arena *arena = rerun->read_snapshot->arena;
    Str cause = fingerprint_obstacle(arena, rerun->plan);
    cause = cause.data ? cause : fingerprint_source_obstacle(rerun->write->request.target);
    if (cause.data) {
        return arena_format(arena, "it depends on %.*s", STR_ARG(cause));
    }
    if (plan_contains_kind(rerun->plan, PLAN_RECURSION)) {
        return STR("it has a recursive query");
    }
    Cache *cache = rerun->command->session->engine->cache;
    rerun->reliance = cache_reliance(cache, rerun->read_snapshot, rerun->plan, !rerun->only_explains);
    return rerun->reliance == RELIES_ON_OLD_ROWS
               ? STR("it reads a snapshot, a checkpoint, or a cache that differs from its files")
               : (Str){0};
}

/* The mode is left out, since it only says what becomes of the other partitions. */
static bool find_topic(RerunPlan *rerun, Error *err) {
    Arena *arena = rerun->read_snapshot->arena;
    const CommitRequest *request = &rerun->write->request;
    Buffer target = {.arena = arena}, topic = {.arena = arena};
    source_encode(request->target, &target);
    buffer_put_str(&target, request->static_prefix.size ? request->static_prefix : STR(""));
    buffer_put_number(&target, request->table ? request->table->hive_serde : request->hive_serde);
    Fingerprint fingerprint;
    if (!fingerprint_plan(arena, rerun->plan, rerun->command->session->settings, buffer_str(&target), &fingerprint,
                          err)) {
        return false;
    }
    for (size_t at = 0; at < sizeof(fingerprint.bytes); at++) {
        buffer_format(&topic, "%02x", fingerprint.bytes[at]);
    }
    rerun->topic = buffer_str(&topic);
    return true;
}

/* ---- Comparing. ---- */

static void read_record(RerunPlan *rerun, const Notes *notes) {
    Arena *arena = rerun->read_snapshot->arena;
    rerun->why_no_old = STR("no earlier run is on record with this query, these settings and this build of Firesteel");
    if (rerun->write->is_full) {
        rerun->why_no_old = STR("a full refresh was asked for");
    } else if (rerun->write->request.creates_table) {
        rerun->why_no_old = STR("no earlier run has written this table, which is new or has a new definition");
    } else if (!(rerun->old = record_read(notes, arena)) && notes_read(notes, arena, STR(CLOCK_NOTE)).data) {
        rerun->why_no_old = STR(RECOMPUTE_READ_CLOCK);
    }
}

static bool has_work(const Units *units) { return !units->held_count || units->held_count < units->record.units.count; }

/* A fine key that covers most of the input leaves no more to compute than states would. */
static bool needs_states(const RerunPlan *rerun) {
    const Units *units = &rerun->units;
    uint64_t size = survey_total(rerun->survey, survey_locations_of(rerun->read_snapshot->arena, rerun->plan)).size;
    bool is_keyed_well = units->keyed && units->values->are_fine && 2 * units->keyed->size >= size;
    return has_work(units) && !is_keyed_well && !rerun->reads_caches;
}

static bool compare_states(RerunPlan *rerun, const Notes *notes, Error *err) {
    rerun->recomputation =
        (Recomputation){.read_snapshot = rerun->read_snapshot,
                        .plan = rerun->plan,
                        .survey = rerun->survey,
                        .old = rerun->old ? kept_notes_read(notes, rerun->read_snapshot->arena) : NULL,
                        .why_no_old = rerun->old ? STR("the last run kept no partial states") : rerun->why_no_old,
                        .notes = notes};
    return recompute_compare(&rerun->recomputation, err);
}

static bool compare(RerunPlan *rerun, Error *err) {
    ReadSnapshot *read_snapshot = rerun->read_snapshot;
    Arena *arena = read_snapshot->arena;
    const CommitRequest *request = &rerun->write->request;
    rerun->obstacle = rerun->obstacle.data ? rerun->obstacle : find_obstacle(rerun);
    if (rerun->obstacle.data) {
        return true;
    }
    if (!find_topic(rerun, err)) {
        return false;
    }
    const Notes *notes = notes_open(arena, request->target, rerun->topic);
    read_record(rerun, notes);
    bool can_bypass = rerun->reliance == RELIES_ON_EMPTY_CACHES && rerun->old;
    rerun->reads_caches = rerun->reliance != RELIES_ON_NO_CACHE && !can_bypass;

    /* What a cache gives is no loss to the statement if its files have vanished. */
    SurveyPurpose purpose = rerun->reads_caches ? SURVEY_TO_COMPARE : SURVEY_FOR_ROWS;
    if (!(rerun->survey = survey_plan(read_snapshot, arena, rerun->plan, purpose, err))) {
        return false;
    }
    rerun->units = units_find(arena, request->target, rerun->plan, rerun->survey);
    if (rerun->old) {
        units_compare(rerun->command, arena, &rerun->units, request->target, rerun->old);
    }
    if (needs_states(rerun) && !compare_states(rerun, notes, err)) {
        return false;
    }
    if (can_bypass &&
        !bypass_pays(arena, request->target, rerun->survey, &rerun->units, &rerun->recomputation.division)) {
        rerun->reads_caches = true;
        rerun->recomputation = (Recomputation){0};
    }
    return true;
}

/* ---- Explaining. ---- */

static Str why_nothing_holds(const RerunPlan *rerun) {
    if (rerun->obstacle.data) {
        return rerun->obstacle;
    }
    if (!rerun->old) {
        return rerun->why_no_old;
    }
    if (rerun->units.keyed && rerun->old->shared_inputs != rerun->units.record.shared_inputs) {
        return survey_blame_others(rerun->read_snapshot->arena, rerun->survey, rerun->plan,
                                   rerun->units.keyed->locations);
    }
    if (rerun->units.are_too_many) {
        return STR("too many of its partitions have changed");
    }
    if (rerun->units.same_input_count) {
        return STR("its output has been changed");
    }
    if (rerun->units.keyed) {
        return rerun->units.record.units.count ? STR("the input of every partition has changed")
                                               : STR("its input has no files");
    }
    Str cause = rerun->reads_caches ? STR("no partial states are kept of the cache that it reads")
                                    : rerun->recomputation.division.obstacle;
    return arena_format(rerun->read_snapshot->arena, "its input has changed, and %.*s", STR_ARG(cause));
}

static Reuse count_units(const RerunPlan *rerun) {
    Arena *arena = rerun->read_snapshot->arena;
    const Units *units = &rerun->units;
    if (!units->held_count) {
        return (Reuse){.unit = "partitions", .reason = why_nothing_holds(rerun)};
    }
    if (!units->keyed) {
        return (Reuse){.unit = "partitions", .reused = MAX(units->record.units.items[0].outputs.count, 1)};
    }
    size_t static_count = partition_path_split(arena, rerun->write->request.static_prefix).count / 2;
    bool is_whole_name =
        static_count + units->key_columns.count == rerun->write->request.target->partition_schema->fields.count;
    return (Reuse){.unit = is_whole_name ? "partitions" : key_values_unit(arena, units->keyed->key),
                   .reused = units->held_count,
                   .computed = units->record.units.count - units->held_count};
}

static void log_reuse(const RerunPlan *rerun) {
    Arena *arena = rerun->read_snapshot->arena;
    ReuseList entries = {0};
    if (rerun->units.held_count || !rerun->old || !rerun->recomputation.division.parts.count) {
        list_push(arena, &entries, count_units(rerun));
    }
    if (rerun->old && rerun->recomputation.division.parts.count) {
        list_append(arena, &entries, recompute_reuse(&rerun->recomputation));
    }
    for (size_t at = 0; at < entries.count; at++) {
        entries.items[at].subject = source_name(arena, rerun->write->request.target);
        reuse_log_add(rerun->command->reuse_log, entries.items[at]);
    }
}

/* ---- Planning. ---- */

static bool prepare_query(RerunPlan *rerun, PreparedQuery *query, Error *err) {
    ReadSnapshot *read_snapshot = rerun->read_snapshot;
    const Units *units = &rerun->units;
    *query = (PreparedQuery){.execution = read_snapshot->execution};
    if (!has_work(units)) {
        return true;
    }
    const Plan *plan = rerun->recomputation.kept ? recompute_parts(&rerun->recomputation, err) : rerun->plan;
    if (plan && (rerun->obstacle.data || rerun->reads_caches)) {
        plan = cache_use(rerun->command->session->engine->cache, read_snapshot, plan, true, err);
    }
    FileChoice files = {0};
    if (plan && units->held_count) {
        KeyChoice wanted = units_wanted(read_snapshot->arena, units);
        files = (FileChoice){.locations = units->keyed->locations, .paths = wanted.paths};
        plan =
            key_choice_filter(read_snapshot->arena, &wanted, units->keyed->key, plan, rerun->command->semantics, err);
    }
    ListingVisitor visitor = file_choice_visitor(&files, rerun->reads_caches ? NULL : rerun->survey);
    return plan && query_optimize(rerun->command, read_snapshot, plan, visitor, query, err);
}

typedef struct Preparation {
    RerunPlan start;
    TableWrite *joined;
    PreparedQuery *query;
    Rerun **recording;
} Preparation;

static bool prepare(Command *command, ReadSnapshot *read_snapshot, void *context, Error *err) {
    const Preparation *preparation = context;
    uint64_t clock_readings = clock_readings_count();
    RerunPlan rerun = preparation->start;
    rerun.read_snapshot = read_snapshot;
    if (!compare(&rerun, err)) {
        return false;
    }
    if (rerun.survey && has_work(&rerun.units)) {
        os_wait_for_file_time_after(survey_last_change(rerun.survey));
    }
    if (!prepare_query(&rerun, preparation->query, err)) {
        return false;
    }
    log_reuse(&rerun);
    preparation->joined->kept = units_kept_partitions(command->arena, &rerun.units);
    if (rerun.survey && has_work(&rerun.units)) {
        *preparation->recording = recording_begin(command, &rerun.write->request, rerun.topic, &rerun.units,
                                                  rerun.recomputation.kept, clock_readings);
    }
    return true;
}

bool rerun_prepare(Command *command, const Write *write, TableWrite *joined, const Transaction *transaction,
                   PreparedQuery *query, Rerun **rerun, Error *err) {
    const Plan *plan = write_plan(command, write, err);
    *rerun = NULL;
    if (!plan || !command_is_incremental(command) || !is_repeatable(write)) {
        return plan && query_prepare(command, plan, query, err);
    }
    Preparation preparation = {.start = {.command = command, .write = write, .plan = plan},
                               .joined = joined,
                               .query = query,
                               .recording = rerun};
    if (shares_partitions(transaction, joined)) {
        preparation.start.obstacle = STR("the statement writes the same partitions twice");
    }
    return command_read(command, prepare, &preparation, err);
}

static bool explain(UNUSED Command *command, ReadSnapshot *read_snapshot, void *context, Error *err) {
    RerunPlan rerun = *(const RerunPlan *)context;
    rerun.read_snapshot = read_snapshot;
    if (!compare(&rerun, err)) {
        return false;
    }
    log_reuse(&rerun);
    return true;
}

bool rerun_explain(Command *command, const Write *write, Error *err) {
    if (!command_is_incremental(command) || !is_repeatable(write)) {
        return true;
    }
    RerunPlan rerun = {
        .command = command, .write = write, .plan = write_plan(command, write, err), .only_explains = true};
    return rerun.plan && command_read(command, explain, &rerun, err);
}
