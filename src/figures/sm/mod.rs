//! One SM: each scheduler's warps issue, stand ready or wait, while their loads travel to memory and back.

mod layout;
mod trips;
mod warps;

use super::panel::{Panel, key, stance_keys};
use crate::draw::{Arrow, Ink, Painter, canvas};
use crate::lab::Lab;
use crate::ui::menus::policy_menu;
use crate::ui::tip::term;
use layout::Layout;
use leptos::prelude::*;
use sim_core::report::{Frame, WarpState};

pub use warps::{describe_spell, draw_warp};

pub fn view(lab: Lab) -> AnyView {
    let sm = Memo::new(move |_| lab.focus.get().sm);
    let describe = move || {
        format!("SM {}: {}. Arrow keys pick a warp to follow.", sm.get(), lab.with_told_frame(census))
    };
    let picture = canvas(describe, move |painter| draw(painter, lab), move |arrow| step(lab, arrow));
    Panel {
        name: "sm",
        lab,
        title: (term("sm", "SM"), " ", sm).into_any(),
        status: view! { {key(stance_keys())}<div class="tools">{policy_menu(lab)}</div> }.into_any(),
        body: picture,
    }
    .view()
}

fn census(frame: Option<&Frame>) -> String {
    let warps = frame.map_or(&[][..], |frame| &frame.warps);
    let counted = |state: WarpState| {
        let count = warps.iter().filter(|warp| warp.spell.state == state).count();
        (count > 0).then(|| format!(", {count} {}", state.plain_name()))
    };
    format!("{} warps{}", warps.len(), WarpState::ALL.into_iter().filter_map(counted).collect::<String>())
}

fn draw(painter: &mut Painter, lab: Lab) {
    let layout = Layout::new(lab.device.get(), painter.area);
    painter.rounded(layout.sm, 7.0, Ink::Panel);
    trips::draw_stations(painter, &layout);
    lab.with_frame(|frame| {
        warps::draw(painter, lab, &layout, frame);
        if let Some(frame) = frame {
            trips::draw(painter, lab, &layout, frame);
        }
    });
}

fn step(lab: Lab, (across, down): Arrow) {
    let (schedulers, warps) = (lab.schedulers() as i32, lab.device.get().residency.warps as i32);
    lab.focus.update(|focus| {
        focus.follow((focus.warp as i32 + across * schedulers + down).rem_euclid(warps) as u32)
    });
}
