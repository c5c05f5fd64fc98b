/* lease.h: an object that says its maker is still at work. It stands in for the flock that a dead process loses.
 *
 * A thread writes it again four times in each term, and never makes it anew once it has been deleted. Its name holds
 * the term, and which process of which machine has it. It is dead once a term has passed with no write, by the store's
 * clock; and at once to those who can see that the process is gone. Taking a live lease for dead makes its statement
 * fail, and harms no table. */
#pragma once

#include "io/objects.h"

#define WRITER_PREFIX "writer-"
#define READER_PREFIX "reader-"

typedef struct Lease Lease;

/* A writer's also checks that the store honours conditional writes. `now` is the store's clock. */
MUST_USE Lease *lease_take(Arena *arena, Str root, const char *prefix, int64_t now, Error *err);
/* Stops writing it, so that this process takes it for dead. The object stays. Call it before `arena` is freed. */
void lease_stop(Lease *lease);

/* What follows the prefix. */
Str lease_name(const Lease *lease);

/* Of any lease, by that name. Times are in seconds. */
int64_t lease_term(Str name);
int64_t lease_start(Str name);
bool lease_is_alive(Str name, FileStatus status, int64_t now);
