//! Reading a link: whatever is wrong with it is named, and the rest is used.

use super::{Link, THEMES, VERSION, packed};
use crate::examples::{EXAMPLES, Example};
use crate::figures::access::{OFFSETS, PADDINGS, STRIDES, WIDTHS};
use crate::figures::views::VIEW_NAMES;
use crate::figures::{FIGURES, Figure};
use crate::lab::focus::{Axis, Focus, SPANS};
use crate::lab::job::Job;
use crate::lab::player::SPEEDS;
use crate::ui::format::{self, grouped};
use sim_core::device::{Device, Ideal, MAX_THREADS_PER_BLOCK};
use sim_core::isa::WARP_SIZE;
use sim_core::launch;
use sim_core::report::Pattern;
use sim_core::session::{MAX_CYCLE_LIMIT, Policy, WhatIf};
use std::ops::RangeInclusive;

const LONGEST_LINK: usize = 1 << 20;
const LONGEST_QUOTE: usize = 40;
pub(super) const ANY: RangeInclusive<u32> = 0..=u32::MAX;

pub(super) struct Reader {
    pairs: Vec<(String, String)>,
    pub(super) problems: Vec<String>,
}

impl Link {
    pub fn read(fragment: &str) -> (Self, Vec<String>) {
        let mut reader = Reader::new(fragment);
        let usual = Self::default();
        if reader.number("v", ANY).is_some_and(|version| version > VERSION) {
            reader
                .problems
                .push("It was made by a newer Warpscope, so it may not open as it was meant to.".into());
        }
        let figure = reader.choice("figure", FIGURES.iter().map(|figure| figure.name));
        let figure = figure.map_or(usual.figure, |index| &FIGURES[index]);
        let mut job = reader.job(figure.example());
        if cfg!(feature = "lab") {
            job.calculator = reader.calculator();
            // It has no kernel, even where the link was made in the lab.
            job.example = job.example.filter(|_| figure.name != "calculator");
        }
        let link = Self {
            figure,
            focus: reader.focus(&job),
            job,
            pinned: reader.pinned(figure),
            cycle: reader.number("cycle", ANY),
            play: reader.number("play", 0..=1).map(|play| play == 1),
            speed: reader.number("speed", SPEEDS).unwrap_or(usual.speed),
            theme: reader.choice("theme", THEMES.into_iter()).map(|index| THEMES[index]),
        };
        (link, reader.finish())
    }
}

fn shortened(text: &str) -> String {
    format::shortened(text, LONGEST_QUOTE)
}

