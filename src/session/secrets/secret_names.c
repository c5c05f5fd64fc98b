/* secret_names.c: the default patterns are lists of words, so that a session which sets none compiles nothing. */
#include "session/secrets/secret_names.h"

#include <ctype.h>

#define SETTING_SECRETS "spark.redaction.regex"
#define SETTING_OPTIONS "spark.sql.redaction.options.regex"
#define SETTING_STRINGS "spark.sql.redaction.string.regex"
#define SETTING_CORE_STRINGS "spark.redaction.string.regex"

/* Spark's default, which it looks for in values too. */
static const char *const spark_words[] = {"secret", "password", "token", "accesskey", "access.key", NULL};
/* The default of spark.sql.redaction.options.regex. */
static const char *const option_words[] = {"url", NULL};

/* Ours, for names alone. A space stands for a dot, a hyphen, an underscore or nothing. */
static const char *const name_words[] = {
    "access key", "account key", "api key",    "encryption key", "private key",       "shared key", "aes key",
    "credential", "passwd",      "passphrase", "authorization",  "connection string", NULL};
/* These count only as a whole part of a name, as in fs.azure.sas.container or db_pwd. */
static const char *const name_parts[] = {"pwd", "pass", "sas", "sig", "signature", NULL};
/* A name with one of these endings says how a secret is used or where it is, which errors must be able to quote. */
static const char *const descriptive_endings[] = {".provider", ".type", ".enabled", ".algorithm", ".path", NULL};

static bool starts_with_word(Str text, const char *word) {
    size_t at = 0;
    for (; *word; word++) {
        if (*word == ' ') {
            at += at < text.size && text.data[at] && strchr("._-", text.data[at]);
        } else if (at == text.size || str_lower_byte(text.data[at++]) != *word) {
            return false;
        }
    }
    return true;
}

static bool has_word(Str text, const char *const *words) {
    for (size_t at = 0; at < text.size; at++) {
        char first = str_lower_byte(text.data[at]);
        for (const char *const *word = words; *word; word++) {
            if (**word == first && starts_with_word(str_slice(text, at, text.size), *word)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_part(Str name, const char *const *parts) {
    for (size_t from = 0, to = 0; from < name.size; from = ++to) {
        while (to < name.size && isalnum((unsigned char)name.data[to])) {
            to++;
        }
        for (const char *const *part = parts; *part; part++) {
            if (strlen(*part) == to - from && starts_with_word(str_slice(name, from, to), *part)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_ending(Str name, const char *const *endings) {
    while (*endings && !str_ends_with(name, str_from(*endings))) {
        endings++;
    }
    return *endings;
}

static bool compile(Regex *regex, Str pattern, Error *err) { return regex_use(regex, pattern, "redaction", err); }

static Regex *read_pattern(Arena *arena, Options settings, const char *key) {
    Str pattern = options_get(settings, key);
    if (!pattern.data) {
        return NULL;
    }
    Regex *regex = regex_new(arena);
    Error ignored;
    return compile(regex, pattern, &ignored) || compile(regex, STR("(?s).+"), &ignored) ? regex : NULL;
}

SecretNames secret_names_read(Arena *arena, Options settings) {
    Regex *strings = read_pattern(arena, settings, SETTING_STRINGS);
    return (SecretNames){
        .secrets = read_pattern(arena, settings, SETTING_SECRETS),
        .options = read_pattern(arena, settings, SETTING_OPTIONS),
        .strings = strings ? strings : read_pattern(arena, settings, SETTING_CORE_STRINGS),
    };
}

bool secret_names_check(Budget *budget, Option setting, Error *err) {
    if (!str_is(setting.key, SETTING_SECRETS) && !str_is(setting.key, SETTING_OPTIONS) &&
        !str_is(setting.key, SETTING_STRINGS) && !str_is(setting.key, SETTING_CORE_STRINGS)) {
        return true;
    }
    Arena *arena = arena_create(budget, err);
    if (!arena) {
        return false;
    }
    bool compiles = compile(regex_new(arena), setting.value, err);
    arena_free(arena);
    return compiles || error_set(err, ERR_CONF_TYPE_MISMATCH, param_str("confName", setting.key),
                                 param_str("confValue", setting.value), param_text("confType", "regex"));
}

static bool matches(Regex *regex, Str text) {
    RegexSearch search = {.regex = regex, .text = text.data ? text : STR("")};
    Error too_costly;
    return !regex_next(&search, &too_costly) || search.match.data;
}

bool secret_names_match(const SecretNames *names, Str name) {
    if (names->options && matches(names->options, name)) {
        return true;
    }
    if (names->secrets) {
        return matches(names->secrets, name);
    }
    return (has_word(name, spark_words) || has_word(name, name_words) || has_part(name, name_parts)) &&
           !has_ending(name, descriptive_endings);
}

static bool matches_as_in_spark(const SecretNames *names, Str text) {
    bool is_secret = names->secrets ? matches(names->secrets, text) : has_word(text, spark_words);
    return is_secret || (names->options ? matches(names->options, text) : has_word(text, option_words));
}

bool secret_names_match_option(const SecretNames *names, Option option) {
    return secret_names_match(names, option.key) || matches_as_in_spark(names, option.key) ||
           matches_as_in_spark(names, option.value);
}
