/* Running a kernel's twin: finding its arguments, and cutting the grid into boxes. */
#include "backend/cpu/cpu.h"

/* Several parts a thread even out uneven work, and a part is long enough to be worth a call. */
enum { PARTS_PER_THREAD = 8, LEAST_INVOCATIONS = 1024 };

typedef struct twin_grid {
    const pipeline_twin *twin;
    grid_piece piece;
    uint32_t groups[3];
    uint64_t cuts[3];
    shoal_twin_arg args[SHOAL_MAX_TWIN_ARGS];
} twin_grid;

static shoal_twin_arg find_argument(const command *next, const twin_place *place)
{
    bool pushed = place->range == TWIN_PUSHED;
    uint8_t *block = pushed ? next->dispatch.push : range_memory(&next->ranges[place->range]);
    uint64_t size = pushed ? next->dispatch.push_size : next->ranges[place->range].size;
    if (size < place->end)
        return (shoal_twin_arg){block, 0};
    return (shoal_twin_arg){block + place->offset,
                            place->stride ? (size - place->end) / place->stride : place->length};
}

static void run_part(void *user, size_t index)
{
    const twin_grid *grid = user;
    shoal_twin_part part = {.args = grid->args, .user = grid->twin->user};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t cuts = grid->cuts[axis], at = index % cuts, groups = grid->groups[axis];
        uint64_t first = grid->piece.first_group[axis], size = grid->twin->group_size[axis];
        index /= cuts;
        part.first[axis] = (first + groups * at / cuts) * size;
        part.end[axis] = (first + groups * (at + 1) / cuts) * size;
        part.group_size[axis] = (uint32_t)size;
        part.groups[axis] = grid->piece.total_groups[axis];
    }
    grid->twin->run(&part);
}

void cpu_dispatch(const command *next, crew threads)
{
    const pipeline_twin *twin = &next->dispatch.pipeline->twin;
    twin_grid grid = {twin};
    const void *groups = next->dispatch.groups;
    if (next->dispatch.indirect)
        groups = range_memory(&next->ranges[next->range_count - 1]);
    memcpy(grid.groups, groups, sizeof grid.groups);
    memcpy(grid.piece.total_groups, groups, sizeof grid.groups);
    if (twin->is_split)
        memcpy(&grid.piece, range_memory(&next->ranges[twin->binding_count]), sizeof grid.piece);
    for (uint32_t i = 0; i < twin->place_count; i++)
        grid.args[i] = find_argument(next, &twin->places[i]);

    uint64_t invocations = 1;
    for (int axis = 0; axis < 3; axis++)
        invocations =
            multiply_sizes(invocations, (uint64_t)grid.groups[axis] * twin->group_size[axis]);
    if (invocations == 0)
        return;

    /* The last axes are cut first, so that a part's rows are as long as can be. */
    uint64_t wanted = min_u64(divide_up(invocations, LEAST_INVOCATIONS),
                              (uint64_t)threads.count * PARTS_PER_THREAD);
    uint64_t parts = 1;
    for (int axis = 2; axis >= 0; axis--) {
        grid.cuts[axis] = min_u64(grid.groups[axis], divide_up(wanted, parts));
        parts *= grid.cuts[axis];
    }
    crew_for(threads, parts, run_part, &grid);
}
