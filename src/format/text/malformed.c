/* malformed.c: keeping, dropping or refusing malformed records. */
#include "format/text/malformed.h"

bool malformed_start(Malformed *malformed, const RecordOptions *options, const ReadRequest *request,
                     const Reporter *reporter, Error *err) {
    size_t position;
    if (!record_find_corrupt_column(options, request->schema, &position, err)) {
        return false;
    }
    *malformed = (Malformed){.mode = options->mode, .reporter = reporter, .text_column = SIZE_MAX};
    for (size_t column = 0; column < request->column_count; column++) {
        malformed->text_column = request->columns[column] == position ? column : malformed->text_column;
    }
    return malformed->text_column == SIZE_MAX || request->column_count > 1 ||
           error_set(err, ERR_QUERY_ONLY_CORRUPT_RECORD_COLUMN, param_id("columnName", options->corrupt_column));
}

void malformed_add(Malformed *malformed, MalformedRow row) {
    list_push(malformed->reporter->scratch, &malformed->added, row);
}

void malformed_hold(Malformed *malformed, Batch rows) {
    malformed->buffered = rows;
    malformed->given = 0;
    malformed->waiting = malformed->added;
    malformed->added = (MalformedRows){0};
    if (malformed->text_column == SIZE_MAX) {
        return;
    }
    Vector *texts = vector_new_nulls(malformed->reporter->scratch, type_of(TYPE_STRING), rows.rows);
    for (size_t at = 0; at < malformed->waiting.count; at++) {
        const MalformedRow *bad = &malformed->waiting.items[at];
        ((StringView *)texts->values)[bad->row] = view_make(bad->record.text);
        bitmap_set(texts->validity, bad->row);
    }
    rows.columns[malformed->text_column] = texts;
}

void malformed_hold_fields(Malformed *malformed, const ReadRequest *request, const Vector *records) {
    Batch rows = batch_new(malformed->reporter->scratch, request->column_count, records->count);
    for (size_t column = 0; column < request->column_count; column++) {
        rows.columns[column] = records->children[request->columns[column]];
    }
    malformed_hold(malformed, rows);
}

/* Under FAILFAST, the rows before the first malformed one go alone, since a LIMIT may want no more. */
static void take_batch(Malformed *malformed) {
    Arena *scratch = malformed->reporter->scratch;
    MalformedRows *waiting = &malformed->waiting;
    uint32_t first = malformed->given, count = MIN(malformed->buffered.rows - first, BATCH_ROWS);
    if (malformed->mode == MODE_FAIL_FAST && waiting->count && waiting->items[0].row > first) {
        count = MIN(count, waiting->items[0].row - first);
    }
    malformed->batch = batch_new(scratch, malformed->buffered.column_count, count);
    for (size_t column = 0; column < malformed->buffered.column_count; column++) {
        malformed->batch.columns[column] = vector_slice(scratch, malformed->buffered.columns[column], first, count);
    }
    malformed->batch_start = first;
    malformed->given += count;
    malformed->columns_given = 0;
    malformed->in_batch = (MalformedRows){.items = waiting->items};
    for (; waiting->count && waiting->items[0].row < malformed->given; waiting->items++, waiting->count--) {
        malformed->in_batch.count++;
    }
}

static void drop_rows(Malformed *malformed) {
    Arena *scratch = malformed->reporter->scratch;
    uint32_t *kept = ARENA_ARRAY(scratch, uint32_t, malformed->batch.rows), count = 0;
    size_t bad = 0;
    for (uint32_t row = 0; row < malformed->batch.rows; row++) {
        if (bad < malformed->in_batch.count && malformed->in_batch.items[bad].row == malformed->batch_start + row) {
            bad++;
        } else {
            kept[count++] = row;
        }
    }
    malformed->batch =
        count ? batch_select(scratch, &malformed->batch, (Selection){.rows = kept, .count = count}) : (Batch){0};
}

static bool fail_fast(const Malformed *malformed, const MalformedRow *bad, Error *err) {
    const Reporter *reporter = malformed->reporter;
    const char *cause = bad->cause;
    if (!cause) {
        cause = arena_format(reporter->scratch, "the record '%s' does not fit the columns",
                             reporter_excerpt(reporter, bad->record.text))
                    .data;
    }
    return reporter_failure(reporter, bad->record.number, err,
                            "[MALFORMED_RECORD_IN_PARSING] %s, and the mode is FAILFAST", cause);
}

bool malformed_next(Malformed *malformed, uint32_t *rows, Error *err) {
    for (*rows = 0; !*rows && malformed->given < malformed->buffered.rows; *rows = malformed->batch.rows) {
        take_batch(malformed);
        if (malformed->in_batch.count && malformed->mode == MODE_DROP_MALFORMED) {
            drop_rows(malformed);
        }
        bool can_wait = malformed->filters_first && malformed->buffered.column_count;
        if (malformed->in_batch.count && malformed->mode == MODE_FAIL_FAST && !can_wait) {
            return fail_fast(malformed, malformed->in_batch.items, err);
        }
    }
    return true;
}

/* The scan asks for a column only in the rows that its filters have left. A malformed row fails if it is still there
 * for the last column, or if a filter is about to test the NULL that stands for its bad value. */
static bool check_selected(Malformed *malformed, const Vector *values, Selection selection, Error *err) {
    bool is_last = ++malformed->columns_given == malformed->batch.column_count;
    size_t selected = 0;
    for (size_t at = 0; at < malformed->in_batch.count; at++) {
        const MalformedRow *bad = &malformed->in_batch.items[at];
        uint32_t row = bad->row - malformed->batch_start;
        while (selected < selection.count && selection_at(selection, selected) < row) {
            selected++;
        }
        bool is_selected = selected < selection.count && selection_at(selection, selected) == row;
        if (is_selected && (is_last || !vector_is_valid(values, row))) {
            return fail_fast(malformed, bad, err);
        }
    }
    return true;
}

const Vector *malformed_column(Malformed *malformed, size_t column, Selection selection, Error *err) {
    const Vector *values = malformed->batch.columns[column];
    if (malformed->mode == MODE_FAIL_FAST && !check_selected(malformed, values, selection, err)) {
        return NULL;
    }
    return vector_select(malformed->reporter->scratch, values, selection);
}
