/* Reads the input as a Spark Connect relation, and resolves and plans it. The session is a dry run whose executor runs
 * no stage and which has no Python, so no input can write a file or start a program. */
#include "fuzz.h"

#include "command/dry_run.h"
#include "command/show/explain.h"
#include "connect/service.h"
#include "connect/translate/translate.h"

typedef struct Attempt {
    Client *client;
    Str input;
} Attempt;

static bool refuse_stage(UNUSED Executor *self, UNUSED const Run *run, UNUSED Stage *stage,
                         UNUSED StageProfile *profile, Error *err) {
    return error_set(err, ERR_CANCELLED);
}

static Engine *start_engine(Arena *arena) {
    Options settings = options_with(arena, (Options){0}, STR("spark.driver.memory"), STR("256m"));
    settings = options_with(arena, settings, STR("spark.sql.warehouse.dir"), STR("/dev/null/warehouse"));
    setenv("PYSPARK_PYTHON", "/dev/null/python", true);
    Engine *engine = engine_start(settings, (Warnings){0}, &(Error){0});
    if (!engine) {
        abort();
    }
    engine->executor->run_stage = refuse_stage;
    return engine;
}

static bool plan_relation(Command *command, void *context, Error *err) {
    const Attempt *attempt = context;
    const Wire__Relation *message = wire_read(command->arena, &wire__relation__descriptor, attempt->input, err);
    FrameBuilder *builder = message ? translate_start(attempt->client, command, err) : NULL;
    const Frame *frame = builder ? translate_relation(builder, message) : NULL;
    return frame &&
           explain_plan(command, frame_plan(command->arena, frame), true, &(Buffer){.arena = command->arena}, err);
}

static void test(Arena *arena, Str input, UNUSED Semantics semantics) {
    static Clients clients;
    static uint64_t count;
    if (!clients.engine) {
        clients = clients_start(start_engine(arena), &connect_front_end, (Timeouts){0});
    }
    Error err;
    Caller caller = {.user = STR(""), .session_id = arena_format(arena, "%llu", (unsigned long long)count++)};
    Attempt attempt = {.client = clients_find(&clients, arena, &caller, MISSING_OPENS, &err), .input = input};
    if (!attempt.client) {
        abort();
    }
    dry_run_start(attempt.client->session);
    if (!client_run(attempt.client, plan_relation, &attempt, NULL, &err)) {
        error_message(&err, (char[ERROR_MESSAGE_SIZE]){0});
    }
    client_close(attempt.client, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return fuzz_in_arena(test, data, size); }
