/* All threads split a long input into buckets by its top bits, moving it between the output and the
 * scratch memory, until each bucket fits in a cache. One thread then finishes each bucket. */
#include "algorithms/sort/cpu.h"

#include "algorithms/sort/job.h"

enum {
    VIEW_KEYS,
    VIEW_VALUES,
    VIEW_OUT_KEYS,
    VIEW_OUT_VALUES,
    VIEW_ITEMS,
    VIEW_SPARE_KEYS,
    VIEW_SPARE_VALUES,
    VIEW_TABLES,
    VIEW_OFFSETS,
    VIEW_FAULT
};

/* An item's work, in bytes read in order. */
enum { COST = 48 };

/* A split aims at buckets of the first size. One thread finishes up to the second without one. */
#define BUCKET_BYTES (64 * KIB)
#define CACHED_BYTES (512 * KIB)

/* Fewer threads do not win back the passes that it costs to split what fits in a cache. */
enum { LEAST_SPLITTING_THREADS = 4 };

enum { TILE = 1 << 13, LEAST_DIGIT_BITS = 6, PARTS_PER_THREAD = 2 };

/* Items that are yet to be sorted among themselves. */
typedef struct bucket {
    const sorter *sort;
    portion items;
    bool in_scratch;
} bucket;

static sort_items held_at(const bucket *from, size_t index)
{
    const sorter *sort = from->sort;
    return items_at(sort, from->in_scratch ? sort->scratch : sort->out, from->items.start + index);
}

static sort_items spare_at(const bucket *from, size_t index)
{
    const sorter *sort = from->sort;
    return items_at(sort, from->in_scratch ? sort->out : sort->scratch, from->items.start + index);
}

static void finish(const bucket *from, portion part)
{
    const sorter *sort = from->sort;
    sort->loops->finish(&sort->work->rules, held_at(from, part.start), spare_at(from, part.start),
                        items_at(sort, sort->out, from->items.start + part.start), part.length);
}

/* For a bucket of equal keys, which is in order already. */
static void finish_tile(void *user, size_t index)
{
    const bucket *from = user;
    finish(from, portion_of(from->items.length, TILE, index));
}

typedef struct survey {
    bucket of;
    bool encodes; /* From the input, on the way. */
    uint64_t model;
    _Atomic uint64_t varying;
} survey;

static void survey_tile(void *user, size_t index)
{
    survey *state = user;
    const sorter *sort = state->of.sort;
    const sort_rules *rules = &sort->work->rules;
    portion tile = portion_of(state->of.items.length, TILE, index);
    size_t first = state->of.items.start + tile.start;
    sort_items items = held_at(&state->of, tile.start);
    if (state->encodes)
        sort->loops->encode(rules, items_at(sort, sort->in, first), items, first, tile.length);
    uint64_t varying = sort->loops->survey(rules, items, tile.length, state->model);
    if (varying & ~atomic_load_explicit(&state->varying, memory_order_relaxed))
        state->varying |= varying;
}

/* The compared bits that are not the same in all of a bucket's keys. */
static uint64_t varying_bits(bucket of, bool encodes, crew threads)
{
    const sorter *sort = of.sort;
    shoal_type type = sort->work->type;
    sort_items first = encodes ? items_at(sort, sort->in, of.items.start) : held_at(&of, 0);
    survey state = {of, encodes, load_bits(first.keys, type, 0)};
    if (encodes)
        state.model = key_from_bits(&sort->work->rules.order, type, state.model);
    crew_for(threads, divide_up(of.items.length, TILE), survey_tile, &state);
    return state.varying;
}

typedef struct split {
    bucket of;
    sort_digit digit;
    size_t parts, each;
    size_t longest_shared;      /* Of the new buckets that get one thread each. */
    uint32_t ends[MOST_DIGITS]; /* The last part's table, which so comes to hold their ends. */
} split;

static uint32_t *table_of(split *state, size_t part)
{
    return part + 1 == state->parts ? state->ends : state->of.sort->tables + part * MOST_DIGITS;
}

