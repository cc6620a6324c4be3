//! The cost of wgpu's calls and transfers.

use rayon::prelude::*;

use crate::gpu::{Gpu, Pattern, pipeline, record};
use crate::harness::{Outcome, checked, measure_blocking};

const COUNT: &str = "
    @group(0) @binding(0) var<storage, read_write> counter: u32;
    @compute @workgroup_size(1) fn main() { counter += 1u; }";

const STEP: &str = "
    @group(0) @binding(0) var<storage, read> before: array<u32>;
    @group(0) @binding(1) var<storage, read_write> after: array<u32>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        after[id.x] = before[id.x] + 1u;
    }";

/// With `SPIN`, the caller polls the device in a loop in place of wgpu's own wait.
pub fn round_trip<const SPIN: bool>(gpu: &Gpu, _size: usize) -> Outcome {
    let (counter, staging) = (gpu.storage(1)?, gpu.staging(1));
    let kernel = pipeline(&gpu.device, COUNT, "main", &[], None);
    let launch = [gpu.launch(kernel, &[(0, &counter)], [1, 1])];
    let (mut calls, mut right) = (0, true);
    let rows = measure_blocking(gpu.budget, || {
        gpu.submit(|encoder| {
            record(encoder, &launch);
            gpu.stage(encoder, &counter, &staging);
        });
        if SPIN {
            while !gpu.device.poll(wgpu::PollType::Poll)?.is_queue_empty() {}
        } else {
            gpu.wait()?;
        }
        calls += 1;
        right &= gpu.unstage(&staging, |words| words[0])? == calls;
        Ok(())
    })?;
    checked(rows, right)
}

pub fn chain<const PREBUILT: bool>(gpu: &Gpu, size: usize) -> Outcome {
    const STEPS: usize = 1000;
    const RING: usize = 4;
    let ring = (0..RING).map(|_| gpu.storage(size)).collect::<Result<Vec<_>, _>>()?;
    let kernel = pipeline(&gpu.device, STEP, "main", &[], None);
    let layout = kernel.get_bind_group_layout(0);
    let bind =
        |step: usize| gpu.bind(&layout, &[(0, &ring[step % RING]), (1, &ring[(step + 1) % RING])]);
    let prebuilt: Vec<_> = (0..RING).map(bind).collect();
    let mut steps = 0;
    let rows = measure_blocking(gpu.budget, || {
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&kernel);
            for step in 0..STEPS {
                if PREBUILT {
                    pass.set_bind_group(0, &prebuilt[step % RING], &[]);
                } else {
                    pass.set_bind_group(0, &bind(step), &[]);
                }
                pass.dispatch_workgroups(1, 1, 1);
            }
        });
        steps += STEPS as u32;
        gpu.wait()
    })?;
    checked(rows, gpu.read(&ring[0], size, |words| words.iter().all(|&word| word == steps))?)
}

fn is_random_input(words: &[u32]) -> bool {
    Pattern::Random.words(words.len()).zip(words).all(|(expected, &word)| word == expected)
}

pub fn upload(gpu: &Gpu, bytes: usize) -> Outcome {
    let n = bytes.div_ceil(4);
    let buffer = gpu.storage(n)?;
    let host: Vec<u32> = Pattern::Random.words(n).collect();
    let rows = measure_blocking(gpu.budget, || {
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&host));
        gpu.queue.submit([]);
        gpu.wait()
    })?;
    checked(rows, gpu.read(&buffer, n, is_random_input)?)
}

pub fn download(gpu: &Gpu, bytes: usize) -> Outcome {
    let n = bytes.div_ceil(4);
    let (buffer, staging) = (gpu.generate(Pattern::Random, n)?, gpu.staging(n));
    let mut host = vec![0; n];
    let rows = measure_blocking(gpu.budget, || {
        gpu.submit(|encoder| gpu.stage(encoder, &buffer, &staging));
        gpu.wait()?;
        gpu.unstage(&staging, |words| host.copy_from_slice(words))
    })?;
    checked(rows, is_random_input(&host))
}

pub fn copy(gpu: &Gpu, n: usize) -> Outcome {
    let (mut input, output) = (gpu.input(Pattern::Random, n)?, gpu.storage(n)?);
    let rows = gpu.measure_recorded(|encoder| {
        encoder.copy_buffer_to_buffer(input.next(), 0, &output, 0, None)
    })?;
    checked(rows, gpu.read(&output, n, is_random_input)?)
}
