/* file_overlay.h: how the files that a transaction sees differ from those that are stored. Private to table/hive.
 *
 * It is a tree of the paths that have changed. A path with no node is as it is stored, unless a node above it hides.
 *
 *     orders                 exists
 *         dt=1               hides, exists       an overwritten partition: a folder with only what is listed here
 *             part-a         exists, staged      a file that is still in a staging folder
 *         dt=2               hides               a dropped partition
 *         dt=3               exists
 *             part-b         hides               a rewritten file; the other stored files of dt=3 show
 *
 * Paths are real. The overlay itself touches no file. */
#pragma once

#include "io/file_system.h"

/* Begins the name of a control folder or an annex that is inside a table. No change to the table hides those. */
#define PROTOCOL_PREFIX ".firesteel"

typedef struct OverlayNode OverlayNode;
struct OverlayNode {
    Str name;
    Str path;
    bool hides;        /* what is stored at and under it is gone */
    FileStatus status; /* as far as the overlay itself has something here */
    /* Of a file: where it is. Of a folder: one that holds exactly what is listed under it, or absent. */
    Str staged;
    void *owner;                     /* whose commit makes the changes at and under it; NULL for that of its parent */
    LIST_OF(OverlayNode *) children; /* sorted by name */
};

typedef struct FileOverlay {
    Arena *arena;
    OverlayNode top;
} FileOverlay;

/* ---- Reading. ---- */

typedef struct OverlayPlace {
    const OverlayNode *node; /* NULL if the path has none */
    bool is_hidden;          /* what is stored there does not count */
} OverlayPlace;

/* `path` may lead through links. */
OverlayPlace file_overlay_find(const FileOverlay *overlay, Arena *scratch, Str path);
/* NULL if it has none of that name. */
OverlayNode *file_overlay_child(const OverlayNode *node, Str name);
/* `*entries`, which is sorted, has what is stored in the place's folder, and becomes what is seen there. */
void file_overlay_merge(OverlayPlace place, Arena *arena, FolderEntries *entries);
/* The path of a node at, above or under `path` that has another owner; or absent. */
Str file_overlay_find_rival(const FileOverlay *overlay, Str path, const void *owner);

/* ---- Changing. Each copies its paths. ---- */

/* Gives `path` a node and its owner, and changes nothing that is seen. */
void file_overlay_claim(FileOverlay *overlay, Str path, void *owner);
void file_overlay_remove(FileOverlay *overlay, Str path);
/* A file, or a folder, which keeps what it holds. `staged` is as in OverlayNode once all that it holds has been added,
 * so a folder is added after its contents. Missing parents are made. */
void file_overlay_add(FileOverlay *overlay, Str path, FileStatus status, Str staged);
