// Arithmetic that keeps the device's clocks up.
@group(0) @binding(0) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    values[id.x] = cos(cos(cos(cos(cos(cos(cos(cos(cos(cos(cos(cos(values[id.x]))))))))))));
}
