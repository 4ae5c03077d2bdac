//! The page's end of the one worker, which every run on the page shares.

use leptos::web_sys::js_sys::Uint8Array;
use std::cell::RefCell;
use std::rc::Rc;
use warpscope_worker::{BUILD, News, Order, Reply, Request, RunId};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

/// Hears a run's news, or why the worker can bring no more.
type Listener = Rc<dyn Fn(Result<News, &'static str>)>;

#[derive(Default)]
struct Simulator {
    worker: Option<Worker>,
    listeners: Vec<(RunId, Listener)>,
    last_run: RunId,
}

thread_local!(static SIMULATOR: RefCell<Simulator> = RefCell::default());

/// Dropping it cancels the run, and no reply is heard afterwards.
pub struct Subscription(RunId);

impl Subscription {
    pub fn new(listener: impl Fn(Result<News, &'static str>) + 'static) -> Self {
        SIMULATOR.with_borrow_mut(|simulator| {
            simulator.last_run += 1;
            simulator.listeners.push((simulator.last_run, Rc::new(listener)));
            Self(simulator.last_run)
        })
    }

    pub fn send(&self, order: Order) {
        let bytes = Request { run: self.0, order }.encode();
        let sent = SIMULATOR.with_borrow_mut(|simulator| {
            // A run that died with its worker has nobody to tell.
            if !simulator.listeners.iter().any(|(run, _)| *run == self.0) {
                return Ok(());
            }
            let worker = simulator.worker.take().map_or_else(spawn, Ok)?;
            simulator.worker.insert(worker).post_message(&Uint8Array::from(&bytes[..]))
        });
        if sent.is_err() {
            give_up(
                "the browser would not start the simulator here. Try opening this page in a tab of its own.",
            );
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.send(Order::Stop);
        SIMULATOR.with_borrow_mut(|simulator| simulator.listeners.retain(|(run, _)| *run != self.0));
    }
}

/// Trunk does not hash the worker's file names, so the build in the query keeps old copies out.
fn spawn() -> Result<Worker, JsValue> {
    let worker = Worker::new(&format!("worker.js?{BUILD}"))?;
    worker.set_onmessage(Some(Closure::<dyn Fn(_)>::new(receive).into_js_value().unchecked_ref()));
    let died =
        || give_up("the simulator stopped, perhaps for lack of memory. Your source and settings are kept.");
    worker.set_onerror(Some(Closure::<dyn Fn()>::new(died).into_js_value().unchecked_ref()));
    Ok(worker)
}

fn receive(event: MessageEvent) {
    // The worker's first message is its build.
    if let Some(build) = event.data().as_string() {
        if build != BUILD {
            give_up("the site was updated after this page was opened. Reload the page to go on.");
        }
        return;
    }
    let Some(Reply { run, news }) = Reply::decode(&Uint8Array::new(&event.data()).to_vec()) else { return };
    let listener = SIMULATOR.with_borrow(|simulator| {
        simulator
            .listeners
            .iter()
            .find(|(listening, _)| *listening == run)
            .map(|(_, listener)| listener.clone())
    });
    if let Some(listener) = listener {
        listener(Ok(news));
    }
}

/// Ends every run. The next one starts a new worker.
fn give_up(why: &'static str) {
    let (worker, listeners) = SIMULATOR
        .with_borrow_mut(|simulator| (simulator.worker.take(), std::mem::take(&mut simulator.listeners)));
    worker.inspect(Worker::terminate);
    listeners.iter().for_each(|(_, listener)| listener(Err(why)));
}
