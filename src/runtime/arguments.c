#include "runtime/arguments.h"

#include "compile/names.h"
#include "runtime/buffer.h"

/* A block is bound with its padding up to a multiple of this. */
enum { BLOCK_PADDING = 16 };

/* One argument, matched to its place. */
typedef struct placement {
    const shoal_arg *arg;
    shoal_parameter target;
    argument_slot *slot;
    uint64_t runtime_length; /* Of the values' runtime array. */
    uint64_t size;           /* Of the values, laid out. */
} placement;

static bool is_image_or_sampler(const shoal_arg *arg)
{
    return arg->kind == SHOAL_ARG_IMAGE || arg->kind == SHOAL_ARG_SAMPLER;
}

static shoal_status find_parameter(const shoal_kernel *kernel, const shoal_arg *arg,
                                   shoal_parameter *found)
{
    const shoal_reflection *reflection = &kernel->module->reflection;
    if (arg->resolved_for == kernel->id) {
        *found = arg->resolved;
        return SHOAL_OK;
    }
    if (arg->name)
        return shoal_reflection_find(reflection, arg->name, found);

    /* Bindings that the entry point does not use may share their numbers with one that it does. */
    const shoal_binding *best = NULL;
    bool is_data = !is_image_or_sampler(arg);
    for (size_t i = 0; i < reflection->binding_count; i++) {
        const shoal_binding *binding = &reflection->bindings[i];
        if (binding->kind != SHOAL_BINDING_PUSH && (binding->layout != NULL) == is_data &&
            binding->set == arg->set && binding->binding == arg->binding &&
            (!best || best->access == SHOAL_ACCESS_NONE))
            best = binding;
    }
    if (!best)
        return fail(SHOAL_ERROR_INVALID, "there is no %s at set %" PRIu32 ", binding %" PRIu32,
                    is_data ? "buffer" : "image or sampler", arg->set, arg->binding);
    *found = (shoal_parameter){.binding = best, .layout = best->layout, .whole = true};
    return SHOAL_OK;
}

shoal_status shoal_kernel_resolve(shoal_kernel *kernel, shoal_arg *args, size_t count)
{
    REQUIRE(kernel);
    TRY(kernel_await(kernel));
    if (count)
        REQUIRE(args);
    for (size_t i = 0; i < count; i++) {
        TRY(error_context(find_parameter(kernel, &args[i], &args[i].resolved), "kernel '%s'",
                          kernel->module->label));
        args[i].resolved_for = kernel->id;
    }
    return SHOAL_OK;
}

static bool types_agree(shoal_type given, shoal_type declared)
{
    return given == declared || (given == SHOAL_BOOL && declared == SHOAL_U32);
}

/* Checks the size of memory that is laid out already, and gives how much of it the layout covers.
 */
static shoal_status check_size(const shoal_layout *layout, uint64_t size, uint64_t *covered)
{
    uint64_t start;
    const shoal_layout *array = shoal_layout_runtime_array(layout, &start);
    uint64_t least = array ? start : layout->size;
    if (size < least)
        return fail(SHOAL_ERROR_RANGE, "%" PRIu64 " bytes were given, and it needs %" PRIu64, size,
                    least);
    *covered = array ? size : layout->size;
    if (!array || (size - start) % array->stride == 0)
        return SHOAL_OK;

    const shoal_layout *element = array->children;
    uint64_t padding = array->stride - element->size;
    return error_context(
        fail(SHOAL_ERROR_INVALID,
             "each element takes %" PRIu64 " bytes, with %" PRIu64 " of padding at its end",
             array->stride, padding),
        "the array's %" PRIu64 " bytes are no multiple of its stride", size - start);
}

static shoal_status check_binding_size(const shoal_device *device, const argument_slot *slot)
{
    uint64_t limit = device_limit(device, SHOAL_LIMIT_STORAGE_BYTES);
    if (slot->binding->kind == SHOAL_BINDING_STORAGE && slot->size > limit)
        return fail(SHOAL_ERROR_LIMIT,
                    "%" PRIu64 " bytes pass the device's limit of %" PRIu64 " for one binding",
                    slot->size, limit);
    return SHOAL_OK;
}

