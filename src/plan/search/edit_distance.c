#include "plan/search/matcher.h"

bool edit_distance_search_match(UNUSED const SearchRequest *request, UNUSED Search *search) { return false; }
