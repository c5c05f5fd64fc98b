/* backoff.h: moved to io/http. */
#pragma once

#include "io/http/backoff.h"
