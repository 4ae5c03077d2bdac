//! A canvas that fills its box sharply, and is drawn again when a signal that the drawing reads changes.

use super::{Painter, Point, Rect, Spot};
use crate::ui::screen::{Screen, watch_size, watch_visibility};
use crate::ui::tip::Tips;
use leptos::html::Canvas;
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{KeyboardEvent, MouseEvent};

/// As in `public/export.js`.
const EXPORT_RATIO: f64 = 2.0;

/// An arrow key, as a step across and a step down.
pub type Arrow = (i32, i32);

/// `describe` says in words what the picture shows.
pub fn canvas(
    describe: impl Fn() -> String + Send + Sync + 'static,
    draw: impl Fn(&mut Painter) + 'static,
    on_arrow: impl Fn(Arrow) + 'static,
) -> AnyView {
    surface(Signal::derive(describe), Rc::new(draw), Box::new(on_arrow))
}

fn surface(
    description: Signal<String>,
    draw: Rc<dyn Fn(&mut Painter)>,
    on_arrow: Box<dyn Fn(Arrow)>,
) -> AnyView {
    let (screen, tips) = (expect_context::<Screen>(), expect_context::<Tips>());
    let node = NodeRef::<Canvas>::new();
    let element = Signal::derive_local(move || node.get().map(Into::into));
    let (size, visible) = (watch_size(element), watch_visibility(element));
    let pointer = RwSignal::new(None::<Point>);
    let pickable = RwSignal::new(false);

    let paint = move |pointer: Option<Point>| -> Option<Spot> {
        let (canvas, (w, h), ratio) = (node.get()?, size.get(), screen.pixel_ratio.get());
        let ratio = if screen.exporting.get() { EXPORT_RATIO } else { ratio };
        let pixels = [w, h].map(|length| (length * ratio).round() as u32);
        if pixels != [canvas.width(), canvas.height()] {
            canvas.set_width(pixels[0]);
            canvas.set_height(pixels[1]);
        }
        let (context, palette) = (canvas.get_context("2d").ok()??.unchecked_into(), screen.palette.read());
        let mut painter = Painter::new(context, Rect::new(0.0, 0.0, w, h), ratio, &palette, pointer);
        draw(&mut painter);
        painter.spot
    };
    let repaint = paint.clone();
    Effect::new(move || {
        let at = pointer.get();
        let spot =
            ((visible.get() || screen.exporting.get()) && size.get().0 > 0.0).then(|| repaint(at)).flatten();
        if let (Some((x, y)), Some(canvas)) = (at, node.get()) {
            let corner = canvas.get_bounding_client_rect();
            pickable.set(spot.as_ref().is_some_and(|spot| spot.pick.is_some()));
            tips.show(spot.map(|spot| spot.tip), Rect::around((corner.x() + x, corner.y() + y), 0.0, 24.0));
        }
    });

    let place = |event: &MouseEvent| Some((event.offset_x().into(), event.offset_y().into()));
    let leave = move || {
        pointer.set(None);
        tips.hide();
    };
    // A tap comes with no hover before it, so the picture is asked afresh.
    let click = move |event: MouseEvent| {
        if let Some(pick) = untrack(|| paint(place(&event))).and_then(|spot| spot.pick) {
            pick();
        }
    };
    let key = move |event: KeyboardEvent| {
        let arrow = match event.key().as_str() {
            "ArrowLeft" => (-1, 0),
            "ArrowRight" => (1, 0),
            "ArrowUp" => (0, -1),
            "ArrowDown" => (0, 1),
            _ => return,
        };
        event.prevent_default();
        untrack(|| on_arrow(arrow));
    };
    view! {
        <div class="canvas">
            <canvas
                node_ref=node
                role="img"
                tabindex="0"
                aria-label=description
                class:pickable=pickable
                on:mousemove=move |event| pointer.set(place(&event))
                on:mouseleave=move |_| leave()
                on:touchmove=move |_| leave()
                on:click=click
                on:keydown=key
            />
        </div>
    }
    .into_any()
}
