//! A photograph's way through the device, under wgpu.

use rayon::prelude::*;
use wgpu::{Extent3d, TexelCopyBufferLayout, Texture, TextureUsages};

use crate::gpu::{Gpu, Launch, Pattern, pipeline, record};
use crate::harness::{Outcome, PastLimit, checked, measure_blocking};

const BLUR: &str = include_str!("../../../kernels/blur.wgsl");

fn texture(gpu: &Gpu, size: Extent3d, usage: TextureUsages) -> Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage,
        view_formats: &[],
    })
}

fn blur_launch(gpu: &Gpu, textures: [&Texture; 2], groups: [usize; 2]) -> Launch {
    let pipeline = pipeline(&gpu.device, BLUR, "main", &[], None);
    let views = textures.map(|texture| texture.create_view(&Default::default()));
    let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
        binding,
        resource: wgpu::BindingResource::TextureView(&views[binding as usize]),
    });
    let arguments = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    Launch { pipeline, arguments, groups }
}

fn rows_of(words: usize) -> TexelCopyBufferLayout {
    TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * words as u32), rows_per_image: None }
}

fn is_blur_of(blurred: &[u32], sharp: &[u32], width: usize) -> bool {
    let near = |at: usize, size: usize| (0..5).map(move |i| (at + i).clamp(2, size + 1) - 2);
    blurred.par_iter().enumerate().all(|(at, texel)| {
        let channel = |word: u32| i32::from(word.to_le_bytes()[at % 4]);
        let sum: i32 = near(at / width, sharp.len() / width)
            .flat_map(|y| near(at % width, width).map(move |x| channel(sharp[y * width + x])))
            .sum();
        (25 * channel(*texel) - sum).abs() <= 25
    })
}

/// With `KERNEL_ONLY`, the transfers are not timed.
pub fn blur<const KERNEL_ONLY: bool>(gpu: &Gpu, texels: usize) -> Outcome {
    let height = (0.75 * texels as f64).sqrt().ceil() as usize;
    let width = texels / height;
    if width.max(height) > gpu.device.limits().max_texture_dimension_2d as usize {
        return Err(PastLimit.into());
    }
    let size = Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 };
    let sharp = texture(gpu, size, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let blurred = texture(gpu, size, TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC);
    let launch = [blur_launch(gpu, [&sharp, &blurred], [width.div_ceil(16), height.div_ceil(8)])];

    let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4);
    let staging = gpu.staging(pitch * height);
    let input: Vec<u32> = Pattern::Random.words(width * height).collect();
    let mut output = vec![0; input.len()];
    let mut trip = || {
        let bytes = bytemuck::cast_slice(&input);
        gpu.queue.write_texture(sharp.as_image_copy(), bytes, rows_of(width), size);
        gpu.submit(|encoder| {
            record(encoder, &launch);
            let to = wgpu::TexelCopyBufferInfo { buffer: &staging, layout: rows_of(pitch) };
            encoder.copy_texture_to_buffer(blurred.as_image_copy(), to, size);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| ());
        });
        gpu.wait()?;
        gpu.unstage(&staging, |words| {
            for (row, padded) in output.chunks_mut(width).zip(words.chunks(pitch)) {
                row.copy_from_slice(&padded[..width]);
            }
        })
    };
    let rows = if KERNEL_ONLY {
        trip()?;
        gpu.measure_recorded(|encoder| record(encoder, &launch))?
    } else {
        measure_blocking(gpu.budget, trip)?
    };
    checked(rows, is_blur_of(&output, &input, width))
}
