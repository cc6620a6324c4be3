/* The `cpu` device on inputs long enough to be divided among its threads. */
#include "support/test.h"

#include <math.h>

enum { COUNT = 700001 };

static const int32_t worker_counts[] = {SHOAL_NO_WORKERS, 1, 6};
static shoal_device *devices[LENGTH(worker_counts)];

/* A device's memory for one test: a few arrays that are each long enough for any element type. */
enum { SLOTS = 4 };
static shoal_buffer *buffers[LENGTH(devices)][SLOTS];
static uint64_t given[COUNT], expected[COUNT], found[COUNT];

static int open_devices(void **state)
{
    (void)state;
    shoal_buffer_desc desc = {.type = SHOAL_U64, .length = COUNT};
    for (size_t i = 0; i < LENGTH(devices); i++) {
        assert_ok(shoal_device_open(&(shoal_device_desc){"cpu", .workers = worker_counts[i]},
                                    &devices[i]));
        for (size_t slot = 0; slot < SLOTS; slot++)
            assert_ok(shoal_buffer_create(devices[i], &desc, &buffers[i][slot]));
    }
    return 0;
}

static int close_devices(void **state)
{
    (void)state;
    for (size_t i = 0; i < LENGTH(devices); i++) {
        for (size_t slot = 0; slot < SLOTS; slot++)
            shoal_buffer_destroy(buffers[i][slot]);
        shoal_device_close(devices[i]);
    }
    return 0;
}

static shoal_view view_on(size_t device, size_t slot, shoal_type type, const void *data)
{
    shoal_view view =
        shoal_slice(shoal_cast(shoal_buffer_view(buffers[device][slot]), type), 0, COUNT);
    if (data)
        assert_ok(shoal_write(shoal_device_stream(devices[device]), view, data,
                              COUNT * shoal_type_size(type)));
    return view;
}

static void assert_holds(shoal_stream *stream, shoal_view view, const void *bytes)
{
    assert_ok(shoal_read(stream, view, found));
    assert_true(memcmp(found, bytes, view.length * shoal_type_size(view.type)) == 0);
}

TEST(float_results_do_not_depend_on_the_number_of_threads)
{
    for (shoal_type type = SHOAL_F32; type <= SHOAL_F64; type += SHOAL_F64 - SHOAL_F32) {
        uint64_t seed = 1, first_total = 0;
        for (size_t i = 0; i < COUNT; i++) {
            double term = ldexp((double)(int64_t)random_next(&seed), -(int)random_below(&seed, 30));
            memcpy((char *)given + i * shoal_type_size(type),
                   &(shoal_scalar[]) {
                       type == SHOAL_F32 ? shoal_f32((float)term) : shoal_f64(term)
                   } -> u64,
                   shoal_type_size(type));
        }
        for (size_t i = 0; i < LENGTH(devices); i++) {
            shoal_stream *stream = shoal_device_stream(devices[i]);
            shoal_view in = view_on(i, 0, type, given);
            shoal_scalar total;
            assert_ok(shoal_reduce(stream, &(shoal_reduce_desc){in, .result = &total}));
            assert_ok(shoal_scan(stream, &(shoal_scan_desc){in}));
            if (i == 0) {
                first_total = total.u64;
                assert_ok(shoal_read(stream, in, expected));
            }
            assert_int_equal(total.u64, first_total);
            assert_holds(stream, in, expected);
        }
    }
}

TEST(a_scan_too_long_for_the_caches_is_right_at_any_alignment)
{
    enum { LONG = 5000003 };
    uint32_t *in = malloc(sizeof(uint32_t[LONG])), *out = malloc(sizeof(uint32_t[LONG + 1]));
    assert_true(in && out);
    for (uint32_t i = 0; i < LONG; i++)
        in[i] = 2 * i + 1;
    for (size_t skip = 0; skip < 2; skip++) {
        assert_ok(shoal_scan(shoal_host_stream(SHOAL_PLACE_CPU),
                             &(shoal_scan_desc){shoal_array(SHOAL_U32, in, LONG),
                                                shoal_array(SHOAL_U32, out + skip, LONG),
                                                .exclusive = true}));
        for (uint32_t i = 0; i < LONG; i++)
            if (out[skip + i] != i * i)
                fail_msg("sum %u is %u", i, out[skip + i]);
    }
    free(in);
    free(out);
    shoal_host_trim();
}

