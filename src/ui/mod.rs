//! Controls and small parts that several figures use.

pub mod format;
pub mod menus;
pub mod notice;
pub mod screen;
pub mod sentence;
pub mod share;
pub mod tip;
pub mod transport;
