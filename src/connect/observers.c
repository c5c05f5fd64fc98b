/* observers.c: a response for each observer, with its metrics as literals. */
#include "connect/observers.h"

#include "connect/translate/translate.h"
#include "dataframe/observers.h"

typedef struct MetricsResponder {
    ServerOperation *operation;
    Arena *arena;
} MetricsResponder;

static bool respond(void *context, const Observer *observer, const Batch *row, Error *err) {
    const MetricsResponder *responder = context;
    Arena *arena = responder->arena;
    Wire__Observation *observation = WIRE_NEW(arena, observation);
    observation->name = wire_text(arena, observer->name);
    observation->plan_id = observer->plan_id;
    observation->n_keys = observation->n_values = row->column_count;
    observation->keys = ARENA_ARRAY(arena, char *, row->column_count);
    observation->values = ARENA_ARRAY(arena, Wire__Literal *, row->column_count);
    for (size_t at = 0; at < row->column_count; at++) {
        observation->keys[at] = wire_text(arena, observer->metrics->output.items[at]->name);
        observation->values[at] = wire_literal(arena, row->columns[at], 0);
        if (!observation->values[at]) {
            return error_unsupported(err, "an observed metric of type %s",
                                     type_sql(arena, row->columns[at]->type).data);
        }
    }
    Wire__ExecuteResponse *response = WIRE_NEW(arena, execute_response);
    response->observations = &observation;
    response->n_observations = 1;
    return operation_respond(responder->operation, response, err);
}

bool observers_respond(ServerOperation *operation, FrameBuilder *request, const Frame *frame) {
    MetricsResponder responder = {.operation = operation, .arena = request->arena};
    return observers_report(request, frame, respond, &responder);
}
