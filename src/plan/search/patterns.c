#include "plan/search/matcher.h"

bool pattern_search_match(UNUSED const SearchRequest *request, UNUSED Search *search) { return false; }
