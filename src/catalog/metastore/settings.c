/* settings.c: reading the metastore's settings. */
#include "catalog/metastore/settings.h"

#include "base/text/duration.h"

#define SETTING_BATCH "hive.metastore.batch.retrieve.max"
#define SETTING_CATALOG "metastore.catalog.default"

enum { DEFAULT_TIMEOUT = 60000, DEFAULT_BATCH = 300, MAX_BATCH = INT16_MAX - 1, MAX_PORT = 65535 };

static const struct {
    const char *key;
    const char *value;
    const char *feature;
} missing_features[] = {
    {.key = "hive.metastore.sasl.enabled", .value = "true", .feature = "Kerberos (SASL)"},
    {.key = "hive.metastore.use.SSL", .value = "true", .feature = "TLS"},
    {.key = "hive.metastore.thrift.framed.transport.enabled", .value = "true", .feature = "Thrift's framed transport"},
    {.key = "hive.metastore.thrift.compact.protocol.enabled", .value = "true", .feature = "Thrift's compact protocol"},
    {.key = "hive.metastore.client.transport.mode", .value = "http", .feature = "HTTP"},
};

/* Each names a metastore that is no Thrift service. */
#define SETTING_DATABASE_URL "javax.jdo.option.ConnectionURL"
static const char *const client_factory_settings[] = {"hive.metastore.client.factory.class",
                                                      "hive.imetastoreclient.factory.class"};

bool metastore_is_setting(Str name) {
    static const char *const others[] = {SETTING_METASTORE_URIS, SETTING_METASTORE_TIMEOUT, SETTING_METASTORE_WAREHOUSE,
                                         SETTING_BATCH,          SETTING_CATALOG,           SETTING_DATABASE_URL};
    bool found = false;
    for (size_t at = 0; at < COUNT_OF(others); at++) {
        found |= str_is_fold(name, others[at]);
    }
    for (size_t at = 0; at < COUNT_OF(client_factory_settings); at++) {
        found |= str_is_fold(name, client_factory_settings[at]);
    }
    for (size_t at = 0; at < COUNT_OF(missing_features); at++) {
        found |= str_is_fold(name, missing_features[at].key);
    }
    return found;
}

static bool refuse_value(const char *key, Str value, const char *requirement, Error *err) {
    return error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", key), param_str("confValue", value),
                     param_text("confRequirement", requirement));
}

/* thrift://host:port, where the host may be an IPv6 address in brackets, and the port is by default 9083. */
static bool parse_address(Arena *arena, Str uri, MetastoreAddress *address) {
    Str scheme = STR("thrift://");
    if (!str_starts_with(uri, scheme)) {
        return false;
    }
    const char *host = arena_str(arena, uri).data + scheme.size;
    bool bracketed = *host == '[';
    size_t size = bracketed ? strcspn(++host, "]") : strcspn(host, ":/");
    Str rest = str_from(host + size + (host[size] == ']'));
    rest.size -= str_ends_with(rest, STR("/"));
    Str port = rest.size ? str_slice(rest, 1, rest.size) : STR("9083");
    int64_t number;
    *address = (MetastoreAddress){.uri = arena_str(arena, uri),
                                  .host = arena_str(arena, (Str){.data = host, .size = size}),
                                  .port = arena_str(arena, port)};
    return size && !strpbrk(host, "@${ \t\r\n") && (!bracketed || host[size]) && (!rest.size || rest.data[0] == ':') &&
           str_to_int64(port, &number) && number > 0 && number <= MAX_PORT;
}

static bool parse_addresses(Arena *arena, Str uris, MetastoreSettings *metastore, Error *err) {
    while (uris.size) {
        size_t end = MIN(str_find(uris, STR(",")), uris.size);
        Str uri = str_trim(str_slice(uris, 0, end));
        MetastoreAddress address;
        if (!parse_address(arena, uri, &address)) {
            /* What stands before an @ may be a password. */
            return refuse_value(SETTING_METASTORE_URIS, memchr(uris.data, '@', uris.size) ? STR("...@...") : uri,
                                "use thrift://host:port, with commas between several", err);
        }
        list_push(arena, &metastore->addresses, address);
        uris = str_slice(uris, MIN(end + 1, uris.size), uris.size);
    }
    return true;
}

