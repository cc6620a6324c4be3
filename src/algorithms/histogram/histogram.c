#include "algorithms/common/one_call.h"
#include "algorithms/common/predicate.h"
#include "algorithms/common/tile.h"
#include "algorithms/histogram/job.h"
#include "runtime/task.h"

#include <shoal/histogram.h>

#include <math.h>

static const builtin_shader shader = {
    "algorithms/histogram/histogram.glsl",
    {TILE_OPTIONS, "IN_TYPE", "BINNING", "SHARED_BINS", "TALLIES"}};
enum { OPTION_IN_TYPE = TILE_OWN_OPTIONS, OPTION_BINNING, OPTION_SHARED_BINS, OPTION_TALLIES };
enum { SLOT_IN, SLOT_COUNTS, SLOT_RESULTS };

static const tile_tuning tuning = {{1024, 2}, 16 * KIB, {1024, 4}};
enum { THREADS_PER_UNIT = 2048, FEWEST_THREADS = 768 };
enum { FEWEST_SHARED_BINS = 256 };

/* How many workgroups the bits above a count can tally, or 0 if too few to fill the device.
 * Clearing the output takes a command and a barrier, which only a long input makes up for. */
static uint64_t groups_to_tally(const shoal_device *device, const pass *work, uint32_t count_bits)
{
    uint64_t most = count_bits < 32 ? 1ULL << (32 - count_bits) : 0;
    bool enough = most >= work->groups ||
                  most * work->threads >= (uint64_t)pass_compute_units(device) * FEWEST_THREADS;
    return enough ? min_u64(most, work->groups) : 0;
}

static shoal_status run(shoal_stream *stream, const histogram_job *job)
{
    const shoal_device *device = stream->device;
    if (job->out.length == 0)
        return SHOAL_OK;
    if (device_takes_tasks(device))
        return histogram_natively(stream, job);
    pass work = tile_pass(device, &(tiling){&shader, &tuning, job->in, job->in});
    work.groups = tile_striding_groups(device, &work, work.groups, THREADS_PER_UNIT);
    struct {
        bin_layout layout;
        uint32_t tally_shift, unused;
    } arguments = {job->layout, floor_log2(job->in.length | 1) + 1};
    work.arguments = &arguments;
    work.argument_size = sizeof arguments;
    work.views[SLOT_IN] = job->in;
    work.options[OPTION_IN_TYPE] = job->in.type;
    work.options[OPTION_BINNING] = job->method;

    /* A power of two, so that there are few kernels to compile. */
    uint32_t bins = 2U << floor_log2(max_u64(job->out.length, FEWEST_SHARED_BINS) - 1);
    if (bins * sizeof(uint32_t) <= device_limit(device, SHOAL_LIMIT_SHARED_BYTES))
        work.options[OPTION_SHARED_BINS] = bins;

    uint64_t tallied = groups_to_tally(device, &work, arguments.tally_shift);
    if (tallied && work.options[OPTION_SHARED_BINS]) {
        uint64_t size = view_size(job->out);
        TRY(stream_scratch(stream, size, size, &work.views[SLOT_COUNTS]));
        work.views[SLOT_RESULTS] = job->out;
        work.options[OPTION_TALLIES] = true;
        work.groups = tallied;
    } else {
        TRY(shoal_fill(stream, job->out, shoal_u32(0)));
        work.views[SLOT_COUNTS] = job->out;
    }
    return pass_run(stream, &work);
}

__extension__ typedef __int128 wide_integer;

static wide_integer as_integer(shoal_scalar value)
{
    if (value.type == SHOAL_I32 || value.type == SHOAL_I64)
        return value.type == SHOAL_I32 ? value.i32 : value.i64;
    return scalar_bits(value);
}

/* bins / range by long division, rounded up. */
static void set_fixed_scale(bin_layout *layout, wide_integer range, size_t words)
{
    wide_integer rest = layout->bins;
    for (size_t i = words; i-- > 0;) {
        layout->scale[i] = (uint32_t)(rest / range);
        rest = rest % range << 32;
    }
    for (size_t i = 0; rest != 0 && i < words; i++)
        if (++layout->scale[i] != 0)
            break;
}

