/* secrets.h: keeping passwords, tokens and keys out of what is shown to people. A secret is known by its name. */
#pragma once

#include "base/buffer.h"
#include "base/options.h"

bool name_is_secret(Str name);
/* The value of a setting or a property as statements show it. */
static inline Str redacted(Option option) {
    return name_is_secret(option.key) ? STR("*********(redacted)") : option.value;
}

/* Without the user and password of any URL in it. */
Str text_without_logins(Arena *arena, Str text);
/* SQL without those, and without the values that it gives to such names: in SET, or as an option or a property. */
Str sql_without_secrets(Arena *arena, Str text);