impl Reader {
    fn new(fragment: &str) -> Self {
        if fragment.len() > LONGEST_LINK {
            return Self { pairs: Vec::new(), problems: vec!["It is longer than 1 MB.".into()] };
        }
        let pairs = form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes());
        let pairs = pairs.map(|(key, value)| (key.trim().to_ascii_lowercase(), value.trim().to_owned()));
        Self { pairs: pairs.collect(), problems: Vec::new() }
    }

    fn finish(mut self) -> Vec<String> {
        if let Some((key, _)) = self.pairs.first() {
            self.problems.push(format!("“{}” is not a setting.", shortened(key)));
        }
        self.problems
    }

    pub(super) fn take(&mut self, key: &str) -> Option<String> {
        self.pairs.extract_if(.., |(found, _)| found == key).last().map(|(_, value)| value)
    }

    pub(super) fn number(&mut self, key: &str, range: RangeInclusive<u32>) -> Option<u32> {
        let text = self.take(key)?;
        let number = text.parse().ok().filter(|number| range.contains(number));
        if number.is_none() {
            let bounds = format!(" from {} to {}", grouped(*range.start()), grouped(*range.end()));
            let bounds = if range == ANY { "" } else { &bounds };
            self.problems.push(format!("“{key}={}” should be a whole number{bounds}.", shortened(&text)));
        }
        number
    }

    fn choice(&mut self, key: &str, names: impl Iterator<Item = &'static str>) -> Option<usize> {
        let (text, names) = (self.take(key)?, names.collect::<Vec<_>>());
        let index = names.iter().position(|name| name.eq_ignore_ascii_case(&text));
        if index.is_none() {
            self.problems.push(format!(
                "“{key}={}” should be one of {}.",
                shortened(&text),
                names.join(", ")
            ));
        }
        index
    }

    fn job(&mut self, usual: Option<&'static Example>) -> Job {
        let mut job = Job::default();
        match self.take("device").map(|name| Device::find(&shortened(&name))) {
            Some(Ok(device)) => job.device = device,
            Some(Err(unknown)) => self.problems.push(format!("For the GPU, {unknown}.")),
            None => {}
        }
        match self.take("source").map(|text| packed::unpack(&text)) {
            Some(Ok(text)) => job.edited_source = Some(text.into()),
            Some(Err(why)) => self.problems.push(format!("The source in it {why}.")),
            None => {}
        }
        self.own_launch(&mut job);
        let example = self.choice("example", EXAMPLES.iter().map(|example| example.id));
        let fallback = usual.or_else(|| (!job.is_example()).then(Example::first));
        job.example = example.map(|index| &EXAMPLES[index]).or(fallback);
        if let Some(index) = self.choice("policy", Policy::ALL.into_iter().map(Policy::id)) {
            job.policy = Policy::ALL[index];
        }
        job.what_if = self.what_if(job.device);
        // The calculator takes any figures, and says why they cannot run.
        let limit = |range| if job.example.is_some() { range } else { ANY };
        job.threads = self.number("threads", limit(1..=MAX_THREADS_PER_BLOCK));
        job.registers = self.number("registers", limit(1..=255));
        job.shared = self.number("shared", limit(0..=1 << 20)).unwrap_or(0);
        let legal = job.launch().map(|launch| launch.threads_per_block());
        if let Some((asked, legal)) = job.threads.zip(legal).filter(|(asked, legal)| asked != legal) {
            self.problems
                .push(format!("This example has no block of {asked} threads; the nearest is {legal}."));
            job.threads = Some(legal);
        }
        job
    }

    fn own_launch(&mut self, job: &mut Job) {
        match self.take("launch").map(|text| packed::unpack(&text)) {
            Some(Ok(text)) => match launch::file::read(&text) {
                Ok(_) => job.launch_file = Some(text.into()),
                Err(why) => self.problems.push(format!("The launch in it is wrong: {why}.")),
            },
            Some(Err(why)) => self.problems.push(format!("The launch in it {why}.")),
            None => {}
        }
        job.choices.kernel = self.take("kernel");
        for (_, pair) in self.pairs.extract_if(.., |(key, _)| key == "arg") {
            match pair.split_once('=') {
                Some((key, text)) => _ = job.choices.values.insert(key.into(), text.into()),
                None => self.problems.push(format!("“arg={}” should be like arg=n=1000.", shortened(&pair))),
            }
        }
        job.cycle_limit = self.number("limit", 1..=MAX_CYCLE_LIMIT).unwrap_or(job.cycle_limit);
    }

    fn pattern(&mut self) -> Option<Pattern> {
        let width = self.choice("width", WIDTHS.into_iter().map(|width| width.0)).map(|power| 1 << power);
        let (stride, offset) = (self.number("stride", STRIDES), self.number("offset", OFFSETS));
        let (padding, usual) = (self.number("padding", PADDINGS), Pattern::default());
        stride.or(offset).or(width).or(padding).map(|_| Pattern {
            stride: stride.unwrap_or(usual.stride),
            offset: offset.unwrap_or(usual.offset),
            width: width.unwrap_or(usual.width),
            padding: padding.unwrap_or(usual.padding),
        })
    }

    fn what_if(&mut self, device: &Device) -> WhatIf {
        WhatIf {
            latency_percent: self.number("latency", WhatIf::PERCENTS).unwrap_or(100),
            bandwidth_percent: self.number("bandwidth", WhatIf::PERCENTS).unwrap_or(100),
            sms: self.number("sms", 1..=device.sms()).filter(|&sms| sms < device.sms()),
            ideal: Ideal {
                coalesced: self.number("coalesced", 0..=1) == Some(1),
                conflict_free: self.number("conflicts", 0..=1) == Some(0),
            },
        }
    }

    /// A job's own keys, as the value of one key.
    fn pinned(&mut self, figure: &Figure) -> Option<Job> {
        let mut inner = Self::new(&self.take("pinned")?);
        inner.take("v");
        let job = inner.job(figure.example());
        self.problems.extend(inner.finish().iter().map(|problem| format!("In its pinned run: {problem}")));
        Some(job)
    }

    fn focus(&mut self, job: &Job) -> Focus {
        // The launch of edited source is not known yet.
        let (usual, launch) = (Focus::default(), job.launch());
        let blocks = launch.as_ref().map_or(u64::MAX, launch::Launch::blocks);
        let threads = launch.map_or(MAX_THREADS_PER_BLOCK, |launch| launch.threads_per_block());
        let last_block = blocks.saturating_sub(1).try_into().unwrap_or(u32::MAX);
        Focus {
            sm: self.number("sm", 0..=job.device.sms() - 1).unwrap_or(usual.sm),
            warp: self.number("warp", 0..=job.device.residency.warps - 1).unwrap_or(usual.warp),
            block: self.number("block", 0..=last_block).map(u64::from),
            thread: self.number("thread", 0..=threads.saturating_sub(1)).unwrap_or(usual.thread),
            lane: self.number("lane", 0..=WARP_SIZE as u32 - 1),
            instruction: self.number("instruction", ANY),
            pattern: self.pattern(),
            span: self.number("span", SPANS).unwrap_or(usual.span),
            whole: self.number("whole", 0..=1) == Some(1),
            all_schedulers: self.choice("schedulers", ["one", "all"].into_iter()) == Some(1),
            against: self
                .choice("against", Axis::ALL.into_iter().map(Axis::id))
                .map_or(usual.against, |at| Axis::ALL[at]),
            editing: self.number("edit", 0..=1) == Some(1),
            view: self.choice("view", VIEW_NAMES.into_iter()).filter(|&at| at > 0).map(|at| VIEW_NAMES[at]),
        }
    }
}
