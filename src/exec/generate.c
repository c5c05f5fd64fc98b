/* Operators that give each input row several times: once for each element of a collection, or for each grouping set. */
#include "eval/slices.h"
#include "exec/lower.h"

typedef struct Repeater {
    Consumer consumer;
    const Plan *plan;
    Task *task;
    Evaluator *evaluator;
    size_t *sources; /* of each output column, among the child's columns and then the new ones */
    Arena *scratch;
    Consumer *out;
} Repeater;

static bool push_joined(Repeater *repeater, const Batch *input, const Vector *const *added, Error *err) {
    Batch batch = batch_new(repeater->scratch, repeater->plan->output.count, input->rows);
    for (size_t at = 0; at < batch.column_count; at++) {
        size_t source = repeater->sources[at];
        batch.columns[at] = source < input->column_count ? input->columns[source] : added[source - input->column_count];
    }
    return task_push(repeater->task, repeater->scratch, &batch, repeater->out, err);
}

static bool expand_consume(Consumer *self, const Batch *batch, Error *err) {
    Repeater *repeater = (Repeater *)self;
    Batch copies;
    if (!evaluator_try(repeater->evaluator, batch, &copies, err)) {
        return evaluator_recover(repeater->evaluator, repeater->task, batch, self, err);
    }
    bool ok = true;
    for (int64_t copy = 0; ok && copy < repeater->plan->expand.copies; copy++) {
        arena_reset(repeater->scratch);
        ok = push_joined(repeater, batch, copies.columns + (size_t)copy * repeater->plan->columns.count, err);
    }
    return ok;
}

enum { ELEMENTS_AT_ONCE = 8 };

/* The rows of one output batch. */
typedef struct Elements {
    uint32_t count;
    uint32_t rows[BATCH_ROWS + ELEMENTS_AT_ONCE];
    uint32_t slots[BATCH_ROWS + ELEMENTS_AT_ONCE];
    int32_t positions[BATCH_ROWS + ELEMENTS_AT_ONCE]; /* -1 in the row that OUTER gives for an empty collection */
    bool has_padding;
} Elements;

static const Vector *null_padding(Arena *scratch, const Vector *values, const Elements *elements) {
    if (!elements->has_padding) {
        return values;
    }
    Vector *padded = vector_gather(scratch, values, (Selection){.rows = NULL, .count = elements->count});
    for (size_t at = 0; at < elements->count; at++) {
        if (elements->positions[at] < 0) {
            vector_set_null(scratch, padded, at);
        }
    }
    return padded;
}

/* Lists that lie end to end give a slice of their items, which no reader has to gather. */
static const Vector *items_of(Arena *scratch, const Vector *child, const Elements *elements) {
    if (child->count == 0) {
        return vector_new_nulls(scratch, child->type, elements->count);
    }
    uint32_t first = elements->slots[0], differences = 0;
    for (uint32_t at = 0; at < elements->count; at++) {
        differences |= elements->slots[at] ^ (first + at);
    }
    Selection slots = {.rows = elements->slots, .count = elements->count};
    const Vector *items =
        differences ? vector_select(scratch, child, slots) : vector_slice(scratch, child, first, slots.count);
    return null_padding(scratch, items, elements);
}

static bool push_elements(Repeater *repeater, const Batch *batch, const Vector *lists, Elements *elements, Error *err) {
    Arena *scratch = repeater->scratch;
    arena_reset(scratch);
    const Vector *added[3];
    size_t count = 0;
    if (repeater->plan->generate.with_position) {
        Vector positions = {.type = type_of(TYPE_INT), .count = elements->count, .values = elements->positions};
        added[count++] = null_padding(scratch, arena_copy(scratch, &positions, sizeof(positions)), elements);
    }
    for (size_t part = 0; part < lists->type->fields.count; part++) {
        added[count++] = items_of(scratch, vector_base(lists)->children[part], elements);
    }
    Batch repeated = batch_select(scratch, batch, (Selection){.rows = elements->rows, .count = elements->count});
    bool ok = push_joined(repeater, &repeated, added, err);
    elements->count = 0;
    elements->has_padding = false;
    return ok;
}

