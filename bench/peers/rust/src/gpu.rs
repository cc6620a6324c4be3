//! The device, its inputs, and the timing of calls that it runs.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use futures::executor::block_on;
use rayon::prelude::*;
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

use crate::harness::{Fallible, Outcome, PastLimit, sample};

/// In the order of generate.wgsl's cases.
#[derive(Clone, Copy)]
pub enum Pattern {
    Random,
    Runs,
    RunsOfBytes,
    /// Random keys, each followed by its index.
    Pairs,
    Floats,
}

fn mix(seed: u32) -> u32 {
    let x = (seed ^ seed >> 16).wrapping_mul(0x7feb352d);
    let x = (x ^ x >> 15).wrapping_mul(0x846ca68b);
    x ^ x >> 16
}

pub fn noise(i: usize) -> u32 {
    let i = i as u32;
    mix(mix(i.wrapping_add(1)).wrapping_add(i))
}

impl Pattern {
    pub fn word(self, i: usize) -> u32 {
        match self {
            Self::Random => noise(i),
            Self::Runs => noise(i / 8),
            Self::RunsOfBytes => noise(i / 8) % 256,
            Self::Pairs if i % 2 == 0 => noise(i / 2),
            Self::Pairs => (i / 2) as u32,
            Self::Floats => (noise(i) as i32 as f32 / 2f32.powi(31)).to_bits(),
        }
    }

    pub fn words(self, n: usize) -> impl IndexedParallelIterator<Item = u32> {
        (0..n).into_par_iter().map(move |i| self.word(i))
    }
}

/// Equal copies of an input, used in turn, so that a call never finds its input in the L2 cache.
pub struct Input {
    pub copies: Vec<Buffer>,
    turn: usize,
}

impl Input {
    pub fn next(&mut self) -> &Buffer {
        self.turn += 1;
        &self.copies[self.turn % self.copies.len()]
    }
}

pub struct Gpu {
    pub context: lampshade::Context,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub budget: Duration,
    load: OnceCell<Launch>,
    quickest_load: Cell<Duration>,
}

pub fn pipeline(
    device: &wgpu::Device,
    source: &str,
    entry: &str,
    constants: &[(&str, f64)],
    cache: Option<&wgpu::PipelineCache>,
) -> ComputePipeline {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: Some(entry),
        compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
        cache,
    })
}

/// A pipeline with its arguments and its grid.
pub struct Launch {
    pub pipeline: ComputePipeline,
    pub arguments: BindGroup,
    pub groups: [usize; 2],
}

pub fn record(encoder: &mut CommandEncoder, launches: &[Launch]) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for launch in launches {
        pass.set_pipeline(&launch.pipeline);
        pass.set_bind_group(0, &launch.arguments, &[]);
        pass.dispatch_workgroups(launch.groups[0] as u32, launch.groups[1] as u32, 1);
    }
}

impl Gpu {
    /// lampshade takes its fast kernels only on a device that it opened itself.
    pub fn open(budget: Duration) -> Self {
        let context = block_on(lampshade::Context::init()).expect("wgpu found no device");
        let (device, queue) = (context.device.clone(), context.queue.clone());
        let (load, quickest_load) = (OnceCell::new(), Cell::new(Duration::MAX));
        Self { context, device, queue, budget, load, quickest_load }
    }

    pub fn name(&self) -> &str {
        &self.context.adapter_info.name
    }

    pub fn allocate(&self, words: usize, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * words as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, words: usize) -> Fallible<Buffer> {
        if 4 * words as u64 > self.device.limits().max_storage_buffer_binding_size {
            return Err(PastLimit.into());
        }
        Ok(self.allocate(
            words,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        ))
    }

