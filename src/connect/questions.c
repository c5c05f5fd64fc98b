/* questions.c: AnalyzePlan, which answers a question about a DataFrame without running it. */
#include "base/hash.h"
#include "command/dml/cache_writes.h"
#include "command/show/explain.h"
#include "command/utility/cache.h"
#include "connect/checkpoints.h"
#include "connect/methods.h"
#include "session/query.h"
#include "session/secrets/session_secrets.h"
#include "type/schema_tree.h"

#define SPARK_VERSION "4.1.2"

typedef struct Question {
    Client *client;
    const Wire__AnalyzeRequest *message;
    Arena *arena; /* of the answer, which borrows nothing */
    Wire__AnalyzeResponse answer;
    Translation *request;
    Phase phase;
} Question;

static Wire__Text *text_message(Arena *arena, Str value) {
    Wire__Text *text = WIRE_NEW(arena, text);
    text->value = wire_text(arena, value);
    return text;
}

static Wire__TypeHolder *type_holder(Arena *arena, Wire__DataType *type) {
    Wire__TypeHolder *holder = WIRE_NEW(arena, type_holder);
    holder->type = type;
    return holder;
}

static Frame *frame_asked_about(Question *question, const Wire__Plan *plan) {
    return plan->root || wire_refuse(question->request->err, "the question is about no relation")
               ? translate_relation(question->request, plan->root)
               : NULL;
}

static bool add_files(const Plan *plan, void *context) {
    Question *question = context;
    Wire__Texts *files = question->answer.input_files;
    LIST_OF(char *) paths = {.items = files->values, .count = files->n_values};
    for (size_t at = 0; plan_listing(plan) && at < plan_listing(plan)->files.count; at++) {
        Str path = plan_listing(plan)->files.items[at].path;
        list_push(question->arena, &paths,
                  (char *)arena_format(question->arena, "%s%.*s", path_has(path, FILES_ARE_LOCAL) ? "file://" : "",
                                       STR_ARG(path))
                      .data);
    }
    files->values = paths.items;
    files->n_values = paths.count;
    return false;
}

/* Plans that give the same result have the same leaves and types. */
static uint64_t hash_of_leaf(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_SCAN: return hash_bytes(plan->scan.source->location.data, plan->scan.source->location.size);
    case PLAN_RANGE: return hash_integer((uint64_t)plan->range.end);
    case PLAN_VALUES: return hash_integer((uint64_t)plan->values.row_count);
    case PLAN_LOCAL: return hash_integer((uint64_t)plan->local.row_count);
    default: return 0;
    }
}

static bool add_to_hash(const Plan *plan, void *context) {
    uint64_t *hash = context;
    *hash += hash_of_leaf(plan);
    *hash += plan->kind == PLAN_PROJECT || plan->kind == PLAN_VIEW ? 0 : hash_integer(plan->kind);
    return false;
}

static bool answer_about_plan(Question *question, const Wire__PlanQuestion *asked) {
    enum { EXPLAIN_EXTENDED = 2 };
    Arena *arena = question->arena;
    Command *command = question->request->request;
    Error *err = question->request->err;
    const Frame *frame = frame_asked_about(question, asked->plan);
    if (!frame) {
        return false;
    }
    const Plan *plan = frame_plan(command->arena, frame);
    Buffer out = {.arena = command->arena};
    PreparedQuery query;
    uint64_t hash = 0;
    switch (question->message->kind_case) {
    case WIRE__ANALYZE_REQUEST__KIND_SCHEMA:
        question->answer.schema = type_holder(arena, wire_schema(arena, frame));
        return true;
    case WIRE__ANALYZE_REQUEST__KIND_EXPLAIN:
        return explain_plan(command, plan, asked->option == EXPLAIN_EXTENDED, &out, err) &&
               (question->answer.explain =
                    text_message(arena, redact_text(command_redactor(command), buffer_str(&out))));
    case WIRE__ANALYZE_REQUEST__KIND_TREE:
        schema_tree_print(expr_schema(command->arena, relation_columns(command->arena, frame->relation)),
                          asked->option > 0 ? asked->option : INT32_MAX, &out);
        return (question->answer.tree = text_message(arena, buffer_str(&out)));
    case WIRE__ANALYZE_REQUEST__KIND_IS_LOCAL:
        return (question->answer.is_local = wire_flag(arena, plan->kind == PLAN_LOCAL));
    case WIRE__ANALYZE_REQUEST__KIND_INPUT_FILES:
        question->answer.input_files = WIRE_NEW(arena, texts);
        return query_prepare_to_explain(command, plan, &query, err) && !plan_any(query.plan, add_files, question);
    case WIRE__ANALYZE_REQUEST__KIND_SEMANTIC_HASH:
        plan_any(plan, add_to_hash, &hash);
        question->answer.semantic_hash = WIRE_NEW(arena, number);
        question->answer.semantic_hash->has_value = true;
        question->answer.semantic_hash->value = (int32_t)hash;
        return true;
    default: return (question->answer.is_streaming = wire_flag(arena, false));
    }
}

