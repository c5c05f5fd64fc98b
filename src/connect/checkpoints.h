/* checkpoints.h: superseded by dataframe/checkpoints.h. */
#pragma once

#include "connect/state.h"
#include "dataframe/checkpoints.h"

#define checkpoints_pin(client, plan) checkpoints_pin(&connect_state(client)->frames, plan)
#define checkpoint_find(client, name) checkpoint_find(&connect_state(client)->frames, name)