static shoal_status bind_view(const shoal_device *device, const placement *place)
{
    argument_slot *slot = place->slot;
    const shoal_binding *binding = slot->binding;
    shoal_view view = place->arg->view;
    if (binding->kind == SHOAL_BINDING_PUSH)
        return fail(SHOAL_ERROR_INVALID, "push constants take values, not a view");
    if (!place->target.whole)
        return fail(SHOAL_ERROR_INVALID, "a view stands for a whole block; give it for '%s'",
                    binding_name_in_code(binding));
    if (slot->view.buffer || slot->has_values)
        return fail(SHOAL_ERROR_INVALID, "it is given twice");
    unsigned use = binding->access & SHOAL_ACCESS_WRITE ? VIEW_WRITTEN : VIEW_READ;
    TRY(view_check(device, view, use | VIEW_MAY_BE_COUNTED, "its view"));

    shoal_type declared = binding->layout->type;
    if (view.type != SHOAL_BYTES && declared != SHOAL_BYTES && !types_agree(view.type, declared))
        return fail(SHOAL_ERROR_INVALID, "it holds %s, but the view of buffer '%s' is of %s",
                    shoal_type_name(declared), view.buffer->label, shoal_type_name(view.type));
    uint64_t alignment = device_limit(device, binding->kind == SHOAL_BINDING_UNIFORM
                                                  ? SHOAL_LIMIT_UNIFORM_ALIGNMENT
                                                  : SHOAL_LIMIT_STORAGE_ALIGNMENT);
    if (view.offset & (alignment - 1))
        return fail(SHOAL_ERROR_INVALID,
                    "the view starts at byte %" PRIu64 " of buffer '%s', and the device needs an "
                    "alignment of %" PRIu64,
                    view.offset, view.buffer->label, alignment);

    TRY(check_size(binding->layout, view_size(view), &slot->size));
    slot->size = min_u64(view_size(view), align_up(slot->size, BLOCK_PADDING));
    slot->view = view;
    return check_binding_size(device, slot);
}

static shoal_status measure_numbers(placement *place, shoal_type type, uint64_t count)
{
    const shoal_layout *layout = place->target.layout;
    if (layout->type == SHOAL_BYTES)
        return fail(SHOAL_ERROR_INVALID,
                    "it mixes types, so give its members one by one, or raw bytes");
    if (!types_agree(type, layout->type))
        return fail(SHOAL_ERROR_INVALID, "it is %s, but was given %s",
                    shoal_type_name(layout->type), shoal_type_name(type));

    uint64_t start;
    const shoal_layout *array = shoal_layout_runtime_array(layout, &start);
    uint64_t each = array ? array->children->scalars : 0;
    place->size = layout->size;
    if (each && count >= layout->scalars) {
        place->runtime_length = (count - layout->scalars) / each;
        place->size = add_sizes(start, multiply_sizes(place->runtime_length, array->stride));
    }
    if (count == layout->scalars + place->runtime_length * each)
        return SHOAL_OK;
    if (array)
        return fail(SHOAL_ERROR_INVALID,
                    "it takes %" PRIu64 " numbers and %" PRIu64
                    " for each element, but was given %" PRIu64,
                    layout->scalars, each, count);
    return fail(SHOAL_ERROR_INVALID, "it takes %" PRIu64 " numbers, but was given %" PRIu64,
                layout->scalars, count);
}

static shoal_status measure_raw(placement *place)
{
    uint64_t size = place->arg->values.count;
    TRY(check_size(place->target.layout, size, &place->size));
    if (size > shoal_layout_padded_size(place->target.layout, place->size))
        return fail(SHOAL_ERROR_RANGE, "%" PRIu64 " bytes were given, and it has %" PRIu64, size,
                    place->size);
    return SHOAL_OK;
}

