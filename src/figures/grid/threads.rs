//! One block up close: its threads where they lie on the data, shaded warp by warp.

use crate::draw::{Align, Ink, Painter, Rect, Spot, Tiling, Type};
use crate::lab::Lab;
use crate::ui::format::counted;
use leptos::prelude::*;
use sim_core::isa::WARP_SIZE;
use sim_core::report::{Shape, ThreadPlace};

const LARGEST_CELL: f64 = 16.0;
const WARP: u64 = WARP_SIZE as u64;
const CAPTION: f64 = 17.0;

/// Returns the bounds of the threads.
pub fn draw(painter: &mut Painter, lab: Lab, shape: Shape, (block, picked): (u64, u32), area: Rect) -> Rect {
    let (threads, idle) = (u64::from(shape.threads()), u64::from(shape.idle_lanes()));
    let flat = shape.block[1..] == [1, 1];
    let spare_row = if idle > 0 && !flat { 12.0 } else { 0.0 };
    let room = Rect::new(area.x, area.y, area.w, area.h - CAPTION - spare_row);
    let tiling = if flat {
        let pixels = Rect { w: (room.w / WARP as f64).floor() * WARP as f64, ..room };
        Tiling::wrapped(threads, WARP, pixels, LARGEST_CELL)
    } else {
        Tiling::fit(shape.block, 1.0, room, LARGEST_CELL)
    };
    let size = lab.job.read().size();
    let is_outside = |place: &ThreadPlace| size.is_some_and(|size| !place.is_inside(size));
    let picked_warp = shape.place(block, picked).warp;
    for thread in 0..shape.threads() {
        let (place, cell) = (shape.place(block, thread), with_seam(painter, tiling.cell(thread.into())));
        match place.warp {
            _ if is_outside(&place) => unused(painter, cell),
            warp if warp == picked_warp => painter.fill(cell, Ink::Block),
            warp if warp % 2 == 0 => painter.faded(0.45, |painter| painter.fill(cell, Ink::Block)),
            _ => painter.fill(cell, Ink::BlockTint),
        }
    }
    let bounds = tiling.bounds();
    let spare = Tiling::wrapped(idle, WARP, Rect::new(area.x, bounds.bottom() + 5.0, area.w, 7.0), 7.0);
    for lane in 0..idle {
        let cell = if flat { tiling.cell(threads + lane) } else { spare.cell(lane) };
        unused(painter, with_seam(painter, cell));
        painter.spot(cell, || Spot::term("lane"));
    }
    painter.outline(with_seam(painter, tiling.cell(picked.into())).inset(-1.5, -1.5), 1.0, 1.5, Ink::Text);

    let warps = counted((threads + idle) / WARP, "warp");
    let caption = if idle > 0 {
        format!("{warps}, {}", counted(idle, "idle lane"))
    } else {
        format!("{warps} of 32 threads")
    };
    painter.text(
        &caption,
        (area.x, bounds.bottom() + spare_row + 11.0),
        Align::Left,
        Type::Label,
        Ink::Muted,
    );
    if let Some(thread) = painter.pointer.and_then(|pointer| tiling.at(pointer)).map(|thread| thread as u32) {
        let place = shape.place(block, thread);
        painter.spot(area, || {
            spot(thread, place, is_outside(&place)).on_pick(move || super::pick(lab, block, thread))
        });
    }
    bounds
}

fn with_seam(painter: &Painter, cell: Rect) -> Rect {
    let cell = painter.sharp(cell);
    let less = |side: f64| if side >= 3.0 { side - 1.0 } else { side };
    Rect { w: less(cell.w), h: less(cell.h), ..cell }
}

fn unused(painter: &mut Painter, cell: Rect) {
    painter.cross(cell.inset(-cell.w / 4.0, -cell.h / 4.0), Ink::Muted);
}

fn spot(thread: u32, place: ThreadPlace, outside: bool) -> Spot {
    let ([x, y, z], ThreadPlace { warp, lane, .. }) = (place.thread_index, place);
    let edge = if outside { " It lies past the edge of the data." } else { "" };
    let text = format!("threadIdx is ({x}, {y}, {z}): lane {lane} of the block’s warp {warp}.{edge}");
    Spot::new(format!("Thread {thread}"), text)
}
