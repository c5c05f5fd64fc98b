/* Writes rows to files. A task keeps a file open for each table partition that it meets, up to a limit; the rows of
 * any more wait in blocks, and are written one partition at a time at the end. The task's output lists its files. */
#include "base/uuid.h"
#include "catalog/partition_path.h"
#include "exec/key_numbers.h"
#include "exec/lower_plan.h"
#include "exec/row_groups.h"
#include "rdd/hold.h"
#include "rdd/stage_output.h"

enum { MAX_OPEN_FILES = 32, BUFFER_SHARE_OF_BUDGET = 32 };

typedef struct WriteParameters {
    const Source *target;
    Str id;
    bool file_per_partition; /* the query chose its partitions or their order, so the files show them */
} WriteParameters;

/* One table partition in one task. */
typedef struct Destination {
    Str partition;
    Str name;
    uint64_t rows;
    Arena *arena; /* holds the open file and its writer */
    File *file;
    Writer *writer;
    Block *waiting;
} Destination;

typedef struct WriteSink {
    Sink sink;
    Task *task;
    const WriteParameters *parameters;
    const Source *target;
    FormatContext context;
    BucketWriter report;
    Arena *scratch;

    /* Of the files that are being written together. */
    Arena *round;
    uint32_t first_partition;
    KeyNumbers *numbers;
    LIST_OF(Destination) destinations;
    LIST_OF(uint32_t) counters;
} WriteSink;

static void close_file(void *file) { file_close(file); }
static void free_block(void *block) { block_free(block); }

static bool open_file(WriteSink *write, Destination *to, Error *err) {
    const Source *target = write->target;
    Arena *arena = to->arena = arena_child(write->round);
    to->name = arena_format(arena, "part-%05u-%.*s-c%03zu%.*s", write->first_partition, STR_ARG(write->parameters->id),
                            (size_t)(to - write->destinations.items),
                            STR_ARG(target->format->file_suffix(arena, &write->context)));
    Str folder =
        to->partition.size ? path_join(arena, target->location, to->partition) : arena_str(arena, target->location);
    to->file = folder_create(folder.data, err) ? file_create(path_join(arena, folder, to->name).data, err) : NULL;
    if (!to->file) {
        return false;
    }
    arena_defer(arena, close_file, to->file);
    to->writer =
        target->format->open_writer(arena, &(WriteRequest){write->context, to->file, target->data_schema}, err);
    return to->writer;
}

static bool write_waiting_rows(WriteSink *write, Destination *to, Error *err) {
    BatchList batches;
    if (!block_seal(to->waiting, err) || !open_file(write, to, err) ||
        !block_read(to->waiting, to->arena, &batches, err)) {
        return false;
    }
    for (size_t at = 0; at < batches.count; at++) {
        if (!cancel_check(write->task->cancel, err) ||
            !write->target->format->write(to->writer, &batches.items[at], err)) {
            return false;
        }
    }
    return true;
}

static bool finish_file(WriteSink *write, Destination *to, Error *err) {
    if ((to->waiting && !write_waiting_rows(write, to, err)) || !write->target->format->finish(to->writer, err) ||
        !file_sync(to->file, err)) {
        return false;
    }
    const Vector *columns[] = {value_str(to->arena, type_of(TYPE_STRING), to->partition),
                               value_str(to->arena, type_of(TYPE_STRING), to->name),
                               value_integer(to->arena, type_of(TYPE_BIGINT), to->rows)};
    bool ok = bucket_write(&write->report, &(Batch){1, COUNT_OF(columns), columns}, (Selection){.count = 1}, err);
    arena_free(to->arena);
    return ok;
}

static bool write_finish(Sink *sink, Error *err) {
    WriteSink *write = (WriteSink *)sink;
    for (size_t at = 0; at < write->destinations.count; at++) {
        if (!finish_file(write, &write->destinations.items[at], err)) {
            return false;
        }
    }
    arena_reset(write->round);
    write->numbers = NULL;
    memset(&write->destinations, 0, sizeof(write->destinations));
    memset(&write->counters, 0, sizeof(write->counters));
    return true;
}

static bool write_start_partition(Sink *sink, uint32_t partition, Error *err) {
    WriteSink *write = (WriteSink *)sink;
    if (write->parameters->file_per_partition && !write_finish(sink, err)) {
        return false;
    }
    if (!write->numbers) {
        write->numbers = key_numbers_new(write->round, write->target->partition_schema);
        write->first_partition = partition;
    }
    return true;
}

static bool add_destination(WriteSink *write, const Vector *const *values, uint32_t row, Error *err) {
    const Source *target = write->target;
    Str partition = partition_path_format(write->round, target->partition_schema, values, row, target->semantics.zone);
    list_push(write->round, &write->destinations, (Destination){.partition = partition.data ? partition : STR("")});
    list_push(write->round, &write->counters, 0);
    Destination *to = &write->destinations.items[write->destinations.count - 1];
    if (write->destinations.count <= MAX_OPEN_FILES) {
        return open_file(write, to, err);
    }
    to->waiting = block_create(arena_budget(write->round), target->data_schema, (BlockTag){0}, err);
    if (to->waiting) {
        arena_defer(write->round, free_block, to->waiting);
    }
    return to->waiting;
}