static shoal_status measure_values(const shoal_device *device, placement *place)
{
    const shoal_arg *arg = place->arg;
    if ((arg->kind == SHOAL_ARG_VALUES || arg->kind == SHOAL_ARG_RAW) && arg->values.count &&
        !arg->values.data)
        return fail(SHOAL_ERROR_INVALID, "its data is NULL");
    switch (arg->kind) {
    case SHOAL_ARG_VIEW:
        place->size = sizeof(uint64_t);
        return view_check(device, arg->view, VIEW_MAY_BE_COUNTED, "its view");
    case SHOAL_ARG_SCALAR:
        return measure_numbers(place, arg->scalar.type, 1);
    case SHOAL_ARG_VALUES:
        return measure_numbers(place, arg->values.type, arg->values.count);
    case SHOAL_ARG_RAW:
        return measure_raw(place);
    default:
        return fail(SHOAL_ERROR_INVALID, "%d is not a kind of argument", (int)arg->kind);
    }
}

/* Binds a view, or checks values and makes room for them in their slot. */
static shoal_status place_argument(const shoal_device *device, placement *place)
{
    argument_slot *slot = place->slot;
    const shoal_layout *layout = place->target.layout;
    if (!layout)
        return image_slot_place(device, slot, place->arg);
    if (is_image_or_sampler(place->arg))
        return fail(SHOAL_ERROR_INVALID, "it takes a view or values, not an image or a sampler");
    if (place->arg->kind == SHOAL_ARG_VIEW && layout->kind != SHOAL_LAYOUT_ADDRESS)
        return bind_view(device, place);
    if (slot->binding->access & SHOAL_ACCESS_WRITE)
        return fail(SHOAL_ERROR_INVALID, "the kernel writes to its block, so give a view for that");
    if (slot->view.buffer)
        return fail(SHOAL_ERROR_INVALID, "its block is given as a view as well");
    TRY(measure_values(device, place));
    slot->has_values = true;
    slot->size = max_u64(max_u64(slot->size, slot->binding->layout->size),
                         add_sizes(place->target.offset, place->size));
    return check_binding_size(device, slot);
}

static bool put_bytes(argument_slot *slot, uint64_t offset, const void *data, uint64_t size)
{
    if (size == 0)
        return true;
    if (memchr(slot->given + offset, 1, size))
        return false;
    memset(slot->given + offset, 1, size);
    memcpy(slot->bytes + offset, data, size);
    return true;
}

typedef struct packer {
    argument_slot *slot;
    uint64_t base;
    const uint8_t *next;
} packer;

static bool pack_run(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    packer *state = user;
    uint64_t size = count * shoal_type_size(type);
    state->next += size;
    return put_bytes(state->slot, state->base + offset, state->next - size, size);
}

/* `data` holds the argument's numbers or bytes, or the address of its view. */
static shoal_status pack_values(const placement *place, const void *data)
{
    const shoal_arg *arg = place->arg;
    bool fresh = arg->kind == SHOAL_ARG_VALUES && arg->values.count
                     ? shoal_layout_visit(place->target.layout, place->runtime_length, pack_run,
                                          &(packer){place->slot, place->target.offset, data})
                     : put_bytes(place->slot, place->target.offset, data,
                                 arg->kind == SHOAL_ARG_SCALAR ? shoal_type_size(arg->scalar.type)
                                                               : place->size);
    return fresh ? SHOAL_OK : fail(SHOAL_ERROR_INVALID, "it is given twice");
}

static const void *values_of(const shoal_arg *arg)
{
    return arg->kind == SHOAL_ARG_SCALAR ? &arg->scalar.u64 : arg->values.data;
}

static shoal_status pack_argument(arena *memory, const placement *place, arguments *result)
{
    const shoal_arg *arg = place->arg;
    if (arg->kind != SHOAL_ARG_VIEW)
        return pack_values(place, values_of(arg));
    uint64_t address;
    TRY(shoal_view_address(arg->view, &address));
    if (!array_push_in(memory, &result->addressed, arg->view))
        return fail_no_memory();
    return pack_values(place, &address);
}

static bool run_is_given(void *user, shoal_type type, uint64_t offset, uint64_t count)
{
    const uint8_t *given = user;
    return !memchr(given + offset, 0, count * shoal_type_size(type));
}

/* Gives a member's missing bytes their initial values, or says that it must be given. */
static bool complete_member(argument_slot *slot, const shoal_layout *member)
{
    uint8_t *given = slot->given + member->offset;
    if (!member->initial)
        return shoal_layout_visit(member, 0, run_is_given, given);
    for (uint64_t i = 0; i < member->size; i++)
        if (!given[i])
            slot->bytes[member->offset + i] = ((const uint8_t *)member->initial)[i];
    return true;
}

