//! The theme's colours, which the style sheet defines, as a canvas can use them.

use leptos::prelude::*;
use sim_core::report::Stance;

macro_rules! inks {
    ($($ink:ident $variable:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Ink { $($ink,)* }

        const VARIABLES: &[&str] = &[$($variable,)*];
    };
}

inks! {
    Paper "paper",
    Panel "panel",
    Well "well",
    Line "line",
    Muted "muted",
    Text "text",
    Block "block",
    NextWave "next-wave",
    BlockTint "block-tint",
    Finished "finished",
    Issuing "issuing",
    Ready "ready",
    ShortWait "short-wait",
    Memory "memory",
    MemoryTint "memory-tint",
    OnMemory "on-memory",
    Barrier "barrier",
    Idle "idle",
}

impl Ink {
    pub fn variable(self) -> &'static str {
        VARIABLES[self as usize]
    }

    pub fn of_stance(stance: Stance) -> Self {
        match stance {
            Stance::Issuing => Self::Issuing,
            Stance::Ready => Self::Ready,
            Stance::ShortWait => Self::ShortWait,
            Stance::Memory => Self::Memory,
            Stance::Barrier => Self::Barrier,
        }
    }

    /// Waves take two shades in turn, so that one can be seen to give way to the next.
    pub fn of_block(block: u64, wave: u64) -> Self {
        if (block / wave).is_multiple_of(2) { Self::Block } else { Self::NextWave }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette {
    colours: Vec<String>,
    pub sans: String,
    pub mono: String,
}

impl Palette {
    /// A variable's own value is unresolved text, so each is tried on an element.
    pub fn read() -> Option<Self> {
        let body = document().body()?;
        let resolve = |property: &str, variable: &str| {
            body.style().set_property(property, &format!("var(--{variable})")).ok()?;
            let value = window().get_computed_style(&body).ok()??.get_property_value(property).ok();
            body.style().remove_property(property).ok()?;
            value
        };
        Some(Self {
            colours: VARIABLES
                .iter()
                .map(|variable| resolve("outline-color", variable))
                .collect::<Option<_>>()?,
            sans: resolve("font-family", "sans")?,
            mono: resolve("font-family", "mono")?,
        })
    }

    pub fn colour(&self, ink: Ink) -> &str {
        self.colours.get(ink as usize).map_or("", String::as_str)
    }
}
