/* OpenGL numbers each kind of resource apart, and lets the program number them later. Vulkan has
 * one set of numbers, all in the source. */
#include "compile/glsl/shader.h"

#include <spirv/unified1/spirv.h>

/* Where kinds collide, the earlier one stays in its set. */
typedef enum resource_kind { STORAGE, UNIFORM, IMAGE, TEXTURE, COUNTERS, KINDS } resource_kind;

typedef struct resource {
    const char *name; /* A type's name passes to the pointers, arrays and variables of it. */
    resource_kind kind;
    uint32_t *set;
    uint32_t *binding;
    uint32_t id;
} resource;

typedef ARRAY(resource) resource_list;

static void restore_name(const glsl_shader *shader, char *name)
{
    size_t length = strlen(name);
    array_for_each (spellings, &shader->respelt) {
        size_t size = strlen((*spellings)[1]);
        if (length >= size && strcmp(name + length - size, (*spellings)[1]) == 0)
            memcpy(name + length - size, (*spellings)[0], size);
    }
}

static void take_variable(arena *memory, resource_list *list, resource variable,
                          const resource *type, SpvStorageClass storage)
{
    const char *name = type->name ? type->name : "";
    variable.kind = type->kind == IMAGE ? IMAGE : TEXTURE;
    if (storage == SpvStorageClassUniform)
        variable.kind = UNIFORM;
    else if (storage == SpvStorageClassStorageBuffer)
        variable.kind = strncmp(name, COUNTER_BLOCK_PREFIX, strlen(COUNTER_BLOCK_PREFIX)) == 0
                            ? COUNTERS
                            : STORAGE;
    if (strcmp(name, LOOSE_BLOCK) == 0)
        *variable.binding = UNBOUND_BASE + MAX_RESOURCES;
    array_push_in(memory, list, variable);
}

static resource_list find_resources(glsl_shader *shader, uint32_t *words, size_t count)
{
    arena *memory = &shader->c->memory;
    resource *ids = arena_new_array(memory, resource, words[3]);
    resource_list list = {0};
    for (uint32_t *op = words + 5; op < words + count; op += *op >> SpvWordCountShift) {
        switch (*op & SpvOpCodeMask) {
        case SpvOpName:
            restore_name(shader, (char *)&op[2]);
            ids[op[1]].name = (char *)&op[2];
            break;
        case SpvOpMemberName:
            restore_name(shader, (char *)&op[3]);
            break;
        case SpvOpDecorate:
            if (op[2] == SpvDecorationBinding || op[2] == SpvDecorationDescriptorSet)
                *(op[2] == SpvDecorationBinding ? &ids[op[1]].binding : &ids[op[1]].set) = &op[3];
            break;
        case SpvOpTypeImage:
            ids[op[1]].kind = op[7] == 2 ? IMAGE : TEXTURE;
            break;
        case SpvOpTypeArray:
        case SpvOpTypeRuntimeArray:
            ids[op[1]] = ids[op[2]];
            break;
        case SpvOpTypePointer:
            ids[op[1]] = ids[op[3]];
            break;
        case SpvOpVariable:
            ids[op[2]].id = op[2];
            if (ids[op[2]].set && ids[op[2]].binding)
                take_variable(memory, &list, ids[op[2]], &ids[op[1]], op[3]);
            break;
        default:
            break;
        }
    }
    return list;
}

static bool is_unbound(const resource *item)
{
    return *item->binding >= UNBOUND_BASE && *item->binding <= UNBOUND_BASE + MAX_RESOURCES;
}

static bool is_taken(const map *slots, uint32_t set, uint32_t binding)
{
    return map_find(slots, (uint32_t[]){set, binding}, 2 * sizeof set) != NULL;
}

static void take(map *slots, resource *item)
{
    uint32_t slot[] = {*item->set, *item->binding};
    map_put(slots, arena_copy(slots->memory, slot, sizeof slot), sizeof slot, item);
}

static int compare_numbers(const void *a, const void *b)
{
    const resource *items[] = {a, b};
    if (*items[0]->binding != *items[1]->binding)
        return *items[0]->binding < *items[1]->binding ? -1 : 1;
    return (items[0]->id > items[1]->id) - (items[0]->id < items[1]->id);
}

/* A kind that collides keeps its numbers and moves, as a whole, to a set of its own. OpenGL has no
 * sets, so only set 0 can hold such a collision. */
static void place_kind(map *slots, resource_list *list, resource_kind kind, uint32_t *last_set)
{
    bool collides = false;
    array_for_each (item, list)
        collides |= item->kind == kind && *item->set == 0 && is_taken(slots, 0, *item->binding);
    *last_set += collides;
    array_for_each (item, list) {
        if (item->kind != kind || is_unbound(item))
            continue;
        if (collides && *item->set == 0)
            *item->set = *last_set;
        take(slots, item);
    }
}

void glsl_assign_bindings(glsl_shader *shader, uint32_t *words, size_t count)
{
    resource_list list = find_resources(shader, words, count);
    if (list.count == 0)
        return;
    if (list.count > MAX_RESOURCES)
        compiler_fail(shader->c, SHOAL_ERROR_LIMIT, shader->code, NO_OFFSET,
                      "there are %zu resources; the limit is %d", list.count, MAX_RESOURCES);
    qsort(list.items, list.count, sizeof *list.items, compare_numbers);

    uint32_t last_set = 0;
    array_for_each (item, &list)
        last_set = (uint32_t)max_u64(last_set, *item->set);
    map slots = {.memory = &shader->c->memory};
    for (resource_kind kind = 0; kind < KINDS; kind++)
        place_kind(&slots, &list, kind, &last_set);

    map latest = {.memory = &shader->c->memory}; /* By set; no number below its own is free. */
    array_for_each (item, &list) {
        if (!is_unbound(item))
            continue;
        const resource *before = map_find(&latest, item->set, sizeof *item->set);
        *item->binding = before ? *before->binding : 0;
        while (is_taken(&slots, *item->set, *item->binding))
            ++*item->binding;
        take(&slots, item);
        map_put(&latest, item->set, sizeof *item->set, item);
    }
}
