//! The whole GPU: blocks fly from the GigaThread engine to SMs, fill them and retire.

use super::panel::{Panel, status};
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type, canvas, ease, mix};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped, percent};
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::device::Device;
use sim_core::report::{BlockVisit, Frame};

const GAP: f64 = 5.0;
const BAND: f64 = 22.0;
/// The meters average over this many cycles, to hold steady.
const TRAFFIC_CYCLES: u32 = 384;
const FADE_SECONDS: f64 = 0.3;

struct Layout {
    die: Rect,
    engine: Rect,
    /// On either side of the engine.
    l2: [Rect; 2],
    dram: Rect,
    gpcs: Vec<Rect>,
    /// By number.
    sms: Vec<Rect>,
    fused: Vec<Rect>,
}

pub fn view(lab: Lab) -> AnyView {
    let describe = move || {
        let (device, sm) = (lab.device.get(), lab.focus.get().sm);
        let progress = lab.with_told_frame(|frame| progress(lab, frame));
        format!(
            "The {} SMs of the {}: {progress}. SM {sm} is watched; arrow keys pick another.",
            device.sms(),
            device.name
        )
    };
    let step = move |(across, down): (i32, i32)| {
        let sms = lab.device.get().sms() as i32;
        lab.focus.update(|focus| focus.watch((focus.sm as i32 + across + down).rem_euclid(sms) as u32));
    };
    let device = move || {
        let device = lab.device.get();
        format!(
            "{} SMs · {}",
            device.sms(),
            device.standing.description().trim_start_matches("from published figures, ")
        )
    };
    let now = Memo::new(move |_| lab.with_frame(|frame| progress(lab, frame)));
    Panel {
        name: "chip",
        lab,
        title: term("chip", "Chip"),
        status: (status(device), view! { <p class="now">{now}</p> }).into_any(),
        body: canvas(describe, move |painter| draw(painter, lab), step),
    }
    .view()
}

fn progress(lab: Lab, frame: Option<&Frame>) -> String {
    let (Some(frame), Some(shape)) = (frame, lab.shape.get()) else { return String::new() };
    let (wave, waves) = (frame.blocks_dispatched.div_ceil(lab.wave()), shape.blocks().div_ceil(lab.wave()));
    let running = counted(frame.running.len() as u64, "block");
    match frame.blocks_dispatched == shape.blocks() {
        _ if frame.ended => "finished".into(),
        true if waves > 1 => format!("the tail: {running} running"),
        _ if waves == 1 => format!("{running} running"),
        _ => format!("wave {} of {}: {running} running", grouped(wave), grouped(waves)),
    }
}

impl Layout {
    fn new(device: &Device, area: Rect) -> Self {
        let plan = device.floor_plan();
        let narrow = area.w < 1.5 * area.h;
        let (die, dram) = if narrow {
            area.split_down(area.h - BAND - GAP, GAP)
        } else {
            area.split_across(area.w - 46.0, GAP)
        };
        let inner = die.inset(GAP, GAP);
        let half = (inner.h - BAND) / 2.0 - GAP;
        let (top, rest) = inner.split_down(half, GAP);
        let (band, bottom) = rest.split_down(BAND, GAP);
        let engine = Rect::around(band.centre(), 120.0, BAND);
        let (left, rest) = band.split_across(engine.x - band.x - GAP, GAP);
        let l2 = [left, rest.split_across(engine.w, GAP).1];
        let sms = vec![Rect::default(); device.sms() as usize];
        let mut layout = Self { die, engine, l2, dram, gpcs: Vec::new(), sms, fused: Vec::new() };
        let per_half = plan.len().div_ceil(2) as u32;
        let rows = if narrow && per_half > 2 { 2 } else { 1 };
        for (index, gpc) in (0..).zip(&plan) {
            let side = if index < per_half { top } else { bottom };
            let rect = side.cell(index % per_half, [per_half.div_ceil(rows), rows], GAP);
            layout.gpcs.push(rect);
            let label = if rect.h >= 60.0 { 13.0 } else { 0.0 };
            let tpcs = rect.inset(3.0, 3.0).split_down(label, 0.0).1;
            for (column, tpc) in (0..).zip(&gpc.tpcs) {
                let (cell, count) =
                    (tpcs.cell(column, [gpc.tpcs.len() as u32, 1], 2.5), tpc.sms.len() as u32);
                let (split, gap) = if cell.w > 1.5 * cell.h { ([count, 1], 8.0) } else { ([1, count], 2.5) };
                for (place, sm) in (0..).zip(&tpc.sms) {
                    match sm {
                        Some(sm) => layout.sms[*sm as usize] = cell.cell(place, split, gap),
                        None => layout.fused.push(cell.cell(place, split, gap)),
                    }
                }
            }
        }
        layout
    }
}

