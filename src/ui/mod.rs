//! Controls and small parts that several figures use.

pub mod export;
pub mod menus;
pub mod notice;
mod run_to;
pub mod screen;
pub mod sentence;
pub mod share;
pub mod tip;
pub mod transport;

pub use warpscope_common::format;
