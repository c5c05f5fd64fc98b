/* interpreter.c: the backtracking machine. Its choices are on a stack in the budget, and it recurses only for an inner
 * program, so no deeper than the pattern nests. */
#include "function/regex/interpreter.h"

#include "function/regex/anchors.h"
#include "io/file_scope.h"

/* A search that would take for ever ends after some seconds. */
#ifdef FIRESTEEL_SANITIZE
#define STEP_LIMIT INT64_C(20000000)
#else
#define STEP_LIMIT INT64_C(500000000)
#endif

enum { FAILED = -1, UNSET = -1 };

typedef enum FrameKind {
    FRAME_CHOICE,     /* go to `next` at `at` */
    FRAME_UNDO,       /* put `value` back in the slot `next` */
    FRAME_GREEDY_RUN, /* give back a character of the run before `next`, which may shrink to the position `value` */
    FRAME_LAZY_RUN,   /* take one more into that run, which may take `value` more */
    FRAME_MEMO,       /* as FRAME_CHOICE, and note in the memo `value` that a round failed at `at` */
    FRAME_KEPT_GROUP, /* if the rest matches, the group `next` is from `at` to `value` */
} FrameKind;

typedef struct BacktrackFrame {
    FrameKind kind;
    int32_t next, at, value;
} BacktrackFrame;

/* Where the machine is. */
typedef struct Thread {
    int32_t next, at;
} Thread;

static int32_t run(Interpreter *machine, Thread thread);

void interpreter_init(Interpreter *interpreter, Arena *arena) {
    growable_init(&interpreter->slot_room, arena);
    growable_init(&interpreter->frames, arena);
    growable_init(&interpreter->memos, arena);
}

bool interpreter_begin(Interpreter *interpreter, Program *program, Utf16 text, Error *err) {
    interpreter->program = program;
    interpreter->text = text;
    interpreter->search_number = 0;
    interpreter->memos.size = 0;
    interpreter->slots = growable_reserve(&interpreter->slot_room, (size_t)program->slot_count * sizeof(int32_t), err);
    size_t memo_size = (size_t)program->memo_count * ((size_t)text.end + 1) * sizeof(uint32_t);
    return interpreter->slots && (!memo_size || growable_zero_to(&interpreter->memos, memo_size, err));
}

/* ---- The stack. ---- */

static BacktrackFrame *frame_at(const Interpreter *machine, size_t index) {
    return (BacktrackFrame *)machine->frames.data + index;
}

static ALWAYS_INLINE void push(Interpreter *machine, BacktrackFrame frame) {
    size_t used = machine->frame_count * sizeof(BacktrackFrame);
    if (UNLIKELY(used + sizeof(BacktrackFrame) > machine->frames.capacity)) {
        machine->frames.size = used;
        if (!growable_reserve(&machine->frames, sizeof(BacktrackFrame), machine->err)) {
            machine->has_failed = true;
            machine->steps_left = 0;
            return;
        }
    }
    *frame_at(machine, machine->frame_count++) = frame;
}

static void assign(Interpreter *machine, int32_t slot, int32_t value) {
    push(machine, (BacktrackFrame){.kind = FRAME_UNDO, .next = slot, .value = machine->slots[slot]});
    machine->slots[slot] = value;
}

static int32_t *bounds_of(const Interpreter *machine, int32_t group) { return machine->slots + 2 * (size_t)group; }

static uint32_t *memo_entry(const Interpreter *machine, int32_t memo, int32_t at) {
    return (uint32_t *)machine->memos.data + (size_t)memo * ((size_t)machine->text.end + 1) + at;
}

/* ---- Characters. Each function here moves `*at` past what it matches. ---- */

static ALWAYS_INLINE bool take_character(const Interpreter *machine, RegexInstruction *instruction, int32_t *at) {
    if (*at >= machine->text.end) {
        return false;
    }
    int32_t code_point = utf16_at(&machine->text, *at);
    bool is_member;
    if (code_point < ASCII_COUNT) {
        size_t word = (size_t)code_point / 64;
        uint64_t bit = UINT64_C(1) << code_point % 64;
        if (UNLIKELY(!(instruction->tested[word] & bit))) {
            instruction->tested[word] |= bit;
            instruction->members[word] |= char_set_has(instruction->set, code_point) ? bit : 0;
        }
        is_member = instruction->members[word] & bit;
    } else {
        is_member = char_set_has(instruction->set, code_point);
    }
    *at += is_member ? utf16_width(code_point) : 0;
    return is_member;
}

