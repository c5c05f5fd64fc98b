/* hive_site.c: from Hive's settings to the engine's. */
#include "session/hive_site.h"

#include "catalog/listing.h"
#include "session/settings.h"

#include <stdlib.h>

static void take_s3_settings(Engine *engine, Options site) {
    for (size_t at = 0; at < site.count; at++) {
        Str key = site.items[at].key, full_key = arena_format(engine->arena, "spark.hadoop.%s", key.data);
        if (str_starts_with(key, STR("fs.s3a.")) && !settings_get(engine->settings, key).data &&
            !settings_get(engine->settings, full_key).data) {
            settings_put(engine->arena, &engine->settings, full_key, site.items[at].value);
        }
    }
}

/* A warehouse on a file system that the engine lacks must not keep it from reading tables that lie elsewhere. */
static void take_warehouse(Engine *engine) {
    Str warehouse = engine->metastore.warehouse;
    Error unreachable;
    if (!warehouse.size || options_get(engine->settings, SETTING_WAREHOUSE).data) {
        return;
    }
    if (location_resolve(engine->arena, warehouse, &(Str){0}, &unreachable)) {
        settings_put(engine->arena, &engine->settings, STR(SETTING_WAREHOUSE), warehouse);
    } else {
        engine->unreachable_warehouse = warehouse;
    }
}

bool hive_site_apply(Engine *engine, Error *err) {
    Arena *arena = engine->arena;
    const char *folder = getenv("SPARK_CONF_DIR");
    Options site = {0};
    if ((folder && !site_file_read(arena, path_join(arena, str_from(folder), STR("hive-site.xml")), &site, err)) ||
        !metastore_settings_read(arena, engine->settings, site, &engine->metastore, err)) {
        return false;
    }
    if (engine->metastore.addresses.count) {
        take_s3_settings(engine, site);
        take_warehouse(engine);
    }
    return true;
}
