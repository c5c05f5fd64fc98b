/* show.c: the text of DataFrame.show, and the HTML that a notebook shows. */
#include "analyze/call/calls.h"
#include "dataframe/steps/steps.h"
#include "value/utf8.h"
#include "vector/value_text.h"

enum { MIN_COLUMN_WIDTH = 3, ELLIPSIS_SIZE = 3 };

/* The header, and then the rows. */
typedef struct Grid {
    Arena *arena;
    StrList cells;
    size_t columns;
    size_t rows;
    bool has_more;
} Grid;

static void put_value(Buffer *out, const Vector *vector, size_t row, const Zone *zone);

static void put_nested(Buffer *out, const Vector *vector, size_t row, const Zone *zone) {
    const Vector *const *children = vector_base(vector)->children;
    TypeId id = vector->type->id;
    ListEntry entry = id == TYPE_STRUCT ? (ListEntry){.offset = 0, .size = (uint32_t)vector->type->fields.count}
                                        : VECTOR_AT(ListEntry, vector, row);
    buffer_append_char(out, id == TYPE_ARRAY ? '[' : '{');
    for (size_t at = entry.offset; at < (size_t)entry.offset + entry.size; at++) {
        buffer_append_text(out, at > entry.offset ? ", " : "");
        put_value(out, children[id == TYPE_STRUCT ? at : 0], id == TYPE_STRUCT ? vector_slot(vector, row) : at, zone);
        if (id == TYPE_MAP) {
            buffer_append_text(out, " -> ");
            put_value(out, children[1], at, zone);
        }
    }
    buffer_append_char(out, id == TYPE_ARRAY ? ']' : '}');
}

static void put_value(Buffer *out, const Vector *vector, size_t row, const Zone *zone) {
    if (!vector_is_valid(vector, row)) {
        buffer_append_text(out, "NULL");
    } else if (type_is_nested(vector->type)) {
        put_nested(out, vector, row, zone);
    } else if (vector->type->id == TYPE_BINARY) {
        Str bytes = vector_str_at(vector, row);
        buffer_append_char(out, '[');
        for (size_t at = 0; at < bytes.size; at++) {
            buffer_format(out, "%s%02X", at ? " " : "", (unsigned char)bytes.data[at]);
        }
        buffer_append_char(out, ']');
    } else {
        value_format(out, vector, row, TEXT_CAST, zone);
    }
}

/* Control characters are spelled out, and `limit` counts UTF-16 units, as Java does. 0 is no limit. */
static Str cell_of(Arena *arena, Str text, int64_t limit) {
    static const char controls[] = "\n\r\t\f\b\v\a", letters[] = "nrtfbva";
    Buffer cell = {.arena = arena};
    int64_t units = 0, kept_units = limit > ELLIPSIS_SIZE ? limit - ELLIPSIS_SIZE : limit;
    size_t kept_size = 0;
    for (size_t at = 0; at < text.size && (limit <= 0 || units <= limit);) {
        int32_t next = utf8_next(text, &at);
        const char *control = next > 0 && next < ' ' ? strchr(controls, next) : NULL;
        if (control) {
            buffer_append_char(&cell, '\\');
            kept_size = ++units <= kept_units ? cell.size : kept_size;
        }
        utf8_append(&cell, control ? letters[control - controls] : next);
        units += 1 + (next > UINT16_MAX);
        kept_size = units <= kept_units ? cell.size : kept_size;
    }
    if (limit > 0 && units > limit) {
        cell.size = kept_size;
        buffer_append_text(&cell, limit > ELLIPSIS_SIZE ? "..." : "");
    }
    return buffer_str(&cell);
}

/* The scripts of East Asia take two places. */
static size_t width_of(Str text) {
    static const int32_t wide[][2] = {{0x1100, 0x115f}, {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},
                                      {0xf900, 0xfaff}, {0xfe10, 0xfe19}, {0xfe30, 0xfe6f},
                                      {0xff00, 0xff60}, {0xffe0, 0xffe6}, {0x10000, INT32_MAX}};
    size_t width = 0;
    for (size_t at = 0; at < text.size; width++) {
        int32_t next = utf8_next(text, &at);
        for (size_t range = 0; range < COUNT_OF(wide); range++) {
            width += next >= wide[range][0] && next <= wide[range][1];
        }
    }
    return width;
}

static void put_repeated(Buffer *out, char filler, size_t count) { memset(buffer_extend(out, count), filler, count); }

static void put_padded(Buffer *out, Str text, size_t width, bool to_the_right, char filler) {
    size_t padding = width - MIN(width, width_of(text));
    put_repeated(out, filler, to_the_right ? padding : 0);
    buffer_append(out, text);
    put_repeated(out, filler, to_the_right ? 0 : padding);
}

static void put_rule(Buffer *out, const size_t *widths, size_t count) {
    for (size_t at = 0; at < count; at++) {
        buffer_append_char(out, '+');
        put_repeated(out, '-', widths[at]);
    }
    buffer_append_text(out, count ? "+\n" : "++\n");
}