static int32_t take_characters(Interpreter *machine, RegexInstruction *instruction, int32_t most, int32_t *at) {
    int32_t count = 0;
    while (count < most && take_character(machine, instruction, at)) {
        count++;
    }
    machine->steps_left -= count;
    return count;
}

static bool take_run(Interpreter *machine, RegexInstruction *instruction, Thread *thread) {
    Repeat repeat = instruction->node->repeat;
    if (take_characters(machine, instruction, repeat.least, &thread->at) < repeat.least) {
        return false;
    }
    int32_t shortest = thread->at, optional = repeat.most - repeat.least;
    if (repeat.greed == LAZY) {
        push(machine,
             (BacktrackFrame){.kind = FRAME_LAZY_RUN, .next = thread->next, .at = thread->at, .value = optional});
    } else if (take_characters(machine, instruction, optional, &thread->at) && repeat.greed == GREEDY) {
        push(machine,
             (BacktrackFrame){.kind = FRAME_GREEDY_RUN, .next = thread->next, .at = thread->at, .value = shortest});
    }
    return true;
}

static bool take_line_break(Interpreter *machine, RegexInstruction *instruction, Thread *thread) {
    const Utf16 *text = &machine->text;
    if (!take_character(machine, instruction, &thread->at)) {
        return false;
    }
    if (text->units[thread->at - 1] == '\r' && thread->at < text->end && text->units[thread->at] == '\n') {
        push(machine, (BacktrackFrame){.kind = FRAME_CHOICE, .next = thread->next, .at = thread->at});
        thread->at++;
    }
    return true;
}

static bool take_grapheme(const Interpreter *machine, int32_t *at) {
    if (*at >= machine->text.end) {
        return false;
    }
    *at = regex_grapheme_end(&machine->text, *at);
    return true;
}

/* Java compares as many characters as the group has units, so a pair in the group makes it read on past both ends. */
static bool equal_ignoring_case(const Utf16 *text, int32_t first, int32_t second, int32_t count, CaseRule rule) {
    for (; count > 0 && first < text->end && second < text->end; count--) {
        int32_t one = utf16_at(text, first), other = utf16_at(text, second);
        if (char_fold(one, rule) != char_fold(other, rule)) {
            return false;
        }
        first += utf16_width(one);
        second += utf16_width(other);
    }
    return true;
}

static bool take_reference(Interpreter *machine, const RegexNode *reference, int32_t *at) {
    if (reference->group >= machine->program->group_count) {
        return false;
    }
    const Utf16 *text = &machine->text;
    const int32_t *bounds = bounds_of(machine, reference->group);
    int32_t size = bounds[1] - bounds[0], start = *at;
    if (bounds[0] == UNSET || size > text->end - start) {
        return false;
    }
    *at += size;
    if (reference->case_rule != CASE_EXACT) {
        return equal_ignoring_case(text, bounds[0], start, size, reference->case_rule);
    }
    return memcmp(text->units + bounds[0], text->units + start, (size_t)size * sizeof(uint16_t)) == 0;
}

/* ---- Loops. ---- */

static void choose_round(Interpreter *machine, const RegexInstruction *loop, Thread *thread) {
    Repeat repeat = loop->node->repeat;
    int32_t count = machine->slots[loop->slot];
    bool remembers = loop->memo != NO_MEMO && count > 0;
    if (count < repeat.least) {
        return;
    }
    if (count >= repeat.most || (remembers && *memo_entry(machine, loop->memo, thread->at) == machine->search_number)) {
        thread->next = loop->target;
    } else if (repeat.greed == LAZY) {
        push(machine, (BacktrackFrame){.kind = FRAME_CHOICE, .next = thread->next, .at = thread->at});
        thread->next = loop->target;
    } else {
        push(machine, (BacktrackFrame){.kind = remembers ? FRAME_MEMO : FRAME_CHOICE,
                                       .next = loop->target,
                                       .at = thread->at,
                                       .value = loop->memo});
    }
}

/* A round that matches nothing ends the loop. If rounds are atomic it does not count, unless it was required. */
static bool end_round(Interpreter *machine, const RegexInstruction *end, Thread *thread) {
    Repeat repeat = end->node->repeat;
    int32_t count = machine->slots[end->slot];
    bool is_empty = thread->at == machine->slots[end->slot + 1];
    if (is_empty && !repeat.has_atomic_rounds) {
        return true;
    }
    if (is_empty && count >= repeat.least) {
        return false;
    }
    assign(machine, end->slot, count + 1);
    thread->next = end->target;
    return true;
}

