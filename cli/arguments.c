/* The library assembles uniform blocks and push constants from their parts. A storage block must
 * outlive the dispatch to be read back, so it is assembled here, in a buffer of its own. */
#include "arguments.h"

static bool is_storage(const argument *a)
{
    return a->place.binding->kind == SHOAL_BINDING_STORAGE;
}

static bool share_block(const argument *a, const argument *b)
{
    return a->place.binding == b->place.binding && a->place.element == b->place.element;
}

/* A runtime array runs on for ever, so that even an empty one has a place. */
static uint64_t end_of(const shoal_layout *layout, uint64_t offset)
{
    return runtime_array(layout) ? UINT64_MAX : offset + layout->size;
}

static bool overlaps(const argument *a, const shoal_layout *layout, uint64_t offset)
{
    return a->place.offset < end_of(layout, offset) &&
           offset < end_of(a->place.layout, a->place.offset);
}

static argument *first_in_block(const arguments *all, const argument *part)
{
    for (size_t i = 0; i < all->count; i++)
        if (share_block(&all->items[i], part))
            return &all->items[i];
    return NULL;
}

static bool locate(const shoal_reflection *kernel, const char *name, argument *a)
{
    *a = (argument){.value.name = name};
    if (!succeeded(shoal_reflection_find(kernel, name, &a->place)))
        return false;
    a->value.layout = a->place.layout;
    return true;
}

/* The first part of `layout` that no argument in `part`'s block gives, as a suffix for its name;
 * NULL if all of it is given. */
static const char *find_gap(const arguments *all, const argument *part, const shoal_layout *layout,
                            uint64_t offset)
{
    bool is_touched = false;
    for (const argument *a = all->items; a < all->items + all->count; a++) {
        if (!share_block(a, part) || !overlaps(a, layout, offset))
            continue;
        if (a->place.offset <= offset &&
            end_of(a->place.layout, a->place.offset) >= end_of(layout, offset))
            return NULL;
        is_touched = true;
    }
    if (!is_touched)
        return "";
    bool is_struct = layout->kind == SHOAL_LAYOUT_STRUCT;
    for (uint64_t i = 0; i < layout->length; i++) {
        const shoal_layout *child = &layout->children[is_struct ? i : 0];
        const char *gap =
            find_gap(all, part, child, offset + (is_struct ? child->offset : i * layout->stride));
        if (gap)
            return is_struct ? formatted(".%s%s", child->name, gap)
                             : formatted("[%" PRIu64 "]%s", i, gap);
    }
    return NULL;
}

static bool check_block_is_given(const arguments *all, const argument *part)
{
    const shoal_binding *binding = part->place.binding;
    const shoal_layout *block = binding->layout;
    bool is_struct = block->kind == SHOAL_LAYOUT_STRUCT;
    for (uint64_t i = 0; i < (is_struct ? block->length : 1); i++) {
        const shoal_layout *member = is_struct ? &block->children[i] : block;
        const char *gap =
            !is_struct || member->used ? find_gap(all, part, member, member->offset) : NULL;
        if (gap)
            return fail(NULL, "the kernel uses '%s%s%s%s', but it is not given", binding->name,
                        *binding->name && *member->name ? "." : "", member->name, gap);
    }
    return true;
}

bool load_arguments(const shoal_reflection *kernel, strings assignments, arguments *all)
{
    *all = (arguments){kernel, allocate(assignments.count, sizeof *all->items)};
    all->images = allocate(assignments.count, sizeof *all->images);
    for (size_t i = 0; i < assignments.count; i++) {
        const char *text, *name = split_assignment(assignments.items[i], &text);
        if (find_image(kernel, name, &all->images[all->image_count])) {
            all->images[all->image_count++].text = text;
            continue;
        }
        argument *a = &all->items[all->count++];
        if (!locate(kernel, name, a))
            return false;
        for (const argument *earlier = all->items; earlier < a; earlier++)
            if (share_block(earlier, a) && overlaps(earlier, a->place.layout, a->place.offset))
                return fail(NULL, "'%s' is given twice: '%s' has set it already", name,
                            earlier->value.name);
        if (!load_value(&a->value, text))
            return false;
    }
    for (const argument *a = all->items; a < all->items + all->count; a++)
        if (is_storage(a) && first_in_block(all, a) == a && !check_block_is_given(all, a))
            return false;
    return true;
}

