/* The graph as text. A materialized parent shuffles nothing, so it is shown inside its child's stage. */
#include "rdd/profile/explain.h"

typedef struct StagePrinter {
    Arena *arena;
    StageList *stages;
    Buffer *out;
} StagePrinter;

static void print_stage(StagePrinter *printer, Stage *stage);

static bool ends_stage(const Dependency *dependency) {
    return dependency->kind != DEPENDENCY_NARROW || (dependency->stage && dependency->stage->keep);
}

static void print_earlier_stages(StagePrinter *printer, const Rdd *rdd) {
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        if (ends_stage(dependency)) {
            print_stage(printer, dependency->stage);
        } else {
            print_earlier_stages(printer, dependency->parent);
        }
    }
}

void dependency_print(const Dependency *dependency, bool materialized, Buffer *out) {
    static const char *const operators[] = {[NARROW_SHIFT] = "-", [NARROW_QUOTIENT] = "/", [NARROW_REMAINDER] = "%"};
    if (dependency->kind != DEPENDENCY_NARROW) {
        buffer_append_text(out, dependency->kind == DEPENDENCY_WIDE ? "wide" : "broadcast");
        return;
    }
    buffer_append_text(out, "narrow");
    if (dependency->rule == NARROW_SHARE) {
        buffer_format(out, " (run i of %u)", dependency->operand);
    } else if (dependency->rule == NARROW_LISTED) {
        buffer_append_text(out, " (listed)");
    } else if (dependency->rule == NARROW_ALL) {
        buffer_append_text(out, " (all)");
    } else if (dependency->operand > 0) {
        buffer_format(out, " (i %s %u)", operators[dependency->rule], dependency->operand);
    }
    buffer_append_text(out, materialized ? ", held" : "");
}

static void print_rdd(StagePrinter *printer, const Rdd *rdd, int depth) {
    Str label = rdd->label.data ? rdd->label : str_from(rdd->kind->name);
    buffer_format(printer->out, "%.*s [%u partition%s]\n", STR_ARG(label), rdd->partition_count,
                  rdd->partition_count == 1 ? "" : "s");
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        buffer_format(printer->out, "%*s", 2 * depth, "");
        dependency_print(dependency, dependency->stage, printer->out);
        buffer_append_text(printer->out, ": ");
        if (ends_stage(dependency)) {
            buffer_format(printer->out, "stage %zu\n", stage_list_find(*printer->stages, dependency->stage) + 1);
        } else {
            print_rdd(printer, dependency->parent, depth + 1);
        }
    }
}

static void print_stage(StagePrinter *printer, Stage *stage) {
    if (stage_list_find(*printer->stages, stage) != SIZE_MAX) {
        return;
    }
    print_earlier_stages(printer, stage->rdd);
    list_push(printer->arena, printer->stages, stage);
    buffer_format(printer->out, "Stage %zu: %s\n  ", printer->stages->count, stage->sink->name);
    print_rdd(printer, stage->rdd, 2);
}

void stage_explain(Arena *arena, Stage *stage, StageList *printed, Buffer *out) {
    print_stage(&(StagePrinter){.arena = arena, .stages = printed, .out = out}, stage);
}
