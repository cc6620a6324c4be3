#include "algorithms/reduce/cpu.h"

#include "algorithms/scan/loops.h"

native_fold native_fold_of(unsigned op, shoal_type in_type, shoal_type type)
{
    fold_kind kind = op != SHOAL_OP_SUM           ? FOLD_RANKS
                     : type_in(type, FLOAT_TYPES) ? FOLD_REALS
                                                  : FOLD_INTEGERS;
    return (native_fold){kind, in_type, type,
                         ranking_for(type, op == SHOAL_OP_MAX || op == OP_ARGMAX),
                         reduce_loops_for(type)};
}

fold_state fold_combine(const native_fold *how, fold_state a, fold_state b)
{
    if (how->kind == FOLD_REALS)
        return (fold_state){.real = a.real + b.real};
    return (fold_state){how->kind == FOLD_RANKS ? min_u64(a.bits, b.bits) : a.bits + b.bits};
}

const void *fold_widen(const native_fold *how, const void *in, portion part, uint64_t room[WIDENED])
{
    reduce_loops_for(how->in_type)
        ->widen(element_at(in, how->in_type, part.start), part.length, how->in_type, room);
    return room;
}

static fold_state fold_elements(const native_fold *how, const void *data, size_t length)
{
    if (how->kind == FOLD_REALS)
        return (fold_state){.real = how->loops->sum_reals(data, length)};
    if (how->kind == FOLD_INTEGERS)
        return (fold_state){how->loops->sum(data, length)};
    uint64_t least = how->loops->least_key(data, length, &how->ranks.order);
    return (fold_state){max_u64(least, how->ranks.nan_rank)};
}

fold_state fold_portion(const native_fold *how, const void *in, portion part)
{
    if (how->in_type == how->type)
        return fold_elements(how, element_at(in, how->type, part.start), part.length);
    fold_state state = fold_identity(how);
    uint64_t room[WIDENED];
    for (size_t done = 0; done < part.length; done += WIDENED) {
        portion piece = {part.start + done, min_u64(WIDENED, part.length - done)};
        const void *wide = fold_widen(how, in, piece, room);
        state = fold_combine(how, state, fold_elements(how, wide, piece.length));
    }
    return state;
}

static uint64_t fold_result(const native_fold *how, fold_state state)
{
    if (how->kind == FOLD_RANKS)
        return state.bits == how->ranks.nan_rank
                   ? how->ranks.nan
                   : bits_from_key(&how->ranks.order, how->type, state.bits);
    return how->type == SHOAL_F32 ? shoal_f32((float)state.real).u32 : state.bits;
}

typedef struct reduce_task {
    unsigned op;
    native_fold how;
    native_fold second; /* The maximum of SHOAL_OP_MIN_MAX. */
    shoal_type value_type;
    key_order value_order;
} reduce_task;

enum { VIEW_IN, VIEW_FIRST, VIEW_SECOND, VIEW_VALUES };
enum { VIEW_OFFSETS = VIEW_SECOND, VIEW_FAULT };

/* Parts depend on the length alone, so a sum of floats does not depend on the threads. An operator
 * that looks at elements twice goes through its part in tiles that stay in the first cache. */
enum { MOST_PARTS = 512, LEAST_PART = 1 << 15, TILE = 1 << 11 };

/* For argmin and argmax, `second` is the least key among the values that go with `first`. With no
 * values it is where to start looking for `first`. */
typedef struct partial {
    fold_state first, second;
} partial;

typedef struct reduce_run {
    const reduce_task *work;
    const void *in, *values;
    size_t length, each;
    partial parts[MOST_PARTS];
} reduce_run;

static partial merge(const reduce_task *work, partial a, partial b)
{
    if (work->op < OP_ARGMIN)
        return (partial){fold_combine(&work->how, a.first, b.first),
                         {min_u64(a.second.bits, b.second.bits)}};
    bool tied = a.first.bits == b.first.bits;
    return (tied ? b.second.bits < a.second.bits : b.first.bits < a.first.bits) ? b : a;
}

static size_t find_rank(const native_fold *how, const void *in, size_t start, size_t end,
                        fold_state rank)
{
    return start + how->loops->find_key(element_at(in, how->type, start), end - start,
                                        &how->ranks.order, rank.bits);
}

static uint64_t least_tied_value(const reduce_run *run, portion tile, fold_state rank)
{
    const reduce_task *work = run->work;
    uint64_t least = UINT64_MAX;
    for (size_t i = tile.start, end = i + tile.length;
         (i = find_rank(&work->how, run->in, i, end, rank)) < end; i++) {
        uint64_t bits = load_bits(run->values, work->value_type, i);
        least = min_u64(least, key_from_bits(&work->value_order, work->value_type, bits));
    }
    return least;
}

static partial no_elements(const reduce_task *work)
{
    return (partial){fold_identity(&work->how), {UINT64_MAX}};
}

static void reduce_part(void *user, size_t index)
{
    reduce_run *run = user;
    const reduce_task *work = run->work;
    portion part = portion_of(run->length, run->each, index);
    size_t step = work->op < SHOAL_OP_MIN_MAX ? part.length : TILE;
    partial best = no_elements(work);
    for (size_t done = 0; done < part.length; done += step) {
        portion tile = {part.start + done, min_u64(step, part.length - done)};
        partial next = {fold_portion(&work->how, run->in, tile), {tile.start}};
        if (work->op == SHOAL_OP_MIN_MAX)
            next.second = fold_portion(&work->second, run->in, tile);
        else if (run->values && next.first.bits <= best.first.bits)
            next.second.bits = least_tied_value(run, tile, next.first);
        best = merge(work, best, next);
    }
    run->parts[index] = best;
}