/// An SM fills from the bottom, and is full when no more blocks fit.
fn slot_in(sm: Rect, slot: u32, slots: u32) -> Rect {
    let columns = (1..=slots).find(|&columns| sm.h / f64::from(slots.div_ceil(columns)) >= 3.0).unwrap_or(1);
    let rows = slots.div_ceil(columns);
    let (row, column) = (slot % slots / columns, slot % columns);
    sm.cell((rows - 1 - row) * columns + column, [columns, rows], 1.0)
}

fn draw(painter: &mut Painter, lab: Lab) {
    let (device, focus) = (lab.device.get(), lab.focus.get());
    let layout = Layout::new(device, painter.area);
    draw_die(painter, &layout);
    lab.with_frame(|frame| {
        let now = frame.map_or(0, |frame| frame.cycle);
        let recent = now.saturating_sub(TRAFFIC_CYCLES)..now;
        let [l2, dram] = lab.run.timeline.read().as_ref().map_or([0.0; 2], |held| held.traffic(recent));
        layout.l2.into_iter().for_each(|half| draw_memory(painter, half, "L2", "l2", l2));
        draw_memory(painter, layout.dram, "DRAM", "dram", dram);
        for (sm, rect) in (0..).zip(&layout.sms) {
            painter.spot(rect.inset(-1.0, -1.0), || sm_spot(lab, frame, sm));
        }
        if let Some(frame) = frame {
            draw_blocks(painter, lab, &layout, frame);
        }
    });
    // Last, so that blocks come out from under it.
    painter.rounded(layout.engine, 4.0, Ink::NextWave);
    painter.text("GigaThread engine", layout.engine.centre(), Align::Centre, Type::Strong, Ink::Paper);
    painter.spot(layout.engine, || Spot::term("gigathread"));
    if let Some(watched) = layout.sms.get(focus.sm as usize) {
        painter.outline(painter.sharp(*watched).inset(-2.5, -2.5), 2.5, 1.5, Ink::Text);
    }
}

fn draw_die(painter: &mut Painter, layout: &Layout) {
    painter.rounded(layout.die, 7.0, Ink::Well);
    for (index, &gpc) in layout.gpcs.iter().enumerate() {
        painter.rounded(gpc, 4.0, Ink::Paper);
        painter.spot(gpc, || Spot::term("gpc"));
        if gpc.h >= 60.0 {
            painter.text(
                &format!("GPC {index}"),
                (gpc.x + 4.0, gpc.y + 7.5),
                Align::Left,
                Type::Small,
                Ink::Muted,
            );
        }
    }
    layout.sms.iter().for_each(|&sm| painter.fill(sm, Ink::Well));
    for &fused in &layout.fused {
        painter.cross(fused, Ink::Muted);
        painter.spot(fused, || Spot::term("fused"));
    }
}

