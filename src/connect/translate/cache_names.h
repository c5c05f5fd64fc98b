/* cache_names.h: the name under which people see the cache or the checkpoint of a DataFrame.
 *
 * Firesteel's own client sends the variable that holds it, and the file and line of the call. A stock client sends
 * neither, but says where each operation on a column was written, so the last of those stands in. */
#pragma once

#include "connect/translate/translate.h"

/* `kind`, such as "DataFrame", is the name if nothing better is known. The result lives in the builder's arena. */
Str translate_cache_name(FrameBuilder *builder, const Wire__Relation *message, const char *kind);