/* The argument that gives the runtime array of `part`'s block, if any does. */
static const argument *tail_of_block(const arguments *all, const argument *part)
{
    for (const argument *a = all->items; a < all->items + all->count; a++)
        if (share_block(a, part) && runtime_array(a->place.layout))
            return a;
    return NULL;
}

static shoal_view bytes_of(const arguments *all, const argument *part)
{
    return shoal_slice(shoal_buffer_view(first_in_block(all, part)->buffer), part->place.offset,
                       value_size(&part->value));
}

static bool create_block(const arguments *all, argument *first, shoal_device *device)
{
    const argument *tail = tail_of_block(all, first);
    value block = {.layout = first->place.binding->layout,
                   .runtime_length = tail ? tail->value.runtime_length : 0};
    shoal_buffer_desc desc = {.label = first->value.name, .length = value_size(&block)};
    return succeeded(shoal_buffer_create(device, &desc, &first->buffer));
}

/* A name for the whole block that cannot be mistaken, or NULL if only its numbers will do. */
static const char *block_name(const arguments *all, const argument *part)
{
    const shoal_binding *binding = part->place.binding;
    const char *names[] = {part->value.name, binding->name, binding->block_name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        shoal_parameter found;
        const char *name = i && binding->array_length
                               ? formatted("%s[%" PRIu32 "]", names[i], part->place.element)
                               : names[i];
        if (shoal_reflection_find(all->kernel, name, &found) == SHOAL_OK &&
            found.binding == binding && found.whole)
            return name;
    }
    return NULL;
}

bool bind_arguments(arguments *all, shoal_device *device, shoal_launch *launch)
{
    shoal_arg *args = allocate(all->count + all->image_count, sizeof *args), *next = args;
    for (size_t i = 0; i < all->image_count; i++)
        if (!bind_image(&all->images[i], device, next++))
            return false;
    for (argument *a = all->items; a < all->items + all->count; a++) {
        uint64_t size = value_size(&a->value);
        if (!is_storage(a)) {
            *next++ = shoal_arg_raw(a->value.name,
                                    a->value.data ? a->value.data : allocate(size, 1), size);
            continue;
        }
        if (first_in_block(all, a) == a) {
            if (!create_block(all, a, device))
                return false;
            *next = shoal_arg_binding(a->place.binding->set, a->place.binding->binding,
                                      shoal_buffer_view(a->buffer));
            next++->name = block_name(all, a);
        }
        if (a->value.data && !succeeded(shoal_write(shoal_device_stream(device), bytes_of(all, a),
                                                    a->value.data, size)))
            return false;
    }
    launch->args = args;
    launch->arg_count = (size_t)(next - args);
    return true;
}

static bool find_image_result(const arguments *all, argument *result)
{
    for (image_argument *a = all->images; a < all->images + all->image_count; a++)
        if (!a->is_sampler && share_block(&(argument){a->place}, result))
            result->image = a;
    return result->image ||
           fail(NULL, "'%s' is to be read back, but is not given as an image", result->value.name);
}

bool find_result(const arguments *all, const char *name, argument *result)
{
    if (!locate(all->kernel, name, result))
        return false;
    if (!result->place.layout)
        return find_image_result(all, result);
    if (!is_storage(result))
        return fail(NULL, "'%s' is not in a storage buffer, so the kernel cannot write to it",
                    name);
    if (!first_in_block(all, result))
        return fail(NULL, "'%s' is to be read back, but is not given; give it as %s=zeros:N", name,
                    name);

    const argument *tail = tail_of_block(all, result);
    result->value.runtime_length = tail ? tail->value.runtime_length : 0;
    for (const argument *a = all->items; a < all->items + all->count; a++)
        if (share_block(a, result) && a->place.offset == result->place.offset &&
            unwrapped(a->place.layout) == unwrapped(result->place.layout))
            result->value.shape = a->value.shape;
    return true;
}

bool read_result(const arguments *all, shoal_stream *stream, argument *result)
{
    if (result->image)
        return read_image(result->image, stream);
    result->value.data = allocate(value_size(&result->value), 1);
    return succeeded(shoal_read(stream, bytes_of(all, result), result->value.data));
}

void release_arguments(arguments *all)
{
    for (size_t i = 0; i < all->count; i++)
        shoal_buffer_destroy(all->items[i].buffer);
    for (size_t i = 0; i < all->image_count; i++)
        shoal_image_destroy(all->images[i].image);
}
