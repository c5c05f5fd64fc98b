/* build_id.c: the GNU build id, from the notes of the loaded ELF object that this file is in. */
#include "base/os/build_id.h"

#include <link.h>

static const char owner[] = "GNU";

static size_t padded(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

static Str find_in_notes(const char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t contents = padded(at + sizeof(*note) + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof(owner) &&
            !memcmp(note + 1, owner, sizeof(owner))) {
            return (Str){.data = notes + contents, .size = note->n_descsz};
        }
        at = padded(contents + note->n_descsz, alignment);
    }
    return (Str){0};
}

static int visit_object(struct dl_phdr_info *object, UNUSED size_t size, void *result) {
    const ElfW(Phdr) *first = object->dlpi_phdr, *end = first + object->dlpi_phnum;
    uintptr_t own = (uintptr_t)owner - object->dlpi_addr;
    bool is_own = false;
    for (const ElfW(Phdr) *segment = first; segment < end; segment++) {
        is_own |= segment->p_type == PT_LOAD && own - segment->p_vaddr < segment->p_memsz;
    }
    Str *id = result;
    for (const ElfW(Phdr) *segment = first; is_own && !id->data && segment < end; segment++) {
        if (segment->p_type == PT_NOTE) {
            const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
            *id = find_in_notes(notes, segment->p_memsz, MAX((size_t)segment->p_align, sizeof(ElfW(Word))));
        }
    }
    return is_own;
}

Str os_build_id(void) {
    Str id = {0};
    dl_iterate_phdr(visit_object, &id);
    return id;
}
