#include "algorithms/sort/tuning.h"

#include "algorithms/common/pass.h"

/* Inputs by the number of keys for each multiprocessor. Shorter ones have smaller tiles, so that
 * there is a tile for each. */
typedef enum length_class { SHORT, MEDIUM, LONG, CLASS_COUNT } length_class;

typedef struct family {
    uint32_t scatter_words[CLASS_COUNT]; /* That a thread holds. */
    uint32_t local_rows[CLASS_COUNT];
    uint32_t spare_words; /* Given up in long tiles, where other things need the registers. */
    tile_shape survey;
    uint32_t groups_per_unit;
    uint32_t rounds, polls;
    bool atomics_in_lane_order; /* As far as has been seen, which makes it worth guessing. */
} family;

/* Measured on Hopper. There a multiprocessor has shared memory for two workgroups of 48 KiB, and
 * runs both if a thread needs at most 128 registers. An odd number of rows spreads banks evenly. */
static const family nvidia = {{7, 15, 39}, {8, 8, 16}, 4, {512, 16}, 2, 1 << 20, 4096, true};

static const family other_hardware = {{7, 15, 15}, {8, 8, 16}, 0, {256, 8}, 8, 1 << 20, 4096};

/* Mesa's software drivers end a shader's loops after 65,535 iterations in all, so each workgroup
 * does little. */
static const family software = {{3, 3, 3}, {4, 4, 8}, 0, {128, 4}, 2, 4, 16};

enum {
    COUNTER_BYTES = SORT_RADIX * sizeof(uint32_t), /* For each team, and each tile in the table. */
    LEAST_LONG_TILE_BYTES = 7 * COUNTER_BYTES,     /* Keeps the table under 15% of the data. */
    TEAM_WITHOUT_SUBGROUPS = 16,
    SINGLE_PASS_LIMIT = 1 << 30, /* Of the counts in look_back.glsl. */

    /* The most keys for each multiprocessor that are merged, or are of a class. */
    MERGED_PER_UNIT = 256,
    MERGED_SEGMENTS_PER_UNIT = 1024,
    SHORT_PER_UNIT = 1024,
    MEDIUM_PER_UNIT = 4096
};

/* A small device saves as much by fewer dispatches as a middling one. */
static uint64_t keys_per_unit(const shoal_device *device, const sort_job *job)
{
    return divide_up(job->items.length, max_u64(pass_compute_units(device), 32));
}

static length_class class_of(const shoal_device *device, const sort_job *job)
{
    uint64_t keys = keys_per_unit(device, job);
    if (keys > MEDIUM_PER_UNIT || is_forced(device, FORCE_LARGE_TILES))
        return LONG;
    /* Half as many rows of 64-bit items would leave too little to do for each tile. */
    return keys > SHORT_PER_UNIT || job->item_words > 1 || job->value_words > 1 ? MEDIUM : SHORT;
}

static const family *family_of(const shoal_device *device)
{
    if (device->info.kind == SHOAL_DEVICE_SOFTWARE)
        return &software;
    return device->info.vendor_id == VENDOR_NVIDIA ? &nvidia : &other_hardware;
}

static uint32_t team_size(const shoal_device *device)
{
    uint32_t width = pass_subgroup_size(device);
    return width ? width : TEAM_WITHOUT_SUBGROUPS;
}

/* The most threads whose counters leave half of the shared memory. */
static uint32_t ranking_threads(const shoal_device *device)
{
    uint64_t teams = device_limit(device, SHOAL_LIMIT_SHARED_BYTES) / 2 / COUNTER_BYTES;
    uint32_t wanted = team_size(device) < 32 ? 128 : SORT_RADIX;
    return (uint32_t)min_u64(pass_threads(device, wanted), (uint64_t)team_size(device)
                                                               << floor_log2(teams));
}

/* The shared memory that rank.glsl and a kernel's few other variables leave. */
static uint64_t room_for_items(const shoal_device *device, uint32_t threads)
{
    uint64_t scan_bytes = pass_subgroup_size(device) ? 0 : threads * sizeof(uint32_t);
    return device_limit(device, SHOAL_LIMIT_SHARED_BYTES) - 256 - scan_bytes -
           (uint64_t)threads / team_size(device) * COUNTER_BYTES;
}

