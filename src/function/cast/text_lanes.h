/* text_lanes.h: the lanes of the casts to and from strings (lane_kernel.h). Each chooses its own level. */
#pragma once

#include "function/lanes/lane_kernel.h"

/* To a number, a boolean, a date or a timestamp. The forms that it reads mean the same in every mode. */
LaneFunction cast_read_texts;

/* From an integer, a decimal or a double, if its text has up to 16 characters and no exponent. False where the batch
 * starts with one that is longer. */
LaneFunction cast_write_numbers;
/* From a date or a timestamp. */
LaneFunction cast_write_times;
