/* pair_screen.c: compiling the screen, and bounding its integers. */
#include "exec/join/product/pair_screen.h"

#include "exec/join/product/tile_bounds.h"

#include <math.h>

#define EXACT_IN_DOUBLE 9007199254740992.0

/* Below this, no step overflows. */
#define LARGEST_BOUNDED 1e300

/* Ordering the right rows pays only where both batches are this long. */
enum { BOUNDED_ROWS = 256 };

/* What a step computes, and what is known of it. */
typedef struct Meaning {
    const Expr *expr;
    size_t position;  /* of a column in its side */
    double limit;     /* that an integer's magnitude must stay below; 0 for a double or a test */
    double magnitude; /* a bound, for the batches in hand */
} Meaning;

struct PairScreen {
    const Plan *join;
    TileStep steps[MAX_STEPS];
    Meaning meanings[MAX_STEPS];
    int count;
    TileProgram *program;
    TileBounds *bounds;
    uint32_t right_rows;
    const uint16_t *order; /* of the right rows in the program; NULL if they are as they came, and not bounded */
};

/* ---- Compiling. Each function gives a step, or NO_STEP. ---- */

static double integer_limit(const Type *type) {
    bool is_integer = type->storage <= STORAGE_INT64 && type->id != TYPE_NULL;
    return is_integer ? fmin(ldexp(1, type->width * 8 - 1), EXACT_IN_DOUBLE) : 0;
}

static int add_step(PairScreen *screen, TileOperation operation, const Expr *expr, int first, int second) {
    bool is_load = operation <= LOAD_LITERAL;
    if (screen->count == MAX_STEPS || (!is_load && (first == NO_STEP || second == NO_STEP))) {
        return NO_STEP;
    }
    bool varies = is_load ? operation == LOAD_RIGHT : screen->steps[first].varies || screen->steps[second].varies;
    screen->steps[screen->count] = (TileStep){.operation = operation, .operands = {first, second}, .varies = varies};
    screen->meanings[screen->count] =
        (Meaning){.expr = expr, .limit = operation < TEST_LESS ? integer_limit(expr->type) : 0};
    return screen->count++;
}

static int compile_column(PairScreen *screen, const Expr *column) {
    size_t right = expr_find_column(plan_child(screen->join, 1)->output, column->id);
    int step = add_step(screen, right == SIZE_MAX ? LOAD_LEFT : LOAD_RIGHT, column, NO_STEP, NO_STEP);
    if (step != NO_STEP) {
        screen->meanings[step].position =
            right == SIZE_MAX ? expr_find_column(plan_child(screen->join, 0)->output, column->id) : right;
    }
    return step;
}

static bool is_named(const Expr *expr, const char *name) {
    return expr->kind == EXPR_CALL && !strcmp(expr_function(expr)->name, name);
}

static bool is_double_literal(const Expr *expr, bool (*test)(double value)) {
    return expr_value(expr) && expr->type->id == TYPE_DOUBLE && vector_is_valid(expr_value(expr), 0) &&
           test(vector_double_at(expr_value(expr), 0));
}

static bool is_two(double value) { return value == 2; }
static bool is_not_zero(double value) { return value != 0; }

static int compile_value(PairScreen *screen, const Expr *expr);

/* A square is the value times itself. */
static TileOperation operation_on_one_value(const Expr *call) {
    if (is_named(call, "abs")) {
        return ABSOLUTE;
    }
    return is_named(call, "sqrt") ? ROOT : MULTIPLY;
}

static int compile_call(PairScreen *screen, const Expr *call) {
    const Expr *first = call->children.items[0], *last = call->children.items[call->children.count - 1];
    bool is_plain = (type_is_integral(call->type) || call->type->id == TYPE_DOUBLE) && first->type == call->type &&
                    last->type == call->type;
    if (!is_plain) {
        return NO_STEP;
    }
    if (call->children.count == 1 ||
        ((is_named(call, "pow") || is_named(call, "power")) && is_double_literal(last, is_two))) {
        bool is_known = call->children.count == 2 || is_named(call, "abs") || is_named(call, "sqrt");
        int only = is_known ? compile_value(screen, first) : NO_STEP;
        return add_step(screen, operation_on_one_value(call), call, only, only);
    }
    static const char *const names[] = {[ADD] = "+", [SUBTRACT] = "-", [MULTIPLY] = "*", [DIVIDE] = "/"};
    for (TileOperation operation = ADD; operation <= DIVIDE; operation++) {
        if (is_named(call, names[operation]) && (operation != DIVIDE || is_double_literal(last, is_not_zero))) {
            int left = compile_value(screen, first);
            return add_step(screen, operation, call, left, compile_value(screen, last));
        }
    }
    return NO_STEP;
}

