/* doubt.h: the old place of session/doubt.h. */
#pragma once

#include "session/doubt.h"
