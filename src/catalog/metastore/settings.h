/* settings.h: the settings that name a Hive Metastore, and how to talk to it. */
#pragma once

#include "base/options.h"

#define SETTING_METASTORE_URIS "hive.metastore.uris"
#define SETTING_METASTORE_TIMEOUT "hive.metastore.client.socket.timeout"

typedef struct MetastoreAddress {
    Str uri;
    Str host;
    Str port;
} MetastoreAddress;

typedef struct MetastoreSettings {
    LIST_OF(MetastoreAddress) addresses; /* none if no metastore is named */
    int64_t timeout;                     /* milliseconds for one call */
    size_t batch_size;                   /* partitions in one call */
    Str warehouse;                       /* hive.metastore.warehouse.dir; may be absent */
} MetastoreSettings;

/* Takes each Hive setting `key` from the first of `key`, `spark.key` and `spark.hadoop.key` in `settings`, and then
 * from `site`. A way of connecting that is not implemented, such as Kerberos, fails by name. */
MUST_USE bool metastore_settings_read(Arena *arena, Options settings, Options site, MetastoreSettings *metastore,
                                      Error *err);

/* The properties of a Hadoop configuration file, such as hive-site.xml. A missing file has none. */
MUST_USE bool site_file_read(Arena *arena, Str path, Options *properties, Error *err);
