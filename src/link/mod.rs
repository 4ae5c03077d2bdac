//! The page's state as a URL fragment. Keys are added and never changed; a missing key takes its default.

mod calculator;
mod live;
mod packed;
mod read;

pub use packed::LARGEST_SOURCE;

use crate::figures::{FIGURES, Figure};
use crate::lab::focus::Focus;
use crate::lab::job::Job;
use crate::lab::player::DEFAULT_SPEED;
use sim_core::report::Pattern;

const VERSION: u32 = 1;

const THEMES: [&str; 2] = ["light", "dark"];

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub figure: &'static Figure,
    pub job: Job,
    pub pinned: Option<Job>,
    pub focus: Focus,
    pub cycle: Option<u32>,
    /// Without it, the run plays unless a cycle is named or the reader prefers reduced motion.
    pub play: Option<bool>,
    pub speed: u32,
    /// Without one, the system's.
    pub theme: Option<&'static str>,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            figure: &FIGURES[0],
            job: Job::default(),
            pinned: None,
            focus: Focus::default(),
            cycle: None,
            play: None,
            speed: DEFAULT_SPEED,
            theme: None,
        }
    }
}

impl Link {
    /// Without the `#`. The device and the example are always named, so that new defaults change no old link.
    pub fn write(&self) -> String {
        let (Self { job, focus, .. }, usual) = (self, Self::default());
        let number = |value: u32, usual: u32| (value != usual).then(|| value.to_string());
        let pattern = focus.pattern.unwrap_or_default();
        let pairs = [
            ("v", Some(VERSION.to_string())),
            ("figure", (self.figure != usual.figure).then(|| self.figure.name.into())),
            ("device", Some(job.device.id.into())),
            ("example", job.example.map(|example| example.id.into())),
            ("threads", job.threads.map(|threads| threads.to_string())),
            ("registers", job.registers.map(|registers| registers.to_string())),
            ("shared", number(job.shared, 0)),
            ("policy", (job.policy != usual.job.policy).then(|| job.policy.id().into())),
            ("latency", number(job.what_if.latency_percent, 100)),
            ("bandwidth", number(job.what_if.bandwidth_percent, 100)),
            ("sms", job.what_if.sms.map(|sms| sms.to_string())),
            ("coalesced", number(job.what_if.ideal.coalesced.into(), 0)),
            ("conflicts", number((!job.what_if.ideal.conflict_free).into(), 1)),
            ("limit", number(job.cycle_limit, usual.job.cycle_limit)),
            ("kernel", job.choices.kernel.clone()),
            ("edit", focus.editing.then(|| "1".into())),
            ("view", focus.view.map(String::from)),
            ("sm", number(focus.sm, 0)),
            ("warp", number(focus.warp, 0)),
            ("block", focus.block.map(|block| block.to_string())),
            ("thread", number(focus.thread, 0)),
            ("lane", focus.lane.map(|lane| lane.to_string())),
            ("instruction", focus.instruction.map(|instruction| instruction.to_string())),
            ("stride", focus.pattern.map(|pattern| pattern.stride.to_string())),
            ("offset", number(pattern.offset, 0)),
            ("width", number(pattern.width, Pattern::default().width)),
            ("padding", number(pattern.padding, 0)),
            ("span", number(focus.span, usual.focus.span)),
            ("whole", focus.whole.then(|| "1".into())),
            ("schedulers", focus.all_schedulers.then(|| "all".into())),
            ("against", (focus.against != usual.focus.against).then(|| focus.against.id().into())),
            ("cycle", self.cycle.map(|cycle| cycle.to_string())),
            ("play", self.play.map(|play| u32::from(play).to_string())),
            ("speed", number(self.speed, usual.speed)),
            ("theme", self.theme.map(String::from)),
            ("pinned", self.pinned.clone().map(|job| Self { job, ..Self::default() }.write())),
            ("launch", job.launch_file.as_deref().map(packed::pack)),
            ("source", job.edited_source.as_deref().map(packed::pack)),
        ];
        let present = pairs.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        let mut link = form_urlencoded::Serializer::new(String::new());
        link.extend_pairs(present);
        if cfg!(feature = "lab") {
            calculator::write(&job.calculator, &mut link);
        }
        for (key, text) in &job.choices.values {
            link.append_pair("arg", &format!("{key}={text}"));
        }
        link.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_reads_back() {
        let text = "v=1&figure=sm&device=t4&example=brighten&threads=64&registers=40&shared=1024&policy=round-robin\
                    &limit=900&kernel=k%232&edit=1&sm=3&warp=5&block=7&thread=9\
                    &lane=4&instruction=2&stride=3&offset=1&width=8&padding=1\
                    &span=64&whole=1&schedulers=all&cycle=500&play=1&speed=2&theme=dark";
        let text = format!("{text}&source={}&arg=N%3D4&arg=a.fill%3Dzero", packed::pack("// π & <b>\r\n"));
        let (link, problems) = Link::read(&text);
        assert_eq!((link.write(), problems), (text, vec![]));
        assert_eq!(link.job.source(), "// π & <b>\r\n");
    }

    #[test]
    fn only_the_occupancy_figure_goes_without_an_example() {
        assert!(Link::read("").0.job.example.is_some());
        let (link, problems) = Link::read("#figure=occupancy&device=RTX+4090&threads=2000");
        assert_eq!((link.job.example, link.job.device.id, link.job.threads), (None, "rtx4090", Some(2000)));
        assert!(problems.is_empty());
    }

    #[test]
    fn an_altered_device_and_a_pinned_job_read_back() {
        let text = "v=1&device=t4&example=strided&latency=200&bandwidth=50&sms=8&coalesced=1&conflicts=0&against=device\
                    &pinned=v%3D1%26device%3Dh200%26example%3Dsfu%26threads%3D64";
        let (link, problems) = Link::read(text);
        assert_eq!((link.write(), problems), (text.into(), vec![]));
        assert_eq!(link.pinned.unwrap().threads, Some(64));
    }

    #[test]
    fn a_bad_value_is_named_and_the_rest_is_kept() {
        let source = packed::pack(&"__global__ void k() {}".repeat(9));
        for (pair, expected) in [
            ("device=h1000", "h1000"),
            ("example=nope", "vec_add"),
            ("figure=nope", "timeline"),
            ("threads=lots", "threads=lots"),
            ("threads=5000", "from 1 to 1,024"),
            ("example=brighten&threads=250", "256"),
            ("sm=132", "from 0 to 131"),
            ("block=99999999", "from 0 to 3,906"),
            ("cycle=-1", "cycle=-1"),
            ("thraeds=64", "thraeds"),
            ("v=2", "newer"),
            ("latency=0", "from 25 to 400"),
            ("pinned=threads%3Dlots", "In its pinned run"),
            ("pinned=pinned=pinned=", "“pinned” is not"),
            ("arg=n", "arg=n"),
            (&format!("launch={}", packed::pack("{}")), "launch in it"),
            (&format!("source={}", &source[..source.len() - 4]), "cut short"),
            (&format!("source={}", packed::pack(&" ".repeat(2 << 20))), "larger than"),
        ] {
            let (link, problems) = Link::read(&format!("shared=512&{pair}"));
            assert!(problems.len() == 1 && problems[0].contains(expected), "{problems:?}");
            assert_eq!((link.job.shared, link.job.edited_source), (512, None));
        }
    }
}