typedef enum pattern {
    RANDOM,
    SKEWED,
    FEW,
    MOSTLY_ONE,
    NEIGHBOURS,
    EQUAL,
    FALLING,
    PERIODIC,
    PATTERNS
} pattern;

static uint64_t key_for(pattern of, uint64_t i, uint64_t *seed)
{
    uint64_t bits = random_next(seed);
    const uint64_t keys[PATTERNS] = {
        bits,
        bits >> bits % 64,
        bits % 3 * UINT64_MAX,
        bits % 8 ? 77 : random_next(seed),
        bits % 16 < 6    ? 4
        : bits % 16 < 11 ? 5
        : bits % 16 < 15 ? 7
                         : random_next(seed) % 12,
        UINT64_MAX,
        ~i << 12,
        i % 4096 * 0x0001000100010001,
    };
    return keys[of];
}

static uint64_t element(const void *array, shoal_type type, size_t i)
{
    return shoal_type_size(type) == 8 ? ((const uint64_t *)array)[i] : ((const uint32_t *)array)[i];
}

/* Indices that rise wherever their keys do not, and stay in their segments, are the stable order.
 */
static void check_order(shoal_type type, const uint32_t *order, const uint32_t *offsets,
                        size_t segments)
{
    for (size_t s = 0; s < segments; s++) {
        for (size_t i = offsets[s]; i < offsets[s + 1]; i++) {
            if (order[i] < offsets[s] || order[i] >= offsets[s + 1])
                fail_msg("index %zu is %u, outside its segment", i, order[i]);
            uint64_t key = element(given, type, order[i]);
            memcpy((char *)expected + i * shoal_type_size(type), &key, shoal_type_size(type));
            if (i == offsets[s])
                continue;
            uint64_t before = element(given, type, order[i - 1]);
            if (before > key || (before == key && order[i - 1] >= order[i]))
                fail_msg("key %zu is out of order", i);
        }
    }
}

static void check_sorts(size_t device, shoal_type type, bool by_segments)
{
    static const uint32_t whole[] = {0, COUNT}, parts[] = {0, 9, 9, 5000, 600000, 650000, COUNT};
    shoal_stream *stream = shoal_device_stream(devices[device]);
    shoal_view keys = view_on(device, 0, type, given), offsets = {0};
    shoal_view sorted = view_on(device, 1, type, NULL), order = view_on(device, 2, SHOAL_U32, NULL);
    if (by_segments) {
        offsets = shoal_slice(view_on(device, 3, SHOAL_U32, NULL), 0, LENGTH(parts));
        assert_ok(shoal_write(stream, offsets, parts, sizeof parts));
    }
    assert_ok(shoal_sort(
        stream, &(shoal_sort_desc){keys, sorted, .out_indices = order, .offsets = offsets}));
    assert_ok(shoal_read(stream, order, found));
    check_order(type, (const uint32_t *)found, by_segments ? parts : whole,
                by_segments ? LENGTH(parts) - 1 : 1);
    assert_holds(stream, sorted, expected);
    assert_ok(shoal_sort(stream, &(shoal_sort_desc){keys, .offsets = offsets}));
    assert_holds(stream, keys, expected);
}

