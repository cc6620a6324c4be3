#include "algorithms/columns.h"

#include <math.h>

enum { GUARD = 5 };

static uint64_t seed = 1;
static arena memory;
static ARRAY(shoal_buffer *) buffers;

uint64_t *make_bits(uint64_t length)
{
    uint64_t *bits = arena_new_array(&memory, uint64_t, length + 1);
    assert_non_null(bits);
    return bits;
}

void release_columns(void)
{
    array_for_each (buffer, &buffers)
        shoal_buffer_destroy(*buffer);
    array_free(&buffers);
    arena_free(&memory);
}

int column_test_teardown(void **state)
{
    force(0);
    release_columns();
    return device_test_teardown(state);
}

bool is_float(shoal_type type)
{
    return type == SHOAL_F32 || type == SHOAL_F64;
}

static uint64_t cut(shoal_type type, uint64_t bits)
{
    return shoal_type_size(type) == 8 ? bits : (uint32_t)bits;
}

shoal_scalar scalar_of(shoal_type type, uint64_t bits)
{
    return (shoal_scalar){type, {cut(type, bits)}};
}

long double number_of(shoal_type type, uint64_t bits)
{
    shoal_scalar value = scalar_of(type, bits);
    switch (type) {
    case SHOAL_I32:
        return value.i32;
    case SHOAL_I64:
        return value.i64;
    case SHOAL_F32:
        return value.f32;
    case SHOAL_F64:
        return value.f64;
    default:
        return value.u64;
    }
}

uint64_t bits_of(shoal_type type, long double number)
{
    if (is_float(type))
        return type == SHOAL_F32 ? shoal_f32((float)number).u32 : shoal_f64((double)number).u64;
    return cut(type, number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number);
}

uint64_t identity_of(shoal_op op, shoal_type type)
{
    static const long double ends[SHOAL_TYPE_COUNT][2] = {
        [SHOAL_U32] = {0, UINT32_MAX},       [SHOAL_I32] = {INT32_MIN, INT32_MAX},
        [SHOAL_U64] = {0, UINT64_MAX},       [SHOAL_I64] = {INT64_MIN, INT64_MAX},
        [SHOAL_F32] = {-INFINITY, INFINITY}, [SHOAL_F64] = {-INFINITY, INFINITY},
    };
    return op == SHOAL_OP_SUM ? 0 : bits_of(type, ends[type][op == SHOAL_OP_MIN]);
}

uint64_t apply(shoal_op op, shoal_type type, uint64_t a, uint64_t b)
{
    if (op == SHOAL_OP_SUM && !is_float(type))
        return cut(type, a + b);
    long double x = number_of(type, a), y = number_of(type, b);
    if (op == SHOAL_OP_SUM)
        return bits_of(type, x + y);
    if (isnan(x) || isnan(y))
        return bits_of(type, NAN);
    bool a_is_less = x == y ? signbit(x) != 0 : x < y;
    return a_is_less == (op == SHOAL_OP_MIN) ? a : b;
}

static uint64_t any_bits(shoal_type type, bool nans)
{
    uint64_t sign = cut(type, UINT64_MAX) / 2 + 1;
    const uint64_t special[] = {0,
                                1,
                                sign,
                                sign + 1,
                                sign - 1,
                                UINT64_MAX,
                                identity_of(SHOAL_OP_MIN, type),
                                identity_of(SHOAL_OP_MAX, type)};
    uint64_t pick = random_below(&seed, 500);
    uint64_t bits = cut(type, pick < LENGTH(special) ? special[pick] : random_next(&seed));
    return nans || !isnan(number_of(type, bits)) ? bits : 0;
}

static uint64_t next_element(shoal_type type, spread values, uint64_t before)
{
    static const uint64_t mean_run[] = {[SHORT_RUNS] = 3, [LONG_RUNS] = 9000};
    if (values == SMALL_NUMBERS) {
        int least = type == SHOAL_U32 || type == SHOAL_U64 ? 0 : -8;
        return bits_of(type, least + (int)random_below(&seed, 17));
    }
    if (values == ALL_EQUAL || (mean_run[values] && random_below(&seed, mean_run[values])))
        return before;
    return any_bits(type, values != ANY_NUMBERS);
}

static shoal_view upload(shoal_type type, const uint64_t *bits, uint64_t length)
{
    size_t size = shoal_type_size(type);
    char *packed = (char *)make_bits(length);
    for (uint64_t i = 0; i < length; i++)
        memcpy(packed + i * size, &bits[i], size);
    shoal_buffer *buffer;
    shoal_buffer_desc desc = {.type = type, .length = length, .data = packed};
    assert_ok(shoal_buffer_create(gpu, &desc, &buffer));
    assert_true(array_push(&buffers, buffer));
    return shoal_buffer_view(buffer);
}

