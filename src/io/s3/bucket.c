/* bucket.c: the paths of objects, and the settings of their buckets. */
#include "io/s3/bucket.h"

#include "config/hadoop_settings.h"
#include "config/settings.h"

#include <ctype.h>
#include <stdlib.h>

#define BUCKET_PREFIX S3_SETTING_PREFIX "bucket."
#define SETTING_TIMEOUT "fs.s3a.connection.timeout"
#define LOWER_CASE_NAME "abcdefghijklmnopqrstuvwxyz0123456789-"

enum { SMALLEST_PART = 5 << 20, LARGEST_PART = 1 << 30, DAY = 86400000 };

static bool is_made_of(Str text, const char *characters) {
    for (size_t at = 0; at < text.size; at++) {
        if (!text.data[at] || !strchr(characters, text.data[at])) {
            return false;
        }
    }
    return text.size > 0;
}

Str object_name(Str path) { return str_slice(path, str_find(path, STR("://")) + strlen("://"), path.size); }

Str object_bucket(Str path) {
    Str name = object_name(path);
    return str_slice(name, 0, MIN(str_find(name, STR("/")), name.size));
}

Str object_key(Str path) {
    Str name = object_name(path);
    return str_slice(name, MIN(object_bucket(path).size + 1, name.size), name.size);
}

bool object_check_path(Str path, Error *err) {
    Str bucket = object_bucket(path);
    return (is_made_of(bucket, LOWER_CASE_NAME "ABCDEFGHIJKLMNOPQRSTUVWXYZ._") &&
            isalnum((unsigned char)bucket.data[0])) ||
           error_set(err, ERR_OBJECT_PATH_INVALID);
}

/* ---- Settings. ---- */

static bool refuse(const char *name, const char *reason, Error *err) {
    return error_set(err, ERR_OBJECT_STORE_SETTING, param_text("name", name), param_text("reason", reason));
}

/* `fs.s3a.bucket.NAME.x` stands for `fs.s3a.x`. */
static Options settings_of_bucket(Arena *arena, Str name, Options all) {
    Str prefix = arena_format(arena, BUCKET_PREFIX "%s.", name.data);
    Options settings = all;
    for (const Option *option = all.items; option < all.items + all.count; option++) {
        if (str_starts_with(option->key, prefix)) {
            Str key = arena_format(arena, S3_SETTING_PREFIX "%s", option->key.data + prefix.size);
            settings = options_with(arena, settings, hadoop_setting_name(key), option->value);
        }
    }
    return settings;
}

typedef struct Unit {
    const char *suffix;
    int64_t factor;
} Unit;

static const Unit counts[] = {{.suffix = "", .factor = 1}, {0}};
static const Unit sizes[] = {{.suffix = "", .factor = 1},
                             {.suffix = "k", .factor = 1 << 10},
                             {.suffix = "m", .factor = 1 << 20},
                             {.suffix = "g", .factor = 1 << 30},
                             {0}};
static const Unit times[] = {{.suffix = "", .factor = 1},        {.suffix = "ms", .factor = 1},
                             {.suffix = "s", .factor = 1000},    {.suffix = "m", .factor = 60000},
                             {.suffix = "h", .factor = 3600000}, {0}};

static const struct {
    const char *name;
    size_t member;
    const Unit *units;
    int64_t initial; /* 0 where the table of settings has the default */
    int64_t least, most;
} numbers[] = {
    {.name = "fs.s3a.attempts.maximum",
     .member = offsetof(Bucket, server.attempts),
     .units = counts,
     .initial = 5,
     .least = 1,
     .most = 1000},
    {.name = "fs.s3a.connection.establish.timeout",
     .member = offsetof(Bucket, server.connect_milliseconds),
     .units = times,
     .initial = 5000,
     .least = 1,
     .most = DAY},
    {.name = SETTING_TIMEOUT,
     .member = offsetof(Bucket, server.silence_milliseconds),
     .units = times,
     .initial = 15000,
     .least = 1,
     .most = DAY},
    {.name = "fs.s3a.retry.interval",
     .member = offsetof(Bucket, server.backoff_milliseconds),
     .units = times,
     .initial = 200,
     .least = 1,
     .most = DAY},
    {.name = SETTING_LEASE, .member = offsetof(Bucket, lease_milliseconds), .units = times, .least = 2000, .most = DAY},
    {.name = "fs.s3a.multipart.size",
     .member = offsetof(Bucket, part_size),
     .units = sizes,
     .initial = 8 << 20,
     .least = SMALLEST_PART,
     .most = LARGEST_PART},
    {.name = "fs.s3a.multipart.threshold",
     .member = offsetof(Bucket, copy_part_size),
     .units = sizes,
     .initial = 128 << 20,
     .least = SMALLEST_PART,
     .most = LARGEST_PART},
    {.name = "fs.s3a.paging.maximum",
     .member = offsetof(Bucket, page_size),
     .units = counts,
     .initial = 1000,
     .least = 1,
     .most = 1000},
};

