/* register.c: `firesteel register`. */
#include "cli/subcommands.h"
#include "cli/terminal/printer.h"
#include "cli/terminal/terminal.h"
#include "command/session_run.h"

#include <stdlib.h>

enum { FLAG_KIND, FLAG_PARTITION_TYPE, FLAG_INFER };

static const Flag flags[] = {
    [FLAG_KIND] = {.names = "--kind",
                   .operand = "[DB.TABLE=]KIND",
                   .help = "How partitioned tables were made: using or stored-as"},
    [FLAG_PARTITION_TYPE] = {.names = "--partition-type",
                             .operand = "[DB.TABLE.]COLUMN=TYPE",
                             .help = "The type of a partition column"},
    [FLAG_INFER] = {.names = "--infer-partition-types",
                    .operand = NULL,
                    .help = "Take the other types from how the values look"},
};

static const Usage usage = {
    .synopsis = "firesteel register [OPTIONS] [FOLDER]\n\n"
                "Makes external tables, with their partitions, of the Parquet and ORC folders in a warehouse that\n"
                "Spark or Hive left. No file changes. FOLDER is by default spark.sql.warehouse.dir.",
    .flags = flags,
    .flag_count = COUNT_OF(flags),
    .takes_operands = true};

/* KEY=VALUE. A value alone has the key "*". */
static Option split_fact(Str text) {
    size_t equals = str_find(text, STR("="));
    if (equals == SIZE_MAX) {
        return (Option){.key = STR("*"), .value = text};
    }
    return (Option){.key = str_slice(text, 0, equals), .value = str_slice(text, equals + 1, text.size)};
}

/* As command/ddl/register.c takes them. Gives what is wrong with the arguments, or NULL. */
static const char *read_facts(Arena *arena, const Launch *launch, Definition *stated) {
    for (size_t at = 0; at < launch->values[FLAG_KIND].count; at++) {
        Option kind = split_fact(launch->values[FLAG_KIND].items[at]);
        if (!str_is_fold(kind.value, "using") && !str_is_fold(kind.value, "stored-as")) {
            return "--kind must be using or stored-as";
        }
        if (!str_is(kind.key, "*") && str_find(kind.key, STR(".")) == SIZE_MAX) {
            return "--kind must name a table with its database, as in default.t=using";
        }
        stated->options = options_with(arena, stated->options, kind.key, kind.value);
    }
    for (size_t at = 0; at < launch->values[FLAG_PARTITION_TYPE].count; at++) {
        Option type = split_fact(launch->values[FLAG_PARTITION_TYPE].items[at]);
        if (str_is(type.key, "*")) {
            return "--partition-type requires COLUMN=TYPE";
        }
        stated->properties = options_with(arena, stated->properties, type.key, type.value);
    }
    if (launch->values[FLAG_INFER].count) {
        stated->properties = options_with(arena, stated->properties, STR("*"), STR("inferred"));
    }
    return launch->operands.count > 1 ? "Only one folder can be specified, after the options" : NULL;
}

int subcommand_register(Arena *arena, Arguments arguments) {
    Launch launch;
    int status;
    if (!launch_parse(arena, &usage, arguments, &launch, &status)) {
        return status;
    }
    Error err, unprinted;
    Statement statement = {.kind = STATEMENT_REGISTER,
                           .path = str_from(launch.operands.count ? launch.operands.items[0] : NULL)};
    const char *mistake = read_facts(arena, &launch, &statement.definition);
    if (mistake) {
        error_set(&err, ERR_OPERATION_NOT_ALLOWED, param_text("message", mistake));
        terminal_report(&err);
        return EXIT_USAGE;
    }
    Printer printer = {.arena = arena};
    Engine *engine = engine_start(launch.settings, terminal_warnings, &err);
    Session *session = engine ? session_open(engine, &err) : NULL;
    bool ok = session && session_run(session, &statement, printer_sink(&printer), terminal_catch_interrupts(), &err);
    ok = printer_finish(&printer, ok ? &err : &unprinted) && ok;
    session_close(session);
    engine_stop(engine);
    return ok ? EXIT_SUCCESS : terminal_report(&err);
}