    pub fn staging(&self, words: usize) -> Buffer {
        self.allocate(words, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
    }

    pub fn bind(&self, layout: &wgpu::BindGroupLayout, buffers: &[(u32, &Buffer)]) -> BindGroup {
        let entries: Vec<_> = buffers
            .iter()
            .map(|&(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub fn launch(
        &self,
        pipeline: ComputePipeline,
        buffers: &[(u32, &Buffer)],
        groups: [usize; 2],
    ) -> Launch {
        let arguments = self.bind(&pipeline.get_bind_group_layout(0), buffers);
        Launch { pipeline, arguments, groups }
    }

    pub fn submit(&self, encode: impl FnOnce(&mut CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    pub fn wait(&self) -> Fallible<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    pub fn generate(&self, pattern: Pattern, words: usize) -> Fallible<Buffer> {
        let buffer = self.storage(words)?;
        let constants = [("PATTERN", f64::from(pattern as u32))];
        let kernel =
            pipeline(&self.device, include_str!("generate.wgsl"), "main", &constants, None);
        let launch = self.launch(kernel, &[(0, &buffer)], [1024, 1]);
        self.submit(|encoder| record(encoder, &[launch]));
        Ok(buffer)
    }

    pub fn rotate(&self, first: Buffer) -> Fallible<Input> {
        let words = first.size() as usize / 4;
        let count = (128usize << 20).div_ceil(4 * words).min(512);
        let mut copies = (1..count).map(|_| self.storage(words)).collect::<Fallible<Vec<_>>>()?;
        self.submit(|encoder| {
            for copy in &copies {
                encoder.copy_buffer_to_buffer(&first, 0, copy, 0, None);
            }
        });
        copies.push(first);
        Ok(Input { copies, turn: 0 })
    }

    pub fn input(&self, pattern: Pattern, words: usize) -> Fallible<Input> {
        self.rotate(self.generate(pattern, words)?)
    }

    /// Queues a copy of the start of `buffer` into `staging`, which a wait then leaves mapped.
    pub fn stage(&self, encoder: &mut CommandEncoder, buffer: &Buffer, staging: &Buffer) {
        encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, staging.size());
        encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, .., |_| ());
    }

    /// Lends the words of a mapped staging buffer to `look`, and unmaps it.
    pub fn unstage<T>(&self, staging: &Buffer, look: impl FnOnce(&[u32]) -> T) -> Fallible<T> {
        let result = look(bytemuck::cast_slice(&staging.get_mapped_range(..)?));
        staging.unmap();
        Ok(result)
    }

    /// Lends the first `words` of `buffer` to `look`.
    pub fn read<T>(
        &self,
        buffer: &Buffer,
        words: usize,
        look: impl FnOnce(&[u32]) -> T,
    ) -> Fallible<T> {
        if words == 0 {
            return Ok(look(&[]));
        }
        let staging = self.staging(words);
        self.submit(|encoder| self.stage(encoder, buffer, &staging));
        self.wait()?;
        self.unstage(&staging, look)
    }

    pub fn read_word(&self, buffer: &Buffer) -> Fallible<u32> {
        self.read(buffer, 1, |words| words[0])
    }

    /// Keeps the device busy until its clocks are back up, as `wake` in ../../../job.c does.
    fn wake(&self) -> Fallible<()> {
        if self.context.adapter_info.device_type == wgpu::DeviceType::Cpu {
            return Ok(());
        }
        let least = Duration::from_millis(if self.load.get().is_none() { 500 } else { 0 });
        let load = self.load.get_or_init(|| {
            let kernel = pipeline(&self.device, include_str!("load.wgsl"), "main", &[], None);
            let values = self.allocate(1 << 23, BufferUsages::STORAGE);
            self.launch(kernel, &[(0, &values)], [1 << 15, 1])
        });
        let began = Instant::now();
        while began.elapsed() < Duration::from_secs(1) {
            let start = Instant::now();
            self.submit(|encoder| {
                (0..32).for_each(|_| record(encoder, std::slice::from_ref(load)))
            });
            self.wait()?;
            let time = start.elapsed();
            self.quickest_load.set(self.quickest_load.get().min(time));
            if began.elapsed() >= least && time < self.quickest_load.get().mul_f64(1.1) {
                break;
            }
        }
        Ok(())
    }

    /// Measures `submit(calls)`, which submits that many calls, alone and in runs of 100.
    pub fn measure_runs(&self, mut submit: impl FnMut(u32) -> Fallible<()>) -> Outcome {
        let mut run = |calls| submit(calls).and_then(|()| self.wait());
        run(1)?;
        self.wake()?;
        let mut rows = vec![sample(self.budget, 1, || run(1))?];
        if rows[0].times[0] < self.budget {
            rows.push(sample(self.budget, 100, || run(100))?);
        }
        Ok(rows)
    }

    /// Measures a call that submits its own work.
    pub fn measure(&self, mut call: impl FnMut() -> Result<(), lampshade::Error>) -> Outcome {
        self.measure_runs(|calls| Ok((0..calls).try_for_each(|_| call())?))
    }

    /// Measures a call that records its work. A run of them is one submission.
    pub fn measure_recorded(&self, mut call: impl FnMut(&mut CommandEncoder)) -> Outcome {
        self.measure_runs(|calls| {
            self.submit(|encoder| (0..calls).for_each(|_| call(encoder)));
            Ok(())
        })
    }
}
