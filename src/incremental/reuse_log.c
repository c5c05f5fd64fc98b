/* reuse_log.c: keeping and wording what was reused. */
#include "incremental/reuse_log.h"

typedef struct LoggedReuse {
    Reuse reuse;
    bool is_abandoned;
} LoggedReuse;

struct ReuseLog {
    Arena *arena;
    LIST_OF(LoggedReuse) entries;
};

ReuseLog *reuse_log_new(Arena *arena) {
    ReuseLog *log = ARENA_NEW(arena, ReuseLog);
    log->arena = arena;
    return log;
}

void reuse_log_add(ReuseLog *log, Reuse reuse) {
    if (!log) {
        return;
    }
    reuse.subject = arena_str(log->arena, reuse.subject);
    reuse.unit = arena_str(log->arena, str_from(reuse.unit ? reuse.unit : "")).data;
    reuse.reason = reuse.reason.data ? arena_str(log->arena, reuse.reason) : reuse.reason;
    for (size_t at = 0; reuse.is_cache && at < log->entries.count; at++) {
        LoggedReuse *earlier = &log->entries.items[at];
        if (earlier->is_abandoned && str_equal(earlier->reuse.subject, reuse.subject)) {
            *earlier = (LoggedReuse){.reuse = reuse};
            return;
        }
    }
    LoggedReuse entry = {.reuse = reuse};
    list_push(log->arena, &log->entries, entry);
}

size_t reuse_log_count(const ReuseLog *log) { return log ? log->entries.count : 0; }

void reuse_log_abandon(ReuseLog *log, size_t first) {
    if (!log) {
        return;
    }
    ASSERT(first <= log->entries.count);
    size_t kept = first;
    for (size_t at = first; at < log->entries.count; at++) {
        Reuse reuse = log->entries.items[at].reuse;
        if (reuse.is_cache) {
            log->entries.items[kept++] = (LoggedReuse){.reuse = reuse, .is_abandoned = true};
        }
    }
    log->entries.count = kept;
}

ReuseList reuse_log_entries(const ReuseLog *log) {
    ReuseList entries = {0};
    for (size_t at = 0; at < reuse_log_count(log); at++) {
        list_push(log->arena, &entries, log->entries.items[at].reuse);
    }
    return entries;
}

static Str describe(Arena *arena, Reuse reuse, ReuseTense tense) {
    bool is_done = tense == REUSE_DONE;
    if (reuse.reason.data) {
        return arena_format(arena, "%s all rows: %.*s", is_done ? "computed" : "would compute", STR_ARG(reuse.reason));
    }
    return arena_format(arena, "%s %zu of %zu %s, %s %zu", is_done ? "reused" : "would reuse", reuse.reused,
                        reuse.reused + reuse.computed, reuse.unit, is_done ? "computed" : "and compute",
                        reuse.computed);
}

Str reuse_describe(Arena *arena, Reuse reuse) { return describe(arena, reuse, REUSE_DONE); }

Str reuse_line(Arena *arena, Reuse reuse, ReuseTense tense) {
    return arena_format(arena, "%s %.*s: %s", reuse.is_cache ? "Cache" : "Write to", STR_ARG(reuse.subject),
                        describe(arena, reuse, tense).data);
}
