//! Drawing on a canvas, in CSS pixels and in the theme's colours.

mod canvas;
mod ink;
mod painter;
mod rect;
mod tiling;

pub use canvas::{Arrow, canvas};
pub use ink::{Ink, Palette};
pub use painter::{Align, Painter, Spot, Type};
pub use rect::{Point, Rect, ease, mix};
pub use tiling::Tiling;