/* Hive's form: a whole number of seconds, or of the unit that follows it. 0 is no limit. */
static bool parse_timeout(Arena *arena, Str text, int64_t *milliseconds) {
    if (!duration_parse(arena, text, 1000, milliseconds)) {
        return false;
    }
    *milliseconds = *milliseconds ? MIN(*milliseconds, INT32_MAX) : INT32_MAX;
    return true;
}

/* Tables must not go to a private catalog where the installation has a shared one. Hive's default, an embedded Derby
 * database, is as private as ours. No value is shown, since a URL may hold a password. */
static bool check_no_other_metastore(Options settings, Error *err) {
    Str uris = options_get(settings, SETTING_METASTORE_URIS);
    if (uris.data && !uris.size) {
        return true;
    }
    for (size_t at = 0; at < COUNT_OF(client_factory_settings); at++) {
        Str factory = options_get(settings, client_factory_settings[at]);
        if (factory.size && !str_ends_with(factory, STR(".SessionHiveMetaStoreClientFactory"))) {
            return error_unsupported(err,
                                     "the metastore that %s names, such as AWS Glue. Set it to nothing to use another",
                                     client_factory_settings[at]);
        }
    }
    Str url = options_get(settings, SETTING_DATABASE_URL);
    bool is_embedded = str_starts_with(url, STR("jdbc:derby:")) && !str_starts_with(url, STR("jdbc:derby://"));
    return uris.size || !url.size || is_embedded ||
           error_unsupported(err, "reading a metastore's own database, which " SETTING_DATABASE_URL
                                  " names. Set " SETTING_METASTORE_URIS
                                  " to its Thrift service, or to nothing for a private catalog");
}

bool metastore_settings_read(Arena *arena, Options settings, MetastoreSettings *metastore, Error *err) {
    *metastore = (MetastoreSettings){.timeout = DEFAULT_TIMEOUT,
                                     .warehouse = arena_str(arena, options_get(settings, SETTING_METASTORE_WAREHOUSE))};
    if (!check_no_other_metastore(settings, err) ||
        !parse_addresses(arena, options_get(settings, SETTING_METASTORE_URIS), metastore, err)) {
        return false;
    }
    if (!metastore->addresses.count) {
        return true;
    }
    for (size_t at = 0; at < COUNT_OF(missing_features); at++) {
        if (str_is_fold(options_get(settings, missing_features[at].key), missing_features[at].value)) {
            return error_unsupported(err, "%s for the Hive Metastore, which %s=%s asks for",
                                     missing_features[at].feature, missing_features[at].key,
                                     missing_features[at].value);
        }
    }
    Str catalog = options_get(settings, SETTING_CATALOG);
    if (catalog.size && !str_is_fold(catalog, "hive")) {
        return error_unsupported(err,
                                 "a catalog of the Hive Metastore other than hive, which " SETTING_CATALOG " names");
    }
    Str timeout = options_get(settings, SETTING_METASTORE_TIMEOUT), batch = options_get(settings, SETTING_BATCH);
    int64_t batch_size = DEFAULT_BATCH;
    if (timeout.size && !parse_timeout(arena, timeout, &metastore->timeout)) {
        return refuse_value(SETTING_METASTORE_TIMEOUT, timeout, "use a time such as 60s or 500ms", err);
    }
    if (batch.size && (!str_to_int64(batch, &batch_size) || batch_size < 1)) {
        return refuse_value(SETTING_BATCH, batch, "it must be positive", err);
    }
    metastore->batch_size = (size_t)MIN(batch_size, MAX_BATCH);
    return true;
}
