//! The browser's view of the page, as signals: theme, pixel ratio, and what is in sight.

use crate::draw::Palette;
use leptos::prelude::*;
use leptos::web_sys::js_sys::{Array, Function};
use wasm_bindgen::prelude::*;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry, MediaQueryList, ResizeObserver};

#[derive(Clone, Copy)]
pub struct Screen {
    pub palette: RwSignal<Palette>,
    pub pixel_ratio: RwSignal<f64>,
    pub hidden: RwSignal<bool>,
    /// While it is set, canvases are drawn finely and even out of sight, to be saved as pictures.
    pub exporting: RwSignal<bool>,
}

impl Screen {
    /// Its listeners last as long as the page.
    pub fn new() -> Self {
        let screen = Self {
            palette: RwSignal::default(),
            pixel_ratio: RwSignal::new(1.0),
            hidden: RwSignal::new(document().hidden()),
            exporting: RwSignal::new(false),
        };
        let on_visibility = function(move |_| screen.hidden.set(document().hidden()));
        _ = document().add_event_listener_with_callback("visibilitychange", &on_visibility);
        if let Some(dark) = media("(prefers-color-scheme: dark)") {
            dark.set_onchange(Some(&function(move |_| screen.read_palette())));
        }
        screen.follow_pixel_ratio();
        screen
    }

    /// `None` follows the system.
    pub fn set_theme(&self, theme: Option<&str>) {
        if let Some(root) = document().document_element() {
            _ = root.set_attribute("data-theme", theme.unwrap_or("system"));
        }
        self.read_palette();
    }

    fn read_palette(&self) {
        self.palette.set(Palette::read().unwrap_or_default());
    }

    fn follow_pixel_ratio(self) {
        let ratio = window().device_pixel_ratio();
        self.pixel_ratio.set(ratio);
        if let Some(same) =
            media(&format!("(resolution: {}dppx)", String::from(Array::of1(&ratio.into()).join(""))))
        {
            same.set_onchange(Some(Closure::once_into_js(move || self.follow_pixel_ratio()).unchecked_ref()));
        }
    }
}

pub fn prefers_reduced_motion() -> bool {
    media("(prefers-reduced-motion: reduce)").is_some_and(|query| query.matches())
}

fn media(query: &str) -> Option<MediaQueryList> {
    window().match_media(query).ok()?
}

fn function(body: impl Fn(JsValue) + 'static) -> Function {
    Closure::<dyn Fn(JsValue)>::new(body).into_js_value().unchecked_into()
}

type Watched = Signal<Option<Element>, LocalStorage>;

/// In CSS pixels.
pub fn watch_size(element: Watched) -> ReadSignal<(f64, f64)> {
    let (size, set_size) = signal((0.0, 0.0));
    Effect::new(move || {
        let Some(element) = element.get() else { return };
        let measured = element.clone();
        let measure =
            move |_| _ = set_size.try_set((measured.client_width().into(), measured.client_height().into()));
        let Ok(observer) = ResizeObserver::new(&function(measure)) else { return };
        observer.observe(&element);
        let observer = StoredValue::new_local(observer);
        on_cleanup(move || _ = observer.try_with_value(ResizeObserver::disconnect));
    });
    size
}

/// Whether any of the element is in the viewport, which for an iframe is that of the page around it.
pub fn watch_visibility(element: Watched) -> ReadSignal<bool> {
    let (visible, set_visible) = signal(false);
    Effect::new(move || {
        let Some(element) = element.get() else { return };
        let changed = move |entries: JsValue| {
            let latest: IntersectionObserverEntry = entries.unchecked_into::<Array>().at(-1).unchecked_into();
            set_visible.try_set(latest.is_intersecting());
        };
        let Ok(observer) = IntersectionObserver::new(&function(changed)) else { return };
        observer.observe(&element);
        let observer = StoredValue::new_local(observer);
        on_cleanup(move || _ = observer.try_with_value(IntersectionObserver::disconnect));
    });
    visible
}
