/* register.c: `firesteel register`. */
#include "cli/printer.h"
#include "cli/subcommands.h"
#include "cli/terminal.h"

#include <stdlib.h>

static const Usage usage = {
    "firesteel register [OPTIONS] [FOLDER]\n\n"
    "Makes external tables, with their partitions, of the Parquet and ORC folders in a warehouse that\n"
    "Spark or Hive left. No file changes. FOLDER is by default spark.sql.warehouse.dir.",
    .takes_operands = true};

int subcommand_register(Arena *arena, Arguments arguments) {
    Launch launch;
    int status;
    if (!launch_parse(arena, &usage, arguments, &launch, &status)) {
        return status;
    }
    Error err, unprinted;
    if (launch.operands.count > 1) {
        error_set(&err, ERR_OPERATION_NOT_ALLOWED, param_text("message", "Name one folder, after the options"));
        terminal_report(&err);
        return EXIT_USAGE;
    }
    Statement statement = {STATEMENT_REGISTER,
                           .path = str_from(launch.operands.count ? launch.operands.items[0] : NULL)};
    Printer printer = {arena};
    Engine *engine = engine_start(launch.settings, terminal_warnings, &err);
    Session *session = engine ? session_open(engine, &err) : NULL;
    bool ok = session && session_run(session, &statement, printer_sink(&printer), terminal_catch_interrupts(), &err);
    ok = printer_finish(&printer, ok ? &err : &unprinted) && ok;
    session_close(session);
    engine_stop(engine);
    return ok ? EXIT_SUCCESS : terminal_report(&err);
}