static bool parse_number(Str text, const Unit *units, int64_t *value) {
    size_t digits = strspn(text.data, "0123456789");
    for (const Unit *unit = units; unit->suffix; unit++) {
        if (str_is_fold(str_slice(text, digits, text.size), unit->suffix)) {
            return str_to_int64(str_slice(text, 0, digits), value) &&
                   !__builtin_mul_overflow(*value, unit->factor, value);
        }
    }
    return false;
}

static const char *describe_misfit(const Unit *units) {
    if (units == times) {
        return "it is not a time such as 500ms or 30s";
    }
    return units == sizes ? "it is not a size such as 64M" : "it is not a whole number";
}

/* As in Hadoop, a value outside its range stands for the nearest one inside. */
static bool read_numbers(Bucket *bucket, Options settings, Error *err) {
    for (size_t row = 0; row < COUNT_OF(numbers); row++) {
        Str text = options_get(settings, numbers[row].name);
        int64_t value = numbers[row].initial;
        if (!text.size && !value) {
            text = settings_default(numbers[row].name);
        }
        if (text.size && !parse_number(text, numbers[row].units, &value)) {
            return refuse(numbers[row].name, describe_misfit(numbers[row].units), err);
        }
        *(int64_t *)((char *)bucket + numbers[row].member) = MIN(MAX(value, numbers[row].least), numbers[row].most);
    }
    return true;
}

/* The first of `names`, which end at NULL, that has a value; or absent. */
static Str first_of(Options values, const char *const *names) {
    while (*names && !options_get(values, *names).size) {
        names++;
    }
    return *names ? options_get(values, *names) : (Str){0};
}

#define FIRST_OF(values, ...) first_of(values, (const char *const[]){__VA_ARGS__, NULL})

static bool read_endpoint(Arena *arena, Bucket *bucket, Options values, Error *err) {
    Str endpoint =
        FIRST_OF(values, "fs.s3a.endpoint", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "profile.endpoint_url");
    Str region = FIRST_OF(values, "fs.s3a.endpoint.region", "AWS_REGION", "AWS_DEFAULT_REGION", "profile.region");
    bool is_secure = true;
    if (!option_flag(values, "fs.s3a.connection.ssl.enabled", &is_secure, err) ||
        !option_flag(values, "fs.s3a.path.style.access", &bucket->is_path_style, err)) {
        return false;
    }
    if (str_starts_with(endpoint, STR("http://")) || str_starts_with(endpoint, STR("https://"))) {
        is_secure = str_starts_with(endpoint, STR("https"));
        endpoint = object_name(endpoint);
    }
    endpoint.size -= str_ends_with(endpoint, STR("/"));
    if (endpoint.data && (!endpoint.size || strpbrk(endpoint.data, "@?# ") || strstr(endpoint.data, "://"))) {
        return refuse("fs.s3a.endpoint", "it is not a host, or an http or https URL with no user and password", err);
    }
    bucket->protocol = is_secure ? STR("https://") : STR("http://");
    bucket->endpoint = str_is(endpoint, "s3.amazonaws.com") ? (Str){0} : arena_str(arena, endpoint);
    bucket->region = region.data ? region : STR("us-east-1");
    /* No name can stand before an address, and a certificate covers only one more label. */
    bucket->is_path_style |= is_made_of(endpoint, "0123456789.:") || str_starts_with(endpoint, STR("[")) ||
                             !is_made_of(bucket->name, LOWER_CASE_NAME);
    return (is_made_of(bucket->region, LOWER_CASE_NAME "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") &&
            bucket->region.size < REGION_SIZE) ||
           refuse("fs.s3a.endpoint.region", "it is not a name such as eu-west-1", err);
}

static void add_header(Arena *arena, StrList *headers, const char *name, Str value) {
    if (value.size) {
        list_push(arena, headers, arena_format(arena, "%s: %.*s", name, STR_ARG(value)));
    }
}

/* Hadoop spells `bucket-owner-full-control` as BucketOwnerFullControl. */
static Str acl_of(Arena *arena, Str name) {
    Buffer acl = {.arena = arena};
    for (size_t at = 0; at < name.size; at++) {
        buffer_append_text(&acl, at && isupper((unsigned char)name.data[at]) ? "-" : "");
        buffer_append_char(&acl, str_lower_byte(name.data[at]));
    }
    return buffer_str(&acl);
}

