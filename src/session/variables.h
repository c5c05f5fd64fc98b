/* variables.h: replacing ${name} in a statement's text, as spark-sql does before it parses.
 *
 *     ${x}, ${hivevar:x}, ${hiveconf:x}, ${spark:x}, ${sparkconf:x}   the setting x; nothing, with a warning, if unset
 *     ${env:X}                                                        the environment variable
 *     ${system:user.dir}, ${system:user.name}, ${system:user.home}    what a JVM would say
 *
 * Any other reference stays as it is. A value may hold references of its own. */
#pragma once

#include "base/options.h"

/* `*result` is `text` itself if there is nothing to replace. */
MUST_USE bool variables_substitute(Arena *arena, Options settings, const Warnings *warnings, Str text, Str *result,
                                   Error *err);
