/* reuse_log.c: keeping and wording what was reused. */
#include "incremental/reuse_log.h"

void reuse_log_add(ReuseLog *log, Reuse reuse) {
    if (!log) {
        return;
    }
    reuse.subject = arena_str(log->arena, reuse.subject);
    reuse.unit = arena_str(log->arena, str_from(reuse.unit)).data;
    reuse.reason = reuse.reason.data ? arena_str(log->arena, reuse.reason) : reuse.reason;
    list_push(log->arena, &log->entries, reuse);
}

Str reuse_describe(Arena *arena, Reuse reuse) {
    if (reuse.reason.data) {
        return arena_format(arena, "computed all rows: %.*s", STR_ARG(reuse.reason));
    }
    return arena_format(arena, "reused %zu of %zu %s, computed %zu", reuse.reused, reuse.reused + reuse.computed,
                        reuse.unit, reuse.computed);
}