static bool read_headers(Arena *arena, Bucket *bucket, Options settings, Error *err) {
    Str cipher = FIRST_OF(settings, "fs.s3a.encryption.algorithm", "fs.s3a.server-side-encryption-algorithm");
    Str key = FIRST_OF(settings, "fs.s3a.encryption.key", "fs.s3a.server-side-encryption.key");
    Str storage = options_get(settings, "fs.s3a.create.storage.class");
    StrList *creation = &bucket->creation_headers;
    bool pays = false;
    if (str_is_fold(cipher, "SSE-KMS")) {
        add_header(arena, creation, "x-amz-server-side-encryption", STR("aws:kms"));
        add_header(arena, creation, "x-amz-server-side-encryption-aws-kms-key-id", key);
    } else if (str_is_fold(cipher, "AES256")) {
        add_header(arena, creation, "x-amz-server-side-encryption", STR("AES256"));
    } else if (cipher.size) {
        return error_unsupported(err, "fs.s3a.encryption.algorithm other than AES256 or SSE-KMS");
    }
    if (storage.size && !str_is_fold(storage, "standard")) {
        return error_unsupported(err, "fs.s3a.create.storage.class other than standard");
    }
    if (!option_flag(settings, "fs.s3a.requester.pays.enabled", &pays, err)) {
        return false;
    }
    add_header(arena, creation, "x-amz-acl", acl_of(arena, options_get(settings, "fs.s3a.acl.default")));
    add_header(arena, &bucket->headers, "x-amz-request-payer", pays ? STR("requester") : STR(""));
    add_header(arena, &bucket->headers, "x-amz-security-token", bucket->credentials.session_token);
    return true;
}

static void read_connection(Arena *arena, HttpServer *server, Options settings) {
    Str host = options_get(settings, "fs.s3a.proxy.host"), port = options_get(settings, "fs.s3a.proxy.port");
    if (host.size) {
        server->proxy = arena_format(arena, "%s:%s", host.data, port.size ? port.data : "80");
    }
    server->proxy_user = options_get(settings, "fs.s3a.proxy.username");
    server->proxy_password = options_get(settings, "fs.s3a.proxy.password");
    server->certificate_file = arena_str(arena, str_from(getenv("AWS_CA_BUNDLE")));
    server->silence_setting = SETTING_TIMEOUT;
}

/* Values become headers, where a line break would start another. */
static bool check_single_lines(Options values, Error *err) {
    for (const Option *option = values.items; option < values.items + values.count; option++) {
        if (strpbrk(option->value.data, "\r\n") && !str_ends_with(option->key, STR("provider"))) {
            return refuse(option->key.data, "it contains a line break", err);
        }
    }
    return true;
}

Bucket *bucket_configure(Arena *arena, Str name, Options settings, Options environment, Error *err) {
    Bucket *bucket = ARENA_NEW(arena, Bucket);
    bucket->budget = arena_budget(arena);
    bucket->name = arena_str(arena, name);
    Options values = settings_of_bucket(arena, bucket->name, settings);
    list_append(arena, &values, environment);
    read_connection(arena, &bucket->server, values);
    bool ok = check_single_lines(values, err) && read_numbers(bucket, values, err) &&
              read_endpoint(arena, bucket, values, err) &&
              credentials_find(values, environment, name, &bucket->credentials, err) &&
              read_headers(arena, bucket, values, err);
    return ok ? bucket : NULL;
}

const char *bucket_region(Bucket *bucket) {
    return atomic_load(&bucket->correction) == 2 ? bucket->corrected_region : bucket->region.data;
}

void bucket_correct_region(Bucket *bucket, Str region) {
    if (is_made_of(region, LOWER_CASE_NAME) && region.size < REGION_SIZE &&
        atomic_compare_exchange_strong(&bucket->correction, &(int){0}, 1)) {
        memcpy(bucket->corrected_region, region.data, region.size);
        atomic_store(&bucket->correction, 2);
    }
}

Str bucket_url(Arena *arena, Bucket *bucket) {
    const char *region = bucket_region(bucket);
    Str host = bucket->endpoint;
    if (!host.data) {
        bool is_in_china = str_starts_with(str_from(region), STR("cn-"));
        host = arena_format(arena, "s3.%s.amazonaws.com%s", region, is_in_china ? ".cn" : "");
    }
    return bucket->is_path_style ? arena_format(arena, "%s%s/%s", bucket->protocol.data, host.data, bucket->name.data)
                                 : arena_format(arena, "%s%s.%s", bucket->protocol.data, bucket->name.data, host.data);
}

size_t bucket_buffer_room(const Bucket *bucket) {
    return MIN(MAX(budget_limit(bucket->budget) / 64, (size_t)1 << 20), (size_t)64 << 20);
}

bool objects_lease_seconds(Str path, int64_t *seconds, Error *err) {
    const Bucket *bucket = file_scope_bucket(path, err);
    *seconds = bucket ? bucket->lease_milliseconds / 1000 : 0;
    return bucket;
}
