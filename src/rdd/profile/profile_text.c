/* profile_text.c: a profile as text, a stage at a time. */
#include "rdd/profile/explain.h"
#include "rdd/profile/profile.h"

#include <inttypes.h>

static void print_operator(StageProfiles stages, size_t stage, size_t position, int depth, Buffer *out) {
    const OperatorProfile *figures = stages.items[stage]->operators.items[position];
    buffer_format(out, "%.*s [%" PRIu64 " rows, %.1f ms, %u partitions, skew %.1f", STR_ARG(figures->label),
                  (uint64_t)figures->rows, (double)figures->nanoseconds / 1e6, figures->partition_count,
                  operator_skew(figures));
    if (figures->pairs_examined > 0) {
        buffer_format(out, ", %" PRId64 " pairs examined", (int64_t)figures->pairs_examined);
    }
    if (figures->spilled_bytes > 0) {
        buffer_format(out, ", spilled %.1f MB", (double)figures->spilled_bytes / 1e6);
    }
    buffer_append_text(out, "]\n");
    for (size_t at = 0; at < figures->inputs.count; at++) {
        const ProfiledInput *input = &figures->inputs.items[at];
        buffer_format(out, "%*s", 2 * depth, "");
        dependency_print(&input->shape, input->materialized, out);
        buffer_append_text(out, ": ");
        if (input->stage == stage) {
            print_operator(stages, stage, input->position, depth + 1, out);
        } else if (input->stage == SIZE_MAX) {
            buffer_format(out, "%.*s\n", STR_ARG(input->label));
        } else {
            buffer_format(out, "stage %zu\n", input->stage + 1);
        }
    }
}

void profile_print(const Profile *profile, Buffer *out) {
    StageProfiles stages = profile_stages(profile);
    for (size_t at = 0; at < stages.count; at++) {
        const StageProfile *stage = stages.items[at];
        buffer_format(out, "Stage %zu, %.1f ms", at + 1, (double)(stage->end - stage->start) / 1e6);
        StageTraffic traffic = stage->traffic;
        if (traffic.task_count) {
            buffer_format(out, ", %zu task%s on %zu node%s read %.1f MB of blocks, %.1f MB from other nodes",
                          traffic.task_count, traffic.task_count == 1 ? "" : "s", traffic.node_count,
                          traffic.node_count == 1 ? "" : "s", (double)traffic.read_bytes / 1e6,
                          (double)traffic.foreign_bytes / 1e6);
        }
        buffer_append_text(out, ": ");
        print_operator(stages, at, 0, 1, out);
    }
}
