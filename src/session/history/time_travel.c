/* time_travel.c: from AS OF to the source of one version. */
#include "session/history/time_travel.h"

#include "eval/eval.h"
#include "function/cast/cast.h"
#include "session/dry_run_notes.h"
#include "session/query.h"
#include "session/relations.h"
#include "table/pending/pending.h"
#include "value/datetime/date_text.h"
#include "vector/value_text.h"

static bool parse_version(Str text, AsOf *as_of, Error *err) {
    *as_of = (AsOf){0};
    return str_to_int64(str_trim(text), &as_of->value) ||
           error_set(err, ERR_TIME_TRAVEL_BAD_VERSION, param_str("version", text));
}

/* As in Spark, a number is no timestamp here, although it can be cast to one. */
static bool take_timestamp(const Analysis *analysis, const Vector *value, AsOf *as_of, Error *err) {
    const Type *timestamp = type_of(TYPE_TIMESTAMP);
    bool is_possible = !type_is_numeric(value->type) && cast_is_allowed(value->type, timestamp, CAST_TRY);
    const Vector *instant =
        is_possible ? cast_vector(analysis->arena, value, timestamp, CAST_TRY, analysis->semantics, err) : NULL;
    if (!instant || !vector_is_valid(instant, 0)) {
        return error_set(err, ERR_TIME_TRAVEL_BAD_TIMESTAMP, param_value("expr", value, 0, analysis->semantics.zone));
    }
    *as_of = (AsOf){.is_timestamp = true, .value = (int64_t)vector_integer_at(instant, 0)};
    return true;
}

bool time_travel_evaluate(const Analysis *analysis, const Expr *constant, bool is_timestamp, AsOf *as_of, Error *err) {
    const Expr *resolved = analyze_expression(analysis, constant, (ExprList){0}, err);
    if (resolved && !analyzer_is_constant(resolved)) {
        return error_set(err, ERR_TIME_TRAVEL_NOT_CONSTANT);
    }
    const Vector *value = resolved ? eval_constant(analysis->arena, resolved, err) : NULL;
    if (!value) {
        return false;
    }
    if (is_timestamp) {
        return take_timestamp(analysis, value, as_of, err);
    }
    Buffer text = {.arena = analysis->arena};
    value_format(&text, value, 0, TEXT_RESULT, analysis->semantics.zone);
    return parse_version(buffer_str(&text), as_of, err);
}

/* Absent if the option is. */
static Str take_option(const Command *command, Options *options, const char *setting) {
    Str key = settings_text(command->session->settings, setting), value = {0};
    Options others = {0};
    for (size_t at = 0; at < options->count; at++) {
        if (str_equal_fold(options->items[at].key, key)) {
            value = options->items[at].value;
        } else {
            list_push(command->arena, &others, options->items[at]);
        }
    }
    *options = others;
    return value;
}

bool time_travel_take_options(const Command *command, Options *options, bool *is_asked, AsOf *as_of, Error *err) {
    Str version = take_option(command, options, "spark.sql.timeTravelVersionKey");
    Str timestamp = take_option(command, options, "spark.sql.timeTravelTimestampKey");
    *is_asked = version.data || timestamp.data;
    if (version.data) {
        return timestamp.data ? error_set(err, ERR_TIME_TRAVEL_TWICE) : parse_version(version, as_of, err);
    }
    *as_of = (AsOf){.is_timestamp = true};
    return !timestamp.data || timestamp_parse(timestamp, command->semantics.zone, &as_of->value) ||
           error_set(err, ERR_TIME_TRAVEL_BAD_TIMESTAMP, param_format("expr", "'%.*s'", STR_ARG(timestamp)));
}

bool time_travel_move_options(const Command *command, Options *options, Plan *table, Error *err) {
    AsOf as_of;
    bool is_asked;
    if (!time_travel_take_options(command, options, &is_asked, &as_of, err)) {
        return false;
    }
    if (is_asked) {
        const Type *type = type_of(as_of.is_timestamp ? TYPE_TIMESTAMP : TYPE_BIGINT);
        table->relation.as_of = expr_literal(command->arena, value_integer(command->arena, type, as_of.value));
        table->relation.is_as_of_timestamp = as_of.is_timestamp;
    }
    return true;
}

const Source *time_travel_table(const Command *command, const Object *object, AsOf as_of, Semantics semantics,
                                const Table **defined, Error *err) {
    const Table *table = *defined = object->table;
    if (table->kind == TABLE_VIEW) {
        error_set(err, ERR_TIME_TRAVEL_UNSUPPORTED, param_object("relationId", object->name),
                  param_text("reason", "it is a view"));
        return NULL;
    }
    const Source *current = command_resolve_table_source(command, table, semantics, err);
    if (!current || command_is_dry_run(command)) {
        return current;
    }
    TableContext context = command_table_context(command);
    Str name = name_text(command->arena, object->name);
    PastVersion version;
    if (!history_find(&context, current->provider, table->location, name, as_of, &version, err)) {
        return NULL;
    }
    PendingChanges *hidden = pending_hide(context.catalogs);
    *defined = current->provider->history->definition(&context, table, version, err);
    pending_reveal(hidden, context.catalogs);
    const Source *source = *defined ? command_resolve_table_source(command, *defined, semantics, err) : NULL;
    if (!source) {
        return NULL;
    }
    Source *past = arena_copy(command->arena, source, sizeof(Source));
    past->past = version;
    return past;
}

/* It does not get the table's identity, by which a cache of the current rows would be found. */
const Plan *time_travel_read_table(Command *command, const Object *object, AsOf as_of, Semantics semantics,
                                   Error *err) {
    const Table *defined;
    const Source *source = time_travel_table(command, object, as_of, semantics, &defined, err);
    if (!source) {
        return NULL;
    }
    Analysis analysis = command_analysis(command);
    return analyze_read(&analysis, plan_scan(command->arena, source), table_columns(command->arena, defined), err);
}

bool time_travel_path(const Command *command, PathRequest *request, AsOf as_of, Error *err) {
    if (request->paths.count > 1) {
        return error_set(err, ERR_TIME_TRAVEL_UNSUPPORTED, param_text("relationId", "A read of several paths"),
                         param_text("reason", "each may have its own versions"));
    }
    if (!request->paths.items[0].size) {
        return error_set(err, ERR_INVALID_EMPTY_LOCATION, param_str("location", request->paths.items[0]));
    }
    const Format *format;
    const TableProvider *provider = table_provider_find(request->provider, &format, err);
    TableContext context = command_table_context(command);
    Str location;
    return provider && location_resolve(command->arena, request->paths.items[0], &location, err) &&
           (command_is_dry_run(command) ||
            history_find(&context, provider, location, location, as_of, &request->past, err));
}
