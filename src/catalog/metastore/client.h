/* client.h: calls to a Hive Metastore.
 *
 * The first call connects, to the first address that answers. A call that loses its connection is made once more, at
 * the next address if there is one. A call that runs out of time is never made again at the same address. So a call
 * takes at most a few timeouts for each address. */
#pragma once

#include "catalog/metastore/settings.h"
#include "catalog/metastore/thrift.h"

typedef struct Metastore Metastore;

/* Connects to nothing yet. Borrows `settings`, and is closed with `arena`. */
Metastore *metastore_open(Arena *arena, const MetastoreSettings *settings);
const MetastoreSettings *metastore_settings(const Metastore *metastore);

typedef struct MetastoreCall {
    const char *method;
    Thrift arguments;
    int missing; /* the field of the reply that says "no such object", if that is to give an absent result */
    bool once;   /* a second copy could do harm, so its answer must come from the first */
} MetastoreCall;

/* `result` may be NULL. Fails with METASTORE_REFUSED if the metastore says no, and with METASTORE_UNAVAILABLE if it
 * says nothing. In the second case a change may have been made, or may still be. */
MUST_USE bool metastore_call(Metastore *metastore, Arena *arena, MetastoreCall call, Thrift *result, Error *err);

/* METASTORE_REFUSED, for what its answer shows. Returns false. */
bool metastore_refusal(const Metastore *metastore, const char *method, Str cause, Error *err);
