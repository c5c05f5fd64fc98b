/* python.c: a client's Python functions, and the relations that hand it whole partitions or groups. */
#include "connect/translate/translate.h"

/* Those that a worker reads. */
static const char *const worker_settings[] = {
    PYTHON_BATCH_ROWS,
    "spark.sql.execution.pandas.convertToArrowArraySafely",
    "spark.sql.execution.pyspark.binaryAsBytes",
    "spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName",
};

PythonFunction translate_function(FrameBuilder *builder, const Wire__UserFunction *message) {
    Arena *arena = builder->arena;
    const Wire__PythonFunction *python = message->python;
    PythonFunction function = {
        .name = wire_str(arena, message->name), .deterministic = message->deterministic, .type = type_of(TYPE_NULL)};
    if (!python) {
        frame_builder_unsupported(builder, "functions written in Java or Scala");
        return function;
    }
    function.eval_type = (uint32_t)python->eval_type;
    bool awaits_analysis = !python->type && python_function_shape(&function) == PYTHON_TABLE;
    function.type = awaits_analysis ? function.type : type_as_read(arena, translate_type(builder, python->type));
    function.command = wire_bytes(python->command);
    function.settings = options_with(arena, function.settings, STR("python"), str_from(python->python_version));
    function.settings = options_with(arena, function.settings, STR("artifacts"), translate_client(builder)->folder);
    for (size_t at = 0; at < COUNT_OF(worker_settings); at++) {
        Str value = settings_text(builder->command.session->settings, worker_settings[at]);
        function.settings = value.data ? options_with(arena, function.settings, str_from(worker_settings[at]), value)
                                       : function.settings;
    }
    PythonShape shape = python_function_shape(&function);
    if (shape == PYTHON_UNKNOWN) {
        frame_builder_unsupported(
            builder, arena_format(arena, "Python functions of evaluation type %d", python->eval_type).data);
    } else if (shape >= PYTHON_TABLE && function.type->id != TYPE_STRUCT && !awaits_analysis) {
        frame_builder_invalid(builder, "this Python function must return a struct");
    }
    return function;
}

const Expr *translate_python_call(FrameBuilder *builder, const Wire__UserFunction *message) {
    PythonFunction function = translate_function(builder, message);
    return python_function_call(builder->arena, &function,
                                translate_expressions(builder, message->arguments, message->n_arguments));
}

bool translate_map_partitions(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__MapPartitions *map = message->map_partitions;
    return translate_input(builder, map->input) &&
           dataframe_map_partitions(builder, translate_function(builder, map->function));
}

bool translate_group_map(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__GroupMap *map = message->group_map;
    if (!translate_input(builder, map->input)) {
        return false;
    }
    ExprList keys = translate_expressions(builder, map->keys, map->n_keys);
    return dataframe_map_groups(builder, keys, translate_function(builder, map->function));
}

static bool read_side(FrameBuilder *builder, const Wire__CogroupMap *map, bool is_right, GroupedRows *side) {
    Frame *frame = translate_relation(builder, is_right ? map->right : map->left);
    if (!frame) {
        return false;
    }
    side->rows = dataframe_begin_cogroup_side(builder, frame, is_right);
    side->keys = is_right ? translate_expressions(builder, map->right_keys, map->n_right_keys)
                          : translate_expressions(builder, map->left_keys, map->n_left_keys);
    return true;
}

bool translate_cogroup_map(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__CogroupMap *map = message->cogroup_map;
    GroupedRows left, right;
    return read_side(builder, map, false, &left) && read_side(builder, map, true, &right) &&
           dataframe_map_cogroups(builder, left, right, translate_function(builder, map->function));
}

bool translate_user_table_function(FrameBuilder *builder, const Wire__Relation *message) {
    const Expr *call = translate_python_call(builder, message->user_table_function);
    Plan table = {.kind = PLAN_TABLE_FUNCTION,
                  .table_function.name = STR("inline"),
                  .table_function.arguments = EXPR_LIST(builder->arena, call)};
    return frame_builder_analyze(builder, plan_make(builder->arena, table));
}
