/* plan_text.c: plans as EXPLAIN shows them. */
#include "plan/plan.h"

#include <inttypes.h>

enum { MAX_SHOWN_ITEMS = 25, MAX_INDENT = 100 };

static const char *const kind_names[PLAN_KIND_COUNT] = {
    [PLAN_RELATION] = "Relation",
    [PLAN_TABLE_FUNCTION] = "TableFunction",
    [PLAN_WITH] = "With",
    [PLAN_ALIAS] = "Alias",
    [PLAN_VIEW] = "View",
    [PLAN_INTERSECT] = "Intersect",
    [PLAN_EXCEPT] = "Except",
    [PLAN_RECURSION] = "Recursion",
    [PLAN_PREVIOUS_LEVEL] = "PreviousLevel",
    [PLAN_VALUES] = "Values",
    [PLAN_RANGE] = "Range",
    [PLAN_SCAN] = "Scan",
    [PLAN_STORED] = "Stored",
    [PLAN_PROJECT] = "Project",
    [PLAN_FILTER] = "Filter",
    [PLAN_JOIN] = "Join",
    [PLAN_AGGREGATE] = "Aggregate",
    [PLAN_SORT] = "Sort",
    [PLAN_LIMIT] = "Limit",
    [PLAN_UNION] = "Union",
    [PLAN_REPARTITION] = "Repartition",
    [PLAN_SHARED] = "Shared",
    [PLAN_WINDOW] = "Window",
    [PLAN_GENERATE] = "Generate",
    [PLAN_EXPAND] = "Expand",
    [PLAN_LOCAL] = "Local",
    [PLAN_PYTHON] = "Python",
    [PLAN_PYTHON_MAP] = "PythonMap",
    [PLAN_SCRIPT] = "Script",
};

static const char *const join_names[] = {
    [JOIN_INNER] = "inner",           [JOIN_LEFT_OUTER] = "left outer", [JOIN_RIGHT_OUTER] = "right outer",
    [JOIN_FULL_OUTER] = "full outer", [JOIN_LEFT_SEMI] = "left semi",   [JOIN_LEFT_ANTI] = "left anti",
    [JOIN_RIGHT_SEMI] = "right semi", [JOIN_RIGHT_ANTI] = "right anti", [JOIN_MARK] = "mark",
};

static void describe_list(Buffer *out, const char *label, ExprList list) {
    if (!list.count) {
        return;
    }
    buffer_format(out, " %s[", label);
    for (size_t at = 0; at < MIN(list.count, MAX_SHOWN_ITEMS); at++) {
        buffer_append_text(out, at ? ", " : "");
        expr_print(list.items[at], out);
    }
    if (list.count > MAX_SHOWN_ITEMS) {
        buffer_format(out, ", and %zu more", list.count - MAX_SHOWN_ITEMS);
    }
    buffer_append_char(out, ']');
}

static void describe_scan(Buffer *out, const Plan *scan) {
    const Source *source = scan->source;
    if (source->table.data) {
        buffer_format(out, " %s %.*s.%.*s", source->format->name, STR_ARG(source->database), STR_ARG(source->table));
    } else {
        buffer_format(out, " %s %.*s", source->format->name, STR_ARG(source->location));
    }
    if (scan->listing) {
        buffer_format(out, " files=%zu", scan->listing->files.count);
    }
    if (scan->listing && source->partition_schema->fields.count) {
        buffer_format(out, " partitions=%" PRIu32, scan->listing->partition_count);
    }
}

