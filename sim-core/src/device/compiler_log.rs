//! What each kernel needs, read from the output of `ptxas -v`, `nvlink -v` or `cuobjdump -res-usage`.

use super::{Demand, Device, KB};
use std::collections::{BTreeMap, BTreeSet};

pub const LARGEST_LOG: usize = 1 << 20;

/// From this target on, a linked kernel's shared memory starts with the bytes that the system reserves.
const FIRST_TARGET_WITH_RESERVE: u32 = 90;
const RESERVE: u32 = KB;
/// On those targets a kernel's parameters start at least this far into constant bank 0.
const LEAST_CONSTANT_BYTES_WITH_RESERVE: u32 = 0x210;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoggedKernel {
    /// As printed, and so usually mangled. Empty where the line that names it is missing.
    pub symbol: String,
    /// 90 for `sm_90`.
    pub target: Option<u32>,
    pub registers: u32,
    /// As printed: see [`Self::static_shared_bytes`].
    pub shared_bytes: u32,
    /// Older compilers and cuobjdump do not print them.
    pub barriers: Option<u32>,
    pub spill_store_bytes: u32,
    may_count_reserve: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LogError {
    #[error("This log is larger than 1 MB. Paste only the lines about your kernel.")]
    TooLarge,
    #[error(
        "No kernel was found in this text. Look for a line like “Used 32 registers” from \
         nvcc -Xptxas -v, or “REG:32” from cuobjdump -res-usage."
    )]
    NoKernel,
    #[error("Line {0} has a figure that cannot be read as a count of registers, bytes or barriers.")]
    BadNumber(usize),
}

impl LoggedKernel {
    /// The GPU that it was compiled for: `chosen` if that is one, and `None` if the catalogue has none.
    pub fn device(&self, chosen: &'static Device) -> Option<&'static Device> {
        match self.target {
            Some(target) if target != chosen.compute_capability => super::lookup::with_capability(target),
            _ => Some(chosen),
        }
    }

    /// What the kernel itself declares. `device` stands in for a target that the log does not name.
    pub fn static_shared_bytes(&self, device: &Device) -> u32 {
        let target = self.target.unwrap_or(device.compute_capability);
        let counts_reserve = self.may_count_reserve && target >= FIRST_TARGET_WITH_RESERVE;
        self.shared_bytes.checked_sub(RESERVE).filter(|_| counts_reserve).unwrap_or(self.shared_bytes)
    }

    /// Threads and dynamic shared memory are chosen at launch, so they stay as in `launch`.
    pub fn demand(&self, device: &Device, launch: Demand) -> Demand {
        Demand {
            registers: self.registers,
            static_shared_bytes: self.static_shared_bytes(device),
            barriers: self.barriers.unwrap_or(1),
            ..launch
        }
    }
}

/// The kernels in the order of the log, without repeats.
pub fn read_log(text: &str) -> Result<Vec<LoggedKernel>, LogError> {
    if text.len() > LARGEST_LOG {
        return Err(LogError::TooLarge);
    }
    // Visual Studio interleaves projects, marking each line with its project's number.
    let mut projects = BTreeMap::<Option<u32>, Reader>::new();
    let (mut kernels, mut seen) = (Vec::new(), BTreeSet::new());
    for (index, line) in text.lines().enumerate() {
        let line: String = line.chars().filter_map(plain).collect();
        let project = line.split_once('>').and_then(|(number, _)| number.trim().parse().ok());
        let kernel = projects.entry(project).or_default().read(&Line::new(&line, index + 1))?;
        kernels.extend(kernel.filter(|kernel| seen.insert(kernel.clone())));
    }
    if kernels.is_empty() { Err(LogError::NoKernel) } else { Ok(kernels) }
}

/// Undoes what editors and forums do to text.
fn plain(character: char) -> Option<char> {
    match character {
        '\u{feff}' => None,
        '‘' | '’' | '“' | '”' | '"' | '`' => Some('\''),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    }
}

struct Line<'a> {
    text: &'a str,
    words: Vec<&'a str>,
    number: usize,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, number: usize) -> Self {
        let words = text.split([' ', ',', ':', '\'', '(', ')', '>']).filter(|word| !word.is_empty());
        Self { text, words: words.collect(), number }
    }

    fn find(&self, phrase: &[&str]) -> Option<usize> {
        self.words.windows(phrase.len()).position(|words| words == phrase)
    }

    fn after(&self, phrase: &[&str]) -> Option<&'a str> {
        self.words.get(self.find(phrase)? + phrase.len()).copied()
    }

    fn before(&self, phrase: &[&str]) -> Option<&'a str> {
        Some(self.words[self.find(phrase)?.checked_sub(1)?])
    }

    /// The oldest compilers print sums, such as `2048+16`.
    fn count(&self, word: Option<&str>) -> Result<Option<u32>, LogError> {
        let sum =
            |word: &str| word.split('+').try_fold(0u32, |sum, part| sum.checked_add(part.parse().ok()?));
        word.map(|word| sum(word).ok_or(LogError::BadNumber(self.number))).transpose()
    }

    fn target(&self) -> Option<u32> {
        let digits = self.words.iter().rev().find_map(|word| word.strip_prefix("sm_"))?;
        digits.trim_end_matches(['a', 'f']).parse().ok()
    }

    /// The name that follows `marker`, quoted or not. One that was demangled may hold spaces.
    fn name_after(&self, marker: &str) -> Option<&'a str> {
        let rest = self.text.split_once(marker)?.1.trim();
        match rest.strip_prefix('\'') {
            Some(quoted) => quoted.split('\'').next(),
            None => Some(rest.trim_end_matches(':')),
        }
    }
}

