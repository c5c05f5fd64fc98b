/* malformed.c: keeping, dropping or refusing malformed records. */
#include "format/text/malformed.h"

bool malformed_start(Malformed *malformed, const RecordOptions *options, const ReadRequest *request, LineReader *lines,
                     Error *err) {
    size_t position;
    if (!record_find_corrupt_column(options, request->schema, &position, err)) {
        return false;
    }
    *malformed = (Malformed){options->mode, lines, SIZE_MAX};
    for (size_t column = 0; column < request->column_count; column++) {
        malformed->text_column = request->columns[column] == position ? column : malformed->text_column;
    }
    return malformed->text_column == SIZE_MAX || request->column_count > 1 ||
           error_set(err, ERR_QUERY_ONLY_CORRUPT_RECORD_COLUMN, param_id("columnName", options->corrupt_column));
}

static const Vector *corrupt_texts(const Malformed *malformed, const Line *records, uint32_t count) {
    Vector *texts = vector_new_nulls(lines_scratch(malformed->lines), type_of(TYPE_STRING), count);
    for (size_t row = 0; malformed->any && row < count; row++) {
        if (malformed->rows[row]) {
            ((StringView *)texts->values)[row] = view_make(records[row].text);
            bitmap_set(texts->validity, row);
        }
    }
    return texts;
}

bool malformed_apply(const Malformed *malformed, const Line *records, Batch *batch, Error *err) {
    Arena *scratch = lines_scratch(malformed->lines);
    if (malformed->text_column != SIZE_MAX) {
        batch->columns[malformed->text_column] = corrupt_texts(malformed, records, batch->rows);
    }
    if (!malformed->any || malformed->mode == MODE_PERMISSIVE) {
        return true;
    }
    uint32_t *kept = ARENA_ARRAY(scratch, uint32_t, batch->rows), count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        if (malformed->rows[row] && malformed->mode == MODE_FAIL_FAST) {
            return lines_fail(malformed->lines, &records[row], err,
                              "[MALFORMED_RECORD_IN_PARSING] the record '%s' does not fit the columns, and the mode is "
                              "FAILFAST",
                              lines_excerpt(malformed->lines, records[row].text));
        }
        kept[count] = row;
        count += !malformed->rows[row];
    }
    *batch = count ? batch_select(scratch, batch, (Selection){kept, count}) : (Batch){0};
    return true;
}
