/* Takes each of a split's totals from its statistics, or else from its rows. */
#include "exec/scan/totals/totals.h"

typedef struct RunningTotal {
    Total total;
    const Type *type;
    size_t position; /* of its column among the scan's */
    bool is_known;
    const Vector *value; /* a key or an extreme, if it is known */
    int64_t count;
} RunningTotal;

struct ScanTotals {
    Consumer consumer;
    Task *task;
    Arena *arena;
    LIST_OF(RunningTotal) running;
    bool *is_known; /* for each of the scan's columns */
    bool has_rows;
    bool gives_values;
    Consumer *out;
};

static bool is_count(TotalKind kind) { return kind == TOTAL_ROWS || kind == TOTAL_VALUES; }

static uint32_t count_values(const Vector *values) {
    if (!values->validity || values->form == VECTOR_CONSTANT) {
        return vector_is_valid(values, 0) ? values->count : 0;
    }
    uint32_t count = 0;
    for (size_t first = 0; first < values->count; first += 64) {
        count += (uint32_t)__builtin_popcountll(values->validity[first / 64] << (64 - MIN(values->count - first, 64)));
    }
    return count;
}

static bool totals_consume(Consumer *self, const Batch *batch, Error *err) {
    ScanTotals *totals = (ScanTotals *)self;
    Arena *arena = totals->arena;
    arena_reset(arena);
    totals->has_rows = true;
    Batch given = batch_new(arena, totals->running.count, batch->rows);
    for (size_t at = 0; at < totals->running.count; at++) {
        RunningTotal *running = &totals->running.items[at];
        TotalKind kind = running->total.kind;
        if (is_count(kind) && !running->is_known) {
            running->count += kind == TOTAL_ROWS ? batch->rows : count_values(batch->columns[running->total.column]);
        }
        if (totals->gives_values) {
            bool is_read = kind == TOTAL_KEY || (!is_count(kind) && !running->is_known);
            given.columns[at] = is_read ? batch->columns[running->total.column]
                                        : vector_repeat(arena, value_null(arena, running->type), 0, batch->rows);
        }
    }
    return !totals->gives_values || task_push(totals->task, arena, &given, totals->out, err);
}

ScanTotals *scan_totals_new(Operator *self, const ScanParameters *parameters) {
    const Plan *scan = parameters->plan;
    ScanTotals *totals = ARENA_NEW(self->arena, ScanTotals);
    *totals = (ScanTotals){.consumer = {.consume = totals_consume, .only_borrows = true},
                           .task = self->task,
                           .arena = arena_child(self->arena),
                           .is_known = ARENA_ARRAY(self->arena, bool, scan->columns.count)};
    for (size_t at = 0; at < parameters->totals.count; at++) {
        RunningTotal running = {.total = parameters->totals.items[at],
                                .type = self->rdd->schema->fields.items[at].type};
        if (running.total.kind != TOTAL_ROWS) {
            running.position = expr_find_column(scan->columns, scan->output.items[running.total.column]->id);
        }
        list_push(self->arena, &totals->running, running);
    }
    return totals;
}

static void look_up(RunningTotal *running, StatisticsSource statistics, bool is_whole) {
    TotalKind kind = running->total.kind;
    running->value = NULL;
    running->count = 0;
    running->is_known = is_whole || kind == TOTAL_KEY;
    if (!running->is_known || kind == TOTAL_ROWS) {
        running->count = running->is_known ? statistics.rows : 0;
        return;
    }
    ColumnStatistics column = statistics.get(statistics.context, running->position);
    if (kind == TOTAL_KEY) {
        running->value = column.minimum;
    } else if (kind == TOTAL_VALUES) {
        running->is_known = column.has_value_count;
        running->count = column.has_value_count ? column.value_count : 0;
    } else if (kind == TOTAL_MINIMUM ? column.minimum_occurs : column.maximum_occurs) {
        running->value = kind == TOTAL_MINIMUM ? column.minimum : column.maximum;
    } else {
        running->is_known = column.has_value_count && column.null_count == statistics.rows;
    }
}

Consumer *scan_totals_begin(ScanTotals *totals, StatisticsSource statistics, bool is_whole, Consumer *out) {
    arena_reset(totals->arena);
    is_whole &= statistics.rows >= 0;
    totals->out = out;
    totals->has_rows = is_whole && statistics.rows > 0;
    totals->gives_values = false;
    RunningTotal *first = totals->running.items, *end = first + totals->running.count;
    for (RunningTotal *running = first; running < end; running++) {
        look_up(running, statistics, is_whole);
        if (running->total.kind != TOTAL_ROWS) {
            totals->is_known[running->position] = is_whole;
        }
    }
    bool reads = !is_whole;
    for (const RunningTotal *running = first; running < end; running++) {
        TotalKind kind = running->total.kind;
        if (kind == TOTAL_KEY || (kind != TOTAL_ROWS && !running->is_known)) {
            totals->is_known[running->position] = false;
        }
        reads |= !running->is_known;
        totals->gives_values |= !running->is_known && !is_count(kind);
    }
    return reads ? &totals->consumer : NULL;
}

bool scan_totals_know(const ScanTotals *totals, size_t column) { return totals->is_known[column]; }

bool scan_totals_end(ScanTotals *totals, Error *err) {
    Arena *arena = totals->arena;
    Batch row = batch_new(arena, totals->running.count, totals->has_rows);
    for (size_t at = 0; at < row.column_count; at++) {
        const RunningTotal *running = &totals->running.items[at];
        if (is_count(running->total.kind)) {
            row.columns[at] = value_integer(arena, running->type, running->count);
        } else {
            row.columns[at] = running->value ? running->value : value_null(arena, running->type);
        }
    }
    return task_push(totals->task, arena, &row, totals->out, err);
}
