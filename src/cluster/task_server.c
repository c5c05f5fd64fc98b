/* task_server.c: a task is its stage with fewer partitions and fewer input blocks, run as on one machine. */
#include "cluster/task_server.h"

#include "cluster/division.h"
#include "cluster/shuffle_object.h"
#include "cluster/task_report.h"
#include "exec/error_codec.h"
#include "exec/exec.h"
#include "io/file_scope.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/scheduler.h"
#include "rdd/stage_codec.h"
#include "value/datetime/clock_readings.h"

typedef struct Input Input;
struct Input {
    Arena *arena;
    Str description;
    Str slice;
    bool is_broadcast;
    size_t first_object; /* in the request */
    Stage *stage;        /* NULL until its blocks are there */
    Input *next;
};

struct TaskServer {
    Arena *arena;
    Input *inputs; /* of the task in hand; between tasks, those that are kept */
};

typedef struct Serving {
    TaskServer *server;
    const TaskRequest *request;
    Arena *arena;
    WarningLog *warnings;
    Profile *profile;
    Buffer object_list;
} Serving;

static void free_inputs(Input *inputs) {
    for (Input *next; inputs; inputs = next) {
        next = inputs->next;
        arena_free(inputs->arena);
    }
}

void task_server_forget(TaskServer *server) {
    free_inputs(server->inputs);
    server->inputs = NULL;
}

static void forget_deferred(void *server) { task_server_forget(server); }

TaskServer *task_server_new(Arena *arena) {
    TaskServer *server = ARENA_NEW(arena, TaskServer);
    server->arena = arena;
    arena_defer(arena, forget_deferred, server);
    return server;
}

static Str borrow_str(ByteReader *in) {
    size_t size = bytes_get_count(in);
    return (Str){.data = bytes_get_raw(in, size), .size = size};
}

static PartitionNumbers read_numbers(ByteReader *in, Arena *arena) {
    size_t count = bytes_get_count(in);
    PartitionNumbers numbers = {.items = ARENA_ARRAY(arena, uint32_t, count), .count = count};
    for (size_t at = 0; at < count; at++) {
        numbers.items[at] = (uint32_t)bytes_get_number(in);
    }
    return numbers;
}

/* ---- Inputs. ---- */

static bool add_blocks(ByteReader *slice, const Str *bytes, Stage *stage, Error *err) {
    Arena *arena = stage->output->arena;
    size_t object_count = bytes_get_count(slice);
    OpenShuffleObject **objects = ARENA_ARRAY(arena, OpenShuffleObject *, object_count);
    for (size_t at = 0; at < object_count; at++) {
        (void)bytes_get_number(slice); /* its id, which only makes slices differ */
        if (!(objects[at] = shuffle_object_open(arena, bytes[at], bytes_get_number(slice), err))) {
            return false;
        }
    }
    for (size_t left = bytes_get_count(slice); left > 0; left--) {
        OpenShuffleObject *object = objects[bytes_get_number(slice)];
        uint32_t position = (uint32_t)bytes_get_number(slice);
        BlockSummary summary = object->entries.items[position].block;
        summary.tag.bucket = (uint32_t)bytes_get_number(slice);
        Block *block = block_create_away(arena_budget(arena), summary, &object->home, position, err);
        if (!block) {
            return false;
        }
        stage_add_blocks(stage, (BlockList){.items = &block, .count = 1});
    }
    return true;
}

static bool open_input(Input *input, StrList objects, Error *err) {
    ByteReader description = bytes_reader(input->description), slice = bytes_reader(input->slice);
    Stage *stage = stage_decode_input(&description, &exec_kinds, input->arena, err);
    if (!stage) {
        return false;
    }
    stage->keep = true; /* the server frees it, and may give it to the next task */
    stage->output->present = read_numbers(&slice, input->arena);
    stage->output->complete = add_blocks(&slice, objects.items + input->first_object, stage, err);
    input->stage = stage->output->complete ? stage : NULL;
    return input->stage;
}

static Input *take_kept(Input **kept, Str description, Str slice) {
    while (*kept && !(str_equal((*kept)->slice, slice) && str_equal((*kept)->description, description))) {
        kept = &(*kept)->next;
    }
    Input *found = *kept;
    if (found) {
        *kept = found->next;
        found->next = NULL;
    }
    return found;
}

/* What is kept and not wanted goes before anything new is built. */
static void list_inputs(TaskServer *server, ByteReader *stage, ByteReader *task) {
    Input *kept = server->inputs, **end = &server->inputs;
    size_t first_object = 0;
    *end = NULL;
    for (size_t left = bytes_get_count(stage); left > 0; left--) {
        bool is_broadcast = bytes_get_number(task);
        size_t object_count = bytes_get_number(task);
        Str description = borrow_str(stage), slice = borrow_str(task);
        Input *input = is_broadcast ? take_kept(&kept, description, slice) : NULL;
        if (!input) {
            Arena *arena = arena_child(server->arena);
            input = ARENA_NEW(arena, Input);
            *input = (Input){.arena = arena,
                             .description = arena_str(arena, description),
                             .slice = arena_str(arena, slice),
                             .is_broadcast = is_broadcast,
                             .first_object = first_object};
        }
        first_object += object_count;
        *end = input;
        end = &input->next;
    }
    free_inputs(kept);
}

