/* Arrow lets a consumer move a child out of its parent, so every struct in a tree holds a reference of its own. */
#include "api/loans.h"

#include <errno.h>

Loan *loan_new(fst_session *session, Error *err) {
    Arena *arena = arena_create(session->engine->budget, err);
    return arena ? arena_copy(arena, &(Loan){.references = 1, .arena = arena, .session = session_retain(session)},
                              sizeof(Loan))
                 : NULL;
}

static Loan *loan_retain(Loan *loan) {
    ASSERT(loan->references > 0);
    loan->references++;
    return loan;
}

void loan_release(Loan *loan) {
    if (loan && --loan->references == 0) {
        fst_session *session = loan->session;
        Loan *lender = loan->lender;
        arena_free(loan->arena);
        loan_release(lender);
        fst_session_free(session);
    }
}

static void release_schema(ArrowSchema *schema) {
    for (int64_t at = 0; at < schema->n_children; at++) {
        if (schema->children[at]->release) {
            release_schema(schema->children[at]);
        }
    }
    schema->release = NULL;
    loan_release(schema->private_data);
}

static void lend_schema(Loan *loan, ArrowSchema *schema) {
    schema->release = release_schema;
    schema->private_data = loan_retain(loan);
    for (int64_t at = 0; at < schema->n_children; at++) {
        lend_schema(loan, schema->children[at]);
    }
}

bool loan_schema(fst_session *session, const Type *type, Str zone, ArrowSchema *out, Error *err) {
    Loan *loan = loan_new(session, err);
    if (!loan) {
        return false;
    }
    *out = *arrow_export_schema(loan->arena, type_copy(loan->arena, type), arena_str(loan->arena, zone));
    lend_schema(loan, out);
    loan_release(loan);
    return true;
}

static void release_array(ArrowArray *array) {
    for (int64_t at = 0; at < array->n_children; at++) {
        if (array->children[at]->release) {
            release_array(array->children[at]);
        }
    }
    array->release = NULL;
    loan_release(array->private_data);
}

static void lend_array(Loan *loan, ArrowArray *array) {
    array->release = release_array;
    array->private_data = loan_retain(loan);
    for (int64_t at = 0; at < array->n_children; at++) {
        lend_array(loan, array->children[at]);
    }
}

typedef struct LentStream {
    Loan *loan;
    LentRows rows;
    size_t next_block;
    Loan *block; /* pins the block in hand, and holds its exported batches */
    BatchList batches;
    size_t next_batch;
    int source_failure; /* an errno, which every later call gives too */
    char message[ERROR_MESSAGE_SIZE];
} LentStream;

static int stream_fail(LentStream *stream, const Error *err) {
    error_message(err, stream->message);
    return err->condition == ERR_OUT_OF_MEMORY ? ENOMEM : EIO;
}

static int stream_schema(struct ArrowArrayStream *self, ArrowSchema *out) {
    LentStream *stream = self->private_data;
    Error err;
    return loan_schema(stream->loan->session, stream->rows.schema, stream->rows.zone, out, &err)
               ? 0
               : stream_fail(stream, &err);
}

static void end_job(LentStream *stream, const Error *failure) {
    if (stream->rows.job) {
        row_stream_stop(stream->rows.source);
        api_job_end(stream->rows.job, failure);
        stream->rows.job = NULL;
    }
}

static bool read_source(LentStream *stream, BatchList *batches, Error *err) {
    bool ok = row_stream_next(stream->rows.source, stream->block->arena, batches, err);
    if (!ok) {
        stream->source_failure = stream_fail(stream, err);
    }
    if (!ok || !batches->count) {
        end_job(stream, ok ? NULL : err);
    }
    return ok;
}

static bool open_next_block(LentStream *stream, Error *err) {
    BatchList batches;
    loan_release(stream->block);
    stream->block = loan_new(stream->loan->session, err);
    if (!stream->block) {
        return false;
    }
    stream->block->lender = loan_retain(stream->loan);
    if (!(stream->rows.job
              ? read_source(stream, &batches, err)
              : block_read(stream->rows.blocks.items[stream->next_block], stream->block->arena, &batches, err))) {
        return false;
    }
    stream->batches = batches;
    stream->next_batch = 0;
    stream->next_block++;
    return true;
}

static int stream_next(struct ArrowArrayStream *self, ArrowArray *out) {
    LentStream *stream = self->private_data;
    Error err;
    while (stream->rows.limit == 0 || stream->next_batch == stream->batches.count) {
        if (stream->rows.limit == 0 || (!stream->rows.job && stream->next_block >= stream->rows.blocks.count)) {
            *out = (ArrowArray){0};
            return stream->source_failure;
        }
        if (!open_next_block(stream, &err)) {
            return stream_fail(stream, &err);
        }
    }
    Arena *arena = stream->block->arena;
    Batch batch = stream->batches.items[stream->next_batch];
    batch = batch.rows > stream->rows.limit ? batch_slice(arena, &batch, 0, (uint32_t)stream->rows.limit) : batch;
    const ArrowArray *array = arrow_export_batch(arena, &batch, &err);
    if (!array) {
        return stream_fail(stream, &err);
    }
    stream->next_batch++;
    stream->rows.limit -= batch.rows;
    *out = *array;
    lend_array(stream->block, out);
    return 0;
}

static const char *stream_error(struct ArrowArrayStream *self) {
    const LentStream *stream = self->private_data;
    return stream->message[0] ? stream->message : NULL;
}

static void stream_release(struct ArrowArrayStream *self) {
    LentStream *stream = self->private_data;
    self->release = NULL;
    end_job(stream, NULL);
    loan_release(stream->block);
    loan_release(stream->loan);
}

void loan_stream(Loan *loan, LentRows rows, struct ArrowArrayStream *out) {
    LentStream *stream = ARENA_NEW(loan->arena, LentStream);
    stream->loan = loan_retain(loan);
    stream->rows = rows;
    *out = (struct ArrowArrayStream){.get_schema = stream_schema,
                                     .get_next = stream_next,
                                     .get_last_error = stream_error,
                                     .release = stream_release,
                                     .private_data = stream};
}