static void count_part(void *user, size_t index)
{
    split *state = user;
    const sorter *sort = state->of.sort;
    portion part = portion_of(state->of.items.length, state->each, index);
    sort->loops->count(&sort->work->rules, held_at(&state->of, part.start), part.length,
                       state->digit, table_of(state, index));
}

static void counts_to_places(split *state)
{
    uint32_t place = 0;
    for (size_t digit = 0; digit < (size_t)1 << state->digit.bits; digit++) {
        for (size_t part = 0; part < state->parts; part++) {
            uint32_t *entry = &table_of(state, part)[digit], count = *entry;
            *entry = place;
            place += count;
        }
    }
}

static void scatter_part(void *user, size_t index)
{
    split *state = user;
    const sorter *sort = state->of.sort;
    portion part = portion_of(state->of.items.length, state->each, index);
    sort->loops->scatter(&sort->work->rules, held_at(&state->of, part.start),
                         spare_at(&state->of, 0), part.length, state->digit,
                         table_of(state, index));
}

static bucket bucket_of(const split *state, size_t digit)
{
    size_t start = digit ? state->ends[digit - 1] : 0;
    return (bucket){state->of.sort,
                    {state->of.items.start + start, state->ends[digit] - start},
                    !state->of.in_scratch};
}

static void sort_bucket(bucket of, bool encodes, crew threads);

static void sort_short_bucket(void *user, size_t digit)
{
    const split *state = user;
    bucket next = bucket_of(state, digit);
    if (next.items.length <= state->longest_shared)
        sort_bucket(next, false, (crew){NULL, 1});
}

static void split_bucket(bucket of, uint64_t varying, crew threads)
{
    const sort_task *work = of.sort->work;
    size_t length = of.items.length;
    uint64_t wanted = length * (work->key_size + work->value_size) / BUCKET_BYTES;
    unsigned top = floor_log2(varying) + 1, span = top - (unsigned)__builtin_ctzll(varying);
    uint64_t bits = max_u64(floor_log2(wanted | 1), LEAST_DIGIT_BITS);
    bits = min_u64(min_u64(bits, MOST_DIGIT_BITS), span);

    split state;
    state.of = of;
    state.digit = (sort_digit){top - (unsigned)bits, (unsigned)bits};
    state.parts = threads.count <= 1 ? 1 : (size_t)threads.count * PARTS_PER_THREAD;
    state.each = divide_up(length, state.parts);
    state.longest_shared =
        threads.count <= 1 ? length : max_u64(length / 2 / threads.count, 8ULL * TILE);
    crew_for(threads, state.parts, count_part, &state);
    counts_to_places(&state);
    crew_for(threads, state.parts, scatter_part, &state);

    crew_for(threads, (size_t)1 << bits, sort_short_bucket, &state);
    for (size_t digit = 0; digit < (size_t)1 << bits; digit++)
        if (bucket_of(&state, digit).items.length > state.longest_shared)
            sort_bucket(bucket_of(&state, digit), false, threads);
}

static void sort_bucket(bucket of, bool encodes, crew threads)
{
    const sort_task *work = of.sort->work;
    size_t length = of.items.length;
    if (length == 0)
        return;
    threads = crew_for_bytes(threads, length * COST);
    bool whole = threads.count < LEAST_SPLITTING_THREADS &&
                 length * (work->key_size + work->value_size) <= CACHED_BYTES;
    uint64_t varying = encodes || !whole ? varying_bits(of, encodes, threads) : 0;
    if (whole)
        finish(&of, (portion){0, length});
    else if (varying)
        split_bucket(of, varying, threads);
    else
        crew_for(threads, divide_up(length, TILE), finish_tile, &of);
}

static void sort_portion(const sorter *sort, portion items, crew threads)
{
    if (sort->work->rules.keys_are_all && sort->loops->divide)
        sort_by_pivots(sort, items, crew_for_bytes(threads, items.length * COST));
    else
        sort_bucket((bucket){sort, items}, true, threads);
}

