// Gives each splat its depth, or 0 if the camera cannot see it.

struct Splat { centre: vec3f, radius: f32 }
struct Camera { view: mat4x4f, near: f32, slope: f32 }

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> splats: array<Splat>;
@group(0) @binding(2) var<storage, read_write> depths: array<f32>;

// Threads past the last splat need no test: Shoal discards what they write.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let splat = splats[id.x];
    let at = camera.view * vec4(splat.centre, 1);
    let outside = (max(abs(at.x), abs(at.y)) - camera.slope * at.z) / length(vec2(1, camera.slope));
    depths[id.x] = select(0, at.z, at.z > camera.near && outside < splat.radius);
}
