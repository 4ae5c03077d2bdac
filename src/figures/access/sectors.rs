//! Lanes wired to their bytes in memory, and under them the whole sectors that have to be moved.

use super::Shown;
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type};
use crate::figures::strip::{self, Strip, caption, has};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped, percent};
use sim_core::isa::LaneMask;
use sim_core::report::{LINE_BYTES, LineUse, SECTOR_BYTES, SectorMap};
use std::ops::Range;

const SECTORS: u32 = LINE_BYTES / SECTOR_BYTES;
/// Memory is drawn to scale between these many lines. Beyond, what lies between the touched lines is left out.
const FEWEST_LINES: u32 = 4;
const MOST_LINES: u32 = 33;
/// The moved sectors keep one scale up to this many, so that their row grows with the cost.
const SECTORS_ACROSS: u32 = 32;
const ROW: f64 = 30.0;

pub fn tell(shown: &Shown) -> String {
    let map = SectorMap::of(&shown.access);
    let used = percent((100.0 * f64::from(map.useful_bytes) / f64::from(map.moved_bytes())).round());
    let verdict = match map.fewest_sectors() {
        fewest if fewest < map.sectors => format!("Side by side, they would fit in {fewest}."),
        _ => "No layout could take fewer.".into(),
    };
    format!(
        "The lanes need {}, and memory moves {} in {}: {used} is used. {verdict}",
        counted(map.useful_bytes, "byte"),
        grouped(map.moved_bytes()),
        counted(map.sectors, "sector"),
    )
}

pub fn draw(painter: &mut Painter, lab: Lab, shown: &Shown) {
    let map = SectorMap::of(&shown.access);
    let area = painter.area.inset(1.0, 0.0);
    let strip = Strip(Rect { y: 26.0, h: Strip::HEIGHT, ..area });
    let wires = (area.h - strip.0.bottom() - 2.0 * ROW - 66.0).clamp(20.0, 190.0);
    let memory = Rect { y: strip.0.bottom() + wires, h: ROW, ..area };
    let moved = Rect { y: memory.bottom() + 58.0, ..memory };
    let lit = strip.lit(painter, lab);
    caption(painter, "Lanes of the warp", strip.0);
    draw_memory(painter, lab, &map, strip, memory, lit);
    caption(
        painter,
        &format!("What is moved: {} of {SECTOR_BYTES} bytes", counted(map.sectors, "whole sector")),
        moved,
    );
    draw_moved(painter, lab, &map, moved, lit);
    let describe = |lane| {
        let place = map
            .lines
            .iter()
            .find_map(|line| Some(place(line, &line.lanes.iter().find(|it| it.0 == lane)?.1)));
        place.unwrap_or("It takes no part in this access.".into())
    };
    strip.draw(painter, lab, [shown.access.lanes, lit], &describe);
}

fn place(line: &LineUse, bytes: &Range<u32>) -> String {
    let (first, sector) = (bytes.start, bytes.start / SECTOR_BYTES);
    format!(
        "It asks for {} from byte {first} of line {}, in sector {sector}.",
        counted(bytes.len() as u32, "byte"),
        grouped(line.number)
    )
}

fn draw_memory(painter: &mut Painter, lab: Lab, map: &SectorMap, strip: Strip, row: Rect, lit: LaneMask) {
    let reach = map.lines.last().map_or(0, |line| line.number + 1);
    let to_scale = reach <= MOST_LINES;
    let count = if to_scale { reach.max(FEWEST_LINES) } else { map.lines.len() as u32 };
    let gap =
        (row.w / f64::from(count) * if to_scale { 0.1 } else { 0.3 }).min(if to_scale { 8.0 } else { 24.0 });
    let row = Rect { w: row.w * f64::from(count) / f64::from(count.max(FEWEST_LINES)), ..row };
    for slot in 0..count {
        let line = if to_scale {
            map.lines.iter().find(|line| line.number == slot)
        } else {
            map.lines.get(slot as usize)
        };
        let cell = row.cell(slot, [count, 1], gap);
        let sector_cell = |sector| cell.cell(sector, [SECTORS, 1], (cell.w / 60.0).min(2.0));
        (0..SECTORS).for_each(|sector| draw_sector(painter, lab, sector_cell(sector), line, sector, lit));
        for (lane, bytes) in line.iter().flat_map(|line| &line.lanes) {
            let x = bytes_cell(sector_cell(bytes.start / SECTOR_BYTES), bytes).centre().0;
            strip.wire(painter, *lane, (x, row.y), Ink::Memory, has(lit, *lane));
        }
        let follows = |before: &LineUse| line.is_some_and(|line| line.number == before.number + 1);
        if !to_scale && slot > 0 && gap >= 3.0 && !follows(&map.lines[slot as usize - 1]) {
            painter.text("⋮", (cell.x - gap / 2.0, row.centre().1), Align::Centre, Type::Small, Ink::Muted);
        }
    }
    let lines = counted(map.lines.len() as u32, "line");
    let spacing = match to_scale {
        true => String::new(),
        false => format!(", spread over {}", grouped(reach)),
    };
    let text = format!("Memory: they touch {lines} of {LINE_BYTES} bytes{spacing}");
    caption(painter, &text, Rect { y: row.bottom() + 22.0, ..row });
}

fn draw_moved(painter: &mut Painter, lab: Lab, map: &SectorMap, row: Rect, lit: LaneMask) {
    let (count, mut slots) = (map.sectors.max(SECTORS_ACROSS), 0..);
    for line in &map.lines {
        for (sector, slot) in (0..SECTORS).filter(|sector| line.sectors >> sector & 1 == 1).zip(&mut slots) {
            let cell = row.cell(slot, [count, 1], (row.w / f64::from(count) / 8.0).min(3.0));
            draw_sector(painter, lab, cell, Some(line), sector, lit);
        }
    }
}

fn bytes_cell(sector: Rect, bytes: &Range<u32>) -> Rect {
    let byte = sector.w / f64::from(SECTOR_BYTES);
    Rect {
        x: sector.x + byte * f64::from(bytes.start % SECTOR_BYTES),
        w: byte * bytes.len() as f64,
        ..sector
    }
}

fn draw_sector(
    painter: &mut Painter,
    lab: Lab,
    cell: Rect,
    line: Option<&LineUse>,
    sector: u32,
    lit: LaneMask,
) {
    painter.spot(cell, || Spot::term("sector"));
    let Some(line) = line.filter(|line| line.sectors >> sector & 1 == 1) else {
        return painter.fill(cell, Ink::Well);
    };
    painter.fill(cell, Ink::MemoryTint);
    if cell.w > 8.0 {
        painter.faded(0.6, |painter| painter.outline(cell, 0.0, 1.0, Ink::Memory));
    }
    let here = || line.lanes.iter().filter(|(_, bytes)| bytes.start / SECTOR_BYTES == sector);
    for (lane, bytes) in here().chain(here().filter(|(lane, _)| has(lit, *lane))) {
        let used = bytes_cell(cell, bytes);
        let ink = if has(lit, *lane) { Ink::Text } else { Ink::Memory };
        painter.fill(Rect { w: if used.w > 5.0 { used.w - 1.0 } else { used.w }, ..used }, ink);
        painter.spot(used, || strip::spot(lab, *lane, place(line, bytes)));
    }
}
