/* kept_notes.c: the bytes of kept parts. A note's checksum and its topic, which names the build, vouch for them. */
#include "incremental/kept/kept_notes.h"

#include "rdd/block/block_codec.h"

#define PARTS_NOTE "parts"

/* ---- Blocks. ---- */

/* `owner` holds the result. */
static const StoredBlock *decode_block(ByteReader *in, Arena *owner, Error *err) {
    Arena *scratch = arena_child(owner);
    Block *block = block_decode(in, scratch, err);
    arena_free(scratch);
    StoredBlock *stored = block ? stored_block_new(arena_budget(owner), block, err) : NULL;
    if (stored) {
        block_set_keep(owner, stored->set);
        block_set_release(stored->set);
    }
    return stored;
}

/* Room for all at once, since a buffer that grows touches twice as much fresh memory. */
static bool reserve_for(StoredRows rows, Buffer *out, Error *err) {
    size_t size = 0;
    for (size_t at = 0; at < rows.count; at++) {
        size += block_size(rows.items[at]->block);
    }
    return buffer_reserve(out, size, err);
}

static bool encode_blocks(StoredRows rows, Buffer *out, Error *err) {
    buffer_put_number(out, rows.count);
    bool ok = true;
    for (size_t at = 0; ok && at < rows.count; at++) {
        ok = block_encode(rows.items[at]->block, out, err);
    }
    return ok;
}

static bool decode_blocks(ByteReader *in, Arena *owner, StoredRows *rows, Error *err) {
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        const StoredBlock *stored = decode_block(in, owner, err);
        if (!stored) {
            return false;
        }
        list_push(owner, rows, stored);
    }
    return !in->failed;
}

/* ---- Spans. Their groups are renumbered from run to run, but keep their order. ---- */

static bool write_span(Notes *notes, Arena *parent, const KeptPart *part, size_t span, const StoredRows *of_groups) {
    Error ignored;
    Buffer out = {.arena = arena_child(parent)};
    StoredRows all = {0};
    for (size_t group = 0; group < part->spans_of_groups.count; group++) {
        list_append(out.arena, &all, part->spans_of_groups.items[group] == span ? of_groups[group] : (StoredRows){0});
    }
    bool ok = reserve_for(all, &out, &ignored);
    for (size_t group = 0; ok && group < part->spans_of_groups.count; group++) {
        ok = part->spans_of_groups.items[group] != span || encode_blocks(of_groups[group], &out, &ignored);
    }
    ok = ok && notes_write(notes, part->spans.items[span].id, buffer_str(&out));
    arena_free(out.arena);
    return ok;
}

bool kept_notes_read_span(const Notes *notes, Arena *arena, const KeptPart *part, size_t span, GroupedBlocks *blocks) {
    Error ignored;
    Arena *scratch = arena_child(arena);
    Str bytes = notes_read(notes, scratch, part->spans.items[span].id);
    ByteReader in = bytes_reader(bytes.data ? bytes : STR(""));
    GroupedBlocks all = *blocks;
    bool ok = bytes.data;
    for (uint32_t group = 0; ok && group < part->spans_of_groups.count; group++) {
        StoredRows rows = {0};
        ok = part->spans_of_groups.items[group] != span || decode_blocks(&in, arena, &rows, &ignored);
        for (size_t at = 0; at < rows.count; at++) {
            list_push(arena, &all, (GroupedBlock){.stored = rows.items[at], .group = group});
        }
    }
    ok = ok && in.next == in.end;
    arena_free(scratch);
    *blocks = ok ? all : *blocks;
    return ok;
}

static void write_spans(Notes *notes, Arena *arena, const KeptPart *part, StrList *names) {
    StoredRows *of_groups = ARENA_ARRAY(arena, StoredRows, part->spans_of_groups.count);
    for (const GroupedBlock *block = part->blocks.items; block < part->blocks.items + part->blocks.count; block++) {
        list_push(arena, &of_groups[block->group], block->stored);
    }
    for (size_t span = 0; span < part->spans.count; span++) {
        if (part->spans.items[span].is_in_note || write_span(notes, arena, part, span, of_groups)) {
            list_push(arena, names, part->spans.items[span].id);
        }
    }
}

/* ---- Parts. ---- */

