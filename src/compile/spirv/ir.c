/* Parsing, editing and writing a module. */
#define SPV_ENABLE_UTILITY_CODE
#include "compile/spirv/ir.h"

/* The header's inline function needs one external definition. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

static ir_section section_of(SpvOp op)
{
    switch (op) {
    case SpvOpCapability:
        return IR_CAPABILITIES;
    case SpvOpExtension:
        return IR_EXTENSIONS;
    case SpvOpExtInstImport:
        return IR_IMPORTS;
    case SpvOpMemoryModel:
        return IR_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return IR_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return IR_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return IR_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
        return IR_NAMES;
    case SpvOpModuleProcessed:
        return IR_PROCESSES;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        return IR_DECORATIONS;
    case SpvOpFunction:
        return IR_CODE;
    default:
        return IR_GLOBALS;
    }
}

static bool is_note(const ir_inst *inst)
{
    return inst->section == IR_NAMES || inst->section == IR_DECORATIONS;
}

static void link_before(ir_module *m, ir_inst *inst, ir_inst *before)
{
    list *section = &m->sections[inst->section];
    list_insert(section, before ? before->link.previous : section->last, &inst->link);
}

static void index_ids(ir_module *m, ir_inst *inst)
{
    if (inst->id) {
        m->ids.items[inst->id].definition = inst;
    } else if (is_note(inst)) {
        ir_id *target = &m->ids.items[inst->args[0]];
        inst->sibling = target->notes;
        target->notes = inst;
    }
}

static void parse(ir_module *m, spirv_code code)
{
    uint32_t *words = arena_copy(&m->scratch, code.words, code.count * sizeof *words);
    m->version = words[1];
    m->generator = words[2];
    m->ids.count = m->ids.capacity = words[3];
    m->ids.items = ir_table(m, ir_id);

    ir_section section = IR_CAPABILITIES;
    for (size_t at = IR_HEADER_WORDS; at < code.count; at += words[at] >> SpvWordCountShift) {
        SpvOp op = words[at] & SpvOpCodeMask;
        if (section != IR_CODE) {
            if (op == SpvOpDecorationGroup)
                ir_fail(m, SHOAL_ERROR_UNSUPPORTED,
                        "decoration groups are deprecated and not supported; "
                        "`spirv-opt --flatten-decorations` removes them");
            section = section_of(op);
        }
        bool has_id;
        bool has_type;
        SpvHasResultAndType(op, &has_id, &has_type);
        ir_inst *inst = arena_take(&m->scratch, sizeof *inst);
        *inst = (ir_inst){
            .args = &words[at + 1 + has_type + has_id],
            .type = has_type ? words[at + 1] : 0,
            .id = has_id ? words[at + 1 + has_type] : 0,
            .op = (uint16_t)op,
            .count = (uint16_t)((words[at] >> SpvWordCountShift) - 1 - has_type - has_id),
            .section = (uint8_t)section,
        };
        list_append(&m->sections[section], &inst->link);
        index_ids(m, inst);
    }
}

static uint32_t word_count(const ir_inst *inst)
{
    return 1U + (inst->type != 0) + (inst->id != 0) + inst->count;
}

static spirv_code write_module(const ir_module *m)
{
    size_t count = IR_HEADER_WORDS;
    for (int section = 0; section < IR_SECTION_COUNT; section++)
        list_for_each (inst, &m->sections[section], ir_inst, link)
            count += word_count(inst);

    uint32_t *words = arena_take(m->results, count * sizeof *words);
    const uint32_t header[IR_HEADER_WORDS] = {SpvMagicNumber, m->version, m->generator,
                                              (uint32_t)m->ids.count};
    memcpy(words, header, sizeof header);
    uint32_t *next = words + IR_HEADER_WORDS;
    for (int section = 0; section < IR_SECTION_COUNT; section++) {
        list_for_each (inst, &m->sections[section], ir_inst, link) {
            *next++ = word_count(inst) << SpvWordCountShift | inst->op;
            if (inst->type)
                *next++ = inst->type;
            if (inst->id)
                *next++ = inst->id;
            for (uint32_t i = 0; i < inst->count; i++)
                *next++ = inst->args[i];
        }
    }
    return (spirv_code){words, count};
}

/* The module is the caller's, because a function's own variables are lost across longjmp(). */
static shoal_status run_guarded(ir_module *m, spirv_code code, ir_pass *pass, void *context,
                                spirv_code *result)
{
    int status = setjmp(m->failure);
    if (status)
        return status == SHOAL_ERROR_HOST_MEMORY ? fail_no_memory() : (shoal_status)status;
    parse(m, code);
    pass(m, context);
    if (result)
        *result = write_module(m);
    return SHOAL_OK;
}