static void sort_segments(const void *user, portion segments, crew threads)
{
    const sorter *sort = user;
    const sort_rules *rules = &sort->work->rules;
    const uint32_t *offsets = sort->offsets + segments.start;
    portion all = elements_between(offsets, 0, segments.length);
    if (segments.length == 1) {
        sort_portion(sort, all, threads);
        return;
    }
    /* By way of the scratch memory, so that no segment's loads wait on its neighbour's stores. */
    sort->loops->encode(rules, items_at(sort, sort->in, all.start),
                        items_at(sort, sort->scratch, all.start), all.start, all.length);
    for (size_t i = 0; i < segments.length; i++)
        finish(&(bucket){sort, .in_scratch = true}, elements_between(offsets, i, i + 1));
}

static void run_sort(const task_call *call)
{
    const sort_task *work = call->arguments;
    const task_view *views = call->views;
    sorter sort = {work,
                   sort_loops_for(work->type),
                   {views[VIEW_KEYS].data, views[VIEW_VALUES].data},
                   {views[VIEW_OUT_KEYS].data, views[VIEW_OUT_VALUES].data},
                   {views[VIEW_SPARE_KEYS].data, views[VIEW_SPARE_VALUES].data},
                   views[VIEW_TABLES].data,
                   views[VIEW_OFFSETS].data};
    size_t length = views[VIEW_ITEMS].length;
    segment_bounds segments = {sort.offsets, views[VIEW_OFFSETS].length, length,
                               views[VIEW_FAULT].data};
    if (sort.offsets)
        for_each_segment(call->threads, segments, COST, sort_segments, &sort);
    else
        sort_portion(&sort, (portion){0, length}, call->threads);
}

static sort_task task_of(const sort_job *job)
{
    sort_task work = {.type = job->in.keys.type,
                      .key_size = job->item_words * sizeof(uint32_t),
                      .value_size = job->value_words * sizeof(uint32_t)};
    work.rules = (sort_rules){job->item_words > job->key_words ? LAYOUT_INTERLEAVED
                              : job->value_words == 0          ? LAYOUT_KEYS
                              : job->value_words == 1          ? LAYOUT_VALUES_32
                                                               : LAYOUT_VALUES_64,
                              order_sorted(work.type, job->descending),
                              UINT64_MAX >> (64 - job->bit_count) << job->first_bit};
    work.rules.keys_are_all =
        work.rules.layout == LAYOUT_KEYS && work.rules.compared == type_mask(work.type);
    return work;
}

static uint64_t table_bytes(const shoal_device *device, const sort_task *work, uint64_t length)
{
    uint64_t threads = crew_for_bytes(device->threads, length * COST).count;
    if (threads == 1)
        return 0;
    return max_u64(threads * PARTS_PER_THREAD * sizeof(uint32_t[MOST_DIGITS]),
                   work->rules.keys_are_all ? pivot_table_bytes(length * work->key_size, threads)
                                            : 0);
}

shoal_status sort_natively(shoal_stream *stream, const sort_job *job)
{
    /* An odd gap keeps a key and its value out of the same sets of a cache. */
    enum { GAP = 5 * HEAP_GRANULE };
    sort_task work = task_of(job);
    uint64_t length = job->items.length;
    shoal_view keys, values = {0}, tables, fault = {0};
    TRY(stream_scratch_reused(stream, length * work.key_size, &keys));
    TRY(stream_scratch_reused(stream, table_bytes(stream->device, &work, length) + GAP, &tables));
    if (work.value_size)
        TRY(stream_scratch_reused(stream, length * work.value_size, &values));
    if (job->offsets.buffer)
        TRY(stream_fault_word(stream, job->offsets,
                              "is less than the offset before it, or past the keys", &fault));

    /* The count is of items, so only their view takes it. */
    shoal_view in = shoal_slice(job->in.keys, 0, job->in.keys.length);
    return task_record(stream, &(task){"sort/cpu",
                                       run_sort,
                                       &work,
                                       sizeof work,
                                       {in, job->in.values, job->out.keys, job->out.values,
                                        job->items, keys, values, tables, job->offsets, fault}});
}
