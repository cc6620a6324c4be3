/* Atomic counters (GLSL 4.60, 4.4.6), which Vulkan lacks. Each binding becomes a storage block with
 * the counters at their offsets, so that it takes the same buffer as under OpenGL. */
#include "compile/glsl/shader.h"

typedef struct glsl_counter {
    size_t declaration;
    size_t token;
    const char *member; /* Its name and dimensions, or NULL if it only sets the next offset. */
    uint64_t binding;
    uint64_t offset;
    uint64_t size;
} glsl_counter;

static uint64_t evaluate(glsl_shader *shader, glsl_range range)
{
    int64_t value;
    const char *problem = pp_evaluate(&shader->tokens[range.first], range.end - range.first,
                                      &shader->integers, &value);
    if (problem || value < 0 || value > INT32_MAX)
        glsl_error(shader, range.first, "this cannot place an atomic counter: %s",
                   problem ? problem : "it is out of range");
    return (uint64_t)value;
}

static size_t read_dimensions(glsl_shader *shader, size_t index, uint64_t *size)
{
    for (; pp_is(shader->tokens[index], "["); index = glsl_skip(shader, index))
        *size = multiply_sizes(*size,
                               evaluate(shader, (glsl_range){index + 1, shader->partners[index]}));
    return index;
}

static uint64_t next_offset(const glsl_shader *shader, uint64_t binding)
{
    for (size_t i = shader->counters.count; i-- > 0;)
        if (shader->counters.items[i].binding == binding)
            return shader->counters.items[i].offset + shader->counters.items[i].size;
    return 0;
}

static void add_counter(glsl_shader *shader, glsl_counter counter)
{
    if (shader->counters.count == MAX_RESOURCES)
        glsl_error(shader, counter.token, "there are more than %d atomic counters", MAX_RESOURCES);
    if (counter.offset % 4 || add_sizes(counter.offset, counter.size) > INT32_MAX)
        glsl_error(shader, counter.token,
                   "an atomic counter must lie at a multiple of 4 bytes, below 2 GiB");
    array_push_in(&shader->c->memory, &shader->counters, counter);
}

void glsl_take_counters(glsl_shader *shader, const glsl_declaration *declaration)
{
    glsl_counter counter = {declaration->first, declaration->type};
    if (declaration->binding.first < declaration->binding.end)
        counter.binding = evaluate(shader, declaration->binding);
    counter.offset = declaration->offset.first < declaration->offset.end
                         ? evaluate(shader, declaration->offset)
                         : next_offset(shader, counter.binding);

    uint64_t type_size = sizeof(uint32_t);
    size_t first_name = read_dimensions(shader, declaration->type + 1, &type_size);
    if (first_name == declaration->end)
        add_counter(shader, counter);
    for (size_t name = first_name, end; name < declaration->end; name = end + 1) {
        counter.token = name;
        counter.size = type_size;
        end = read_dimensions(shader, name + 1, &counter.size);
        if (shader->tokens[name].kind != PP_NAME || !pp_is_among(shader->tokens[end], ", ; "))
            glsl_error(shader, name, "expected an atomic counter's name and nothing more");
        counter.member = arena_printf(&shader->c->memory, "%s%s", glsl_join(shader, name, end),
                                      glsl_join(shader, declaration->type + 1, first_name));
        add_counter(shader, counter);
        counter.offset += counter.size;
    }
    glsl_erase(shader, declaration->first, declaration->end + 1);
}

static int compare_places(const void *a, const void *b)
{
    const glsl_counter *counters[] = {a, b};
    uint64_t places[2];
    for (size_t i = 0; i < 2; i++)
        places[i] = counters[i]->binding << 32 | counters[i]->offset;
    return (places[0] > places[1]) - (places[0] < places[1]);
}

/* Declares the block of the counters from `first` up to `end`, where the earliest of them was. */
static void place_block(glsl_shader *shader, const glsl_counter *first, const glsl_counter *end)
{
    arena *memory = &shader->c->memory;
    ARRAY(char) members = {0};
    size_t place = SIZE_MAX;
    uint64_t used = 0;
    for (const glsl_counter *counter = first; counter < end; counter++) {
        if (!counter->member)
            continue;
        if (counter->offset < used)
            glsl_error(shader, counter->token, "this atomic counter overlaps another");
        used = counter->offset + counter->size;
        place = min_u64(place, counter->declaration);
        const char *member = arena_printf(memory, "layout(offset = %" PRIu64 ") highp uint %s; ",
                                          counter->offset, counter->member);
        array_reserve_in(memory, &members, strlen(member) + 1);
        members.count = (size_t)(stpcpy(members.items + members.count, member) - members.items);
    }
    if (members.count)
        glsl_replace(shader, place,
                     "layout(std430, binding = %" PRIu64 ") coherent buffer " COUNTER_BLOCK_PREFIX
                     "%" PRIu64 " { %s};",
                     first->binding, first->binding, members.items);
}

void glsl_place_counters(glsl_shader *shader)
{
    glsl_counter *counters = shader->counters.items;
    size_t count = shader->counters.count;
    if (count)
        qsort(counters, count, sizeof *counters, compare_places);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && counters[end].binding == counters[first].binding)
            end++;
        place_block(shader, counters + first, counters + end);
    }
}
