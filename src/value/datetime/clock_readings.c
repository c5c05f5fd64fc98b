/* clock_readings.c: the count of one process. */
#include "value/datetime/clock_readings.h"

static _Atomic uint64_t count;

void clock_readings_add(void) { count++; }

uint64_t clock_readings_count(void) { return count; }