static void keep_group(Interpreter *machine, const RegexInstruction *keep) {
    int32_t group = keep->node->body->group;
    const int32_t *bounds = bounds_of(machine, group);
    if (machine->slots[keep->slot] > keep->node->repeat.least) {
        push(machine, (BacktrackFrame){.kind = FRAME_KEPT_GROUP, .next = group, .at = bounds[0], .value = bounds[1]});
    }
}

/* ---- Looks. ---- */

/* How many units a look-behind's `distance` spans. One that has overflowed is negative. */
static int32_t units_behind(const Utf16 *text, Look look, int32_t at, int32_t distance) {
    if (!look.counts_code_points) {
        return distance;
    }
    int32_t before = at, after = at;
    for (int32_t left = distance; left > 0 && before > 0; left--) {
        before -= utf16_width(utf16_before(text, before));
    }
    for (int32_t left = distance; left < 0 && distance != INT32_MIN && after < text->end; left++) {
        after += utf16_width(utf16_at(text, after));
    }
    return after - before;
}

static bool matches_behind(Interpreter *machine, const RegexInstruction *instruction, Thread thread) {
    const Utf16 *text = &machine->text;
    Look look = instruction->node->look;
    int32_t at = thread.at;
    /* This wraps around: see extent.c. */
    int32_t farthest = (int32_t)((uint32_t)at - (uint32_t)units_behind(text, look, at, look.extent.most));
    farthest = MAX(farthest, text->begin);
    int64_t start = (int64_t)at - units_behind(text, look, at, look.extent.least);
    machine->slots[instruction->slot] = at;
    for (start = MIN(start, at); start >= farthest && machine->steps_left > 0;) {
        if (run(machine, (Thread){.next = thread.next, .at = (int32_t)start}) != FAILED) {
            return true;
        }
        start -= look.counts_code_points && start > farthest ? utf16_width(utf16_before(text, (int32_t)start)) : 1;
    }
    return false;
}

static bool look_holds(Interpreter *machine, const RegexInstruction *instruction, Thread *thread) {
    const RegexNode *look = instruction->node;
    bool matches =
        look->look.is_behind ? matches_behind(machine, instruction, *thread) : run(machine, *thread) != FAILED;
    thread->next = instruction->target;
    return matches != look->is_negated;
}

/* ---- Running. ---- */

/* `thread->next` is already past the instruction. */
static ALWAYS_INLINE bool execute(Interpreter *machine, RegexInstruction *instruction, Thread *thread) {
    switch (instruction->operation) {
    case OP_CHARACTER: return take_character(machine, instruction, &thread->at);
    case OP_RUN: return take_run(machine, instruction, thread);
    case OP_LINE_BREAK: return take_line_break(machine, instruction, thread);
    case OP_GRAPHEME: return take_grapheme(machine, &thread->at);
    case OP_REFERENCE: return take_reference(machine, instruction->node, &thread->at);
    case OP_ANCHOR: return anchor_holds(instruction->node, &machine->text, thread->at, machine->previous_end);
    case OP_TRY_NEXT:
        push(machine, (BacktrackFrame){.kind = FRAME_CHOICE, .next = instruction->target, .at = thread->at});
        break;
    case OP_TRY_TARGET:
        push(machine, (BacktrackFrame){.kind = FRAME_CHOICE, .next = thread->next, .at = thread->at});
        thread->next = instruction->target;
        break;
    case OP_JUMP: thread->next = instruction->target; break;
    case OP_MARK: assign(machine, instruction->slot, thread->at); break;
    case OP_CAPTURE:
        assign(machine, 2 * instruction->node->group, machine->slots[instruction->slot]);
        assign(machine, 2 * instruction->node->group + 1, thread->at);
        break;
    case OP_ENTER_LOOP: assign(machine, instruction->slot, 0); break;
    case OP_LOOP: choose_round(machine, instruction, thread); break;
    case OP_END_ROUND: return end_round(machine, instruction, thread);
    case OP_KEEP_GROUP: keep_group(machine, instruction); break;
    case OP_ATOMIC:
        *thread = (Thread){.next = instruction->target, .at = run(machine, *thread)};
        return thread->at != FAILED;
    case OP_LOOK: return look_holds(machine, instruction, thread);
    case OP_END_BEHIND: return thread->at == machine->slots[instruction->slot];
    case OP_ACCEPT: break;
    }
    return true;
}

