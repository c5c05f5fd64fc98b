/* totals.h: a scan that gives partial counts, minimums and maximums, for an aggregate to finish.
 *
 * Each split ends in one row with its counts, and with the extremes that its statistics vouch for. Where an extreme
 * must be read, the split's values come before that row as they are, beside NULLs for the other totals. */
#pragma once

#include "exec/scan/scan_plan.h"
#include "exec/scan/statistics_decide.h"

typedef struct ScanTotals ScanTotals;

ScanTotals *scan_totals_new(Operator *self, const ScanParameters *parameters);

/* Begins a split. With `is_whole`, all of its rows count. Returns what takes those that do, or NULL if none need be
 * read. */
Consumer *scan_totals_begin(ScanTotals *totals, StatisticsSource statistics, bool is_whole, Consumer *out);
/* Whether the split's rows need not have the true values of the scan's column at this position. */
bool scan_totals_know(const ScanTotals *totals, size_t column);
MUST_USE bool scan_totals_end(ScanTotals *totals, Error *err);
