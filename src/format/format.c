/* The table of file formats. */
#include "format/formats.h"

static const Format *const formats[] = {&parquet_format};

/* Sources that Spark has and this engine lacks. */
static const char *const missing_formats[] = {"orc", "json", "text", "avro", "xml", "jdbc", "binaryFile", "libsvm"};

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
