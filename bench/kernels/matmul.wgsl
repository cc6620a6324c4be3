// product = SCALE * a * b, for square row-major matrices of side `size`.
// A group computes a 64 x 64 tile, and each invocation 4 x 4 of it.

const SCALE = 1.0;
const TILE = 64u;
const DEPTH = 16u;

@group(0) @binding(0) var<uniform> size: u32;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> product: array<f32>;

var<workgroup> a_tile: array<array<f32, DEPTH>, TILE>;
var<workgroup> b_tile: array<array<f32, TILE>, DEPTH>;

fn inside(row: u32, column: u32) -> bool {
    return row < size && column < size;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let corner = group.xy * TILE + local.xy;
    var sums: array<vec4f, 4>;

    for (var start = 0u; start < size; start += DEPTH) {
        for (var i = 0u; i < TILE; i += 16u) {
            var from_a = 0.0;
            if inside(corner.y + i, start + local.x) {
                from_a = a[(corner.y + i) * size + start + local.x];
            }
            a_tile[local.y + i][local.x] = from_a;

            var from_b = 0.0;
            if inside(start + local.y, corner.x + i) {
                from_b = b[(start + local.y) * size + corner.x + i];
            }
            b_tile[local.y][local.x + i] = from_b;
        }
        workgroupBarrier();

        for (var k = 0u; k < DEPTH; k++) {
            let columns = vec4(b_tile[k][local.x], b_tile[k][local.x + 16u],
                               b_tile[k][local.x + 32u], b_tile[k][local.x + 48u]);
            for (var i = 0u; i < 4u; i++) {
                sums[i] += a_tile[local.y + 16u * i][k] * columns;
            }
        }
        workgroupBarrier();
    }

    for (var i = 0u; i < 4u; i++) {
        for (var j = 0u; j < 4u; j++) {
            let at = corner + 16u * vec2(j, i);
            if inside(at.y, at.x) {
                product[at.y * size + at.x] = SCALE * sums[i][j];
            }
        }
    }
}
