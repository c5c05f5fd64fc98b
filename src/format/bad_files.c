/* bad_files.c: which failures mean that a file is damaged or gone. */
#include "format/bad_files.h"

#include "base/warning_log.h"

#define IGNORE_CORRUPT "ignoreCorruptFiles"
#define IGNORE_MISSING "ignoreMissingFiles"

/* The option that covers a failure, or NULL. */
static const char *option_for(const FormatContext *context, const Error *cause) {
    switch (cause->condition) {
    case ERR_FILE_NOT_EXIST: return IGNORE_MISSING;
    case ERR_FAILED_READ_FILE:
    case ERR_CORRUPT_COMPRESSED_DATA:
    case ERR_PARQUET_CHECKSUM_MISMATCH: return IGNORE_CORRUPT;
    /* Spark also drops a sound file whose columns have other types than the table's. */
    case ERR_PARQUET_COLUMN_DATA_TYPE_MISMATCH:
    case ERR_ORC_TYPE_MISMATCH: return semantics_is_strict(context->semantics) ? NULL : IGNORE_CORRUPT;
    default: return NULL;
    }
}

bool bad_file_is_ignored(const FormatContext *context, const Error *cause) {
    const char *option = option_for(context, cause);
    return option && str_is_fold(options_get(context->options, option), "true");
}

bool bad_file_is_skipped(const FormatContext *context, Str path, const Error *cause) {
    if (!bad_file_is_ignored(context, cause)) {
        return false;
    }
    Occurrences skipped = {.file = path, .topic = STR("skipped file"), .position = 1, .count = 1};
    char message[ERROR_MESSAGE_SIZE];
    if (warnings_count(context->warnings, &skipped)) {
        warnings_example(context->warnings, &skipped, "The unreadable part of %.*s is skipped, because of %s: %s",
                         STR_ARG(path), option_for(context, cause), error_message(cause, message));
    }
    return true;
}

Options bad_files_never_ignored(Arena *arena, Options options) {
    options = options_with(arena, options, STR(IGNORE_CORRUPT), STR("false"));
    return options_with(arena, options, STR(IGNORE_MISSING), STR("false"));
}
