//! The kernels of bench/kernels, run under wgpu.

use wgpu::{Buffer, BufferUsages};

use crate::algorithms::is_scan_of_random;
use crate::gpu::{Gpu, Pattern, noise, pipeline, record};
use crate::harness::{Outcome, PastLimit, checked};

pub const MATMUL: &str = include_str!("../../../kernels/matmul.wgsl");
pub const NBODY: &str = include_str!("../../../kernels/nbody.wgsl");
pub const SCAN: &str = include_str!("../../../kernels/scan.wgsl");

fn uniform(gpu: &Gpu, value: usize) -> Buffer {
    let buffer = gpu.allocate(4, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    gpu.queue.write_buffer(&buffer, 0, &(value as u32).to_ne_bytes());
    buffer
}

fn float(index: usize) -> f64 {
    f32::from_bits(Pattern::Floats.word(index)).into()
}

/// The indices below `n` at which a result is checked: the last, and a scatter of others.
fn probes(n: usize) -> impl Iterator<Item = usize> {
    (0..63).map(move |i| noise(i) as usize % n).chain([n - 1])
}

fn is_sum_of(word: u32, terms: impl Iterator<Item = f64>) -> bool {
    let (sum, magnitude) =
        terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
    (f64::from(f32::from_bits(word)) - sum).abs() <= 1e-4 * magnitude
}

pub fn matmul(gpu: &Gpu, elements: usize) -> Outcome {
    let n = elements.isqrt();
    let (a, b) = (gpu.generate(Pattern::Floats, n * n)?, gpu.generate(Pattern::Floats, n * n)?);
    let (size, product) = (uniform(gpu, n), gpu.storage(n * n)?);
    let kernel = pipeline(&gpu.device, MATMUL, "main", &[], None);
    let launch =
        [gpu.launch(kernel, &[(0, &size), (1, &a), (2, &b), (3, &product)], [n.div_ceil(64); 2])];
    let rows = gpu.measure_recorded(|encoder| record(encoder, &launch))?;
    let right = gpu.read(&product, n * n, |got| {
        probes(n * n).all(|at| {
            is_sum_of(got[at], (0..n).map(|k| float(at / n * n + k) * float(k * n + at % n)))
        })
    })?;
    checked(rows, right)
}

fn pull(body: usize, other: usize, axis: usize) -> f64 {
    let offset = [0, 1, 2].map(|i| float(4 * other + i) - float(4 * body + i));
    let square = offset.iter().map(|x| x * x).sum::<f64>() + 0.01;
    offset[axis] * float(4 * other + 3) / (square * square.sqrt())
}

pub fn nbody(gpu: &Gpu, pairs: usize) -> Outcome {
    let n = pairs.isqrt();
    let (size, bodies, result) =
        (uniform(gpu, n), gpu.generate(Pattern::Floats, 4 * n)?, gpu.storage(4 * n)?);
    let kernel = pipeline(&gpu.device, NBODY, "main", &[], None);
    let launch =
        [gpu.launch(kernel, &[(0, &size), (1, &bodies), (2, &result)], [n.div_ceil(256), 1])];
    let rows = gpu.measure_recorded(|encoder| record(encoder, &launch))?;
    let right = gpu.read(&result, 4 * n, |got| {
        probes(3 * n).all(|at| {
            let (body, axis) = (at / 3, at % 3);
            is_sum_of(got[4 * body + axis], (0..n).map(|other| pull(body, other, axis)))
        })
    })?;
    checked(rows, right)
}

pub fn scan(gpu: &Gpu, n: usize) -> Outcome {
    let tiles = n.div_ceil(4096);
    if tiles > gpu.device.limits().max_compute_workgroups_per_dimension as usize {
        return Err(PastLimit.into());
    }
    let (size, values) = (uniform(gpu, n), gpu.generate(Pattern::Random, n)?);
    let (sums, prefixes) = (gpu.storage(tiles)?, gpu.storage(n)?);
    let kernel = |entry| pipeline(&gpu.device, SCAN, entry, &[], None);
    let launches = [
        gpu.launch(kernel("sum_tiles"), &[(0, &size), (1, &values), (2, &sums)], [tiles, 1]),
        gpu.launch(kernel("scan_sums"), &[(0, &size), (2, &sums)], [1, 1]),
        gpu.launch(
            kernel("scan_tiles"),
            &[(0, &size), (1, &values), (2, &sums), (3, &prefixes)],
            [tiles, 1],
        ),
    ];
    let rows = gpu.measure_recorded(|encoder| record(encoder, &launches))?;
    checked(rows, gpu.read(&prefixes, n, is_scan_of_random)?)
}
