/* file_view.c: folders out of flat listings. Objects are compared by name, so that `s3:` and `s3a:` are one. */
#include "table/hive/listing/file_view.h"

#include "table/hive/commit/deferred.h"
#include "table/hive/history/past_files.h"
#include "table/hive/listing/overlaid_view.h"
#include "table/hive/local/folders.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>

enum { FOLDERS_PER_PAGE = 8, MAX_ALTERNATIVES = 10000 };

/* All the objects whose names start with one of `prefixes`. Both are sorted, and no prefix starts with another. */
typedef struct Region {
    StrList prefixes;
    StoredObjects objects;
} Region;

typedef struct Watch {
    TableState state;
    StrList hidden; /* sorted names */
} Watch;

struct FileView {
    Arena *arena;
    OverlayCursor overlay;
    const PastFiles *past; /* or NULL */
    LIST_OF(Region) regions;
    LIST_OF(Watch *) watches;
    LIST_OF(const Watch *) hiding; /* those that hide something */
    bool watched_late;             /* a state was first read after its objects were listed */
};

FileView *file_view_new(Arena *arena) {
    FileView *view = ARENA_NEW(arena, FileView);
    view->arena = arena;
    view->overlay = (OverlayCursor){.overlay = deferred_overlay(), .arena = arena};
    return view;
}

void file_view_show_past(FileView *view, const PastFiles *past) { view->past = past; }

static int compare_texts(const void *a, const void *b) { return str_compare(*(const Str *)a, *(const Str *)b); }

static int compare_names(const void *a, const void *b) {
    return str_compare(object_name(*(const Str *)a), object_name(*(const Str *)b));
}

/* The position of the first of `count` paths, `stride` bytes apart, whose name is at least `name`. */
static size_t first_from(const void *paths, size_t count, size_t stride, Str name) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (str_compare(object_name(*(const Str *)((const char *)paths + middle * stride)), name) < 0) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* ---- Watching. ---- */

static void set_state(FileView *view, Watch *watch, const TableState *state) {
    *watch = (Watch){.state = *state, .hidden = table_state_hidden(view->arena, state)};
    if (watch->hidden.count) {
        qsort(watch->hidden.items, watch->hidden.count, sizeof(Str), compare_texts);
        list_push(view->arena, &view->hiding, watch);
    }
}

static Watch *find_watch(const FileView *view, Str root) {
    for (size_t left = view->watches.count; left > 0; left--) {
        if (str_equal(object_name(view->watches.items[left - 1]->state.root), object_name(root))) {
            return view->watches.items[left - 1];
        }
    }
    return NULL;
}

void file_view_adopt(FileView *view, const TableState *state) {
    if (!find_watch(view, state->root)) {
        list_push(view->arena, &view->watches, ARENA_NEW(view->arena, Watch));
        view->watches.items[view->watches.count - 1]->state.root = state->root;
    }
    set_state(view, find_watch(view, state->root), state);
}

const TableState *file_view_watch(FileView *view, Str root, Error *err) {
    TableState state;
    if (!find_watch(view, root)) {
        if (!table_state_observe(view->arena, root, &state, err)) {
            return NULL;
        }
        file_view_adopt(view, &state);
    }
    return &find_watch(view, root)->state;
}

bool file_view_hides(const FileView *view, Str path) {
    Str name = object_name(path);
    for (size_t at = 0; at < view->hiding.count; at++) {
        StrList hidden = view->hiding.items[at]->hidden;
        if (hidden.count && bsearch(&name, hidden.items, hidden.count, sizeof(Str), compare_texts)) {
            return true;
        }
    }
    return false;
}

static void forget_listings(FileView *view) { memset(&view->regions, 0, sizeof(view->regions)); }

bool file_view_refresh(FileView *view, bool *has_changed, Error *err) {
    *has_changed = view->watched_late;
    view->watched_late = false;
    memset(&view->hiding, 0, sizeof(view->hiding));
    for (size_t at = 0; at < view->watches.count; at++) {
        Watch *watch = view->watches.items[at];
        TableState now;
        if (!table_state_observe(view->arena, watch->state.root, &now, err)) {
            return false;
        }
        *has_changed |= now.generation != watch->state.generation || now.plans != watch->state.plans;
        set_state(view, watch, &now);
    }
    forget_listings(view);
    return true;
}

