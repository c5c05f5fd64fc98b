/* write.c: writing rows to the files of a provider. A task keeps a file open for each table partition that it meets, as
 * far as its memory goes. The rows of any more are sorted by partition, on disk if need be, and written one file at a
 * time at the end. The task's output is a message for each file. */
#include "exec/write/write.h"

#include "base/os/uuid.h"
#include "catalog/partition_path.h"
#include "exec/exchange/row_groups.h"
#include "exec/lower_plan.h"
#include "exec/sort/external_sort.h"
#include "format/file_options.h"
#include "function/aggregate/table/key_store.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "table/task_writer.h"
#include "vector/compare.h"

enum {
    MAX_OPEN_FILES = 64,
    ROOM_PER_OPEN_COLUMN = 256 << 10, /* with less, row groups would be too small to read well */
    SMALLEST_BUFFER_ROOM = 4 << 20,
    MANY_FILES = 64, /* more than this are synced together */
};

typedef struct WriteParameters {
    const Source *target;
    Str id;
    bool file_per_partition; /* the query chose its partitions or their order, so the files show them */
    bool sums_rows;
    bool may_repeat; /* as in WriteTask */
} WriteParameters;

/* One table partition in one task. */
typedef struct Destination {
    Str partition;

    uint32_t folder;  /* its number. NULL and the empty string are two destinations in one folder */
    FileWriter *file; /* the open one, which the next two are of */
    uint64_t rows;
    uint64_t checksum;
} Destination;

typedef struct WriteSink {
    Sink sink;
    Task *task;
    const WriteParameters *parameters;
    const Source *target;
    WriteTask shared; /* with the provider */
    BucketWriter report;
    Arena *scratch;
    size_t buffer_room; /* for all open files together */
    uint32_t open_limit;
    uint64_t max_rows; /* of one file */
    size_t finished_count;

    /* Of the files that are being written together. */
    Arena *round;
    uint32_t first_partition;
    KeyStore *numbers;
    LIST_OF(Destination) destinations;
    KeyStore *folders;
    LIST_OF(uint32_t) file_counts; /* of each folder */
    Runs *waiting;                 /* the rows of the destinations from `open_limit` on, each followed by its number */
} WriteSink;

enum { MESSAGE_PARTITION, MESSAGE_ROWS, MESSAGE_CHECKSUM, MESSAGE_BYTES, MESSAGE_COLUMNS };

static bool open_file(WriteSink *write, Destination *to, Error *err) {
    Arena *arena = arena_child(write->task->arena);
    FileWriter file = {.task = &write->shared,
                       .arena = arena,
                       .partition = to->partition,
                       .task_number = write->first_partition,
                       .sequence = write->file_counts.items[to->folder]++};
    to->file = arena_copy(arena, &file, sizeof(file));
    to->rows = 0;
    to->checksum = 0;
    return write->target->provider->open_writer(to->file, err);
}

static bool finish_file(WriteSink *write, Destination *to, Error *err) {
    Arena *arena = to->file->arena;
    Str bytes;
    to->file->is_one_of_many = ++write->finished_count > MANY_FILES || write->destinations.count > MANY_FILES;
    if (!write->target->provider->finish_writer(to->file, &bytes, err)) {
        return false;
    }
    const Vector *columns[MESSAGE_COLUMNS] = {
        [MESSAGE_PARTITION] = value_str(arena, type_of(TYPE_STRING), to->partition),
        [MESSAGE_ROWS] = value_integer(arena, type_of(TYPE_BIGINT), to->rows),
        [MESSAGE_CHECKSUM] = value_integer(arena, type_of(TYPE_BIGINT), (int64_t)to->checksum),
        [MESSAGE_BYTES] = value_str(arena, type_of(TYPE_BINARY), bytes),
    };
    bool ok = bucket_write(&write->report, &(Batch){.rows = 1, .column_count = MESSAGE_COLUMNS, .columns = columns},
                           (Selection){.count = 1}, err);
    arena_free(arena);
    to->file = NULL;
    return ok;
}