/// Fills up with the share of its bandwidth that is in use.
fn draw_memory(painter: &mut Painter, rect: Rect, name: &str, term: &str, share: f32) {
    let (share, (x, y)) = (f64::from(share).min(1.0), rect.centre());
    let used = if rect.w > rect.h {
        rect.split_across(rect.w * share, 0.0).0
    } else {
        rect.split_down(rect.h * (1.0 - share), 0.0).1
    };
    painter.rounded(rect, 4.0, Ink::Panel);
    if share > 0.005 {
        painter.rounded(used, 4.0, Ink::MemoryTint);
    }
    painter.outline(rect, 4.0, 1.0, Ink::Line);
    let busy = percent((100.0 * share).round());
    if rect.w > rect.h {
        painter.text(name, (rect.x + 8.0, y), Align::Left, Type::Strong, Ink::Text);
        painter.text(&format!("{busy} busy"), (rect.right() - 8.0, y), Align::Right, Type::Label, Ink::Muted);
    } else {
        painter.text(name, (x, y - 13.0), Align::Centre, Type::Strong, Ink::Text);
        painter.text(&busy, (x, y + 2.0), Align::Centre, Type::Label, Ink::Muted);
        painter.text("busy", (x, y + 14.0), Align::Centre, Type::Label, Ink::Muted);
    }
    painter.spot(rect, || Spot::term(term));
}

fn draw_blocks(painter: &mut Painter, lab: Lab, layout: &Layout, frame: &Frame) {
    let (now, wave, fade) = (lab.player.cycle.get(), lab.wave(), lab.player.cycles_in(FADE_SECONDS));
    let slots = lab.occupancy.read().as_ref().map_or(1, |found| found.blocks_per_sm.max(1));
    let lit = lab.focus.get().thread(Some(frame)).0;
    let home = |painter: &Painter, visit: &BlockVisit| {
        slot_in(painter.sharp(layout.sms[visit.sm as usize]), visit.slot, slots)
    };
    let ink =
        |visit: &BlockVisit| if visit.block == lit { Ink::Text } else { Ink::of_block(visit.block, wave) };
    let landed = || frame.running.iter().filter(|visit| visit.started <= frame.cycle);
    let mut in_use = vec![false; layout.sms.len()];
    landed().for_each(|visit| in_use[visit.sm as usize] = true);
    layout
        .sms
        .iter()
        .zip(in_use)
        .filter(|(_, used)| *used)
        .for_each(|(&sm, _)| painter.fill(sm, Ink::BlockTint));
    for visit in landed() {
        let rect = home(painter, visit);
        match visit.retired.map(|end| f64::from(end) - now).filter(|&left| left < fade) {
            Some(left) => painter.faded(left / fade, |painter| painter.fill(rect, ink(visit))),
            None => painter.fill(rect, ink(visit)),
        }
        if rect.w >= 34.0 && rect.h >= 12.0 {
            let label = if rect.w >= 80.0 { "block " } else { "" }.to_owned() + &grouped(visit.block);
            painter.text(&label, rect.centre(), Align::Centre, Type::Small, Ink::Paper);
        }
    }

    for visit in frame.running.iter().filter(|visit| visit.started > frame.cycle) {
        let share = (now - f64::from(visit.dispatched)) / f64::from(visit.started - visit.dispatched);
        let home = home(painter, visit);
        let door = mix(layout.engine.centre().0, home.centre().0, 0.8 * layout.engine.w / layout.die.w);
        let start = Rect::around((door, layout.engine.centre().1), 4.0, 4.0);
        // Out of the engine first, then across to the SM.
        let (across, down) = (start.towards(home, ease(share)), start.towards(home, share * (2.0 - share)));
        let flying = Rect::around((across.centre().0, down.centre().1), across.w, across.h);
        painter.fill_moving(flying.inset(-0.75, -0.75), Ink::Paper);
        painter.fill_moving(flying, ink(visit));
    }
}

fn sm_spot(lab: Lab, frame: Option<&Frame>, sm: u32) -> Spot {
    let here = |frame: &Frame| {
        frame.running.iter().filter(|visit| visit.sm == sm && visit.started <= frame.cycle).count()
    };
    let text =
        format!("Holds {}. Pick it to watch its warps.", counted(frame.map_or(0, here) as u64, "block"));
    Spot::new(format!("SM {sm}"), text).on_pick(move || lab.focus.update(|focus| focus.watch(sm)))
}