static shoal_status lay_out_integers(const shoal_histogram_desc *desc, histogram_job *job)
{
    shoal_type type = job->in.type;
    wide_integer lower = 0, upper = max_u64(job->layout.bins, 1);
    if (desc->lower.type || desc->upper.type) {
        TRY(check_scalar(desc->lower, INTEGER_TYPES, "`lower`"));
        TRY(check_scalar(desc->upper, INTEGER_TYPES, "`upper`"));
        lower = as_integer(desc->lower);
        upper = as_integer(desc->upper);
    }
    if (lower >= upper)
        return fail(SHOAL_ERROR_INVALID, "`lower` must be less than `upper`");
    wide_integer low = lower + total_key(0, type), range = upper - lower;
    if (low < 0 || low + range - 1 > type_mask(type))
        return fail(SHOAL_ERROR_INVALID, "the bins cover values that %s cannot hold",
                    shoal_type_name(type));
    job->layout.low = (uint64_t)low;
    job->layout.span = (uint64_t)(range - 1);
    if (range != job->layout.bins) {
        job->method = BINNING_SCALED;
        set_fixed_scale(&job->layout, range, type_is_wide(type) ? 5 : 3);
    }
    return SHOAL_OK;
}

/* bins / (upper - lower), rounded up. A scale that fell short would put a value that lies on an
 * edge in the bin below it: 41 * (1.0f / 41) is less than 1. */
static shoal_scalar float_scale(uint32_t bins, shoal_scalar lower, shoal_scalar upper)
{
    if (lower.type == SHOAL_F64) {
        double range = upper.f64 - lower.f64, scale = bins / range;
        return shoal_f64(fma(scale, range, -(double)bins) < 0 ? nextafter(scale, INFINITY) : scale);
    }
    float range = upper.f32 - lower.f32, scale = (float)bins / range;
    return shoal_f32((double)scale * range < bins ? nextafterf(scale, INFINITY) : scale);
}

static shoal_status lay_out_floats(const shoal_device *device, const shoal_histogram_desc *desc,
                                   histogram_job *job)
{
    shoal_scalar lower = desc->lower, upper = desc->upper;
    if (!lower.type && !upper.type)
        return fail(SHOAL_ERROR_INVALID, "floats need `lower` and `upper`");
    TRY(check_scalar(lower, TYPE_BIT(job->in.type), "`lower`"));
    TRY(check_scalar(upper, TYPE_BIT(job->in.type), "`upper`"));
    TRY(check_device_has_type(device, job->in.type));
    key_range range = key_range_between(lower, true, upper, false);
    if (range.empty)
        return fail(SHOAL_ERROR_INVALID, "`lower` must be less than `upper`");

    bool wide = job->in.type == SHOAL_F64;
    shoal_scalar scale = float_scale((uint32_t)max_u64(job->layout.bins, 1), lower, upper);
    if (!(wide ? isnormal(scale.f64) : isnormal(scale.f32)))
        return fail(SHOAL_ERROR_INVALID, "the bins are too wide or too narrow to work out in %s",
                    shoal_type_name(job->in.type));
    job->method = BINNING_FLOAT;
    job->layout.low = range.low;
    job->layout.span = range.span;
    job->layout.scale[0] = (uint32_t)scalar_bits(scale);
    job->layout.scale[1] = (uint32_t)(scalar_bits(scale) >> 32);
    return SHOAL_OK;
}

static shoal_status check(const shoal_device *device, const shoal_histogram_desc *desc,
                          histogram_job *job)
{
    *job = (histogram_job){desc->in, desc->out};
    const operand operands[] = {
        {"`in`", &job->in, ELEMENT_TYPES},
        {"`out`", &job->out, TYPE_BIT(SHOAL_U32), OPERAND_WRITTEN | OPERAND_UNCOUNTED},
    };
    TRY(check_operands(device, operands, COUNT_OF(operands)));
    if (job->out.length > SHOAL_MAX_BINS)
        return fail(SHOAL_ERROR_LIMIT, "`out` has %" PRIu64 " bins; the limit is %u",
                    job->out.length, SHOAL_MAX_BINS);
    job->layout.bins = (uint32_t)job->out.length;
    return type_in(job->in.type, FLOAT_TYPES) ? lay_out_floats(device, desc, job)
                                              : lay_out_integers(desc, job);
}

shoal_status shoal_histogram(shoal_stream *stream, const shoal_histogram_desc *desc)
{
    ALGORITHM_ENTRY(histogram, stream, desc);
    TRY(stream_begin(stream));
    histogram_job job;
    shoal_status status = check(stream->device, desc, &job);
    return algorithm_end(stream, __func__, status ? status : run(stream, &job));
}
