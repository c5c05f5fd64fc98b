/* editor.c: libedit, through its readline interface. It is loaded late, so that scripts do not pay for it. */
#include "cli/terminal/editor.h"

#include "base/os/lazy_library.h"
#include "cli/terminal/completion.h"
#include "session/secrets/session_secrets.h"

#include <locale.h>
#include <stdlib.h>

enum { HISTORY_SIZE = 1000 };

/* libedit's header takes the name Function, so what is used of it is declared here. */
typedef struct Library {
    char *(*readline)(const char *prompt);
    int (*add_history)(const char *line);
    int (*read_history)(const char *path);
    int (*write_history)(const char *path);
    void (*stifle_history)(int count);
    char *(**completion_entry_function)(const char *prefix, int call);
    const char **basic_word_break_characters;
    char **line_buffer;
} Library;

static const char *const symbols[] = {"readline",
                                      "add_history",
                                      "read_history",
                                      "write_history",
                                      "stifle_history",
                                      "rl_completion_entry_function",
                                      "rl_basic_word_break_characters",
                                      "rl_line_buffer",
                                      NULL};

/* The library's callbacks take no context. */
static struct {
    Library library;
    Session *session;
    Arena *scratch; /* for one line */
    const char *history_path;
    Str so_far;
    StrList completions;
} editor;

static char *next_completion(const char *prefix, int call) {
    if (call == 0) {
        Str statement = arena_format(editor.scratch, "%.*s%s", STR_ARG(editor.so_far), *editor.library.line_buffer);
        editor.completions = completion_list(editor.scratch, editor.session, statement, str_from(prefix));
    }
    return editor.completions.count ? strdup(editor.completions.items[--editor.completions.count].data) : NULL;
}

bool editor_start(Arena *arena, Session *session, Error *err) {
    setlocale(LC_CTYPE, "");
    if (!library_load("libedit.so.2", symbols, &editor.library, err)) {
        return false;
    }
    editor.session = session;
    editor.scratch = arena_child(arena);
    *editor.library.completion_entry_function = next_completion;
    *editor.library.basic_word_break_characters = " \t\n(),.;=<>+-*/|`";
    editor.library.stifle_history(HISTORY_SIZE);
    const char *home = getenv("HOME");
    if (home) {
        editor.history_path = arena_format(arena, "%s/.firesteel_history", home).data;
        editor.library.read_history(editor.history_path);
    }
    return true;
}

char *editor_read_line(Str so_far) {
    arena_reset(editor.scratch);
    editor.so_far = so_far;
    Str prompt = arena_format(editor.scratch, "firesteel (%.*s)> ", STR_ARG(session_database(editor.session)));
    return editor.library.readline(so_far.size ? arena_format(editor.scratch, "%*s", (int)prompt.size, "> ").data
                                               : prompt.data);
}

void editor_remember(Str statement) {
    Redactor *redactor = session_redactor(editor.session, editor.scratch);
    statement = arena_str(editor.scratch, redact_script(redactor, str_trim(statement)));
    if (statement.size) {
        editor.library.add_history(statement.data);
        if (editor.history_path) {
            editor.library.write_history(editor.history_path);
        }
    }
}
