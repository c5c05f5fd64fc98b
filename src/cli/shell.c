/* shell.c: gathers lines until they end a statement, and runs them. */
#include "cli/shell.h"

#include "cli/editor.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *read_piped_line(UNUSED Str so_far) {
    char *line = NULL;
    size_t capacity;
    if (getline(&line, &capacity, stdin) < 0) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\r\n")] = 0;
    return line;
}

/* False if the input ended, or was interrupted, before a statement did. */
static bool read_statements(char *(*read_line)(Str so_far), Buffer *text) {
    text->size = 0;
    for (char *line; (line = read_line(buffer_str(text)));) {
        bool may_end = !text->size || strchr(line, ';');
        buffer_format(text, "%s\n", line);
        free(line);
        if (may_end && script_is_complete(buffer_str(text))) {
            return true;
        }
    }
    return false;
}

static int run_piped(ScriptRunner *runner) {
    Buffer text = {.arena = runner->arena};
    Position start = {.line = 1, .column = 1};
    int worst = EXIT_SUCCESS;
    for (bool more = true; more && !runner->has_quit && worst != EXIT_INTERRUPTED;) {
        more = read_statements(read_piped_line, &text);
        int status = script_run(runner, buffer_str(&text), start);
        worst = MAX(worst, status);
        start = position_after(start, buffer_str(&text));
    }
    return worst;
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
        if (read_statements(editor_read_line, &text)) {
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
