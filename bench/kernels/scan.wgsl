// The inclusive prefix sums of `size` values, in three passes: sum_tiles and scan_tiles with a
// group for each tile, and between them scan_sums with one group.

const GROUP = 256u;
const ITEMS = 16u;
const TILE = GROUP * ITEMS;

@group(0) @binding(0) var<uniform> size: u32;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> tile_sums: array<u32>;
@group(0) @binding(3) var<storage, read_write> prefixes: array<u32>;

var<workgroup> partial: array<u32, GROUP>;
var<workgroup> tile_sum: atomic<u32>;
var<workgroup> staged: array<u32, TILE + TILE / 32u>;

fn load(index: u32) -> u32 {
    if index < size {
        return values[index];
    }
    return 0u;
}

// One spare word in 32 keeps neighbouring invocations on different memory banks.
fn padded(index: u32) -> u32 {
    return index + index / 32u;
}

// The sum of `value` over the lanes before this one. Leaves the inclusive sums in `partial`.
fn scan_group(lane: u32, value: u32) -> u32 {
    var sum = value;
    partial[lane] = sum;
    for (var distance = 1u; distance < GROUP; distance <<= 1u) {
        workgroupBarrier();
        if lane >= distance {
            sum += partial[lane - distance];
        }
        workgroupBarrier();
        partial[lane] = sum;
    }
    workgroupBarrier();
    return sum - value;
}

@compute @workgroup_size(GROUP)
fn sum_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    var sum = 0u;
    for (var i = lane; i < TILE; i += GROUP) {
        sum += load(group.x * TILE + i);
    }
    atomicAdd(&tile_sum, sum);
    workgroupBarrier();
    if lane == 0u {
        tile_sums[group.x] = atomicLoad(&tile_sum);
    }
}

@compute @workgroup_size(GROUP)
fn scan_sums(@builtin(local_invocation_index) lane: u32) {
    let tiles = (size + TILE - 1u) / TILE;
    var carry = 0u;
    for (var start = 0u; start < tiles; start += GROUP) {
        let index = start + lane;
        var value = 0u;
        if index < tiles {
            value = tile_sums[index];
        }
        let before = scan_group(lane, value);
        if index < tiles {
            tile_sums[index] = carry + before;
        }
        carry += workgroupUniformLoad(&partial[GROUP - 1u]);
    }
}

@compute @workgroup_size(GROUP)
fn scan_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = group.x * TILE;
    for (var i = 0u; i < ITEMS; i++) {
        staged[padded(i * GROUP + lane)] = load(start + i * GROUP + lane);
    }
    workgroupBarrier();

    var running: array<u32, ITEMS>;
    var sum = 0u;
    for (var i = 0u; i < ITEMS; i++) {
        sum += staged[padded(lane * ITEMS + i)];
        running[i] = sum;
    }
    let before = tile_sums[group.x] + scan_group(lane, sum);
    for (var i = 0u; i < ITEMS; i++) {
        staged[padded(lane * ITEMS + i)] = before + running[i];
    }
    workgroupBarrier();

    for (var i = 0u; i < ITEMS; i++) {
        let index = i * GROUP + lane;
        if start + index < size {
            prefixes[start + index] = staged[padded(index)];
        }
    }
}
