//! A chart as SVG text, drawn at the size of its box in the theme's colours.

use crate::draw::{Align, Ink, Point, Rect};
use crate::ui::screen::watch_size;
use leptos::html::Div;
use leptos::prelude::*;

pub struct Chart {
    pub area: Rect,
    svg: String,
}

/// `describe` says in words what it shows.
pub fn chart(describe: Signal<String>, draw: Box<dyn Fn(&mut Chart) + Send>) -> AnyView {
    let node = NodeRef::<Div>::new();
    let size = watch_size(Signal::derive_local(move || node.get().map(Into::into)));
    let svg = move || {
        let (w, h) = size.get();
        let mut chart = Chart { area: Rect::new(0.0, 0.0, w, h), svg: String::new() };
        if w > 0.0 {
            draw(&mut chart);
        }
        let (w, h) = (w as u32, h as u32);
        format!(r#"<svg width="{w}" height="{h}" viewBox="0 0 {w} {h}">{}</svg>"#, chart.svg)
    };
    view! { <div class="chart" node_ref=node role="img" aria-label=describe inner_html=svg /> }.into_any()
}

fn path(points: &[Point]) -> String {
    points.iter().map(|&(x, y)| format!("{},{} ", x.round() as i32, y.round() as i32)).collect()
}

impl Chart {
    /// `class` is the style sheet's name for its width and dashes.
    pub fn line(&mut self, points: &[Point], class: &str, ink: Ink) {
        let (points, ink) = (path(points), ink.variable());
        self.svg += &format!(
            r#"<polyline class="{class}" points="{points}" style="fill:none;stroke:var(--{ink})"/>"#
        );
    }

    pub fn polygon(&mut self, points: &[Point], ink: Ink) {
        self.svg +=
            &format!(r#"<polygon points="{}" style="fill:var(--{})"/>"#, path(points), ink.variable());
    }

    pub fn fill(&mut self, rect: Rect, ink: Ink) {
        let (right, bottom) = (rect.right(), rect.bottom());
        self.polygon(&[(rect.x, rect.y), (right, rect.y), (right, bottom), (rect.x, bottom)], ink);
    }

    pub fn dot(&mut self, (x, y): Point, fill: Ink, edge: Ink) {
        let (x, y, fill, edge) = (x.round() as i32, y.round() as i32, fill.variable(), edge.variable());
        self.svg +=
            &format!(r#"<circle cx="{x}" cy="{y}" r="6" style="fill:var(--{fill});stroke:var(--{edge})"/>"#);
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, text: &str, at: Point, align: Align, ink: Ink) {
        self.turned_text(text, at, 0.0, align, ink);
    }

    /// `degrees` are clockwise.
    pub fn turned_text(&mut self, text: &str, at: Point, degrees: f64, align: Align, ink: Ink) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        self.svg += &format!(
            r#"<text transform="translate({}) rotate({})" y="4" text-anchor="{}" style="fill:var(--{})">{text}</text>"#,
            path(&[at]),
            degrees.round() as i32,
            ["start", "middle", "end"][align as usize],
            ink.variable(),
        );
    }
}
