// The mean of each 5 x 5 square, with the edges repeated.

@group(0) @binding(0) var sharp: texture_2d<f32>;
@group(0) @binding(1) var blurred: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let last = vec2i(textureDimensions(sharp)) - 1;
    let centre = vec2i(id.xy);
    if any(centre > last) {
        return;
    }
    var sum = vec4f(0);
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            sum += textureLoad(sharp, clamp(centre + vec2(x, y), vec2(0), last), 0);
        }
    }
    textureStore(blurred, centre, sum / 25);
}
