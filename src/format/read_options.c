/* The values of a source's options. */
#include "format/read_options.h"

bool option_refuse(Options options, const char *name, const char *reason, Error *err) {
    return error_set(err, ERR_INVALID_READ_OPTION, param_text("name", name),
                     param_str("value", options_get(options, name)), param_text("reason", reason));
}

bool option_flag(Options options, const char *name, bool *value, Error *err) {
    Str text = options_get(options, name);
    if (!text.data) {
        return true;
    }
    *value = str_is_fold(text, "true");
    return *value || str_is_fold(text, "false") || option_refuse(options, name, "it must be true or false", err);
}