static bool write_rows(WriteSink *write, Destination *to, const Batch *batch, Selection rows, Error *err) {
    Batch data = {
        .rows = batch->rows, .column_count = write->target->data_schema->fields.count, .columns = batch->columns};
    data = rows.rows ? batch_select(write->scratch, &data, rows) : data;
    for (uint32_t first = 0, count; first < data.rows; first += count) {
        if (to->rows == write->max_rows && !(finish_file(write, to, err) && open_file(write, to, err))) {
            return false;
        }
        count = (uint32_t)MIN(data.rows - first, write->max_rows - to->rows);
        Batch part = count == data.rows ? data : batch_slice(write->scratch, &data, first, count);
        to->rows += count;
        to->checksum += write->parameters->sums_rows ? batch_checksum(&part) : 0;
        if (!to->file->write(to->file->writer, &part, err)) {
            return false;
        }
    }
    return true;
}

/* Flushes the fullest of some open files, if together they hold too much. */
static bool limit_buffers(WriteSink *write, const Destination *open, size_t count, Error *err) {
    size_t total = 0, largest_size = 0;
    const Destination *largest = NULL;
    for (size_t at = 0; at < count; at++) {
        const FileWriter *file = open[at].file;
        size_t size = file->buffered_size ? file->buffered_size(file->writer) : 0;
        total += size;
        largest = size > largest_size ? &open[at] : largest;
        largest_size = MAX(size, largest_size);
    }
    return total <= write->buffer_room || largest->file->flush(largest->file->writer, err);
}

/* Takes the waiting rows once they are sorted. */
typedef struct Sequel {
    Consumer consumer;
    WriteSink *write;
    Destination *open;
} Sequel;

static bool sequel_consume(Consumer *self, const Batch *batch, Error *err) {
    Sequel *sequel = (Sequel *)self;
    WriteSink *write = sequel->write;
    arena_reset(write->scratch);
    const uint32_t *numbers = vector_flatten(write->scratch, batch->columns[batch->column_count - 1])->values;
    for (uint32_t first = 0, end = 0; first < batch->rows; first = end) {
        while (end < batch->rows && numbers[end] == numbers[first]) {
            end++;
        }
        Destination *to = &write->destinations.items[numbers[first]];
        if (to != sequel->open &&
            !((!sequel->open || finish_file(write, sequel->open, err)) && open_file(write, to, err))) {
            return false;
        }
        sequel->open = to;
        Batch rows = batch_slice(write->scratch, batch, first, end - first);
        if (!write_rows(write, to, &rows, (Selection){0}, err)) {
            return false;
        }
    }
    return limit_buffers(write, sequel->open, 1, err);
}

static bool write_waiting_rows(WriteSink *write, Error *err) {
    Sequel sequel = {.consumer = {.consume = sequel_consume}, .write = write};
    SortedRows sorted;
    write->task->partition_satisfied = false;
    return runs_finish(write->waiting, &sorted, err) &&
           sorted_rows_push(write->task, &sorted, write->target->data_schema->fields.count + 1, &sequel.consumer,
                            err) &&
           finish_file(write, sequel.open, err);
}

static bool finish_round(WriteSink *write, Error *err) {
    for (size_t at = 0; at < MIN(write->destinations.count, write->open_limit); at++) {
        if (!finish_file(write, &write->destinations.items[at], err)) {
            return false;
        }
    }
    if (write->waiting && !write_waiting_rows(write, err)) {
        return false;
    }
    arena_reset(write->round);
    write->waiting = NULL;
    write->numbers = NULL;
    memset(&write->destinations, 0, sizeof(write->destinations));
    memset(&write->file_counts, 0, sizeof(write->file_counts));
    return true;
}

