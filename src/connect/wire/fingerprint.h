/* fingerprint.h: a hash of all that a relation holds, its inputs included. */
#pragma once

#include "base/memory/node_map.h"
#include "connect/wire/wire.h"

/* It is never 0. `known` remembers those of the relations within it, so that a chain is read once and not once for each
 * of its steps. They must not change afterwards. */
uint64_t wire_fingerprint(NodeMap *known, const Wire__Relation *relation);
