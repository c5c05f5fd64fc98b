/* fingerprint.c: the digest of a plan's canonical bytes, and the search for what those cannot stand for. */
#include "incremental/fingerprint.h"

#include "base/digest.h"
#include "base/option_table.h"
#include "base/os/build_id.h"
#include "config/table.h"
#include "plan/clock.h"
#include "plan/external/python_function.h"
#include "plan/node/canonical.h"
#include "table/provider.h"
#include "value/datetime/zone_rules.h"

/* ---- Obstacles. ---- */

typedef struct ObstacleSearch {
    Arena *arena;
    Str found;
} ObstacleSearch;

Str fingerprint_source_obstacle(const Source *source) {
    if (!source->provider->version) {
        return STR("a source that has no version");
    }
    if (source->rewrite) {
        return STR("the files of a table that is being rewritten");
    }
    if (options_get(source->options, "avroSchemaUrl").data || options_get(source->options, "avro.schema.url").data) {
        return STR("an Avro schema in a file of its own");
    }
    return (Str){0};
}

/* Every mode but ECB takes a random one, unless the fifth argument gives it. */
static bool has_random_vector(const Expr *call) {
    enum { MODE = 2, VECTOR = 4 };
    const Vector *mode = call->children.count > MODE ? expr_value(expr_child(call, MODE)) : NULL;
    const Vector *vector = call->children.count > VECTOR ? expr_value(expr_child(call, VECTOR)) : NULL;
    bool needs_none = mode && vector_is_valid(mode, 0) && str_is_fold(vector_str_at(mode, 0), "ECB");
    return !needs_none && !(vector && vector_is_valid(vector, 0) && vector_str_at(vector, 0).size);
}

static Str expr_obstacle(Arena *arena, const Expr *expr) {
    const Function *function = expr_function(expr);
    if (expr_is_clock(expr)) {
        return STR("the current date or time");
    }
    if (!function) {
        return (Str){0};
    }
    if (expr_is_python_call(expr)) {
        return STR("a Python function");
    }
    if ((function->flags & FUNCTION_TAKES_SEED) || (expr_calls(expr, "aes_encrypt") && has_random_vector(expr))) {
        return arena_format(arena, "the random function %s", function->name);
    }
    if (function->flags & FUNCTION_NONDETERMINISTIC) {
        return arena_format(arena, "the function %s, whose value follows a row's file or position", function->name);
    }
    return (Str){0};
}

static bool finds_in_expr(const Expr *expr, void *context) {
    ObstacleSearch *search = context;
    search->found = expr_obstacle(search->arena, expr);
    return search->found.data;
}

static bool finds_in_operator(const Plan *plan, void *context) {
    ObstacleSearch *search = context;
    switch (plan->kind) {
    case PLAN_SCAN: search->found = fingerprint_source_obstacle(plan->scan.source); break;
    case PLAN_STORED: search->found = STR("rows that are held in memory"); break;
    case PLAN_SCRIPT: search->found = STR("a script"); break;
    case PLAN_PYTHON:
    case PLAN_PYTHON_MAP: search->found = STR("a Python function"); break;
    default: break;
    }
    return search->found.data || plan_any_expression(plan, finds_in_expr, search);
}

Str fingerprint_obstacle(Arena *arena, const Plan *plan) {
    if (!os_build_id().data) {
        return STR("a program that was linked without a build id");
    }
    ObstacleSearch search = {.arena = arena};
    return plan_any(plan, finds_in_operator, &search) ? search.found : (Str){0};
}

/* ---- Settings. ---- */

/* Of the honoured settings, these decide no row and no file, or only through what a plan holds anyway. Any other
 * counts. A name that ends in * stands for all that start so. */
static const char settings_without_bearing[] =
    /* Where and by whom the work is done, and how it is shown. */
    "spark.app.* spark.master spark.driver.* spark.executor.* spark.executorEnv.* spark.local.dir spark.checkpoint.dir "
    "spark.files spark.submit.* spark.python.* spark.task.* spark.connect.* spark.redaction.* spark.sql.redaction.* "
    "spark.sql.cli.* hive.cli.* spark.sql.repl.* spark.sql.session.localRelation* spark.sql.defaultCacheStorageLevel "
    /* The engine's own choose among ways to the same result, but for `strict`, which every Semantics has. */
    "spark.firesteel.* "
    /* How tables are found and reached. */
    "spark.sql.warehouse.dir spark.sql.catalogImplementation hive.metastore.* hive.imetastoreclient.* metastore.* "
    "javax.jdo.* fs.defaultFS fs.trash.* fs.s3a.*";

/* Those of S3 that are stored with an object, also in their forms for one bucket. */
static bool protects_objects(Str key) {
    return str_find(key, STR("encryption")) != SIZE_MAX || str_ends_with(key, STR(".acl.default"));
}

static bool has_bearing(Option given) {
    const Setting *setting = setting_classify(given.key);
    if (!setting || setting->treatment != SETTING_HONOURED) {
        return setting && (setting->flags & SETTING_CHECKED_AT_USE);
    }
    if (option_names_match(settings_without_bearing, str_from(setting->key))) {
        return protects_objects(given.key);
    }
    /* A default that is spelled out matters only where it outranks another key. */
    bool can_outrank = setting->fallback || setting_is_hadoops(setting);
    return can_outrank || !setting->initial || !str_is(given.value, setting->initial);
}

static Options settings_with_bearing(Arena *arena, Options settings) {
    Options chosen = {0};
    for (size_t at = 0; at < settings.count; at++) {
        if (has_bearing(settings.items[at])) {
            list_push(arena, &chosen, settings.items[at]);
        }
    }
    options_sort(chosen);
    return chosen;
}

bool fingerprint_plan(Arena *scratch, const Plan *plan, Options settings, Str extra, Fingerprint *fingerprint,
                      Error *err) {
    Buffer out = {.arena = arena_child(scratch)};
    char release[ZONE_RELEASE_SIZE];
    buffer_put_str(&out, os_build_id());
    buffer_put_str(&out, zone_database_release(release));
    /* Whatever the session's zone is, ORC's timestamps and old calendars are read and written in the machine's. */
    buffer_put_str(&out, zone_name(zone_system()));
    options_encode(settings_with_bearing(out.arena, settings), &out);
    buffer_put_str(&out, extra);
    bool ok = plan_encode_canonical(plan, &out, err);
    Digest digest = digest_of(buffer_str(&out), 0);
    _Static_assert(sizeof(digest) == sizeof(*fingerprint), "a fingerprint is a digest");
    memcpy(fingerprint->bytes, digest.bytes, sizeof(digest));
    arena_free(out.arena);
    return ok;
}
