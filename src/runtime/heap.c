/* Segregated fit, as in TLSF: vacant pieces are binned by size and merge with their neighbours. */
#include "runtime/heap.h"

typedef struct zone zone;

typedef struct heap_block {
    heap *owner;
    heap_zone zone;
    backend_memory *memory;
    list pieces; /* In order of offset. */
    list_link among_empty;
} heap_block;

/* What an idle device holds follows from `kept`: the most that stays in empty blocks. */
static const struct {
    memory_kind kind;
    uint64_t least_block;
    uint64_t greatest_block;
    uint64_t kept;
} zone_rules[ZONE_COUNT] = {
    [ZONE_DEVICE] = {MEMORY_DEVICE, 8 * MIB, 256 * MIB, 8 * MIB},
    [ZONE_WINDOW] = {MEMORY_WINDOW, 1 * MIB, 1 * MIB, 1 * MIB},
    [ZONE_UPLOAD] = {MEMORY_UPLOAD, 1 * MIB, 4 * MIB, 2 * MIB},
    [ZONE_HOST] = {MEMORY_HOST, 1 * MIB, 64 * MIB, 2 * MIB},
    [ZONE_STAGING] = {MEMORY_HOST, STAGING_PIECE, STAGING_PIECE, STAGING_PIECES *STAGING_PIECE},
    [ZONE_IMAGES] = {MEMORY_DEVICE, 8 * MIB, 256 * MIB, 8 * MIB},
};

/* A driver takes milliseconds over a large block, which is far longer than most work on one. So
 * while buffers are in use, empty blocks are kept too, up to this multiple of them. */
enum { SPARE_RATIO = 8 };
#define MOST_SPARE (2048 * MIB)

/* Two bins for each power of two. */
static unsigned bin_of(uint64_t size)
{
    unsigned power = floor_log2(size);
    unsigned bin = 2 * (power - floor_log2(HEAP_GRANULE)) + (unsigned)(size >> (power - 1) & 1);
    return (unsigned)min_u64(bin, HEAP_BINS - 1);
}

static bool fills_block(const allocation *piece)
{
    return piece->size == piece->memory->size;
}

static void add_vacancy(zone *area, allocation *piece)
{
    unsigned bin = bin_of(piece->size);
    list_insert(&area->bins[bin], NULL, &piece->in_bin);
    area->filled_bins |= UINT64_C(1) << bin;
    if (fills_block(piece)) {
        area->empty += piece->size;
        list_append(&area->empty_blocks, &piece->block->among_empty);
    }
    piece->vacant = true;
}

static void remove_vacancy(zone *area, allocation *piece)
{
    unsigned bin = bin_of(piece->size);
    list_remove(&area->bins[bin], &piece->in_bin);
    if (!area->bins[bin].first)
        area->filled_bins &= ~(UINT64_C(1) << bin);
    if (fills_block(piece)) {
        area->empty -= piece->size;
        list_remove(&area->empty_blocks, &piece->block->among_empty);
    }
    piece->vacant = false;
}

/* Any piece in a higher bin fits. Of the size's own bin, only the first is tried. */
static allocation *find_vacancy(zone *area, uint64_t size)
{
    unsigned bin = bin_of(size);
    allocation *first = list_item(area->bins[bin].first, allocation, in_bin);
    if (first && first->size >= size)
        return first;
    uint64_t higher = area->filled_bins & (~UINT64_C(1) << bin);
    return higher ? list_item(area->bins[__builtin_ctzll(higher)].first, allocation, in_bin) : NULL;
}

static allocation *take_node(heap *from)
{
    allocation *node = list_item(from->spare_nodes.first, allocation, in_bin);
    if (!node)
        return malloc(sizeof *node);
    list_remove(&from->spare_nodes, &node->in_bin);
    return node;
}

static void drop_piece(heap *from, allocation *piece)
{
    list_remove(&piece->block->pieces, &piece->in_block);
    list_insert(&from->spare_nodes, NULL, &piece->in_bin);
}

