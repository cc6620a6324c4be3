/* Random work over overlapping views and several streams, against the same done serially. */
#include "support/device.h"

#include <pthread.h>

enum { BUFFERS = 5, WORDS = 1024, ALIGNED_WORDS = 64, STREAMS = 3, GRAPHS = 3, GRAPH_STEPS = 14 };

/* to[i] = 3 to[i] + from[last - i] + k */
static const char mix_source[] = "#version 450\nlayout(local_size_x = 64) in;\n"
                                 "layout(binding = 0) buffer To { uint to[]; };\n"
                                 "layout(binding = 1) buffer From { uint from[]; };\n"
                                 "layout(binding = 2) uniform Block { uint k; };\n"
                                 "void main() {\n"
                                 "  uint i = gl_GlobalInvocationID.x;\n"
                                 "  to[i] = 3u * to[i] + from[uint(from.length()) - 1u - i] + k;\n"
                                 "}\n";

typedef enum step_kind { WRITE, FILL, COPY, MIX, SUM, SCAN, SORT, SELECT, STEP_KINDS } step_kind;

typedef struct place {
    size_t buffer;
    size_t first;
} place;

/* `to` and `from` never overlap each other. */
typedef struct step {
    step_kind kind;
    place to;
    place from;
    size_t length;
    uint32_t k;
} step;

typedef struct recorded {
    shoal_graph *graph;
    step steps[GRAPH_STEPS];
    size_t count;
} recorded;

typedef struct world {
    uint64_t seed;
    uint64_t operations;
    shoal_kernel *mix;
    shoal_stream *streams[STREAMS];
    shoal_buffer *buffers[BUFFERS];
    shoal_stream *last_user[BUFFERS];
    uint32_t model[BUFFERS][WORDS];
    recorded graphs[GRAPHS];

    /* One read is under way at a time. */
    shoal_stream *reader;
    uint32_t seen[WORDS];
    uint32_t expected[WORDS];

    /* cmocka's checks belong to the main thread, so a world keeps its first failure. */
    char failure[512];
} world;

static void must(world *w, shoal_status status)
{
    if (status != SHOAL_OK && !*w->failure)
        (void)snprintf(w->failure, sizeof w->failure, "%s", shoal_last_error());
}

static size_t pick(world *w, size_t bound)
{
    return random_below(&w->seed, bound);
}

static step random_step(world *w)
{
    for (;;) {
        step s = {(step_kind)pick(w, STEP_KINDS), .length = 2 + pick(w, WORDS / 2),
                  .k = (uint32_t)random_next(&w->seed)};
        size_t unit = s.kind == MIX ? ALIGNED_WORDS : 1;
        s.to = (place){pick(w, BUFFERS), pick(w, WORDS - s.length) / unit * unit};
        s.from = (place){pick(w, BUFFERS), pick(w, WORDS - s.length) / unit * unit};
        if (s.to.buffer != s.from.buffer || s.to.first > s.from.first + s.length ||
            s.from.first > s.to.first + s.length)
            return s;
    }
}

static int compare_words(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void run_on_model(world *w, step s)
{
    uint32_t *to = &w->model[s.to.buffer][s.to.first];
    const uint32_t *from = &w->model[s.from.buffer][s.from.first];
    uint32_t sum = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s.length; i++) {
        sum += from[i];
        if (s.kind == WRITE || s.kind == FILL)
            to[i] = s.kind == WRITE ? s.k * i : s.k;
        else if (s.kind == COPY || s.kind == SORT)
            to[i] = from[i];
        else if (s.kind == MIX)
            to[i] = 3 * to[i] + from[s.length - 1 - i] + s.k;
        else if (s.kind == SCAN)
            to[i] = sum;
        else if (s.kind == SELECT && from[i] < s.k)
            to[kept++] = from[i];
    }
    if (s.kind == SUM)
        to[0] = sum;
    if (s.kind == SORT || s.kind == SELECT)
        qsort(to, s.kind == SORT ? s.length : kept, sizeof *to, compare_words);
    if (s.kind == SELECT)
        to[s.length] = kept;
}

