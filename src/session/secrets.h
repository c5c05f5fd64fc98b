/* secrets.h: keeping passwords, tokens and keys out of what is shown to people. A secret is known by its name. */
#pragma once

#include "base/buffer.h"

bool name_is_secret(Str name);

/* SQL without the values that it gives to such names: in SET, or as an option or a property. */
Str sql_without_secrets(Arena *arena, Str text);