/* ---- Listing. ---- */

static Str as_prefix(const FileView *view, Str folder) { return path_join(view->arena, folder, STR("")); }

static const Region *region_of(const FileView *view, Str path) {
    Str name = object_name(path);
    for (const Region *region = view->regions.items; region < view->regions.items + view->regions.count; region++) {
        size_t at = first_from(region->prefixes.items, region->prefixes.count, sizeof(Str), name);
        for (size_t near = at ? at - 1 : 0; near <= at && near < region->prefixes.count; near++) {
            if (str_starts_with(name, object_name(region->prefixes.items[near]))) {
                return region;
            }
        }
    }
    return NULL;
}

/* Gives up, adding nothing, after `max_pages` if that is not 0. */
static bool add_region(FileView *view, StrList prefixes, size_t max_pages, Error *err) {
    ObjectListing listing = {.max_pages = max_pages};
    if (!objects_list(view->arena, prefixes, &listing, err)) {
        return false;
    }
    for (size_t at = 0; !listing.is_partial && at < listing.objects.count; at++) {
        Str root = object_root_of_state(view->arena, listing.objects.items[at].path);
        view->watched_late |= root.data && !find_watch(view, root);
        if (root.data && !file_view_watch(view, root, err)) {
            return false;
        }
    }
    if (!listing.is_partial) {
        objects_sort(listing.objects);
        list_push(view->arena, &view->regions, (Region){.prefixes = prefixes, .objects = listing.objects});
    }
    return true;
}

static bool cover(FileView *view, Str prefix, size_t max_pages, Error *err) {
    return region_of(view, prefix) ||
           add_region(view, (StrList){.items = arena_copy(view->arena, &prefix, sizeof(prefix)), .count = 1}, max_pages,
                      err);
}

static bool objects_from(FileView *view, Str prefix, StoredObjects *objects, Error *err) {
    if (!cover(view, prefix, 0, err)) {
        return false;
    }
    StoredObjects all = region_of(view, prefix)->objects;
    Str name = object_name(prefix), beyond = arena_format(view->arena, "%.*s\xff", STR_ARG(name));
    size_t first = first_from(all.items, all.count, sizeof(StoredObject), name);
    *objects = (StoredObjects){.items = all.count ? all.items + first : NULL,
                               .count = first_from(all.items, all.count, sizeof(StoredObject), beyond) - first};
    return true;
}

bool file_view_objects(FileView *view, Str folder, StoredObjects *objects, Error *err) {
    return objects_from(view, as_prefix(view, folder), objects, err);
}

/* Of sorted prefixes of one table. It ends between characters. */
static Str common_start(Str first, Str last) {
    Str name = object_name(first), other = object_name(last);
    size_t size = 0;
    while (size < MIN(name.size, other.size) && name.data[size] == other.data[size]) {
        size++;
    }
    while (size < name.size && ((unsigned char)name.data[size] & 0xc0) == 0x80) {
        size--;
    }
    return str_slice(first, 0, first.size - name.size + size);
}

/* Those that no region covers yet, as a region has them. */
static StrList missing_prefixes(const FileView *view, StrList sorted) {
    StrList missing = {0};
    for (size_t at = 0; at < sorted.count; at++) {
        Str prefix = sorted.items[at];
        if (!region_of(view, prefix) &&
            !(missing.count && str_starts_with(object_name(prefix), object_name(missing.items[missing.count - 1])))) {
            list_push(view->arena, &missing, prefix);
        }
    }
    return missing;
}

/* The folders of a table come in one listing of what they have in common, unless that turns out to take longer than
 * listing each: they may be few among many. */