static bool compare_plans(Question *question, const Wire__PlanPair *pair) {
    Arena *scratch = question->request->arena;
    const Frame *first = frame_asked_about(question, pair->first),
                *second = first ? frame_asked_about(question, pair->second) : NULL;
    return second &&
           (question->answer.same_semantics = wire_flag(
                question->arena, plan_same_result(scratch, frame_plan(scratch, first), frame_plan(scratch, second))));
}

static Wire__LevelHolder *level_holder(Arena *arena, StorageLevel level) {
    Wire__LevelHolder *holder = WIRE_NEW(arena, level_holder);
    Wire__StorageLevel *message = holder->level = WIRE_NEW(arena, storage_level);
    message->has_disk = message->disk = level.disk;
    message->has_memory = message->memory = level.memory;
    message->has_off_heap = message->off_heap = level.off_heap;
    message->has_deserialized = message->deserialized = level.deserialized;
    message->has_replication = true;
    message->replication = level.replication;
    return holder;
}

static bool answer_about_cache(Question *question) {
    const Wire__AnalyzeRequest *message = question->message;
    Translation *request = question->request;
    Command *command = request->request;
    bool persists = message->kind_case == WIRE__ANALYZE_REQUEST__KIND_PERSIST;
    Frame *frame = translate_relation(request, persists ? message->persist->relation : message->unpersist->relation);
    if (!frame) {
        return false;
    }
    const Plan *plan = frame_plan(command->arena, frame);
    StorageLevel level = {.replication = 1};
    bool cached = cache_holds(command->session->engine->cache, command->arena, plan, &level);
    command->text = persists ? STR("persist()") : STR("unpersist()");
    if (message->kind_case == WIRE__ANALYZE_REQUEST__KIND_STORAGE_LEVEL) {
        return (question->answer.storage_level = level_holder(question->arena, level));
    }
    if (!persists) {
        if (!checkpoint_is_root(request->client, plan)) {
            command_uncache(command, plan);
        }
        return (question->answer.unpersist = WIRE_NEW(question->arena, empty));
    }
    question->answer.persist = WIRE_NEW(question->arena, empty);
    level = translate_level(command, message->persist->level);
    checkpoints_pin(request->client, plan);
    frame->was_cached = true;
    return !cached && settings_is(command->session->settings, SETTING_CACHE_SNAPSHOT, "true")
               ? checkpoint_snapshot(request, frame, level)
               : command_cache(command, plan,
                               (CacheRequest){.name = STR("DataFrame"), .kind = CACHE_PLAIN, .level = level}, true,
                               request->err);
}

static Str columns_text(Arena *arena, const Type *type) {
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < type->fields.count; at++) {
        Str whole = type_sql(arena, type_struct(arena, (FieldList){.items = type->fields.items + at, .count = 1}));
        Str name = whole.data[strlen("STRUCT<")] == '`'
                       ? names_quoted(arena, (StrList){.items = &type->fields.items[at].name, .count = 1})
                       : type->fields.items[at].name;
        buffer_format(&text, "%s%.*s %s%s", at ? "," : "", STR_ARG(name), type_sql(arena, type_child(type, at)).data,
                      type->fields.items[at].nullable ? "" : " NOT NULL");
    }
    return buffer_str(&text);
}

static bool answer_question(Question *question) {
    const Wire__AnalyzeRequest *message = question->message;
    Translation *request = question->request;
    Arena *arena = question->arena;
    switch (message->kind_case) {
    case WIRE__ANALYZE_REQUEST__KIND__NOT_SET: return wire_refuse_kind(request->err, "question");
    case WIRE__ANALYZE_REQUEST__KIND_VERSION:
        return (question->answer.version = text_message(arena, STR(SPARK_VERSION)));
    case WIRE__ANALYZE_REQUEST__KIND_PARSE_TYPE:
        question->answer.parse_type =
            type_holder(arena, wire_type(arena, translate_type_text(request, str_from(message->parse_type->value))));
        return !request->failed;
    case WIRE__ANALYZE_REQUEST__KIND_JSON_TO_DDL:
        question->answer.json_to_ddl = text_message(
            arena, columns_text(arena, translate_type_text(request, str_from(message->json_to_ddl->value))));
        return !request->failed;
    case WIRE__ANALYZE_REQUEST__KIND_SAME_SEMANTICS: return compare_plans(question, message->same_semantics);
    case WIRE__ANALYZE_REQUEST__KIND_PERSIST:
    case WIRE__ANALYZE_REQUEST__KIND_UNPERSIST:
    case WIRE__ANALYZE_REQUEST__KIND_STORAGE_LEVEL: return answer_about_cache(question);
    default: return answer_about_plan(question, message->schema);
    }
}

static bool ask(Command *command, void *context, Error *err) {
    Question *question = context;
    question->request = translation_start(question->client, command, err);
    bool answered = answer_question(question);
    question->phase = question->request->failed_parsing ? PHASE_PARSING : PHASE_ANALYSIS;
    return answered;
}

bool method_analyze(Request *request, Error *err) {
    Question question = {.client = request->client,
                         .message = request_read(request, &wire__analyze_request__descriptor, err),
                         .arena = request->arena,
                         .answer = WIRE__ANALYZE_RESPONSE__INIT};
    if (question.message && client_run(request->client, ask, &question, &request->client->closed, err)) {
        return request_reply(request, &question.answer);
    }
    request->status = fault_status(request->arena, request->client, err, question.phase);
    return true;
}