column column_of(shoal_type type, extent place, const uint64_t *bits)
{
    uint64_t capacity = (uint64_t)place.length + place.spare, total = place.skip + capacity + GUARD;
    uint64_t *all = make_bits(total);
    for (uint64_t i = 0; i < total; i++)
        all[i] = cut(type, 0x4142434445464748 + i);
    if (bits)
        memcpy(all + place.skip, bits, place.length * sizeof *bits);

    column made = {.whole = upload(type, all, total), .bits = all + place.skip, .place = place};
    made.view = shoal_slice(made.whole, place.skip, capacity);
    if (place.spare) {
        uint64_t counts[80] = {0}, at = place.length % LENGTH(counts);
        counts[at] = place.length;
        made.view = shoal_counted(made.view, shoal_slice(upload(SHOAL_U32, counts, at + 1), at, 1));
    }
    return made;
}

column make_column(shoal_type type, extent place, spread values)
{
    uint64_t *bits = make_bits(place.length), before = bits_of(type, 7);
    for (uint32_t i = 0; i < place.length; i++)
        before = bits[i] = next_element(type, values, before);
    return column_of(type, place, bits);
}

column output_for(shoal_type type, extent place)
{
    return column_of(type, (extent){place.length + place.spare, place.skip + place.length % 5 / 3},
                     NULL);
}

void assert_column(column got, const uint64_t *expected, uint64_t length)
{
    size_t size = shoal_type_size(got.whole.type);
    char *bytes = (char *)make_bits(got.whole.length);
    assert_ok(shoal_read(queue, got.whole, bytes));
    const uint64_t *before = got.bits - got.place.skip;
    for (uint64_t i = 0; i < got.whole.length; i++) {
        uint64_t found = 0, at = i - got.place.skip,
                 wanted = at < length ? expected[at] : before[i];
        memcpy(&found, bytes + i * size, size);
        if (found != wanted)
            fail_msg("%s element %lld of %llu is %#llx, not %#llx (skip %u, strategies %#x)",
                     shoal_type_name(got.whole.type), (long long)at, (unsigned long long)length,
                     (unsigned long long)found, (unsigned long long)wanted, got.place.skip,
                     gpu->forced_strategies);
    }
}

bool can_compute(shoal_type type)
{
    return shoal_type_size(type) < 8 ||
           gpu_has(type == SHOAL_F64 ? SHOAL_FEATURE_F64 : SHOAL_FEATURE_I64);
}

void force(unsigned strategies)
{
    gpu->forced_strategies = strategies;
}

static bool is_software(void)
{
    return shoal_device_get_info(gpu)->kind == SHOAL_DEVICE_SOFTWARE;
}

unsigned race_repeats(void)
{
    return (unsigned)setting("SHOAL_TEST_REPEATS", 3);
}

uint32_t race_length(void)
{
    return is_software() ? 270001 : 12000017;
}

static void check_at(extent_check *check, const void *user, extent place)
{
    check(place, user);
    release_columns();
}

/* Small tiles are powers of two, and their windows are one tile less than a power of two. */
static void sweep_lengths(extent_check *check, const void *user, uint32_t spare)
{
    check_at(check, user, (extent){0, 0, spare});
    for (uint32_t edge = 2; edge <= 16384; edge *= edge < 256 ? 4 : 2)
        for (uint32_t length = edge - 1; length <= edge + 1; length++)
            check_at(check, user, (extent){length, (uint32_t)random_below(&seed, 2) * 67, spare});
    uint32_t window = is_software() ? 127 * 1024 : 255 * 2048;
    check_at(check, user, (extent){window, 4, spare});
    check_at(check, user, (extent){window + 1, 1, spare});
    check_at(check, user, (extent){2 * window + 1025, 0, spare});
}

void sweep_strategies(extent_check *check, const void *user, bool looks_back)
{
    static const unsigned ways[] = {FORCE_MULTI_PASS, FORCE_SINGLE_PASS, FORCE_FALLBACK};
    for (size_t i = 0; i < (looks_back ? LENGTH(ways) : 1); i++) {
        force(ways[i]);
        sweep_lengths(check, user, i == 1 || !looks_back ? 0 : 3000);
    }

    /* Each of these is a kernel to compile, so they share. */
    force(FORCE_SINGLE_PASS | FORCE_NO_SUBGROUPS | FORCE_ADDRESSES);
    sweep_lengths(check, user, 1);
    force(FORCE_FALLBACK | FORCE_LARGE_TILES);
    for (uint32_t edge = 1024; edge <= 20 * 1024; edge += 1024)
        for (uint32_t length = edge - 1; length <= edge + 1; length++)
            check_at(check, user, (extent){length, length == edge - 1 ? 4 : 0});
    force(0);
    check_at(check, user, (extent){is_software() ? 5000 : 5000011});
}

void sweep_briefly(extent_check *check, const void *user)
{
    static const extent places[] = {{0}, {1, 1}, {77}, {1024}, {5003, 3}, {140000, 64}};
    for (size_t i = 0; i < LENGTH(places); i++)
        check_at(check, user, places[i]);
}
