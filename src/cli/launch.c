/* launch.c: the table of shared flags, and the parser. */
#include "cli/launch.h"

#include "base/os/user.h"
#include "base/text/json_text.h"
#include "cli/spark_env.h"
#include "cli/terminal/terminal.h"
#include "session/secrets/redaction.h"
#include "session/settings/settings.h"
#include "session/site/java_options.h"
#include "session/site/properties.h"
#include "session/site/site.h"

#include <stdio.h>
#include <stdlib.h>

enum { FLAG_HELP, FLAG_PROPERTIES, FLAG_LOAD_DEFAULTS, FLAG_JARS, FLAG_PROXY_USER };

static const Flag shared_flags[] = {
    [FLAG_HELP] = {.names = "-h -H --help", .operand = NULL, .help = "Show this text"},
    [FLAG_PROPERTIES] = {.names = "--properties-file",
                         .operand = "FILE",
                         .help = "Read settings from FILE, not from spark-defaults.conf"},
    [FLAG_LOAD_DEFAULTS] = {.names = "--load-spark-defaults"},
    [FLAG_JARS] = {.names = "--jars --packages", .operand = "LIST"},
    [FLAG_PROXY_USER] = {.names = "--proxy-user", .operand = "NAME"},
    {.names = "--principal", .operand = "NAME", .help = NULL, .setting = "spark.kerberos.principal"},
    {.names = "--keytab", .operand = "FILE", .help = NULL, .setting = "spark.kerberos.keytab"},
    {.names = "-c --conf", .operand = "KEY=VALUE", .help = "Set a setting", .setting = "*"},
    {.names = "--master",
     .operand = "local[N]|ray",
     .help = "Use N threads (by default, one for each processor), or a Ray cluster",
     .setting = "spark.master"},
    {.names = "--name", .operand = "NAME", .help = "Name the application", .setting = "spark.app.name"},
    {.names = "--driver-memory",
     .operand = "SIZE",
     .help = "The memory budget, such as 4g; --executor-memory adds to it",
     .setting = "spark.driver.memory"},
    {.names = "--report",
     .operand = "FILE",
     .help = "Write what the run did as an HTML page",
     .setting = SETTING_REPORT},
    {.names = "--executor-memory", .operand = "SIZE", .help = NULL, .setting = "spark.executor.memory"},
    {.names = "--driver-java-options", .operand = "FLAGS", .help = NULL, .setting = SETTING_DRIVER_JAVA_OPTIONS},
    {.names = "--files",
     .operand = "LIST",
     .help = "Files that scripts find in their working folder",
     .setting = "spark.files"},
    {.names = "--deploy-mode --queue --num-executors --executor-cores --total-executor-cores --driver-cores --archives "
              "--driver-class-path --driver-library-path --exclude-packages --repositories",
     .operand = "VALUE"},
    {.names = "-v --verbose --supervise"},
};

typedef struct FlagTable {
    const Flag *flags;
    size_t count;
    StrList *values;
} FlagTable;

typedef struct FlagParser {
    Arena *arena;
    FlagTable tables[2]; /* the subcommand's, then the shared */
    Options assigned;
    Options arguments; /* the same, pointing into the process's own arguments */
    Options from_flags;
} FlagParser;

static bool has_name(const Flag *flag, Str name) {
    for (const char *next = flag->names; *next; next += *next == ' ') {
        Str candidate = {.data = next, .size = strcspn(next, " ")};
        if (str_equal(candidate, name)) {
            return true;
        }
        next += candidate.size;
    }
    return false;
}

static const Flag *find_flag(FlagParser *parser, Str name, StrList **values) {
    for (const FlagTable *table = parser->tables; table < parser->tables + COUNT_OF(parser->tables); table++) {
        for (size_t at = 0; at < table->count; at++) {
            if (has_name(&table->flags[at], name)) {
                *values = &table->values[at];
                return &table->flags[at];
            }
        }
    }
    return NULL;
}

static bool refuse(const char *fault, Str word) {
    char shown[ERROR_MESSAGE_SIZE];
    snprintf(shown, sizeof(shown), "%.*s", STR_ARG(word));
    redact_message_alone((Options){0}, shown);
    fprintf(stderr, "firesteel: %s '%s'. See --help.\n", fault, shown);
    return false;
}

static bool apply_setting(FlagParser *parser, const Flag *flag, Str value) {
    if (flag->setting[0] != '*') {
        settings_put(parser->arena, &parser->from_flags, str_from(flag->setting), value);
        return true;
    }
    size_t equals = str_find(value, STR("="));
    if (equals == SIZE_MAX) {
        return refuse("expected KEY=VALUE, not", value);
    }
    Option argument = {.key = str_slice(value, 0, equals), .value = str_slice(value, equals + 1, value.size)};
    settings_put(parser->arena, &parser->assigned, argument.key, argument.value);
    list_push(parser->arena, &parser->arguments, argument);
    return true;
}

static Str take_word(Arguments *arguments) {
    arguments->count--;
    return str_from(*arguments->items++);
}

