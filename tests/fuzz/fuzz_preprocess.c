/* Includes and the preprocessor. Null characters divide the input into files, of which the first is
 * the kernel. Seeds: src/algorithms and examples. */
#include "compile/preprocess/preprocess.h"
#include "fuzz.h"

typedef ARRAY(const char *) file_list;

/* A name's first letter chooses its file. An absolute one is always found, so no disk is read. */
static const char *find_file(void *user, const char *name, const char *includer)
{
    (void)includer;
    const file_list *files = user;
    return *name == 'x' ? NULL : files->items[(uint8_t)*name % files->count];
}

static void check_assembly(compiler *c, const text *key)
{
    if (setjmp(c->escape)) {
        EXPECT(c->status != SHOAL_OK && c->diagnostics.count);
        return;
    }
    request input = request_read(c, record_open(key));
    source code = preprocess(c, &input, shoal_env_portable()).code;
    EXPECT(strlen(code.text) == code.size);
    for (size_t i = 0; i < code.span_count; i++) {
        const source_span *span = &code.spans[i];
        size_t size = (i + 1 < code.span_count ? span[1].offset : code.size) - span->offset;
        EXPECT(span->origin_offset + (span->verbatim ? size : 0) <= span->origin->size);
        EXPECT(!span->verbatim || memcmp(code.text + span->offset,
                                         span->origin->text + span->origin_offset, size) == 0);
    }
    compiler_report(c, SHOAL_SEVERITY_ERROR, &code, code.size / 2, "a place in the middle");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compiler c = {0};
    const char *all = arena_substring(&c.memory, (const char *)data, size);
    file_list files = {0};
    for (const char *at = all; at <= all + size; at += strlen(at) + 1)
        array_push_in(&c.memory, &files, at);
    shoal_kernel_desc desc = {.source = all,
                              .language = size % 2 ? SHOAL_LANGUAGE_WGSL : SHOAL_LANGUAGE_GLSL,
                              .include = find_file,
                              .include_user = &files};
    text key = {0};
    c.memory.on_failure = &c.escape;
    if (request_capture(&desc, &key) == SHOAL_OK)
        check_assembly(&c, &key);
    text_free(&key);
    arena_free(&c.memory);
    return 0;
}
