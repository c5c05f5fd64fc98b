/* staging.h: what the provider keeps for each write of a transaction. */
#pragma once

#include "table/hive/commit/commit.h"

/* TableWrite.state. */
typedef struct HiveWrite {
    Commit *commit;
    StagedWrite staged;
} HiveWrite;
