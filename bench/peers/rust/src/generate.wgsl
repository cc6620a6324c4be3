// Fills a buffer with one of the inputs of gpu.rs, where `Pattern::word` is this on the host.

override PATTERN: u32;

@group(0) @binding(0) var<storage, read_write> words: array<u32>;

fn scramble(seed: u32) -> u32 {
    var x = (seed ^ (seed >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn noise(i: u32) -> u32 {
    return scramble(scramble(i + 1u) + i);
}

fn word(i: u32) -> u32 {
    switch PATTERN {
        case 0u: { return noise(i); }
        case 1u: { return noise(i / 8u); }
        case 2u: { return noise(i / 8u) % 256u; }
        case 3u: { return select(i / 2u, noise(i / 2u), i % 2u == 0u); }
        default: { return bitcast<u32>(f32(bitcast<i32>(noise(i))) * 0x1p-31f); }
    }
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var i = id.x; i < arrayLength(&words); i += groups.x * 256u) {
        words[i] = word(i);
    }
}