static void describe_settings(Buffer *out, const Plan *plan) {
    switch (plan->kind) {
    case PLAN_SCAN: describe_scan(out, plan); break;
    case PLAN_STORED: buffer_format(out, " %.*s", STR_ARG(plan->handle->name)); break;
    case PLAN_SHARED: buffer_format(out, " %" PRIu64, plan->shared_id); break;
    case PLAN_LOCAL:
    case PLAN_VALUES: buffer_format(out, " rows=%" PRId64, plan->row_count); break;
    case PLAN_RANGE:
        buffer_format(out, " start=%" PRId64 " end=%" PRId64 " step=%" PRId64, plan->range.start, plan->range.end,
                      plan->range.step);
        break;
    case PLAN_JOIN:
        buffer_format(out, " %s%s%s", join_names[plan->join_type], plan->null_aware ? " null-aware" : "",
                      plan->lateral ? " lateral" : "");
        break;
    case PLAN_GENERATE: buffer_append_text(out, plan->outer ? " outer" : ""); break;
    case PLAN_WINDOW:
        if (plan->row_count) {
            buffer_format(out, " first=%" PRId64, plan->row_count);
        }
        break;
    case PLAN_EXPAND: buffer_format(out, " copies=%" PRId64, plan->row_count); break;
    case PLAN_SORT: buffer_append_text(out, plan->within_partitions ? " within partitions" : ""); break;
    case PLAN_LIMIT:
        buffer_format(out, plan->row_count < 0 ? " all" : " %" PRId64, plan->row_count);
        if (plan->offset) {
            buffer_format(out, " offset=%" PRId64, plan->offset);
        }
        break;
    case PLAN_REPARTITION:
        buffer_format(out, " partitions=%" PRId64 "%s", plan->row_count, plan->within_partitions ? " coalesce" : "");
        break;
    default: buffer_append_text(out, plan->all ? " all" : ""); break;
    }
}

static void describe(Buffer *out, const Plan *plan) {
    buffer_append_text(out, kind_names[plan->kind] ? kind_names[plan->kind] : "Unresolved");
    if (plan->name.data) {
        buffer_format(out, " %.*s", STR_ARG(plan->name));
    }
    for (size_t at = 0; at < plan->names.count; at++) {
        buffer_format(out, "%c%.*s", at ? '.' : ' ', STR_ARG(plan->names.items[at]));
    }
    describe_settings(out, plan);
    describe_list(out, "keys=", plan->keys);
    bool defines_columns = !plan->children.count || plan->columns.count || plan->kind == PLAN_UNION;
    if (plan->kind == PLAN_JOIN || plan->kind == PLAN_GENERATE || plan->kind == PLAN_EXPAND) {
        describe_list(out, "", plan->expressions);
        describe_list(out, "as=", plan->columns);
    } else {
        describe_list(out, "", defines_columns && plan->output.count ? plan->output : plan->expressions);
    }
    if (plan->condition) {
        buffer_append_text(out, plan->kind == PLAN_FILTER ? " " : " condition=");
        expr_print(plan->condition, out);
    }
    describe_list(out, "filters=", plan->filters);
}

Str plan_describe(Arena *arena, const Plan *plan) {
    Buffer out = {.arena = arena};
    describe(&out, plan);
    return buffer_str(&out);
}

typedef struct TreePrinter {
    Buffer *out;
    int depth;
} TreePrinter;

static void print_tree(TreePrinter printer, const char *label, const Plan *plan);

static bool print_subquery(const Expr *expr, void *printer) {
    if (expr->plan) {
        print_tree(*(TreePrinter *)printer, "Subquery: ", expr->plan);
    }
    return false;
}

static void print_tree(TreePrinter printer, const char *label, const Plan *plan) {
    buffer_format(printer.out, "%*s%s", 2 * MIN(printer.depth, MAX_INDENT), "", label);
    describe(printer.out, plan);
    if (plan->estimated_rows > 0) {
        buffer_format(printer.out, " (about %.0f rows)", plan->estimated_rows);
    }
    buffer_append_char(printer.out, '\n');
    printer.depth++;
    plan_any_expression(plan, print_subquery, &printer);
    for (size_t at = 0; at < plan->children.count; at++) {
        print_tree(printer, "", plan_child(plan, at));
    }
}

void plan_print(const Plan *plan, Buffer *out) { print_tree((TreePrinter){.out = out}, "", plan); }
