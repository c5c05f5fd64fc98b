/* config.c: spark.conf. */
#include "config/table.h"
#include "connect/methods.h"

typedef struct Exchange {
    const Wire__ConfigOperation *operation;
    Arena *arena;
    WirePairs answer;
} Exchange;

/* One of those that Spark's SQL layer declares. Each has a value, if only NULL. */
static bool is_sql_setting(Str key) {
    const Setting *setting = setting_find(key);
    return setting && setting->treatment != SETTING_REMOVED && setting_is_of_sql(setting);
}

static bool set_all(Command *command, const Wire__Pairs *pairs, Error *err) {
    for (size_t at = 0; at < pairs->n_pairs; at++) {
        Str key = str_from(pairs->pairs[at]->key), value = str_from(pairs->pairs[at]->value);
        /* The later sessions of an atomic job take back the settings that its engine started with. */
        if (!value.data && command->session->engine->job) {
            settings_remove(&command->session->settings, settings_check_changeable(key, err) ? key : STR(""));
            continue;
        }
        if (!value.data) {
            return wire_refuse(err, "a setting needs a value");
        }
        /* A builder passes on the settings that only count at the start, and asks for silence. */
        bool skipped = pairs->silent && !settings_check_changeable(key, err);
        if (!skipped && !session_set(command->session, key, value, err)) {
            return false;
        }
    }
    return true;
}

static void get_with_defaults(const Command *command, Exchange *exchange) {
    const Wire__Pairs *pairs = exchange->operation->get_with_default;
    Options settings = command->session->settings;
    for (size_t at = 0; at < pairs->n_pairs; at++) {
        const Wire__KeyValue *pair = pairs->pairs[at];
        Str value = settings_given(settings, settings_current_name(str_from(pair->key)));
        wire_add_pair(exchange->arena, &exchange->answer, str_from(pair->key),
                      value.data ? value : str_from(pair->value));
    }
}

static void get_all(const Command *command, Exchange *exchange) {
    Str prefix = str_from(exchange->operation->get_all->value);
    Options settings = command->session->settings;
    for (const Option *option = settings.items; option < settings.items + settings.count; option++) {
        if (str_starts_with(option->key, prefix)) {
            wire_add_pair(exchange->arena, &exchange->answer, str_slice(option->key, prefix.size, option->key.size),
                          option->value);
        }
    }
}

static bool answer_key(Command *command, Exchange *exchange, Str key, Error *err) {
    Wire__ConfigOperation__KindCase kind = exchange->operation->kind_case;
    Str value = settings_get(command->session->settings, key);
    if (kind == WIRE__CONFIG_OPERATION__KIND_UNSET) {
        return command_run(command, &(Statement){.kind = STATEMENT_RESET, .key = key}, err);
    }
    if (kind == WIRE__CONFIG_OPERATION__KIND_IS_MODIFIABLE) {
        value = is_sql_setting(key) && settings_check_changeable(key, err) ? STR("true") : STR("false");
    }
    wire_add_pair(exchange->arena, &exchange->answer, key, value);
    return value.data || is_sql_setting(key) || kind != WIRE__CONFIG_OPERATION__KIND_GET ||
           error_set(err, ERR_SQL_CONF_NOT_FOUND, param_format("sqlConf", "\"%s\"", key.data));
}

static bool configure(Command *command, void *context, Error *err) {
    Exchange *exchange = context;
    const Wire__ConfigOperation *operation = exchange->operation;
    switch (operation->kind_case) {
    case WIRE__CONFIG_OPERATION__KIND__NOT_SET: return wire_refuse_kind(err, "operation on settings");
    case WIRE__CONFIG_OPERATION__KIND_SET: return set_all(command, operation->set, err);
    case WIRE__CONFIG_OPERATION__KIND_GET_WITH_DEFAULT: get_with_defaults(command, exchange); return true;
    case WIRE__CONFIG_OPERATION__KIND_GET_ALL: get_all(command, exchange); return true;
    default: break;
    }
    const Wire__Texts *keys = operation->get; /* the other kinds share its type */
    for (size_t at = 0; at < keys->n_values; at++) {
        if (!answer_key(command, exchange, str_from(keys->values[at]), err)) {
            return false;
        }
    }
    return true;
}

bool method_config(Request *request, Error *err) {
    const Wire__ConfigRequest *message = request_read(request, &wire__config_request__descriptor, err);
    Exchange exchange = {.operation = message ? message->operation : NULL, .arena = request->arena};
    if (!message || !client_run(request->client, configure, &exchange, NULL, err)) {
        return false;
    }
    Wire__ConfigResponse response = WIRE__CONFIG_RESPONSE__INIT;
    response.pairs = exchange.answer.items;
    response.n_pairs = exchange.answer.count;
    return request_reply(request, &response);
}
