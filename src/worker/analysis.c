/* analysis.c: a job of the kind "analysis". Its attachments are the pickle and one row of the constant arguments, and
 * it gives two results: JSON of the schema and the layout, and the new pickle. */
#include "worker/analysis.h"

#include "arrow/ipc.h"
#include "base/text/json_text.h"
#include "type/type_json.h"
#include "worker/worker.h"

#include <jansson.h>

static Str describe(Arena *arena, const PythonQuestion *question, const Type *schema) {
    const PythonFunction *function = question->function;
    Buffer out = {.arena = arena};
    buffer_format(&out, "{\"kind\":\"analysis\",\"attachments\":2,\"input\":%s,\"constant\":[",
                  type_to_json(arena, schema).data);
    for (size_t at = 0; at < question->types.count; at++) {
        buffer_format(&out, "%s%s", at ? "," : "", question->values[at] ? "true" : "false");
    }
    buffer_append_text(&out, "],\"settings\":");
    python_append_settings(&out, function);
    buffer_append_text(&out, ",\"function\":");
    python_append_function(&out, function);
    buffer_append_char(&out, '}');
    return buffer_str(&out);
}

static bool send_question(Worker *worker, Arena *arena, const PythonQuestion *question, Error *err) {
    FieldList fields = {0};
    Batch row = batch_new(arena, question->types.count, 1);
    for (size_t at = 0; at < row.column_count; at++) {
        const Type *type = question->types.items[at];
        list_push(arena, &fields, (Field){.name = arena_format(arena, "_%zu", at), .type = type, .nullable = true});
        row.columns[at] = question->values[at] ? question->values[at] : vector_new_nulls(arena, type, 1);
    }
    const Type *schema = type_struct(arena, fields);
    Buffer stream = {.arena = arena};
    return arrow_write_stream(arena, schema, zone_name(question->zone), &row, &stream, err) &&
           worker_acquire(worker, arena, err) &&
           worker_send(worker, WORKER_JOB, describe(arena, question, schema), err) &&
           worker_send(worker, WORKER_ATTACHMENT, question->function->command, err) &&
           worker_send(worker, WORKER_ATTACHMENT, (Str){.data = stream.data, .size = stream.size}, err);
}

static StrList texts_in(Arena *arena, const json_t *answer, const char *key) {
    const json_t *array = json_object_get(answer, key);
    StrList texts = {0};
    for (size_t at = 0; at < json_array_size(array); at++) {
        list_push(arena, &texts, arena_str(arena, str_from(json_string_value(json_array_get(array, at)))));
    }
    return texts;
}

static bool read_answer(Arena *arena, Str text, PythonFunction *function, TableLayout *layout, Error *err) {
    json_t *answer = json_loadb(text.data, text.size, 0, NULL);
    const Type *schema = type_from_json(arena, str_from(json_string_value(json_object_get(answer, "schema"))));
    *layout = (TableLayout){.single_partition = json_is_true(json_object_get(answer, "single_partition")),
                            .partition_keys = texts_in(arena, answer, "partition_keys"),
                            .sort_keys = texts_in(arena, answer, "sort_keys"),
                            .selection = texts_in(arena, answer, "selection")};
    json_decref(answer);
    if (!schema || schema->id != TYPE_STRUCT) {
        return error_unsupported(err, "a type in the schema of the table function %.*s", STR_ARG(function->name));
    }
    function->type = type_as_read(arena, schema);
    return true;
}

bool python_analyze(Arena *arena, const PythonQuestion *question, const Cancel *cancel, TableLayout *layout,
                    Error *err) {
    Worker worker = {.socket = -1, .cancel = cancel};
    WorkerTag tag = WORKER_JOB;
    Str results[3] = {0};
    bool answered = send_question(&worker, arena, question, err);
    for (size_t at = 0; answered && tag != WORKER_END && at < COUNT_OF(results); at++) {
        answered = worker_receive(&worker, arena, &tag, &results[at], err);
    }
    if (answered && tag == WORKER_END) {
        worker_release(&worker);
    } else {
        worker_discard(&worker);
    }
    if (!answered && err->condition == ERR_PYTHON_EXCEPTION) {
        err->condition = ERR_PYTHON_ANALYSIS_FAILED;
    }
    question->function->command = results[1];
    return answered && read_answer(arena, results[0], question->function, layout, err);
}
