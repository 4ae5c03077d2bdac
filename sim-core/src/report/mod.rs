//! Plain data for views. Cycles count from the first block's dispatch.

mod profile;
mod timeline;
mod warp_state;

pub use profile::*;
pub use timeline::*;
pub use warp_state::*;
