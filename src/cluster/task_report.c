/* task_report.c: nodes share no clock, so times are sent as ages. */
#include "cluster/task_report.h"

#include "value/datetime/clock_readings.h"
#include "worker/updates.h"

static void write_figures(const StageProfile *stage, Buffer *out) {
    buffer_put_number(out, stage->operators.count);
    for (size_t at = 0; at < stage->operators.count; at++) {
        const OperatorProfile *figures = stage->operators.items[at];
        buffer_put_number(out, figures->rows);
        buffer_put_number(out, figures->most_rows);
        buffer_put_number(out, figures->partitions_run);
        buffer_put_number(out, (uint64_t)figures->nanoseconds);
        buffer_put_number(out, (uint64_t)figures->spilled_bytes);
        buffer_put_number(out, (uint64_t)figures->pairs_examined);
    }
    int64_t now = profile_clock();
    buffer_put_number(out, stage->span_count);
    for (const TaskSpan *span = stage->spans; span < stage->spans + stage->span_count; span++) {
        buffer_put_number(out, (uint64_t)(now - span->start));
        buffer_put_number(out, (uint64_t)(now - span->end));
        buffer_put_number(out, span->partition);
    }
}

void task_report_write(const WarningLog *log, const Profile *profile, bool has_read_clock, Buffer *out) {
    warning_log_encode(log, out);
    buffer_put_number(out, has_read_clock);
    buffer_put_str(out, updates_take(out->arena));
    bool has_figures = profile && profile_stages(profile).count;
    buffer_put_number(out, has_figures);
    if (has_figures) {
        write_figures(profile_stages(profile).items[0], out);
    }
}

/* The worker walked the same graph, so its operators come in the same order. */
static bool add_figures(ByteReader *in, StageProfile *stage, size_t partition_count, Error *err) {
    if (bytes_get_number(in) != stage->operators.count) {
        return error_internal(err, "A task's figures are those of another stage");
    }
    for (size_t at = 0; at < stage->operators.count; at++) {
        OperatorProfile *figures = stage->operators.items[at];
        figures->rows += bytes_get_number(in);
        uint64_t most_rows = bytes_get_number(in);
        figures->most_rows = MAX(most_rows, (uint64_t)figures->most_rows);
        figures->partitions_run += bytes_get_number(in);
        figures->nanoseconds += (int64_t)bytes_get_number(in);
        figures->spilled_bytes += (int64_t)bytes_get_number(in);
        figures->pairs_examined += (int64_t)bytes_get_number(in);
    }
    int64_t now = profile_clock();
    size_t span_count = bytes_get_count(in);
    for (size_t at = 0; at < span_count; at++) {
        TaskSpan span = {.start = now - (int64_t)bytes_get_number(in)};
        span.end = now - (int64_t)bytes_get_number(in);
        span.partition = (uint32_t)bytes_get_number(in);
        profile_end_partitions(stage, span, at + 1 < span_count ? 1 : partition_count - MIN(at, partition_count));
    }
    return true;
}

bool task_report_deliver(ByteReader *in, const Run *run, StageProfile *figures, size_t partition_count, Arena *scratch,
                         Error *err) {
    warnings_merge(run->warnings, in, scratch);
    if (bytes_get_number(in)) {
        clock_readings_add();
    }
    return updates_add(run->budget, bytes_get_str(in, scratch), err) &&
           (!bytes_get_number(in) || add_figures(in, figures, partition_count, err));
}