static void keep_only_broadcasts(TaskServer *server) {
    for (Input **link = &server->inputs; *link;) {
        Input *input = *link;
        if (input->is_broadcast) {
            link = &input->next;
        } else {
            *link = input->next;
            arena_free(input->arena);
        }
    }
}

static bool check_inputs_sufficed(StageList inputs, Error *err) {
    for (size_t at = 0; at < inputs.count; at++) {
        if (inputs.items[at]->output->lacked_bucket) {
            return error_internal(err, "A task read a bucket that it was not sent");
        }
    }
    return true;
}

/* ---- Running. ---- */

static bool pack_output(Serving *serving, Stage *stage, ShuffleLayout layout, Arena *arena, Str *objects, Error *err) {
    /* Caches are made of such blocks. A user's RDD may give other rows when it runs again, as in Spark. */
    bool values_count = stage->sink->keeps_rows && !stage->task_per_partition;
    BlockList blocks = stage_take_blocks(stage);
    bool ok = true;
    for (size_t first = 0, end = 0; first < blocks.count; first = end) {
        uint32_t number = shuffle_layout_object_of(layout, block_tag(blocks.items[first]).bucket);
        while (end < blocks.count && shuffle_layout_object_of(layout, block_tag(blocks.items[end]).bucket) == number) {
            end++;
        }
        PackedShuffleObject packed = {0};
        ok &= shuffle_object_pack(arena, (BlockList){.items = blocks.items + first, .count = end - first}, values_count,
                                  &packed, err);
        objects[number] = packed.bytes;
        buffer_put_number(&serving->object_list, number);
        buffer_put_number(&serving->object_list, packed.bytes.size);
        buffer_put_number(&serving->object_list, packed.fingerprint);
        buffer_put_str(&serving->object_list, packed.contents);
    }
    return ok;
}

static bool serve(Serving *serving, ByteReader in, Arena *answer_arena, Str *objects, Error *err) {
    Arena *arena = serving->arena;
    ByteReader task = bytes_reader(serving->request->task);
    Executor *executor = executor_on_threads(arena, NULL);
    executor->retries = (uint32_t)bytes_get_number(&in);
    serving->profile = bytes_get_number(&in) ? profile_new(arena, (Progress){0}) : NULL;
    uint32_t partitioned_objects = (uint32_t)bytes_get_number(&in);
    PartitionNumbers partitions = read_numbers(&task, arena);
    list_inputs(serving->server, &in, &task);
    StageList inputs = {0};
    for (Input *input = serving->server->inputs; input; input = input->next) {
        if (!input->stage && !open_input(input, serving->request->objects, err)) {
            return false;
        }
        list_push(arena, &inputs, input->stage);
    }
    Stage *stage = stage_decode(&in, inputs, &exec_kinds, arena, err);
    if (!stage || !arena_check(arena, err)) {
        return false;
    }
    stage->chosen = partitions;
    Run run = {.executor = executor,
               .budget = arena_budget(arena),
               .cancel = serving->request->cancel,
               .warnings = warning_log_input(serving->warnings),
               .profile = serving->profile};
    return scheduler_run(&run, stage, err) && check_inputs_sufficed(inputs, err) &&
           pack_output(serving, stage, shuffle_layout_of(stage, partitioned_objects), answer_arena, objects, err);
}

TaskAnswer task_server_run(TaskServer *server, const TaskRequest *request, Arena *arena) {
    Arena *scratch = arena_child(arena);
    Serving serving = {.server = server,
                       .request = request,
                       .arena = scratch,
                       .warnings = warning_log_new(scratch),
                       .object_list = {.arena = scratch}};
    TaskAnswer answer = {.objects = ARENA_ARRAY(arena, Str, request->object_count)};
    Error err;
    ByteReader stage = bytes_reader(request->stage);
    FileScope scope = {.access = file_access_decode(&stage, scratch, &err), .cancel = request->cancel};
    const FileScope *outer = file_scope_enter(&scope);
    uint64_t clock_readings = clock_readings_count();
    answer.failed = !scope.access || !serve(&serving, stage, arena, answer.objects, &err);
    Buffer report = {.arena = arena};
    task_report_write(serving.warnings, serving.profile, clock_readings != clock_readings_count(), &report);
    buffer_put_number(&report, answer.failed);
    if (answer.failed) {
        error_encode(&err, &report);
        Str failure = shuffle_object_of_failure(arena, &err);
        for (uint32_t at = 0; at < request->object_count; at++) {
            answer.objects[at] = failure;
        }
    } else {
        buffer_append_bytes(&report, serving.object_list.data, serving.object_list.size);
    }
    answer.report = buffer_str(&report);
    arena_free(scratch);
    file_scope_enter(outer);
    if (answer.failed) {
        task_server_forget(server);
    }
    keep_only_broadcasts(server);
    return answer;
}
