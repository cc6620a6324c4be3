//! lampshade's algorithms.

use lampshade::{
    ArgminByKey, Compactor, Histogram, KeyValueSorter, MaskGenerator, Reducer, RunLengthEncoder,
    RunLengthOutputBuffers, Scanner, Sorter, U32Predicate, U32Reduction,
};
use rayon::prelude::*;

use crate::gpu::{Gpu, Pattern, noise};
use crate::harness::{Outcome, checked};

/// A sum that is the same for every order of the same words.
fn digest(words: impl ParallelIterator<Item = u32>) -> u64 {
    words.map(|word| u64::from(noise(word as usize))).sum()
}

pub fn is_scan_of_random(prefixes: &[u32]) -> bool {
    let steps = prefixes.par_windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
    prefixes[0] == noise(0) && steps.enumerate().all(|(i, step)| step == noise(i + 1))
}

pub fn sum(gpu: &Gpu, n: usize) -> Outcome {
    let (mut input, result) = (gpu.input(Pattern::Random, n)?, gpu.storage(1)?);
    let mut reducer = Reducer::from_context(&gpu.context);
    let rows = gpu.measure(|| {
        reducer.reduce_gpu_to_gpu(input.next(), &result, n as u32, U32Reduction::Sum)
    })?;
    let expected = Pattern::Random.words(n).reduce(|| 0, u32::wrapping_add);
    checked(rows, gpu.read_word(&result)? == expected)
}

/// lampshade has only the form that takes a value beside each key, so it reads twice the bytes.
pub fn argmin(gpu: &Gpu, n: usize) -> Outcome {
    let (mut input, result) = (gpu.input(Pattern::Pairs, 2 * n)?, gpu.storage(2)?);
    let mut selector = ArgminByKey::from_context(&gpu.context);
    let rows = gpu.measure(|| selector.argmin_gpu_to_gpu(input.next(), &result, n as u32))?;
    let expected = (0..n).into_par_iter().map(|i| (noise(i), i as u32)).min();
    checked(rows, gpu.read(&result, 2, |pair| Some((pair[0], pair[1])) == expected)?)
}

pub fn scan(gpu: &Gpu, n: usize) -> Outcome {
    let (mut input, output) = (gpu.input(Pattern::Random, n)?, gpu.storage(n)?);
    let mut scanner = Scanner::from_context(&gpu.context);
    let rows = gpu.measure(|| scanner.scan_gpu_to_gpu(input.next(), &output, n as u32))?;
    checked(rows, gpu.read(&output, n, is_scan_of_random)?)
}

/// lampshade selects by a mask. Unless that is given, making it is part of the call.
pub fn select<const MASK_GIVEN: bool>(gpu: &Gpu, n: usize) -> Outcome {
    const HALF: u32 = 1 << 31;
    let keep = U32Predicate::LessThan(HALF);
    let mut input = gpu.input(Pattern::Random, n)?;
    let (mask, output, count) = (gpu.storage(n)?, gpu.storage(n)?, gpu.storage(1)?);
    let generator = MaskGenerator::from_context(&gpu.context);
    let mut compactor = Compactor::from_context(&gpu.context);
    let rows = if MASK_GIVEN {
        generator.mask_gpu_to_gpu(input.next(), &mask, n as u32, keep)?;
        let mut masks = gpu.rotate(mask)?;
        gpu.measure(|| {
            compactor.compact_gpu_to_gpu(input.next(), masks.next(), &output, &count, n as u32)
        })?
    } else {
        gpu.measure(|| {
            let values = input.next();
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            generator.record_mask(&mut encoder, values, &mask, n as u32, keep)?;
            compactor.record_compact(&mut encoder, values, &mask, &output, &count, n as u32)?;
            gpu.queue.submit([encoder.finish()]);
            Ok(())
        })?
    };
    let expected: Vec<u32> = Pattern::Random.words(n).filter(|&word| word < HALF).collect();
    let right = gpu.read_word(&count)? as usize == expected.len()
        && gpu.read(&output, expected.len(), |kept| kept == expected)?;
    checked(rows, right)
}

pub fn run_length(gpu: &Gpu, n: usize) -> Outcome {
    let mut input = gpu.input(Pattern::Runs, n)?;
    let (values, lengths, count) = (gpu.storage(n)?, gpu.storage(n)?, gpu.storage(1)?);
    let mut encoder = RunLengthEncoder::from_context(&gpu.context);
    let rows = gpu.measure(|| {
        let outputs = RunLengthOutputBuffers {
            unique_values: &values,
            run_lengths: &lengths,
            run_count: &count,
        };
        encoder.encode_gpu_to_gpu(input.next(), outputs, n as u32)
    })?;
    let word = |i| Pattern::Runs.word(i);
    let starts: Vec<usize> =
        (0..n).into_par_iter().filter(|&i| i == 0 || word(i) != word(i - 1)).collect();
    let runs = starts.len();
    let length = |run: usize| starts.get(run + 1).unwrap_or(&n) - starts[run];
    let right = gpu.read_word(&count)? as usize == runs
        && gpu.read(&values, runs, |got| {
            (0..runs).into_par_iter().all(|run| got[run] == word(starts[run]))
        })?
        && gpu.read(&lengths, runs, |got| {
            (0..runs).into_par_iter().all(|run| got[run] as usize == length(run))
        })?;
    checked(rows, right)
}

pub fn histogram(gpu: &Gpu, n: usize) -> Outcome {
    const BINS: usize = 256;
    let (mut input, output) = (gpu.input(Pattern::RunsOfBytes, n)?, gpu.storage(BINS)?);
    let counter = Histogram::from_context(&gpu.context);
    let rows =
        gpu.measure(|| counter.histogram_gpu_to_gpu(input.next(), &output, n as u32, BINS as u32))?;
    let counted: u64 = gpu.read(&output, BINS, |counts| {
        (0..BINS).map(|bin| u64::from(noise(bin)) * u64::from(counts[bin])).sum()
    })?;
    checked(rows, counted == digest(Pattern::RunsOfBytes.words(n)))
}

pub fn sort(gpu: &Gpu, n: usize) -> Outcome {
    let (mut input, output) = (gpu.input(Pattern::Random, n)?, gpu.storage(n)?);
    let mut sorter = Sorter::from_context(&gpu.context);
    let rows = gpu.measure(|| sorter.sort_gpu_to_gpu(input.next(), &output, n as u32))?;
    let right = gpu.read(&output, n, |keys| {
        keys.par_windows(2).all(|pair| pair[0] <= pair[1])
            && digest(keys.par_iter().copied()) == digest(Pattern::Random.words(n))
    })?;
    checked(rows, right)
}

pub fn sort_pairs(gpu: &Gpu, n: usize) -> Outcome {
    let (mut input, output) = (gpu.input(Pattern::Pairs, 2 * n)?, gpu.storage(2 * n)?);
    let mut sorter = KeyValueSorter::from_context(&gpu.context);
    let rows = gpu.measure(|| sorter.sort_gpu_to_gpu(input.next(), &output, n as u32))?;
    let right = gpu.read(&output, 2 * n, |words| {
        let (pairs, _) = words.as_chunks::<2>();
        pairs.par_windows(2).all(|two| two[0] < two[1])
            && pairs
                .par_iter()
                .all(|&[key, index]| (index as usize) < n && key == noise(index as usize))
    })?;
    checked(rows, right)
}
