/* run_log.h: the statements that an engine has run, each with its profile and what it did to the caches, as JSON for
 * the report. Secrets are hidden before anything is kept. Every call is safe from any thread. */
#pragma once

#include "cache/cache.h"
#include "rdd/profile/profile.h"
#include "session/secrets/redaction.h"

typedef struct RunLog RunLog;

typedef struct LoggedStatement {
    Str text;             /* absent for the work of a DataFrame or an RDD */
    int64_t start;        /* by profile_clock */
    const Error *failure; /* already redacted; NULL if it succeeded */
    const Profile *profile;
    CacheEvents cache_events; /* those that were logged before are skipped */
    ReuseList reuse;          /* already redacted */
    StrList warnings;         /* already redacted */
} LoggedStatement;

/* It is freed with `arena`. */
RunLog *run_log_new(Arena *arena, Options settings);

/* A statement that does not fit in the log is only counted. */
void run_log_add(RunLog *log, Arena *scratch, Redactor *redactor, const LoggedStatement *statement);

/* Appends an object with `settings`, `statements` and `omitted`. Times are milliseconds from the engine's start. */
void run_log_print(RunLog *log, Buffer *out);
