/* definition_json.h: the stored form of properties and of a table's definition. */
#pragma once

#include "catalog/catalog.h"

Str options_to_json(Arena *arena, Options options);
MUST_USE bool options_from_json(Arena *arena, Str json, Options *options);

/* Everything but the name, kind, id, time and location. */
Str definition_to_json(Arena *arena, const Table *table);
MUST_USE bool definition_from_json(Arena *arena, Str json, Table *table);

Str storage_to_json(Arena *arena, const PartitionStorage *storage);
/* An absent `json` gives NULL. */
MUST_USE bool storage_from_json(Arena *arena, Str json, const PartitionStorage **storage);
