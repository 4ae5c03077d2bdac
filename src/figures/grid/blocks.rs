//! All the blocks, lying over the data.

use crate::draw::{Ink, Painter, Rect, Spot, Tiling};
use crate::lab::Lab;
use crate::ui::format::grouped;
use leptos::prelude::*;
use sim_core::report::{Frame, Shape, coordinates};

const LARGEST_CELL: f64 = 44.0;
/// Below this, lines between the cells would hide them.
const SMALLEST_RULED: f64 = 2.2;

pub fn draw(painter: &mut Painter, lab: Lab, shape: Shape, frame: Option<&Frame>, area: Rect) -> Tiling {
    let tiling = layout(shape, area);
    let mut paint = |blocks, ink| tiling.cover(blocks).for_each(|rect| painter.fill(rect, ink));
    paint(0..shape.blocks(), Ink::Well);
    if let Some(frame) = frame {
        paint(0..frame.blocks_dispatched, Ink::Finished);
        let wave = lab.wave();
        for run in frame.running.chunk_by(|a, b| a.block + 1 == b.block && !b.block.is_multiple_of(wave)) {
            paint(run[0].block..run[0].block + run.len() as u64, Ink::of_block(run[0].block, wave));
        }
    }
    if let Some(size) = lab.job.read().size().filter(|_| shape.dimensions() > 1) {
        draw_edge(painter, &tiling, shape, size);
    }
    if tiling.cell_w.min(tiling.cell_h) >= SMALLEST_RULED {
        rule(painter, &tiling);
    }
    if let Some(block) = painter.pointer.and_then(|pointer| tiling.at(pointer)) {
        painter.spot(area, || spot(lab, shape, frame, block));
    }
    tiling
}

fn layout(shape: Shape, area: Rect) -> Tiling {
    if shape.dimensions() > 1 {
        return Tiling::fit(
            shape.grid,
            f64::from(shape.block[0]) / f64::from(shape.block[1]),
            area,
            LARGEST_CELL,
        );
    }
    let side = (area.w * area.h / shape.blocks() as f64).sqrt().min(LARGEST_CELL);
    Tiling::wrapped(shape.blocks(), ((area.w / side).ceil() as u64).clamp(1, shape.blocks()), area, side)
}

/// Pales the parts of the last blocks that stick out past the data.
fn draw_edge(painter: &mut Painter, tiling: &Tiling, shape: Shape, size: [u32; 3]) {
    let inside =
        |axis: usize| f64::from(size[axis]) / f64::from(shape.grid[axis]) / f64::from(shape.block[axis]);
    for layer in (0..tiling.layers).map(|layer| tiling.layer(layer)) {
        let (kept, right) = layer.split_across(layer.w * inside(0), 0.0);
        let below = kept.split_down(layer.h * inside(1), 0.0).1;
        painter.faded(0.65, |painter| {
            [right, below].into_iter().for_each(|rect| painter.fill_moving(rect, Ink::Paper))
        });
    }
}

fn rule(painter: &mut Painter, tiling: &Tiling) {
    let large = tiling.cell_w.min(tiling.cell_h) >= 6.0;
    painter.faded(if large { 1.0 } else { 0.45 }, |painter| {
        for layer in (0..tiling.layers).map(|layer| tiling.layer(layer)) {
            for column in 1..tiling.columns {
                painter
                    .fill(Rect { x: layer.x + column as f64 * tiling.cell_w, w: 0.0, ..layer }, Ink::Paper);
            }
            for row in 1..tiling.rows {
                painter.fill(Rect { y: layer.y + row as f64 * tiling.cell_h, h: 0.0, ..layer }, Ink::Paper);
            }
        }
    });
}

fn spot(lab: Lab, shape: Shape, frame: Option<&Frame>, block: u64) -> Spot {
    let state = match frame.map(|frame| (frame.running.iter().find(|visit| visit.block == block), frame)) {
        Some((Some(visit), _)) => format!("Running on SM {}", visit.sm),
        Some((None, frame)) if block < frame.blocks_dispatched => "Finished".into(),
        _ => "Waiting for room on an SM".into(),
    };
    let [x, y, z] = coordinates(block, shape.grid);
    Spot::new(format!("Block {}", grouped(block)), format!("blockIdx is ({x}, {y}, {z}). {state}."))
        .on_pick(move || super::pick(lab, block, 0))
}
