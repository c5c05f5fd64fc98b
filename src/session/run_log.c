/* run_log.c: statements as JSON. */
#include "session/run_log.h"

#include "base/memory/growable.h"
#include "base/text/json_text.h"

#include <inttypes.h>
#include <pthread.h>

enum { MAX_LOG_SIZE = 32 << 20, MAX_TEXT_SIZE = 20000, MAX_LABEL_SIZE = 600 };

struct RunLog {
    pthread_mutex_t lock;
    int64_t start;
    Options settings;
    Growable statements; /* each followed by a comma */
    uint64_t omitted;
    uint64_t last_event;
};

RunLog *run_log_new(Arena *arena, Options settings) {
    RunLog *log = ARENA_NEW(arena, RunLog);
    *log = (RunLog){.lock = PTHREAD_MUTEX_INITIALIZER, .start = profile_clock(), .settings = settings};
    growable_init(&log->statements, arena);
    return log;
}

static void put_text(Buffer *out, const char *name, Str text, size_t limit) {
    buffer_format(out, "\"%s\":", name);
    json_append_string(out, text.size > limit ? arena_format(out->arena, "%.*s...", (int)limit, text.data) : text);
    buffer_append_char(out, ',');
}

static void put_label(Buffer *out, Redactor *redactor, const char *name, Str text) {
    put_text(out, name, redact_text(redactor, text), MAX_LABEL_SIZE);
}

static void put_time(Buffer *out, const char *name, int64_t nanoseconds) {
    buffer_format(out, "\"%s\":%" PRId64 "e-3,", name, nanoseconds / 1000);
}

/* Every member and item is followed by a comma, which the closing bracket takes back. */
static void close_with(Buffer *out, const char *bracket) {
    out->size -= out->data[out->size - 1] == ',';
    buffer_append_text(out, bracket);
}

static void put_input(Buffer *out, Redactor *redactor, const ProfiledInput *input) {
    static const char *const kinds[] = {"narrow", "wide", "broadcast"};
    static const char *const rules[] = {"shift", "quotient", "remainder", "share"};
    buffer_format(out, "{\"kind\":\"%s\",\"rule\":\"%s\",\"operand\":%u,\"partitions\":%u,", kinds[input->shape.kind],
                  (size_t)input->shape.rule < COUNT_OF(rules) ? rules[input->shape.rule] : "other",
                  input->shape.operand, input->partition_count);
    if (input->stage == SIZE_MAX) {
        put_label(out, redactor, "label", input->label);
    } else {
        buffer_format(out, "\"stage\":%zu,\"position\":%zu", input->stage, input->position);
    }
    close_with(out, "},");
}

static void put_operator(Buffer *out, Redactor *redactor, const OperatorProfile *figures) {
    buffer_append_char(out, '{');
    put_label(out, redactor, "label", figures->label);
    put_time(out, "time", figures->nanoseconds);
    buffer_format(out,
                  "\"partitions\":%u,\"rows\":%" PRIu64 ",\"spilled\":%" PRId64 ",\"skew\":%" PRId64 "e-2,\"inputs\":[",
                  figures->partition_count, (uint64_t)figures->rows, (int64_t)figures->spilled_bytes,
                  (int64_t)(100 * operator_skew(figures)));
    for (size_t at = 0; at < figures->inputs.count; at++) {
        put_input(out, redactor, &figures->inputs.items[at]);
    }
    close_with(out, "]},");
}

static void put_stage(Buffer *out, Redactor *redactor, const StageProfile *stage, int64_t origin) {
    buffer_format(out, "{\"failed\":%s,", stage->failed ? "true" : "false");
    put_time(out, "start", stage->start - origin);
    put_time(out, "end", stage->end - origin);
    buffer_append_text(out, "\"operators\":[");
    for (size_t at = 0; at < stage->operators.count; at++) {
        put_operator(out, redactor, stage->operators.items[at]);
    }
    close_with(out, "],\"tasks\":[");
    for (const TaskSpan *span = stage->spans; span < stage->spans + stage->span_count; span++) {
        buffer_format(out, "{\"partition\":%u,", span->partition);
        put_time(out, "start", span->start - origin);
        put_time(out, "end", span->end - origin);
        close_with(out, "},");
    }
    close_with(out, "]},");
}