static int compile_value(PairScreen *screen, const Expr *expr) {
    for (int step = 0; step < screen->count; step++) {
        if (expr_equal(screen->meanings[step].expr, expr) && screen->steps[step].operation < TEST_LESS) {
            return step;
        }
    }
    if (!integer_limit(expr->type) && !type_is_floating(expr->type)) {
        return NO_STEP;
    }
    if (expr->kind == EXPR_CAST) {
        const Type *from = expr->children.items[0]->type;
        bool keeps_value = (type_is_integral(from) && type_is_integral(expr->type) && from->id < expr->type->id) ||
                           ((type_is_integral(from) || from->id == TYPE_FLOAT) && expr->type->id == TYPE_DOUBLE);
        return keeps_value ? compile_value(screen, expr->children.items[0]) : NO_STEP;
    }
    switch (expr->kind) {
    case EXPR_COLUMN: return compile_column(screen, expr);
    case EXPR_LITERAL: return add_step(screen, LOAD_LITERAL, expr, NO_STEP, NO_STEP);
    case EXPR_CALL: return expr->children.count ? compile_call(screen, expr) : NO_STEP;
    default: return NO_STEP;
    }
}

static int compile_test(PairScreen *screen, const Expr *expr);

/* An AND can do without an operand, and an OR cannot. */
static int compile_junction(PairScreen *screen, const Expr *expr) {
    int all = NO_STEP;
    for (size_t at = 0; at < expr->children.count; at++) {
        int next = compile_test(screen, expr->children.items[at]);
        if (next != NO_STEP && all != NO_STEP) {
            next = add_step(screen, expr->kind == EXPR_AND ? TEST_BOTH : TEST_EITHER, expr, all, next);
        }
        if (next == NO_STEP && expr->kind == EXPR_OR) {
            return NO_STEP;
        }
        all = next == NO_STEP ? all : next;
    }
    return all;
}

static int compile_comparison(PairScreen *screen, const Expr *expr) {
    bool greater = is_named(expr, ">") || is_named(expr, ">="), strict = is_named(expr, "<") || is_named(expr, ">");
    if (!greater && !strict && !is_named(expr, "<=") && !is_named(expr, "=")) {
        return NO_STEP;
    }
    const Expr *lower = expr->children.items[greater], *higher = expr->children.items[!greater];
    int low = type_equal(lower->type, higher->type) ? compile_value(screen, lower) : NO_STEP;
    int high = compile_value(screen, higher);
    int test = add_step(screen, strict ? TEST_LESS : TEST_AT_MOST, expr, low, high);
    return is_named(expr, "=")
               ? add_step(screen, TEST_BOTH, expr, test, add_step(screen, TEST_AT_MOST, expr, high, low))
               : test;
}

/* What is compiled in vain is taken back, so the last step is always the test so far. */
static int compile_test(PairScreen *screen, const Expr *expr) {
    int before = screen->count;
    int step = expr->kind == EXPR_AND || expr->kind == EXPR_OR ? compile_junction(screen, expr)
                                                               : compile_comparison(screen, expr);
    screen->count = step == NO_STEP ? before : step + 1;
    return step;
}

PairScreen *pair_screen_new(Arena *arena, const Plan *join) {
    PairScreen *screen = ARENA_NEW(arena, PairScreen);
    screen->join = join;
    if (!join->join.condition || !expr_is_deterministic(join->join.condition) ||
        compile_test(screen, join->join.condition) == NO_STEP || !screen->steps[screen->count - 1].varies) {
        return NULL;
    }
    screen->program = tile_program_new(arena, screen->steps, screen->count);
    screen->bounds = tile_bounds_new(arena, screen->program, screen->steps, screen->count);
    return screen;
}

