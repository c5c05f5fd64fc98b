/* script.c: from a script's text to results and errors on the terminal. */
#include "cli/script.h"

#include "cli/terminal/printer.h"
#include "cli/terminal/progress.h"
#include "command/session_run.h"
#include "io/text_file.h"
#include "session/settings/settings.h"
#include "session/settings/variables.h"
#include "sql/lexer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SOURCE_DEPTH = 32 };

bool script_is_complete(Str text) {
    Lexer lexer = {.text = text};
    bool closed = true;
    while (lexer_next_statement(&lexer, &closed).data) {
    }
    return closed;
}

static bool run_sql(const ScriptRunner *runner, Arena *arena, ScriptStatement statement, Error *err) {
    if (runner->dry_run) {
        return session_run_script_statement(runner->session, statement, discarding_sink, runner->cancel, err);
    }
    Options settings = session_settings(runner->session);
    Printer printer = {.arena = arena,
                       .prints_header = settings_is(settings, "spark.sql.cli.print.header", "true") ||
                                        settings_is(settings, "hive.cli.print.header", "true")};
    Str binary_style = settings_text(settings, "spark.sql.binaryOutputStyle");
    printer.refuses_binary = binary_style.data && !str_is_fold(binary_style, "UTF-8");
    printer.aligns = runner->aligns;
    int64_t start = profile_clock();
    if (!session_run_script_statement(runner->session, statement, printer_sink(&printer), runner->cancel, err) ||
        !printer_finish(&printer, err)) {
        return false;
    }
    if (!runner->silent) {
        ReuseList reuse = session_reuse(runner->session);
        for (size_t at = 0; at < reuse.count; at++) {
            fprintf(stderr, "%s\n", reuse_line(arena, reuse.items[at], REUSE_DONE).data);
        }
        fprintf(stderr, "Time taken: %.3f seconds", (double)(profile_clock() - start) / 1e9);
        fprintf(stderr, printer.rows ? ", Fetched %" PRIu64 " row(s)\n" : "\n", printer.rows);
    }
    return true;
}

/* QUIT, EXIT and SOURCE are the shell's own commands. A variable may spell them, so they are looked for afterwards. */
static int run_statement(ScriptRunner *runner, Arena *arena, ScriptStatement statement, Position start) {
    Error err;
    Str replaced = statement.text;
    if (variables_substitute(arena, runner->session, statement.text, &replaced, &statement.unset_variable, &err)) {
        statement.text = replaced;
        Lexer lexer = {.text = replaced};
        Token first = lexer_next(&lexer);
        if (runner->dry_run && first.kind != TOKEN_END) {
            Position place = terminal_position_after(
                start, (Str){.data = replaced.data, .size = (size_t)(first.text.data - replaced.data)});
            dry_run_locate(runner->dry_run, arena_format(arena, "%.*s%sline %zu", STR_ARG(place.file),
                                                         place.file.data ? ", " : "", place.line));
        }
        runner->has_quit = str_is_fold(replaced, "quit") || str_is_fold(replaced, "exit");
        if (first.kind == TOKEN_WORD && str_is_fold(first.text, "source")) {
            return script_run_file(runner, str_trim(str_slice(replaced, lexer.at, replaced.size)));
        }
        if (runner->has_quit || first.kind == TOKEN_END || run_sql(runner, arena, statement, &err)) {
            return EXIT_SUCCESS;
        }
    }
    session_note_failure(runner->session, &err); /* a variable or the printer may have failed */
    terminal_report_at(arena, runner->session, &err, replaced, start);
    return err.condition == ERR_CANCELLED ? EXIT_INTERRUPTED : EXIT_FAILURE;
}

int script_run(ScriptRunner *runner, Str text, Position start) {
    Arena *arena = arena_child(runner->arena);
    Lexer lexer = {.text = text};
    const char *counted = text.data;
    int status = EXIT_SUCCESS;
    bool closed;
    for (Str statement;
         status == EXIT_SUCCESS && !runner->has_quit && (statement = lexer_next_statement(&lexer, &closed)).data;) {
        start = terminal_position_after(start, (Str){.data = counted, .size = (size_t)(statement.data - counted)});
        counted = statement.data;
        arena_reset(arena);
        bool is_unterminated = !closed && runner->is_piped && runner->depth == 0;
        status = run_statement(runner, arena, (ScriptStatement){.text = statement, .is_unterminated = is_unterminated},
                               start);
        runner->failures += status == EXIT_FAILURE;
        if (status == EXIT_FAILURE &&
            (runner->dry_run || settings_is(session_settings(runner->session), "hive.cli.errors.ignore", "true"))) {
            status = EXIT_SUCCESS;
        }
    }
    arena_free(arena);
    return status;
}

static int refuse_file(const ScriptRunner *runner, const Error *err) {
    session_note_failure(runner->session, err);
    return terminal_report(err);
}

int script_run_file(ScriptRunner *runner, Str path) {
    Error err;
    if (runner->depth == MAX_SOURCE_DEPTH) {
        error_limit(&err, "The nesting of SOURCE commands", MAX_SOURCE_DEPTH);
        return refuse_file(runner, &err);
    }
    Arena *arena = arena_child(runner->arena);
    Str text;
    runner->depth++;
    int status = text_file_read(arena, path, &text, &err)
                     ? script_run(runner, text, (Position){.file = path, .line = 1, .column = 1})
                     : refuse_file(runner, &err);
    runner->depth--;
    arena_free(arena);
    return status;
}
