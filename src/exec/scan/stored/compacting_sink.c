/* Holds rows in little room: numbers narrowed, and strings of few values as a dictionary, which later queries also
 * filter and group by faster. */
#include "exec/scan/leaves.h"
#include "format/write_dictionary.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "vector/mask.h"
#include "vector/narrowing.h"

/* A block copies a dictionary each time that it has grown, so only one that is small and soon complete is worth it. */
enum { MOST_ENTRIES = 1024, MOST_STRING_BYTES = 64 << 10, ROWS_PER_ENTRY = 4 };

typedef struct StringColumn {
    WriteDictionary dictionary;
    uint64_t id; /* of its present entries */
    bool has_many_values;
} StringColumn;

/* A block has one schema, so one ends wherever a column must widen. */
typedef struct CompactingSink {
    MaterializeSink hold;
    const Type *schema;     /* of the rows as they come */
    StringColumn **strings; /* by column; NULL until it is tried */
    Arena *scratch;
    bool has_rows;
} CompactingSink;

/* Gives `strings` itself unless it has few values. */
static const Vector *with_dictionary(CompactingSink *sink, size_t position, const Vector *strings, Error *err) {
    bool is_coded = strings->form == VECTOR_CONSTANT || (strings->form == VECTOR_DICTIONARY && strings->dictionary_id &&
                                                         strings->dictionary->count <= BLOCK_MAX_DICTIONARY);
    StringColumn *column = sink->strings[position];
    if (is_coded || strings->count < BATCH_ROWS / ROWS_PER_ENTRY || (column && column->has_many_values)) {
        return strings;
    }
    if (!column) {
        column = sink->strings[position] = ARENA_NEW(sink->hold.writer.task->arena, StringColumn);
        write_dictionary_init(&column->dictionary, sink->hold.writer.task->arena, strings->type);
    }
    WriteDictionary *dictionary = &column->dictionary;
    Selection valid = vector_valid_rows(sink->scratch, strings);
    uint16_t codes[BATCH_ROWS];
    uint32_t known = dictionary->count;
    if (!write_dictionary_encode(dictionary, sink->scratch, strings, valid, codes, err)) {
        return NULL;
    }
    column->has_many_values = dictionary->count > MOST_ENTRIES || dictionary->string_bytes > MOST_STRING_BYTES ||
                              dictionary->count - known > strings->count / ROWS_PER_ENTRY;
    if (column->has_many_values || !dictionary->count) {
        write_dictionary_clear(dictionary);
        return strings;
    }
    column->id = dictionary->count > known ? vector_new_dictionary_id() : column->id;
    uint32_t *indexes = ARENA_ARRAY(sink->scratch, uint32_t, strings->count);
    for (uint32_t at = 0; at < valid.count; at++) {
        indexes[selection_at(valid, at)] = codes[at];
    }
    Vector entries = {.type = strings->type, .count = dictionary->count, .values = dictionary->values.data};
    Vector coded = {.type = strings->type,
                    .form = VECTOR_DICTIONARY,
                    .count = strings->count,
                    .validity = strings->validity,
                    .dictionary = arena_copy(sink->scratch, &entries, sizeof(entries)),
                    .indexes = indexes,
                    .dictionary_id = column->id};
    return arena_copy(sink->scratch, &coded, sizeof(coded));
}

static bool compacting_consume(Consumer *self, const Batch *batch, Error *err) {
    CompactingSink *sink = (CompactingSink *)self;
    BucketWriter *writer = &sink->hold.writer;
    arena_reset(sink->scratch);
    FieldList fields = writer->schema->fields;
    fields = (FieldList){.items = arena_copy(sink->scratch, fields.items, fields.count * sizeof(Field)),
                         .count = fields.count};
    Batch narrow = batch_new(sink->scratch, fields.count, batch->rows);
    bool changes = false;
    for (size_t at = 0; at < fields.count; at++) {
        const Vector *column = batch->columns[at];
        if (type_can_narrow(type_child(sink->schema, at))) {
            bool flattens = column->form == VECTOR_DICTIONARY || column->type->id == TYPE_STRUCT;
            column = flattens ? vector_flatten(sink->scratch, column) : column;
            const Type *type = type_narrowest(sink->scratch, column, sink->has_rows ? fields.items[at].type : NULL);
            changes |= !type_same_widths(type, fields.items[at].type);
            fields.items[at].type = type_same_widths(type, column->type) ? type_child(sink->schema, at) : type;
            column = vector_with_width(sink->scratch, column, type);
        } else if (column->type->storage == STORAGE_STRING) {
            column = with_dictionary(sink, at, column, err);
        }
        if (!column) {
            return false;
        }
        narrow.columns[at] = column;
    }
    sink->has_rows = true;
    if (changes) {
        writer->schema = type_copy(writer->task->arena, type_struct(sink->scratch, fields));
    }
    return (!changes || bucket_end_block(writer, err)) &&
           bucket_write(writer, &narrow, (Selection){.count = narrow.rows}, err);
}

static Sink *compacting_open(Task *task, const Stage *stage, UNUSED Error *err) {
    CompactingSink *sink = ARENA_NEW(task->arena, CompactingSink);
    *sink = (CompactingSink){.hold = materialize_sink_make(task, stage),
                             .schema = stage->rdd->schema,
                             .strings = ARENA_ARRAY(task->arena, StringColumn *, stage->rdd->schema->fields.count),
                             .scratch = arena_child(task->arena)};
    sink->hold.sink.consumer.consume = compacting_consume;
    return &sink->hold.sink;
}

const SinkKind compacting_sink = {.name = "store",
                                  .open = compacting_open,
                                  .start_partition = materialize_start_partition,
                                  .finish = materialize_finish,
                                  .own_buckets = materialize_own_buckets,
                                  .keeps_rows = true};
