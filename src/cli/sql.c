/* sql.c: `firesteel sql`. */
#include "cli/shell.h"
#include "cli/subcommands.h"
#include "cli/terminal/progress.h"
#include "command/session_run.h"
#include "command/transaction/job.h"
#include "session/site/folders.h"

#include <stdio.h>
#include <stdlib.h>

enum { FLAG_TEXT, FLAG_FILE, FLAG_INITIAL, FLAG_SILENT, FLAG_DATABASE, FLAG_DRY_RUN, FLAG_ATOMIC };

static const Flag flags[] = {
    [FLAG_TEXT] = {.names = "-e", .operand = "SQL", .help = "Run these statements"},
    [FLAG_FILE] = {.names = "-f", .operand = "FILE", .help = "Run the statements of FILE"},
    [FLAG_INITIAL] = {.names = "-i", .operand = "FILE", .help = "Run FILE first, and no .hiverc"},
    [FLAG_SILENT] = {.names = "-S --silent", .operand = NULL, .help = "Print no times, nor what was reused"},
    [FLAG_DATABASE] = {.names = "--database", .operand = "NAME", .help = "Start in this database"},
    [FLAG_DRY_RUN] = {.names = "--dry-run", .operand = NULL, .help = "Check every statement, and change nothing"},
    [FLAG_ATOMIC] = {.names = "--atomic", .operand = NULL, .help = "Commit all changes at the end, or none"},
    {.names = "-d --define --hivevar", .operand = "KEY=VALUE", .help = "Replace ${KEY} in statements", .setting = "*"},
    {.names = "--hiveconf", .operand = "KEY=VALUE", .help = "Set a setting, as --conf does", .setting = "*"},
};

static const Usage usage = {.synopsis = "firesteel sql [OPTIONS]\n\nWith neither -e nor -f, it is a shell.",
                            .flags = flags,
                            .flag_count = COUNT_OF(flags)};

static int use_database(ScriptRunner *runner, Str name) {
    Buffer statement = {.arena = runner->arena};
    buffer_append_text(&statement, "USE `");
    for (size_t at = 0; at < name.size; at++) {
        buffer_append(&statement, name.data[at] == '`' ? STR("``") : str_slice(name, at, at + 1));
    }
    buffer_append_char(&statement, '`');
    Error err;
    return session_run_sql(runner->session, buffer_str(&statement), (ResultSink){0}, runner->cancel, &err)
               ? EXIT_SUCCESS
               : terminal_report(&err);
}

/* As in spark-sql, -i takes the place of every .hiverc, and no times are printed. */
static int run_initial_files(ScriptRunner *runner, StrList files) {
    Error err;
    if (!files.count && !folders_find_hiverc_files(runner->arena, &files, &err)) {
        return terminal_report(&err);
    }
    bool was_silent = runner->silent;
    runner->silent = true;
    int status = EXIT_SUCCESS;
    for (size_t at = 0; status == EXIT_SUCCESS && at < files.count; at++) {
        status = script_run_file(runner, files.items[at]);
    }
    runner->silent = was_silent;
    return status;
}

typedef struct GivenScript {
    ScriptRunner *runner;
    Str text; /* absent if it is in `file` */
    Str file;
    int status;
} GivenScript;

static void run_given_script(void *context) {
    GivenScript *script = context;
    script->status = script->text.data ? script_run(script->runner, script->text, (Position){.line = 1, .column = 1})
                                       : script_run_file(script->runner, script->file);
}

static int run_statements(ScriptRunner *runner, const Launch *launch) {
    Str database = launch_value(launch, FLAG_DATABASE);
    int status = database.data ? use_database(runner, database) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS) {
        status = run_initial_files(runner, launch->values[FLAG_INITIAL]);
    }
    if (status != EXIT_SUCCESS) {
        return status;
    }
    GivenScript script = {
        .runner = runner, .text = launch_value(launch, FLAG_TEXT), .file = launch_value(launch, FLAG_FILE)};
    if (!script.text.data && !script.file.data) {
        return shell_run(runner);
    }
    /* So that its statements share one deep thread. */
    Error err;
    return thread_run_deep(run_given_script, &script, &err) ? script.status : terminal_report(&err);
}

static int run_inputs(ScriptRunner *runner, const Launch *launch) {
    int status = run_statements(runner, launch);
    Error err;
    if (job_check_transaction_ended(runner->session, &err)) {
        return status;
    }
    if (status == EXIT_SUCCESS) {
        return terminal_report(&err);
    }
    fputs("The transaction has been rolled back.\n", stderr);
    return status;
}

static int dry_run_inputs(ScriptRunner *runner, const Launch *launch) {
    runner->dry_run = dry_run_start(runner->session);
    int status = run_inputs(runner, launch);
    if (status != EXIT_SUCCESS) {
        return status;
    }
    Buffer report = {.arena = runner->arena};
    dry_run_report(runner->dry_run, &report);
    printf("%sStatements that would fail: %zu\n", buffer_str(&report).data, runner->failures);
    return runner->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int subcommand_sql(Arena *arena, Arguments arguments) {
    Launch launch;
    int status;
    if (!launch_parse(arena, &usage, arguments, &launch, &status)) {
        return status;
    }
    Error err;
    if (launch.values[FLAG_TEXT].count && launch.values[FLAG_FILE].count) {
        error_set(&err, ERR_CONFLICTING_OPTIONS, param_text("first", "-e"), param_text("second", "-f"));
        terminal_report(&err);
        return EXIT_USAGE;
    }
    Engine *engine = engine_start(launch.settings, terminal_warnings, &err);
    bool is_atomic = launch.values[FLAG_ATOMIC].count, is_dry_run = launch.values[FLAG_DRY_RUN].count;
    bool has_started = engine && (!is_atomic || job_transaction_begin(engine, is_dry_run, &err));
    Session *session = has_started ? session_open(engine, &err) : NULL;
    ScriptRunner runner = {.arena = arena,
                           .session = session,
                           .cancel = terminal_catch_interrupts(),
                           .silent = launch.values[FLAG_SILENT].count > 0};
    if (session && !runner.silent) {
        session_watch_progress(session, progress_bar());
    }
    if (!session) {
        status = terminal_report(&err);
    } else if (is_dry_run) {
        status = dry_run_inputs(&runner, &launch);
    } else {
        status = run_inputs(&runner, &launch);
    }
    if (session && is_atomic && !is_dry_run) {
        status = terminal_end_job(engine, runner.cancel, status);
    }
    session_close(session);
    return terminal_stop_engine(engine, status);
}
