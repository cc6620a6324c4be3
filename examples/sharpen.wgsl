// Sharpens a picture by moving each pixel away from the mean of those round it.

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var result: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(result));
    let centre = (vec2f(id.xy) + 0.5) / size;

    // A linear sample at a pixel's corner is the mean of the four that meet there.
    var mean = vec4f(0);
    for (var corner = 0; corner < 4; corner++) {
        let offset = (vec2f(vec2(corner % 2, corner / 2)) - 0.5) / size;
        mean += textureSampleLevel(photo, blend, centre + offset, 0) / 4;
    }
    let pixel = textureSampleLevel(photo, blend, centre, 0);
    textureStore(result, id.xy, vec4(2 * pixel.rgb - mean.rgb, pixel.a));
}