#[derive(Default)]
struct Reader {
    /// The kernel whose figures are still to come.
    next: LoggedKernel,
    /// Whether ptxas is listing the spills of a function that the kernel calls.
    in_callee: bool,
    /// Of the part of a fat binary that cuobjdump is listing.
    architecture: Option<u32>,
}

impl Reader {
    fn read(&mut self, line: &Line) -> Result<Option<LoggedKernel>, LogError> {
        let registers = line.before(&["registers"]);
        if registers.is_some() && registers == line.after(&["Used"]).or(line.after(&["used"])) {
            return self.compiled(line);
        } else if line.after(&["REG"]).is_some() {
            return self.dumped(line);
        } else if let Some(name) = line.name_after("entry function").filter(|_| line.target().is_some()) {
            self.start(name, line.target());
        } else if let Some(name) = line.name_after("Function properties for") {
            if self.next.target.is_none() || line.find(&["nvlink"]).is_some() {
                self.start(name, None);
            }
            self.in_callee = name != self.next.symbol;
        } else if let Some(name) = line.name_after("Function ") {
            self.start(name, self.architecture);
        } else if line.find(&["arch", "="]).is_some() {
            self.architecture = line.target();
        } else if !self.in_callee && line.find(&["stack", "frame"]).is_some() {
            self.next.spill_store_bytes =
                line.count(line.before(&["bytes", "spill", "stores"]))?.unwrap_or(0);
        }
        Ok(None)
    }

    fn start(&mut self, symbol: &str, target: Option<u32>) {
        self.next = LoggedKernel { symbol: symbol.into(), target, ..LoggedKernel::default() };
        self.in_callee = false;
    }

    /// A line of ptxas or nvlink.
    fn compiled(&mut self, line: &Line) -> Result<Option<LoggedKernel>, LogError> {
        // Prose may say "used more registers".
        if !line.before(&["registers"]).is_some_and(|word| word.ends_with(|c: char| c.is_ascii_digit())) {
            return Ok(None);
        }
        let named = std::mem::take(&mut self.next);
        let constants = line.before(&["bytes", "cmem[0]"]);
        // nvlink counts the reserve for sm_90. For sm_120 it prints neither that nor the constant bank.
        let may_count_reserve = line.find(&["nvlink"]).is_some() && constants.is_some();
        self.finish(
            line,
            constants,
            LoggedKernel {
                target: named.target.or(line.target()),
                registers: line.count(line.before(&["registers"]))?.unwrap_or(0),
                shared_bytes: line.count(line.before(&["bytes", "smem"]))?.unwrap_or(0),
                barriers: line.count(line.before(&["barriers"]))?,
                may_count_reserve,
                ..named
            },
        )
    }

    /// A line of cuobjdump.
    fn dumped(&mut self, line: &Line) -> Result<Option<LoggedKernel>, LogError> {
        let (named, constants) = (std::mem::take(&mut self.next), line.after(&["CONSTANT[0]"]));
        // Device functions are listed too. Only a kernel has parameters in constant bank 0.
        if constants.is_none() && line.find(&["TEXTURE"]).is_some() {
            return Ok(None);
        }
        self.finish(
            line,
            constants,
            LoggedKernel {
                registers: line.count(line.after(&["REG"]))?.unwrap_or(0),
                shared_bytes: line.count(line.after(&["SHARED"]))?.unwrap_or(0),
                may_count_reserve: true,
                ..named
            },
        )
    }

    /// A small constant bank gives away an older target, even where the log names none.
    fn finish(
        &mut self,
        line: &Line,
        constants: Option<&str>,
        mut kernel: LoggedKernel,
    ) -> Result<Option<LoggedKernel>, LogError> {
        kernel.may_count_reserve &=
            line.count(constants)?.is_none_or(|bytes| bytes >= LEAST_CONSTANT_BYTES_WITH_RESERVE);
        self.in_callee = false;
        Ok(Some(kernel))
    }
}
