//! The figures. Each is a function of a [`Lab`], the same in the lab, in a lesson and in an iframe.

pub mod access;
mod chip;
mod grid;
pub mod insight;
mod lab;
mod lanes;
mod listing;
mod memory;
mod occupancy;
mod panel;
mod sm;
pub mod source;
mod strip;
mod timeline;
pub mod views;

use crate::examples::Example;
use crate::lab::Lab;
use crate::ui::transport::transport;
use leptos::prelude::*;

#[derive(Debug)]
pub struct Figure {
    /// As in `figure=` and `data-figure`.
    pub name: &'static str,
    pub title: &'static str,
    /// Of an iframe that suits it, in CSS pixels.
    pub height: u32,
    /// Whether it plays a run, and so needs a kernel.
    pub animated: bool,
    /// The figure with the controls that it needs to stand alone.
    pub alone: fn(Lab) -> AnyView,
}

/// The first is the default.
pub static FIGURES: &[Figure] = &in_this_build([
    Figure { name: "lab", title: "the whole lab", height: 760, animated: true, alone: lab::view },
    Figure {
        name: "grid",
        title: "the grid",
        height: 480,
        animated: true,
        alone: |lab| played(lab, grid::view),
    },
    Figure {
        name: "chip",
        title: "the chip",
        height: 480,
        animated: true,
        alone: |lab| played(lab, chip::view),
    },
    Figure { name: "sm", title: "one SM", height: 460, animated: true, alone: |lab| played(lab, sm::view) },
    Figure {
        name: "timeline",
        title: "the timeline",
        height: 460,
        animated: true,
        alone: |lab| played(lab, timeline::view),
    },
    Figure {
        name: "lanes",
        title: "a warp’s lanes",
        height: 540,
        animated: true,
        alone: |lab| played(lab, lanes::view),
    },
    Figure {
        name: "memory",
        title: "the memory hierarchy",
        height: 560,
        animated: true,
        alone: |lab| played(lab, memory::view),
    },
    Figure {
        name: "coalescing",
        title: "coalescing",
        height: 480,
        animated: true,
        alone: |lab| played(lab, access::coalescing),
    },
    Figure {
        name: "banks",
        title: "the banks of shared memory",
        height: 520,
        animated: true,
        alone: |lab| played(lab, access::banks),
    },
    Figure {
        name: "listing",
        title: "source and instructions",
        height: 560,
        animated: true,
        alone: |lab| played(lab, listing::view),
    },
    Figure { name: "occupancy", title: "occupancy", height: 520, animated: false, alone: occupancy::view },
    Figure {
        name: "calculator",
        title: "the occupancy calculator",
        height: 760,
        animated: false,
        alone: occupancy::calculator::view,
    },
    Figure {
        name: "profile",
        title: "the profile",
        height: 700,
        animated: false,
        alone: |lab| insight::alone(lab, insight::profile::view),
    },
    Figure {
        name: "roofline",
        title: "the roofline",
        height: 540,
        animated: false,
        alone: |lab| insight::alone(lab, insight::roofline::view),
    },
    Figure {
        name: "sweep",
        title: "a sweep",
        height: 600,
        animated: false,
        alone: |lab| insight::alone(lab, insight::sweep::view),
    },
    Figure {
        name: "compare",
        title: "two runs compared",
        height: 620,
        animated: false,
        alone: |lab| insight::alone(lab, insight::compare::view),
    },
]);

/// A lean build knows every name and lacks most of the code. `public/embed.js` picks one that has the figure.
const fn in_this_build<const N: usize>(mut figures: [Figure; N]) -> [Figure; N] {
    let mut at = 0;
    while at < N {
        let built = match figures[at].name.as_bytes() {
            b"occupancy" => true,
            b"grid" | b"chip" | b"sm" | b"timeline" => cfg!(feature = "simulation"),
            _ => cfg!(feature = "lab"),
        };
        if !built {
            figures[at].alone = |_| ().into_any();
        }
        at += 1;
    }
    figures
}

impl Figure {
    /// What it runs where a link names no example.
    pub fn example(&self) -> Option<&'static Example> {
        match self.name {
            "coalescing" | "banks" => None,
            "lanes" => Example::find("fork"),
            "profile" => Example::find("transpose_direct"),
            "roofline" => Example::find("matmul_blocked"),
            "sweep" => Some(Example::first()),
            "compare" => Example::find("one_load"),
            _ => self.animated.then(Example::first),
        }
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        FIGURES.iter().find(|figure| figure.name == name)
    }
}

impl PartialEq for Figure {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

fn played(lab: Lab, figure: fn(Lab) -> AnyView) -> AnyView {
    (figure(lab), lab.simulates().then(|| transport(lab))).into_any()
}
