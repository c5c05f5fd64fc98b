/* read_back.c: gathering lines, reading them, and comparing values. */
#include "format/text/write/read_back.h"

#include "format/text/write/refusal.h"
#include "io/special/memory_file.h"

#include <math.h>

enum { GATHERED_SIZE = 256 << 10 };

typedef struct WaitingRow {
    size_t row; /* in the current batch */
    Str line;
} WaitingRow;

struct ReadBack {
    Arena *arena;
    HazardScreen screen;
    ReadRequest request; /* with no file */
    Str separator;
    Str start; /* of the file: its header, and then its first row once that is checked */
    bool has_first_row;

    Arena *scratch; /* holds the rest; NULL while no row waits */
    LIST_OF(WaitingRow) waiting;
    size_t waiting_size;
};

/* ---- Comparing. ---- */

static bool same_string(const TextRules *rules, Str written, const Vector *read, size_t row) {
    if (!vector_is_valid(read, row)) {
        return rules->empty_is_null && !(rules->trims ? str_trim(written) : written).size;
    }
    Str found = vector_str_at(read, row);
    return rules->trims ? str_equal(str_trim(written), str_trim(found)) : str_equal(written, found);
}

static bool same_spelling(const RecordOptions *times, Arena *scratch, const Vector *a, size_t a_row, const Vector *b,
                          size_t b_row) {
    Buffer first = {.arena = scratch}, second = {.arena = scratch};
    record_append_time(times, a, a_row, &first);
    record_append_time(times, b, b_row, &second);
    return str_equal(buffer_str(&first), buffer_str(&second));
}

static bool same_value(const ReadBack *check, const Vector *written, size_t row, const Vector *read, size_t read_row);

static bool same_parts(const ReadBack *check, const Vector *written, size_t row, const Vector *read, size_t read_row) {
    ListEntry parts = parts_of_value(written, row), read_parts = parts_of_value(read, read_row);
    bool same = parts.size == read_parts.size;
    for (size_t field = 0; same && field < written->type->fields.count; field++) {
        for (size_t at = 0; same && at < parts.size; at++) {
            same = same_value(check, vector_base(written)->children[field], parts.offset + at,
                              vector_base(read)->children[field], read_parts.offset + at);
        }
    }
    return same;
}

static bool same_value(const ReadBack *check, const Vector *written, size_t row, const Vector *read, size_t read_row) {
    const TextRules *rules = check->screen.rules;
    const Type *type = written->type;
    if (!vector_is_valid(written, row)) {
        return !vector_is_valid(read, read_row);
    }
    if (type->id == TYPE_STRING) {
        return same_string(rules, vector_str_at(written, row), read, read_row);
    }
    if (!vector_is_valid(read, read_row)) {
        return false;
    }
    if (type_is_nested(type)) {
        return same_parts(check, written, row, read, read_row);
    }
    if (type->id == TYPE_BINARY) {
        return str_equal(vector_str_at(written, row), vector_str_at(read, read_row));
    }
    if (type_is_floating(type)) {
        double a = vector_double_at(written, row), b = vector_double_at(read, read_row);
        return a == b || (isnan(a) && isnan(b));
    }
    return vector_integer_at(written, row) == vector_integer_at(read, read_row) ||
           (type_is_datetime(type) && rules->times &&
            same_spelling(rules->times, check->scratch, written, row, read, read_row));
}

/* ---- Reading. ---- */

/* One reading of some of the waiting rows. */
typedef struct Trial {
    const Batch *batch;
    const WaitingRow *rows;
    size_t count;
    bool differs;
    Misreading misreading; /* of the first row that differs */
} Trial;

static Reader *open_lines(const ReadBack *check, Arena *arena, const Trial *trial, Error *err) {
    Buffer text = {.arena = arena};
    buffer_append(&text, check->start);
    for (size_t at = 0; at < trial->count; at++) {
        buffer_append(&text, trial->rows[at].line);
    }
    ReadRequest request = check->request;
    request.file = memory_file_open(arena, "the new file", buffer_str(&text));
    return arena_check(arena, err) ? check->screen.rules->format->open_reader(arena, &request, err) : NULL;
}

static bool next_batch(const ReadBack *check, Reader *reader, Batch *read, Error *err) {
    const Format *format = check->screen.rules->format;
    if (!format->next(reader, &read->rows, err)) {
        return false;
    }
    for (size_t column = 0; read->rows && column < read->column_count; column++) {
        read->columns[column] = format->column(reader, column, (Selection){.count = read->rows}, err);
        if (!read->columns[column]) {
            return false;
        }
    }
    return true;
}

static void compare_row(const ReadBack *check, Trial *trial, size_t row, const Batch *read, size_t read_row) {
    for (size_t column = 0; !trial->differs && column < read->column_count; column++) {
        if (!same_value(check, trial->batch->columns[column], row, read->columns[column], read_row)) {
            trial->differs = true;
            trial->misreading = (Misreading){.read = *read, .read_row = read_row, .column = column};
        }
    }
}