static void put_table(Buffer *out, const Grid *grid, bool to_the_right) {
    size_t *widths = ARENA_ARRAY(grid->arena, size_t, grid->columns);
    for (size_t at = 0; at < grid->cells.count; at++) {
        size_t *width = &widths[at % grid->columns], needed = width_of(grid->cells.items[at]);
        *width = MAX(*width, MAX(needed, MIN_COLUMN_WIDTH));
    }
    put_rule(out, widths, grid->columns);
    for (size_t row = 0; row <= grid->rows; row++) {
        for (size_t at = 0; at < grid->columns; at++) {
            buffer_append_char(out, '|');
            put_padded(out, grid->cells.items[row * grid->columns + at], widths[at], to_the_right, ' ');
        }
        buffer_append_text(out, grid->columns ? "|\n" : "||\n");
        if (row == 0) {
            put_rule(out, widths, grid->columns);
        }
    }
    put_rule(out, widths, grid->columns);
}

static void put_records(Buffer *out, const Grid *grid) {
    size_t widths[2] = {MIN_COLUMN_WIDTH, MIN_COLUMN_WIDTH}; /* of the names, and of the values */
    for (size_t at = 0; at < grid->cells.count; at++) {
        size_t *width = &widths[at >= grid->columns], needed = width_of(grid->cells.items[at]);
        *width = MAX(*width, needed);
    }
    for (size_t row = 1; row <= grid->rows; row++) {
        put_padded(out, arena_format(grid->arena, "-RECORD %zu", row - 1), widths[0] + widths[1] + 5, false, '-');
        for (size_t at = 0; at < grid->columns; at++) {
            buffer_append_text(out, "\n ");
            put_padded(out, grid->cells.items[at], widths[0], false, ' ');
            buffer_append_text(out, " | ");
            put_padded(out, grid->cells.items[row * grid->columns + at], widths[1] + 1, false, ' ');
        }
        buffer_append_char(out, '\n');
    }
    buffer_append_text(out, grid->rows ? "" : "(0 rows)");
}

static void put_html_character(Buffer *out, char character) {
    switch (character) {
    case '<': buffer_append_text(out, "&lt;"); break;
    case '>': buffer_append_text(out, "&gt;"); break;
    case '&': buffer_append_text(out, "&amp;"); break;
    case '"': buffer_append_text(out, "&quot;"); break;
    default: buffer_append_char(out, character); break;
    }
}

static void put_html(Buffer *out, const Grid *grid) {
    buffer_append_text(out, "<table border='1'>\n");
    for (size_t at = 0; at < grid->cells.count; at++) {
        const char *tag = at < grid->columns ? "th" : "td";
        Str cell = grid->cells.items[at];
        buffer_format(out, "%s<%s>", at % grid->columns ? "" : "<tr>", tag);
        for (const char *next = cell.data; next < cell.data + cell.size; next++) {
            put_html_character(out, *next);
        }
        buffer_format(out, "</%s>%s", tag, (at + 1) % grid->columns ? "" : "</tr>\n");
    }
    buffer_append_text(out, "</table>\n");
}

static bool read_grid(FrameBuilder *builder, ShowOptions options, Grid *grid) {
    const FrameInput *input = frame_builder_input(builder, 0);
    ExprList columns = frame_builder_input_columns(builder);
    size_t wanted = (size_t)MAX(options.rows, 0);
    Str style = settings_text(builder->command.session->settings, "spark.sql.binaryOutputStyle");
    if (style.data && !str_is_fold(style, "HEX_DISCRETE") &&
        type_contains(expr_schema(grid->arena, columns), TYPE_BINARY)) {
        return frame_builder_unsupported(builder,
                                         "showing BINARY values in any spark.sql.binaryOutputStyle but HEX_DISCRETE");
    }
    Batch rows;
    if (!frame_builder_collect(
            builder, plan_limit(grid->arena, relation_plan(grid->arena, input->relation), (int64_t)wanted + 1, 0),
            &rows)) {
        return false;
    }
    *grid = (Grid){
        .arena = grid->arena, .columns = columns.count, .rows = MIN(rows.rows, wanted), .has_more = rows.rows > wanted};
    for (size_t at = 0; at < columns.count; at++) {
        list_push(grid->arena, &grid->cells, cell_of(grid->arena, columns.items[at]->name, 0));
    }
    Buffer text = {.arena = grid->arena};
    for (size_t at = 0; at < grid->rows * columns.count; at++) {
        text.size = 0;
        put_value(&text, rows.columns[at % columns.count], at / columns.count, builder->command.semantics.zone);
        list_push(grid->arena, &grid->cells, cell_of(grid->arena, buffer_str(&text), options.width));
    }
    return true;
}

bool dataframe_show(FrameBuilder *builder, ShowOptions options) {
    Arena *arena = builder->arena;
    Grid grid = {.arena = arena};
    if (!read_grid(builder, options, &grid)) {
        return false;
    }
    Buffer out = {.arena = arena};
    switch (options.layout) {
    case SHOW_TABLE: put_table(&out, &grid, options.width > 0); break;
    case SHOW_VERTICAL: put_records(&out, &grid); break;
    case SHOW_HTML: put_html(&out, &grid); break;
    }
    bool as_html = options.layout == SHOW_HTML;
    if (grid.has_more) {
        buffer_format(&out, "only showing top %zu row%s%s", grid.rows, grid.rows == 1 ? "" : "s", as_html ? "\n" : "");
    }
    builder->frame->is_action = true;
    const Expr *column =
        expr_new_column(arena, as_html ? STR("html_string") : STR("show_string"), type_of(TYPE_STRING), false);
    return frame_builder_adopt(
        builder, plan_make(arena, (Plan){.kind = PLAN_VALUES,
                                         .values.row_count = 1,
                                         .output = EXPR_LIST(arena, column),
                                         .values.cells = EXPR_LIST(arena, make_string(arena, buffer_str(&out)))}));
}
