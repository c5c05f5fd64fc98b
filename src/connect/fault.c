/* fault.c: a client picks its exception by the name of a JVM class, which comes from the condition or the SQLSTATE. */
#include "connect/fault.h"

#include "base/text/json_text.h"
#include "connect/methods.h"
#include "value/utf8.h"
#include "worker/tracebacks.h"

#include <inttypes.h>

/* Of the message, and of the parameters. gRPC refuses trailers of more than 8 KiB, and both are sent encoded. */
enum { MAX_INLINE_SIZE = 900 };

#define ANALYSIS "org.apache.spark.sql.AnalysisException"
#define PARSE "org.apache.spark.sql.catalyst.parser.ParseException"
#define GENERAL "org.apache.spark.SparkException"
#define DATE_TIME "java.time.DateTimeException"
#define ARITHMETIC "java.lang.ArithmeticException"
#define ILLEGAL_ARGUMENT "java.lang.IllegalArgumentException"
#define RUNTIME "org.apache.spark.SparkRuntimeException"
#define UNSUPPORTED "java.lang.UnsupportedOperationException"

/* The first row whose text begins the condition's name or its SQLSTATE. */
static const struct {
    const char *prefix;
    const char *class;
} classes[] = {
    {.prefix = "PYTHON_EXCEPTION", .class = "org.apache.spark.api.python.PythonException"},
    {.prefix = "INVALID_PLAN_INPUT", .class = "org.apache.spark.sql.connect.common.InvalidPlanInput"},
    {.prefix = "SQL_CONF_NOT_FOUND", .class = "org.apache.spark.SparkNoSuchElementException"},
    {.prefix = "NOT_IMPLEMENTED", .class = UNSUPPORTED},
    {.prefix = "UNSUPPORTED_ARROWTYPE", .class = UNSUPPORTED},
    {.prefix = "UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN", .class = UNSUPPORTED},
    {.prefix = "INVALID_CONF_VALUE", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_ARRAY_INDEX", .class = "java.lang.ArrayIndexOutOfBoundsException"},
    {.prefix = "INVALID_BITMAP_POSITION", .class = "java.lang.ArrayIndexOutOfBoundsException"},
    {.prefix = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INCONSISTENT_BEHAVIOR", .class = "org.apache.spark.SparkUpgradeException"},
    {.prefix = "PARSE_", .class = PARSE},
    {.prefix = "INVALID_SQL_SYNTAX", .class = PARSE},
    {.prefix = "FAILED_READ_FILE", .class = GENERAL},
    {.prefix = "MALFORMED_RECORD", .class = GENERAL},
    {.prefix = "PYTHON_WORKER", .class = GENERAL},
    {.prefix = "TABLE_VALUED_FUNCTION", .class = ANALYSIS},
    {.prefix = "AVRO_INCOMPATIBLE_READ_TYPE", .class = ANALYSIS},
    {.prefix = "CANNOT_PARSE_INTERVAL", .class = ANALYSIS},
    {.prefix = "GROUPING_SIZE_LIMIT_EXCEEDED", .class = ANALYSIS},
    {.prefix = "INCOMPATIBLE_VIEW_SCHEMA_CHANGE", .class = ANALYSIS},
    {.prefix = "INVALID_BUCKET_COUNT", .class = ANALYSIS},
    {.prefix = "INVALID_FORMAT.ESC_", .class = ANALYSIS},
    {.prefix = "INVALID_PARAMETER_VALUE.BINARY_FORMAT", .class = ANALYSIS},
    {.prefix = "INVALID_PARAMETER_VALUE.NULL", .class = ANALYSIS},
    {.prefix = "INVALID_PARAMETER_VALUE.ZERO_INDEX", .class = ANALYSIS},
    {.prefix = "NULL_QUERY_STRING", .class = ANALYSIS},
    {.prefix = "SECOND_FUNCTION_ARGUMENT", .class = ANALYSIS},
    {.prefix = "VIEW_EXCEED_MAX_NESTED_DEPTH", .class = ANALYSIS},
    {.prefix = "ARROW_TYPE_MISMATCH", .class = GENERAL},
    {.prefix = "CANNOT_MERGE_", .class = GENERAL},
    {.prefix = "COMPARATOR_RETURNS_NULL", .class = GENERAL},
    {.prefix = "DATA_SOURCE_NOT_FOUND", .class = GENERAL},
    {.prefix = "COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER", .class = RUNTIME},
    {.prefix = "CONFLICTING_PARTITION_COLUMN_NAMES", .class = RUNTIME},
    {.prefix = "EXCEED_LIMIT_LENGTH", .class = RUNTIME},
    {.prefix = "INVALID_DATETIME_PATTERN.WITH_SUGGESTION", .class = RUNTIME},
    {.prefix = "INVALID_INDEX_OF_ZERO", .class = RUNTIME},
    {.prefix = "INVALID_PARAMETER_VALUE.AES_", .class = RUNTIME},
    {.prefix = "INVALID_PARAMETER_VALUE.LENGTH", .class = RUNTIME},
    {.prefix = "INVALID_PARAMETER_VALUE.PATTERN", .class = RUNTIME},
    {.prefix = "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", .class = RUNTIME},
    {.prefix = "INVALID_PARAMETER_VALUE.START", .class = RUNTIME},
    {.prefix = "INVALID_PARTITION_VALUE", .class = RUNTIME},
    {.prefix = "LOCATION_ALREADY_EXISTS", .class = RUNTIME},
    {.prefix = "UNSUPPORTED_FEATURE.AES_MODE", .class = RUNTIME},
    {.prefix = "CANNOT_DECODE_URL", .class = ILLEGAL_ARGUMENT},
    {.prefix = "CODEC_NOT_AVAILABLE", .class = ILLEGAL_ARGUMENT},
    {.prefix = "COLLECTION_SIZE_LIMIT_EXCEEDED", .class = ILLEGAL_ARGUMENT},
    {.prefix = "CONVERSION_INVALID_INPUT", .class = ILLEGAL_ARGUMENT},
    {.prefix = "ILLEGAL_DAY_OF_WEEK", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_DATETIME_PATTERN", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_EMPTY_LOCATION", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_FORMAT.MISMATCH_INPUT", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_FORMAT.SPECIFIER", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_INTERVAL_", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_PARAMETER_VALUE", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_URL", .class = ILLEGAL_ARGUMENT},
    {.prefix = "INVALID_UTF8_STRING", .class = ILLEGAL_ARGUMENT},
    {.prefix = "NEGATIVE_VALUES_IN_FREQUENCY", .class = ILLEGAL_ARGUMENT},
    {.prefix = "UNRECOGNIZED_STATISTIC", .class = ILLEGAL_ARGUMENT},
    {.prefix = "_LEGACY_ERROR_TEMP_3238", .class = ILLEGAL_ARGUMENT},
    {.prefix = "_LEGACY_ERROR_TEMP_3242", .class = ILLEGAL_ARGUMENT},
    {.prefix = "_LEGACY_ERROR_TEMP_3243", .class = ILLEGAL_ARGUMENT},
    {.prefix = "DATETIME_FIELD_OUT_OF_BOUNDS", .class = DATE_TIME},
    {.prefix = "INVALID_FRACTION_OF_SECOND", .class = DATE_TIME},
    {.prefix = "INVALID_TIMEZONE", .class = DATE_TIME},
    {.prefix = "22012", .class = ARITHMETIC},
    {.prefix = "22003", .class = ARITHMETIC},
    {.prefix = "22015", .class = ARITHMETIC},
    {.prefix = "22007", .class = DATE_TIME},
    {.prefix = "22008", .class = ARITHMETIC},
    {.prefix = "HY", .class = GENERAL},
    {.prefix = "5", .class = GENERAL},
    {.prefix = "XX", .class = GENERAL},
};

/* Text that cannot be cast has the class of the parser for the target type. */
static const char *class_of_bad_cast(const Error *err) {
    for (const ErrorParam *param = err->params; param < err->params + err->param_count; param++) {
        if (strcmp(param->name, "targetType") != 0) {
            continue;
        }
        if (strstr(param->value, "DATE") || strstr(param->value, "TIMESTAMP")) {
            return DATE_TIME;
        }
        if (strstr(param->value, "BOOLEAN")) {
            return RUNTIME;
        }
    }
    return "java.lang.NumberFormatException";
}

static const char *class_of(const Error *err, Phase phase) {
    Str name = str_from(error_condition_name(err)), state = str_from(error_sqlstate(err));
    if (phase == PHASE_PARSING && err->condition != ERR_NOT_IMPLEMENTED && !str_is(name, "UNBOUND_SQL_PARAMETER")) {
        return PARSE;
    }
    if (str_is(name, "CAST_INVALID_INPUT")) {
        return class_of_bad_cast(err);
    }
    for (size_t at = 0; at < COUNT_OF(classes); at++) {
        if (str_starts_with(name, str_from(classes[at].prefix)) ||
            str_starts_with(state, str_from(classes[at].prefix))) {
            return classes[at].class;
        }
    }
    bool of_values = str_starts_with(state, STR("22")) || str_starts_with(state, STR("P0")) || str_is(state, "21000") ||
                     str_is(state, "23505");
    return phase == PHASE_RUNNING || of_values ? RUNTIME : ANALYSIS;
}

/* Protocol Buffers' strings must be UTF-8, and these end at a NUL. */
static Str valid_text(Arena *arena, Str text) {
    Buffer valid = {.arena = arena};
    utf8_append_valid(&valid, text);
    return str_from(buffer_str(&valid).data);
}

static Wire__ErrorDetails *describe(Arena *arena, const Error *err, Phase phase) {
    char sentence[ERROR_MESSAGE_SIZE];
    Str traceback = traceback_of(arena, err);
    WirePairs parameters = {0};
    for (const ErrorParam *param = err->params; param < err->params + err->param_count; param++) {
        wire_add_pair(arena, &parameters, str_from(param->name), valid_text(arena, str_from(param->value)));
    }
    Wire__ErrorDetails *details = WIRE_NEW(arena, error_details);
    details->classes = arena_copy(arena, &(const char *){class_of(err, phase)}, sizeof(char *));
    details->n_classes = 1;
    details->message =
        (char *)valid_text(arena, traceback.data ? traceback : str_from(error_message(err, sentence))).data;
    details->throwable = WIRE_NEW(arena, throwable);
    details->throwable->condition = (char *)error_condition_name(err);
    details->throwable->sqlstate = (char *)error_sqlstate(err);
    details->throwable->parameters = parameters.items;
    details->throwable->n_parameters = parameters.count;
    return details;
}

static Str parameters_json(Arena *arena, const Wire__Throwable *throwable) {
    Buffer json = {.arena = arena};
    buffer_append_char(&json, '{');
    for (size_t at = 0; at < throwable->n_parameters; at++) {
        buffer_format(&json, "%s\"%s\":", at ? "," : "", throwable->parameters[at]->key);
        json_append_string(&json, str_from(throwable->parameters[at]->value));
    }
    buffer_append_char(&json, '}');
    return buffer_str(&json);
}

/* Returns the id by which the client can fetch it. */
static uint64_t keep_for_fetching(Client *client, const Error *err, Phase phase) {
    Error ignored;
    Arena *arena = arena_create(client->clients->engine->budget, &ignored);
    ConnectState *state = connect_state(client);
    pthread_mutex_lock(&client->clients->lock);
    arena_free(state->fault_arena);
    state->fault_arena = arena;
    state->fault = arena ? describe(arena, err, phase) : NULL;
    uint64_t id = ++state->fault_count;
    pthread_mutex_unlock(&client->clients->lock);
    return id;
}

/* The start of a long sentence, or the end of a long traceback. */
static Str shortened(Arena *arena, Str text, bool keeps_end) {
    if (text.size <= MAX_INLINE_SIZE) {
        return text;
    }
    return valid_text(arena, keeps_end ? arena_format(arena, "...%s", text.data + text.size - MAX_INLINE_SIZE)
                                       : arena_format(arena, "%.*s...", MAX_INLINE_SIZE, text.data));
}

GrpcStatus fault_status(Arena *arena, Client *client, const Error *err, Phase phase) {
    const Wire__ErrorDetails *details = describe(arena, err, phase);
    Str whole = str_from(details->message), parameters = parameters_json(arena, details->throwable);
    Str message = shortened(arena, whole, err->condition == ERR_PYTHON_EXCEPTION);
    WirePairs metadata = {0};
    wire_add_pair(arena, &metadata, STR("classes"), arena_format(arena, "[\"%s\"]", details->classes[0]));
    wire_add_pair(arena, &metadata, STR("errorClass"), str_from(details->throwable->condition));
    wire_add_pair(arena, &metadata, STR("sqlState"), str_from(details->throwable->sqlstate));
    if (parameters.size <= MAX_INLINE_SIZE) {
        wire_add_pair(arena, &metadata, STR("messageParameters"), parameters);
    }
    if (client && MAX(whole.size, parameters.size) > MAX_INLINE_SIZE) {
        wire_add_pair(arena, &metadata, STR("errorId"),
                      arena_format(arena, "%" PRIu64, keep_for_fetching(client, err, phase)));
    }
    Wire__ErrorInfo info = {.base = PROTOBUF_C_MESSAGE_INIT(&wire__error_info__descriptor),
                            .reason = details->classes[0],
                            .domain = "org.apache.spark",
                            .n_metadata = metadata.count,
                            .metadata = metadata.items};
    Wire__Any *any = WIRE_NEW(arena, any);
    any->type_url = "type.googleapis.com/google.rpc.ErrorInfo";
    any->has_value = true;
    any->value = wire_binary(wire_write(arena, &info));
    Wire__Status status = {.base = PROTOBUF_C_MESSAGE_INIT(&wire__status__descriptor),
                           .code = GRPC_INTERNAL,
                           .message = (char *)message.data,
                           .n_details = 1,
                           .details = &any};
    return (GrpcStatus){.code = GRPC_INTERNAL, .message = message, .details = wire_write(arena, &status)};
}

bool method_error_details(Request *request, Error *err) {
    const Wire__ErrorDetailsRequest *message = request_read(request, &wire__error_details_request__descriptor, err);
    Client *client = request->client;
    ConnectState *state = connect_state(client);
    if (!message) {
        return false;
    }
    pthread_mutex_lock(&client->clients->lock);
    bool kept = state->fault && str_is(arena_format(request->arena, "%" PRIu64, state->fault_count), message->error_id);
    Wire__ErrorDetailsResponse response = {.base = PROTOBUF_C_MESSAGE_INIT(&wire__error_details_response__descriptor),
                                           .has_root = kept,
                                           .n_errors = kept,
                                           .errors = &state->fault};
    RESPONSE_SIGN(&response, client);
    Str bytes = wire_write(request->arena, &response);
    pthread_mutex_unlock(&client->clients->lock);
    grpc_send(request->grpc->call, bytes);
    return true;
}
