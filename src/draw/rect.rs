//! Plane geometry.

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

pub fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// Starts and stops gently.
pub fn ease(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Rect {
    pub fn new(x: f64, y: f64, w: f64, h: f64) -> Self {
        Self { x, y, w: w.max(0.0), h: h.max(0.0) }
    }

    pub fn around((x, y): Point, w: f64, h: f64) -> Self {
        Self::new(x - w / 2.0, y - h / 2.0, w, h)
    }

    pub fn right(self) -> f64 {
        self.x + self.w
    }

    pub fn bottom(self) -> f64 {
        self.y + self.h
    }

    pub fn centre(self) -> Point {
        (self.x + self.w / 2.0, self.y + self.h / 2.0)
    }

    pub fn contains(self, (x, y): Point) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// Negative margins grow it.
    pub fn inset(self, across: f64, down: f64) -> Self {
        Self::around(self.centre(), self.w - 2.0 * across, self.h - 2.0 * down)
    }

    /// The first `width` of it, and what is left after a gap.
    pub fn split_across(self, width: f64, gap: f64) -> (Self, Self) {
        (
            Self { w: width.max(0.0), ..self },
            Self::new(self.x + width + gap, self.y, self.w - width - gap, self.h),
        )
    }

    pub fn split_down(self, height: f64, gap: f64) -> (Self, Self) {
        (
            Self { h: height.max(0.0), ..self },
            Self::new(self.x, self.y + height + gap, self.w, self.h - height - gap),
        )
    }

    /// One of `columns` × `rows` equal cells, counted along the rows.
    pub fn cell(self, index: u32, [columns, rows]: [u32; 2], gap: f64) -> Self {
        let (w, h) = ((self.w + gap) / f64::from(columns), (self.h + gap) / f64::from(rows));
        Self::new(
            self.x + w * f64::from(index % columns),
            self.y + h * f64::from(index / columns),
            w - gap,
            h - gap,
        )
    }

    pub fn towards(self, other: Self, share: f64) -> Self {
        let between = |from, to| mix(from, to, share);
        Self::new(
            between(self.x, other.x),
            between(self.y, other.y),
            between(self.w, other.w),
            between(self.h, other.h),
        )
    }
}
