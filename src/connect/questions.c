/* questions.c: AnalyzePlan, which answers a question about a DataFrame without running it. */
#include "dataframe/questions.h"
#include "analyze/naming/messages.h"
#include "command/show/explain.h"
#include "connect/methods.h"
#include "connect/translate/cache_names.h"
#include "connect/translate/translate.h"
#include "session/secrets/session_secrets.h"
#include "type/schema_tree.h"

#define SPARK_VERSION "4.1.2"

typedef struct Question {
    Client *client;
    const Wire__AnalyzeRequest *message;
    Arena *arena; /* of the answer, which borrows nothing */
    Wire__AnalyzeResponse answer;
    FrameBuilder *request;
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
    if (!plan->root) {
        wire_refuse(question->request->err, "the plan to analyze has no relation");
        return NULL;
    }
    return translate_relation(question->request, plan->root);
}

static bool answer_explain(Question *question, const Frame *frame, bool is_extended) {
    Command *command = question->request->request;
    Buffer out = {.arena = command->arena};
    if (!explain_plan(command, frame_plan(command->arena, frame), is_extended, &out, question->request->err)) {
        return false;
    }
    question->answer.explain = text_message(question->arena, redact_text(command_redactor(command), buffer_str(&out)));
    return true;
}

static bool answer_input_files(Question *question, const Frame *frame) {
    StrList uris;
    if (!dataframe_input_files(question->request, frame, &uris)) {
        return false;
    }
    Wire__Texts *files = question->answer.input_files = WIRE_NEW(question->arena, texts);
    files->values = ARENA_ARRAY(question->arena, char *, uris.count);
    files->n_values = uris.count;
    for (size_t at = 0; at < uris.count; at++) {
        files->values[at] = wire_text(question->arena, uris.items[at]);
    }
    return true;
}

/* A `depth` of 0 is no limit. */
static Str schema_tree(Arena *arena, const Frame *frame, int32_t depth) {
    Buffer out = {.arena = arena};
    schema_tree_print(expr_schema(arena, relation_columns(arena, frame->relation)), depth > 0 ? depth : INT32_MAX,
                      &out);
    return buffer_str(&out);
}

static bool answer_about_plan(Question *question, const Wire__PlanQuestion *asked) {
    enum { EXPLAIN_EXTENDED = 2 };
    Arena *arena = question->arena, *scratch = question->request->arena;
    Wire__AnalyzeResponse *answer = &question->answer;
    const Frame *frame = frame_asked_about(question, asked->plan);
    if (!frame) {
        return false;
    }
    switch (question->message->kind_case) {
    case WIRE__ANALYZE_REQUEST__KIND_EXPLAIN: return answer_explain(question, frame, asked->option == EXPLAIN_EXTENDED);
    case WIRE__ANALYZE_REQUEST__KIND_INPUT_FILES: return answer_input_files(question, frame);
    case WIRE__ANALYZE_REQUEST__KIND_SCHEMA: answer->schema = type_holder(arena, wire_schema(arena, frame)); break;
    case WIRE__ANALYZE_REQUEST__KIND_TREE:
        answer->tree = text_message(arena, schema_tree(scratch, frame, asked->option));
        break;
    case WIRE__ANALYZE_REQUEST__KIND_IS_LOCAL:
        answer->is_local = wire_flag(arena, frame_plan(scratch, frame)->kind == PLAN_LOCAL);
        break;
    case WIRE__ANALYZE_REQUEST__KIND_SEMANTIC_HASH:
        answer->semantic_hash = WIRE_NEW(arena, number);
        answer->semantic_hash->has_value = true;
        answer->semantic_hash->value = (int32_t)dataframe_semantic_hash(question->request, frame);
        break;
    default: answer->is_streaming = wire_flag(arena, false); break;
    }
    return true;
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
    FrameBuilder *request = question->request;
    bool persists = message->kind_case == WIRE__ANALYZE_REQUEST__KIND_PERSIST;
    Frame *frame = translate_relation(request, persists ? message->persist->relation : message->unpersist->relation);
    if (!frame) {
        return false;
    }
    if (persists) {
        question->answer.persist = WIRE_NEW(question->arena, empty);
        Str name = translate_cache_name(request, message->persist->relation, "DataFrame");
        return dataframe_persist(request, frame, name, translate_level(request->request, message->persist->level));
    }
    if (message->kind_case == WIRE__ANALYZE_REQUEST__KIND_UNPERSIST) {
        question->answer.unpersist = WIRE_NEW(question->arena, empty);
        dataframe_unpersist(request, frame);
    } else {
        question->answer.storage_level = level_holder(question->arena, dataframe_storage_level(request, frame));
    }
    return true;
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
    FrameBuilder *request = question->request;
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
    question->request = translate_start(question->client, command, err);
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