bool file_view_prepare(FileView *view, StrList folders, Error *err) {
    StrList prefixes = {0};
    for (size_t at = 0; at < folders.count; at++) {
        if (path_has(folders.items[at], FILES_LIST_BY_PREFIX)) {
            list_push(view->arena, &prefixes, as_prefix(view, folders.items[at]));
        }
    }
    if (!prefixes.count) {
        return true;
    }
    qsort(prefixes.items, prefixes.count, sizeof(Str), compare_names);
    prefixes = missing_prefixes(view, prefixes);
    for (size_t first = 0, end = 0; first < prefixes.count; first = end) {
        Str root = object_root(view->arena, str_slice(prefixes.items[first], 0, prefixes.items[first].size - 1));
        while (end < prefixes.count && path_is_within(object_name(prefixes.items[end]), object_name(root))) {
            end++;
        }
        if (!file_view_watch(view, root, err) ||
            (end - first > 1 && !cover(view, common_start(prefixes.items[first], prefixes.items[end - 1]),
                                       1 + (end - first) / FOLDERS_PER_PAGE, err))) {
            return false;
        }
    }
    prefixes = missing_prefixes(view, prefixes);
    return !prefixes.count || add_region(view, prefixes, 0, err);
}

static StoredObjects visible(const FileView *view, StoredObjects objects) {
    StoredObjects kept = {0};
    for (size_t at = 0; view->hiding.count && at < objects.count; at++) {
        if (!file_view_hides(view, objects.items[at].path)) {
            list_push(view->arena, &kept, objects.items[at]);
        }
    }
    return view->hiding.count ? kept : objects;
}

static bool stored_status(FileView *view, Str path, FileStatus *status, Error *err) {
    StoredObjects objects;
    if (view->past) {
        return past_files_status(view->past, path, status, err);
    }
    if (!path_has(path, FILES_LIST_BY_PREFIX)) {
        return path_status(path.data, status, err);
    }
    if (!file_view_objects(view, path, &objects, err)) {
        return false;
    }
    bool is_folder = visible(view, objects).count || !object_key(path).size;
    *status = (FileStatus){.exists = is_folder, .is_folder = is_folder};
    if (is_folder || objects.count || file_view_hides(view, path)) {
        return true;
    }
    if (!region_of(view, path)) {
        return object_status(view->arena, path, status, err);
    }
    bool ok = objects_from(view, path, &objects, err);
    if (ok && objects.count && object_name(objects.items[0].path).size == object_name(path).size) {
        *status = objects.items[0].status;
    }
    return ok;
}

bool file_view_status(FileView *view, Str path, FileStatus *status, Error *err) {
    OverlayPlace place = overlay_cursor_find(&view->overlay, path);
    *status = place.node ? place.node->status : (FileStatus){0};
    return status->exists || place.is_hidden || stored_status(view, path, status, err);
}

Str file_view_staged_path(FileView *view, Str path) { return overlay_cursor_staged_path(&view->overlay, path); }

static bool list_stored(FileView *view, Str folder, FolderEntries *entries, Error *err) {
    StoredObjects objects;
    if (view->past) {
        return past_files_list(view->past, folder, entries, err);
    }
    if (!path_has(folder, FILES_LIST_BY_PREFIX)) {
        return folder_list(view->arena, folder.data, entries, err);
    }
    *entries = (FolderEntries){0};
    if (!file_view_objects(view, folder, &objects, err)) {
        return false;
    }
    objects_as_entries(view->arena, visible(view, objects), object_name(folder).size + 1, entries);
    if (entries->count > 1) {
        qsort(entries->items, entries->count, sizeof(FolderEntry), compare_texts); /* an entry begins with its name */
    }
    return true;
}

bool file_view_list(FileView *view, Str folder, FolderEntries *entries, Error *err) {
    OverlayPlace place = overlay_cursor_find(&view->overlay, folder);
    *entries = (FolderEntries){0};
    if (!place.is_hidden && !list_stored(view, folder, entries, err)) {
        return false;
    }
    if (place.node) {
        file_overlay_merge(place, view->arena, entries);
    }
    return true;
}

static bool is_overlaid(FileView *view, Str folder) {
    OverlayPlace place = overlay_cursor_find(&view->overlay, folder);
    return place.node || place.is_hidden;
}

/* ---- Subfolders. ---- */

static FolderEntry subfolder(Str name) {
    return (FolderEntry){.name = name, .status = {.exists = true, .is_folder = true}};
}

