/* Running a call on a device, with its arrays copied into the session's pooled buffer. Arrays that
 * overlap do so there too, so that the call refuses and allows what it would on the CPU. */
#include "runtime/host/session.h"

/* An array, or the count of one. */
typedef struct staged {
    shoal_view bytes;
    array_use use;
    uint64_t *offset; /* Of the descriptor's view, once it has a place in the buffer. */
} staged;

typedef struct staging {
    staged *parts; /* By address. */
    size_t count;
    uint64_t size;
    bool in_place; /* Something that is read back overlaps something that is uploaded. */
} staging;

static bool is_uploaded(array_use use)
{
    return use == ARRAY_READ || use == ARRAY_UPDATED;
}

static bool is_read_back(array_use use)
{
    return use != ARRAY_READ && use != ARRAY_UNTOUCHED;
}

static int compare_addresses(const void *left, const void *right)
{
    const staged *a = left, *b = right;
    return (a->bytes.offset > b->bytes.offset) - (a->bytes.offset < b->bytes.offset);
}

static void list_parts(host_call *call, staging *plan)
{
    uint64_t first_length = call->array_count ? call->arrays->given.length : 0;
    for (host_array *array = call->arrays; array < call->arrays + call->array_count; array++) {
        shoal_view view = *array->member = array->given;
        plan->parts[plan->count++] = (staged){view, array->use, &array->member->offset};
        if (view.count_buffer)
            plan->parts[plan->count++] =
                (staged){view_count(view), ARRAY_READ, &array->member->count_offset};
    }
    for (staged *part = plan->parts; part < plan->parts + plan->count; part++) {
        if (part->use == ARRAY_EACH || part->use == ARRAY_KEPT || part->use == ARRAY_COUNT)
            part->bytes.length =
                min_u64(part->bytes.length, part->use == ARRAY_COUNT ? 1 : first_length);
    }
    qsort(plan->parts, plan->count, sizeof *plan->parts, compare_addresses);
}

/* Lays out each run of overlapping parts. One array starts where a kernel can bind it, and several
 * keep the alignment of their addresses. */
static void lay_out(const host_call *call, staging *plan)
{
    uint64_t used = 0;
    for (size_t first = 0, next; first < plan->count; first = next) {
        uint64_t start = plan->parts[first].bytes.offset, end = start;
        bool uploads = false, reads_back = false;
        for (next = first;
             next < plan->count && (next == first || plan->parts[next].bytes.offset < end);
             next++) {
            const staged *part = &plan->parts[next];
            end = max_u64(end, part->bytes.offset + view_size(part->bytes));
            uploads |= is_uploaded(part->use);
            reads_back |= is_read_back(part->use);
        }
        plan->in_place |= uploads && reads_back;
        used += plan->parts[next - 1].bytes.offset == start ? 0 : start % HEAP_GRANULE;
        for (size_t i = first; i < next; i++)
            *plan->parts[i].offset = used + plan->parts[i].bytes.offset - start;
        used = align_up(used + end - start, HEAP_GRANULE);
    }
    /* An output may be longer than what is written of it, and must still lie in the buffer. */
    plan->size = used;
    for (const host_array *array = call->arrays; array < call->arrays + call->array_count; array++)
        plan->size = max_u64(plan->size, array->member->offset + view_size(array->given));
}

static shoal_status make_room(session *on, uint64_t size)
{
    if (on->pooled && on->pooled->size >= size)
        return SHOAL_OK;
    shoal_buffer_destroy(on->pooled);
    /* A little to spare, so that slowly growing inputs do not allocate every time. */
    uint64_t limit = device_limit(on->device, SHOAL_LIMIT_BUFFER_BYTES);
    shoal_buffer_desc desc = {host_memory.label, SHOAL_BYTES,
                              max_u64(size, min_u64(size + size / 8 + MIB, limit)),
                              .uninitialized = true};
    return shoal_buffer_create(on->device, &desc, &on->pooled);
}

static shoal_view on_device(const session *on, const staged *part)
{
    return (shoal_view){on->pooled, *part->offset, part->bytes.length, part->bytes.type};
}

static shoal_status read_back(session *on, const staging *plan)
{
    uint32_t kept = 0;
    for (const staged *part = plan->parts; part < plan->parts + plan->count; part++)
        if (part->use == ARRAY_COUNT)
            TRY(shoal_read(on->stream, on_device(on, part), &kept));
    for (const staged *part = plan->parts; part < plan->parts + plan->count; part++) {
        shoal_view view = on_device(on, part);
        uint8_t *memory = array_memory(part->bytes.offset);
        view.length = part->use == ARRAY_KEPT ? min_u64(kept, view.length) : view.length;
        if (part->use == ARRAY_COUNT)
            memcpy(memory, &kept, sizeof kept);
        else if (is_read_back(part->use))
            TRY(shoal_read_async(on->stream, view, memory));
    }
    return shoal_finish(on->stream);
}

static shoal_status run_staged(session *on, host_call *call, staging *plan)
{
    list_parts(call, plan);
    lay_out(call, plan);
    TRY(make_room(on, plan->size));
    for (host_array *array = call->arrays; array < call->arrays + call->array_count; array++) {
        array->member->buffer = on->pooled;
        array->member->count_buffer = array->given.count_buffer ? on->pooled : NULL;
    }
    for (const staged *part = plan->parts; part < plan->parts + plan->count; part++)
        if (is_uploaded(part->use))
            TRY(shoal_write(on->stream, on_device(on, part), array_memory(part->bytes.offset),
                            view_size(part->bytes)));
    TRY(call->run(call, on->stream));

    /* Until the work is known to be done, the inputs are kept for the CPU to finish from. */
    if (plan->in_place)
        TRY(shoal_finish(on->stream));
    call->overwrote = plan->in_place;
    return read_back(on, plan);
}

shoal_status session_run_staged(session *on, host_call *call)
{
    staging plan = {calloc(2 * call->array_count + 1, sizeof *plan.parts)};
    shoal_status status = plan.parts ? run_staged(on, call, &plan) : fail_no_memory();
    free(plan.parts);
    return status;
}
