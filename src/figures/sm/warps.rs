//! The schedulers and their warps. Each state has a shape as well as a colour.

use super::layout::Layout;
use crate::draw::{Align, Ink, Painter, Point, Rect, Spot, Type};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped};
use crate::ui::sentence::quote;
use leptos::prelude::*;
use sim_core::report::{Frame, Spell, Stance, WarpTrack, WarpView};

/// An issue lasts one cycle, too short to see in playback, so it glows for this long afterwards.
const GLOW_SECONDS: f64 = 0.3;

pub fn draw(painter: &mut Painter, lab: Lab, layout: &Layout, frame: Option<&Frame>) {
    let (focus, now, linger) = (lab.focus.get(), lab.player.cycle.get(), lab.player.cycles_in(GLOW_SECONDS));
    let glow = |issue: &Spell| match now - f64::from(issue.to) {
        ..0.0 => 1.0,
        since if since < linger => 1.0 - since / linger,
        _ => 0.0,
    };
    let followed = frame.and_then(|frame| focus.followed(frame)).map(|warp| warp.number);
    let lit_block = focus.thread(frame).0;
    for scheduler in 0..layout.schedulers {
        painter.rounded(layout.row(scheduler), 5.0, Ink::Paper);
        let warps = || frame.into_iter().flat_map(|frame| frame.warps_of(scheduler));
        let latest = warps().filter_map(|warp| warp.last_issue).max_by_key(|issue| issue.from);
        let issue = latest.map(|issue| (issue.instruction, glow(issue))).filter(|issue| issue.1 > 0.0);
        draw_scheduler(painter, lab, layout, scheduler, issue, warps().next().is_some());
    }
    for number in 0..layout.schedulers * layout.slots {
        painter.disc(layout.warp(number).centre(), 1.5, Ink::Line);
        painter.spot(layout.warp(number), || Spot::term("warp-slots"));
    }
    for warp in frame.iter().flat_map(|frame| &frame.warps) {
        let (cell, number) = (layout.warp(warp.number), warp.number);
        if warp.track.block == lit_block {
            painter.faded(0.6, |painter| painter.fill(cell, Ink::BlockTint));
        }
        draw_warp(painter, warp, cell.centre(), layout.radius, now, warp.last_issue.map_or(0.0, glow));
        if Some(number) == followed {
            painter.ring(cell.centre(), layout.radius + 2.0, 1.0, 1.5, Ink::Text);
        }
        painter.spot(cell, || {
            describe_spell(lab, warp.track, warp.spell)
                .on_pick(move || lab.focus.update(|focus| focus.follow(number)))
        });
    }
}

/// `issue` is its latest instruction, and how brightly that still glows.
fn draw_scheduler(
    painter: &mut Painter,
    lab: Lab,
    layout: &Layout,
    scheduler: u32,
    issue: Option<(u32, f64)>,
    has_warps: bool,
) {
    let area = layout.scheduler(scheduler);
    let (x, y) = area.centre();
    let port = Rect::around((x, y + 6.5), area.w - 12.0, 14.0);
    painter.text(&format!("Scheduler {scheduler}"), (x, y - 7.5), Align::Centre, Type::Small, Ink::Muted);
    painter.spot(area, || Spot::term("scheduler"));
    match (issue, lab.run.setup.read().as_ref()) {
        (Some((instruction, glow)), Some(setup)) => {
            painter.faded(0.55 + 0.45 * glow, |painter| painter.rounded(port, 7.0, Ink::Issuing));
            painter.text(
                quote(setup, "", instruction).opcode,
                port.centre(),
                Align::Centre,
                Type::Code,
                Ink::Paper,
            );
        }
        _ if has_warps => {
            painter.text("idle", port.centre(), Align::Centre, Type::Strong, Ink::Idle);
            painter.spot(port, || Spot::term("idle"));
        }
        _ => painter.text("no warps", port.centre(), Align::Centre, Type::Small, Ink::Muted),
    }
}

pub fn draw_warp(painter: &mut Painter, warp: &WarpView, centre: Point, radius: f64, now: f64, glow: f64) {
    let stance = warp.spell.state.stance();
    match stance {
        Stance::Issuing | Stance::ShortWait => painter.disc(centre, radius, Ink::Well),
        Stance::Ready => painter.ring(centre, radius - 1.0, 1.0, 2.0, Ink::Ready),
        Stance::Barrier => {
            painter.rounded(Rect::around(centre, 1.8 * radius, 1.8 * radius), 2.0, Ink::Barrier)
        }
        Stance::Memory => {
            painter.disc(centre, radius, Ink::MemoryTint);
            // The ring closes as the reply comes home.
            let (from, to) =
                warp.awaited.map_or((warp.spell.from, warp.spell.to), |trip| (trip.issue.cycle, trip.done));
            let share = (now - f64::from(from)) / f64::from(to - from).max(1.0);
            painter.ring(centre, radius - 1.25, share.clamp(0.0, 1.0), 2.5, Ink::Memory);
        }
    }
    if glow > 0.0 {
        painter.faded(glow, |painter| painter.disc(centre, radius, Ink::Issuing));
    }
    if radius >= 7.0 {
        let ink = if glow > 0.6 || stance == Stance::Barrier { Ink::Paper } else { Ink::Text };
        painter.text(&warp.number.to_string(), centre, Align::Centre, Type::Small, ink);
    }
}

pub fn describe_spell(lab: Lab, track: &WarpTrack, spell: &Spell) -> Spot {
    let title = format!("Warp {}, of block {}", track.number(lab.schedulers()), grouped(track.block));
    let setup = lab.run.setup.read();
    let at = setup.as_ref().map(|setup| quote(setup, "", spell.instruction)).unwrap_or_default();
    let text = format!(
        "It is {} ({}) for {}, at {} on line {}.",
        spell.state.plain_name(),
        spell.state.nsight_name(),
        counted(spell.to - spell.from, "cycle"),
        at.opcode,
        at.line
    );
    let cause = setup.as_ref().zip(spell.awaited).map(|(setup, issue)| {
        let cause = quote(setup, "", issue.instruction);
        format!(
            " It needs the result of {} on line {}, issued at cycle {}.",
            cause.opcode,
            cause.line,
            grouped(issue.cycle)
        )
    });
    Spot::new(title, text + &cause.unwrap_or_default())
}