static uint32_t scatter_words(const family *kind, const sort_job *job, length_class length)
{
    uint32_t demands = (job->value_words != 0) + (job->key_words == 2);
    if (demands == 1 && type_in(job->in.keys.type, FLOAT_TYPES))
        demands++;
    return kind->scatter_words[length] - (length == LONG ? demands * kind->spare_words : 0);
}

/* Where shared memory is too small for a long tile, fewer threads leave more of it to the items. */
static tile_shape scatter_shape(const shoal_device *device, const sort_job *job,
                                length_class length)
{
    uint64_t words = max_u64(job->item_words, job->value_words);
    uint64_t wanted = scatter_words(family_of(device), job, length) / words;
    for (uint32_t threads = ranking_threads(device);; threads /= 2) {
        uint64_t row_bytes = threads * words * sizeof(uint32_t);
        uint64_t least = length == LONG ? divide_up(LEAST_LONG_TILE_BYTES, row_bytes) : 1;
        uint64_t most = room_for_items(device, threads) / row_bytes;
        if (least <= most || threads == team_size(device))
            return (tile_shape){threads, (uint32_t)min_u64(max_u64(wanted, least), most)};
    }
}

static tile_shape local_shape(const shoal_device *device, uint32_t wanted_rows)
{
    /* The segments' bitmap takes the room of two rows. */
    uint32_t threads = ranking_threads(device);
    uint64_t most = room_for_items(device, threads) / (threads * sizeof(uint32_t)) - 2;
    return (tile_shape){threads, (uint32_t)min_u64(wanted_rows, most)};
}

static sort_method choose_method(const shoal_device *device, const sort_job *job, bool values_apart)
{
    uint64_t per_unit = job->offsets.buffer ? MERGED_SEGMENTS_PER_UNIT : MERGED_PER_UNIT;
    if (!is_forced(device, FORCE_SINGLE_PASS | FORCE_FALLBACK | FORCE_MULTI_PASS) &&
        keys_per_unit(device, job) <= per_unit)
        return SORT_BY_MERGING;
    bool may_wait = device_has(device, SHOAL_FEATURE_FORWARD_PROGRESS) ||
                    is_forced(device, FORCE_SINGLE_PASS | FORCE_FALLBACK);
    if (!may_wait || is_forced(device, FORCE_MULTI_PASS) || values_apart || job->offsets.buffer ||
        job->items.length >= SINGLE_PASS_LIMIT)
        return SORT_MULTI_PASS;
    return SORT_SINGLE_PASS;
}

/* Forcing the single pass brings the guess with it, as the two go together on real devices. */
static sort_guess choose_guess(const shoal_device *device)
{
    if (pass_subgroup_size(device) == 0 || is_forced(device, FORCE_MULTI_PASS))
        return GUESS_NEVER;
    if (is_forced(device, FORCE_FALLBACK))
        return GUESS_WRONGLY;
    bool guesses = family_of(device)->atomics_in_lane_order || is_forced(device, FORCE_SINGLE_PASS);
    return guesses ? GUESS_BY_ATOMICS : GUESS_NEVER;
}

/* Shorter sorts spend their time between dispatches, and 32-bit keys have too few digits to save.
 * A software driver could end the loop over a long run. */
static bool may_settle(const shoal_device *device, const sort_job *job, length_class length)
{
    return length == LONG && job->bit_count > 32 && !job->offsets.buffer &&
           (family_of(device) != &software || is_forced(device, FORCE_LARGE_TILES));
}

sort_tuning sort_tune(const shoal_device *device, const sort_job *job)
{
    const family *kind = family_of(device);
    length_class length = class_of(device, job);
    bool values_apart = job->value_words && device_limit(device, SHOAL_LIMIT_STORAGE_BINDINGS) < 5;
    bool column_for_each_bank =
        length == LONG && device_limit(device, SHOAL_LIMIT_SHARED_BYTES) > 32 * KIB;
    return (sort_tuning){
        .method = choose_method(device, job, values_apart),
        .guess = choose_guess(device),
        .local = local_shape(device, kind->local_rows[length]),
        .survey = {pass_threads(device, kind->survey.threads), kind->survey.rows / job->item_words},
        .scatter = scatter_shape(device, job, length),
        .survey_columns = column_for_each_bank ? 32 : 8,
        .polls = is_forced(device, FORCE_FALLBACK) ? 0 : kind->polls,
        .groups = kind->groups_per_unit * pass_compute_units(device),
        .rounds = kind->rounds,
        .values_apart = values_apart,
        .settles = may_settle(device, job, length),
    };
}