static FolderEntries only_folders(Arena *arena, FolderEntries entries) {
    FolderEntries folders = {0};
    for (size_t at = 0; at < entries.count; at++) {
        if (entries.items[at].status.is_folder) {
            list_push(arena, &folders, entries.items[at]);
        }
    }
    return folders;
}

bool file_view_subfolders(FileView *view, Str folder, FolderEntries *entries, Error *err) {
    if (!path_has(folder, FILES_LIST_BY_PREFIX) && !is_overlaid(view, folder)) {
        return folder_list_subfolders(view->arena, folder, SIZE_MAX, entries, err);
    }
    bool ok = file_view_list(view, folder, entries, err);
    *entries = only_folders(view->arena, *entries);
    return ok;
}

/* In an object store, those on the first page. */
bool file_view_sample_subfolders(FileView *view, Str folder, size_t limit, FolderEntries *entries, Error *err) {
    if (overlay_cursor_find(&view->overlay, folder).is_hidden) {
        return file_view_subfolders(view, folder, entries, err);
    }
    if (!path_has(folder, FILES_LIST_BY_PREFIX)) {
        return folder_list_subfolders(view->arena, folder, limit, entries, err);
    }
    Str prefix = as_prefix(view, folder);
    ObjectListing listing = {.max_pages = 1};
    if (region_of(view, prefix)) {
        return file_view_subfolders(view, folder, entries, err);
    }
    *entries = (FolderEntries){0};
    if (!objects_list(view->arena, (StrList){.items = &prefix, .count = 1}, &listing, err)) {
        return err->condition == ERR_OBJECT_STORE_DENIED;
    }
    objects_sort(listing.objects);
    if (!listing.is_partial) {
        StrList whole = {.items = arena_copy(view->arena, &prefix, sizeof(prefix)), .count = 1};
        list_push(view->arena, &view->regions, (Region){.prefixes = whole, .objects = listing.objects});
    }
    objects_as_entries(view->arena, listing.objects, object_name(prefix).size, entries);
    *entries = only_folders(view->arena, *entries);
    return true;
}

/* All in one round of requests, and none for what has been listed already. */
static bool probe_objects(FileView *view, Str folder, StrList names, FolderEntries *entries, Error *err) {
    StrList unknown = {0};
    ObjectListing listing = {.max_pages = 1};
    for (size_t at = 0; at < names.count; at++) {
        Str prefix = as_prefix(view, path_join(view->arena, folder, names.items[at]));
        StoredObjects known = {0};
        if (!region_of(view, prefix)) {
            list_push(view->arena, &unknown, prefix);
        } else if (objects_from(view, prefix, &known, err) && known.count) {
            list_push(view->arena, entries, subfolder(names.items[at]));
        }
    }
    if (unknown.count && !objects_list(view->arena, unknown, &listing, err)) {
        return err->condition == ERR_OBJECT_STORE_DENIED;
    }
    objects_sort(listing.objects);
    objects_as_entries(view->arena, listing.objects, object_name(as_prefix(view, folder)).size, entries);
    return true;
}

bool file_view_probe(FileView *view, Str folder, StrList names, FolderEntries *entries, Error *err) {
    *entries = (FolderEntries){0};
    if (overlay_cursor_find(&view->overlay, folder).is_hidden) {
        return true; /* what a transaction writes has no folder that anyone probes for */
    }
    if (path_has(folder, FILES_LIST_BY_PREFIX)) {
        return probe_objects(view, folder, names, entries, err);
    }
    for (size_t at = 0; at < names.count; at++) {
        FileStatus status;
        if (path_status(path_join(view->arena, folder, names.items[at]).data, &status, err) && status.is_folder) {
            list_push(view->arena, entries, subfolder(names.items[at]));
        }
    }
    return true;
}

/* ---- Patterns. ---- */

