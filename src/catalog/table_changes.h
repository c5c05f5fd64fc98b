/* table_changes.h: what dropping a database needs of its tables. Private to src/catalog. */
#pragma once

#include "catalog/catalog.h"

/* As catalog_drop_table, but the table's folder may hold others of its database. The first only checks. */
MUST_USE bool table_check_droppable_with_database(Catalog *catalog, Arena *scratch, const Table *table, Error *err);
MUST_USE bool table_drop_with_database(Catalog *catalog, Arena *scratch, const Table *table, Error *err);
