/* Reads the options of a Parquet source, and decides which calendar a file uses. */
#include "format/parquet/read_settings.h"

static bool option_rebase_mode(Options options, const char *name, RebaseMode *mode, Error *err) {
    static const char *const modes[] = {
        [REBASE_CORRECTED] = "CORRECTED", [REBASE_LEGACY] = "LEGACY", [REBASE_EXCEPTION] = "EXCEPTION"};
    Str value = options_get(options, name);
    for (size_t known = 0; known < COUNT_OF(modes); known++) {
        if (!value.data || str_is_fold(value, modes[known])) {
            *mode = known;
            return true;
        }
    }
    return option_refuse(options, name, "it must be CORRECTED, LEGACY or EXCEPTION", err);
}

bool read_settings_parse(const FormatContext *context, ReadSettings *settings, Error *err) {
    Options options = context->options;
    *settings = (ReadSettings){.infer_timestamp_ntz = true,
                               .verifies_checksums = semantics_is_strict(context->semantics),
                               .calendars.zone = context->semantics.zone};
    return option_flag(options, "binaryAsString", &settings->binary_as_string, err) &&
           option_flag(options, "nanosAsLong", &settings->nanos_as_long, err) &&
           option_flag(options, "inferTimestampNTZ.enabled", &settings->infer_timestamp_ntz, err) &&
           option_flag(options, "parquet.page.verify-checksum.enabled", &settings->verifies_checksums, err) &&
           option_rebase_mode(options, "datetimeRebaseMode", &settings->calendars.datetime, err) &&
           option_rebase_mode(options, "int96RebaseMode", &settings->calendars.int96, err);
}

bool calendars_of_file(const FormatContext *context, const Footer *footer, Calendars *calendars, Error *err) {
    ReadSettings settings;
    if (!read_settings_parse(context, &settings, err)) {
        return false;
    }
    *calendars = settings.calendars;
    if (footer->spark_version.data) {
        /* Spark compares its versions as text too. */
        bool old_dates = footer->has_legacy_datetime || str_compare(footer->spark_version, STR("3.0.0")) < 0;
        bool old_int96 = footer->has_legacy_int96 || str_compare(footer->spark_version, STR("3.1.0")) < 0;
        calendars->datetime = old_dates ? REBASE_LEGACY : REBASE_CORRECTED;
        calendars->int96 = old_int96 ? REBASE_LEGACY : REBASE_CORRECTED;
    }
    if (footer->spark_zone.data && (calendars->datetime == REBASE_LEGACY || calendars->int96 == REBASE_LEGACY)) {
        calendars->zone = zone_find(footer->spark_zone, err);
    }
    return calendars->zone != NULL;
}
