//! Plain data for views. Cycles count from the first block's dispatch.

mod access;
mod export;
mod frame;
mod goal;
mod journey;
mod lanes;
mod narration;
mod outcome;
mod overview;
mod profile;
mod roofline;
#[cfg(test)]
mod sample;
mod setup;
mod shape;
mod splice;
mod timeline;
mod traffic;
mod warp_state;

pub use access::*;
pub use export::*;
pub use frame::*;
pub use goal::*;
pub use journey::*;
pub use lanes::*;
pub use narration::*;
pub use outcome::*;
pub use overview::*;
pub use profile::*;
pub use roofline::*;
pub use setup::*;
pub use shape::*;
pub use timeline::*;
pub use traffic::*;
pub use warp_state::*;