TEST(long_sorts_are_stable_however_their_keys_are_spread)
{
    for (pattern of = 0; of < PATTERNS; of++) {
        for (size_t wide = 0; wide < 2; wide++) {
            shoal_type type = wide ? SHOAL_U64 : SHOAL_U32;
            uint64_t seed = 2;
            for (size_t i = 0; i < COUNT; i++) {
                uint64_t key = key_for(of, i, &seed);
                memcpy((char *)given + i * shoal_type_size(type), &key, shoal_type_size(type));
            }
            check_sorts((of + wide) % 2, type, false);
            check_sorts(2, type, (of + wide) % 3 == 1);
        }
    }
}

TEST(frequent_signed_keys_are_sorted_in_descending_order)
{
    int64_t *keys = (int64_t *)given, *sorted = (int64_t *)expected;
    for (size_t i = 0; i < COUNT; i++) {
        keys[i] = (int64_t)(i % 3) - 1;
        sorted[i] = i < COUNT / 3 ? 1 : i < COUNT / 3 + (COUNT + 1) / 3 ? 0 : -1;
    }
    shoal_stream *stream = shoal_device_stream(devices[2]);
    shoal_view view = view_on(2, 0, SHOAL_I64, keys);
    assert_ok(shoal_sort(stream, &(shoal_sort_desc){view, .descending = true}));
    assert_holds(stream, view, sorted);
}

TEST(a_short_sort_has_a_tile_for_each_thread)
{
    enum { STRIDE = 7919 };
    static const size_t lengths[] = {32767, 32768, 40001, 65536, 131075};
    for (size_t n = 0; n < LENGTH(lengths); n++) {
        for (size_t i = 0; i < lengths[n]; i++) {
            given[i] = i * STRIDE % lengths[n];
            expected[i] = i;
        }
        shoal_stream *stream = shoal_device_stream(devices[2]);
        shoal_view keys = shoal_slice(view_on(2, 0, SHOAL_U64, given), 0, lengths[n]);
        assert_ok(shoal_sort(stream, &(shoal_sort_desc){keys}));
        assert_holds(stream, keys, expected);
    }
}

TEST(many_short_segments_are_summed_and_each_offset_is_checked)
{
    uint32_t *offsets = (uint32_t *)given;
    uint64_t seed = 3;
    offsets[0] = 5;
    for (size_t i = 1; i < COUNT; i++)
        offsets[i] = offsets[i - 1] + (random_below(&seed, 6) ? 0 : 4);
    /* The offsets serve as the terms too. */
    for (size_t i = 0; i + 1 < COUNT; i++) {
        expected[i] = 0;
        for (size_t at = offsets[i]; at < offsets[i + 1]; at++)
            expected[i] += offsets[at];
    }
    shoal_stream *stream = shoal_device_stream(devices[2]);
    shoal_view in = view_on(2, 0, SHOAL_U32, offsets);
    shoal_reduce_desc desc = {in, .out = shoal_slice(view_on(2, 1, SHOAL_U64, NULL), 0, COUNT - 1),
                              .offsets = in, .type = SHOAL_U64};
    assert_ok(shoal_reduce(stream, &desc));
    assert_holds(stream, desc.out, expected);

    static const size_t places[] = {1, 1 << 16, (1 << 16) + 1, COUNT - 1};
    for (size_t i = 0; i < LENGTH(places); i++) {
        view_on(2, 0, SHOAL_U32, offsets);
        assert_ok(shoal_fill(stream, shoal_slice(in, places[i], 1), shoal_u32(0)));
        assert_ok(shoal_reduce(stream, &desc));
        assert_int_equal(shoal_read(stream, desc.out, found), SHOAL_ERROR_RANGE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_results_do_not_depend_on_the_number_of_threads),
        cmocka_unit_test(a_scan_too_long_for_the_caches_is_right_at_any_alignment),
        cmocka_unit_test(long_sorts_are_stable_however_their_keys_are_spread),
        cmocka_unit_test(frequent_signed_keys_are_sorted_in_descending_order),
        cmocka_unit_test(a_short_sort_has_a_tile_for_each_thread),
        cmocka_unit_test(many_short_segments_are_summed_and_each_offset_is_checked),
    };
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