static bool write_rows(WriteSink *write, Destination *to, const Batch *batch, Selection rows, Error *err) {
    Batch data = {batch->rows, write->target->data_schema->fields.count, batch->columns};
    to->rows += rows.count;
    if (to->waiting) {
        return block_append(to->waiting, &data, rows, err);
    }
    data = rows.rows ? batch_select(write->scratch, &data, rows) : data;
    return write->target->format->write(to->writer, &data, err);
}

/* Flushes the fullest writer if together they hold more than the task's share of the budget. */
static bool limit_buffers(WriteSink *write, Error *err) {
    const Format *format = write->target->format;
    size_t total = 0, largest_size = 0;
    Writer *largest = NULL;
    for (size_t at = 0; at < MIN(write->destinations.count, MAX_OPEN_FILES); at++) {
        size_t size = format->buffered_size(write->destinations.items[at].writer);
        total += size;
        largest = size > largest_size ? write->destinations.items[at].writer : largest;
        largest_size = MAX(size, largest_size);
    }
    return total <= budget_limit(arena_budget(write->round)) / BUFFER_SHARE_OF_BUDGET || format->flush(largest, err);
}

static bool write_partitioned(WriteSink *write, const Batch *batch, Error *err) {
    const Vector *const *values = batch->columns + write->target->data_schema->fields.count;
    uint32_t numbers[BATCH_ROWS];
    if (!key_numbers_find(write->numbers, values, batch->rows, numbers, err)) {
        return false;
    }
    uint32_t highest = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        highest = MAX(highest, numbers[row]);
    }
    /* New keys are numbered almost in row order, so this goes round more than once only after a hash collision. */
    for (uint32_t row = 0; write->destinations.count <= highest; row = (row + 1) % batch->rows) {
        if (numbers[row] == write->destinations.count && !add_destination(write, values, row, err)) {
            return false;
        }
    }
    RowGroups groups;
    row_groups_find(numbers, batch->rows, write->counters.items, &groups);
    for (size_t group = 0; group < groups.count; group++) {
        if (!write_rows(write, &write->destinations.items[groups.numbers[group]], batch, row_groups_at(&groups, group),
                        err)) {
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
    return ok && limit_buffers(write, err);
}

static Sink *write_open(Task *task, const Stage *stage, UNUSED Error *err) {
    const WriteParameters *parameters = stage->parameters;
    const Source *target = parameters->target;
    Field report[] = {{STR("partition"), type_of(TYPE_STRING)},
                      {STR("name"), type_of(TYPE_STRING)},
                      {STR("rows"), type_of(TYPE_BIGINT)}};
    FieldList fields = {arena_copy(task->arena, report, sizeof(report)), COUNT_OF(report)};
    WriteSink *write = ARENA_NEW(task->arena, WriteSink);
    *write = (WriteSink){.sink = {{write_consume}},
                         .task = task,
                         .parameters = parameters,
                         .target = target,
                         .context = {target->options, target->semantics, task->warnings},
                         .report = {task, type_struct(task->arena, fields)},
                         .scratch = arena_child(task->arena),
                         .round = arena_child(task->arena)};
    return &write->sink;
}

static bool encode_write(const void *context, Buffer *out, UNUSED Error *err) {
    const WriteParameters *parameters = context;
    buffer_put_str(out, parameters->id);
    buffer_put_number(out, parameters->file_per_partition);
    source_encode(parameters->target, out);
    return true;
}

static const void *decode_write(ByteReader *in, Arena *arena, Error *err) {
    WriteParameters *parameters = ARENA_NEW(arena, WriteParameters);
    parameters->id = bytes_get_str(in, arena);
    parameters->file_per_partition = bytes_get_number(in);
    parameters->target = source_decode(in, arena, err);
    return parameters->target ? parameters : NULL;
}

const SinkKind write_sink = {.name = "write files",
                             .codec = &(const ParameterCodec){encode_write, decode_write},
                             .open = write_open,
                             .start_partition = write_start_partition,
                             .finish = write_finish};

static bool shows_partitions(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER) {
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_SORT || plan->kind == PLAN_REPARTITION;
}

static bool list_files(Arena *arena, BlockList reports, WrittenFiles *files, Error *err) {
    BatchList batches;
    if (!blocks_read(reports, arena, &batches, err)) {
        return false;
    }
    for (size_t at = 0; at < batches.count; at++) {
        const Vector **columns = batches.items[at].columns;
        for (size_t row = 0; row < batches.items[at].rows; row++) {
            list_push(arena, files,
                      (WrittenFile){arena_str(arena, vector_str_at(columns[0], row)),
                                    arena_str(arena, vector_str_at(columns[1], row)),
                                    VECTOR_AT(uint64_t, columns[2], row)});
        }
    }
    return true;
}

bool exec_write(const Execution *execution, const Plan *plan, const Source *target, WrittenFiles *files, Error *err) {
    *files = (WrittenFiles){0};
    if (!format_check_types(target->format, target->data_schema, err)) {
        return false;
    }
    if (!target->format->open_writer) {
        return error_unsupported(err, "writing %s files", target->format->name);
    }
    Lowering lowering = lowering_new(execution, NULL);
    WriteParameters parameters = {.target = target, .file_per_partition = shows_partitions(plan)};
    const Rdd *rdd = uuid_random(lowering.arena, &parameters.id, err) ? lower_plan(&lowering, plan, err) : NULL;
    Stage *stage = rdd ? stage_new(lowering.arena, rdd, &write_sink, &parameters, 1) : NULL;
    return stage && scheduler_run(&execution->run, stage, err) &&
           list_files(execution->arena, stage->output->blocks, files, err);
}
