/* A sample sort, which gives each thread an even share of quicksorts however the keys are spread.
 * Each tile is divided by the same pivots while it is in the cache. Like pieces of all the tiles
 * are then gathered into a bucket in the scratch memory, which is sorted back into the output.
 * A key that is frequent enough to be several pivots gets their buckets to itself, and is only
 * counted. */
#include "algorithms/sort/cpu.h"

#define TILE_BYTES (256 * KIB)
enum { MOST_BUCKETS = 256, BUCKETS_PER_THREAD = 8, SAMPLES_PER_BUCKET = 16 };

/* With shorter buckets, sampling and gathering cost more than the better balance saves. */
enum { LEAST_BUCKET = 2048 };

/* One thread sorts fewer keys than this before several can pass them between their caches. */
enum { LEAST_SHARED = 1 << 15 };

typedef struct sample_sort {
    const sorter *sort;
    portion keys;
    size_t tile_length, tiles, buckets;
    atomic_size_t next_tile;
    uint64_t pivots[MOST_BUCKETS]; /* At the keys' own size. */
    size_t starts[MOST_BUCKETS + 1];
} sample_sort;

uint64_t pivot_table_bytes(uint64_t key_bytes, uint64_t threads)
{
    return max_u64(divide_up(key_bytes, TILE_BYTES), threads + 1) *
           sizeof(uint32_t[MOST_BUCKETS + 1]);
}

static sort_items keys_at(const sample_sort *state, sort_items array, size_t index)
{
    return items_at(state->sort, array, state->keys.start + index);
}

/* Where each of a tile's pieces starts, and the last ends. */
static uint32_t *edges_of(const sample_sort *state, size_t tile)
{
    return state->sort->tables + tile * (state->buckets + 1);
}

/* The greatest key that a bucket may hold. The last has none. */
static uint64_t pivot_of(const sample_sort *state, size_t bucket)
{
    return load_bits(state->pivots, state->sort->work->type, bucket);
}

/* Whether a bucket can hold no key but its pivot. */
static bool is_uniform(const sample_sort *state, size_t bucket)
{
    if (bucket + 1 == state->buckets)
        return false;
    return bucket ? pivot_of(state, bucket) - pivot_of(state, bucket - 1) <= 1
                  : pivot_of(state, 0) == 0;
}

static void choose_pivots(sample_sort *state)
{
    const sorter *sort = state->sort;
    shoal_type type = sort->work->type;
    size_t count = state->buckets * SAMPLES_PER_BUCKET, step = state->keys.length / count;
    const void *in = keys_at(state, sort->in, 0).keys;
    sort_items samples = keys_at(state, sort->scratch, 0);

    /* The place within each step wanders, so that keys with a period are sampled fairly. */
    for (size_t i = 0; i < count; i++) {
        size_t within = (uint32_t)(i * i * 0x9e3779b1U) * (uint64_t)step >> 32;
        store_bits(samples.keys, type, i, load_bits(in, type, i * step + within));
    }
    sort->loops->encode(&sort->work->rules, samples, samples, 0, count);
    sort_rules as_keys = {.compared = type_mask(type), .keys_are_all = true};
    sort->loops->finish(&as_keys, samples, keys_at(state, sort->scratch, count), samples, count);
    for (size_t i = 0; i + 1 < state->buckets; i++)
        store_bits(state->pivots, type, i,
                   load_bits(samples.keys, type, (i + 1) * SAMPLES_PER_BUCKET));

    /* The first of several equal pivots steps down, so as to take the lesser keys away. */
    for (size_t i = 0; i + 2 < state->buckets; i++)
        if (pivot_of(state, i) == pivot_of(state, i + 1) && !is_uniform(state, i))
            store_bits(state->pivots, type, i, pivot_of(state, i) - 1);
}

