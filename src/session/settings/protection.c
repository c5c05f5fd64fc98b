/* protection.c: the settings that ask for protection. */
#include "session/settings/protection.h"

#include "base/os/user.h"
#include "cluster/ray_cluster.h"
#include "config/hadoop_settings.h"
#include "io/file_driver.h"
#include "io/umask.h"
#include "session/settings/settings.h"

#include <stdlib.h>

static bool is_turned_on(Str value) {
    value = str_trim(value);
    return value.size && !str_is_fold(value, "false");
}

static bool refuse(const char *feature, Str key, Error *err) {
    return error_unsupported(err, "%s, which %.*s asks for", feature, STR_ARG(key));
}

/* ---- Files. ---- */

typedef struct FileProtection {
    const char *prefix; /* of the keys, in lower case */
    const char *format; /* of the files that it protects; NULL for all that are written to S3 */
    const char *feature;
} FileProtection;

/* The values of fs.s3a.encryption.algorithm are checked where a bucket is configured. */
static const FileProtection file_protections[] = {
    {.prefix = "parquet.encryption.", .format = "parquet", .feature = "writing encrypted Parquet files"},
    {.prefix = "parquet.crypto.", .format = "parquet", .feature = "writing encrypted Parquet files"},
    {.prefix = "orc.encrypt", .format = "orc", .feature = "writing encrypted ORC files"},
    {.prefix = "orc.mask", .format = "orc", .feature = "masking the columns of ORC files"},
    {.prefix = "fs.s3.cse.enabled", .format = NULL, .feature = "client-side encryption on S3"},
    {.prefix = "fs.s3.csev2.enabled", .format = NULL, .feature = "client-side encryption on S3"},
    {.prefix = "fs.s3.enableserversideencryption", .format = NULL, .feature = "EMRFS's settings for encryption on S3"},
    {.prefix = "fs.s3.serversideencryption", .format = NULL, .feature = "EMRFS's settings for encryption on S3"},
    {.prefix = "fs.s3.canned.acl", .format = NULL, .feature = "EMRFS's setting for ACLs on S3"},
    {.prefix = "fs.s3a.encryption.context", .format = NULL, .feature = "an encryption context on S3"},
    {.prefix = "fs.s3a.accesspoint.", .format = NULL, .feature = "S3 access points"},
    {.prefix = "fs.s3a.endpoint.fips", .format = NULL, .feature = "S3's FIPS endpoints"},
    {.prefix = "fs.s3a.create.header.", .format = NULL, .feature = "custom headers on S3 objects"},
    {.prefix = "fs.s3a.delegation.token.binding", .format = NULL, .feature = "delegation tokens for S3"},
    {.prefix = "fs.s3a.custom.signers", .format = NULL, .feature = "custom signers of S3 requests"},
    {.prefix = "fs.s3a.security.credential.provider.path",
     .format = NULL,
     .feature = "S3 settings from a Hadoop credential store"},
    {.prefix = "hadoop.security.credential.provider.path",
     .format = NULL,
     .feature = "S3 settings from a Hadoop credential store"},
};

static const FileProtection *find_protection(Str name) {
    for (size_t row = 0; row < COUNT_OF(file_protections); row++) {
        Str prefix = str_from(file_protections[row].prefix);
        if (name.size >= prefix.size && str_equal_fold(str_slice(name, 0, prefix.size), prefix)) {
            return &file_protections[row];
        }
    }
    return NULL;
}

bool protection_is_setting(Str name) { return find_protection(name); }

static bool is_in_s3(Str location) { return path_file_system(location) == &s3_file_system; }

/* `fs.s3a.bucket.NAME.x` stands for `fs.s3a.x` where `location` is in that bucket. */
static Str name_for_location(Arena *arena, Str name, Str location) {
    if (!is_in_s3(location)) {
        return name;
    }
    Str prefix = arena_format(arena, "fs.s3a.bucket.%.*s.", STR_ARG(path_authority(location)));
    if (!str_starts_with(name, prefix)) {
        return name;
    }
    return arena_format(arena, "fs.s3a.%.*s", STR_ARG(str_slice(name, prefix.size, name.size)));
}

