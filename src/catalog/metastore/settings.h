/* settings.h: the settings that name a Hive Metastore, and how to talk to it. */
#pragma once

#include "base/options.h"

#define SETTING_METASTORE_URIS "hive.metastore.uris"
#define SETTING_METASTORE_TIMEOUT "hive.metastore.client.socket.timeout"
#define SETTING_METASTORE_WAREHOUSE "hive.metastore.warehouse.dir"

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

/* Whether metastore_settings_read looks at this one. */
bool metastore_is_setting(Str name);

/* `settings` are Hive's, trimmed and with no prefix. Another kind of metastore fails by name, unless an empty
 * hive.metastore.uris asks for none. So does a way of connecting that is not implemented, such as Kerberos. */
MUST_USE bool metastore_settings_read(Arena *arena, Options settings, MetastoreSettings *metastore, Error *err);
