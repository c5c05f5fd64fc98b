/* settings.c: reading hive-site.xml, and the metastore's settings. */
#include "catalog/metastore/settings.h"

#include "base/duration.h"
#include "io/file_system.h"
#include "record/xml_document.h"

#define SETTING_BATCH "hive.metastore.batch.retrieve.max"

enum { DEFAULT_TIMEOUT = 60000, DEFAULT_BATCH = 300, MAX_BATCH = INT16_MAX - 1, MAX_PORT = 65535 };

static const struct {
    const char *key;
    const char *value;
    const char *feature;
} missing_features[] = {
    {"hive.metastore.sasl.enabled", "true", "Kerberos (SASL)"},
    {"hive.metastore.use.SSL", "true", "TLS"},
    {"hive.metastore.thrift.framed.transport.enabled", "true", "Thrift's framed transport"},
    {"hive.metastore.thrift.compact.protocol.enabled", "true", "Thrift's compact protocol"},
    {"hive.metastore.client.transport.mode", "http", "HTTP"},
};

/* ---- The file. ---- */

static Str child_text(Arena *arena, const XmlNode *element, const char *name) {
    for (size_t at = 0; at < element->children.count; at++) {
        const XmlNode *child = &element->children.items[at];
        if (str_is(child->name, name)) {
            Buffer text = {.arena = arena};
            for (size_t part = 0; part < child->children.count; part++) {
                buffer_append(&text, child->children.items[part].text);
            }
            return arena_str(arena, str_trim(buffer_str(&text)));
        }
    }
    return (Str){0};
}

bool site_file_read(Arena *arena, Str path, Options *properties, Error *err) {
    FileStatus status;
    Str text;
    const XmlNode *root = NULL;
    *properties = (Options){0};
    if (!path_status(path.data, &status, err) ||
        (status.exists && (!file_read_all(arena, path.data, &text, err) || !xml_parse(arena, text, &root, err)))) {
        return false;
    }
    if (status.exists && (!root || !str_is(root->name, "configuration"))) {
        return error_set(err, ERR_MALFORMED_SITE_FILE, param_str("path", path));
    }
    for (size_t at = 0; root && at < root->children.count; at++) {
        const XmlNode *element = &root->children.items[at];
        if (str_ends_with(element->name, STR(":include"))) {
            return error_unsupported(err, "including another file, as %s does", path.data);
        }
        Option property = {child_text(arena, element, "name"), child_text(arena, element, "value")};
        if (str_is(element->name, "property") && property.key.data && property.value.data) {
            *properties = options_with(arena, *properties, property.key, property.value);
        }
    }
    return true;
}

/* ---- The settings. ---- */

typedef struct Given {
    Arena *arena;
    Options settings;
    Options site;
} Given;

static Str value_of(const Given *given, const char *key) {
    static const char *const prefixes[] = {"", "spark.", "spark.hadoop."};
    for (size_t at = 0; at < COUNT_OF(prefixes); at++) {
        Str value = options_get(given->settings, arena_format(given->arena, "%s%s", prefixes[at], key).data);
        if (value.data) {
            return arena_str(given->arena, str_trim(value));
        }
    }
    return options_get(given->site, key);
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
    *address = (MetastoreAddress){arena_str(arena, uri), arena_str(arena, (Str){host, size}), arena_str(arena, port)};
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

bool metastore_settings_read(Arena *arena, Options settings, Options site, MetastoreSettings *metastore, Error *err) {
    Given given = {arena, settings, site};
    *metastore = (MetastoreSettings){.timeout = DEFAULT_TIMEOUT};
    if (!parse_addresses(arena, value_of(&given, SETTING_METASTORE_URIS), metastore, err)) {
        return false;
    }
    if (!metastore->addresses.count) {
        return true;
    }
    for (size_t at = 0; at < COUNT_OF(missing_features); at++) {
        if (str_is_fold(value_of(&given, missing_features[at].key), missing_features[at].value)) {
            return error_unsupported(err, "%s for the Hive Metastore, which %s=%s asks for",
                                     missing_features[at].feature, missing_features[at].key,
                                     missing_features[at].value);
        }
    }
    Str timeout = value_of(&given, SETTING_METASTORE_TIMEOUT), batch = value_of(&given, SETTING_BATCH);
    int64_t batch_size = DEFAULT_BATCH;
    if (timeout.size && !parse_timeout(arena, timeout, &metastore->timeout)) {
        return refuse_value(SETTING_METASTORE_TIMEOUT, timeout, "use a time such as 60s or 500ms", err);
    }
    if (batch.size && (!str_to_int64(batch, &batch_size) || batch_size < 1)) {
        return refuse_value(SETTING_BATCH, batch, "it must be positive", err);
    }
    metastore->batch_size = (size_t)MIN(batch_size, MAX_BATCH);
    metastore->warehouse = value_of(&given, "hive.metastore.warehouse.dir");
    return true;
}
