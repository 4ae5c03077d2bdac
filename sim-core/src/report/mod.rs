//! Plain data for views. Cycles count from the first block's dispatch.

mod profile;
mod setup;
mod timeline;
mod warp_state;

pub use profile::*;
pub use setup::*;
pub use timeline::*;
pub use warp_state::*;
