// The acceleration of each of `size` bodies under the pull of all of them.

const GROUP = 256u;
const SOFTENING = 0.01;

struct Body {
    position: vec3f,
    mass: f32,
}

@group(0) @binding(0) var<uniform> size: u32;
@group(0) @binding(1) var<storage, read> bodies: array<Body>;
@group(0) @binding(2) var<storage, read_write> accelerations: array<vec4f>;

var<workgroup> tile: array<Body, GROUP>;

// Past the end there are only bodies without mass.
fn load(index: u32) -> Body {
    if index < size {
        return bodies[index];
    }
    return Body();
}

fn pull(position: vec3f, other: Body) -> vec3f {
    let offset = other.position - position;
    let nearness = inverseSqrt(dot(offset, offset) + SOFTENING);
    return offset * (other.mass * nearness * nearness * nearness);
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let position = load(id.x).position;
    var acceleration = vec3f();

    for (var start = 0u; start < size; start += GROUP) {
        tile[lane] = load(start + lane);
        workgroupBarrier();
        for (var i = 0u; i < GROUP; i++) {
            acceleration += pull(position, tile[i]);
        }
        workgroupBarrier();
    }

    if id.x < size {
        accelerations[id.x] = vec4(acceleration, 0.0);
    }
}
