/* Kernel printf. Calls are numbered in the order of the code that the entry point reaches. */
#include "compile/spirv/passes.h"
#include "compile/spirv/print_format.h"
#include "compile/spirv/spirv.h"

enum { FORMAT_OPERAND = 2, FIRST_VALUE = 3 };

typedef ARRAY(char) characters;
typedef ARRAY(uint32_t) word_list;

typedef struct print_search {
    shoal_reflection *reflection;
    const char **culprit;
} print_search;

static bool is_print(const ir_module *m, const ir_inst *inst)
{
    return strcmp(ir_set_name(m, inst), IR_PRINTF_SET) == 0;
}

/* SHOAL_BYTES for anything but a number or a vector of them. */
static shoal_type number_type(const ir_module *m, uint32_t value)
{
    if (!ir_def(m, value)->type)
        return SHOAL_BYTES;
    const ir_inst *type = ir_type_of(m, value);
    return ir_shoal_type(type->op == SpvOpTypeVector ? ir_part_type(m, type, 0) : type);
}

static bool is_float(shoal_type type)
{
    return type == SHOAL_F16 || type == SHOAL_F32 || type == SHOAL_F64;
}

static void check_value(ir_module *m, const conversion *as, uint32_t value, uint32_t position)
{
    int length = (int)(as->end - as->start);
    shoal_type type = number_type(m, value);
    if (type == SHOAL_BYTES)
        ir_fail(m, SHOAL_ERROR_COMPILE, "value %u is not a scalar or a vector", position);
    uint32_t lanes = ir_lanes(ir_type_of(m, value));
    if (lanes != as->lanes || is_float(type) != conversion_is_float(as)) {
        const char *vector = lanes > 1 ? arena_printf(&m->scratch, "v%u", lanes) : "";
        ir_fail(m, SHOAL_ERROR_COMPILE, "`%.*s` does not match value %u, %s %s; use `%%%s%c`",
                length, as->start, position, lanes > 1 ? "a vector of" : "of type",
                shoal_type_name(type), vector,
                is_float(type)                  ? 'f'
                : *shoal_type_name(type) == 'i' ? 'd'
                                                : 'u');
    }
}

static void append(ir_module *m, characters *to, const char *start, size_t length)
{
    for (size_t i = 0; i < length; i++)
        array_push_in(m->results, to, start[i]);
}

/* The values decide the widths, so the normal form has an 'l' where they have 64 bits. */
static const char *normal_format(ir_module *m, const ir_inst *call, const char *format)
{
    characters normal = {0};
    uint32_t given = call->count - (uint32_t)FIRST_VALUE;
    uint32_t taken = 0;
    for (conversion next; format_next(format, &next); taken++) {
        if (!next.letter)
            ir_fail(m, SHOAL_ERROR_COMPILE, "`%.*s` is not a conversion that kernels have",
                    (int)(next.end - next.start), next.start);
        append(m, &normal, format, (size_t)(next.start - format + next.style_length));
        format = next.end;
        if (taken >= given)
            continue;
        uint32_t value = call->args[FIRST_VALUE + taken];
        check_value(m, &next, value, taken + 1);
        bool wide = shoal_type_size(number_type(m, value)) == sizeof(uint64_t);
        append(m, &normal, (char[]){'v', (char)('0' + next.lanes)}, next.lanes > 1 ? 2 : 0);
        append(m, &normal, "l", wide);
        append(m, &normal, &next.letter, 1);
        /* Vulkan's validation layers spell a 64-bit integer "%ul". */
        format += wide && !next.wide && next.letter == 'u' && *format == 'l';
    }
    if (taken != given)
        ir_fail(m, SHOAL_ERROR_COMPILE, "the format takes %u value%s, but is given %u", taken,
                taken == 1 ? "" : "s", given);
    append(m, &normal, format, strlen(format) + 1);
    return normal.items;
}

static void find_prints(ir_module *m, void *context)
{
    const print_search *search = context;
    ARRAY(const char *) formats = {0};
    ir_fold_constants(m);
    ir_strip_unused(m, ir_find_uses(m));
    ir_for_each (inst, m, IR_CODE) {
        if (!is_print(m, inst))
            continue;
        if (inst->count < FIRST_VALUE || ir_def(m, inst->args[FORMAT_OPERAND])->op != SpvOpString)
            ir_fail(m, SHOAL_ERROR_COMPILE, "a printf has no format");
        const char *format = ir_string(ir_def(m, inst->args[FORMAT_OPERAND]), 0);
        *search->culprit = arena_string(m->results, format);
        const char *normal = normal_format(m, inst, format);
        array_push_in(m->results, &formats, normal);
        *search->culprit = NULL;
    }
    search->reflection->print_formats = formats.items;
    search->reflection->print_format_count = formats.count;
}

static bool imports_printf(spirv_code code)
{
    spirv_for_each (words, code) {
        SpvOp op = words[0] & SpvOpCodeMask;
        if (op == SpvOpMemoryModel)
            break;
        if (op == SpvOpExtInstImport && strcmp((const char *)&words[2], IR_PRINTF_SET) == 0)
            return true;
    }
    return false;
}

shoal_status spirv_reflect_prints(arena *memory, spirv_code code, shoal_reflection *reflection,
                                  const char **culprit)
{
    *culprit = NULL;
    if (!imports_printf(code))
        return SHOAL_OK;
    shoal_status status =
        ir_run(memory, code, find_prints, &(print_search){reflection, culprit}, NULL);
    if (status != SHOAL_ERROR_COMPILE)
        *culprit = NULL;
    return *culprit
               ? error_context(status, "printf \"%.*s\"", (int)strcspn(*culprit, "\r\n"), *culprit)
               : status;
}

