/* state.c: where a table's state is, and its bytes. */
#include "table/hive/s3/state.h"

#include "base/hash.h"
#include "catalog/partition_path.h"
#include "io/file_scope.h"
#include "table/hive/commit/record.h"

#include <inttypes.h>
#include <stdlib.h>

#define CONTROL_NAME ".firesteel"
#define STATE_NAME "state"
/* A state is words that each end in a NUL: the header; its root's name; the holder, id and authority; the three
 * numbers; and then the list, name, size, version and `until` of each entry. */
#define STATE_HEADER "firesteel-state-1"

enum { HEAD_WORDS = 8, ENTRY_WORDS = 5 };

static const struct {
    const char *name;
    size_t member;
} lists[] = {
    {.name = "garbage", .member = offsetof(TableState, garbage)},
    {.name = "mark", .member = offsetof(TableState, marks)},
    {.name = "arriving", .member = offsetof(TableState, arriving)},
    {.name = "leaving", .member = offsetof(TableState, leaving)},
};

static StateEntries *list_at(TableState *state, size_t row) {
    return (StateEntries *)((char *)state + lists[row].member);
}

/* ---- Places. ---- */

Str object_root(Arena *arena, Str folder) {
    while (object_key(folder).size && partition_path_is_step(path_name(folder))) {
        folder.size -= path_name(folder).size + 1;
    }
    return arena_str(arena, folder);
}

Str object_of_control(Arena *arena, Str root, const char *name) {
    Str last = object_key(root).size ? path_name(root) : STR("");
    return last.size ? arena_format(arena, "%.*s.%.*s" CONTROL_NAME "/%s", (int)(root.size - last.size), root.data,
                                    STR_ARG(last), name)
                     : arena_format(arena, "%.*s/" CONTROL_NAME "/%s", STR_ARG(root), name);
}

Str table_state_path(Arena *arena, Str root) { return object_of_control(arena, root, STATE_NAME); }

Str object_root_of_state(Arena *arena, Str path) {
    Str suffix = STR(CONTROL_NAME "/" STATE_NAME);
    if (!str_ends_with(path, suffix)) {
        return (Str){0};
    }
    Str stem = str_slice(path, 0, path.size - suffix.size), last = path_name(stem);
    return last.size > 1 && last.data[0] == '.' ? arena_format(arena, "%.*s%.*s", (int)(stem.size - last.size),
                                                               stem.data, (int)last.size - 1, last.data + 1)
                                                : (Str){0};
}

Str object_spare_path(Arena *arena, Str root, Str name, uint64_t version) {
    Str hashes = arena_format(arena, "old/%016" PRIx64 "%016" PRIx64, hash_bytes(name.data, name.size), version);
    return object_of_control(arena, root, hashes.data);
}

Str object_entry_path(Arena *arena, Str root, const StateEntry *entry) {
    return arena_format(arena, "%.*s%.*s", (int)(root.size - object_name(root).size), root.data, STR_ARG(entry->name));
}

/* ---- Bytes. ---- */

static void append_word(Buffer *out, Str word) {
    buffer_append(out, word);
    buffer_append_char(out, '\0');
}

static void append_numbers(Buffer *out, uint64_t first, uint64_t second, uint64_t third) {
    buffer_format(out, "%" PRIu64 "%c%" PRIu64 "%c%" PRIu64 "%c", first, '\0', second, '\0', third, '\0');
}

static Str encode(Arena *arena, TableState *state) {
    Buffer out = {.arena = arena};
    Str texts[] = {STR(STATE_HEADER), object_name(state->root), state->holder, state->id, state->authority};
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        append_word(&out, texts[at]);
    }
    append_numbers(&out, state->generation, state->plans, state->next_generation);
    for (size_t row = 0; row < COUNT_OF(lists); row++) {
        const StateEntries *list = list_at(state, row);
        for (const StateEntry *entry = list->items; entry < list->items + list->count; entry++) {
            append_word(&out, str_from(lists[row].name));
            append_word(&out, entry->name);
            append_numbers(&out, entry->size, entry->version, entry->until);
        }
    }
    return buffer_str(&out);
}

static uint64_t number_of(Str word) { return strtoull(word.data, NULL, 10); }

