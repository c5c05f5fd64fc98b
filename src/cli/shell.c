/* shell.c: gathers lines until they end a statement, and runs them. */
#include "cli/shell.h"

#include "base/lazy_library.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* libedit's header takes the name Function, so its two functions are declared here. */
typedef struct Editor {
    char *(*readline)(const char *prompt);
    int (*add_history)(const char *line);
} Editor;

/* The caller frees it. NULL at the end of the input. */
static char *read_line(const Editor *editor, const ScriptRunner *runner, bool continues) {
    char *line = NULL;
    if (editor->readline) {
        char prompt[160];
        int width = snprintf(prompt, sizeof(prompt), "firesteel (%.*s)> ", STR_ARG(session_database(runner->session)));
        if (continues) {
            memset(prompt, ' ', MIN((size_t)width, sizeof(prompt)) - 2);
        }
        return editor->readline(prompt);
    }
    size_t capacity;
    if (getline(&line, &capacity, stdin) < 0) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\r\n")] = 0;
    return line;
}

int shell_run(ScriptRunner *runner) {
    Editor editor = {0};
    Error err;
    bool interactive = isatty(STDIN_FILENO);
    if (interactive) {
        setlocale(LC_CTYPE, "");
        if (!library_load("libedit.so.2", (const char *[]){"readline", "add_history", NULL}, &editor, &err)) {
            return terminal_report(&err);
        }
    }
    Buffer pending = {.arena = runner->arena};
    Position start = {.line = 1, .column = 1};
    int worst = EXIT_SUCCESS;
    for (bool more = true; more && !runner->has_quit && worst != EXIT_INTERRUPTED;) {
        char *line = read_line(&editor, runner, pending.size > 0);
        more = line;
        bool may_end = !line || !pending.size || strchr(line, ';');
        buffer_format(&pending, "%s\n", line ? line : "");
        free(line);
        Str text = buffer_str(&pending);
        if (more && !(may_end && script_is_complete(text))) {
            continue;
        }
        if (interactive) {
            atomic_store(&runner->cancel->requested, false);
            pending.data[text.size - 1] = 0;
            editor.add_history(pending.data);
            script_run(runner, str_from(pending.data), start);
        } else {
            int status = script_run(runner, text, start);
            worst = MAX(worst, status);
            start = position_after(start, text);
        }
        pending.size = 0;
    }
    return worst;
}