/* Pops frames down to `base` until one offers another way. */
static ALWAYS_INLINE bool backtrack(Interpreter *machine, size_t base, Thread *thread) {
    while (machine->frame_count > base) {
        BacktrackFrame *frame = frame_at(machine, --machine->frame_count);
        switch (frame->kind) {
        case FRAME_UNDO: machine->slots[frame->next] = frame->value; continue;
        case FRAME_KEPT_GROUP: continue;
        case FRAME_CHOICE: break;
        case FRAME_MEMO: *memo_entry(machine, frame->value, frame->at) = machine->search_number; break;
        case FRAME_GREEDY_RUN:
            frame->at -= utf16_width(utf16_before(&machine->text, frame->at));
            frame->at = MAX(frame->at, frame->value);
            machine->frame_count += frame->at > frame->value;
            break;
        case FRAME_LAZY_RUN:
            if (!frame->value ||
                !take_character(machine, &machine->program->instructions.items[frame->next - 1], &frame->at)) {
                continue;
            }
            frame->value--;
            machine->frame_count++;
            break;
        }
        *thread = (Thread){.next = frame->next, .at = frame->at};
        return true;
    }
    return false;
}

static void drop_choices(Interpreter *machine, size_t base) {
    while (machine->frame_count > base) {
        const BacktrackFrame *frame = frame_at(machine, --machine->frame_count);
        if (frame->kind == FRAME_KEPT_GROUP) {
            bounds_of(machine, frame->next)[0] = frame->at;
            bounds_of(machine, frame->next)[1] = frame->value;
        }
    }
}

static NEVER_INLINE bool may_go_on(Interpreter *machine) {
    enum { STEPS_BETWEEN_CHECKS = 1 << 16 };
    if (machine->steps_left > 0 && !cancel_check(file_scope()->cancel, machine->err)) {
        machine->has_failed = true;
        machine->steps_left = 0;
    }
    machine->next_check = MAX(machine->steps_left - STEPS_BETWEEN_CHECKS, 0);
    return machine->steps_left > 0;
}

/* Runs up to an OP_ACCEPT and returns the position there, or FAILED. */
static int32_t run(Interpreter *machine, Thread thread) {
    RegexInstruction *instructions = machine->program->instructions.items;
    size_t base = machine->frame_count;
    while (--machine->steps_left > machine->next_check || may_go_on(machine)) {
        RegexInstruction *instruction = &instructions[thread.next++];
        if (instruction->operation == OP_ACCEPT) {
            drop_choices(machine, base);
            return thread.at;
        }
        if (!execute(machine, instruction, &thread) && !backtrack(machine, base, &thread)) {
            break;
        }
    }
    return FAILED;
}

static int32_t last_start(const Interpreter *machine) {
    const RegexInstruction *first = machine->program->instructions.items;
    bool is_anchored = first->operation == OP_ANCHOR && first->node->anchor == ANCHOR_TEXT_START;
    return is_anchored ? machine->text.begin : machine->text.end;
}

/* The instruction that takes the first character of every match, or NULL. */
static RegexInstruction *first_taker(const Program *program) {
    RegexInstruction *first = program->instructions.items;
    while (first->operation == OP_MARK) {
        first++;
    }
    return first->operation == OP_CHARACTER || (first->operation == OP_RUN && first->node->repeat.least) ? first : NULL;
}

MatchOutcome interpreter_find(Interpreter *machine, int32_t from, int32_t previous_end, Error *err) {
    const Program *program = machine->program;
    machine->previous_end = previous_end;
    machine->search_number++;
    machine->frame_count = 0;
    machine->steps_left = machine->next_check = STEP_LIMIT;
    machine->has_failed = false;
    machine->err = err;
    for (int32_t slot = 0; slot < program->slot_count; slot++) {
        machine->slots[slot] = UNSET;
    }
    RegexInstruction *taker = first_taker(program);
    for (int32_t start = from, last = last_start(machine); start <= last; start++) {
        int32_t probe = start;
        int32_t end = !taker || take_character(machine, taker, &probe) ? run(machine, (Thread){.at = start}) : FAILED;
        if (machine->steps_left <= 0) {
            return machine->has_failed ? OUTCOME_ERROR : OUTCOME_TOO_COSTLY;
        }
        if (end != FAILED) {
            machine->slots[0] = start;
            machine->slots[1] = end;
            return OUTCOME_FOUND;
        }
        start += program->skips_inside_pairs && start < last && char_is_high_surrogate(machine->text.units[start]);
    }
    return OUTCOME_NOT_FOUND;
}