/* Most lists are short, so eight at a time are written whatever their length. */
static ALWAYS_INLINE void add_elements(Elements *elements, uint32_t row, uint32_t slot, uint32_t position,
                                       uint32_t count) {
    uint32_t first = elements->count;
    for (uint32_t done = 0; done < count; done += ELEMENTS_AT_ONCE) {
        uint32_t *restrict rows = elements->rows + first + done, *restrict slots = elements->slots + first + done;
        uint32_t *restrict positions = (uint32_t *)elements->positions + first + done;
        for (uint32_t at = 0; at < ELEMENTS_AT_ONCE; at++) {
            rows[at] = row;
            slots[at] = slot + done + at;
            positions[at] = position + done + at;
        }
    }
    elements->count = first + count;
}

static bool generate_consume(Consumer *self, const Batch *batch, Error *err) {
    Repeater *repeater = (Repeater *)self;
    Batch evaluated;
    if (!evaluator_try(repeater->evaluator, batch, &evaluated, err)) {
        return evaluator_recover(repeater->evaluator, repeater->task, batch, self, err);
    }
    const Vector *lists = evaluated.columns[0];
    Elements elements;
    elements.count = 0;
    elements.has_padding = false;
    for (uint32_t row = 0; row < batch->rows && !repeater->task->partition_satisfied; row++) {
        ListEntry entry = vector_is_valid(lists, row) ? VECTOR_AT(ListEntry, lists, row) : (ListEntry){0};
        bool pads = entry.size == 0 && repeater->plan->generate.is_outer;
        entry = pads ? (ListEntry){.size = 1} : entry;
        for (uint32_t done = 0, count; done < entry.size && !repeater->task->partition_satisfied; done += count) {
            count = MIN(entry.size - done, BATCH_ROWS - elements.count);
            add_elements(&elements, row, entry.offset + done, done - pads, count);
            elements.has_padding |= pads;
            if (elements.count == BATCH_ROWS && !push_elements(repeater, batch, lists, &elements, err)) {
                return false;
            }
        }
    }
    return elements.count == 0 || push_elements(repeater, batch, lists, &elements, err);
}

static bool repeater_open(Operator *self, Error *err) {
    const Plan *plan = self->rdd->parameters;
    ExprList input = plan_child(plan, 0)->output, available = input;
    list_append(self->arena, &available, plan->columns);
    ExprList values =
        plan->kind == PLAN_EXPAND ? plan->expand.cells : EXPR_LIST(self->arena, plan->generate.collection);
    Repeater *repeater = self->state = ARENA_NEW(self->arena, Repeater);
    *repeater = (Repeater){
        .consumer = {.consume = plan->kind == PLAN_EXPAND ? expand_consume : generate_consume, .only_borrows = true},
        .plan = plan,
        .task = self->task,
        .evaluator = evaluator_new(self->arena, input, values, err),
        .sources = ARENA_ARRAY(self->arena, size_t, plan->output.count),
        .scratch = arena_child(self->arena)};
    for (size_t at = 0; at < plan->output.count; at++) {
        repeater->sources[at] = expr_find_column(available, plan->output.items[at]->id);
    }
    return repeater->evaluator;
}

static bool repeater_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Repeater *repeater = self->state;
    repeater->out = out;
    evaluator_start_partition(repeater->evaluator, partition);
    return operator_compute_parent(self, 0, partition, &repeater->consumer, err);
}

const RddKind generate_rdd = {
    .name = "generate", .codec = &plan_parameters, .open = repeater_open, .compute = repeater_compute};
const RddKind expand_rdd = {
    .name = "expand", .codec = &plan_parameters, .open = repeater_open, .compute = repeater_compute};

const Rdd *lower_repeater(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    return lower_map(lowering, plan->kind == PLAN_EXPAND ? &expand_rdd : &generate_rdd, plan, input);
}