static bool take_flag(FlagParser *parser, Arguments *arguments) {
    Str word = take_word(arguments);
    size_t equals = str_starts_with(word, STR("--")) ? str_find(word, STR("=")) : SIZE_MAX;
    StrList *values;
    const Flag *flag = find_flag(parser, str_slice(word, 0, MIN(equals, word.size)), &values);
    if (!flag || (!flag->operand && equals != SIZE_MAX)) {
        return refuse("unrecognized option", word);
    }
    if (flag->operand && equals == SIZE_MAX && arguments->count == 0) {
        return refuse("missing value for option", word);
    }
    Str value = STR("");
    if (equals != SIZE_MAX) {
        value = str_slice(word, equals + 1, word.size);
    } else if (flag->operand) {
        value = take_word(arguments);
    }
    list_push(parser->arena, values, value);
    return !flag->setting || apply_setting(parser, flag, value);
}

static void print_flags(Arena *arena, FlagTable table) {
    for (const Flag *flag = table.flags; flag < table.flags + table.count; flag++) {
        if (flag->help) {
            printf("  %-30s%s\n", arena_format(arena, "%s %s", flag->names, flag->operand ? flag->operand : "").data,
                   flag->help);
        }
    }
}

static void put_all(Arena *arena, Options *settings, Options others) {
    for (size_t at = 0; at < others.count; at++) {
        settings_put(arena, settings, others.items[at].key, others.items[at].value);
    }
}

Str launch_settings_json(Arena *arena, Options settings) {
    Buffer json = {.arena = arena};
    buffer_append_char(&json, '{');
    for (size_t at = 0; at < settings.count; at++) {
        buffer_append_text(&json, at ? "," : "");
        json_append_string(&json, settings.items[at].key);
        buffer_append_char(&json, ':');
        json_append_string(&json, settings.items[at].value);
    }
    buffer_append_char(&json, '}');
    return buffer_str(&json);
}

/* The parent of the Python workers takes spark.executorEnv.* from one variable, so the engine's own do not change. */
static void export_worker_environment(Arena *arena, Options settings) {
    static const char variable[] = "FIRESTEEL_WORKER_ENVIRONMENT";
    Str prefix = STR("spark.executorEnv.");
    Options environment = {0};
    for (size_t at = 0; at < settings.count; at++) {
        Option setting = settings.items[at];
        if (setting.key.size > prefix.size && str_starts_with(setting.key, prefix)) {
            setting.key = str_slice(setting.key, prefix.size, setting.key.size);
            list_push(arena, &environment, setting);
        }
    }
    if (environment.count) {
        setenv(variable, launch_settings_json(arena, environment).data, true);
    }
}

static bool gather_settings(const FlagParser *parser, Options *settings, Error *err) {
    const StrList *shared = parser->tables[1].values;
    StrList files = shared[FLAG_PROPERTIES];
    StrList proxy_users = shared[FLAG_PROXY_USER];
    if (!spark_env_load(parser->arena, err)) {
        return false;
    }
    if (proxy_users.count) {
        setenv(VARIABLE_PROXY_USER, proxy_users.items[proxy_users.count - 1].data, true);
    }
    if (((!files.count || shared[FLAG_LOAD_DEFAULTS].count) && !site_read_defaults(parser->arena, settings, err)) ||
        (files.count && !properties_read(parser->arena, files.items[files.count - 1], settings, err))) {
        return false;
    }
    put_all(parser->arena, settings, parser->assigned);
    put_all(parser->arena, settings, parser->from_flags);
    if (shared[FLAG_JARS].count) {
        warnings_report(&terminal_warnings, "--jars and --packages do nothing: Firesteel runs no Java.");
    }
    if (!java_options_apply(parser->arena, settings, err)) {
        return false;
    }
    export_worker_environment(parser->arena, *settings);
    return true;
}

/* The process list shows the memory of the arguments as it is now. */
static void erase_secret_arguments(const FlagParser *parser, Options settings) {
    Redactor *redactor = redactor_new(parser->arena, settings);
    for (size_t at = 0; at < parser->arguments.count; at++) {
        Option argument = parser->arguments.items[at];
        if (!str_equal(redact_option(redactor, argument), argument.value)) {
            memset((char *)argument.value.data, '*', argument.value.size);
        }
    }
}

bool launch_parse(Arena *arena, const Usage *usage, Arguments arguments, Launch *launch, int *status) {
    FlagParser parser = {
        .arena = arena,
        .tables = {{.flags = usage->flags,
                    .count = usage->flag_count,
                    .values = ARENA_ARRAY(arena, StrList, usage->flag_count)},
                   {.flags = shared_flags,
                    .count = COUNT_OF(shared_flags),
                    .values = ARENA_ARRAY(arena, StrList, COUNT_OF(shared_flags))}},
    };
    *status = EXIT_USAGE;
    while (arguments.count && !(usage->takes_operands && arguments.items[0][0] != '-')) {
        if (!take_flag(&parser, &arguments)) {
            return false;
        }
    }
    if (parser.tables[1].values[FLAG_HELP].count) {
        printf("Usage: %s\n\n", usage->synopsis);
        print_flags(arena, parser.tables[0]);
        print_flags(arena, parser.tables[1]);
        *status = EXIT_SUCCESS;
        return false;
    }
    *launch = (Launch){.values = parser.tables[0].values, .operands = arguments, .assigned = parser.assigned};
    Error err;
    if (!gather_settings(&parser, &launch->settings, &err)) {
        *status = terminal_report(&err);
        return false;
    }
    erase_secret_arguments(&parser, launch->settings);
    return true;
}

Str launch_value(const Launch *launch, size_t flag) {
    StrList values = launch->values[flag];
    return values.count ? values.items[values.count - 1] : (Str){0};
}
