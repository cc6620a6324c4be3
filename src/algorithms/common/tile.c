#include "algorithms/common/tile.h"

enum { VECTOR_BYTES = 16 };

/* Software drivers gain nothing from long unrolled code, and are slow to compile it. */
static const tile_shape software_shape = {128, 2};

static const tile_shape *choose_shape(const shoal_device *device, const tile_tuning *tuning,
                                      uint64_t bytes)
{
    if (is_forced(device, FORCE_LARGE_TILES))
        return &tuning->large;
    if (device->info.kind == SHOAL_DEVICE_SOFTWARE)
        return &software_shape;
    bool is_small = bytes <= tuning->small_bytes * pass_compute_units(device);
    return is_small ? &tuning->small : &tuning->large;
}

static uint64_t misalignment(shoal_view view, uint32_t lanes)
{
    return view.offset >> (type_is_wide(view.type) ? 3 : 2) & (lanes - 1);
}

/* A buffer that wraps an application's may end inside its last vector. */
static bool fits_vectors(shoal_view view, uint32_t lanes, uint64_t lead)
{
    return !view.buffer ||
           (misalignment(view, lanes) == lead &&
            align_up(view.offset + view_size(view), VECTOR_BYTES) <= view.buffer->storage->size);
}

pass tile_pass(const shoal_device *device, const tiling *views)
{
    const shoal_view *others = views->others, *end = others + COUNT_OF(views->others);
    bool wide = type_is_wide(views->leader.type);
    for (const shoal_view *view = others; view < end; view++)
        wide |= type_is_wide(view->type);
    uint32_t lanes = wide ? 2 : 4;
    uint64_t lead = misalignment(views->leader, lanes);
    bool ragged = !fits_vectors(views->leader, lanes, lead);
    for (const shoal_view *view = others; view < end; view++)
        ragged |= !fits_vectors(*view, lanes, lead);

    const tile_shape *chosen =
        choose_shape(device, views->tuning, views->in.length / lanes * VECTOR_BYTES);
    tile_shape shape = *chosen;
    shape.threads = pass_threads(device, shape.threads);
    /* The rest is for padding and for the scans of group.glsl. */
    uint64_t room = device_limit(device, SHOAL_LIMIT_SHARED_BYTES) * 3 / 4;
    while (shape.rows > 1 && (uint64_t)shape.threads * shape.rows * views->shared_bytes > room)
        shape.rows /= 2;

    pass work = {
        views->shader,
        .options = {[TILE_ROWS] = shape.rows, [TILE_LANES] = lanes, [TILE_RAGGED] = ragged},
        .threads = shape.threads, .lengths = {views->in}, .checks_counts = true};
    if (views->looks_ahead && chosen == &views->tuning->large && !ragged)
        work.options[TILE_AHEAD] = pass_compute_units(device);
    work.groups = max_u64(divide_up(views->in.length + lead, tile_length(&work)), 1);
    return work;
}

uint64_t tile_striding_groups(const shoal_device *device, const pass *work, uint64_t tiles,
                              uint32_t threads_per_unit)
{
    /* Mesa's software drivers end a shader's loops after 65,535 iterations in all. */
    enum { MAX_TILES_PER_GROUP = 1024 };
    uint64_t resident = (uint64_t)pass_compute_units(device) * threads_per_unit / work->threads;
    uint64_t groups = max_u64(resident, divide_up(tiles, MAX_TILES_PER_GROUP));

    /* The fewest that take no more turns, so that all of them finish together. */
    return tiles ? divide_up(tiles, divide_up(tiles, groups)) : 1;
}
