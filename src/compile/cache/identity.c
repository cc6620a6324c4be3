/* Version numbers do not change with every build, but the linker's build IDs do. */
#include "base/hash.h"
#include "compile/cache/cache.h"
#include "compile/glsl/glsl.h"
#include "compile/record.h"

#include <glslang/build_info.h>
#include <link.h>
#include <pthread.h>

/* libspirv.h defines a variable, so only one C file of a program can include it. */
const char *spvSoftwareVersionString(void);

static uint64_t build_hash;

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

/* An object's build ID is among its notes. */
static int hash_notes(struct dl_phdr_info *object, size_t size, void *user)
{
    (void)size;
    if (!holds(object, *(const uintptr_t *)user))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const void *start = (const void *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            build_hash = hash_bytes(start, segment->p_memsz, build_hash);
    }
    return 1;
}

static void hash_builds(void)
{
    uintptr_t code[] = {(uintptr_t)hash_builds, glsl_compiler_address(),
                        (uintptr_t)spvSoftwareVersionString};
    for (size_t i = 0; i < COUNT_OF(code); i++)
        (void)dl_iterate_phdr(hash_notes, &code[i]);
}

void put_build_identity(text *key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hash_builds);
    record_put_number(key, build_hash);
    record_put_string(key, shoal_version());
    record_put_number(key, GLSLANG_VERSION_MAJOR * 1000000 + GLSLANG_VERSION_MINOR * 1000 +
                               GLSLANG_VERSION_PATCH);
    record_put_string(key, spvSoftwareVersionString());
}
