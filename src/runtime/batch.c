#include "runtime/batch.h"

#include "runtime/device.h"

typedef struct span {
    uint64_t start;
    uint64_t end;
} span;

/* A few spans that cover all that was added. Covering more can only cost a needless barrier. */
typedef struct span_set {
    unsigned count;
    span spans[4];
} span_set;

/* What the current epoch has done to one allocation. */
typedef struct tracked {
    allocation *piece;
    struct tracked *spans; /* Itself, or the first that wraps the same object. */
    list_link link;
    uint64_t epoch;
    span_set reads;
    span_set writes;
} tracked;

static bool spans_meet(const span_set *set, span other)
{
    for (unsigned i = 0; i < set->count; i++)
        if (set->spans[i].start < other.end && other.start < set->spans[i].end)
            return true;
    return false;
}

static void spans_add(span_set *set, span added)
{
    span *nearest = NULL;
    uint64_t least_gap = UINT64_MAX;
    for (span *old = set->spans; old < set->spans + set->count; old++) {
        uint64_t start = max_u64(old->start, added.start);
        uint64_t gap = start - min_u64(start, min_u64(old->end, added.end));
        if (gap < least_gap) {
            least_gap = gap;
            nearest = old;
        }
    }
    if (nearest && (least_gap == 0 || set->count == COUNT_OF(set->spans)))
        *nearest = (span){min_u64(nearest->start, added.start), max_u64(nearest->end, added.end)};
    else
        set->spans[set->count++] = added;
}

static tracked *start_tracking(batch *work, allocation *piece)
{
    tracked *state = arena_take(&work->memory, sizeof *state);
    if (!state)
        return NULL;
    state->piece = piece;
    state->spans = state;
    state->epoch = work->epoch - 1;
    if (!map_put(&work->allocations, &state->piece, sizeof(allocation *), state))
        return NULL;
    allocation_retain(piece);
    list_append(&work->tracked, &state->link);
    if (!piece->identity)
        return state;

    tracked *first = map_find(&work->foreign, &piece->identity, sizeof piece->identity);
    if (first)
        state->spans = first;
    else if (!map_put(&work->foreign, &piece->identity, sizeof piece->identity, state))
        return NULL;
    return state;
}

/* The allocation's record for the current epoch, or NULL if memory ran out. */
static tracked *track(batch *work, allocation *piece)
{
    tracked *state = map_find(&work->allocations, &piece, sizeof(allocation *));
    if (!state && !(state = start_tracking(work, piece)))
        return NULL;
    state = state->spans;
    if (state->epoch != work->epoch) {
        state->epoch = work->epoch;
        state->reads.count = state->writes.count = 0;
    }
    return state;
}

shoal_status batch_hold(batch *work, allocation *piece)
{
    return track(work, piece) ? SHOAL_OK : fail_no_memory();
}

shoal_status batch_adopt(batch *work, void *object, void (*release)(void *object))
{
    bool held =
        work->objects.count && work->objects.items[work->objects.count - 1].object == object;
    if (!held && array_push(&work->objects, (held_object){object, release}))
        return SHOAL_OK;
    release(object);
    return held ? SHOAL_OK : fail_no_memory();
}

bool batch_holds(const batch *work, const allocation *piece)
{
    return map_find(&work->allocations, &piece, sizeof(allocation *)) != NULL;
}

static span span_of(const command_range *range)
{
    return (span){range->offset, range->offset + range->size};
}

static shoal_status refuse_usage(const command_range *range)
{
    static const struct {
        usage_mask usage;
        const char *role;
    } roles[] = {
        {USAGE_UNIFORM, "a uniform buffer"},
        {USAGE_TEXTURE, "a sampled image"},
        {USAGE_COPY_READ | USAGE_TEXELS_READ, "the source of a transfer"},
        {USAGE_COPY_WRITE | USAGE_TEXELS_WRITE, "the destination of a transfer"},
        {USAGE_ON_DEVICE, "storage"},
    };
    size_t i = 0;
    while (!(roles[i].usage & range->usage & range->owner->refused))
        i++;
    return fail(SHOAL_ERROR_INVALID, "%s '%s' would be used as %s, and was not created for that",
                range->memory ? "buffer" : "image", range->owner->label, roles[i].role);
}

