/* store.h: the SQLite file behind a catalog. Private to src/catalog.
 *
 * Reading a warehouse that has no catalog finds no rows and makes no file. A table's lock is always taken before a
 * transaction, never inside one. */
#pragma once

#include "catalog/catalog.h"

typedef struct StoreQuery {
    const char *sql; /* a literal */
    StrList parameters;
} StoreQuery;

#define STORE_QUERY(sql, ...)                                                                                          \
    ((StoreQuery){sql, {(Str[]){{0}, __VA_ARGS__} + 1, sizeof((Str[]){{0}, __VA_ARGS__}) / sizeof(Str) - 1}})

/* Gives the cells as text, row by row. An absent Str stands for NULL, among the parameters too. */
MUST_USE bool store_select(Catalog *catalog, Arena *arena, StoreQuery query, StrList *cells, Error *err);

/* Makes the file if there is none. Transactions nest, and only the outermost counts. */
MUST_USE bool store_begin(Catalog *catalog, Error *err);
MUST_USE bool store_change(Catalog *catalog, StoreQuery query, Error *err);
/* Commits if `ok`, else rolls back. Returns whether it committed. */
MUST_USE bool store_end(Catalog *catalog, bool ok, Error *err);
/* Lasts until the transaction ends. */
Arena *store_scratch(Catalog *catalog);

/* The last commit to each folder that changed this catalog. */
MUST_USE bool store_record_commit(Catalog *catalog, Str root, Str id, Error *err);
MUST_USE bool store_has_commit(Catalog *catalog, Arena *arena, Str id, bool *found, Error *err);

/* A location inside the warehouse is stored relative to it, so that the warehouse can be moved as a whole. */
Str store_pack_location(const Catalog *catalog, Str location);
Str store_unpack_location(const Catalog *catalog, Arena *arena, Str stored);

/* The catalog holds what it should not. Returns false. */
bool store_corrupt(const Catalog *catalog, const char *cause, Error *err);

bool store_is_detached(const Catalog *catalog);
/* For a detached catalog: the folders that its changes would have removed or moved. */
void store_vacate(Catalog *catalog, Str location);
bool store_is_vacated(const Catalog *catalog, Str location);
