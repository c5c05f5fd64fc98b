/* source_options.c: a statement's options against the tables of its format, and against those of a table. */
#include "session/settings/source_options.h"

static FormatContext context_of(const Command *command, Options options) {
    return (FormatContext){.options = options, .semantics = command->semantics, .warnings = command->warnings};
}

bool source_options_check(const Command *command, const Format *format, Options options, OptionUse use, Error *err) {
    FormatContext context = context_of(command, options);
    return format_check_options(format, &context, use, err);
}

void source_options_check_stored(const Command *command, const Source *table, OptionUse use) {
    for (size_t at = 0; at < table->options.count; at++) {
        Error refusal;
        char message[ERROR_MESSAGE_SIZE];
        if (!format_check_option(table->format, table->options.items[at], use, &refusal)) {
            warnings_report(command->warnings, "The table %.*s.%.*s has an option that is ignored: %s",
                            STR_ARG(table->database), STR_ARG(table->table), error_message(&refusal, message));
        }
    }
}

static bool table_has(Options stored, Option option) {
    for (size_t at = 0; at < stored.count; at++) {
        if (str_equal_fold(stored.items[at].key, option.key)) {
            return str_equal(stored.items[at].value, option.value);
        }
    }
    return false;
}

/* ---- Reading a table. ---- */

static const Plan *with_options(Arena *arena, const Plan *plan, Options options) {
    Plan copy = *plan;
    if (plan->kind != PLAN_SCAN) { /* such as the padding of CHAR columns */
        copy.children = PLAN_LIST(arena, with_options(arena, plan_child(plan, 0), options));
        return plan_make(arena, copy);
    }
    Source *source = arena_copy(arena, plan_source(plan), sizeof(Source));
    for (size_t at = 0; at < options.count; at++) {
        source->options = options_with(arena, source->options, options.items[at].key, options.items[at].value);
    }
    copy.scan.source = source;
    return plan_make(arena, copy);
}

const Plan *source_options_read_table(const Command *command, const Object *object, const Plan *plan, Options options,
                                      Error *err) {
    const Table *table = object->table;
    if (table->kind == TABLE_VIEW || table->hive_serde) {
        warnings_report(command->warnings, "A reader's options have no effect on the %s %s, as in Spark.",
                        table->kind == TABLE_VIEW ? "view" : "Hive table", param_object("", object->name).value);
        return plan;
    }
    const Format *format = format_find(table->provider, err);
    if (!format) {
        return NULL;
    }
    Options added = {0};
    Options all = table->options;
    for (size_t at = 0; at < options.count; at++) {
        Option option = options.items[at];
        if (str_is_fold(option.key, "path") || table_has(table->options, option)) {
            continue;
        }
        if (options_get(table->options, arena_str(command->arena, option.key).data).data) {
            error_set(err, ERR_OPTION_OF_TABLE_REPEATED, param_str("option", option.key),
                      param_object("table", object->name));
            return NULL;
        }
        list_push(command->arena, &added, option);
        list_push(command->arena, &all, option);
    }
    if (!source_options_check(command, format, all, OPTIONS_FOR_READING, err)) {
        return NULL;
    }
    return with_options(command->arena, plan, added);
}

/* ---- Adding to a table. ---- */

bool source_options_check_unused(const Command *command, const Source *table, Options options, Error *err) {
    for (size_t at = 0; at < options.count; at++) {
        Option option = options.items[at];
        const OptionRule *rule = format_find_option(table->format, option.key);
        if (!format_check_option(table->format, option, OPTIONS_FOR_WRITING, err)) {
            return false;
        }
        if (rule && rule->treatment == OPTION_HONOURED && rule->only != OPTIONS_FOR_READING &&
            !table_has(table->options, option)) {
            warnings_report(command->warnings,
                            "The writer's option %.*s has no effect: as in Spark, the table %.*s.%.*s is written with "
                            "its own options.",
                            STR_ARG(option.key), STR_ARG(table->database), STR_ARG(table->table));
        }
    }
    return true;
}
