/* A short list is scanned. The items of a longer one are hashed when it is next searched. */
#include "plan/expr_index.h"

enum { LONGEST_SCANNED_LIST = 16 };

size_t expr_index_find(ExprIndex *index, ExprList list, const Expr *expr) {
    if (list.count <= LONGEST_SCANNED_LIST) {
        for (size_t at = 0; at < list.count; at++) {
            if (expr_equal(expr_unaliased(list.items[at]), expr)) {
                return at;
            }
        }
        return SIZE_MAX;
    }
    while (index->count < list.count) {
        hash_index_add(index, expr_hash(expr_unaliased(list.items[index->count])));
    }
    PositionList candidates = hash_index_find(index, expr_hash(expr));
    for (size_t at = 0; at < candidates.count; at++) {
        if (expr_equal(expr_unaliased(list.items[candidates.items[at]]), expr)) {
            return candidates.items[at];
        }
    }
    return SIZE_MAX;
}
