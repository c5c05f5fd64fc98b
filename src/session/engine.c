/* engine.c: starting the engine from its settings. */
#include "session/engine.h"

#include "base/os/simd.h"
#include "catalog/location.h"
#include "cluster/ray_cluster.h"
#include "rdd/block/admission.h"
#include "rdd/block/block_store.h"
#include "session/run_log.h"
#include "session/secrets/redaction.h"
#include "session/secrets/secret_names.h"
#include "session/settings/protection.h"
#include "session/settings/settings.h"
#include "session/site/site.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024, MAX_CLUSTER_CORES = 1 << 16, CLUSTER_ATTEMPTS = 4 };

/* local, local[N], local[*] or local[N,failures]. Any cluster manager but Ray runs here too. */
static bool count_threads(const Engine *engine, size_t *threads, Error *err) {
    Str master = settings_text(engine->settings, "spark.master");
    *threads = str_is(master, "local") ? 1 : thread_hardware_count();
    if (str_is(master, "local") || master_is_ray(master)) {
        return true;
    }
    if (str_starts_with(master, STR("yarn")) || str_find(master, STR("://")) != SIZE_MAX) {
        warnings_report(&engine->warnings, "The master %.*s is not used: the job runs on this machine.",
                        STR_ARG(master));
        return true;
    }
    if (str_starts_with(master, STR("local[")) && str_ends_with(master, STR("]"))) {
        Str count = str_slice(master, strlen("local["), MIN(str_find(master, STR(",")), master.size - 1));
        int64_t number = (int64_t)*threads;
        if (str_is(count, "*") || (str_to_int64(str_trim(count), &number) && number > 0 && number <= MAX_THREADS)) {
            *threads = (size_t)number;
            return true;
        }
    }
    return error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", "spark.master"), param_str("confValue", master),
                     param_format("confRequirement", "use local[*], or local[N] with N from 1 to %d", MAX_THREADS));
}

/* local[N,F] gives a task F attempts, as spark.task.maxFailures does on a cluster. */
static bool count_retries(const Engine *engine, uint32_t *retries, Error *err) {
    Str master = settings_text(engine->settings, "spark.master");
    size_t comma = str_starts_with(master, STR("local[")) ? str_find(master, STR(",")) : SIZE_MAX;
    int64_t attempts = 1;
    Str setting = master_is_ray(master) ? options_get(engine->settings, "spark.task.maxFailures") : (Str){0};
    if (setting.data && (!str_to_int64(str_trim(setting), &attempts) || attempts < 1 || attempts > INT32_MAX)) {
        return error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", "spark.task.maxFailures"),
                         param_str("confValue", setting), param_text("confRequirement", "it must be at least 1"));
    }
    if (comma != SIZE_MAX && (!str_to_int64(str_trim(str_slice(master, comma + 1, master.size - 1)), &attempts) ||
                              attempts < 1 || attempts > INT32_MAX)) {
        return error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", "spark.master"),
                         param_str("confValue", master),
                         param_text("confRequirement", "in local[N,F], the number of attempts F must be at least 1"));
    }
    *retries = (uint32_t)attempts - 1;
    return true;
}

static void release_pool(void *pool) { thread_pool_free(pool); }

/* As in Spark, the variable outranks the setting. Of a list of folders, the first is used. */
static Str spill_folder(const Engine *engine) {
    const char *variable = getenv("SPARK_LOCAL_DIRS");
    Str folders = variable ? str_from(variable) : settings_text(engine->settings, "spark.local.dir");
    return folders.size ? str_slice(folders, 0, MIN(str_find(folders, STR(",")), folders.size)) : STR("/tmp");
}

static SimdLevel highest_simd(Options settings) {
    if (settings_is(settings, "spark.firesteel.simd", "false")) {
        return SIMD_PORTABLE;
    }
    return settings_is(settings, "spark.firesteel.simd", "avx2") ? SIMD_AVX2 : SIMD_AVX512;
}

static Cluster *connect_to_ray(Engine *engine, SpillSettings spill, uint32_t retries, Error *err) {
    Options settings = engine->settings;
    spill.task_memory = settings_bytes(settings, "spark.executor.memory");
    RaySettings ray = {.master = settings_text(settings, "spark.master"),
                       .name = settings_text(settings, "spark.app.name"),
                       .engine = settings,
                       .program = options_get(settings, "spark.firesteel.ray.program"),
                       .timeout = settings_integer(settings, "spark.firesteel.ray.timeout"),
                       .attempts = MAX(retries + 1, (uint32_t)CLUSTER_ATTEMPTS),
                       .spill = spill,
                       .highest_simd = highest_simd(settings)};
    Cluster *cluster = location_resolve(engine->arena, settings_text(settings, SETTING_WAREHOUSE), &ray.warehouse, err)
                           ? ray_connect(engine->arena, &ray, &engine->warnings, err)
                           : NULL;
    if (cluster) {
        size_t cores = (size_t)settings_integer(settings, "spark.firesteel.ray.cores");
        cluster->parallelism = cores ? MIN(cores, (size_t)MAX_CLUSTER_CORES) : cluster->parallelism;
        settings_put(engine->arena, &engine->settings, STR("spark.firesteel.ray.cores"),
                     arena_format(engine->arena, "%zu", cluster->parallelism));
    }
    return cluster;
}

