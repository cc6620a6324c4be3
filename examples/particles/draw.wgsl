// A long exposure: each fish adds light to the film as it swims, coloured by its heading.

struct Fish { at: vec2f, velocity: vec2f }
struct Lens { zoom: f32, glow: f32 } // Pixels to a unit, and how bright a fish is.

@group(0) @binding(0) var<uniform> lens: Lens;
@group(0) @binding(1) var<storage> fish: array<Fish>;
@group(0) @binding(2) var<storage, read_write> film: array<array<atomic<u32>, 3>>;
@group(0) @binding(3) var photo: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(4) var<uniform> size: vec2u;

const dt = 0.2;
const full = 4096.0; // The film counts light in whole parts of this.

// Shares the light among the four nearest pixels.
fn shine(at: vec2f, light: vec3f) {
    for (var corner = 0; corner < 4; corner++) {
        let pixel = floor(at) + vec2f(vec2(corner % 2, corner / 2));
        if all(pixel >= vec2f(0)) && all(pixel < vec2f(size)) {
            let share = 1 - abs(pixel - at);
            let parts = vec3u(full * share.x * share.y * light);
            let i = u32(pixel.y) * size.x + u32(pixel.x);
            atomicAdd(&film[i][0], parts.r);
            atomicAdd(&film[i][1], parts.g);
            atomicAdd(&film[i][2], parts.b);
        }
    }
}

@compute @workgroup_size(64)
fn expose(@builtin(global_invocation_id) id: vec3u) {
    let me = fish[id.x];
    let heading = me.velocity / max(length(me.velocity), 1e-6);
    let cool = mix(vec3(0.02, 0.1, 1.0), vec3(0.0, 0.8, 0.7), heading.y / 2 + 0.5);
    let warm = mix(vec3(1.0, 0.08, 0.25), vec3(1.0, 0.45, 0.04), heading.y / 2 + 0.5);
    let colour = mix(cool, warm, smoothstep(0.0, 0.9, heading.x));
    let brightness = 0.06 + pow(fract(f32(id.x) * 0.618034), 8);

    // The way that it came in the last step, at about a point for each pixel.
    let path = dt * lens.zoom * me.velocity;
    let points = ceil(length(path));
    for (var point = 0.0; point < points; point += 1) {
        shine(lens.zoom * me.at - path * point / points,
              lens.glow * brightness * colour * length(path) / points);
    }
}

@compute @workgroup_size(8, 8)
fn develop(@builtin(global_invocation_id) id: vec3u) {
    let i = id.y * size.x + id.x;
    let parts = vec3(atomicLoad(&film[i][0]), atomicLoad(&film[i][1]), atomicLoad(&film[i][2]));
    let light = vec3f(parts) / full + vec3(0.0005, 0.001, 0.004);
    textureStore(photo, id.xy, vec4(pow(1 - exp(-light), vec3(1 / 2.2)), 1));
}