static shoal_view view_of(const world *w, place at, size_t length)
{
    return shoal_slice(shoal_buffer_view(w->buffers[at.buffer]), at.first, length);
}

static shoal_status run_on_device(const world *w, shoal_stream *stream, step s)
{
    shoal_view to = view_of(w, s.to, s.length);
    shoal_view from = view_of(w, s.from, s.length);
    shoal_view count = view_of(w, (place){s.to.buffer, s.to.first + s.length}, 1);
    uint32_t data[WORDS];
    switch (s.kind) {
    case WRITE:
        for (uint32_t i = 0; i < s.length; i++)
            data[i] = s.k * i;
        return shoal_write(stream, to, data, s.length * sizeof *data);
    case FILL:
        return shoal_fill(stream, to, shoal_u32(s.k));
    case COPY:
        return shoal_copy(stream, to, from);
    case MIX:
        return shoal_dispatch(
            stream, w->mix,
            &(shoal_launch){.over = to,
                            SHOAL_ARGS(shoal_arg_view("to", to), shoal_arg_view("from", from),
                                       shoal_arg_u32("k", s.k))});
    case SUM:
        return shoal_reduce(stream, &(shoal_reduce_desc){.in = from, .out = shoal_slice(to, 0, 1)});
    case SCAN:
        return shoal_scan(stream, &(shoal_scan_desc){.in = from, .out = to});
    case SORT:
        return shoal_sort(stream, &(shoal_sort_desc){.keys = from, .out_keys = to});
    default: {
        shoal_status status =
            shoal_select(stream, &(shoal_select_desc){.in = from,
                                                      .keep = {SHOAL_COMPARE_LESS, shoal_u32(s.k)},
                                                      .out = to,
                                                      .out_count = count});
        return status == SHOAL_OK
                   ? shoal_sort(stream, &(shoal_sort_desc){.keys = shoal_counted(to, count)})
                   : status;
    }
    }
}

/* Streams are ordered only where they share a buffer. */
static void claim(world *w, shoal_stream *stream, size_t buffer)
{
    shoal_ticket ticket = {0};
    if (w->last_user[buffer] && w->last_user[buffer] != stream) {
        must(w, shoal_submit(w->last_user[buffer], &ticket));
        must(w, shoal_stream_after(stream, ticket));
    }
    w->last_user[buffer] = stream;
}

static void take_on_model(world *w, shoal_stream *stream, step s)
{
    claim(w, stream, s.to.buffer);
    claim(w, stream, s.from.buffer);
    run_on_model(w, s);
}

static void record_graph(world *w, shoal_stream *stream, recorded *r)
{
    shoal_graph_destroy(r->graph);
    r->count = 1 + pick(w, GRAPH_STEPS);
    must(w, shoal_graph_begin(stream));
    for (size_t i = 0; i < r->count; i++)
        must(w, run_on_device(w, stream, r->steps[i] = random_step(w)));
    must(w, shoal_graph_end(stream, &r->graph));
}

static void replay_graph(world *w, shoal_stream *stream, recorded *r)
{
    size_t a = r->steps[0].to.buffer;
    size_t b = pick(w, BUFFERS);
    must(w, shoal_graph_swap(r->graph, w->buffers[a], w->buffers[b]));
    for (step *s = r->steps; s < r->steps + r->count; s++) {
        s->to.buffer = s->to.buffer == a ? b : s->to.buffer == b ? a : s->to.buffer;
        s->from.buffer = s->from.buffer == a ? b : s->from.buffer == b ? a : s->from.buffer;
        take_on_model(w, stream, *s);
    }
    must(w, shoal_graph_replay(stream, r->graph));
}

