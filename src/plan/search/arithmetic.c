#include "plan/search/matcher.h"

bool arithmetic_search_match(UNUSED const SearchRequest *request, UNUSED Search *search) { return false; }
