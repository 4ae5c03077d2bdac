//! A row for each variable, with its value in each lane as a bar and, where it fits, a number.

use super::Course;
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type};
use crate::figures::strip::{self, Strip, has};
use crate::lab::Lab;
use crate::ui::format::shortened;
use sim_core::isa::{LaneMask, Local};
use sim_core::launch::text::format_scalar;
use sim_core::number::to_f64;
use sim_core::report::{LaneValues, lanes_in};

const ROW: f64 = 24.0;
const HEADING: f64 = 22.0;
const CHARACTER: f64 = 5.7;

pub struct Variable<'a> {
    local: &'a Local,
    values: LaneValues,
    /// The lanes in which the warp's latest instruction set it.
    fresh: LaneMask,
}

pub fn height(variables: usize) -> f64 {
    if variables == 0 { 0.0 } else { HEADING + ROW * variables as f64 }
}

/// In the source's order. Where they do not all fit in `room`, those that changed longest ago are left out.
pub fn shown<'a>(course: &'a Course, room: f64) -> Vec<Variable<'a>> {
    let (setup, latest) = (course.setup, course.latest());
    let mut variables: Vec<_> = (0..)
        .zip(setup.locals.iter().zip(course.track.values(course.cycle, setup.locals.len())))
        .filter(|(index, _)| setup.listing.iter().any(|listed| listed.local == Some(*index)))
        .map(|(_, (local, values))| {
            let fresh = if Some(values.latest.0) == latest { values.latest.1 } else { 0 };
            Variable { local, values, fresh }
        })
        .collect();
    while height(variables.len()) > room
        && let Some(stalest) = (0..variables.len()).rev().min_by_key(|&at| variables[at].values.latest.0)
    {
        variables.remove(stalest);
    }
    variables
}

/// As many figures as fit in `characters`, or nothing where even the whole part does not.
fn fitted(text: &str, characters: usize) -> Option<&str> {
    let whole = text.find('.').filter(|_| !text.contains('e')).unwrap_or(text.len());
    (whole <= characters).then(|| text[..characters.min(text.len())].trim_end_matches('.'))
}

pub fn draw(
    painter: &mut Painter,
    lab: Lab,
    variables: &[Variable],
    strip: Strip,
    area: Rect,
    lit: LaneMask,
) {
    for (index, variable) in variables.iter().enumerate() {
        let row = Rect { y: area.y + HEADING + ROW * index as f64, h: ROW - 2.0, ..area };
        if index == 0 {
            let heading = Rect::new(0.0, row.y - 18.0, row.x - 10.0, 16.0);
            painter.text(
                "Variables",
                (heading.right(), heading.centre().1),
                Align::Right,
                Type::Label,
                Ink::Muted,
            );
            painter.spot(heading, || Spot::term("variables"));
        }
        draw_variable(painter, lab, variable, strip, row, lit);
    }
}

fn draw_variable(
    painter: &mut Painter,
    lab: Lab,
    variable: &Variable,
    strip: Strip,
    row: Rect,
    lit: LaneMask,
) {
    let Variable { local: Local { name, element }, values, fresh } = variable;
    let known = values.known[0] & if element.bytes() == 8 { values.known[1] } else { LaneMask::MAX };
    let (text, number) = (
        |lane: usize| format_scalar(values.bits[lane], *element),
        |lane: usize| to_f64(values.bits[lane], *element),
    );
    let finite = || lanes_in(known).map(number).filter(|number| number.is_finite());
    let (least, most) = (finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max));
    let label = lanes_in(lit & known).next().map_or(name.clone(), |lane| format!("{name} = {}", text(lane)));
    let label = shortened(&label, ((row.x - 12.0) / 6.65) as usize - 1);
    painter.text(&label, (row.x - 10.0, row.centre().1), Align::Right, Type::Code, Ink::Text);
    painter.fill(Rect { y: row.bottom(), h: 1.0, ..row }, Ink::Well);
    let texts: Vec<String> = lanes_in(known).map(text).collect();
    let characters = ((strip.cell(0).w + 2.0) / CHARACTER) as usize;
    let all_fit = strip.has_room() && texts.iter().all(|text| fitted(text, characters).is_some());
    let is_uniform = known == LaneMask::MAX && least == most && !all_fit;
    for (lane, text) in lanes_in(known).zip(&texts) {
        let cell = Rect { y: row.y, h: row.h, ..strip.cell(lane) };
        let share =
            if most > least { ((number(lane) - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 };
        let bar = cell.split_down((cell.h - 3.0) * (1.0 - share), 0.0).1;
        painter
            .faded(0.6, |painter| painter.fill(bar, if has(*fresh, lane) { Ink::Ready } else { Ink::Line }));
        if let Some(text) = fitted(text, characters).filter(|_| all_fit) {
            painter.text(text, cell.centre(), Align::Centre, Type::Small, Ink::Text);
        }
        painter.spot(cell, || strip::spot(lab, lane, format!("{name} = {text}")));
    }
    if is_uniform {
        painter.text(
            &format!("{} in every lane", texts[0]),
            row.centre(),
            Align::Centre,
            Type::Small,
            Ink::Text,
        );
    } else if !all_fit && strip.has_room() {
        // Long numbers take a few columns each.
        let every = texts
            .iter()
            .map(|text| text.len().min(9) + 2)
            .max()
            .unwrap_or(1)
            .div_ceil(characters)
            .next_power_of_two();
        for (lane, text) in lanes_in(known).zip(&texts).filter(|(lane, _)| lane % every == 0) {
            let at = (strip.cell(lane).x + 1.0, row.centre().1);
            painter.text(
                fitted(text, every * characters - 2).unwrap_or("…"),
                at,
                Align::Left,
                Type::Small,
                Ink::Text,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::fitted;

    #[test]
    fn a_number_loses_decimals_and_never_its_size() {
        let texts = ["3.14159", "314.159", "31415", "1.5e20", "-7"].map(|text| fitted(text, 4));
        assert_eq!(texts, [Some("3.14"), Some("314"), None, None, Some("-7")]);
    }
}
