//! Shoal's benchmark rows under wgpu, naga and lampshade.
//! bench/README.md defines the arguments, works and inputs.

mod algorithms;
mod compile;
mod gpu;
mod harness;
mod images;
mod kernels;
mod runtime;

use std::cell::LazyCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use gpu::Gpu;
use harness::{Options, Outcome};

enum Sizes {
    Fixed(usize),
    Usual(&'static [usize]),
}
use Sizes::{Fixed, Usual};

const MAIN: Sizes = Usual(&[1 << 16, 1 << 20, 10_000_019, 1 << 24, 1 << 28]);
/// lampshade's fast sort stops at 117M items.
const SORT: Sizes = Usual(&[1 << 16, 1 << 20, 10_000_019, 1 << 24, 100_000_000]);
const SIDE: Sizes = Usual(&[1 << 16, 1 << 20, 1 << 24]);
const TRANSFER: Sizes = Usual(&[1 << 20, 1 << 27, 1 << 28]);

type Work = (&'static str, &'static str, fn(&Gpu, usize) -> Outcome, Sizes);

#[rustfmt::skip]
const WORKS: &[Work] = &[
    ("round_trip", "wgpu", runtime::round_trip::<false>, Fixed(1)),
    ("round_trip.spin", "wgpu", runtime::round_trip::<true>, Fixed(1)),
    ("chain_1000", "wgpu", runtime::chain::<false>, Fixed(256)),
    ("chain_1000.prebuilt", "wgpu", runtime::chain::<true>, Fixed(256)),
    ("upload", "wgpu", runtime::upload, TRANSFER),
    ("download", "wgpu", runtime::download, TRANSFER),
    ("copy", "wgpu", runtime::copy, MAIN),
    ("sum", "lampshade", algorithms::sum, MAIN),
    ("argmin", "lampshade", algorithms::argmin, MAIN),
    ("scan", "lampshade", algorithms::scan, MAIN),
    ("select", "lampshade", algorithms::select::<false>, MAIN),
    ("select.mask", "lampshade", algorithms::select::<true>, SIDE),
    ("run_length", "lampshade", algorithms::run_length, MAIN),
    ("histogram", "lampshade", algorithms::histogram, MAIN),
    ("sort", "lampshade", algorithms::sort, SORT),
    ("sort_pairs", "lampshade", algorithms::sort_pairs, SORT),
    ("image_blur", "wgpu", images::blur::<false>, Usual(&[1 << 18, 2_000_000, 12_000_000])),
    ("image_blur.kernel", "wgpu", images::blur::<true>, Usual(&[12_000_000])),
    ("wgsl_matmul", "wgpu", kernels::matmul, Usual(&[1_000_000, 1 << 22])),
    ("wgsl_nbody", "wgpu", kernels::nbody, Usual(&[100_000_000, 1 << 32])),
    ("wgsl_scan", "wgpu", kernels::scan, Usual(&[1 << 20, 1 << 24])),
];

fn main() -> ExitCode {
    if compile::run_as_child() {
        return ExitCode::SUCCESS;
    }
    let Some(options) = Options::parse() else {
        eprintln!(
            "usage: bench-wgpu [--works NAME,...] [--sizes N,...] [--budget MS] [FILE.wgsl...]"
        );
        return ExitCode::from(2);
    };

    println!("work,size,library,device,calls,median_us,min_us,max_us");
    let gpu = LazyCell::new(|| Gpu::open(options.budget));
    let mut passed = true;
    for (name, library, run, sizes) in WORKS.iter().filter(|work| options.wants(work.0)) {
        let sizes = match sizes {
            Fixed(size) => std::slice::from_ref(size),
            Usual(sizes) => options.sizes.as_deref().unwrap_or(sizes),
        };
        for &size in sizes {
            // wgpu panics on an error, which should cost one row and not the run.
            let outcome = catch_unwind(AssertUnwindSafe(|| run(&gpu, size)))
                .unwrap_or_else(|_| Err("panicked".into()));
            passed &= harness::report(name, size, library, gpu.name(), outcome);
        }
    }
    passed &= compile::wgsl_compile(&options);
    passed &= compile::processes(&options);
    ExitCode::from(u8::from(!passed))
}