shoal_status ir_run(arena *memory, spirv_code code, ir_pass *pass, void *context,
                    spirv_code *result)
{
    ir_module m = {.results = memory};
    jmp_buf *callers_handler = memory->on_failure;
    memory->on_failure = m.scratch.on_failure = &m.failure;
    m.interned.memory = &m.scratch;
    shoal_status status = run_guarded(&m, code, pass, context, result);
    memory->on_failure = callers_handler;
    arena_free(&m.scratch);
    return status;
}

ir_words ir_with_string(ir_module *m, ir_words head, const char *string)
{
    size_t length = strlen(string);
    size_t count = head.count + length / sizeof(uint32_t) + 1;
    uint32_t *words = arena_new_array(&m->scratch, uint32_t, count);
    for (size_t i = 0; i < head.count; i++)
        words[i] = head.items[i];
    memcpy(words + head.count, string, length + 1);
    return (ir_words){words, count};
}

uint32_t ir_new_id(ir_module *m)
{
    array_push_in(&m->scratch, &m->ids, (ir_id){0});
    return (uint32_t)m->ids.count - 1;
}

void ir_rewrite(ir_module *m, ir_inst *inst, SpvOp op, ir_words args)
{
    if (args.count > UINT16_MAX - 3)
        ir_fail(m, SHOAL_ERROR_LIMIT, "an instruction would have %zu operands; SPIR-V allows %d",
                args.count, UINT16_MAX - 3);
    inst->op = (uint16_t)op;
    inst->args = arena_copy(&m->scratch, args.items, args.count * sizeof *args.items);
    inst->count = (uint16_t)args.count;
}

ir_inst *ir_insert(ir_module *m, ir_section section, ir_inst *before, SpvOp op, uint32_t type,
                   uint32_t id, ir_words args)
{
    ir_inst *inst = arena_take(&m->scratch, sizeof *inst);
    *inst = (ir_inst){.type = type, .id = id, .section = (uint8_t)section};
    ir_rewrite(m, inst, op, args);
    link_before(m, inst, before);
    index_ids(m, inst);
    return inst;
}

void ir_move(ir_module *m, ir_inst *inst, ir_inst *before)
{
    list_remove(&m->sections[inst->section], &inst->link);
    link_before(m, inst, before);
}

void ir_forget_notes(ir_module *m, uint32_t id)
{
    for (ir_inst **note = &m->ids.items[id].notes; *note; *note = (*note)->sibling)
        list_remove(&m->sections[(*note)->section], &(*note)->link);
}

void ir_remove(ir_module *m, ir_inst *inst)
{
    list_remove(&m->sections[inst->section], &inst->link);
    if (inst->id) {
        ir_forget_notes(m, inst->id);
    } else if (is_note(inst)) {
        ir_inst **link = &m->ids.items[inst->args[0]].notes;
        while (*link != inst)
            link = &(*link)->sibling;
        *link = inst->sibling;
    }
}

void ir_remove_names(ir_module *m)
{
    array_for_each (id, &m->ids) {
        for (ir_inst **link = &id->notes; *link;) {
            if ((*link)->section == IR_NAMES)
                *link = (*link)->sibling;
            else
                link = &(*link)->sibling;
        }
    }
    m->sections[IR_NAMES] = (list){0};
}

void ir_decorate(ir_module *m, uint32_t id, uint32_t member, SpvDecoration which, ir_words values)
{
    uint32_t *words = arena_new_array(&m->scratch, uint32_t, 3 + values.count);
    size_t count = 0;
    words[count++] = id;
    if (member != IR_WHOLE)
        words[count++] = member;
    words[count++] = which;
    for (size_t i = 0; i < values.count; i++)
        words[count++] = values.items[i];
    ir_insert(m, IR_DECORATIONS, NULL, member == IR_WHOLE ? SpvOpDecorate : SpvOpMemberDecorate, 0,
              0, (ir_words){words, count});
}
