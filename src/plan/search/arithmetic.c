/* arithmetic.c: choosing the conditions that a k-d tree searches by, and compiling their tests. */
#include "plan/search/arithmetic/builder.h"

/* Guesses at the share of pairs that are left. A range index wins a tie, and guesses the same for what it can do. */
#define DISTANCE_SHARE 0.005
#define BAND_SHARE 0.01
#define HALF_PLANE_SHARE 0.5
#define HALF_PLANES_SHARE 0.15

/* The second bounds how far sums can grow beyond their terms, as well as the time to compile. */
enum { EXACT_DIGITS = 15, MAX_CONDITION_SIZE = 1000 };

/* ---- Tests ---- */

static bool is_equality(const Expr *condition) { return expr_calls(condition, "=") || expr_calls(condition, "=="); }

static bool compares_sides(const SearchRequest *request, const Expr *comparison) {
    SidesRead first = search_sides_read(request->sides, expr_child(comparison, 0));
    SidesRead second = search_sides_read(request->sides, expr_child(comparison, 1));
    return first <= READS_RIGHT && second <= READS_RIGHT && first != second;
}

/* What stands for an argument of a comparison. */
static int compared_value(ProgramBuilder *builder, const Expr *comparison, const Expr *argument) {
    const Type *type = argument->type;
    if (!compares_sides(builder->request, comparison)) {
        return builder_number(builder, argument);
    }
    if (type->id == TYPE_DECIMAL && type->precision <= EXACT_DIGITS) {
        /* Their doubles are not exact, but differ wherever they do. */
        return builder_operand(builder, argument);
    }
    if (is_equality(comparison) && type_has_trait(type->id, TRAIT_BYTES)) {
        builder->is_open = true;
        return builder_operand(builder, SEARCH_CALL(builder->request->arena, "hash", argument));
    }
    return builder_number(builder, argument);
}

static int compile_test(ProgramBuilder *builder, const Expr *test) {
    if (test->kind == EXPR_AND || test->kind == EXPR_OR) {
        int all = compile_test(builder, expr_child(test, 0));
        for (size_t at = 1; at < test->children.count; at++) {
            all = builder_binary(builder, test->kind == EXPR_AND ? STEP_BOTH : STEP_EITHER, all,
                                 compile_test(builder, expr_child(test, at)));
        }
        return all;
    }
    Inequality order;
    if (is_equality(test) && type_equal(expr_child(test, 0)->type, expr_child(test, 1)->type)) {
        order = (Inequality){.lower = expr_child(test, 0), .higher = expr_child(test, 1)};
    } else if (!search_as_inequality(test, &order)) {
        return NO_STEP;
    }
    int lower = compared_value(builder, test, order.lower);
    int higher = compared_value(builder, test, order.higher);
    int holds = builder_binary(builder, order.is_strict ? STEP_LESS : STEP_AT_MOST, lower, higher);
    if (!is_equality(test)) {
        return holds;
    }
    return builder_binary(builder, STEP_BOTH, holds, builder_binary(builder, STEP_AT_MOST, higher, lower));
}

/* ---- Conditions ---- */

typedef enum ConditionForm { FORM_COMPARISON, FORM_DISJUNCTION, FORM_KEY } ConditionForm;

static ConditionForm form_of(const SearchRequest *request, const Expr *condition) {
    if (condition->kind == EXPR_OR) {
        return FORM_DISJUNCTION;
    }
    return is_equality(condition) && compares_sides(request, condition) ? FORM_KEY : FORM_COMPARISON;
}

/* Adds those of this form that can be compiled, and returns how many. */
static size_t add_conditions(ProgramBuilder *builder, ConditionForm form, Search *search) {
    const SearchRequest *request = builder->request;
    size_t added = 0;
    for (size_t at = 0; at < request->conditions.count; at++) {
        const Expr *condition = request->conditions.items[at];
        if (form_of(request, condition) != form || condition->tree_size > MAX_CONDITION_SIZE) {
            continue;
        }
        ProgramBuilder trial = {
            .request = request, .program = builder->program, .first_step = builder->program.steps.count};
        int test = compile_test(&trial, condition);
        /* A ranking computes each candidate's score anyway. */
        bool is_decided = !trial.is_open && !request->is_ranking;
        ArithmeticStep require = {.kind = STEP_REQUIRE, .a = test, .b = test, .is_decided = is_decided};
        if (builder_add(&trial, require) == NO_STEP) {
            continue;
        }
        builder_describe_nans(&trial);
        builder->program = trial.program;
        added++;
        if (is_decided) {
            list_push(request->arena, &search->decided, condition);
        }
    }
    return added;
}

static double share_of(size_t narrow_dimensions, size_t comparisons) {
    if (narrow_dimensions) {
        return narrow_dimensions > 1 || comparisons > 2 ? DISTANCE_SHARE : BAND_SHARE;
    }
    return MAX(HALF_PLANE_SHARE / (double)MAX(comparisons, 1), HALF_PLANES_SHARE);
}

/* Where no operand rejects NULL, a constant is added that does. */
static void lead_with_null_rejection(Arena *arena, ArithmeticProgram *program, size_t side) {
    ArithmeticOperandList *operands = &program->operands[side];
    size_t first = 0;
    while (first < operands->count && !operands->items[first].rejects_null) {
        first++;
    }
    if (first == operands->count) {
        list_push(arena, operands,
                  (ArithmeticOperand){.expr = expr_literal(arena, value_double(arena, type_of(TYPE_DOUBLE), 0)),
                                      .step = (int)program->steps.count,
                                      .rejects_null = true,
                                      .tolerance = 1,
                                      .is_minor = true});
        list_push(arena, &program->steps, (ArithmeticStep){.kind = STEP_OPERAND});
    }
    ArithmeticOperand leader = operands->items[first];
    operands->items[first] = operands->items[0];
    operands->items[0] = leader;
}

bool arithmetic_search_match(const SearchRequest *request, Search *search) {
    ProgramBuilder builder = {.request = request};
    size_t comparisons = add_conditions(&builder, FORM_COMPARISON, search);
    size_t narrow_dimensions = builder_describe_operands(&builder);
    /* Under an OR every NULL makes its row unsure, so it is a last resort, and a union of indexes is preferred. */
    size_t disjunctions = narrow_dimensions ? 0 : add_conditions(&builder, FORM_DISJUNCTION, search);
    if (!comparisons && !disjunctions) {
        return false;
    }
    /* Keys are more dimensions. They do not count in the share, since a hash table serves them as well. */
    add_conditions(&builder, FORM_KEY, search);
    builder_describe_operands(&builder);
    for (size_t side = 0; side < 2; side++) {
        lead_with_null_rejection(request->arena, &builder.program, side);
        for (size_t at = 0; at < builder.program.operands[side].count; at++) {
            list_push(request->arena, &search->operands[side], builder.program.operands[side].items[at].expr);
        }
    }
    search->share = share_of(narrow_dimensions, comparisons);
    search->details = arena_copy(request->arena, &builder.program, sizeof(builder.program));
    return true;
}
