// A step of a shoal. Each fish follows and avoids only those within one unit of it, and finds them
// in the nine cells round its own.

struct Fish { at: vec2f, velocity: vec2f }

@group(0) @binding(0) var<uniform> tank: vec2u; // Its size in cells.
@group(0) @binding(1) var<storage, read_write> fish: array<Fish>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;
@group(0) @binding(3) var<storage, read_write> by_cell: array<Fish>;
@group(0) @binding(4) var<storage, read_write> ends: array<atomic<u32>>;
@group(0) @binding(5) var<storage> starts: array<u32>;

const dt = 0.2;
const following = 0.6;
const avoiding = 0.8;

fn cell_of(at: vec2f) -> vec2u {
    return min(vec2u(max(at, vec2f(0))), tank - 1);
}

@compute @workgroup_size(64)
fn hash(@builtin(global_invocation_id) id: vec3u) {
    let cell = cell_of(fish[id.x].at);
    cells[id.x] = cell.y * tank.x + cell.x;
}

// Fills each cell from its end backwards, which turns `ends` into `starts`.
@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&fish) {
        by_cell[atomicSub(&ends[cells[id.x]], 1) - 1] = fish[id.x];
    }
}

@compute @workgroup_size(64)
fn swim(@builtin(global_invocation_id) id: vec3u) {
    let me = fish[id.x];
    let low = cell_of(me.at - 1);
    let high = cell_of(me.at + 1);
    var drift = vec2f(0);
    var push = vec2f(0);
    var crowd = 1.0;

    // The cells of one row lie side by side in `by_cell`.
    for (var row = low.y; row <= high.y; row++) {
        let end = starts[row * tank.x + high.x + 1];
        for (var i = starts[row * tank.x + low.x]; i < end; i++) {
            let other = by_cell[i];
            let away = me.at - other.at;
            let closeness = max(1 - dot(away, away), 0);
            drift += closeness * (other.velocity - me.velocity);
            push += closeness * closeness * away;
            crowd += closeness;
        }
    }

    let wall = clamp(clamp(me.at, vec2f(0), vec2f(tank)) - me.at, vec2f(-1), vec2f(1));
    let thrust = (1 - dot(me.velocity, me.velocity)) * me.velocity;
    let steered = me.velocity + following * drift / crowd + dt * (avoiding * push + wall + thrust);
    let velocity = steered / max(length(steered) / 2, 1);
    fish[id.x] = Fish(me.at + dt * velocity, velocity);
}
