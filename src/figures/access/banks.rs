//! Lanes wired to their banks, and under the banks a row for each pass.

use super::Shown;
use crate::draw::{Align, Ink, Painter, Rect, Spot, Type};
use crate::figures::strip::{self, Strip, caption, has};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped};
use sim_core::report::{BANKS, BankMap, Serving, lanes_in};

const GUTTER: f64 = 46.0;
const TALLEST_PASS: f64 = 24.0;

fn passes(count: u32) -> String {
    format!("{count} {}", if count == 1 { "pass" } else { "passes" })
}

pub fn tell(shown: &Shown) -> String {
    let map = BankMap::of(&shown.access, shown.banking);
    let shares = map.servings.iter().any(|serving| serving.lanes.count_ones() > 1);
    match (passes(map.passes), map.fewest_passes) {
        (taken, fewest) if fewest < map.passes => format!(
            "A bank conflict: lanes queue for the same bank, so it takes {taken} where {fewest} would do."
        ),
        (taken, 1) if shares => {
            format!("No conflict: lanes that want the same word share it, so it takes {taken}.")
        }
        (taken, 1) => format!("No conflict: each lane has a bank to itself, so it takes {taken}."),
        (taken, _) => {
            format!("No conflict: it takes {taken} only because each lane’s value spans several banks.")
        }
    }
}

fn describe(serving: &Serving) -> String {
    let company = match serving.lanes.count_ones() - 1 {
        0 => String::new(),
        others => format!(", with {}", counted(others, "other lane")),
    };
    let (word, bank, pass) = (grouped(serving.word), serving.banks.start, serving.pass + 1);
    format!("It wants word {word}, which is in bank {bank}. It is served in pass {pass}{company}.")
}

pub fn draw(painter: &mut Painter, lab: Lab, shown: &Shown) {
    let map = BankMap::of(&shown.access, shown.banking);
    let area = painter.area.split_across(GUTTER, 0.0).1;
    let strip = Strip(Rect { y: 12.0, h: Strip::HEIGHT, ..area });
    let banks = Strip(Rect { y: strip.0.bottom() + (area.h / 4.0).min(110.0), ..strip.0 });
    let below = area.split_down(banks.0.bottom(), 4.0).1;
    let height = (below.h / f64::from(map.passes)).min(TALLEST_PASS);
    let row = |pass: u32| Rect { y: below.y + height * f64::from(pass), h: height, ..below };
    let pointed =
        (0..map.passes).find(|&pass| painter.pointer.is_some_and(|(_, y)| row(pass).contains((below.x, y))));
    let of_pass =
        |pass| map.servings.iter().filter(|it| it.pass == pass).fold(0, |lanes, it| lanes | it.lanes);
    let lit = pointed.map_or_else(|| strip.lit(painter, lab), of_pass);
    let label = |painter: &mut Painter, text: &str, beside: Rect| {
        caption(painter, text, Rect { x: 0.0, y: beside.centre().1 + 10.0, ..beside })
    };
    label(painter, "Lanes", strip.0);
    label(painter, "Banks", banks.0);
    for bank in 0..BANKS as usize {
        let cell = banks.cell(bank);
        painter.rounded(Rect { h: row(map.passes).y + 3.0 - cell.y, ..cell }, 3.0, Ink::Panel);
        if banks.has_room() || bank % 4 == 0 {
            painter.text(&bank.to_string(), cell.centre(), Align::Centre, Type::Small, Ink::Muted);
        }
        painter.spot(cell, || Spot::term("banks"));
    }
    for pass in (0..map.passes).rev().step_by((13.0 / height).ceil().max(1.0) as usize) {
        label(painter, &format!("Pass {}", pass + 1), row(pass));
    }
    // A wide access has passes that no layout could save. Those beyond them are the conflict.
    for serving in &map.servings {
        let ink = if serving.pass < map.fewest_passes { Ink::Memory } else { Ink::Idle };
        let [first, last] =
            [serving.banks.start, serving.banks.end - 1].map(|bank| banks.cell(bank as usize));
        let cell = Rect { x: first.x, w: last.right() - first.x, ..row(serving.pass) };
        for lane in lanes_in(serving.lanes) {
            strip.wire(painter, lane, (cell.centre().0, banks.0.y), ink, has(lit, lane));
        }
        draw_serving(painter, cell, serving, if serving.lanes & lit != 0 { Ink::Text } else { ink });
        painter.spot(cell, || strip::spot(lab, serving.lanes.trailing_zeros() as usize, describe(serving)));
    }
    let of_lane = |lane| {
        let serving = map.servings.iter().find(|serving| has(serving.lanes, lane));
        serving.map_or("It takes no part in this access.".into(), describe)
    };
    strip.draw(painter, lab, [shown.access.lanes, lit], &of_lane);
}

/// It carries its lane's number, or how many lanes share it.
fn draw_serving(painter: &mut Painter, cell: Rect, serving: &Serving, ink: Ink) {
    painter.rounded(cell.inset(if cell.w > 14.0 { 1.0 } else { 0.0 }, (cell.h / 10.0).min(1.5)), 2.5, ink);
    if cell.h >= 12.0 && cell.w >= 14.0 {
        let text = match serving.lanes.count_ones() {
            1 => serving.lanes.trailing_zeros().to_string(),
            many => format!("×{many}"),
        };
        painter.text(
            &text,
            cell.centre(),
            Align::Centre,
            Type::Strong,
            if ink == Ink::Memory { Ink::OnMemory } else { Ink::Paper },
        );
    }
}
