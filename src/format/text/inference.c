/* inference.c: opening and closing a file around its visitor, and trying splits ahead of their turn. */
#include "format/text/inference.h"

#include "base/warning_log.h"
#include "format/bad_files.h"
#include "io/file_scope.h"

/* A smaller file is not worth opening just to find its splits. */
enum { LEAST_SPLIT_FILE_SIZE = 8 << 20 };

typedef struct Piece {
    size_t file;
    const FileSummary *summary; /* NULL for a whole file */
    size_t split;
} Piece;

typedef LIST_OF(Piece) PieceList;

static bool visit_piece(Arena *arena, const FormatContext *context, FileSet files, Piece piece, FileVisitor *visit,
                        void *state, Error *err) {
    if (!files.size(files.context, piece.file)) {
        return true;
    }
    Arena *scratch = arena_child(arena);
    ReadRequest request = {.context = *context,
                           .file = files.open(files.context, scratch, piece.file, err),
                           .summary = piece.summary,
                           .split = piece.split};
    bool ok = request.file && visit(state, scratch, &request, err);
    file_close(request.file);
    arena_free(scratch);
    return ok;
}

static bool skip_or_fail(const FormatContext *context, FileSet files, size_t file, Error *err) {
    Str path = files.path(files.context, file);
    return bad_file_is_skipped(context, path, err) || error_in(err, "file %.*s", STR_ARG(path));
}

bool inference_visit(Arena *arena, const FormatContext *context, FileSet files, size_t file, FileVisitor *visit,
                     void *state, Error *err) {
    return visit_piece(arena, context, files, (Piece){.file = file}, visit, state, err) ||
           skip_or_fail(context, files, file, err);
}

/* ---- On all threads. ---- */

typedef struct Lookahead {
    Budget *budget;
    const FormatContext *context;
    FileSet files;
    const Inference *inference;
    PieceList pieces;
    atomic_size_t next;
    atomic_size_t first_unsettled; /* of the pieces that were tried */
} Lookahead;

/* A file that cannot be summarized is one piece, whose visit finds the cause. */
static void add_pieces(Lookahead *ahead, Arena *arena, size_t file) {
    FileSet files = ahead->files;
    const FileSummary *summary = NULL;
    if (thread_pool_size(ahead->context->pool) > 1 && files.size(files.context, file) > LEAST_SPLIT_FILE_SIZE) {
        Error found_again;
        File *opened = files.open(files.context, arena, file, &found_again);
        summary = opened ? ahead->inference->summarize(arena, ahead->context, opened, &found_again) : NULL;
        file_close(opened);
    }
    for (size_t split = 0; split < (summary ? summary->splits.count : 1); split++) {
        list_push(arena, &ahead->pieces, (Piece){.file = file, .summary = summary, .split = split});
    }
}

static bool changes_nothing(const Lookahead *ahead, Piece piece) {
    Error found_again;
    Arena *arena = cancel_is_requested(file_scope()->cancel) ? NULL : arena_create(ahead->budget, &found_again);
    if (!arena) {
        return false;
    }
    const Inference *inference = ahead->inference;
    void *copy = inference->copy(arena, inference->state);
    WarningLog *log = warning_log_new(arena);
    FormatContext context = *ahead->context;
    context.warnings = warning_log_input(log);
    bool is_settled = visit_piece(arena, &context, ahead->files, piece, inference->visit, copy, &found_again) &&
                      warning_log_finish(log).count == 0 && inference->is_same(copy, inference->state);
    arena_free(arena);
    return is_settled;
}

static void try_pieces(void *context, UNUSED size_t thread) {
    Lookahead *ahead = context;
    for (size_t at; (at = ahead->next++) < ahead->first_unsettled;) {
        if (!changes_nothing(ahead, ahead->pieces.items[at])) {
            size_t known = ahead->first_unsettled;
            while (at < known && !atomic_compare_exchange_weak(&ahead->first_unsettled, &known, at)) {
            }
        }
    }
}

/* The first piece from `first` on that must be visited in its turn, or the number of pieces. */
static size_t skip_settled_pieces(Lookahead *ahead, size_t first) {
    ThreadPool *pool = ahead->context->pool;
    size_t threads = MIN(thread_pool_size(pool), ahead->pieces.count - first);
    if (threads < 2) {
        return first;
    }
    ahead->next = first;
    ahead->first_unsettled = ahead->pieces.count;
    thread_pool_run(pool, threads, try_pieces, ahead);
    return ahead->first_unsettled;
}

static bool visit_pieces(Lookahead *ahead, Arena *arena, Error *err) {
    const Inference *inference = ahead->inference;
    const Piece *pieces = ahead->pieces.items;
    /* Where looking ahead gains nothing, it is tried half as often each time. */
    size_t pause = 1, next_look = 1;
    for (size_t at = 0; at < ahead->pieces.count;) {
        if (at >= next_look) {
            size_t unsettled = skip_settled_pieces(ahead, at);
            pause = unsettled > at ? 1 : 2 * pause;
            next_look = unsettled + pause;
            at = unsettled;
            continue;
        }
        Piece piece = pieces[at++];
        if (!cancel_check(file_scope()->cancel, err)) {
            return false;
        }
        if (!visit_piece(arena, ahead->context, ahead->files, piece, inference->visit, inference->state, err)) {
            if (!skip_or_fail(ahead->context, ahead->files, piece.file, err)) {
                return false;
            }
            while (at < ahead->pieces.count && pieces[at].file == piece.file) {
                at++;
            }
        }
    }
    return true;
}

bool inference_visit_all(Arena *arena, const FormatContext *context, FileSet files, const size_t *order,
                         const Inference *inference, Error *err) {
    Arena *scratch = arena_child(arena);
    Lookahead ahead = {.budget = arena_budget(arena), .context = context, .files = files, .inference = inference};
    for (size_t at = 0; at < files.count; at++) {
        add_pieces(&ahead, scratch, order ? order[at] : at);
    }
    bool ok = visit_pieces(&ahead, scratch, err);
    arena_free(scratch);
    return ok;
}
