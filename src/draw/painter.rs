//! The few shapes that figures are made of. A figure says what is under the pointer while it draws.

use super::{Ink, Palette, Point, Rect};
use crate::glossary;
use crate::ui::tip::Tip;
use std::f64::consts::{FRAC_PI_2, TAU};
use web_sys::CanvasRenderingContext2d;

pub struct Painter<'a> {
    pub area: Rect,
    pub pointer: Option<Point>,
    pub(super) spot: Option<Spot>,
    context: CanvasRenderingContext2d,
    palette: &'a Palette,
    pixel_ratio: f64,
    // What the context is set to. Setting it again would cost a trip to JavaScript with a string.
    fill: Option<Ink>,
    stroke: Option<Ink>,
    font: Option<Type>,
}

/// A place that explains itself, and may do something when picked.
pub struct Spot {
    pub(super) tip: Tip,
    pub(super) pick: Option<Box<dyn FnOnce()>>,
}

impl Spot {
    pub fn new(title: String, text: String) -> Self {
        Self { tip: Tip { title, text }, pick: None }
    }

    pub fn term(id: &str) -> Self {
        Self { tip: Tip::of(glossary::entry(id)), pick: None }
    }

    pub fn on_pick(self, pick: impl FnOnce() + 'static) -> Self {
        Self { pick: Some(Box::new(pick)), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Label,
    Strong,
    Small,
    Code,
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

impl<'a> Painter<'a> {
    pub(super) fn new(
        context: CanvasRenderingContext2d,
        area: Rect,
        pixel_ratio: f64,
        palette: &'a Palette,
        pointer: Option<Point>,
    ) -> Self {
        _ = context.set_transform(pixel_ratio, 0.0, 0.0, pixel_ratio, 0.0, 0.0);
        context.clear_rect(0.0, 0.0, area.w, area.h);
        context.set_text_baseline("middle");
        Self {
            area,
            pointer,
            spot: None,
            context,
            palette,
            pixel_ratio,
            fill: None,
            stroke: None,
            font: None,
        }
    }

    /// Later spots lie on top of earlier ones.
    pub fn spot(&mut self, rect: Rect, spot: impl FnOnce() -> Spot) {
        if self.pointer.is_some_and(|pointer| rect.contains(pointer)) {
            self.spot = Some(spot());
        }
    }

    /// Moves the edges onto device pixels, keeping at least one of them each way.
    pub fn sharp(&self, rect: Rect) -> Rect {
        let snap = |length: f64| (length * self.pixel_ratio).round() / self.pixel_ratio;
        let (x, y, least) = (snap(rect.x), snap(rect.y), 1.0 / self.pixel_ratio);
        Rect::new(x, y, (snap(rect.right()) - x).max(least), (snap(rect.bottom()) - y).max(least))
    }

    pub fn faded(&mut self, opacity: f64, draw: impl FnOnce(&mut Self)) {
        let before = self.context.global_alpha();
        self.context.set_global_alpha(before * opacity.clamp(0.0, 1.0));
        draw(self);
        self.context.set_global_alpha(before);
    }

    pub fn fill(&mut self, rect: Rect, ink: Ink) {
        self.fill_moving(self.sharp(rect), ink);
    }

    /// Not moved onto pixels, which would make it jump.
    pub fn fill_moving(&mut self, rect: Rect, ink: Ink) {
        self.use_fill(ink);
        self.context.fill_rect(rect.x, rect.y, rect.w, rect.h);
    }

    pub fn rounded(&mut self, rect: Rect, radius: f64, ink: Ink) {
        self.trace_rounded(self.sharp(rect), radius);
        self.fill_path(ink);
    }

    /// Drawn just inside `rect`.
    pub fn outline(&mut self, rect: Rect, radius: f64, width: f64, ink: Ink) {
        self.trace_rounded(self.sharp(rect).inset(width / 2.0, width / 2.0), radius);
        self.stroke_path(width, ink);
    }

    pub fn disc(&mut self, centre: Point, radius: f64, ink: Ink) {
        self.trace_arc(centre, radius, 1.0);
        self.fill_path(ink);
    }

    /// `share` of a circle, clockwise from the top.
    pub fn ring(&mut self, centre: Point, radius: f64, share: f64, width: f64, ink: Ink) {
        self.trace_arc(centre, radius, share);
        self.stroke_path(width, ink);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, width: f64, ink: Ink) {
        self.trace(points);
        self.stroke_path(width, ink);
    }

    pub fn polygon(&mut self, points: impl IntoIterator<Item = Point>, ink: Ink) {
        self.trace(points);
        self.fill_path(ink);
    }

    /// Marks something as unused.
    pub fn cross(&mut self, rect: Rect, ink: Ink) {
        let side = rect.w.min(rect.h) * 0.5;
        let mark = Rect::around(rect.centre(), side, side);
        self.line([(mark.x, mark.y), (mark.right(), mark.bottom())], 1.0, ink);
        self.line([(mark.right(), mark.y), (mark.x, mark.bottom())], 1.0, ink);
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, text: &str, (x, y): Point, align: Align, font: Type, ink: Ink) {
        if self.font.replace(font) != Some(font) {
            let Palette { sans, mono, .. } = self.palette;
            self.context.set_font(&match font {
                Type::Label => format!("11px {sans}"),
                Type::Strong => format!("600 11px {sans}"),
                Type::Small => format!("10px {sans}"),
                Type::Code => format!("600 11px {mono}"),
            });
        }
        self.context.set_text_align(["left", "center", "right"][align as usize]);
        self.use_fill(ink);
        _ = self.context.fill_text(text, x, y + 0.5);
    }

    fn trace(&self, points: impl IntoIterator<Item = Point>) {
        self.context.begin_path();
        points.into_iter().for_each(|(x, y)| self.context.line_to(x, y));
    }

    fn trace_rounded(&self, rect: Rect, radius: f64) {
        self.context.begin_path();
        _ = self.context.round_rect_with_f64(rect.x, rect.y, rect.w, rect.h, radius);
    }

    fn trace_arc(&self, (x, y): Point, radius: f64, share: f64) {
        self.context.begin_path();
        _ = self.context.arc(x, y, radius.max(0.0), -FRAC_PI_2, share * TAU - FRAC_PI_2);
    }

    fn use_fill(&mut self, ink: Ink) {
        if self.fill.replace(ink) != Some(ink) {
            self.context.set_fill_style_str(self.palette.colour(ink));
        }
    }

    fn fill_path(&mut self, ink: Ink) {
        self.use_fill(ink);
        self.context.fill();
    }

    fn stroke_path(&mut self, width: f64, ink: Ink) {
        if self.stroke.replace(ink) != Some(ink) {
            self.context.set_stroke_style_str(self.palette.colour(ink));
        }
        self.context.set_line_width(width);
        self.context.stroke();
    }
}
