/* shell.c: gathers lines until they end a statement, and runs them. */
#include "cli/shell.h"

#include "cli/editor.h"
#include "io/file_system.h"
#include "io/text_file.h"
#include "session/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STANDARD_INPUT "Standard input"

/* Whether the text now leaves no statement open. */
static bool add_line(Buffer *text, Str line) {
    bool may_end = !text->size || memchr(line.data, ';', line.size);
    buffer_append(text, line);
    return may_end && script_is_complete(buffer_str(text));
}

/* ---- A pipe. ---- */

/* With its line end, or empty at the end of the input. `number` is the line's, for errors. */
static bool read_piped_line(Buffer *line, size_t number, Error *err) {
    char *bytes = NULL;
    size_t capacity;
    ssize_t size = getline(&bytes, &capacity, stdin);
    line->size = 0;
    bool ok = size < 0 ? feof(stdin) || error_from_errno(err, "read", "standard input")
                       : buffer_reserve(line, (size_t)size, err);
    if (ok && size > 0) {
        buffer_append_bytes(line, bytes, (size_t)size);
    }
    free(bytes);
    return ok && text_file_clean(line, STR(STANDARD_INPUT), number, err);
}

/* Reads until a statement or the input ends, and moves `*position` past what it read. */
static bool read_piped_statements(Buffer *text, Buffer *line, Position *position, Error *err) {
    text->size = 0;
    do {
        if (!read_piped_line(line, position->line, err)) {
            return false;
        }
        *position = position_after(*position, buffer_str(line));
    } while (!add_line(text, buffer_str(line)) && !feof(stdin));
    return true;
}

static int run_piped(ScriptRunner *runner) {
    Buffer text = {.arena = runner->arena};
    Buffer line = {.arena = runner->arena};
    Position next = {.line = 1, .column = 1};
    Error err;
    int worst = EXIT_SUCCESS;
    runner->is_piped = true;
    while (!feof(stdin) && !runner->has_quit && worst != EXIT_INTERRUPTED) {
        Position start = next;
        if (!read_piped_statements(&text, &line, &next, &err)) {
            return terminal_report(&err);
        }
        int status = script_run(runner, buffer_str(&text), start);
        if (status == EXIT_FAILURE && !feof(stdin) && settings_are_strict(session_settings(runner->session))) {
            error_set(&err, ERR_SCRIPT_STOPPED);
            return terminal_report(&err);
        }
        worst = MAX(worst, status);
    }
    return worst;
}

/* ---- A terminal. ---- */

/* False if the input ended, or was interrupted, before a statement did. */
static bool read_typed_statements(Buffer *text) {
    text->size = 0;
    for (char *line; (line = editor_read_line(buffer_str(text)));) {
        bool is_complete = add_line(text, str_from(line));
        buffer_append_char(text, '\n');
        free(line);
        if (is_complete) {
            return true;
        }
    }
    return false;
}

/* Ctrl-C drops the statement that is being typed or run. */
static int run_interactive(ScriptRunner *runner) {
    Error err;
    if (!editor_start(runner->arena, runner->session, &err)) {
        return terminal_report(&err);
    }
    runner->aligns = isatty(STDOUT_FILENO);
    Buffer text = {.arena = runner->arena};
    while (!runner->has_quit) {
        atomic_store(&runner->cancel->requested, false);
        if (read_typed_statements(&text)) {
            editor_remember(buffer_str(&text));
            script_run(runner, buffer_str(&text), (Position){.line = 1, .column = 1});
        } else {
            putchar('\n');
            runner->has_quit = !atomic_load(&runner->cancel->requested);
        }
    }
    return EXIT_SUCCESS;
}

int shell_run(ScriptRunner *runner) { return isatty(STDIN_FILENO) ? run_interactive(runner) : run_piped(runner); }