static bool write_finish(Sink *sink, Error *err) {
    WriteSink *write = (WriteSink *)sink;
    const TableProvider *provider = write->target->provider;
    return finish_round(write, err) && (!provider->finish_task || provider->finish_task(&write->shared, err));
}

/* 0.0 and -0.0 are equal, but name two folders, so floating-point keys are told apart by their bits. */
static const Type *key_type(const Type *type) {
    if (!type_is_floating(type)) {
        return type;
    }
    return type_of(type->id == TYPE_FLOAT ? TYPE_INT : TYPE_BIGINT);
}

static TypeList key_types(Arena *arena, const Type *partition_schema) {
    TypeList types = {0};
    for (size_t at = 0; at < partition_schema->fields.count; at++) {
        list_push(arena, &types, key_type(type_child(partition_schema, at)));
    }
    return types;
}

static const Vector **as_keys(const WriteSink *write, const Vector *const *values) {
    size_t count = write->target->partition_schema->fields.count;
    const Vector **keys = arena_copy(write->scratch, values, count * sizeof(*values));
    for (size_t at = 0; at < count; at++) {
        if (type_is_floating(values[at]->type)) {
            Vector *bits = arena_copy(write->scratch, vector_flatten(write->scratch, values[at]), sizeof(Vector));
            bits->type = key_type(bits->type);
            keys[at] = bits;
        }
    }
    return keys;
}

static bool write_start_partition(Sink *sink, uint32_t partition, Error *err) {
    WriteSink *write = (WriteSink *)sink;
    if (write->parameters->file_per_partition && !finish_round(write, err)) {
        return false;
    }
    if (!write->numbers) {
        write->numbers = ARENA_NEW(write->round, KeyStore);
        write->folders = ARENA_NEW(write->round, KeyStore);
        const Type *path = type_of(TYPE_STRING);
        key_store_init(write->numbers, write->round, key_types(write->round, write->target->partition_schema));
        key_store_init(write->folders, write->round, (TypeList){.items = &path, .count = 1});
        write->first_partition = partition;
    }
    return true;
}

static bool add_destination(WriteSink *write, const Vector *const *values, uint32_t row, Error *err) {
    const Source *target = write->target;
    Str partition =
        partition_path_format(write->round, target->partition_schema, values, row, source_partition_zone(target));
    Destination added = {.partition = partition.data ? partition : STR("")};
    const Vector *folder = value_str(write->scratch, type_of(TYPE_STRING), added.partition);
    KeyMatches matches;
    if (!key_store_find(write->folders, write->scratch, &(Batch){.rows = 1, .column_count = 1, .columns = &folder},
                        &matches, err)) {
        return false;
    }
    added.folder = matches.ids[0];
    if (matches.new_count) {
        list_push(write->round, &write->file_counts, 0);
    }
    list_push(write->round, &write->destinations, added);
    Destination *to = &write->destinations.items[write->destinations.count - 1];
    return write->destinations.count > write->open_limit || open_file(write, to, err);
}

static Runs *start_waiting(const WriteSink *write) {
    FieldList fields = write->target->data_schema->fields;
    ExprList columns = {0};
    for (size_t at = 0; at <= fields.count; at++) {
        const Type *type = at < fields.count ? fields.items[at].type : type_of(TYPE_INT);
        list_push(write->round, &columns, expr_new_column(write->round, STR("waiting"), type, true));
    }
    return runs_new(write->task, EXPR_LIST(write->round, columns.items[fields.count]), columns, write->round);
}

