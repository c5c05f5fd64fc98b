/* system.h: what Linux tells of the machine and the process, and the calls in which its C library differs from others.
 */
#pragma once

#include "base/memory/arena.h"

/* The machine's memory, or the container's limit if that is lower. */
size_t os_memory_limit(void);
/* 0 if it is not known. */
size_t os_resident_size(void);
void os_prefer_huge_pages(void *start, size_t size);
/* Gives the system what malloc holds free. */
void os_trim_malloc(void);

/* The path of the running program, or absent. */
Str os_program_path(Arena *arena);
/* A number that is the same for all processes that mean the same by a process id. False if it cannot be known. */
bool os_process_namespace(uint64_t *id);

/* Returns once a change to a file would be stamped later than `time`, in nanoseconds since the epoch. Many file systems
 * take that stamp from a clock that moves only every few milliseconds. A time further in the future is not waited for.
 */
void os_wait_for_file_time_after(int64_t time);

enum { OS_ERROR_TEXT_SIZE = 128 };
/* As strerror, and safe from any thread. The text may lie in `room`. */
const char *os_error_text(int code, char room[OS_ERROR_TEXT_SIZE]);

/* As qsort, with a context for `compare`. */
void os_sort(void *items, size_t count, size_t size, int (*compare)(const void *a, const void *b, void *context),
             void *context);
