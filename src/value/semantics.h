/* semantics.h: the settings that change what a value means. Each call, cast and source keeps its own copy, because a
 * view keeps the settings that it was made under. */
#pragma once

#include "type/type.h"
#include "value/datetime/zone.h"

typedef enum CompatibilityFlag {
#define COMPATIBILITY_FLAG(symbol, setting, value) WITH_##symbol,
#include "value/compatibility_flags.def"
#undef COMPATIBILITY_FLAG
    COMPATIBILITY_FLAG_COUNT
} CompatibilityFlag;

_Static_assert(COMPATIBILITY_FLAG_COUNT <= 64, "each needs a bit of Semantics.flags");

typedef struct Semantics {
    bool ansi;           /* spark.sql.ansi.enabled */
    bool case_sensitive; /* spark.sql.caseSensitive */
    uint64_t flags;      /* a bit for each CompatibilityFlag that is on */
    const Zone *zone;    /* spark.sql.session.timeZone; never NULL */
} Semantics;

static inline bool semantics_has(Semantics semantics, CompatibilityFlag flag) { return semantics.flags >> flag & 1; }

/* spark.firesteel.strict: whether to stop where Spark would silently destroy data or give wrong rows. */
static inline bool semantics_is_strict(Semantics semantics) { return !semantics_has(semantics, WITH_UNSAFE_AS_SPARK); }

static inline bool semantics_same_name(Semantics semantics, Str a, Str b) {
    return semantics.case_sensitive ? str_equal(a, b) : str_equal_fold(a, b);
}

/* What the plain word TIMESTAMP stands for. */
static inline TypeId semantics_timestamp(Semantics semantics) {
    return semantics_has(semantics, WITH_TIMESTAMP_IS_NTZ) ? TYPE_TIMESTAMP_NTZ : TYPE_TIMESTAMP;
}

bool semantics_equal(Semantics a, Semantics b);
void semantics_encode(Semantics semantics, Buffer *out);
Semantics semantics_decode(ByteReader *in, Arena *arena);