/* Destroys a buffer under whatever is queued, with the graphs that may use it. */
static void replace_buffer(world *w, size_t index)
{
    shoal_buffer_destroy(w->buffers[index]);
    for (recorded *r = w->graphs; r < w->graphs + GRAPHS; r++) {
        shoal_graph_destroy(r->graph);
        r->graph = NULL;
    }
    bool zeroed = pick(w, 4) == 0;
    for (size_t i = 0; i < WORDS; i++)
        w->model[index][i] = zeroed ? 0 : (uint32_t)random_next(&w->seed);
    shoal_buffer_desc desc = {.type = SHOAL_U32,
                              .length = WORDS,
                              .data = zeroed ? NULL : w->model[index],
                              .host_mapped = pick(w, 4) == 0};
    must(w, shoal_buffer_create(gpu, &desc, &w->buffers[index]));
    w->last_user[index] = NULL;
}

static void end_read(world *w)
{
    if (w->reader)
        must(w, shoal_finish(w->reader));
    if (memcmp(w->seen, w->expected, sizeof w->seen) != 0 && !*w->failure)
        (void)snprintf(w->failure, sizeof w->failure, "a buffer differs from the model");
}

static void start_read(world *w, shoal_stream *stream, size_t buffer)
{
    end_read(w);
    claim(w, stream, buffer);
    memcpy(w->expected, w->model[buffer], sizeof w->expected);
    must(w, (pick(w, 2) ? shoal_read : shoal_read_async)(
                stream, shoal_buffer_view(w->buffers[buffer]), w->seen));
    w->reader = stream;
}

static void *run_world(void *argument)
{
    world *w = argument;
    for (size_t i = 0; i < STREAMS; i++)
        must(w, shoal_stream_create(gpu, NULL, &w->streams[i]));
    for (size_t i = 0; i < BUFFERS; i++)
        replace_buffer(w, i);

    shoal_stream *stream = w->streams[0];
    for (uint64_t done = 0; done < w->operations && !*w->failure; done++) {
        size_t roll = pick(w, 100);
        recorded *r = &w->graphs[pick(w, GRAPHS)];
        if (roll < 1) {
            replace_buffer(w, pick(w, BUFFERS));
        } else if (roll < 7) {
            stream = w->streams[pick(w, STREAMS)];
        } else if (roll < 14) {
            start_read(w, stream, pick(w, BUFFERS));
        } else if (roll < 22) {
            (r->graph ? replay_graph : record_graph)(w, stream, r);
        } else {
            step s = random_step(w);
            take_on_model(w, stream, s);
            must(w, run_on_device(w, stream, s));
        }
    }
    for (size_t i = 0; i < BUFFERS; i++) {
        start_read(w, stream, i);
        shoal_buffer_destroy(w->buffers[i]);
    }
    end_read(w);
    for (size_t i = 0; i < GRAPHS; i++)
        shoal_graph_destroy(w->graphs[i].graph);
    for (size_t i = 0; i < STREAMS; i++)
        shoal_stream_destroy(w->streams[i]);
    return NULL;
}

static void run_worlds(size_t count, uint64_t operations)
{
    static world worlds[16];
    pthread_t threads[LENGTH(worlds)];
    for (size_t i = 0; i < count; i++) {
        worlds[i] = (world){
            .seed = 100 * count + i, .operations = operations, .mix = make_glsl(mix_source)};
        assert_int_equal(pthread_create(&threads[i], NULL, run_world, &worlds[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(worlds[i].failure, "");
}

TEST(random_work_agrees_with_a_serial_model)
{
    run_worlds(1, setting("SHOAL_TEST_OPERATIONS", 1500));
}

TEST(sixteen_threads_each_agree_with_their_model)
{
    run_worlds(16, setting("SHOAL_TEST_OPERATIONS", 1500) / 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(random_work_agrees_with_a_serial_model),
        DEVICE_TEST(sixteen_threads_each_agree_with_their_model),
    };
    return RUN_DEVICE_TESTS(tests);
}