static void place_piece(allocation *node, heap_block *block, list_link *after, uint64_t offset,
                        uint64_t size)
{
    uint8_t *host = block->memory->host;
    *node = (allocation){.memory = block->memory,
                         .offset = offset,
                         .size = size,
                         .host = host ? host + offset : NULL,
                         .block = block};
    list_insert(&block->pieces, after, &node->in_block);
}

/* `piece` fills its block and is in no bin. */
static void destroy_block(heap *from, allocation *piece)
{
    heap_block *block = piece->block;
    from->zones[block->zone].held -= piece->size;
    from->usage.held -= piece->size;
    drop_piece(from, piece);
    from->api->memory_destroy(from->device, block->memory);
    free(block);
}

/* Gives back empty blocks, the longest unused first, until at most `kept` bytes are in them. */
static void shed(heap *from, heap_zone id, uint64_t kept)
{
    zone *area = &from->zones[id];
    while (area->empty > kept) {
        heap_block *block = list_item(area->empty_blocks.first, heap_block, among_empty);
        allocation *piece = list_item(block->pieces.first, allocation, in_block);
        remove_vacancy(area, piece);
        destroy_block(from, piece);
    }
}

static uint64_t most_empty(const heap *from, heap_zone id)
{
    uint64_t spare = id == ZONE_DEVICE ? SPARE_RATIO * from->zones[id].allocated : 0;
    return zone_rules[id].kept + min_u64(spare, MOST_SPARE);
}

/* Blocks grow with the zone, because drivers limit the number of allocations as well. What would
 * take more than half of one gets a block of its own. */
static uint64_t block_size_for(const heap *from, heap_zone id, uint64_t size)
{
    uint64_t usual = max_u64(from->zones[id].held / 16, zone_rules[id].least_block);
    usual = min_u64(UINT64_C(1) << floor_log2(usual), zone_rules[id].greatest_block);
    return size > usual || (size > usual / 2 && id != ZONE_STAGING) ? size : usual;
}

static shoal_status add_block(heap *from, heap_zone id, uint64_t size, allocation **result)
{
    size = block_size_for(from, id, size);
    heap_block *block = malloc(sizeof *block);
    allocation *node = take_node(from);
    backend_memory *memory = NULL;
    shoal_status status =
        block && node ? from->api->memory_create(from->device, zone_rules[id].kind, size, &memory)
                      : fail_no_memory();
    if (status != SHOAL_OK) {
        free(block);
        free(node);
        return status;
    }
    *block = (heap_block){.owner = from, .zone = id, .memory = memory};
    place_piece(node, block, NULL, 0, size);
    add_vacancy(&from->zones[id], node);
    from->zones[id].held += size;
    from->usage.held += size;
    from->usage.peak_held = max_u64(from->usage.peak_held, from->usage.held);
    from->usage.allocations++;
    *result = node;
    return SHOAL_OK;
}

static shoal_status allocate_locked(heap *from, heap_zone id, uint64_t size, allocation **result)
{
    zone *area = &from->zones[id];
    allocation *piece = find_vacancy(area, size);

    /* A small piece that lives long must not hold on to a large block. */
    if (piece && fills_block(piece) && piece->size > 2 * block_size_for(from, id, size))
        piece = NULL;
    if (!piece) {
        /* Spare blocks that do not serve make way, so that they add nothing to the peak. */
        uint64_t spare = from->zones[ZONE_DEVICE].empty;
        if (size > zone_rules[id].least_block / 2 && zone_rules[id].kind == MEMORY_DEVICE)
            shed(from, ZONE_DEVICE, spare - min_u64(spare, size));
        TRY(add_block(from, id, size, &piece));
    }
    allocation *rest = NULL;
    if (piece->size > size && !(rest = take_node(from)))
        return fail_no_memory();

    remove_vacancy(area, piece);
    if (rest) {
        place_piece(rest, piece->block, &piece->in_block, piece->offset + size, piece->size - size);
        add_vacancy(area, rest);
    }
    piece->size = size;
    atomic_store_explicit(&piece->references, 1, memory_order_relaxed);
    atomic_store_explicit(&piece->last_use, 0, memory_order_relaxed);
    atomic_store_explicit(&piece->last_stream, NULL, memory_order_relaxed);
    atomic_store_explicit(&piece->shared, false, memory_order_relaxed);
    atomic_store_explicit(&piece->is_superseded, false, memory_order_relaxed);
    area->allocated += size;
    *result = piece;
    return SHOAL_OK;
}

