/* history.c: choosing a version, and what else is the same for every provider's history. */
#include "table/history.h"

#include "base/text/duration.h"
#include "config/settings.h"
#include "table/snapshot.h"
#include "value/datetime/date_text.h"

#include <inttypes.h>
#include <time.h>

int64_t history_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

const HistoryOperations *history_operations(const TableProvider *provider, const char *operation, Error *err) {
    if (!provider->history) {
        table_provider_refuse(provider, operation, err);
    }
    return provider->history;
}

/* The setting has been checked. Of its units, duration_parse lacks only microseconds. */
static int64_t microseconds_of(Arena *scratch, Str duration) {
    enum { MILLISECONDS_PER_HOUR = 3600000 };
    static const int64_t longest = INT64_MAX / 4; /* so that a time can be added */
    int64_t length = 0;
    if (duration_parse(scratch, duration, MILLISECONDS_PER_HOUR, &length)) {
        return MIN(length, longest / 1000) * 1000;
    }
    bool is_number = duration.size > 2 && str_to_int64(str_trim(str_slice(duration, 0, duration.size - 2)), &length);
    return is_number ? MIN(length, longest) : 0;
}

Retention history_retention(Arena *scratch, Options settings, Str warehouse) {
    Str duration = settings_text(settings, "spark.firesteel.history.duration");
    return (Retention){.versions = settings_integer(settings, "spark.firesteel.history.versions"),
                       .microseconds = microseconds_of(scratch, duration),
                       .warehouse = warehouse,
                       .make_room = table_providers_make_room};
}

/* ---- Choosing a version. ---- */

bool history_refuse_version(Str name, int64_t number, const char *cause, Error *err) {
    return error_set(err, ERR_VERSION_NOT_AVAILABLE, param_int("version", number), param_str("table", name),
                     param_text("cause", cause));
}

static ErrorParam param_time(const TableContext *context, const char *name, int64_t instant) {
    Buffer text = {.arena = context->arena};
    timestamp_format_in(&text, context->semantics.zone, instant);
    return param_str(name, buffer_str(&text));
}

/* A time in the future is refused, since its version could still change. */
static const HistoryEntry *find_by_time(const TableContext *context, History history, Str name, int64_t time,
                                        Error *err) {
    int64_t earliest = history.items[0].time;
    int64_t latest = MAX(history_clock(), history.items[history.count - 1].time);
    if (time < earliest || time > latest) {
        bool is_early = time < earliest;
        error_set(err, ERR_TIMESTAMP_OUTSIDE_HISTORY, param_str("table", name), param_time(context, "timestamp", time),
                  param_text("side", is_early ? "before the earliest version in its history" : "after the present"),
                  param_time(context, "limit", is_early ? earliest : latest));
        return NULL;
    }
    const HistoryEntry *entry = &history.items[history.count - 1];
    while (entry->time > time) {
        entry--;
    }
    return entry;
}

static const HistoryEntry *find_by_number(History history, Str name, int64_t number, Error *err) {
    int64_t earliest = history.items[0].version.number, latest = history.items[history.count - 1].version.number;
    if (number >= earliest && number <= latest) {
        return &history.items[number - earliest];
    }
    if (number >= 0 && number < earliest) {
        history_refuse_version(name, number, "it has expired, or the record of it is damaged", err);
        return NULL;
    }
    error_set(err, ERR_VERSION_NOT_FOUND, param_str("table", name), param_int("version", number),
              param_int("earliest", earliest), param_int("latest", latest));
    return NULL;
}

bool history_find(const TableContext *context, const TableProvider *provider, Str location, Str name, AsOf as_of,
                  PastVersion *version, Error *err) {
    const HistoryOperations *operations = history_operations(provider, "time travel", err);
    History history = {0};
    if (!operations || !operations->list(context, location, &history, err)) {
        return false;
    }
    ASSERT(history.count > 0);
    const HistoryEntry *entry = as_of.is_timestamp ? find_by_time(context, history, name, as_of.value, err)
                                                   : find_by_number(history, name, as_of.value, err);
    if (!entry) {
        return false;
    }
    *version = entry->version;
    return !entry->loss || history_refuse_version(name, version->number, entry->loss, err);
}

/* ---- Comparing two. ---- */

static Str file_key(Arena *arena, const DataFile *file) {
    return arena_format(arena, "%s %" PRIu64 " %" PRId64, file->path.data, file->status.size, file->status.modified);
}

/* Adds up those of `files` that are not among `others`. */
static void count_missing(Arena *scratch, DataFileList files, DataFileList others, uint64_t *count, uint64_t *size) {
    StrList keys = {0};
    for (size_t at = 0; at < others.count; at++) {
        list_push(scratch, &keys, file_key(scratch, &others.items[at]));
    }
    names_sort(keys);
    for (size_t at = 0; at < files.count; at++) {
        if (!names_contain(keys, file_key(scratch, &files.items[at]))) {
            *count += 1;
            *size += files.items[at].status.size;
        }
    }
}

bool history_compare(const TableContext *context, const Source *current, const Source *past, RestoreFigures *figures,
                     Error *err) {
    Arena *scratch = arena_child(context->arena);
    const Listing *then = source_list(&(ListRequest){.context = context, .arena = scratch, .source = past}, err);
    const Listing *now =
        then ? source_list(&(ListRequest){.context = context, .arena = scratch, .source = current}, err) : NULL;
    *figures = (RestoreFigures){0};
    if (now) {
        count_missing(scratch, then->files, (DataFileList){0}, &figures->file_count, &figures->size);
        count_missing(scratch, then->files, now->files, &figures->restored_count, &figures->restored_size);
        count_missing(scratch, now->files, then->files, &figures->removed_count, &figures->removed_size);
    }
    arena_free(scratch);
    return now;
}
