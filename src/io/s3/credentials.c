/* credentials.c: Hadoop's chain of credentials providers, as far as it needs no network. */
#include "io/s3/credentials.h"

#include "io/charset.h"
#include "io/file_system.h"

#include <stdlib.h>

#define PROVIDER_SETTING S3_SETTING_PREFIX "aws.credentials.provider"

/* Takes the text before `separator` off `rest`. */
static Str take_until(Str *rest, Str separator) {
    size_t end = MIN(str_find(*rest, separator), rest->size);
    Str taken = str_slice(*rest, 0, end);
    *rest = str_slice(*rest, MIN(end + separator.size, rest->size), rest->size);
    return str_trim(taken);
}

/* A file that cannot be read holds no profile. */
static void add_profile(Arena *arena, Str path, Str profile, Options *environment) {
    Str text;
    if (!path_has(path, FILES_ARE_LOCAL) || !file_read_all(arena, path.data, &text, &(Error){0})) {
        return;
    }
    text = str_slice(text, charset_find_mark(text).bytes.size, text.size);
    for (bool is_chosen = false; text.size;) {
        Str line = take_until(&text, STR("\n"));
        line = take_until(&line, STR(" #"));
        if (str_starts_with(line, STR("["))) {
            line = str_slice(line, str_starts_with(line, STR("[profile ")) ? strlen("[profile ") : 1, line.size);
            is_chosen = str_equal(take_until(&line, STR("]")), profile);
        } else if (is_chosen && str_find(line, STR("=")) != SIZE_MAX) {
            Str key = take_until(&line, STR("="));
            *environment = options_with(arena, *environment, arena_format(arena, "profile.%.*s", STR_ARG(key)),
                                        arena_str(arena, str_trim(line)));
        }
    }
}

static Str variable(const char *name, Str otherwise) {
    Str value = str_from(getenv(name));
    return value.size ? value : otherwise;
}

Options s3_environment(Arena *arena, Options settings) {
    static const char *const names[] = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
                                        "AWS_REGION",        "AWS_DEFAULT_REGION",    "AWS_ENDPOINT_URL_S3",
                                        "AWS_ENDPOINT_URL"};
    Str profile = options_get(settings, S3_SETTING_PREFIX "auth.profile.name");
    Str keys = options_get(settings, S3_SETTING_PREFIX "auth.profile.file"), home = variable("HOME", STR(""));
    profile = profile.size ? profile : arena_str(arena, variable("AWS_PROFILE", STR("default")));
    Options environment = options_with(arena, (Options){0}, STR("AWS_PROFILE"), profile);
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        Str value = str_trim(variable(names[at], STR("")));
        if (value.size) {
            list_push(arena, &environment, (Option){.key = str_from(names[at]), .value = arena_str(arena, value)});
        }
    }
    keys = keys.size ? keys
                     : variable("AWS_SHARED_CREDENTIALS_FILE", arena_format(arena, "%s/.aws/credentials", home.data));
    add_profile(arena, variable("AWS_CONFIG_FILE", arena_format(arena, "%s/.aws/config", home.data)), profile,
                &environment);
    add_profile(arena, keys, profile, &environment);
    return environment;
}

enum { FROM_SETTINGS = 1 << 0, FROM_VARIABLES = 1 << 1, FROM_PROFILE = 1 << 2, ANONYMOUS = 1 << 3 };

/* By the last word of the class's name, which both versions of the AWS SDK share. */
static const struct {
    const char *name;
    unsigned sources;
} providers[] = {
    {.name = "SimpleAWSCredentialsProvider", .sources = FROM_SETTINGS},
    {.name = "TemporaryAWSCredentialsProvider", .sources = FROM_SETTINGS},
    {.name = "EnvironmentVariableCredentialsProvider", .sources = FROM_VARIABLES},
    {.name = "ProfileCredentialsProvider", .sources = FROM_PROFILE},
    {.name = "ProfileAWSCredentialsProvider", .sources = FROM_PROFILE},
    {.name = "DefaultAWSCredentialsProviderChain", .sources = FROM_VARIABLES | FROM_PROFILE},
    {.name = "DefaultCredentialsProvider", .sources = FROM_VARIABLES | FROM_PROFILE},
    {.name = "AnonymousAWSCredentialsProvider", .sources = ANONYMOUS},
    {.name = "AnonymousCredentialsProvider", .sources = ANONYMOUS},
};

static unsigned sources_of(Str class_name) {
    Str name = str_after_last(class_name, '.');
    for (size_t row = 0; row < COUNT_OF(providers); row++) {
        if (str_is(name, providers[row].name)) {
            return providers[row].sources;
        }
    }
    return 0;
}

/* Leaves credentials that have been found as they are. */
static bool take_keys(Options from, const char *const names[3], Credentials *credentials, Error *err) {
    Credentials found = {.access_key = options_get(from, names[0]),
                         .secret_key = options_get(from, names[1]),
                         .session_token = options_get(from, names[2])};
    if (credentials->access_key.data || (!found.access_key.size && !found.secret_key.size)) {
        return true;
    }
    *credentials = found;
    return (found.access_key.size && found.secret_key.size) ||
           error_set(err, ERR_OBJECT_STORE_SETTING, param_text("name", names[found.access_key.size > 0]),
                     param_format("reason", "it is missing, while %s is set", names[!found.access_key.size]));
}

static bool take_profile(Options environment, Credentials *credentials, Error *err) {
    static const char *const names[] = {"profile.aws_access_key_id", "profile.aws_secret_access_key",
                                        "profile.aws_session_token"};
    static const char *const lacking[] = {"profile.role_arn", "profile.credential_process", "profile.sso_account_id"};
    for (size_t at = 0; !credentials->access_key.data && at < COUNT_OF(lacking); at++) {
        if (options_get(environment, lacking[at]).data) {
            return error_unsupported(err, "%s, as in the AWS profile %s", lacking[at] + strlen("profile."),
                                     options_get(environment, "AWS_PROFILE").data);
        }
    }
    return take_keys(environment, names, credentials, err);
}

static bool take_from(unsigned sources, Options settings, Options environment, Credentials *credentials, Error *err) {
    static const char *const keys[] = {S3_SETTING_PREFIX "access.key", S3_SETTING_PREFIX "secret.key",
                                       S3_SETTING_PREFIX "session.token"};
    static const char *const variables[] = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"};
    return (!(sources & FROM_SETTINGS) || take_keys(settings, keys, credentials, err)) &&
           (!(sources & FROM_VARIABLES) || take_keys(environment, variables, credentials, err)) &&
           (!(sources & FROM_PROFILE) || take_profile(environment, credentials, err));
}

bool credentials_find(Options settings, Options environment, Str bucket, Credentials *credentials, Error *err) {
    Str chain = options_get(settings, PROVIDER_SETTING);
    *credentials = (Credentials){0};
    chain = chain.size ? chain : STR("SimpleAWSCredentialsProvider,DefaultCredentialsProvider");
    while (chain.size && !credentials->access_key.data) {
        Str name = take_until(&chain, STR(","));
        unsigned sources = sources_of(name);
        if (sources == ANONYMOUS) {
            return true;
        }
        if (!sources && name.size) {
            return error_unsupported(err, "the credentials provider %.*s, in " PROVIDER_SETTING, STR_ARG(name));
        }
        if (!take_from(sources, settings, environment, credentials, err)) {
            return false;
        }
    }
    return credentials->access_key.data || error_set(err, ERR_OBJECT_STORE_NO_CREDENTIALS, param_str("bucket", bucket));
}
