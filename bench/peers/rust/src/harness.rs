//! Arguments, timing and CSV rows.

use std::error::Error;
use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub struct Options {
    works: Vec<String>,
    pub sizes: Option<Vec<usize>>,
    pub budget: Duration,
    pub files: Vec<PathBuf>,
}

fn parse_size(text: &str) -> Option<usize> {
    match text.strip_prefix("2^") {
        Some(power) => 1usize.checked_shl(power.parse().ok()?),
        None => text.parse().ok().filter(|&size| size > 0),
    }
}

/// Whether `name` fits `pattern`, in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == name;
    };
    name.strip_prefix(head).is_some_and(|rest| {
        (0..=rest.len()).any(|skip| rest.get(skip..).is_some_and(|end| fits(tail, end)))
    })
}

impl Options {
    pub fn parse() -> Option<Self> {
        let mut options = Self {
            works: vec!["*".into()],
            sizes: None,
            budget: Duration::from_millis(30),
            files: Vec::new(),
        };
        let mut args = std::env::args().skip(1);
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--works" => options.works = args.next()?.split(',').map(String::from).collect(),
                "--sizes" => {
                    options.sizes =
                        Some(args.next()?.split(',').map(parse_size).collect::<Option<_>>()?);
                }
                "--budget" => options.budget = Duration::from_millis(args.next()?.parse().ok()?),
                _ if arg.starts_with('-') => return None,
                _ => options.files.push(arg.into()),
            }
        }
        Some(options)
    }

    pub fn wants(&self, work: &str) -> bool {
        self.works.iter().any(|pattern| fits(pattern, work))
    }
}

/// The times of one call, in order of length, when `calls` of them run between two waits.
pub struct Row {
    pub calls: u32,
    pub times: Vec<Duration>,
}

pub type Fallible<T> = Result<T, Box<dyn Error>>;
pub type Outcome = Fallible<Vec<Row>>;

/// A size that the device cannot hold, which is noted but is no failure.
#[derive(Debug)]
pub struct PastLimit;

impl fmt::Display for PastLimit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("left out: past the device's limits")
    }
}

impl Error for PastLimit {}

/// Repeats `run`, which makes `calls` calls and waits for them, until the budget is spent.
pub fn sample(
    budget: Duration,
    calls: u32,
    mut run: impl FnMut() -> Fallible<()>,
) -> Fallible<Row> {
    let least = if calls == 1 { 3 } else { 1 };
    let mut times = Vec::new();
    let began = Instant::now();
    while times.len() < least || began.elapsed() < budget {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed() / calls);
    }
    times.sort();
    Ok(Row { calls, times })
}

/// Measures a call that waits for its own result.
pub fn measure_blocking(budget: Duration, mut call: impl FnMut() -> Fallible<()>) -> Outcome {
    call()?;
    Ok(vec![sample(budget, 1, call)?])
}

pub fn checked(rows: Vec<Row>, right: bool) -> Outcome {
    if right { Ok(rows) } else { Err("wrong result".into()) }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Prints the rows, or why there are none. Returns false for a failure.
pub fn report(work: &str, size: usize, library: &str, device: &str, outcome: Outcome) -> bool {
    match outcome {
        Ok(rows) => {
            for Row { calls, times } in rows {
                let [median, min, max] =
                    [times.len() / 2, 0, times.len() - 1].map(|i| times[i].as_secs_f64() * 1e6);
                let (work, device) = (quoted(work), quoted(device));
                println!("{work},{size},{library},{device},{calls},{median:.3},{min:.3},{max:.3}");
            }
            true
        }
        Err(error) => {
            eprintln!("bench-wgpu: {work} at {size}: {error}");
            error.is::<PastLimit>()
        }
    }
}