static partial reduce_elements(const reduce_task *work, const void *in, const void *values,
                               size_t length, crew threads)
{
    reduce_run run;
    run.work = work;
    run.in = in;
    run.values = values;
    run.length = length;
    run.each = max_u64(align_up(divide_up(length, MOST_PARTS), TILE), LEAST_PART);
    size_t parts = divide_up(length, run.each);
    crew_for(crew_for_bytes(threads, length * shoal_type_size(work->how.type)), parts, reduce_part,
             &run);
    partial all = no_elements(work);
    for (size_t i = 0; i < parts; i++)
        all = merge(work, all, run.parts[i]);
    return all;
}

static void run_whole(const task_call *call)
{
    const reduce_task *work = call->arguments;
    const void *in = call->views[VIEW_IN].data, *values = call->views[VIEW_VALUES].data;
    size_t length = call->views[VIEW_IN].length;
    partial all = reduce_elements(work, in, values, length, call->threads);

    void *first = call->views[VIEW_FIRST].data, *second = call->views[VIEW_SECOND].data;
    if (first)
        store_bits(first, work->how.type, 0, fold_result(&work->how, all.first));
    if (!second)
        return;
    all.second.bits &= work->op == SHOAL_OP_MIN_MAX ? type_mask(work->how.type) : UINT64_MAX;
    if (work->op == SHOAL_OP_MIN_MAX)
        store_bits(second, work->how.type, 0, fold_result(&work->second, all.second));
    else if (values)
        store_bits(second, work->value_type, 0,
                   bits_from_key(&work->value_order, work->value_type, all.second.bits));
    else
        store_bits(second, SHOAL_U32, 0,
                   length ? find_rank(&work->how, in, all.second.bits, length, all.first)
                          : UINT32_MAX);
}

shoal_status reduce_whole_natively(shoal_stream *stream, const reduction *job)
{
    const fold *how = &job->how;
    reduce_task work = {how->op, native_fold_of(how->op, how->in_type, how->type)};
    if (how->op == SHOAL_OP_MIN_MAX)
        work.second = native_fold_of(SHOAL_OP_MAX, how->in_type, how->type);
    if (job->values.buffer) {
        work.value_type = job->values.type;
        work.value_order = order_sorted(job->values.type, false);
    }
    return task_record(stream, &(task){"reduce/cpu",
                                       run_whole,
                                       &work,
                                       sizeof work,
                                       {job->in, job->outputs[0], job->outputs[1], job->values}});
}

/* With fewer segments in a batch, they are long enough to sum one by one. */
enum { LEAST_BY_PREFIXES = 16 };

/* Integers wrap, so a segment's sum is exactly the difference of two prefixes. */
static void sum_by_prefixes(const native_fold *how, const void *in, const uint32_t *offsets,
                            size_t segments, void *out)
{
    _Static_assert((int)SEGMENT_BATCH <= WIDENED, "a batch is widened at once");
    union {
        uint32_t narrow[WIDENED + 1];
        uint64_t wide[WIDENED + 1];
    } prefixes;
    shoal_type type = how->type;
    portion all = elements_between(offsets, 0, segments);
    const void *terms = how->in_type == type ? element_at(in, type, all.start)
                                             : fold_widen(how, in, all, prefixes.wide);
    scan_span span = {terms, &prefixes, all.length, .exclusive = true};
    store_bits(&prefixes, type, all.length, scan_loops_for(type)->sums(span, 0));
    uint64_t before = 0;
    for (size_t i = 0; i < segments; i++) {
        uint64_t through = load_bits(&prefixes, type, offsets[i + 1] - all.start);
        store_bits(out, type, i, through - before);
        before = through;
    }
}

static void reduce_batch(const void *user, portion segments, crew threads)
{
    const task_call *call = user;
    const reduce_task *work = call->arguments;
    const native_fold *how = &work->how;
    const void *in = call->views[VIEW_IN].data;
    const uint32_t *offsets = (const uint32_t *)call->views[VIEW_OFFSETS].data + segments.start;
    void *out = element_at(call->views[VIEW_FIRST].data, how->type, segments.start);
    if (how->kind == FOLD_INTEGERS && segments.length >= LEAST_BY_PREFIXES) {
        sum_by_prefixes(how, in, offsets, segments.length, out);
        return;
    }
    for (size_t i = 0; i < segments.length; i++) {
        portion elements = elements_between(offsets, i, i + 1);
        fold_state state = elements.length <= LEAST_PART
                               ? fold_portion(how, in, elements)
                               : reduce_elements(work, element_at(in, how->in_type, elements.start),
                                                 NULL, elements.length, threads)
                                     .first;
        store_bits(out, how->type, i, fold_result(how, state));
    }
}

static void run_segments(const task_call *call)
{
    const reduce_task *work = call->arguments;
    const task_view *views = call->views;
    size_t segments = min_u64(max_u64(views[VIEW_OFFSETS].length, 1) - 1, views[VIEW_FIRST].length);
    segment_bounds bounds = {views[VIEW_OFFSETS].data, segments + 1, views[VIEW_IN].length,
                             views[VIEW_FAULT].data};
    if (segments)
        for_each_segment(call->threads, bounds, shoal_type_size(work->how.type), reduce_batch,
                         call);
}

shoal_status reduce_segments_natively(shoal_stream *stream, const segmented_reduction *job)
{
    const fold *how = &job->how;
    reduce_task work = {how->op, native_fold_of(how->op, how->in_type, how->type)};
    shoal_view fault;
    TRY(stream_fault_word(stream, job->offsets,
                          "is less than the offset before it, or past the input", &fault));
    return task_record(stream, &(task){"reduce/cpu",
                                       run_segments,
                                       &work,
                                       sizeof work,
                                       {job->in, job->out, job->offsets, fault}});
}