static shoal_status find_hazard(batch *work, const command *next, bool *found)
{
    for (uint32_t i = 0; i < next->range_count; i++) {
        const command_range *range = &next->ranges[i];
        if (range->usage & range->owner->refused && next->kind != COMMAND_PREPARE_IMAGE)
            return refuse_usage(range);
        const tracked *state = track(work, range->owner);
        if (!state)
            return fail_no_memory();
        *found = *found || spans_meet(&state->writes, span_of(range)) ||
                 (range->usage & USAGE_WRITES && spans_meet(&state->reads, span_of(range)));
    }
    return SHOAL_OK;
}

shoal_status batch_add(batch *work, const command *next)
{
    bool hazard = work->barrier_owed;
    TRY(find_hazard(work, next, &hazard));
    command_range *ranges =
        arena_copy(&work->memory, next->ranges, next->range_count * sizeof *ranges);
    if (!ranges || !array_push(&work->commands, *next))
        return fail_no_memory();
    size_t index = work->commands.count - 1;
    command *added = &work->commands.items[index];
    added->ranges = ranges;

    work->has_tasks |= next->kind == COMMAND_TASK;
    work->is_timed |= next->kind == COMMAND_MARK && next->time;

    /* An epoch that has touched no memory goes on, or the chain of barriers would break there. */
    work->barrier_owed = false;
    if (hazard && work->epoch_usage) {
        added->barrier.before = work->epoch_usage;
        work->barriers += index > 0;
        work->epoch++;
        work->epoch_start = index;
        work->epoch_usage = 0;
    }
    for (const command_range *range = ranges; range < ranges + next->range_count; range++) {
        tracked *state = track(work, range->owner);
        bool writes = range->usage & USAGE_WRITES;
        spans_add(writes ? &state->writes : &state->reads, span_of(range));
        work->epoch_usage |= range->usage;
        work->writes_mapped_memory |= writes && range->owner->host;
    }
    work->commands.items[work->epoch_start].barrier.after = work->epoch_usage;
    return SHOAL_OK;
}

batch_mark batch_position(const batch *work)
{
    return (batch_mark){work->commands.count, work->epilogues.count};
}

void batch_rewind(batch *work, batch_mark mark)
{
    /* The commands taken back may have ended an epoch, whose spans are now forgotten. */
    if (mark.commands < work->commands.count) {
        work->barrier_owed = true;
        work->epoch_usage = USAGE_ON_DEVICE;
    }
    work->commands.count = mark.commands;
    work->epilogues.count = mark.epilogues;
}

const command_list *batch_seal(batch *work, bool after_others, bool shared)
{
    work->commands.items[0].barrier.before = after_others ? USAGE_ON_DEVICE : 0;
    work->sealed = (command_list){work->commands.items, work->commands.count,
                                  .reusable = work->is_reusable, .shared = shared};
    if (work->writes_mapped_memory)
        work->sealed.last =
            (barrier){work->epoch_usage ? work->epoch_usage : USAGE_ON_DEVICE, USAGE_HOST_READ};
    return &work->sealed;
}

void batch_stamp(const batch *work, const shoal_stream *stream, uint64_t serial)
{
    list_for_each (state, &work->tracked, tracked, link) {
        atomic_store_explicit(&state->piece->last_stream, stream, memory_order_relaxed);
        atomic_store_explicit(&state->piece->last_use, serial, memory_order_release);
    }
}

void batch_clear(batch *work)
{
    list_for_each (state, &work->tracked, tracked, link)
        allocation_release(state->piece);
    array_for_each (held, &work->objects)
        held->release(held->object);
    map_clear(&work->allocations);
    map_clear(&work->foreign);
    arena_reset(&work->memory);
    work->tracked = (list){0};
    work->commands.count = work->epilogues.count = work->objects.count = 0;
    work->replayed = NULL;
    work->epoch_start = work->epoch_usage = work->barriers = 0;
    work->barrier_owed = work->writes_mapped_memory = work->is_timed = work->has_tasks = false;
}

void batch_free(batch *work, shoal_device *device)
{
    if (!work)
        return;
    if (work->recording)
        device->api->recording_destroy(device->handle, work->recording);
    array_for_each (part, &work->stretches)
        if (part->recording)
            device->api->recording_destroy(device->handle, part->recording);
    array_free(&work->stretches);
    batch_clear(work);
    map_free(&work->allocations);
    map_free(&work->foreign);
    arena_free(&work->memory);
    array_free(&work->commands);
    array_free(&work->epilogues);
    array_free(&work->objects);
    free(work);
}