static void put_cache_event(Buffer *out, Redactor *redactor, const CacheEvent *event) {
    buffer_append_char(out, '{');
    put_text(out, "kind", str_from(event->kind), MAX_LABEL_SIZE);
    put_label(out, redactor, "cache", str_from(event->cache));
    put_label(out, redactor, "detail", str_from(event->detail));
    put_time(out, "time", event->nanoseconds);
    put_label(out, redactor, "chain", str_from(event->chain));
    put_text(out, "cause", str_from(event->statement), MAX_LABEL_SIZE);
    close_with(out, "},");
}

static void put_reuse(Buffer *out, const Reuse *reuse) {
    buffer_format(out, "{\"cache\":%s,\"reused\":%zu,\"computed\":%zu,", reuse->is_cache ? "true" : "false",
                  reuse->reason.data ? 0 : reuse->reused, reuse->computed);
    put_text(out, "subject", reuse->subject, MAX_LABEL_SIZE);
    put_text(out, "summary", reuse_describe(out->arena, *reuse), MAX_LABEL_SIZE);
    close_with(out, "},");
}

static void put_statement(Buffer *out, Redactor *redactor, const LoggedStatement *statement, int64_t origin) {
    char message[ERROR_MESSAGE_SIZE];
    Str text = statement->text.data ? redact_statement(redactor, statement->text, NULL) : STR("");
    buffer_append_char(out, '{');
    put_text(out, "text", text, MAX_TEXT_SIZE);
    put_time(out, "start", statement->start - origin);
    put_time(out, "end", profile_clock() - origin);
    if (statement->failure) {
        put_text(out, "error", str_from(error_message(statement->failure, message)), MAX_TEXT_SIZE);
    }
    buffer_append_text(out, "\"warnings\":[");
    for (size_t at = 0; at < statement->warnings.count; at++) {
        json_append_string(out, statement->warnings.items[at]);
        buffer_append_char(out, ',');
    }
    close_with(out, "],\"reuse\":[");
    for (size_t at = 0; at < statement->reuse.count; at++) {
        put_reuse(out, &statement->reuse.items[at]);
    }
    close_with(out, "],\"stages\":[");
    StageProfiles stages = profile_stages(statement->profile);
    for (size_t at = 0; at < stages.count; at++) {
        put_stage(out, redactor, stages.items[at], origin);
    }
    close_with(out, "],\"caches\":[");
}

void run_log_add(RunLog *log, Arena *scratch, Redactor *redactor, const LoggedStatement *statement) {
    Buffer out = {.arena = scratch};
    put_statement(&out, redactor, statement, log->start);
    bool did_something = statement->text.data || statement->failure || statement->warnings.count ||
                         statement->reuse.count || profile_stages(statement->profile).count;
    pthread_mutex_lock(&log->lock);
    for (size_t at = 0; at < statement->cache_events.count; at++) {
        const CacheEvent *event = &statement->cache_events.items[at];
        if (event->number > log->last_event) {
            log->last_event = event->number;
            did_something = true;
            put_cache_event(&out, redactor, event);
        }
    }
    close_with(&out, "]},");
    Error ignored;
    log->omitted += did_something && (log->statements.size + out.size > MAX_LOG_SIZE ||
                                      !growable_append(&log->statements, out.data, out.size, &ignored));
    pthread_mutex_unlock(&log->lock);
}

void run_log_print(RunLog *log, Buffer *out) {
    Redactor *redactor = redactor_new(out->arena, log->settings);
    buffer_append_text(out, "{\"settings\":[");
    for (const Option *setting = log->settings.items; setting < log->settings.items + log->settings.count; setting++) {
        buffer_append_char(out, '{');
        put_text(out, "key", setting->key, MAX_LABEL_SIZE);
        put_text(out, "value", redact_option(redactor, *setting), MAX_LABEL_SIZE);
        close_with(out, "},");
    }
    pthread_mutex_lock(&log->lock);
    close_with(out, "],\"statements\":[");
    buffer_append(out, growable_str(&log->statements));
    close_with(out, "],");
    buffer_format(out, "\"omitted\":%" PRIu64 "}", log->omitted);
    pthread_mutex_unlock(&log->lock);
}
