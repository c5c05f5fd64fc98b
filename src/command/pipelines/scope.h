/* scope.h: other settings and another current database for a session, for the length of one flow or one SQL file. */
#pragma once

#include "session/context.h"

typedef struct SessionScope {
    Options settings;
    DatabaseName current;
} SessionScope;

/* Sets `settings` over the session's own, in a copy that lives in `arena`. They must have been checked. */
static inline void scope_add_settings(Session *session, Arena *arena, Options settings) {
    session->settings = options_copy(arena, session->settings);
    for (size_t at = 0; at < settings.count; at++) {
        settings_put(arena, &session->settings, settings.items[at].key, settings.items[at].value);
    }
}

/* Returns what scope_leave needs to undo it, and whatever is set in between. */
static inline SessionScope scope_enter(Session *session, Arena *arena, DatabaseName current, Options settings) {
    SessionScope outer = {.settings = session->settings, .current = session->current};
    session->current = current;
    scope_add_settings(session, arena, settings);
    return outer;
}

static inline void scope_leave(Session *session, SessionScope outer) {
    session->settings = outer.settings;
    session->current = outer.current;
}
