/* date_text.h: dates and timestamps to and from text, in the forms that casts and literals use.
 * The parsers allow blanks around the text, and store nothing when they return false. */
#pragma once

#include "value/datetime/zone.h"

/* "[+-]yyyy[-m[-d[ anything]]]". */
MUST_USE bool date_parse(Str text, int32_t *days);

/* "[+-]yyyy[-m[-d[( |T)h[:m[:s[.fraction][zone]]]]]]", or a time alone, which is taken to be today's. A zone in the
 * text overrides `zone`. */
MUST_USE bool timestamp_parse(Str text, const Zone *zone, int64_t *instant);
/* As timestamp_parse, but a zone in the text is ignored and a time alone is refused. */
MUST_USE bool timestamp_parse_local(Str text, int64_t *local);
/* Whether `text` is a timestamp that names a zone. */
bool timestamp_text_has_zone(Str text);

/* The word of "epoch", "now", "today", "yesterday" or "tomorrow", in any case; empty for any other text. A zone may
 * follow all but "now", and means nothing. */
Str date_text_special_word(Str text);

void date_format(Buffer *out, int32_t days);
/* A wall-clock time, with as much of a fraction as it needs: "2024-01-31 10:00:00.25". */
void timestamp_format(Buffer *out, int64_t local);
/* The same for an instant, on the clock of `zone`. */
void timestamp_format_in(Buffer *out, const Zone *zone, int64_t instant);
/* A part of a second, as a point and the digits that it needs. Nothing for 0. */
void date_format_fraction(Buffer *out, int64_t micros);
