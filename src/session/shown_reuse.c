/* shown_reuse.c: making the log of reuse fit to show. */
#include "session/shown_reuse.h"

#include "session/secrets/session_secrets.h"
#include "value/utf8.h"

/* Paths and the names of columns may hold anything, such as a line end or a terminal's escape. */
static Str shown_text(Arena *arena, Redactor *redactor, Str text) {
    Buffer out = {.arena = arena};
    utf8_append_valid(&out, redact_text(redactor, text));
    for (size_t at = 0; at < out.size; at++) {
        if ((unsigned char)out.data[at] < ' ' || out.data[at] == '\x7f') {
            out.data[at] = ' ';
        }
    }
    return buffer_str(&out);
}

Str command_shown_text(const Command *command, Arena *arena, Str text) {
    return shown_text(arena, command_redactor(command), text);
}

ReuseList command_shown_reuse(const Command *command, Arena *arena) {
    ReuseList entries = reuse_log_entries(command->reuse_log);
    Redactor *redactor = entries.count ? command_redactor(command) : NULL;
    ReuseList shown = {0};
    for (size_t at = 0; at < entries.count; at++) {
        Reuse reuse = entries.items[at];
        reuse.subject = shown_text(arena, redactor, reuse.subject);
        reuse.unit = shown_text(arena, redactor, str_from(reuse.unit)).data;
        if (reuse.reason.data) {
            reuse.reason = shown_text(arena, redactor, reuse.reason);
        }
        list_push(arena, &shown, reuse);
    }
    return shown;
}

void session_keep_reuse(const Command *command, bool succeeded) {
    Session *session = command->session;
    arena_free(session->reuse_arena);
    session->reuse_arena = NULL;
    session->reuse = (ReuseList){0};
    if (succeeded && reuse_log_count(command->reuse_log)) {
        session->reuse_arena = arena_child(session->arena);
        session->reuse = command_shown_reuse(command, session->reuse_arena);
    }
}

ReuseList session_reuse(const Session *session) { return session->reuse; }
