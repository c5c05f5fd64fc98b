/* answer.c: turning a command's cells into batches. */
#include "command/answer.h"

#include "vector/value_text.h"

#include <stdlib.h>

Answer answer_start(Command *command, ResultStyle style, const char *columns) {
    Answer answer = {.command = command, .style = style};
    for (const char *next = columns; *next; next += *next == ' ') {
        bool is_number = *next == '#';
        next += is_number;
        Str name = {.data = next, .size = strcspn(next, " ")};
        const Type *type = type_of(is_number ? TYPE_BIGINT : TYPE_STRING);
        if (!is_number && str_starts_with(name, STR("is"))) {
            type = type_of(TYPE_BOOLEAN);
        }
        list_push(command->arena, &answer.columns,
                  (Field){.name = arena_str(command->arena, name), .type = type, .nullable = true});
        next += name.size;
    }
    return answer;
}

void answer_add_row(Answer *answer, const Str *cells) {
    for (size_t column = 0; column < answer->columns.count; column++) {
        list_push(answer->command->arena, &answer->cells, cells[column]);
    }
}

static const Vector *column_vector(const Answer *answer, size_t column, size_t first, uint32_t rows) {
    Arena *arena = answer->command->arena;
    Vector *vector = vector_new(arena, answer->columns.items[column].type, rows);
    for (uint32_t row = 0; row < rows; row++) {
        Str cell = answer->cells.items[(first + row) * answer->columns.count + column];
        if (!cell.data || !value_parse(arena, cell, answer->command->semantics.zone, vector, row)) {
            vector_set_null(arena, vector, row);
        }
    }
    return vector;
}

bool answer_send(const Answer *answer, Error *err) {
    const Command *command = answer->command;
    ResultSink sink = command->sink;
    sink.begin(sink.context, (ResultShape){.schema = type_struct(command->arena, answer->columns),
                                           .style = answer->style,
                                           .zone = command->semantics.zone});
    size_t rows = answer->cells.count / answer->columns.count;
    for (size_t first = 0; first < rows; first += BATCH_ROWS) {
        Batch batch = batch_new(command->arena, answer->columns.count, (uint32_t)MIN(rows - first, BATCH_ROWS));
        for (size_t column = 0; column < batch.column_count; column++) {
            batch.columns[column] = column_vector(answer, column, first, batch.rows);
        }
        if (!arena_check(command->arena, err) || !sink.receive(sink.context, &batch, err)) {
            return false;
        }
    }
    return true;
}

bool answer_list(Command *command, const char *column, StrList cells, Error *err) {
    Answer answer = answer_start(command, RESULT_ROWS, column);
    answer.cells = cells;
    return answer_send(&answer, err);
}

static int compare_keys(const void *a, const void *b) {
    return str_compare(((const Option *)a)->key, ((const Option *)b)->key);
}

Options answer_sorted_options(Arena *arena, Options options) {
    Options copy = {.items = arena_copy(arena, options.items, options.count * sizeof(Option)), .count = options.count};
    qsort(copy.items, copy.count, sizeof(Option), compare_keys);
    return copy;
}
