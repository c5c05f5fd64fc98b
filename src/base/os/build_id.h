/* build_id.h: what tells this build of the engine from every other. */
#pragma once

#include "base/text/str.h"

/* The linker's digest of the program or shared library that holds the engine. Absent if it was linked without one. */
Str os_build_id(void);
