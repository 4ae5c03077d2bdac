//! The data cut into blocks, one block cut into warps and threads, and one thread's index arithmetic.

mod blocks;
mod threads;

use super::panel::{Panel, key, keyed, status};
use crate::draw::{Align, Arrow, Ink, Painter, Type, canvas};
use crate::lab::Lab;
use crate::ui::format::{counted, grouped};
use crate::ui::tip::term;
use leptos::prelude::*;
use sim_core::launch::text::format_sides;
use sim_core::report::Shape;

const HEADING: f64 = 16.0;

pub fn view(lab: Lab) -> AnyView {
    let describe = move || {
        let counts =
            lab.with_told_frame(|frame| frame.map(|frame| (frame.running.len(), frame.blocks_finished())));
        let (running, finished) = counts.unwrap_or_default();
        format!(
            "{}: {running} running and {finished} finished. Arrow keys pick a thread or a block.",
            summary(lab)
        )
    };
    let picture = canvas(describe, move |painter| draw(painter, lab), move |arrow| step(lab, arrow));
    let keys = key(vec![
        keyed("waiting", "waiting".into_any()),
        keyed("block", "running".into_any()),
        keyed("finished", "finished".into_any()),
        keyed("unused", term("edge", "unused")),
    ]);
    Panel {
        name: "grid",
        lab,
        title: term("grid", "Grid"),
        status: (status(move || summary(lab)), keys).into_any(),
        body: (picture, arithmetic(lab)).into_any(),
    }
    .view()
}

fn summary(lab: Lab) -> String {
    lab.shape.get().map_or(String::new(), |shape| match shape.grid {
        [blocks, 1, 1] => counted(blocks, "block"),
        sides => format!("{} blocks", format_sides(sides)),
    })
}

fn draw(painter: &mut Painter, lab: Lab) {
    let Some(shape) = lab.shape.get() else { return };
    let size = lab.job.read().size();
    // A warp in one row needs 32 whole columns; a square block needs less, and leaves the data more.
    let square = shape.block[2] == 1 && shape.block[0] < 2 * shape.block[1];
    let close_up = (painter.area.w / if square { 80.0 } else { 64.0 }).round() * 32.0;
    let (left, right) = painter.area.inset(2.0, 1.0).split_across(painter.area.w - close_up - 20.0, 14.0);
    let ((data_heading, data), (block_heading, inside)) =
        (left.split_down(HEADING, 0.0), right.split_down(HEADING, 0.0));
    lab.with_frame(|frame| {
        let (block, thread) = lab.focus.get().thread(frame);
        let cell = blocks::draw(painter, lab, shape, frame, data).cell(block);
        let bounds = threads::draw(painter, lab, shape, (block, thread), inside).inset(-2.0, -2.0);
        let lens = painter.sharp(cell).inset(-1.5, -1.5);
        for (from, to) in [(lens.y, bounds.y), (lens.bottom(), bounds.bottom())] {
            painter
                .faded(0.3, |painter| painter.line([(lens.right(), from), (bounds.x, to)], 1.0, Ink::Text));
        }
        painter.outline(lens, 1.0, 1.5, Ink::Text);
        painter.outline(bounds, 2.0, 1.0, Ink::Text);

        let elements = size.map_or("the blocks".into(), |size| match size {
            [length, 1, 1] => counted(length, "element"),
            sides => format!("{} elements", format_sides(sides)),
        });
        let threads = format!("block {}: {} threads", grouped(block), format_sides(shape.block));
        for (text, area) in [(elements, data_heading), (threads, block_heading)] {
            painter.text(&text, (area.x, area.y + 5.0), Align::Left, Type::Label, Ink::Muted);
        }
    });
}

/// Across goes from thread to thread, and down from block to block.
fn step(lab: Lab, (across, down): Arrow) {
    let Some(shape) = lab.shape.get() else { return };
    let (block, thread) = lab.with_frame(|frame| lab.focus.get().thread(frame));
    let block = (block as i64 + i64::from(down)).rem_euclid(shape.blocks() as i64) as u64;
    pick(lab, block, (thread as i32 + across).rem_euclid(shape.threads() as i32) as u32);
}

/// Pins a thread, and watches its SM if it is running.
fn pick(lab: Lab, block: u64, thread: u32) {
    let sm = untrack(|| {
        lab.with_frame(|frame| Some(frame?.running.iter().find(|visit| visit.block == block)?.sm))
    });
    lab.focus.update(|focus| {
        (focus.sm, focus.block, focus.thread) = (sm.unwrap_or(focus.sm), Some(block), thread)
    });
}

fn arithmetic(lab: Lab) -> AnyView {
    let picked =
        Memo::new(move |_| Some((lab.shape.get()?, lab.with_frame(|frame| lab.focus.get().thread(frame)))));
    let lines = move |(shape, (block, thread)): (Shape, (u64, u32))| {
        let (place, size) = (shape.place(block, thread), lab.job.read().size());
        let line = |(axis, name): (usize, char)| {
            let outside = size.is_some_and(|size| place.element[axis] >= size[axis].into());
            let (index, side, within) =
                (place.block_index[axis], shape.block[axis], place.thread_index[axis]);
            view! {
                <p>
                    <code>{format!("blockIdx.{name} * blockDim.{name} + threadIdx.{name}")}</code>
                    {format!(" = {} × {side} + {within} = ", grouped(index))}
                    <b class:outside=outside>{grouped(place.element[axis])}</b>
                    {outside.then_some(" ✕")}
                </p>
            }
        };
        "xyz".chars().take(shape.dimensions()).enumerate().map(line).collect_view()
    };
    view! { <div class="arithmetic">{move || picked.get().map(lines)}</div> }.into_any()
}