/* A state that was copied here with a table speaks of the original's objects, and counts for nothing. */
static bool decode(Arena *arena, Str text, TableState *state) {
    StrList words = {0};
    for (size_t at = 0; at < text.size; at += words.items[words.count - 1].size + 1) {
        list_push(arena, &words, str_from(text.data + at));
    }
    const Str *word = words.items;
    if (words.count < HEAD_WORDS || (words.count - HEAD_WORDS) % ENTRY_WORDS || !str_is(word[0], STATE_HEADER)) {
        return false;
    }
    if (!str_equal(word[1], object_name(state->root))) {
        return true;
    }
    *state = (TableState){.root = state->root,
                          .tag = state->tag,
                          .now = state->now,
                          .generation = number_of(word[5]),
                          .plans = number_of(word[6]),
                          .holder = word[2],
                          .id = word[3],
                          .authority = word[4],
                          .next_generation = number_of(word[7])};
    for (word += HEAD_WORDS; word < words.items + words.count; word += ENTRY_WORDS) {
        size_t row = 0;
        while (row < COUNT_OF(lists) && !str_is(word[0], lists[row].name)) {
            row++;
        }
        if (row == COUNT_OF(lists)) {
            return false;
        }
        list_push(arena, list_at(state, row),
                  (StateEntry){.name = word[1],
                               .size = number_of(word[2]),
                               .version = number_of(word[3]),
                               .until = number_of(word[4])});
    }
    return true;
}

bool table_state_read(Arena *arena, Str root, TableState *state, Error *err) {
    Str path = table_state_path(arena, root);
    ObjectVersion version;
    if (!object_get(arena, path, &version, err)) {
        return false;
    }
    *state = (TableState){.root = root, .tag = version.tag, .now = version.now};
    return !version.tag.data || decode(arena, version.contents, state) ||
           error_set(err, ERR_STORED_BY_NEWER_RELEASE, param_str("path", path));
}

/* What is written names its holder or follows from one, so finding it there means that it was this write. */
bool table_state_write(Arena *arena, TableState *state, bool *done, Error *err) {
    Str path = table_state_path(arena, state->root), contents = encode(arena, state);
    ObjectVersion version = {.contents = contents, .tag = state->tag};
    if (!object_put_if(arena, path, &version, done, err) || (!*done && !object_get(arena, path, &version, err))) {
        return false;
    }
    *done = version.tag.data && str_equal(version.contents, contents);
    state->tag = *done ? version.tag : state->tag;
    state->now = version.now;
    return true;
}

/* ---- Meaning. ---- */

bool table_state_ask(Arena *arena, const TableState *state, bool is_final, bool *stands, Error *err) {
    Arena *scratch = arena_child(arena);
    *stands = false;
    bool ok =
        !state->authority.size || authority_has_commit(scratch, state->authority, state->id, is_final, stands, err);
    arena_free(scratch);
    return ok;
}

bool table_state_observe(Arena *arena, Str root, TableState *state, Error *err) {
    bool stands;
    if (!table_state_read(arena, root, state, err)) {
        *state = (TableState){.root = root};
        if (err->condition == ERR_OBJECT_STORE_DENIED) {
            warnings_report(file_scope()->warnings, "%s may not be read, so a commit to %s could be seen half done.",
                            table_state_path(arena, root).data, root.data);
        }
        return err->condition == ERR_OBJECT_STORE_DENIED;
    }
    if (!table_state_ask(arena, state, false, &stands, err)) {
        return false;
    }
    if (stands) {
        table_state_settle(arena, state, true, 0);
    }
    return true;
}

void table_state_settle(Arena *arena, TableState *state, bool stands, uint64_t until) {
    StateEntries unwanted = stands ? state->leaving : state->arriving;
    for (size_t at = 0; at < unwanted.count; at++) {
        list_push(arena, &state->garbage, unwanted.items[at]);
        state->garbage.items[state->garbage.count - 1].until = stands ? 0 : until;
    }
    state->generation = stands ? state->next_generation : state->generation;
    state->marks = stands ? state->marks : (StateEntries){0};
    state->arriving = state->leaving = (StateEntries){0};
    state->id = state->authority = (Str){0};
    state->next_generation = 0;
}

StrList table_state_hidden(Arena *arena, const TableState *state) {
    StrList names = {0};
    StateEntries hidden = state->garbage;
    list_append(arena, &hidden, state->arriving);
    for (size_t at = 0; at < hidden.count; at++) {
        list_push(arena, &names, hidden.items[at].name);
    }
    return names;
}
