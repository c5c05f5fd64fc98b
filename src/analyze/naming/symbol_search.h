/* symbol_search.h: the symbols of a list that have a name. A long list that is searched often gets an index, which the
 * analyzer keeps, so a symbol's name must not change once its list has been searched. */
#pragma once

#include "analyze/analyzer.h"

/* Rising. */
PositionList symbols_named(const Analyzer *analyzer, SymbolList symbols, Str name);
