/* settings.c: SET, RESET and ADD JAR. */
#include "catalog/location.h"
#include "command/answer.h"
#include "command/command.h"
#include "config/table.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"
#include "session/settings/sql_variables.h"

#include <stdlib.h>

static Str shown_value(Redactor *redactor, Options settings, Str key) {
    Str value = settings_get(settings, key);
    return value.data ? redact_option(redactor, (Option){.key = key, .value = value}) : STR("<undefined>");
}

/* SET -v. In place of Spark's description, each setting has what the engine does about it. */
static bool list_public_settings(Command *command, Error *err) {
    static const char *const meanings[] = {
        [SETTING_HONOURED] = "Honoured.",
        [SETTING_HARMLESS] = "Accepted. It changes no rows.",
        [SETTING_REFUSED] = "Only the default is implemented.",
    };
    SettingTable table = setting_table();
    Options listed = {0};
    for (const Setting *row = table.rows; row < table.rows + table.count; row++) {
        if (row->since) {
            list_push(command->arena, &listed, (Option){.key = str_from(row->key)});
        }
    }
    listed = answer_sorted_options(command->arena, listed);
    Answer answer = answer_start(command, RESULT_ROWS, "key value meaning version");
    answer.columns.items[3].name = STR("Since version");
    Redactor *redactor = command_redactor(command);
    for (size_t at = 0; at < listed.count; at++) {
        Str key = listed.items[at].key;
        const Setting *row = setting_find(key);
        answer_add(&answer, key, shown_value(redactor, command->session->settings, key),
                   str_from(meanings[row->treatment]), str_from(row->since));
    }
    return answer_send(&answer, err);
}

bool run_set(Command *command, const Statement *statement, Error *err) {
    if (statement->extended) {
        return list_public_settings(command, err);
    }
    Session *session = command->session;
    Answer answer = answer_start(command, RESULT_ROWS, "key value");
    Redactor *redactor = command_redactor(command);
    if (!statement->key.data) {
        Options all = answer_sorted_options(command->arena, session->settings);
        for (size_t at = 0; at < all.count; at++) {
            answer_add(&answer, all.items[at].key, redact_option(redactor, all.items[at]));
        }
        return answer_send(&answer, err);
    }
    Str key = settings_current_name(statement->key), prefix = STR("hivevar:");
    Str stored = str_starts_with(key, prefix) ? str_slice(key, prefix.size, key.size) : key;
    if (statement->value.data && sql_variable_is_named(command, key)) {
        return error_set(err, ERR_SET_OF_VARIABLE, param_id("variableName", key));
    }
    if (statement->value.data && !session_set(session, stored, statement->value, err)) {
        return false;
    }
    if (statement->value.data) {
        doubt_note_setting(command, stored);
    }
    Str value = settings_get(session->settings, stored);
    if (!value.data) {
        value = STR("<undefined>");
    } else if (!statement->value.data || redactor_is_secret_name(redactor, key)) {
        value = redact_option(redactor, (Option){.key = key, .value = value});
    } else { /* Spark repeats a new value as it is, so only what is surely secret goes */
        value = redact_text(redactor, value);
    }
    answer_add(&answer, key, value);
    return answer_send(&answer, err);
}

static bool offset_of_interval(Command *command, const Expr *interval, Str *offset, Error *err) {
    enum { MICROSECONDS = 1000000, MAX_SECONDS = 18 * 3600 };
    const Vector *value = command_resolve_constant(command, interval, err);
    if (!value) {
        return false;
    }
    int64_t size = value->type->id == TYPE_DAY_TIME ? (int64_t)vector_integer_at(value, 0) : 1;
    long long seconds = llabs(size / MICROSECONDS);
    *offset = arena_format(command->arena, "%c%02lld:%02lld", size < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60);
    *offset = seconds % 60 ? arena_format(command->arena, "%s:%02lld", offset->data, seconds % 60) : *offset;
    *offset = seconds ? *offset : STR("Z");
    return (size % MICROSECONDS == 0 && seconds <= MAX_SECONDS) || error_set(err, ERR_TIME_ZONE_INTERVAL);
}

bool run_set_time_zone(Command *command, const Statement *statement, Error *err) {
    Statement set = {.key = STR(SETTING_TIME_ZONE),
                     .value = statement->value.data ? statement->value : zone_name(zone_system())};
    return (!statement->interval || offset_of_interval(command, statement->interval, &set.value, err)) &&
           run_set(command, &set, err);
}

bool run_reset(Command *command, const Statement *statement, Error *err) {
    Session *session = command->session;
    Options initial = session->engine->settings;
    if (!statement->key.data) {
        session->settings = options_copy(session->arena, initial);
        return true;
    }
    if (!settings_check_changeable(statement->key, err)) {
        return false;
    }
    settings_remove(&session->settings, statement->key);
    for (size_t at = 0; at < initial.count; at++) {
        if (str_equal(initial.items[at].key, statement->key)) {
            settings_put(session->arena, &session->settings, statement->key, initial.items[at].value);
        }
    }
    return true;
}

bool run_add_jar(Command *command, const Statement *statement, UNUSED Error *err) {
    Str shown = redact_text(command_redactor(command), statement->path);
    warnings_report(command->warnings, "ADD JAR %.*s does nothing: there is no JVM.", STR_ARG(shown));
    return true;
}

/* The files are listed in spark.files, where TRANSFORM finds them. A path that names no file may be several. */
bool run_add_file(Command *command, const Statement *statement, Error *err) {
    Buffer files = {.arena = command->arena};
    buffer_append(&files, options_get(command->session->settings, "spark.files"));
    for (Str rest = statement->path; rest.size;) {
        Str path;
        FileStatus status;
        if (!location_resolve(command->arena, rest, &path, err) || !path_status(path.data, &status, err)) {
            return false;
        }
        size_t size = status.exists ? rest.size : str_find(rest, STR(" "));
        if (size == SIZE_MAX || !location_resolve(command->arena, str_slice(rest, 0, size), &path, err) ||
            !path_status(path.data, &status, err) || !status.exists) {
            return error_set(err, ERR_PATH_NOT_FOUND, param_str("path", path));
        }
        if (memchr(path.data, ',', path.size)) {
            return error_unsupported(err, "ADD FILE of a path that holds a comma");
        }
        buffer_format(&files, "%s%s", files.size ? "," : "", path.data);
        rest = str_trim(str_slice(rest, size, rest.size));
    }
    return session_set(command->session, STR("spark.files"), buffer_str(&files), err);
}
