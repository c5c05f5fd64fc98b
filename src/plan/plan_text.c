/* plan_text.c: plans as EXPLAIN shows them. */
#include "plan/plan.h"
#include "plan/search/search.h"

#include <inttypes.h>

enum { MAX_SHOWN_ITEMS = 25, MAX_INDENT = 100 };

static const char *const kind_labels[] = {
#define KIND(constant, label, ...) [constant] = label,
#define PLAIN_KIND KIND
#define LIKE_NEXT KIND
#include "plan/node/plan_kinds.def"
};

const char *plan_label(const Plan *plan) { return kind_labels[plan->kind]; }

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
    const Source *source = scan->scan.source;
    buffer_format(out, " %s %.*s", source_format_name(source), STR_ARG(source_name(out->arena, source)));
    if (scan->scan.listing) {
        buffer_format(out, " files=%zu", scan->scan.listing->files.count);
    }
    if (scan->scan.listing && source->partition_schema->fields.count) {
        buffer_format(out, " partitions=%" PRIu32, scan->scan.listing->partition_count);
    }
}

static void describe_name(Buffer *out, StrList parts) {
    for (size_t at = 0; at < parts.count; at++) {
        buffer_format(out, "%c%.*s", at ? '.' : ' ', STR_ARG(parts.items[at]));
    }
}

static void describe_join(Buffer *out, const Plan *plan) {
    buffer_format(out, " %s", join_names[plan->join.type]);
    buffer_append_text(out, plan->join.is_null_aware ? " null-aware" : "");
    buffer_append_text(out, plan->join.is_lateral ? " lateral" : "");
    describe_list(out, "keys=", plan->join.keys);
    describe_list(out, "as=", plan->columns);
    if (plan->join.condition) {
        buffer_append_text(out, " condition=");
        expr_print(plan->join.condition, out);
    }
    if (plan->join.ranking) {
        buffer_format(out, " first=%" PRIu32 " by=", plan->join.rank_limit);
        expr_print(plan->join.ranking, out);
    }
    if (plan->join.calls.count) {
        buffer_format(out, " per=%s", plan->join.grouped_side ? "right" : "left");
    }
    JoinSearches searches = join_searches(out->arena, plan);
    bool is_product = plan->join.index_use != INDEX_NEVER && plan->join.condition && !plan->join.keys.count;
    if (is_product && !searches.range && !searches.other && !searches.ranking) {
        buffer_append_text(out, " all pairs in tiles");
    } else if (searches.range || searches.other || searches.ranking) {
        buffer_append_text(out, " index=[");
        join_searches_print(&searches, out);
        buffer_append_char(out, ']');
    }
}

static void describe_limit(Buffer *out, const Plan *plan) {
    buffer_format(out, plan->limit.count < 0 ? " all" : " %" PRId64, plan->limit.count);
    if (plan->limit.offset) {
        buffer_format(out, " offset=%" PRId64, plan->limit.offset);
    }
}