static bool read_and_compare(const ReadBack *check, Arena *arena, Trial *trial, Error *err) {
    Reader *reader = open_lines(check, arena, trial, err);
    Batch read = batch_new(arena, trial->batch->column_count, 0);
    size_t known = check->has_first_row, seen = 0;
    do {
        if (!reader || !next_batch(check, reader, &read, err)) {
            return false;
        }
        for (size_t at = 0; at < read.rows && !trial->differs; at++, seen++) {
            if (seen >= known && seen < known + trial->count) {
                compare_row(check, trial, trial->rows[seen - known].row, &read, at);
            }
        }
    } while (read.rows && !trial->differs);
    trial->differs |= seen != known + trial->count;
    return true;
}

/* What the reader refuses is not read back either. */
static bool run_trial(const ReadBack *check, Arena *arena, Trial *trial, Error *err) {
    if (read_and_compare(check, arena, trial, err)) {
        return arena_check(arena, err);
    }
    if (err->condition == ERR_OUT_OF_MEMORY) {
        return false;
    }
    char message[ERROR_MESSAGE_SIZE];
    trial->differs = true;
    trial->misreading = (Misreading){.failure = arena_str(arena, str_from(error_message(err, message)))};
    return true;
}

static bool refuse(const ReadBack *check, Arena *arena, const Trial *trial, Error *err) {
    WrittenRow written = {
        .schema = check->request.schema, .batch = trial->batch, .row = trial->rows->row, .line = trial->rows->line};
    return refusal_of_misreading(arena, &check->screen, check->separator, &written, &trial->misreading, err);
}

/* Rows are read together, and only if that goes wrong one by one, to find the first that is to blame. */
static bool check_waiting(const ReadBack *check, const Batch *batch, Error *err) {
    Arena *arena = arena_child(check->scratch);
    Trial all = {.batch = batch, .rows = check->waiting.items, .count = check->waiting.count};
    if (!arena_check(check->scratch, err) || !run_trial(check, arena, &all, err)) {
        return false;
    }
    for (size_t at = 0; all.differs && at < all.count; at++) {
        Trial one = {.batch = batch, .rows = &all.rows[at], .count = 1};
        arena_reset(arena);
        if (!run_trial(check, arena, &one, err)) {
            return false;
        }
        if (one.differs) {
            return refuse(check, arena, &one, err);
        }
    }
    all.misreading = (Misreading){0};
    return !all.differs || refuse(check, arena, &all, err);
}

/* ---- Gathering. ---- */

ReadBack *read_back_new(Arena *arena, const WriteRequest *request, const TextRules *rules, TextFrame frame) {
    size_t count = request->schema->fields.count;
    uint32_t *columns = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t at = 0; at < count; at++) {
        columns[at] = at;
    }
    FormatContext context = {.options = request->context.options, .semantics = request->context.semantics};
    /* The table must be right for Spark's reader too, which puts nothing right. */
    context.semantics.flags |= (uint64_t)1 << WITH_UNSAFE_AS_SPARK;
    context.options = options_with(arena, context.options, STR("encoding"), STR("UTF-8"));
    context.options = options_with(arena, context.options, STR("serialization.encoding"), STR("UTF-8"));

    ReadBack *check = ARENA_NEW(arena, ReadBack);
    check->arena = arena;
    check->request =
        (ReadRequest){.context = context, .schema = request->schema, .columns = columns, .column_count = count};
    check->separator = frame.separator;
    check->start = arena_str(arena, frame.header);
    hazard_screen_init(&check->screen, rules, frame.separator, context.semantics.zone);
    return check;
}

bool read_back_add(ReadBack *check, const Batch *batch, size_t row, Str line, Error *err) {
    if (check->has_first_row && !hazards_in_row(&check->screen, batch, row)) {
        return true;
    }
    if (!check->scratch) {
        check->scratch = arena_child(check->arena);
    }
    list_push(check->scratch, &check->waiting, (WaitingRow){.row = row, .line = arena_str(check->scratch, line)});
    check->waiting_size += line.size;
    if (check->has_first_row) {
        return check->waiting_size < GATHERED_SIZE || read_back_settle(check, batch, err);
    }
    if (!read_back_settle(check, batch, err)) {
        return false;
    }
    Buffer start = {.arena = check->arena};
    buffer_append(&start, check->start);
    buffer_append(&start, line);
    check->start = buffer_str(&start);
    check->has_first_row = true;
    return true;
}

bool read_back_settle(ReadBack *check, const Batch *batch, Error *err) {
    bool ok = !check->waiting.count || check_waiting(check, batch, err);
    arena_free(check->scratch);
    check->scratch = NULL;
    check->waiting = (__typeof__(check->waiting)){0};
    check->waiting_size = 0;
    return ok;
}
