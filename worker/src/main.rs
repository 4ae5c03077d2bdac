//! What `public/worker.js` calls.

use warpscope_worker::{BUILD, Engine, Request};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postReply)]
    fn post_reply(bytes: &[u8]);
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Simulator(Engine);

#[wasm_bindgen]
impl Simulator {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn build(&self) -> String {
        BUILD.into()
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        if let Some(request) = Request::decode(bytes) {
            self.0.receive(request);
        }
    }

    /// Returns whether there was any work to do.
    pub fn work(&mut self) -> bool {
        self.0.work(&mut |reply| post_reply(&reply.encode()))
    }
}

fn main() {}
