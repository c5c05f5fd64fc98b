/* source.h: the old place of table/source.h. */
#pragma once

#include "table/source.h"
