/* edit_distance.c: joins on `levenshtein`. The measure is the distance, and a string's size is its length. */
#include "plan/search/formula.h"

static bool read_distance(const Expr *expr, Measurement *measurement) {
    if (!expr_calls(expr, "levenshtein")) {
        return false;
    }
    *measurement = (Measurement){.subjects = {expr_child(expr, 0), expr_child(expr, 1)},
                                 .measure_weight = 1,
                                 .cap = expr->children.count > 2 ? expr_child(expr, 2) : NULL};
    return true;
}

bool edit_distance_search_match(const SearchRequest *request, Search *search) {
    return formula_search_match(request, read_distance, FORMULA_TRIAL_SIZE, search);
}
