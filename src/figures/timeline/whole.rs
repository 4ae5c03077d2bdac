//! The whole launch at once. Single warps are too fine for that, so it shows how many are in each state.

use super::{GUTTER, Scale, draw_axis};
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped, percent};
use leptos::prelude::*;
use sim_core::report::{Overview, Stance, Tally};
use std::ops::Range;

const STRETCH: u32 = 2048;

type Bin = (Range<u32>, Tally);

/// Filled in while the timeline is zoomed all the way out.
pub fn overview(lab: Lab) -> ReadSignal<Option<Overview>> {
    let (overview, set_overview) = signal(None);
    let watched = Memo::new(move |_| lab.focus.with(|focus| focus.whole.then_some(focus.sm)));
    Effect::new(move || {
        let sm = watched.get().filter(|_| lab.run.setup.read().is_some());
        set_overview.set(sm.map(|_| Overview::new(untrack(|| lab.schedulers()))));
        let Some(sm) = sm else { return };
        lab.survey(sm, 0..STRETCH, move |timeline| {
            set_overview
                .update(|overview| overview.iter_mut().for_each(|overview| overview.extend(timeline)));
            (!timeline.last).then(|| timeline.to..timeline.to.saturating_add(STRETCH))
        });
    });
    overview
}

/// The cycles with nothing to issue, and all those with warps.
pub fn idle_cycles(overview: &Overview, schedulers: Range<u32>) -> (u64, u64) {
    let total: Tally = overview.bins(schedulers).into_iter().map(|bin| bin.1).sum();
    (total.idle, total.occupied)
}

pub fn draw(painter: &mut Painter, lab: Lab, plot: Rect, overview: &Overview, schedulers: Range<u32>) {
    let expected =
        lab.run.profile.read().as_ref().map_or(0, |profile| profile.kernel_cycles).min(u32::MAX.into());
    let end = if overview.last { overview.to } else { overview.to.max(expected as u32) }.max(1);
    let scale = Scale { plot, window: 0.0..end.into() };
    draw_axis(painter, &scale, end);
    let (bins, count) = (overview.bins(schedulers.clone()), schedulers.len() as f64);
    let (chart, strip) = plot.split_down(plot.h - 18.0, 4.0);
    let warps = |(cycles, tally): &Bin, stances: usize| {
        tally.stances[..stances].iter().sum::<u64>() as f64 / cycles.len() as f64
    };
    let most = bins.iter().map(|bin| warps(bin, Stance::ALL.len()).ceil()).fold(1.0, f64::max);
    let area = |painter: &mut Painter, band: Rect, ink, share: &dyn Fn(&Bin) -> f64| {
        let top = bins.iter().flat_map(|bin| {
            [bin.0.start, bin.0.end].map(|cycle| (scale.x(cycle.into()), band.bottom() - band.h * share(bin)))
        });
        painter.polygon(top.chain([overview.to, 0].map(|cycle| (scale.x(cycle.into()), band.bottom()))), ink);
    };
    for (index, stance) in Stance::ALL.into_iter().enumerate().rev() {
        if bins.iter().any(|bin| bin.1.stances[index] > 0) {
            area(painter, chart, Ink::of_stance(stance), &|bin| warps(bin, index + 1) / most);
        }
    }
    painter.fill(strip, Ink::Panel);
    area(painter, strip, Ink::Idle, &|(cycles, tally)| tally.idle as f64 / cycles.len() as f64 / count);
    let label = |painter: &mut Painter, text: &str, y, font, ink| {
        painter.text(text, (GUTTER - 12.0, y), Align::Right, font, ink)
    };
    label(painter, &counted(most as u32, "warp"), chart.y + 5.0, Type::Small, Ink::Muted);
    label(painter, "0", chart.bottom() - 5.0, Type::Small, Ink::Muted);
    label(painter, "idle", strip.centre().1, Type::Strong, Ink::Idle);
    painter.fill_moving(Rect { x: scale.x(lab.player.cycle.get()) - 0.75, w: 1.5, ..plot }, Ink::Text);
    let Some(cycle) = painter.pointer.map(|(x, _)| scale.cycle(x)) else { return };
    if let Some(bin @ (cycles, tally)) = bins.iter().find(|bin| bin.0.contains(&cycle)) {
        let idle = percent((100.0 * tally.idle as f64 / tally.occupied.max(1) as f64).round());
        let text = format!(
            "Warps on average: {}. Cycles with nothing to issue: {idle}.",
            warps(bin, Stance::ALL.len()).round() as u32
        );
        let title = format!("Cycles {} to {}", grouped(cycles.start), grouped(cycles.end));
        painter.spot(plot, || Spot::new(title, text).on_pick(move || lab.step_to(cycle)));
    }
}