static bool applies_to(const FileProtection *protection, const Source *target) {
    if (protection->format) {
        return strcmp(protection->format, target->format->name) == 0;
    }
    return is_in_s3(target->location);
}

bool protection_check_write(Arena *arena, const Source *target, Options requests, Error *err) {
    for (size_t at = 0; at < requests.count; at++) {
        Str name = hadoop_setting_name(requests.items[at].key);
        const FileProtection *protection = find_protection(name_for_location(arena, name, target->location));
        if (protection && applies_to(protection, target) && is_turned_on(hadoop_setting(requests, name))) {
            return refuse(protection->feature, name, err);
        }
    }
    return true;
}

bool protection_check_options(Options options, Error *err) {
    for (size_t at = 0; at < options.count; at++) {
        Str name = hadoop_setting_name(options.items[at].key);
        const FileProtection *protection = find_protection(name);
        if (protection && is_turned_on(options.items[at].value)) {
            return refuse(protection->feature, name, err);
        }
        if (str_is_fold(name, SETTING_UMASK)) {
            return error_unsupported(err, SETTING_UMASK " as an option of one table or path; make it a setting");
        }
    }
    return true;
}

/* ---- Settings. ---- */

bool protection_check_setting(Str key, Str value, Error *err) {
    Str name = hadoop_setting_name(key);
    if (str_is_fold(name, "spark.io.encryption.enabled") && is_turned_on(value)) {
        return refuse("encrypting the data that it spills to disk", key, err);
    }
    return !str_is_fold(name, SETTING_UMASK) || umask_parse(str_trim(value), &(int){0}, err);
}

/* ---- The network. ---- */

static const char *const network_settings[] = {
    "spark.authenticate",
    "spark.authenticate.enableSaslEncryption",
    "spark.network.crypto.enabled",
    "spark.network.sasl.serverAlwaysEncrypt",
    "spark.ssl.enabled",
    "spark.ssl.rpc.enabled",
};

/* An engine on one machine, with its clients there too, sends nothing that these settings would protect. */
static bool uses_network(Options settings) {
    Str address = settings_text(settings, "spark.connect.grpc.binding.address");
    bool is_loopback = !address.size || str_starts_with(address, STR("127.")) || str_is(address, "::1") ||
                       str_is(address, "localhost");
    return !is_loopback || master_is_ray(settings_text(settings, "spark.master"));
}

static bool check_network(Options settings, Error *err) {
    for (size_t at = 0; at < COUNT_OF(network_settings); at++) {
        if (is_turned_on(options_get(settings, network_settings[at])) && uses_network(settings)) {
            return refuse("Spark's encryption and authentication between machines", str_from(network_settings[at]),
                          err);
        }
    }
    return true;
}

/* ---- Users. ---- */

static const char *const principal_settings[] = {"spark.kerberos.principal", "spark.yarn.principal"};

static bool check_user(Arena *arena, const char *source, Str user, Error *err) {
    if (!user.size) {
        return true;
    }
    Str owner = user_of_process(arena);
    return str_equal(user, owner) || error_set(err, ERR_OTHER_USER, param_text("source", source),
                                               param_str("user", user), param_str("owner", owner));
}

static bool check_users(Arena *arena, Options settings, Error *err) {
    for (size_t at = 0; at < COUNT_OF(principal_settings); at++) {
        /* A principal is user[/host][@REALM]. */
        Str principal = str_trim(options_get(settings, principal_settings[at]));
        size_t end = MIN(str_find(principal, STR("/")), str_find(principal, STR("@")));
        principal.size = MIN(end, principal.size);
        if (!check_user(arena, "--principal or spark.kerberos.principal", principal, err)) {
            return false;
        }
    }
    return check_user(arena, "--proxy-user or " VARIABLE_PROXY_USER, str_from(getenv(VARIABLE_PROXY_USER)), err);
}

bool protection_check_start(Arena *arena, Options settings, Error *err) {
    return check_network(settings, err) && (!settings_are_strict(settings) || check_users(arena, settings, err));
}
