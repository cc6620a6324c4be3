/* Writes instructions, blocks and the module's frame. */
#include "compile/wgsl/emit.h"

static void check_size(emitter *g)
{
    if (g->code.count + g->body.count + g->globals.count > MAX_SPIRV_WORDS)
        reject_as(g->c, SHOAL_ERROR_LIMIT, NOWHERE, "the kernel needs more than %d MiB of SPIR-V",
                  MAX_SPIRV_WORDS >> 18);
}

/* Starts an instruction of `count` words after the first, and gives where they go. */
static inline uint32_t *begin(emitter *g, word_list *section, SpvOp op, size_t count)
{
    if (section->capacity - section->count <= count) {
        check_size(g);
        array_reserve_in(g->memory, section, max_u64(count + 1, 128));
    }
    uint32_t *words = section->items + section->count;
    section->count += count + 1;
    *words = (uint32_t)(count + 1) << SpvWordCountShift | op;
    return words + 1;
}

/* Operands are few, so a loop is quicker than a call. */
static inline void copy_words(uint32_t *to, const uint32_t *from, size_t count)
{
    while (count--)
        *to++ = *from++;
}

void emit_into(emitter *g, word_list *section, SpvOp op, const uint32_t *words, size_t count)
{
    copy_words(begin(g, section, op, count), words, count);
}

void emit_with_string(emitter *g, word_list *section, SpvOp op, const uint32_t *words, size_t count,
                      const char *string)
{
    size_t length = strlen(string);
    uint32_t *to = begin(g, section, op, count + length / 4 + 1);
    copy_words(to, words, count);
    to[count + length / 4] = 0;
    memcpy(to + count, string, length + 1);
}

uint32_t emit_result(emitter *g, SpvOp op, datatype *type, const uint32_t *words, size_t count)
{
    uint32_t type_id = emit_type(g, type);
    uint32_t *to = begin(g, &g->body, op, count + 2);
    to[0] = type_id;
    copy_words(to + 2, words, count);
    return to[1] = emit_new_id(g);
}

uint32_t emit_interned(emitter *g, SpvOp op, uint32_t type, const uint32_t *words, size_t count)
{
    /* An entry is its id followed by its key. */
    uint32_t *entry = arena_take(g->memory, (count + 3) * sizeof *entry);
    size_t key_size = (count + 2) * sizeof *entry;
    entry[1] = op;
    entry[2] = type;
    copy_words(entry + 3, words, count);
    const uint32_t *known = map_find(&g->interned, entry + 1, key_size);
    if (known)
        return *known;
    (void)map_put(&g->interned, entry + 1, key_size, entry);

    uint32_t *to = begin(g, &g->globals, op, count + 1 + (type != 0));
    if (type)
        *to++ = type;
    copy_words(to + 1, words, count);
    return *to = *entry = emit_new_id(g);
}

void emit_name(emitter *g, uint32_t id, const char *name)
{
    emit_with_string(g, &g->names, SpvOpName, &id, 1, name);
}

void emit_capability(emitter *g, SpvCapability capability)
{
    for (unsigned i = 0; i < g->capability_count; i++)
        if (g->capabilities[i] == capability)
            return;
    g->capabilities[g->capability_count++] = capability;
    if (capability == SpvCapabilityDotProductKHR)
        emit_with_string(g, &g->extensions, SpvOpExtension, NULL, 0, "SPV_KHR_integer_dot_product");
    if (capability == SpvCapabilityAtomicFloat32AddEXT)
        emit_with_string(g, &g->extensions, SpvOpExtension, NULL, 0,
                         "SPV_EXT_shader_atomic_float_add");
}

void emit_require(emitter *g, shoal_features features)
{
    shoal_features missing = features & ~g->c->request->env->features;
    if (missing)
        reject_as(g->c, SHOAL_ERROR_UNSUPPORTED, g->at,
                  "this needs the feature %s, which the device lacks",
                  shoal_feature_name((shoal_feature)__builtin_ctzll(missing)));
}

void emit_label(emitter *g, uint32_t label)
{
    DO(g, SpvOpLabel, label);
    g->block = label;
}

void emit_branch(emitter *g, uint32_t label)
{
    if (g->block)
        DO(g, SpvOpBranch, label);
    g->block = 0;
}

