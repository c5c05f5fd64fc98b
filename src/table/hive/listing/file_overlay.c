/* file_overlay.c: walking and changing the tree of changed paths. */
#include "table/hive/listing/file_overlay.h"

#include "catalog/location.h"

/* The names of a path, from the top down. The first is an object's bucket, and is empty in a local path. */
typedef struct PathSteps {
    Str path;
    size_t next;
    Str name;
} PathSteps;

static PathSteps steps_of(Str path) {
    return (PathSteps){.path = path, .next = path.size - path_without_scheme(path).size};
}

static bool take_step(PathSteps *steps) {
    if (steps->next >= steps->path.size) {
        return false;
    }
    Str rest = str_slice(steps->path, steps->next, steps->path.size);
    steps->name = str_slice(rest, 0, MIN(str_find(rest, STR("/")), rest.size));
    steps->next += steps->name.size + 1;
    return true;
}

/* Where the child of this name is, or belongs. */
static size_t position_of(const OverlayNode *node, Str name) {
    size_t low = 0, high = node->children.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (str_compare(node->children.items[middle]->name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

OverlayNode *file_overlay_child(const OverlayNode *node, Str name) {
    size_t at = position_of(node, name);
    bool is_there = at < node->children.count && str_equal(node->children.items[at]->name, name);
    return is_there ? node->children.items[at] : NULL;
}

/* ---- Reading. ---- */

static OverlayPlace find_real(const FileOverlay *overlay, Str path) {
    OverlayPlace place = {.node = &overlay->top};
    for (PathSteps steps = steps_of(path); place.node && take_step(&steps);) {
        place.node = file_overlay_child(place.node, steps.name);
        if (place.node) {
            place.is_hidden |= place.node->hides;
        } else if (str_starts_with(steps.name, STR(PROTOCOL_PREFIX))) {
            place.is_hidden = false;
        }
    }
    return place;
}

/* The path is tried as it is first, since a link that the overlay hides leads nowhere. */
OverlayPlace file_overlay_find(const FileOverlay *overlay, Arena *scratch, Str path) {
    OverlayPlace place = find_real(overlay, path);
    Str real;
    if (place.node || place.is_hidden || !path_has(path, FILES_ARE_LOCAL) ||
        !path_real(scratch, path, &real, &(Error){0})) {
        return place;
    }
    return find_real(overlay, real);
}

void file_overlay_merge(OverlayPlace place, Arena *arena, FolderEntries *entries) {
    const FolderEntry *stored = entries->items, *end = stored + entries->count;
    FolderEntries merged = {0};
    for (size_t at = 0; place.node && at < place.node->children.count; at++) {
        const OverlayNode *child = place.node->children.items[at];
        while (stored < end && str_compare(stored->name, child->name) < 0) {
            list_push(arena, &merged, *stored++);
        }
        bool is_stored = stored < end && str_equal(stored->name, child->name);
        if (child->status.exists) {
            list_push(arena, &merged, (FolderEntry){.name = arena_str(arena, child->name), .status = child->status});
        } else if (is_stored && !child->hides) {
            list_push(arena, &merged, *stored);
        }
        stored += is_stored;
    }
    while (stored < end) {
        list_push(arena, &merged, *stored++);
    }
    *entries = merged;
}

/* All that is under a node has that node's owner. */
static Str find_rival_under(const OverlayNode *node, const void *owner) {
    Str found = node->owner && node->owner != owner ? node->path : (Str){0};
    for (size_t at = 0; !node->owner && !found.data && at < node->children.count; at++) {
        found = find_rival_under(node->children.items[at], owner);
    }
    return found;
}

Str file_overlay_find_rival(const FileOverlay *overlay, Str path, const void *owner) {
    const OverlayNode *node = &overlay->top;
    for (PathSteps steps = steps_of(path); node && !node->owner && take_step(&steps);) {
        node = file_overlay_child(node, steps.name);
    }
    return node ? find_rival_under(node, owner) : (Str){0};
}

/* ---- Changing. ---- */

static OverlayNode *open_child(Arena *arena, OverlayNode *node, const PathSteps *steps) {
    OverlayNode *child = file_overlay_child(node, steps->name);
    if (child) {
        return child;
    }
    child = ARENA_NEW(arena, OverlayNode);
    child->path = arena_str(arena, str_slice(steps->path, 0, steps->next - 1));
    child->name = str_slice(child->path, child->path.size - steps->name.size, child->path.size);
    size_t at = position_of(node, child->name);
    list_push(arena, &node->children, child);
    OverlayNode **place = node->children.items + at;
    memmove(place + 1, place, (node->children.count - 1 - at) * sizeof(OverlayNode *));
    *place = child;
    return child;
}

typedef enum Purpose { TO_CLAIM, TO_REMOVE, TO_ADD } Purpose;

static OverlayNode *open_node(FileOverlay *overlay, Str path, Purpose purpose) {
    OverlayNode *node = &overlay->top;
    for (PathSteps steps = steps_of(path); take_step(&steps);) {
        if (purpose != TO_CLAIM) {
            node->staged = (Str){0};
        }
        if (purpose == TO_ADD) {
            node->status = (FileStatus){.exists = true, .is_folder = true};
        }
        node = open_child(overlay->arena, node, &steps);
    }
    return node;
}

void file_overlay_claim(FileOverlay *overlay, Str path, void *owner) {
    open_node(overlay, path, TO_CLAIM)->owner = owner;
}

/* A staged file has a name that no stored one has, or else that one has been removed already. */
void file_overlay_remove(FileOverlay *overlay, Str path) {
    OverlayNode *node = open_node(overlay, path, TO_REMOVE);
    bool is_staged_file = node->status.exists && !node->status.is_folder;
    *node = (OverlayNode){
        .name = node->name, .path = node->path, .hides = node->hides || !is_staged_file, .owner = node->owner};
}

void file_overlay_add(FileOverlay *overlay, Str path, FileStatus status, Str staged) {
    const OverlayNode *known = find_real(overlay, path).node;
    if (status.is_folder && !staged.data && known && known->status.is_folder) {
        return;
    }
    OverlayNode *node = open_node(overlay, path, TO_ADD);
    node->status = status;
    node->staged = arena_str(overlay->arena, staged);
}