/* Sets aside the rows that have no open file, and gives them all the number `open_limit`. */
static bool hold_back_rows(WriteSink *write, const Batch *batch, uint32_t *numbers, Error *err) {
    size_t data_columns = write->target->data_schema->fields.count;
    uint32_t rows[BATCH_ROWS], count = 0;
    Vector *kept_numbers = vector_new(write->scratch, type_of(TYPE_INT), batch->rows);
    for (uint32_t row = 0; row < batch->rows; row++) {
        rows[count] = row;
        count += numbers[row] >= write->open_limit;
        ((uint32_t *)kept_numbers->values)[row] = numbers[row];
        numbers[row] = MIN(numbers[row], write->open_limit);
    }
    Batch numbered = batch_new(write->scratch, data_columns + 1, batch->rows);
    memcpy(numbered.columns, batch->columns, data_columns * sizeof(*batch->columns));
    numbered.columns[data_columns] = kept_numbers;
    numbered = count < batch->rows ? batch_select(write->scratch, &numbered, (Selection){.rows = rows, .count = count})
                                   : numbered;
    write->waiting = write->waiting ? write->waiting : start_waiting(write);
    return runs_add(write->waiting, &numbered, err);
}

static bool write_partitioned(WriteSink *write, const Batch *batch, Error *err) {
    const Vector *const *values = batch->columns + write->target->data_schema->fields.count;
    Batch keys = {.rows = batch->rows, .column_count = write->numbers->column_count, .columns = as_keys(write, values)};
    KeyMatches matches;
    if (!key_store_find(write->numbers, write->scratch, &keys, &matches, err)) {
        return false;
    }
    for (uint32_t at = 0; at < matches.new_count; at++) {
        if (!add_destination(write, values, matches.new_rows[at], err)) {
            return false;
        }
    }
    uint32_t *numbers = matches.ids;
    uint32_t highest = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        highest = MAX(highest, numbers[row]);
    }
    if (highest >= write->open_limit && !hold_back_rows(write, batch, numbers, err)) {
        return false;
    }
    RowGroups groups;
    row_groups_find(numbers, batch->rows, (uint32_t[MAX_OPEN_FILES + 1]){0}, &groups);
    for (size_t group = 0; group < groups.count; group++) {
        uint32_t number = groups.numbers[group];
        if (number < write->open_limit &&
            !write_rows(write, &write->destinations.items[number], batch, row_groups_at(&groups, group), err)) {
            return false;
        }
    }
    return true;
}

static bool write_consume(Consumer *self, const Batch *batch, Error *err) {
    WriteSink *write = (WriteSink *)self;
    arena_reset(write->scratch);
    bool ok = write->target->partition_schema->fields.count > 0
                  ? write_partitioned(write, batch, err)
                  : (write->destinations.count > 0 || add_destination(write, NULL, 0, err)) &&
                        write_rows(write, write->destinations.items, batch, (Selection){.count = batch->rows}, err);
    return ok &&
           limit_buffers(write, write->destinations.items, MIN(write->destinations.count, write->open_limit), err);
}

static Sink *write_open(Task *task, const Stage *stage, Error *err) {
    const WriteParameters *parameters = stage->parameters;
    const Source *target = parameters->target;
    Field report[MESSAGE_COLUMNS] = {
        [MESSAGE_PARTITION] = {.name = STR("partition"), .type = type_of(TYPE_STRING)},
        [MESSAGE_ROWS] = {.name = STR("rows"), .type = type_of(TYPE_BIGINT)},
        [MESSAGE_CHECKSUM] = {.name = STR("checksum"), .type = type_of(TYPE_BIGINT)},
        [MESSAGE_BYTES] = {.name = STR("bytes"), .type = type_of(TYPE_BINARY)},
    };
    FieldList fields = {.items = arena_copy(task->arena, report, sizeof(report)), .count = COUNT_OF(report)};
    WriteSink *write = ARENA_NEW(task->arena, WriteSink);
    *write = (WriteSink){.sink = {.consumer = {.consume = write_consume}},
                         .task = task,
                         .parameters = parameters,
                         .target = target,
                         .report = {.task = task, .schema = type_struct(task->arena, fields)},
                         .scratch = arena_child(task->arena),
                         .buffer_room = MAX(memory_working_size(arena_budget(task->arena)), SMALLEST_BUFFER_ROOM),
                         .max_rows = file_options_max_records(target->options),
                         .round = arena_child(task->arena)};
    size_t affordable = write->buffer_room / ROOM_PER_OPEN_COLUMN / MAX(target->data_schema->fields.count, 1);
    write->open_limit = (uint32_t)MIN(MAX(affordable, 1), MAX_OPEN_FILES);
    write->shared = (WriteTask){.arena = task->arena,
                                .target = target,
                                .write_id = parameters->id,
                                .may_repeat = parameters->may_repeat,
                                .succeeded = &task->succeeded,
                                .warnings = task->warnings};
    return !target->provider->open_task || target->provider->open_task(&write->shared, err) ? &write->sink : NULL;
}

