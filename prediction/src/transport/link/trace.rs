//! Recorded capacity, in mahimahi's format.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

const NS_PER_MS: u128 = 1_000_000;
/// How much of a bad line an error quotes.
const QUOTED_CHARS: usize = 32;

/// The recorded capacity of one direction of a link, for [`Link::trace_down`](super::Link::trace_down)
/// and [`Link::trace_up`](super::Link::trace_up). Clones share their data.
///
/// Each line of the text is a millisecond, counted from the start, at which 1,500 bytes may cross.
/// Times may repeat but not decrease. At the last one the trace starts again. A UTF-8 byte-order
/// mark, any line ending, blank lines and spaces around a time are allowed.
///
/// ```
/// use prediction::transport::{Link, Trace};
///
/// // 3,000 bytes after 10 ms and 1,500 after 40 ms, over and over.
/// let trace: Trace = "10\n10\n40\n".parse()?;
/// let link = Link::default().trace_down(trace).trace_queue(50);
/// # Ok::<(), prediction::transport::TraceError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Trace {
    /// Sorted, not empty, and the last is not zero.
    times_ms: Arc<[u32]>,
}

impl Trace {
    /// The length of the longest text that is read: 32 MiB.
    pub const MAX_BYTES: usize = 32 << 20;

    /// Reads a file.
    ///
    /// # Errors
    ///
    /// If it can't be read or is not a trace. The error names the file and the line.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, TraceError> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| {
                file.take(Self::MAX_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)
            })
            .map_err(|cause| TraceProblem::Unreadable(cause).at(None))
            .and_then(|_| Self::from_bytes(&bytes))
            .map_err(|error| TraceError {
                path: Some(path.to_owned()),
                ..error
            })
    }

    /// Reads the contents of a file. For text there is also [`str::parse`].
    ///
    /// # Errors
    ///
    /// If they are not a trace. The error names the line.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TraceError> {
        if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 1..=255, ..] | [1..=255, 0, ..] = bytes {
            return Err(TraceProblem::Utf16.at(Some(1)));
        }
        if bytes.len() > Self::MAX_BYTES {
            let line = lines(&bytes[..Self::MAX_BYTES]).count();
            return Err(TraceProblem::TooLong.at(Some(line)));
        }
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let mut times_ms = Vec::new();
        let mut last_line = 1;
        for (text, line) in lines(bytes).zip(1..) {
            let text = String::from_utf8_lossy(text);
            if !text.trim().is_empty() {
                let time = read_time(text.trim(), times_ms.last().copied().unwrap_or(0));
                times_ms.push(time.map_err(|fault| fault.at(Some(line)))?);
                last_line = line;
            }
        }
        match times_ms.last() {
            None => Err(TraceProblem::Empty.at(Some(last_line))),
            Some(0) => Err(TraceProblem::ZeroPeriod.at(Some(last_line))),
            Some(_) => Ok(Self {
                times_ms: times_ms.into(),
            }),
        }
    }

    /// The time after which the trace repeats: that of its last line.
    #[must_use]
    pub fn period(&self) -> Duration {
        Duration::from_millis(self.times_ms[self.times_ms.len() - 1].into())
    }

    /// The time of a delivery opportunity. Opportunities are numbered on through the repeats.
    pub(super) fn time_ns(&self, opportunity: u128) -> u128 {
        let count = self.times_ms.len() as u128;
        let time_ms = self.times_ms[(opportunity % count) as usize];
        opportunity / count * self.period().as_nanos() + u128::from(time_ms) * NS_PER_MS
    }

    /// The first opportunity at or after a time.
    pub(super) fn first_opportunity(&self, time_ns: u128) -> u128 {
        let period_ns = self.period().as_nanos();
        // The end of a period belongs to the repeat that it ends.
        let repeats = time_ns.saturating_sub(1) / period_ns;
        let within_ns = time_ns - repeats * period_ns;
        let passed = |&time_ms: &u32| u128::from(time_ms) * NS_PER_MS < within_ns;
        repeats * self.times_ms.len() as u128 + self.times_ms.partition_point(passed) as u128
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = bytes.split(|&byte| byte == b'\n');
    lines.flat_map(|line| {
        line.strip_suffix(b"\r")
            .unwrap_or(line)
            .split(|&byte| byte == b'\r')
    })
}

fn read_time(text: &str, previous: u32) -> Result<u32, TraceProblem> {
    let quote = || text.chars().take(QUOTED_CHARS).collect();
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(TraceProblem::NotATime(quote()));
    }
    match text.parse() {
        Ok(time) if time < previous => Err(TraceProblem::Decreasing { time, previous }),
        Ok(time) => Ok(time),
        Err(_) => Err(TraceProblem::TooLate(quote())),
    }
}

impl FromStr for Trace {
    type Err = TraceError;

    fn from_str(text: &str) -> Result<Self, TraceError> {
        Self::from_bytes(text.as_bytes())
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace")
            .field("lines", &self.times_ms.len())
            .field("period", &self.period())
            .finish()
    }
}

/// Why a [`Trace`] could not be read.
#[derive(Debug, thiserror::Error)]
pub struct TraceError {
    path: Option<PathBuf>,
    line: Option<usize>,
    fault: TraceProblem,
}

impl TraceError {
    /// The line at fault, counted from 1, or `None` if the file could not be read at all.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for TraceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot read the trace")?;
        if let Some(path) = &self.path {
            write!(f, " {}", path.display())?;
        }
        if let Some(line) = self.line {
            write!(f, ": line {line}")?;
        }
        write!(f, ": {}", self.fault)
    }
}

#[derive(Debug, thiserror::Error)]
enum TraceProblem {
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it looks like UTF-16: save it as UTF-8")]
    Utf16,
    #[error("it goes on past the limit of {} MiB: cut it short", Trace::MAX_BYTES >> 20)]
    TooLong,
    #[error("{0:?} is not a time: give one whole number of milliseconds a line")]
    NotATime(String),
    #[error("{0} is over the limit of {max} ms: count from the trace's start", max = u32::MAX)]
    TooLate(String),
    #[error("{time} comes after {previous}: times must not decrease")]
    Decreasing { time: u32, previous: u32 },
    #[error("it is empty: give at least one time")]
    Empty,
    #[error("the last time is 0: it is the period, so it must be at least 1")]
    ZeroPeriod,
}

impl TraceProblem {
    fn at(self, line: Option<usize>) -> TraceError {
        TraceError {
            path: None,
            line,
            fault: self,
        }
    }
}
