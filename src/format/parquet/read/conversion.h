/* conversion.h: from a leaf's stored values to those of the type that a query asks for, where Spark allows it.
 * That covers the type that the schema implies, and its widenings: int to bigint or double, a larger decimal, and so
 * on. */
#pragma once

#include "format/parquet/read/settings.h"

typedef struct Conversion Conversion;

/* `stored` holds PLAIN values at any alignment, or for a BYTE_ARRAY a StringView of each. */
typedef void LoadValues(const Conversion *conversion, const char *stored, Selection picks, void *out);

struct Conversion {
    const Type *type;
    size_t stored_width; /* 0 for a BYTE_ARRAY */
    LoadValues *load;
    /* What happens after loading. */
    Int128 factor;
    RebaseMode rebase;
    const Zone *rebase_zone;
    bool is_date; /* the loaded values are days */

    bool checks_range; /* a stored integer may not fit the type */
    bool is_unsigned;

    bool is_copy;     /* the results are the stored bytes, or for a BYTE_ARRAY the views, themselves */
    bool keeps_order; /* bounds in the leaf's own order bound the results */
};

/* False if Spark cannot read such a leaf as `type`. Spark also reads a decimal's digits as an integer, and wraps an
 * integer that is too large. With `is_strict` the first is false too, and conversion_apply fails on the second. */
MUST_USE bool conversion_find(const LeafType *leaf, const Type *type, const Calendars *calendars, bool is_strict,
                              Conversion *conversion);

/* Converts the values at `picks`. Strings borrow from `stored`. The error does not name the file. */
MUST_USE bool conversion_apply(const Conversion *conversion, const void *stored, Selection picks, void *out,
                               Error *err);

/* Whether conversion_apply fails for some stored value. */
bool conversion_may_fail(const Conversion *conversion);
/* Whether conversion_apply would cut the nanoseconds from one of those values. */
bool conversion_cuts_nanoseconds(const Conversion *conversion, const void *stored, Selection picks);

/* Copies the values at `picks`, of 1, 2, 4, 8 or 16 bytes each. */
void conversion_gather_values(const void *values, size_t width, Selection picks, void *out);
