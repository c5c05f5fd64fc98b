/* measures.c: products, distances and norms of vectors, which are arrays of FLOAT. A NULL item gives NULL. */
#include "function/vector/measures.h"

#include "function/collection/lists.h"
#include "function/registry.h"
#include "function/vector/items.h"

#include <math.h>

static Vector *sums_of(const Call *call, FoldTerm term, const Vector *first, const Vector *second) {
    FoldShape shape = measures_shape(term);
    return fold_arrays(call->scratch, &shape, first, second);
}

/* ---- Two vectors ---- */

static bool check_sizes(const Call *call, const Vector *const *args, const Vector *out, Error *err) {
    const ListEntry *first = args[0]->values, *second = args[1]->values;
    for (size_t row = 0; row < out->count; row++) {
        if (first[row].size != second[row].size && vector_is_valid(out, row)) {
            return items_counts_differ(call, first[row].size, second[row].size, err);
        }
    }
    return true;
}

/* The row's variant is its FoldTerm. */
static bool product_or_distance(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (!check_sizes(call, args, out, err)) {
        return false;
    }
    FoldTerm term = (FoldTerm)call->function->variant;
    const Vector *sums = sums_of(call, term, args[0], args[1]);
    out->validity = sums->validity;
    for (size_t row = 0; row < out->count; row++) {
        double sum = ((const double *)sums->values)[row];
        ((float *)out->values)[row] = (float)(term == TERM_PRODUCT ? sum : sqrt(sum));
    }
    return true;
}

static bool cosine(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (!check_sizes(call, args, out, err)) {
        return false;
    }
    const Vector *products = sums_of(call, TERM_PRODUCT, args[0], args[1]);
    const double *first_squares = sums_of(call, TERM_PRODUCT, args[0], args[0])->values;
    const double *second_squares = sums_of(call, TERM_PRODUCT, args[1], args[1])->values;
    out->validity = products->validity;
    for (size_t row = 0; row < out->count; row++) {
        double norms = sqrt(first_squares[row] * second_squares[row]);
        ((float *)out->values)[row] = norms == 0 ? 0 : (float)(((const double *)products->values)[row] / norms);
        if (norms == 0) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

static bool bind_pair(Binding *binding, Error *err) {
    return items_require_floats(binding, 0, err) && items_require_floats(binding, 1, err);
}

/* ---- Norms ---- */

static double largest_size(const Vector *items, ListEntry list) {
    double largest = 0;
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        double size = fabsf(((const float *)items->values)[at]);
        largest = size > largest || isnan(size) ? size : largest;
    }
    return largest;
}

/* Each row's norm. Makes `out` NULL where a vector has a NULL item. */
static const double *norms_of(const Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *vectors = args[0], *sizes = NULL, *squares = NULL;
    double *norms = ARENA_ARRAY(call->scratch, double, out->count);
    for (size_t row = 0; row < out->count; row++) {
        if (!vector_is_valid(out, row)) {
            continue;
        }
        ListEntry list = VECTOR_AT(ListEntry, vectors, row);
        float degree = call->count > 1 ? VECTOR_AT(float, args[1], row) : 2;
        if (degree == 1) {
            sizes = sizes ? sizes : sums_of(call, TERM_ABSOLUTE_ITEM, vectors, vectors);
            norms[row] = VECTOR_AT(double, sizes, row);
        } else if (degree == 2) {
            squares = squares ? squares : sums_of(call, TERM_PRODUCT, vectors, vectors);
            norms[row] = sqrt(VECTOR_AT(double, squares, row));
        } else if (degree == INFINITY) {
            norms[row] = largest_size(vectors->children[0], list);
        } else {
            Buffer text = {.arena = call->scratch};
            value_format(&text, args[1], row, TEXT_CAST, call->semantics.zone);
            error_set(err, ERR_INVALID_VECTOR_NORM_DEGREE, param_function(call->function),
                      param_str("degree", buffer_str(&text)));
            return NULL;
        }
        if (items_have_null(vectors->children[0], list)) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return norms;
}

static bool norm(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const double *norms = norms_of(call, args, out, err);
    for (size_t row = 0; norms && row < out->count; row++) {
        ((float *)out->values)[row] = (float)norms[row];
    }
    return norms;
}

static bool normalize(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const double *norms = norms_of(call, args, out, err);
    if (!norms) {
        return false;
    }
    const ListEntry *given = args[0]->values, *lists = out->values;
    for (size_t row = 0; row < out->count; row++) {
        if (norms[row] == 0 && given[row].size > 0) {
            vector_set_null(call->scratch, out, row);
        }
    }
    if (!lists_align(call, out, args, 1, err)) {
        return false;
    }
    Vector *items = items_new(call->scratch, type_of(TYPE_FLOAT), lists_item_count(out), err);
    if (!items) {
        return false;
    }
    for (size_t row = 0; row < out->count; row++) {
        const float *from = (const float *)args[0]->children[0]->values + given[row].offset;
        float *to = (float *)items->values + lists[row].offset;
        for (size_t at = 0, size = lists[row].size; at < size; at++) {
            to[at] = (float)(from[at] / norms[row]);
        }
    }
    out->children[0] = items;
    return true;
}

static bool bind_norm(Binding *binding, Error *err) {
    if (!binding->result) {
        binding->result = type_array(binding->arena, type_of(TYPE_FLOAT), true);
    }
    return items_require_floats(binding, 0, err) && (binding->count == 1 || binding->given[1]->id == TYPE_FLOAT ||
                                                     binding_wrong_type(binding, 1, "\"FLOAT\"", err));
}

static bool has_valid_degree(const Vector *const *constants, size_t count) {
    if (count == 1) {
        return true;
    }
    double degree = constants[1] ? vector_double_at(constants[1], 0) : 0;
    return degree == 1 || degree == 2 || degree == INFINITY;
}

#define OF_PAIR(sql_name, body, sentence)                                                                              \
    .name = sql_name, .signature = "any, any -> float", .summary = sentence, .flags = FUNCTION_MAY_BE_NULL,            \
    .bind = bind_pair, .kernel = body, .column.name = sql_name
#define WITH_DEGREE(sql_name, result, body, sentence)                                                                  \
    .name = sql_name, .signature = "any, [any] -> " result, .summary = sentence, .flags = FUNCTION_MAY_BE_NULL,        \
    .bind = bind_norm, .kernel = body, .is_safe = has_valid_degree, .defaults = WORDS("2.0"), .column.name = sql_name

static const Function functions[] = {
    {OF_PAIR("vector_inner_product", product_or_distance, "The dot product of two arrays of FLOAT of one length."),
     .variant = TERM_PRODUCT},
    {OF_PAIR("vector_l2_distance", product_or_distance,
             "The Euclidean distance between two arrays of FLOAT of one length."),
     .variant = TERM_SQUARED_DIFFERENCE},
    {OF_PAIR("vector_cosine_similarity", cosine,
             "The cosine of the angle between two arrays of FLOAT of one length, or NULL if one is all zeroes.")},
    {WITH_DEGREE("vector_norm", "float", norm,
                 "The norm of an array of FLOAT. The degree is 1F, 2F (the default) or float('inf').")},
    {WITH_DEGREE("vector_normalize", "?", normalize,
                 "An array of FLOAT divided by its vector_norm, or NULL if it is all zeroes.")},
};
FUNCTION_FAMILY(vector_measures, functions);
