/* Takes sizes from a stripe's statistics, and from its lengths where those do not say enough. */
#include "format/orc/column_reader.h"
#include "format/orc/reader.h"
#include "rdd/block/block_store.h"

typedef struct LengthSums {
    double all;
    double largest; /* of any batch of them */
} LengthSums;

static bool has_lengths(const ColumnReader *reader) {
    uint64_t encoding = reader->context->columns[reader->stored->column].encoding;
    Storage storage = reader->stored_type->storage;
    return storage == STORAGE_LIST ||
           (storage == STORAGE_STRING && encoding != ORC_DICTIONARY && encoding != ORC_DICTIONARY_V2);
}

/* Damage only ends the sums, and is reported when the rows are read. */
static LengthSums sum_lengths(const OrcStripe *stripe, const ColumnReader *reader) {
    Arena *scratch = arena_child(reader->context->arena);
    StripeContext *context = reader->context;
    IntegerDecoder *decoder = ARENA_NEW(scratch, IntegerDecoder);
    decoder->is_version_2 = reader->integers->is_version_2;
    orc_stream_init(&decoder->stream, scratch, &context->source,
                    context->columns[reader->stored->column].streams[ORC_LENGTH], reader->name);
    int64_t lengths[BATCH_ROWS + ORC_LONGEST_RUN];
    LengthSums sums = {0};
    Error ignored;
    for (uint64_t left = orc_amounts(stripe, reader->stored->column).values; left > 0;) {
        uint32_t count = (uint32_t)MIN(left, BATCH_ROWS);
        if (!orc_read_integers(decoder, lengths, count, &ignored)) {
            break;
        }
        uint64_t sum = 0;
        for (size_t at = 0; at < count; at++) {
            sum += (uint64_t)lengths[at];
        }
        sums.all += (double)sum;
        sums.largest = MAX(sums.largest, (double)sum);
        left -= count;
    }
    arena_free(scratch);
    return sums;
}

static double size_in_stripe(const OrcStripe *stripe, const ColumnReader *reader) {
    if (!reader) {
        return 0;
    }
    OrcAmounts amounts = orc_amounts(stripe, reader->stored->column);
    double size = (double)amounts.values * reader->stored_type->width;
    if (reader->stored_type->storage == STORAGE_STRING && has_lengths(reader)) {
        uint64_t stored = reader->context->columns[reader->stored->column].streams[ORC_DATA].size;
        double bytes = amounts.bytes ? (double)amounts.bytes : sum_lengths(stripe, reader).all;
        size += MAX(bytes, (double)stored);
    }
    for (size_t at = 0; reader->children && at < reader->type->fields.count; at++) {
        size += size_in_stripe(stripe, reader->children[at]);
    }
    return size;
}

double orc_full_batch_size(const OrcStripe *stripe, const ColumnReader *reader) {
    double size = 0;
    if (reader && reader->stored_type->storage == STORAGE_STRUCT) {
        for (size_t at = 0; at < reader->type->fields.count; at++) {
            size += orc_full_batch_size(stripe, reader->children[at]);
        }
        return size;
    }
    size = size_in_stripe(stripe, reader);
    double share = BATCH_ROWS / MAX((double)stripe->rows, 1);
    /* Reading the lengths twice pays only if the column would not fit, were most of it in one batch. */
    if (reader && has_lengths(reader) && size > (double)memory_working_size(arena_budget(reader->context->arena))) {
        LengthSums sums = sum_lengths(stripe, reader);
        share = MAX(share, sums.largest / MAX(sums.all, 1));
    }
    return size * share;
}
