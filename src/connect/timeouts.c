/* timeouts.c: settings whose value is a time, or -1. */
#include "connect/timeouts.h"

#include "base/text/duration.h"
#include "session/settings/settings.h"

static bool read_time(Arena *arena, Options settings, const char *key, int64_t *milliseconds, Error *err) {
    Str text = settings_text(settings, key);
    if (str_is(text, "-1")) {
        *milliseconds = INT64_MAX;
        return true;
    }
    return duration_parse(arena, text, 1, milliseconds) ||
           error_set(err, ERR_CONF_REQUIREMENT, param_text("confName", key), param_str("confValue", text),
                     param_text("confRequirement", "use a time such as 60m or 90s, or -1 for no limit"));
}

bool timeouts_read(Arena *arena, Options settings, Timeouts *timeouts, Error *err) {
    if (!read_time(arena, settings, "spark.connect.session.manager.defaultSessionTimeout", &timeouts->session, err) ||
        !read_time(arena, settings, "spark.connect.execute.manager.detachedTimeout", &timeouts->detached, err) ||
        !read_time(arena, settings, "spark.connect.execute.reattachable.senderMaxStreamDuration", &timeouts->silence,
                   err)) {
        return false;
    }
    if (!timeouts->silence) { /* Spark's way to ask for no limit */
        timeouts->silence = INT64_MAX;
    }
    return true;
}
