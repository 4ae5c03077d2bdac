//! Each lane is a strand that runs down the picture: thick where it runs, thin where it waits.

use super::Course;
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type};
use crate::figures::strip::{Strip, has};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped, shortened};
use leptos::prelude::*;
use sim_core::report::{Stint, lanes_in};

const ROW_HEIGHTS: (f64, f64) = (19.0, 44.0);
const CHARACTER: f64 = 6.65;

pub fn draw(painter: &mut Painter, lab: Lab, course: &Course, strip: Strip, area: Rect) {
    let rows = ((area.h / ROW_HEIGHTS.0) as usize).clamp(1, course.stints.len());
    let height = (area.h / rows as f64).min(ROW_HEIGHTS.1);
    let first = course.current.saturating_sub(rows * 2 / 3).min(course.stints.len() - rows);
    for (index, stint) in course.stints.iter().enumerate().skip(first).take(rows) {
        let row = Rect::new(0.0, area.y + height * (index - first) as f64, area.right(), height);
        let is_current = index == course.current && course.is_resident;
        if is_current {
            painter.faded(0.6, |painter| painter.rounded(row, 4.0, Ink::BlockTint));
        }
        let opacity = if index > course.current || !course.is_resident && course.latest().is_none() {
            0.25
        } else if is_current {
            1.0
        } else {
            0.7
        };
        painter.faded(opacity, |painter| draw_strands(painter, course, stint, strip, row));
        let line = if is_current { course.line_now() } else { main_line(course, stint) };
        draw_label(painter, lab, line, Rect { w: area.x - 10.0, ..row }, is_current);
        painter.spot(row, || describe(lab, course, stint));
    }
}

fn main_line(course: &Course, stint: &Stint) -> u32 {
    let mut lines: Vec<u32> = stint.issues.iter().map(|issue| course.line(issue.1)).collect();
    lines.sort_unstable();
    lines.chunk_by(u32::eq).max_by_key(|same| same.len()).map_or(0, |same| same[0])
}

fn draw_strands(painter: &mut Painter, course: &Course, stint: &Stint, strip: Strip, row: Rect) {
    for lane in lanes_in(course.present & !stint.returned) {
        let cell = strip.cell(lane);
        let strand =
            |width: f64, gap: f64| Rect::around((cell.centre().0, row.centre().1), width, row.h - gap);
        let thick = strand((cell.w * 0.55).clamp(5.0, 12.0), 3.0);
        if has(stint.lanes, lane) {
            painter.rounded(thick, thick.w / 2.0, Ink::Issuing);
        } else if has(stint.path, lane) {
            painter.outline(thick, thick.w / 2.0, 1.0, Ink::Issuing);
        } else {
            painter.fill(strand(1.0, 0.0), Ink::ShortWait);
        }
    }
}

fn draw_label(painter: &mut Painter, lab: Lab, line: u32, area: Rect, is_current: bool) {
    let (y, ink) = (area.centre().1, if is_current { Ink::Text } else { Ink::Muted });
    if area.w < 120.0 {
        return painter.text(&format!("line {line}"), (area.right(), y), Align::Right, Type::Label, ink);
    }
    let job = lab.job.read();
    let source = job.source().lines().nth((line as usize).wrapping_sub(1)).unwrap_or("").trim();
    painter.text(&line.to_string(), (22.0, y), Align::Right, Type::Small, Ink::Muted);
    painter.text(
        &shortened(source, ((area.w - 34.0) / CHARACTER) as usize),
        (30.0, y),
        Align::Left,
        Type::Code,
        ink,
    );
}

fn describe(lab: Lab, course: &Course, stint: &Stint) -> Spot {
    let lines = || stint.issues.iter().map(|issue| course.line(issue.1));
    let place = match (lines().min().unwrap_or(0), lines().max().unwrap_or(0)) {
        (first, last) if first == last => format!("Line {first}"),
        (first, last) => format!("Lines {first} to {last}"),
    };
    let ((from, instruction), to) = (stint.issues[0], stint.issues[stint.issues.len() - 1].0);
    let text = format!(
        "{} for {} (mask {:08x}), in cycles {} to {}.",
        counted(stint.issues.len() as u32, "instruction"),
        counted(stint.lanes.count_ones(), "lane"),
        stint.lanes,
        grouped(from),
        grouped(to)
    );
    Spot::new(place, text).on_pick(move || {
        lab.focus.update(|focus| focus.instruction = Some(instruction));
        lab.step_to(from);
    })
}