/* All but the output of a node that brings in its own columns, and a leaf's filters. */
static void describe_fields(Buffer *out, const Plan *plan) {
    switch (plan->kind) {
    case PLAN_RELATION: describe_name(out, plan->relation.name); break;
    case PLAN_VIEW: describe_name(out, plan->view.name); break;
    case PLAN_SCAN: describe_scan(out, plan); break;
    case PLAN_STORED: buffer_format(out, " %.*s", STR_ARG(plan->stored.handle->name)); break;
    case PLAN_SHARED: buffer_format(out, " %" PRIu64, plan->shared.id); break;
    case PLAN_LOCAL: buffer_format(out, " rows=%" PRId64, plan->local.row_count); break;
    case PLAN_VALUES: buffer_format(out, " rows=%" PRId64, plan->values.row_count); break;
    case PLAN_RANGE:
        buffer_format(out, " start=%" PRId64 " end=%" PRId64 " step=%" PRId64, plan->range.start, plan->range.end,
                      plan->range.step);
        break;
    case PLAN_INTERSECT:
    case PLAN_EXCEPT: buffer_append_text(out, plan->set_operation.is_distinct ? "" : " all"); break;
    case PLAN_FILTER:
        buffer_append_char(out, ' ');
        expr_print(plan->filter.condition, out);
        break;
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN: describe_join(out, plan); break;
    case PLAN_AGGREGATE:
        buffer_append_text(out, plan->aggregate.within_partitions ? " within partitions" : "");
        describe_list(out, "keys=", plan->aggregate.keys);
        break;
    case PLAN_GENERATE:
        buffer_append_text(out, plan->generate.is_outer ? " outer" : "");
        describe_list(out, "", EXPR_LIST(out->arena, plan->generate.collection));
        describe_list(out, "as=", plan->columns);
        break;
    case PLAN_EXPAND:
        buffer_format(out, " copies=%" PRId64, plan->expand.copies);
        describe_list(out, "", plan->expand.cells);
        describe_list(out, "as=", plan->columns);
        break;
    case PLAN_WINDOW:
        if (plan->window.rank_limit) {
            buffer_format(out, " first=%" PRId64, plan->window.rank_limit);
        }
        describe_list(out, "keys=", plan->window.keys);
        break;
    case PLAN_SORT:
        buffer_append_text(out, plan->sort.within_partitions ? " within partitions" : "");
        describe_list(out, "keys=", plan->sort.keys);
        break;
    case PLAN_LIMIT: describe_limit(out, plan); break;
    case PLAN_REPARTITION:
        buffer_format(out, " partitions=%" PRId64, plan->repartition.partition_count);
        buffer_append_text(out, plan->repartition.is_coalesce ? " coalesce" : "");
        describe_list(out, "keys=", plan->repartition.keys);
        break;
    case PLAN_SCRIPT: describe_list(out, "keys=", plan->script.settings); break;
    case PLAN_PYTHON_MAP: describe_list(out, "keys=", plan->python_map.input_columns); break;
    default: break;
    }
}

static void describe(Buffer *out, const Plan *plan) {
    buffer_append_text(out, kind_labels[plan->kind]);
    describe_fields(out, plan);
    if (plan_is_leaf_with_filters(plan)) {
        describe_list(out, "keys=", plan->leaf.join_filters);
        describe_list(out, "", plan->output);
        describe_list(out, "filters=", plan->leaf.filters);
        return;
    }
    bool shows_output = !plan->children.count || plan->kind == PLAN_REFERENCE || plan->kind == PLAN_UNION ||
                        plan->kind == PLAN_SCRIPT || plan->kind == PLAN_PYTHON_MAP;
    describe_list(out, "", shows_output ? plan->output : plan_items(plan));
}

Str plan_describe(Arena *arena, const Plan *plan) {
    Buffer out = {.arena = arena};
    describe(&out, plan);
    return buffer_str(&out);
}

typedef struct TreePrinter {
    Buffer *out;
    int depth;
    NodeMap *shown; /* the large nodes so far */
} TreePrinter;

static void print_tree(TreePrinter printer, const char *label, const Plan *plan);

static bool print_subquery(const Expr *expr, void *printer) {
    if (expr_subquery(expr)) {
        print_tree(*(TreePrinter *)printer, "Subquery: ", expr_subquery(expr));
    }
    return false;
}

static void print_tree(TreePrinter printer, const char *label, const Plan *plan) {
    buffer_format(printer.out, "%*s%s", 2 * MIN(printer.depth, MAX_INDENT), "", label);
    describe(printer.out, plan);
    if (plan->estimated_rows > 0) {
        buffer_format(printer.out, " (about %.0f rows)", plan->estimated_rows);
    }
    if (plan_is_large(plan) && node_map_get(printer.shown, plan)) {
        buffer_append_text(printer.out, " (shown above)\n");
        return;
    }
    if (plan_is_large(plan)) {
        node_map_put(printer.shown, plan, plan);
    }
    buffer_append_char(printer.out, '\n');
    printer.depth++;
    plan_any_expression(plan, print_subquery, &printer);
    for (size_t at = 0; at < plan->children.count; at++) {
        print_tree(printer, "", plan_child(plan, at));
    }
}

void plan_print(const Plan *plan, Buffer *out) {
    NodeMap shown = {.arena = out->arena};
    print_tree((TreePrinter){.out = out, .shown = &shown}, "", plan);
}
