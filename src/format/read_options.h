/* read_options.h: reading the values of a source's options. An option that is absent leaves its default in place. */
#pragma once

#include "base/options.h"

/* "true" or "false", in any case. */
MUST_USE bool option_flag(Options options, const char *name, bool *value, Error *err);

/* An error that gives the option, its value and `reason`. Returns false. */
bool option_refuse(Options options, const char *name, const char *reason, Error *err);