shoal_status heap_allocate(heap *from, heap_zone id, uint64_t size, allocation **result)
{
    if (size > INT64_MAX)
        return fail(SHOAL_ERROR_DEVICE_MEMORY, "%" PRIu64 " bytes cannot be allocated", size);
    pthread_mutex_lock(&from->lock);
    size = align_up(max_u64(size, 1), HEAP_GRANULE);
    shoal_status status = allocate_locked(from, id, size, result);
    if (status == SHOAL_ERROR_DEVICE_MEMORY && from->zones[ZONE_DEVICE].empty) {
        shed(from, ZONE_DEVICE, 0);
        status = allocate_locked(from, id, size, result);
    }
    pthread_mutex_unlock(&from->lock);
    return status;
}

void allocation_release(allocation *piece)
{
    if (!piece || atomic_fetch_sub(&piece->references, 1) != 1)
        return;
    if (piece->release) {
        piece->release(piece);
        return;
    }
    heap *from = piece->block->owner;
    heap_zone id = piece->block->zone;
    zone *area = &from->zones[id];
    pthread_mutex_lock(&from->lock);
    area->allocated -= piece->size;
    from->usage.used -= piece->is_scratch ? piece->size : 0;
    piece->is_scratch = false;

    allocation *next = list_item(piece->in_block.next, allocation, in_block);
    if (next && next->vacant) {
        remove_vacancy(area, next);
        piece->size += next->size;
        drop_piece(from, next);
    }
    allocation *previous = list_item(piece->in_block.previous, allocation, in_block);
    if (previous && previous->vacant) {
        remove_vacancy(area, previous);
        previous->size += piece->size;
        drop_piece(from, piece);
        piece = previous;
    }
    if (fills_block(piece) && area->empty + piece->size > most_empty(from, id))
        destroy_block(from, piece);
    else
        add_vacancy(area, piece);
    shed(from, id, most_empty(from, id));
    pthread_mutex_unlock(&from->lock);
}

void heap_trim(heap *from)
{
    pthread_mutex_lock(&from->lock);
    shed(from, ZONE_DEVICE, zone_rules[ZONE_DEVICE].kept);
    pthread_mutex_unlock(&from->lock);
}

void heap_init(heap *from, const backend *api, backend_device *device)
{
    *from = (heap){.lock = PTHREAD_MUTEX_INITIALIZER, .api = api, .device = device};
}

void heap_destroy(heap *from)
{
    for (heap_zone id = 0; id < ZONE_COUNT; id++)
        shed(from, id, 0);
    while (from->spare_nodes.first)
        free(take_node(from));
    pthread_mutex_destroy(&from->lock);
}

void heap_count_used(heap *from, int64_t bytes)
{
    pthread_mutex_lock(&from->lock);
    from->usage.used += (uint64_t)bytes;
    from->usage.peak_used = max_u64(from->usage.peak_used, from->usage.used);
    pthread_mutex_unlock(&from->lock);
}

void heap_count_scratch(heap *from, allocation *piece)
{
    piece->is_scratch = true;
    heap_count_used(from, (int64_t)piece->size);
}

void heap_count_images(heap *from, int64_t bytes)
{
    pthread_mutex_lock(&from->lock);
    from->zones[ZONE_IMAGES].allocated += (uint64_t)bytes;
    from->usage.held += (uint64_t)bytes;
    from->usage.peak_held = max_u64(from->usage.peak_held, from->usage.held);
    from->usage.allocations += bytes > 0;
    pthread_mutex_unlock(&from->lock);
}

shoal_memory_usage heap_usage(heap *from)
{
    pthread_mutex_lock(&from->lock);
    shoal_memory_usage usage = from->usage;
    pthread_mutex_unlock(&from->lock);
    return usage;
}