/* A thread keeps to one tile's worth of the scratch memory, which so stays in its cache. */
static void divide_tiles(void *user, size_t thread)
{
    sample_sort *state = user;
    const sorter *sort = state->sort;
    void *spare = keys_at(state, sort->scratch, thread * state->tile_length).keys;
    for (size_t index; (index = state->next_tile++) < state->tiles;) {
        portion tile = portion_of(state->keys.length, state->tile_length, index);
        sort_items keys = keys_at(state, sort->out, tile.start);
        uint32_t *edges = edges_of(state, index);
        sort->loops->encode(&sort->work->rules, keys_at(state, sort->in, tile.start), keys, 0,
                            tile.length);
        sort->loops->divide(keys.keys, spare, tile.length, state->pivots, state->buckets,
                            edges + 1);
        edges[0] = 0;
        for (size_t i = 0; i < state->buckets; i++)
            edges[i + 1] += edges[i];
    }
}

/* All the keys that equal a repeated pivot fell to its first bucket. They are shared out evenly. */
static void place_buckets(sample_sort *state)
{
    size_t *starts = state->starts;
    for (size_t tile = 0; tile < state->tiles; tile++)
        for (size_t i = 1; i <= state->buckets; i++)
            starts[i] += edges_of(state, tile)[i];
    for (size_t first = 0, end; first + 1 < state->buckets; first = end) {
        for (end = first + 1; end + 1 < state->buckets; end++)
            if (pivot_of(state, end) != pivot_of(state, first))
                break;
        for (size_t i = first + 1; i < end; i++)
            starts[i] = starts[first] + (starts[end] - starts[first]) * (i - first) / (end - first);
    }
}

static void gather_bucket(void *user, size_t bucket)
{
    const sample_sort *state = user;
    const sorter *sort = state->sort;
    if (is_uniform(state, bucket))
        return;
    for (size_t tile = 0, place = state->starts[bucket]; tile < state->tiles; tile++) {
        const uint32_t *edges = edges_of(state, tile) + bucket;
        memcpy(keys_at(state, sort->scratch, place).keys,
               keys_at(state, sort->out, tile * state->tile_length + edges[0]).keys,
               (edges[1] - edges[0]) * sort->work->key_size);
        place += edges[1] - edges[0];
    }
}

static void finish_bucket(void *user, size_t bucket)
{
    const sample_sort *state = user;
    const sorter *sort = state->sort;
    const sort_rules *rules = &sort->work->rules;
    size_t start = state->starts[bucket], length = state->starts[bucket + 1] - start;
    sort_items out = keys_at(state, sort->out, start);
    if (is_uniform(state, bucket))
        sort->loops->fill(rules, out.keys, length, pivot_of(state, bucket));
    else
        sort->loops->finish(rules, keys_at(state, sort->scratch, start), out, out, length);
}

void sort_by_pivots(const sorter *sort, portion keys, crew threads)
{
    if (threads.count == 1 || keys.length < LEAST_SHARED) {
        sort_items out = items_at(sort, sort->out, keys.start);
        sort->loops->encode(&sort->work->rules, items_at(sort, sort->in, keys.start), out, 0,
                            keys.length);
        sort->loops->finish(&sort->work->rules, out, items_at(sort, sort->scratch, keys.start), out,
                            keys.length);
        return;
    }
    /* Even a short input has a tile for each thread. */
    size_t tile_length = min_u64(TILE_BYTES / sort->work->key_size, keys.length / threads.count);
    sample_sort state = {sort, keys, tile_length, divide_up(keys.length, tile_length)};
    uint64_t shares =
        min_u64((uint64_t)threads.count * BUCKETS_PER_THREAD, keys.length / LEAST_BUCKET);
    state.buckets = min_u64(max_u64(state.tiles, shares), MOST_BUCKETS);
    choose_pivots(&state);
    crew_for(threads, threads.count, divide_tiles, &state);
    place_buckets(&state);
    crew_for(threads, state.buckets, gather_bucket, &state);
    crew_for(threads, state.buckets, finish_bucket, &state);
}
