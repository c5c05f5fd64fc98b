/* site.c: from the site's files to the engine's settings. */
#include "session/site/site.h"

#include "catalog/location.h"
#include "config/hadoop_settings.h"
#include "config/table.h"
#include "io/umask.h"
#include "session/context.h"
#include "session/settings/default_file_system.h"
#include "session/settings/protection.h"
#include "session/settings/settings.h"
#include "session/site/folders.h"
#include "session/site/hadoop_xml.h"
#include "session/site/java_options.h"
#include "session/site/properties.h"

#include <stdlib.h>

bool site_read_defaults(Arena *arena, Options *settings, Error *err) {
    Str path;
    return folders_find_spark_file(arena, "spark-defaults.conf", &path, err) &&
           (!path.data || properties_read(arena, path, settings, err));
}

/* ---- Gathering Hadoop's settings. ---- */

static bool read_site_file(Arena *arena, const char *name, HadoopProperties *properties, Error *err) {
    Str path;
    return folders_find_hadoop_file(arena, name, &path, err) &&
           (!path.data || hadoop_xml_read(arena, path, properties, err));
}

/* Spark lets the keys of the AWS variables outrank those of core-site.xml. */
static void prefer_aws_variables(Arena *arena, Options *values) {
    Str access_key = str_from(getenv("AWS_ACCESS_KEY_ID"));
    Str secret_key = str_from(getenv("AWS_SECRET_ACCESS_KEY"));
    Str token = str_from(getenv("AWS_SESSION_TOKEN"));
    if (!access_key.size || !secret_key.size || !options_get(*values, "fs.s3a.access.key").data) {
        return;
    }
    settings_put(arena, values, STR("fs.s3a.access.key"), access_key);
    settings_put(arena, values, STR("fs.s3a.secret.key"), secret_key);
    settings_remove(values, STR("fs.s3a.session.token"));
    if (token.size) {
        settings_put(arena, values, STR("fs.s3a.session.token"), token);
    }
}

/* Each under its own name. As in Spark, `final` binds neither hive-site.xml to core-site.xml nor the settings to it. */
static bool gather_values(Arena *arena, Options settings, Options *values, Error *err) {
    HadoopProperties site = {0};
    if (!read_site_file(arena, "core-site.xml", &site, err) || !read_site_file(arena, "hdfs-site.xml", &site, err)) {
        return false;
    }
    prefer_aws_variables(arena, &site.values);
    site.finals = (Options){0};
    if (!read_site_file(arena, "hive-site.xml", &site, err)) {
        return false;
    }
    for (size_t at = 0; at < settings.count; at++) {
        Str name = hadoop_setting_name(settings.items[at].key);
        bool is_sparks_own = str_starts_with(name, STR("spark."));
        if (!is_sparks_own) {
            settings_put(arena, &site.values, name, hadoop_setting(settings, name));
        }
    }
    *values = site.values;
    return true;
}

/* ---- Choosing among them. ---- */

static bool is_from_site(Str name) {
    const Setting *setting = setting_classify(name);
    return setting && setting->flags & SETTING_FROM_SITE;
}

/* Spark ignores the overwrite mode in these files. It is kept so that an overwrite can see what was meant. */
static bool is_used_by_sessions(Str name) {
    return str_starts_with(name, STR("fs.s3a.")) || str_is(name, SETTING_DEFAULT_FILE_SYSTEM) ||
           str_is(name, SETTING_UMASK) || str_is(name, SETTING_OVERWRITE_MODE) || protection_is_setting(name);
}

/* The RDDs of Python write their own files, and need know only one form. */
static bool spell_umask_in_octal(Arena *arena, Str *value, Error *err) {
    int mask;
    if (!umask_parse(*value, &mask, err)) {
        return false;
    }
    if (mask != UMASK_OF_PROCESS) {
        *value = arena_format(arena, "%03o", (unsigned)mask);
    }
    return true;
}

static bool take_setting(Engine *engine, Arena *scratch, Option setting, Error *err) {
    if (str_is(setting.key, SETTING_UMASK) && !spell_umask_in_octal(scratch, &setting.value, err)) {
        return false;
    }
    if (!is_from_site(setting.key)) {
        setting.key = arena_format(scratch, HADOOP_PREFIX "%.*s", STR_ARG(setting.key));
    }
    settings_put(engine->arena, &engine->settings, setting.key, setting.value);
    return settings_check(setting.key, setting.value, err);
}

/* Adds to the engine's settings, and gathers those that are only for reaching the metastore in `for_metastore`. */
static bool take_values(Engine *engine, Arena *scratch, Options values, Options *for_metastore, Error *err) {
    bool uses_hive = !settings_is(engine->settings, "spark.sql.catalogImplementation", "in-memory");
    for (size_t at = 0; at < values.count; at++) {
        Option setting = values.items[at];
        bool is_for_metastore = metastore_is_setting(setting.key);
        if (!is_for_metastore && !is_used_by_sessions(setting.key) && !is_from_site(setting.key)) {
            continue;
        }
        if (!hadoop_xml_expand(scratch, values, setting.value, &setting.value, err)) {
            return false;
        }
        if (is_for_metastore && !uses_hive && !str_is(setting.key, SETTING_METASTORE_WAREHOUSE)) {
            continue;
        }
        if (is_for_metastore) {
            list_push(scratch, for_metastore, setting);
        } else if (!take_setting(engine, scratch, setting, err)) {
            return false;
        }
    }
    return true;
}

/* ---- The warehouse. ---- */

static bool choose_warehouse(Engine *engine, Error *err) {
    Str warehouse = options_get(engine->settings, SETTING_WAREHOUSE);
    if (!warehouse.data) {
        warehouse = engine->metastore.warehouse;
        if (str_find(warehouse, STR("${")) != SIZE_MAX) {
            return error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", SETTING_METASTORE_WAREHOUSE),
                             param_str("confValue", warehouse),
                             param_text("confRequirement", "it refers to a variable that is not set"));
        }
    }
    if (!warehouse.size) {
        return true; /* Spark's default is on the local disk, whatever the default file system */
    }
    warehouse = arena_str(engine->arena, str_trim(warehouse));
    Str qualified;
    if (default_file_system_qualify(engine->arena, engine->settings, warehouse, &qualified, err) &&
        location_resolve(engine->arena, qualified, &(Str){0}, err)) {
        settings_put(engine->arena, &engine->settings, STR(SETTING_WAREHOUSE), qualified);
        return true;
    }
    if (!engine->metastore.addresses.count) {
        return error_in(err, "the warehouse; " SETTING_WAREHOUSE " names another");
    }
    /* A metastore's tables may lie elsewhere, so only a new database needs the warehouse. */
    engine->unreachable_warehouse = qualified;
    settings_remove(&engine->settings, STR(SETTING_WAREHOUSE));
    return true;
}

bool site_apply(Engine *engine, Error *err) {
    Arena *scratch = arena_child(engine->arena);
    Options values = {0};
    Options for_metastore = {0};
    bool ok = java_options_apply(engine->arena, &engine->settings, err) &&
              gather_values(scratch, engine->settings, &values, err) &&
              take_values(engine, scratch, values, &for_metastore, err) &&
              metastore_settings_read(engine->arena, for_metastore, &engine->metastore, err) &&
              choose_warehouse(engine, err);
    arena_free(scratch);
    return ok;
}
