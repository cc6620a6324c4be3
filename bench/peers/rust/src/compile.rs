//! Compiling: naga alone, and wgpu readying kernels in a new process.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use futures::executor::block_on;
use naga::ShaderStage;
use naga::back::{pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rayon::prelude::*;

use crate::gpu::pipeline;
use crate::harness::{Fallible, Options, Row, checked, measure_blocking, report};
use crate::kernels::{MATMUL, NBODY, SCAN};

/// Checks the whole module, and emits its first compute entry point.
fn to_spirv(source: &str) -> Fallible<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let options = spv::Options {
        lang_version: (1, 3),
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            image_load: BoundsCheckPolicy::Restrict,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        force_loop_bounding: false,
        ..Default::default()
    };
    let entry = module.entry_points.iter().find(|entry| entry.stage == ShaderStage::Compute);
    let entry_point = entry.ok_or("no compute entry point")?.name.clone();
    let only = spv::PipelineOptions { shader_stage: ShaderStage::Compute, entry_point };
    if module.overrides.is_empty() {
        return Ok(spv::write_vec(&module, &info, &options, Some(&only))?);
    }
    let entry = Some((only.shader_stage, only.entry_point.as_str()));
    let (module, info) =
        pipeline_constants::process_overrides(&module, &info, entry, &Default::default())?;
    Ok(spv::write_vec(&module, &info, &options, Some(&only))?)
}

fn time_naga(options: &Options, name: &str, source: Fallible<String>) -> bool {
    const SPIRV_MAGIC: u32 = 0x0723_0203;
    let work = format!("wgsl_compile.{name}");
    if !options.wants(&work) {
        return true;
    }
    let size = source.as_ref().map_or(0, String::len);
    let outcome = source.and_then(|source| {
        let mut words = Vec::new();
        let rows = measure_blocking(options.budget, || to_spirv(&source).map(|made| words = made))?;
        checked(rows, words.first() == Some(&SPIRV_MAGIC))
    });
    report(&work, size, "naga", "cpu", outcome)
}

pub fn wgsl_compile(options: &Options) -> bool {
    let mut passed = true;
    for (name, source) in [("matmul", MATMUL), ("nbody", NBODY), ("scan", SCAN)] {
        passed &= time_naga(options, name, Ok(source.into()));
    }
    for path in &options.files {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        passed &= time_naga(options, &name, fs::read_to_string(path).map_err(Into::into));
    }
    passed
}

const KERNELS: u32 = 50;
const CHILD_FLAG: &str = "--ready-kernels";

/// Readies the kernels, with a pipeline cache kept in `folder`. Prints the time and the device.
fn ready_kernels(folder: &Path, salt: u32, parallel: bool) -> Fallible<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    }))?;
    let (device, _queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: wgpu::Features::PIPELINE_CACHE,
        required_limits: adapter.limits(),
        ..Default::default()
    }))?;
    let sources: Vec<_> = (salt..salt + KERNELS)
        .map(|scale| MATMUL.replace("SCALE = 1.0", &format!("SCALE = {scale}.0")))
        .collect();
    let file = folder.join("pipelines");

    let start = Instant::now();
    let saved = fs::read(&file).ok();
    let descriptor =
        wgpu::PipelineCacheDescriptor { label: None, data: saved.as_deref(), fallback: true };
    // SAFETY: the data is what `get_data` gave to the first process.
    let cache = unsafe { device.create_pipeline_cache(&descriptor) };
    let ready = |source: &String| pipeline(&device, source, "main", &[], Some(&cache));
    let _kernels: Vec<_> = if parallel {
        sources.par_iter().map(ready).collect()
    } else {
        sources.iter().map(ready).collect()
    };
    println!("{} {}", start.elapsed().as_nanos(), adapter.get_info().name);

    if saved.is_none() {
        fs::write(file, cache.get_data().unwrap_or_default())?;
    }
    Ok(())
}

/// Does the child's part and returns true, if `time_child` started this process.
pub fn run_as_child() -> bool {
    let args: Vec<String> = env::args().collect();
    match &args[1..] {
        [flag, folder, salt, work] if flag == CHILD_FLAG => {
            let salt = salt.parse().expect("the salt is a number");
            ready_kernels(Path::new(folder), salt, work.ends_with(".parallel"))
                .expect("readying kernels");
            true
        }
        _ => false,
    }
}

fn time_child(folder: &Path, salt: u32, work: &str) -> Fallible<(Duration, String)> {
    fs::create_dir_all(folder)?;
    let output = Command::new(env::current_exe()?)
        .arg(CHILD_FLAG)
        .arg(folder)
        .args([&salt.to_string(), work])
        .stderr(Stdio::inherit())
        .output()?;
    let text = String::from_utf8(output.stdout)?;
    let (nanoseconds, device) =
        text.trim_end().split_once(' ').ok_or("the child process failed")?;
    Ok((Duration::from_nanos(nanoseconds.parse()?), device.into()))
}

pub fn processes(options: &Options) -> bool {
    const RUNS: [(&str, usize); 3] =
        [("first_process", 1), ("second_process", 3), ("second_process.parallel", 3)];
    if !RUNS.iter().any(|(work, _)| options.wants(work)) {
        return true;
    }
    // New constants make new kernels, which the driver's own disk cache cannot hold yet.
    let salt = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos() % (1 << 23);
    let folder = env::temp_dir().join(format!("bench-wgpu-{}-{salt}", std::process::id()));
    let mut passed = true;
    for (work, repeats) in RUNS {
        if work != "first_process" && !options.wants(work) {
            continue;
        }
        let runs: Fallible<Vec<_>> =
            (0..repeats).map(|_| time_child(&folder, salt, work)).collect();
        let device = runs.as_ref().map(|runs| runs[0].1.clone()).unwrap_or_default();
        let outcome = runs.map(|runs| {
            let mut times: Vec<_> = runs.iter().map(|run| run.0).collect();
            times.sort();
            vec![Row { calls: 1, times }]
        });
        passed &= report(work, KERNELS as usize, "wgpu", &device, outcome);
    }
    fs::remove_dir_all(folder).is_ok() && passed
}