static bool encode_part(const KeptPart *part, Buffer *out, Error *err) {
    buffer_put_number(out, part->method);
    buffer_put_number(out, part->shape);
    buffer_put_number(out, part->other_stamps);
    buffer_put_number(out, part->units.count);
    for (size_t at = 0; at < part->units.count; at++) {
        buffer_put_str(out, part->units.items[at].path);
        buffer_put_number(out, part->units.items[at].stamp);
        buffer_put_number(out, part->groups[at]);
    }
    buffer_put_number(out, part->spans_of_groups.count);
    for (size_t group = 0; group < part->spans_of_groups.count; group++) {
        buffer_put_number(out, part->spans_of_groups.items[group]);
    }
    buffer_put_number(out, part->spans.count);
    StoredRows all = part->method == PART_BY_KEY ? kept_part_rows(out->arena, part) : (StoredRows){0};
    for (size_t span = 0; span < part->spans.count; span++) {
        list_append(out->arena, &all, part->spans.items[span].combined);
    }
    bool ok = reserve_for(all, out, err);
    for (size_t span = 0; ok && span < part->spans.count; span++) {
        buffer_put_str(out, part->spans.items[span].id);
        ok = encode_blocks(part->spans.items[span].combined, out, err);
    }
    return ok &&
           encode_blocks(part->method == PART_BY_KEY ? kept_part_rows(out->arena, part) : (StoredRows){0}, out, err);
}

static bool decode_part(ByteReader *in, Arena *arena, KeptPart *part, Error *err) {
    part->method = (PartMethod)bytes_get_number(in);
    part->shape = bytes_get_number(in);
    part->other_stamps = bytes_get_number(in);
    size_t unit_count = bytes_get_count(in);
    part->groups = ARENA_ARRAY(arena, uint32_t, unit_count);
    for (size_t at = 0; at < unit_count; at++) {
        Str name = bytes_get_str(in, arena);
        list_push(arena, &part->units, (FileStamp){.path = name, .stamp = bytes_get_number(in)});
        part->groups[at] = (uint32_t)bytes_get_number(in);
    }
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        list_push(arena, &part->spans_of_groups, (uint32_t)bytes_get_number(in));
    }
    bool ok = true;
    for (size_t left = bytes_get_count(in); ok && left > 0; left--) {
        Span span = {.id = bytes_get_str(in, arena), .is_in_note = true};
        ok = decode_blocks(in, arena, &span.combined, err);
        list_push(arena, &part->spans, span);
    }
    StoredRows rows = {0};
    ok = ok && decode_blocks(in, arena, &rows, err);
    for (size_t at = 0; at < rows.count; at++) {
        list_push(arena, &part->blocks, (GroupedBlock){.stored = rows.items[at]});
    }
    return ok;
}

const Kept *kept_notes_read(const Notes *notes, Arena *arena) {
    Error ignored;
    Arena *scratch = arena_child(arena);
    Str bytes = notes_read(notes, scratch, STR(PARTS_NOTE));
    ByteReader in = bytes_reader(bytes.data ? bytes : STR(""));
    Kept *kept = bytes.data ? kept_new(arena_budget(arena), &ignored) : NULL;
    bool ok = kept;
    if (ok) {
        arena_defer(arena, counted_release, kept);
    }
    for (size_t left = bytes_get_count(&in); ok && left > 0; left--) {
        list_push(kept->counted.arena, &kept->too_large, bytes_get_number(&in));
    }
    for (size_t left = bytes_get_count(&in); ok && left > 0; left--) {
        KeptPart *part = ARENA_NEW(kept->counted.arena, KeptPart);
        list_push(kept->counted.arena, &kept->parts, part);
        ok = decode_part(&in, kept->counted.arena, part, &ignored);
    }
    arena_free(scratch);
    return ok && !in.failed ? kept : NULL;
}

StrList kept_notes_write(Notes *notes, Arena *arena, const Kept *kept) {
    Error ignored;
    StrList names = {0};
    if (!kept->parts.count && !kept->too_large.count) {
        return names;
    }
    Buffer out = {.arena = arena_child(arena)};
    buffer_put_number(&out, kept->too_large.count);
    for (size_t at = 0; at < kept->too_large.count; at++) {
        buffer_put_number(&out, kept->too_large.items[at]);
    }
    buffer_put_number(&out, kept->parts.count);
    bool ok = true;
    for (size_t at = 0; ok && at < kept->parts.count; at++) {
        write_spans(notes, arena, kept->parts.items[at], &names);
        ok = encode_part(kept->parts.items[at], &out, &ignored);
    }
    if (ok && notes_write(notes, STR(PARTS_NOTE), buffer_str(&out))) {
        list_push(arena, &names, STR(PARTS_NOTE));
    }
    arena_free(out.arena);
    return names;
}