static shoal_status complete_slot(argument_slot *slot)
{
    const shoal_binding *binding = slot->binding;
    const shoal_layout *layout = binding->layout;
    if (layout->kind != SHOAL_LAYOUT_STRUCT) {
        if (!complete_member(slot, layout))
            return fail(SHOAL_ERROR_INVALID, "not all of '%s' is given", binding->name);
        return SHOAL_OK;
    }
    for (const shoal_layout *member = layout->children; member < layout->children + layout->length;
         member++)
        if (member->used && !complete_member(slot, member))
            return fail(SHOAL_ERROR_INVALID, "'%s%s%s' is used, but is not given%s", binding->name,
                        *binding->name ? "." : "", member->name,
                        memchr(slot->given + member->offset, 1, member->size) ? " in full" : "");
    return SHOAL_OK;
}

/* Gives the slots that hold values their memory. A uniform block may need no argument at all, if
 * its members have initial values. */
static shoal_status prepare_slot(arena *memory, argument_slot *slot)
{
    const shoal_binding *binding = slot->binding;
    if (slot->view.buffer || slot->texels ||
        (!slot->has_values && binding->access == SHOAL_ACCESS_NONE))
        return SHOAL_OK;
    if (!slot->has_values && binding->kind == SHOAL_BINDING_STORAGE)
        return fail(SHOAL_ERROR_INVALID,
                    "'%s' (set %" PRIu32 ", binding %" PRIu32 ") is used, but is not given",
                    binding_name_in_code(binding), binding->set, binding->binding);
    slot->size = max_u64(slot->size, binding->layout->size);
    uint64_t room = align_up(slot->size, BLOCK_PADDING);
    if (binding->kind == SHOAL_BINDING_UNIFORM)
        slot->size = room;
    if (!(slot->bytes = arena_alloc(memory, 2 * room)))
        return fail_no_memory();
    slot->given = slot->bytes + room;
    return SHOAL_OK;
}

/* Gives the first slot of each binding. */
static size_t *make_slots(arena *memory, const shoal_reflection *reflection, arguments *result)
{
    size_t *first = arena_new_array(memory, size_t, reflection->binding_count);
    for (size_t i = 0; first && i < reflection->binding_count; i++) {
        first[i] = result->slot_count;
        result->slot_count += binding_elements(&reflection->bindings[i]);
    }
    result->slots = arena_new_array(memory, argument_slot, result->slot_count);
    if (!first || !result->slots)
        return NULL;
    for (size_t i = 0; i < reflection->binding_count; i++) {
        for (uint32_t j = 0; j < binding_elements(&reflection->bindings[i]); j++) {
            argument_slot *slot = &result->slots[first[i] + j];
            slot->binding = &reflection->bindings[i];
            if (!slot->binding->layout && !(slot->texels = arena_new(memory, image_slot)))
                return NULL;
        }
    }
    return first;
}

/* GLSL sees one buffer as several types by declaring several blocks at its binding. One that is
 * not given takes the view of another, as far as that holds whole elements of it. */
static shoal_status share_view(const shoal_device *device, const argument_slot *given,
                               argument_slot *slot)
{
    uint64_t size = view_size(given->view);
    uint64_t start;
    const shoal_layout *array = shoal_layout_runtime_array(slot->binding->layout, &start);
    if (array && size > start)
        size -= (size - start) % array->stride;
    shoal_arg arg = shoal_arg_view(NULL, given->view);
    arg.view.type = SHOAL_BYTES;
    arg.view.length = size;
    arg.view.count_buffer = NULL;
    return error_context(bind_view(device, &(placement){&arg, {.whole = true}, slot}),
                         "'%s', which shares its binding", binding_name_in_code(slot->binding));
}