/* ---- Loading. ---- */

static double load_column(double *values, const Vector *vector) {
    double magnitude = 0;
    bool is_floating = type_is_floating(vector->type);
    for (size_t row = 0; row < vector->count; row++) {
        double value = is_floating ? vector_double_at(vector, row) : (double)vector_integer_at(vector, row);
        values[row] = vector_is_valid(vector, row) ? value : 0;
        magnitude = isnan(values[row]) ? INFINITY : MAX(magnitude, fabs(values[row]));
    }
    return magnitude;
}

/* A bound on the magnitude of a step's result, from those of its operands. A divisor is a literal, so its bound is its
 * value. */
static double bound_magnitude(TileOperation operation, double first, double second) {
    switch (operation) {
    case MULTIPLY: return first * second;
    case DIVIDE: return first / second;
    case ROOT: return first + 1;
    default: return first + second;
    }
}

bool pair_screen_load(PairScreen *screen, const Batch *left, const Batch *right) {
    ASSERT(right->rows > 0 && right->rows <= BATCH_ROWS && left->rows <= BATCH_ROWS);
    screen->right_rows = right->rows;
    bool is_bounded = left->rows >= BOUNDED_ROWS && right->rows >= BOUNDED_ROWS;
    for (int at = 0; at < screen->count; at++) {
        const TileStep *step = &screen->steps[at];
        Meaning *meaning = &screen->meanings[at];
        if (step->operation <= LOAD_LITERAL) {
            const Batch *side = step->operation == LOAD_LEFT ? left : right;
            meaning->magnitude =
                load_column(tile_program_column(screen->program, at),
                            expr_value(meaning->expr) ? expr_value(meaning->expr) : side->columns[meaning->position]);
        } else {
            double a = screen->meanings[step->operands[0]].magnitude, b = screen->meanings[step->operands[1]].magnitude;
            meaning->magnitude = bound_magnitude(step->operation, a, b);
        }
        is_bounded &= meaning->magnitude < LARGEST_BOUNDED;
        if (meaning->limit > 0 && meaning->magnitude >= meaning->limit) {
            return false;
        }
    }
    screen->order = is_bounded ? tile_bounds_arrange(screen->bounds, right->rows) : NULL;
    return true;
}

/* Moves each bit to the place that its row came from. Returns the words that then have one. */
static uint32_t restore_order(const uint16_t *order, uint32_t words, uint64_t *passed) {
    uint64_t restored[BATCH_WORDS] = {0};
    uint32_t restored_words = 0;
    for (; words; words &= words - 1) {
        size_t word = (size_t)__builtin_ctz(words);
        for (uint64_t bits = passed[word]; bits; bits &= bits - 1) {
            uint32_t row = order[word * WORD_ROWS + (size_t)__builtin_ctzll(bits)];
            restored[row / WORD_ROWS] |= (uint64_t)1 << row % WORD_ROWS;
            restored_words |= (uint32_t)1 << row / WORD_ROWS;
        }
    }
    memcpy(passed, restored, sizeof(restored));
    return restored_words;
}

uint32_t pair_screen_row(PairScreen *screen, uint32_t left_row, uint32_t *rows) {
    uint32_t last = screen->right_rows - 1, words = UINT32_MAX >> (BATCH_WORDS - 1 - last / WORD_ROWS), count = 0;
    uint64_t passed[BATCH_WORDS];
    passed[last / WORD_ROWS] = 0;
    words &= screen->order ? tile_bounds_words(screen->bounds, left_row) : UINT32_MAX;
    tile_program_run(screen->program, left_row, words, passed);
    passed[last / WORD_ROWS] &= UINT64_MAX >> (WORD_ROWS - 1 - last % WORD_ROWS);
    for (words = screen->order ? restore_order(screen->order, words, passed) : words; words; words &= words - 1) {
        uint32_t word = (uint32_t)__builtin_ctz(words);
        for (uint64_t bits = passed[word]; bits; bits &= bits - 1) {
            rows[count++] = word * WORD_ROWS + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return count;
}