static bool encode_write(const void *context, Buffer *out, UNUSED Error *err) {
    const WriteParameters *parameters = context;
    buffer_put_str(out, parameters->id);
    buffer_put_number(out, parameters->file_per_partition);
    buffer_put_number(out, parameters->sums_rows);
    buffer_put_number(out, parameters->may_repeat);
    source_encode(parameters->target, out);
    return true;
}

static const void *decode_write(ByteReader *in, Arena *arena, Error *err) {
    WriteParameters *parameters = ARENA_NEW(arena, WriteParameters);
    parameters->id = bytes_get_str(in, arena);
    parameters->file_per_partition = bytes_get_number(in);
    parameters->sums_rows = bytes_get_number(in);
    parameters->may_repeat = bytes_get_number(in);
    parameters->target = source_decode(in, arena, err);
    return parameters->target ? parameters : NULL;
}

const SinkKind write_sink = {.name = "write files",
                             .codec = &(const ParameterCodec){.encode = encode_write, .decode = decode_write},
                             .open = write_open,
                             .start_partition = write_start_partition,
                             .finish = write_finish};

static bool shows_partitions(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER) {
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_SORT || plan->kind == PLAN_REPARTITION;
}

static bool read_messages(Arena *scratch, BlockList reports, Arena *arena, WriteMessages *messages, Error *err) {
    BatchList batches;
    if (!blocks_read(reports, scratch, &batches, err)) {
        return false;
    }
    for (size_t at = 0; at < batches.count; at++) {
        const Vector **columns = batches.items[at].columns;
        for (size_t row = 0; row < batches.items[at].rows; row++) {
            Str partition = vector_str_at(columns[MESSAGE_PARTITION], row);
            list_push(arena, messages,
                      (WriteMessage){.partition = partition.size ? arena_str(arena, partition) : STR(""),
                                     .rows = VECTOR_AT(uint64_t, columns[MESSAGE_ROWS], row),
                                     .checksum = VECTOR_AT(uint64_t, columns[MESSAGE_CHECKSUM], row),
                                     .bytes = arena_str(arena, vector_str_at(columns[MESSAGE_BYTES], row))});
        }
    }
    return true;
}

bool exec_write_rows(const Execution *execution, const Plan *plan, const TableWrite *write, Arena *arena,
                     WriteMessages *messages, Error *err) {
    const Source *target = write->staged;
    *messages = (WriteMessages){0};
    if (target->format && !format_check_types(target->format, target->data_schema, err)) {
        return false;
    }
    Lowering lowering = lowering_new(execution, NULL);
    WriteParameters parameters = {.target = target,
                                  .file_per_partition = shows_partitions(plan),
                                  .sums_rows = write->needs_checksums,
                                  .may_repeat = execution->run.executor->is_remote};
    const Rdd *rdd = uuid_random(lowering.arena, &parameters.id, err) ? lower_plan(&lowering, plan, err) : NULL;
    Stage *stage = rdd ? stage_new(lowering.arena, rdd, &write_sink, &parameters, 1) : NULL;
    return stage && scheduler_run(&execution->run, stage, err) &&
           read_messages(execution->arena, stage->output->blocks, arena, messages, err);
}