/* Such blocks are neighbours in the reflection. */
static shoal_status share_views(const shoal_device *device, const arguments *all)
{
    for (size_t first = 0, end; first < all->slot_count; first = end) {
        const shoal_binding *binding = all->slots[first].binding;
        const argument_slot *given = NULL;
        for (end = first; end < all->slot_count; end++) {
            const shoal_binding *next = all->slots[end].binding;
            if (end > first &&
                (next->set != binding->set || next->binding != binding->binding ||
                 next->kind != binding->kind || next->array_length || binding->array_length))
                break;
            if (!given && next->layout && all->slots[end].view.buffer)
                given = &all->slots[end];
        }
        for (argument_slot *slot = all->slots + first; given && slot < all->slots + end; slot++)
            if (!slot->view.buffer && !slot->has_values &&
                slot->binding->access != SHOAL_ACCESS_NONE)
                TRY(share_view(device, given, slot));
    }
    return SHOAL_OK;
}

static shoal_status about(shoal_status status, const placement *place)
{
    const char *name = place->arg->name;
    if (status == SHOAL_OK)
        return status;
    return error_context(status, "argument '%s'",
                         name ? name : binding_name_in_code(place->target.binding));
}

shoal_status arguments_gather(arena *memory, const shoal_kernel *kernel, const shoal_launch *launch,
                              arguments *result)
{
    const shoal_reflection *reflection = &kernel->module->reflection;
    *result = (arguments){0};
    size_t *first_slots = make_slots(memory, reflection, result);
    placement *places = arena_new_array(memory, placement, launch->arg_count);
    if (!first_slots || !places)
        return fail_no_memory();
    placement *places_end = places + launch->arg_count;
    argument_slot *slots_end = result->slots + result->slot_count;

    for (placement *place = places; place < places_end; place++) {
        place->arg = &launch->args[place - places];
        TRY(find_parameter(kernel, place->arg, &place->target));
        size_t binding = (size_t)(place->target.binding - reflection->bindings);
        place->slot = &result->slots[first_slots[binding] + place->target.element];
        TRY(about(place_argument(kernel->device, place), place));
    }
    TRY(share_views(kernel->device, result));
    for (argument_slot *slot = result->slots; slot < slots_end; slot++)
        TRY(prepare_slot(memory, slot));
    for (const placement *place = places; place < places_end; place++)
        if (place->slot->bytes)
            TRY(about(pack_argument(memory, place, result), place));
    for (argument_slot *slot = result->slots; slot < slots_end; slot++)
        if (slot->bytes && slot->binding->access != SHOAL_ACCESS_NONE)
            TRY(complete_slot(slot));
    TRY(image_slots_complete(reflection, first_slots, result));

    for (size_t i = 0; i < launch->use_count; i++) {
        TRY(view_check(kernel->device, launch->uses[i], VIEW_MAY_BE_COUNTED, "`uses`"));
        if (!array_push_in(memory, &result->addressed, launch->uses[i]))
            return fail_no_memory();
    }
    return SHOAL_OK;
}

bool arguments_name_exists(const shoal_kernel *kernel, const shoal_arg *arg)
{
    shoal_parameter found;
    return find_parameter(kernel, arg, &found) == SHOAL_OK;
}

static shoal_status check_update(const shoal_device *device, placement *place)
{
    if (place->arg->kind != SHOAL_ARG_SCALAR && place->arg->kind != SHOAL_ARG_VALUES &&
        place->arg->kind != SHOAL_ARG_RAW)
        return fail(SHOAL_ERROR_INVALID, "only numbers and bytes can be set; swap buffers instead");
    if (!place->slot->bytes)
        return fail(SHOAL_ERROR_INVALID, "its block was not given as values");
    TRY(measure_values(device, place));
    if (place->size > place->slot->size - place->target.offset)
        return fail(SHOAL_ERROR_RANGE, "it is longer than when it was recorded");
    return SHOAL_OK;
}

shoal_status arguments_update(const shoal_kernel *kernel, const arguments *given,
                              const shoal_arg *arg, bool apply, argument_slot **changed)
{
    placement place = {arg, .slot = given->slots};
    TRY(find_parameter(kernel, arg, &place.target));
    while (place.slot->binding != place.target.binding)
        place.slot++;
    *changed = place.slot += place.target.element;
    TRY(about(check_update(kernel->device, &place), &place));
    if (!apply)
        return SHOAL_OK;
    memset(place.slot->given + place.target.offset, 0, place.size);
    return pack_values(&place, values_of(arg));
}