static bool glob_local(Arena *arena, Str pattern, StrList *matches, Error *err) {
    glob_t found = {0};
    int status = glob(pattern.data, GLOB_BRACE, NULL, &found);
    bool ok = status == 0 || status == GLOB_NOMATCH || error_from_errno(err, "expand", pattern.data);
    for (size_t at = 0; ok && at < found.gl_pathc; at++) {
        list_push(arena, matches, arena_str(arena, str_from(found.gl_pathv[at])));
    }
    globfree(&found);
    return ok;
}

/* Spells out `{a,b}`, innermost first. */
static bool expand_braces(Arena *arena, Str pattern, StrList *patterns, Error *err) {
    StrList waiting = {0};
    list_push(arena, &waiting, pattern);
    for (size_t at = 0; at < waiting.count; at++) {
        const char *text = waiting.items[at].data, *close = strchr(text, '}');
        const char *open = close ? str_find_last((Str){.data = text, .size = (size_t)(close - text)}, '{') : NULL;
        for (const char *choice = open; choice && choice < close; choice += strcspn(choice + 1, ",}") + 1) {
            list_push(arena, &waiting,
                      arena_format(arena, "%.*s%.*s%s", (int)(open - text), text, (int)strcspn(choice + 1, ",}"),
                                   choice + 1, close + 1));
        }
        if (!open) {
            list_push(arena, patterns, waiting.items[at]);
        }
        if (waiting.count > MAX_ALTERNATIVES) {
            return error_limit(err, "The number of alternatives in a path", MAX_ALTERNATIVES);
        }
    }
    return true;
}

/* As many steps of `name` as `pattern` has. */
static Str leading_steps(Str name, const char *pattern) {
    size_t size = strcspn(name.data, "/");
    for (const char *slash = pattern; size < name.size && (slash = strchr(slash, '/')); slash++) {
        size += 1 + strcspn(name.data + size + 1, "/");
    }
    return str_slice(name, 0, size);
}

static bool glob_objects(FileView *view, Str pattern, StrList *matches, Error *err) {
    StoredObjects objects;
    Str name = object_name(pattern), last = {0};
    Str start = str_slice(pattern, 0, strcspn(pattern.data, "*?[\\")), stem = path_name(start);
    /* The states of the tables that `orders_*` may match are under `.orders_`, and are watched once they are seen. */
    Str controls = arena_format(view->arena, "%.*s.%.*s", (int)(start.size - stem.size), start.data, STR_ARG(stem));
    if (!objects_from(view, start, &objects, err) || !cover(view, controls, 0, err)) {
        return false;
    }
    objects = visible(view, objects);
    for (const StoredObject *object = objects.items; object < objects.items + objects.count; object++) {
        Str steps = leading_steps(object_name(object->path), name.data);
        if (!str_equal(steps, last)) {
            last = steps;
            Str path =
                arena_format(view->arena, "%.*s%.*s", (int)(pattern.size - name.size), pattern.data, STR_ARG(steps));
            if (!str_ends_with(path, STR("/")) && fnmatch(pattern.data, path.data, FNM_PATHNAME | FNM_PERIOD) == 0) {
                list_push(view->arena, matches, path);
            }
        }
    }
    return true;
}

bool file_view_glob(FileView *view, StrList patterns, StrList *matches, Error *err) {
    bool is_local = !path_has(patterns.items[0], FILES_LIST_BY_PREFIX) && !view->overlay.overlay;
    StrList expanded = {0};
    bool ok = true;
    *matches = (StrList){0};
    for (size_t at = 0; ok && at < patterns.count; at++) {
        ok = is_local ? glob_local(view->arena, patterns.items[at], matches, err)
                      : expand_braces(view->arena, patterns.items[at], &expanded, err);
    }
    if (is_local) {
        return ok;
    }
    for (size_t at = 0; ok && at < expanded.count; at++) {
        ok = view->overlay.overlay ? overlaid_view_glob(view, view->arena, expanded.items[at], matches, err)
                                   : glob_objects(view, expanded.items[at], matches, err);
    }
    names_sort(*matches);
    size_t kept = 0;
    for (size_t at = 0; at < matches->count; at++) {
        matches->items[kept] = matches->items[at];
        kept += !kept || !str_equal(matches->items[kept - 1], matches->items[at]);
    }
    matches->count = kept;
    return ok;
}
