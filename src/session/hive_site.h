/* hive_site.h: what an engine takes from Hive's settings, and from hive-site.xml in SPARK_CONF_DIR. */
#pragma once

#include "session/engine.h"

/* Fills `engine->metastore`. If one is named, the file also gives the settings that the engine was not given: the
 * warehouse, and those of S3. */
MUST_USE bool hive_site_apply(Engine *engine, Error *err);