uint32_t emit_begin_if(emitter *g, uint32_t condition)
{
    uint32_t inside = emit_new_id(g);
    uint32_t merge = emit_new_id(g);
    DO(g, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    DO(g, SpvOpBranchConditional, condition, inside, merge);
    emit_label(g, inside);
    return merge;
}

void emit_end_if(emitter *g, uint32_t merge)
{
    emit_branch(g, merge);
    emit_label(g, merge);
}

counted_loop emit_begin_loop(emitter *g, uint32_t count)
{
    counted_loop loop = {.index = emit_u32(g, 0), .count = count};
    if (count == 1)
        return loop;
    loop.next = emit_new_id(g);
    loop.header = emit_new_id(g);
    loop.latch = emit_new_id(g);
    loop.merge = emit_new_id(g);
    uint32_t inside = emit_new_id(g);
    uint32_t before = g->block;
    emit_branch(g, loop.header);
    emit_label(g, loop.header);
    loop.index = OP(g, SpvOpPhi, emit_u32_type(g), loop.index, before, loop.next, loop.latch);
    uint32_t more =
        OP(g, SpvOpULessThan, type_scalar(g->c, SCALAR_BOOL), loop.index, emit_u32(g, count));
    DO(g, SpvOpLoopMerge, loop.merge, loop.latch, SpvLoopControlMaskNone);
    DO(g, SpvOpBranchConditional, more, inside, loop.merge);
    emit_label(g, inside);
    return loop;
}

void emit_end_loop(emitter *g, const counted_loop *loop)
{
    if (loop->count == 1)
        return;
    emit_branch(g, loop->latch);
    emit_label(g, loop->latch);
    DO(g, SpvOpIAdd, emit_type(g, emit_u32_type(g)), loop->next, loop->index, emit_u32(g, 1));
    emit_branch(g, loop->header);
    emit_label(g, loop->merge);
}

static void append(emitter *g, word_list *to, const word_list *from)
{
    array_reserve_in(g->memory, to, from->count);
    if (from->count)
        memcpy(to->items + to->count, from->items, from->count * sizeof(uint32_t));
    to->count += from->count;
}

void emit_end_function(emitter *g)
{
    emit_into(g, &g->body, SpvOpFunctionEnd, NULL, 0);
    append(g, &g->code, &g->body);
    g->body.count = 0;
}

static void emit_entry_point(emitter *g, word_list *out, uint32_t entry_id)
{
    size_t start = out->count;
    emit_with_string(g, out, SpvOpEntryPoint, WORDS(SpvExecutionModelGLCompute, entry_id),
                     g->c->entry->name->text);
    for (input_id id = 0; id < INPUT_COUNT; id++) {
        if (g->inputs[id]) {
            array_push_in(g->memory, out, g->inputs[id]);
            out->items[start] += 1 << SpvWordCountShift;
        }
    }
    const uint32_t *size = g->c->group_size;
    emit_into(g, out, SpvOpExecutionMode,
              WORDS(entry_id, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
}

void emit_assemble(emitter *g, uint32_t entry_id, wgsl_result *result)
{
    enum { VERSION_1_3 = 0x10300, USUAL_FRAME_WORDS = 256 };
    check_size(g);
    if (g->next_id > MAX_SPIRV_IDS)
        reject_as(g->c, SHOAL_ERROR_LIMIT, NOWHERE, "the kernel needs more than %d SPIR-V ids",
                  MAX_SPIRV_IDS);
    uint32_t header[] = {SpvMagicNumber, VERSION_1_3, 0, g->next_id, 0};
    word_list out = {0};
    array_reserve_in(g->memory, &out,
                     USUAL_FRAME_WORDS + g->names.count + g->decorations.count + g->globals.count +
                         g->code.count);
    append(g, &out, &(word_list){header, COUNT_OF(header)});
    for (unsigned i = 0; i < g->capability_count; i++)
        emit_into(g, &out, SpvOpCapability, WORDS(g->capabilities[i]));
    append(g, &out, &g->extensions);
    emit_with_string(g, &out, SpvOpExtInstImport, WORDS(GLSL_SET_ID), "GLSL.std.450");
    if (g->print_set)
        emit_with_string(g, &out, SpvOpExtInstImport, WORDS(g->print_set),
                         "NonSemantic.DebugPrintf");
    emit_into(g, &out, SpvOpMemoryModel, WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    emit_entry_point(g, &out, entry_id);
    append(g, &out, &g->strings);
    append(g, &out, &g->names);
    append(g, &out, &g->decorations);
    append(g, &out, &g->globals);
    append(g, &out, &g->code);
    result->words = out.items;
    result->word_count = out.count;
}