/* Widens what has under 32 bits, a whole vector at once: it may only be loaded and converted. */
static uint32_t widen(ir_module *m, uint32_t value)
{
    shoal_type type = number_type(m, value);
    if (shoal_type_size(type) >= sizeof(uint32_t))
        return value;
    SpvOp op = type == SHOAL_I8 || type == SHOAL_I16 ? SpvOpSConvert : SpvOpUConvert;
    uint32_t scalar = type == SHOAL_F16 ? ir_f32_type(m) : ir_u32_type(m);
    return ir_emit(m, type == SHOAL_F16 ? SpvOpFConvert : op,
                   ir_vector_type(m, scalar, ir_lanes(ir_type_of(m, value))), value);
}

static void add_scalar(ir_module *m, word_list *words, uint32_t value)
{
    uint32_t word = ir_u32_type(m);
    shoal_type type = number_type(m, value);
    if (shoal_type_size(type) == sizeof(uint64_t)) {
        uint32_t pair_type = ir_vector_type(m, word, 2);
        uint32_t pair = type == SHOAL_F64
                            ? ir_emit_glsl(m, GLSLstd450UnpackDouble2x32, pair_type, value)
                            : ir_emit(m, SpvOpBitcast, pair_type, value);
        add_scalar(m, words, ir_emit(m, SpvOpCompositeExtract, word, pair, 0));
        value = ir_emit(m, SpvOpCompositeExtract, word, pair, 1);
    } else if (type == SHOAL_BOOL) {
        value = ir_emit(m, SpvOpSelect, word, value, ir_u32(m, 1), ir_u32(m, 0));
    } else if (type != SHOAL_U32) {
        value = ir_emit(m, SpvOpBitcast, word, value);
    }
    array_push_in(&m->scratch, words, value);
}

static word_list message_words(ir_module *m, const ir_inst *call, uint32_t number)
{
    word_list words = {0};
    add_scalar(m, &words, ir_u32(m, number));
    for (uint32_t i = FIRST_VALUE; i < call->count; i++) {
        uint32_t value = widen(m, call->args[i]);
        for (uint32_t lane = 0; lane < ir_lanes(ir_type_of(m, value)); lane++)
            add_scalar(m, &words, ir_lane(m, value, lane));
    }
    return words;
}

static uint32_t update(ir_module *m, SpvOp op, uint32_t report, uint32_t word, uint32_t value)
{
    /* Under Vulkan's memory model, device scope is a feature of its own. */
    bool has_model = ir_has_capability(m, SpvCapabilityVulkanMemoryModel);
    return ir_emit(m, op, ir_u32_type(m), ir_report_word(m, report, ir_u32(m, word)),
                   ir_u32(m, has_model ? SpvScopeQueueFamily : SpvScopeDevice),
                   ir_u32(m, SpvMemorySemanticsMaskNone), value);
}

static void count_dropped(ir_module *m, uint32_t report)
{
    uint32_t before = update(m, SpvOpAtomicIAdd, report, REPORT_DROPPED, ir_u32(m, 1));
    ir_branch carry =
        ir_if(m, ir_emit(m, SpvOpIEqual, ir_bool_type(m), before, ir_u32(m, UINT32_MAX)));
    update(m, SpvOpAtomicIAdd, report, REPORT_DROPPED + 1, ir_u32(m, 1));
    ir_end_if(m, carry, 0, 0);
}

static void send(ir_module *m, uint32_t report, word_list words)
{
    uint32_t word = ir_u32_type(m);
    uint32_t size = ir_u32(m, (uint32_t)words.count);
    uint32_t length = ir_emit(m, SpvOpArrayLength, word, report, 0);
    uint32_t room = ir_emit(m, SpvOpISub, word, length, ir_u32(m, REPORT_MESSAGES));

    /* Claims stop once the block is full, so that their sum cannot wrap round. */
    uint32_t claimed = update(m, SpvOpAtomicIAdd, report, REPORT_CLAIMED, ir_u32(m, 0));
    ir_branch open = ir_if(m, ir_emit(m, SpvOpULessThan, ir_bool_type(m), claimed, room));
    uint32_t start =
        ir_end_if(m, open, update(m, SpvOpAtomicIAdd, report, REPORT_CLAIMED, size), room);
    uint32_t end = ir_emit(m, SpvOpIAdd, word, start, size);
    uint32_t fits = ir_emit(m, SpvOpULessThanEqual, ir_bool_type(m), end, room);

    ir_branch writing = ir_if(m, fits);
    for (uint32_t i = 0; i < words.count; i++) {
        uint32_t index = ir_emit(m, SpvOpIAdd, word, start, ir_u32(m, REPORT_MESSAGES + i));
        ir_emit(m, SpvOpStore, 0, ir_report_word(m, report, index), words.items[i]);
    }
    update(m, SpvOpAtomicUMax, report, REPORT_WRITTEN, end);
    ir_end_if(m, writing, 0, 0);

    ir_branch dropping = ir_if(m, ir_emit(m, SpvOpLogicalNot, ir_bool_type(m), fits));
    count_dropped(m, report);
    ir_end_if(m, dropping, 0, 0);
}

void ir_lower_prints(ir_module *m, uint32_t report)
{
    uint32_t number = 0;
    size_t first_new_id = m->ids.count;
    ir_for_each (inst, m, IR_CODE) {
        if (inst->op == SpvOpLabel && inst->id < first_new_id)
            m->block = inst;
        if (!is_print(m, inst))
            continue;
        m->cursor = inst;
        send(m, report, message_words(m, inst, number++));
        ir_remove(m, inst);
    }
    ir_repair_phis(m);
    ir_strip_debug_info(m, false);
}
