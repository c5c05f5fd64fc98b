/* radix.h: bytes as hexadecimal text. */
#pragma once

#include "base/text/buffer.h"

/* Two characters for each byte. `ten` is the digit after 9: 'a' or 'A'. */
void radix_spell_hex(const void *bytes, size_t size, char ten, char *text);
/* In upper case. */
void radix_write_hex(Str bytes, Buffer *out);
/* An odd digit at the start stands alone. False if some character is no digit. */
MUST_USE bool radix_read_hex(Str text, Buffer *out);
