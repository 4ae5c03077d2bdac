//! Lays out numbered cells in one, two or three dimensions. A long row wraps, and layers lie side by side.

use super::{Point, Rect};
use std::ops::Range;

const LAYER_GAP: f64 = 6.0;
/// However thin a grid is, it is drawn at least this thick.
const THINNEST: f64 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiling {
    origin: Point,
    pub cell_w: f64,
    pub cell_h: f64,
    pub columns: u64,
    pub rows: u64,
    pub layers: u64,
    layers_across: u64,
    gap: f64,
    count: u64,
}

impl Tiling {
    /// A row of `count` cells, wrapped after `columns`. Cells may be up to three times as tall as wide.
    pub fn wrapped(count: u64, columns: u64, area: Rect, largest: f64) -> Self {
        let rows = count.div_ceil(columns).max(1);
        let cell_w = (area.w / columns as f64).min(largest);
        let cell_h = (area.h / rows as f64).min(largest).min(3.0 * cell_w);
        let origin = (area.x, area.y);
        Self { origin, cell_w, cell_h, columns, rows, layers: 1, layers_across: 1, gap: 0.0, count }
    }

    /// `aspect` is a cell's width over its height.
    pub fn fit(sides: [u32; 3], aspect: f64, area: Rect, largest: f64) -> Self {
        let [columns, rows, layers] = sides.map(|side| u64::from(side.max(1)));
        let gap = LAYER_GAP.min(area.w / 4.0 / (layers as f64).sqrt());
        let room = |length: f64, parts: u64| (length + gap) / parts as f64 - gap;
        let height_with = |across: u64| {
            let by_width = room(area.w, across) / columns as f64 / aspect;
            by_width
                .min(room(area.h, layers.div_ceil(across)) / rows as f64)
                .min(largest)
                .min(largest / aspect)
        };
        let across =
            (1..=layers.min(512)).max_by(|&a, &b| height_with(a).total_cmp(&height_with(b))).unwrap_or(1);
        let thinnest = THINNEST / layers as f64;
        Self {
            origin: (area.x, area.y),
            cell_w: (height_with(across) * aspect).max(thinnest / columns as f64),
            cell_h: height_with(across).max(thinnest / rows as f64),
            columns,
            rows,
            layers,
            layers_across: across,
            gap,
            count: columns * rows * layers,
        }
    }

    pub fn layer(&self, layer: u64) -> Rect {
        let (w, h) = (self.cell_w * self.columns as f64, self.cell_h * self.rows as f64);
        let (across, down) = ((layer % self.layers_across) as f64, (layer / self.layers_across) as f64);
        Rect::new(self.origin.0 + across * (w + self.gap), self.origin.1 + down * (h + self.gap), w, h)
    }

    pub fn bounds(&self) -> Rect {
        let (right, bottom) =
            (self.layer(self.layers_across - 1).right(), self.layer(self.layers - 1).bottom());
        Rect::new(self.origin.0, self.origin.1, right - self.origin.0, bottom - self.origin.1)
    }

    pub fn cell(&self, index: u64) -> Rect {
        let layer = self.layer(index / (self.columns * self.rows));
        let (column, row) = (index % self.columns, index / self.columns % self.rows);
        Rect::new(
            layer.x + column as f64 * self.cell_w,
            layer.y + row as f64 * self.cell_h,
            self.cell_w,
            self.cell_h,
        )
    }

    pub fn at(&self, point: Point) -> Option<u64> {
        let layer = (0..self.layers).find(|&layer| self.layer(layer).contains(point))?;
        let corner = self.layer(layer);
        let (column, row) = ((point.0 - corner.x) / self.cell_w, (point.1 - corner.y) / self.cell_h);
        Some((layer * self.rows + row as u64) * self.columns + column as u64)
            .filter(|&index| index < self.count)
    }

    /// The fewest rectangles that cover a run of cells: at most three in each layer.
    pub fn cover(&self, cells: Range<u64>) -> impl Iterator<Item = Rect> {
        let mut next = cells.start;
        std::iter::from_fn(move || {
            let left = cells.end.checked_sub(next).filter(|&left| left > 0)?;
            let (column, row) = (next % self.columns, next / self.columns % self.rows);
            let across = left.min(self.columns - column);
            let down = if across == self.columns { (left / across).min(self.rows - row) } else { 1 };
            let first = self.cell(next);
            next += across * down;
            Some(Rect { w: across as f64 * first.w, h: down as f64 * first.h, ..first })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AREA: Rect = Rect { x: 10.0, y: 20.0, w: 200.0, h: 150.0 };

    #[test]
    fn every_cell_is_inside_the_area_and_found_again() {
        for sides in [[3, 2, 3], [63, 38, 1], [1, 300, 1], [2, 2, 50]] {
            let tiling = Tiling::fit(sides, 1.25, AREA, 40.0);
            for index in 0..tiling.count {
                let centre = tiling.cell(index).centre();
                assert!(AREA.contains(centre) && tiling.at(centre) == Some(index), "{sides:?} {index}");
            }
        }
    }

    #[test]
    fn a_long_run_takes_three_rectangles() {
        let tiling = Tiling::wrapped(65_536, 256, AREA, 40.0);
        let cells = |rect: Rect| (rect.w / tiling.cell_w * rect.h / tiling.cell_h).round();
        assert_eq!(tiling.cover(250..1030).map(cells).collect::<Vec<_>>(), [6.0, 768.0, 6.0]);
    }
}
