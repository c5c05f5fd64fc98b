/* The table of file formats. */
#include "format/formats.h"

static const Format *const formats[] = {
    &avro_format, &csv_format, &hive_avro_format, &hive_delimited_format, &hive_json_format, &hive_open_csv_format,
    &json_format, &orc_format, &parquet_format,   &text_format,           &xml_format,       &binary_file_format,
};

/* Sources that Spark has and this engine lacks. */
static const char *const missing_formats[] = {"jdbc", "libsvm"};

const Format *format_find(Str name, Error *err) {
    for (size_t known = 0; known < COUNT_OF(formats); known++) {
        if (str_is_fold(name, formats[known]->name)) {
            return formats[known];
        }
    }
    for (size_t missing = 0; missing < COUNT_OF(missing_formats); missing++) {
        if (str_is_fold(name, missing_formats[missing])) {
            error_unsupported(err, "the format %s", missing_formats[missing]);
            return NULL;
        }
    }
    error_set(err, ERR_DATA_SOURCE_NOT_FOUND, param_str("provider", name));
    return NULL;
}

static bool holds_every_part(const Format *format, const Type *type) {
    bool holds = format->holds_type(type);
    for (size_t at = 0; holds && at < type->fields.count; at++) {
        holds = holds_every_part(format, type_child(type, at));
    }
    return holds;
}

bool format_check_types(const Format *format, const Type *schema, Error *err) {
    for (size_t at = 0; format->holds_type && at < schema->fields.count; at++) {
        const Field *column = &schema->fields.items[at];
        if (!holds_every_part(format, column->type)) {
            return error_set(err, ERR_UNSUPPORTED_TYPE_FOR_FORMAT, param_id("columnName", column->name),
                             param_type("columnType", column->type), param_text("format", format->name));
        }
    }
    return true;
}