static bool start_executor(Engine *engine, Error *err) {
    size_t cores;
    if (!count_threads(engine, &cores, err)) {
        return false;
    }
    size_t threads = MIN(cores, admission_places(budget_limit(engine->budget)));
    ThreadPool *pool = thread_pool_create(threads, err);
    if (!pool) {
        return false;
    }
    arena_defer(engine->arena, release_pool, pool);
    simd_limit(MIN(simd_level, highest_simd(engine->settings)));
    SpillSettings spill = {.folder = spill_folder(engine),
                           .threads = threads,
                           .always = settings_is(engine->settings, "spark.firesteel.spill", "always")};
    uint32_t retries = 0;
    Cluster *cluster = NULL;
    if (!count_retries(engine, &retries, err)) {
        return false;
    }
    if (master_is_ray(settings_text(engine->settings, "spark.master"))) {
        if (!(cluster = connect_to_ray(engine, spill, retries, err))) {
            return false;
        }
        spill.task_memory = cluster->task_memory;
    } else if (settings_is(engine->settings, "spark.firesteel.executor", "bytes")) {
        cluster = cluster_in_process(engine->arena, pool);
    }
    engine->executor =
        cluster ? executor_on_cluster(engine->arena, cluster, pool) : executor_on_threads(engine->arena, pool);
    engine->executor->retries = retries;
    if (!master_is_ray(settings_text(engine->settings, "spark.master"))) {
        engine->executor->core_count = cores;
    }
    return block_store_start(engine->arena, spill, err);
}

/* A later change of the working folder must not move the warehouse. */
static bool fix_warehouse(Engine *engine, Error *err) {
    Str warehouse;
    if (!location_resolve(engine->arena, settings_text(engine->settings, SETTING_WAREHOUSE), &warehouse, err)) {
        return false;
    }
    settings_put(engine->arena, &engine->settings, STR(SETTING_WAREHOUSE), location_uri(engine->arena, warehouse));
    Str folder;
    if (!path_has(warehouse, FILES_ARE_LOCAL) && !engine->metastore.addresses.count &&
        catalog_file_folder(engine->arena, warehouse, &folder, err)) {
        warnings_report(&engine->warnings,
                        "S3 cannot hold the SQLite catalog of the warehouse %s, so it is kept in %s. To share the "
                        "tables with other machines, set hive.metastore.uris.",
                        warehouse.data, folder.data);
    }
    return true;
}

static void warn_of_metastore(const Engine *engine) {
    FileStatus status;
    Error ignored;
    if (!engine->metastore.addresses.count && path_status("metastore_db", &status, &ignored) && status.is_folder) {
        warnings_report(&engine->warnings,
                        "The tables in Spark's metastore_db, in this folder, are not seen: Firesteel keeps its own "
                        "catalog. `firesteel register` adds those that are Parquet or ORC.");
    }
}

static Arena *create_root_arena(Options settings, Error *err) {
    size_t limit = settings_bytes(settings, "spark.driver.memory");
    limit += MIN(settings_bytes(settings, "spark.executor.memory"), SIZE_MAX - limit);
    Budget *budget = budget_create(limit);
    if (!budget) {
        error_set(err, ERR_OUT_OF_MEMORY, param_int("requestedBytes", 1), param_int("limit", (int64_t)limit));
        return NULL;
    }
    Arena *arena = arena_create(budget, err);
    if (!arena) {
        budget_free(budget);
    }
    return arena;
}

static void report_redacted(void *context, const char *message) {
    const Engine *engine = context;
    char shown[ERROR_MESSAGE_SIZE];
    snprintf(shown, sizeof(shown), "%s", message);
    redact_message_alone(engine->settings, shown);
    warnings_report(&engine->outlet, "%s", shown);
}

static bool check_redaction_patterns(const Engine *engine, Error *err) {
    for (size_t at = 0; at < engine->settings.count; at++) {
        if (!secret_names_check(engine->budget, engine->settings.items[at], err)) {
            return false;
        }
    }
    return true;
}

static Engine *start(Options settings, Warnings warnings, Error *err) {
    bool is_strict = settings_are_strict(settings);
    for (size_t at = 0; at < settings.count; at++) {
        Option setting = settings.items[at];
        if ((is_strict && !settings_check_name(setting.key, err)) || !settings_check(setting.key, setting.value, err)) {
            return NULL;
        }
    }
    Arena *arena = create_root_arena(settings, err);
    if (!arena) {
        return NULL;
    }
    Engine *engine = ARENA_NEW(arena, Engine);
    *engine = (Engine){
        .arena = arena,
        .budget = arena_budget(arena),
        .cache = cache_new(arena),
        .global_views = temporary_views_new(arena),
        .settings = options_copy(arena, settings),
        .warnings = {.report = warnings.report ? report_redacted : NULL, .context = engine},
        .outlet = warnings,
    };
    engine->log = settings_text(settings, SETTING_REPORT).size ? run_log_new(arena, engine->settings) : NULL;
    if (!check_redaction_patterns(engine, err) || !protection_check_start(arena, settings, err) ||
        !site_apply(engine, err) || !start_executor(engine, err) || !fix_warehouse(engine, err) ||
        !arena_check(arena, err)) {
        engine_stop(engine);
        return NULL;
    }
    warn_of_metastore(engine);
    return engine;
}

Engine *engine_start(Options settings, Warnings warnings, Error *err) {
    Engine *engine = start(settings, warnings, err);
    if (!engine) {
        redact_error_alone(settings, err);
    }
    return engine;
}

void engine_stop(Engine *engine) {
    if (engine) {
        Budget *budget = engine->budget;
        arena_free(engine->arena);
        budget_free(budget);
    }
}
