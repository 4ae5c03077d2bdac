//! Works through every run on the page a slice at a time, so that a newer request never waits long.

use crate::task::Task;
use crate::{News, Order, Reply, Request, RunId};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Engine {
    /// The next to have a turn comes first.
    tasks: VecDeque<(RunId, Task)>,
}

impl Engine {
    /// Only takes note, so a run that is stopped before its turn costs nothing.
    pub fn receive(&mut self, Request { run, order }: Request) {
        let task = self.tasks.iter_mut().find(|(id, _)| *id == run).map(|(_, task)| task);
        match (order, task) {
            (Order::Start(scenario), _) => self.tasks.push_front((run, Task::new(scenario))),
            (Order::Stop, _) => self.tasks.retain(|(id, _)| *id != run),
            (Order::Watch(stretch), Some(task)) => task.wanted = Some(stretch),
            (Order::Hold(held), Some(task)) => task.held = held,
            (_, None) => {}
        }
    }

    /// Does one slice of work, and returns whether there was any.
    pub fn work(&mut self, send: &mut dyn FnMut(Reply)) -> bool {
        let next = self.tasks.iter().position(|(_, task)| task.has_work());
        let Some((run, mut task)) = next.and_then(|at| self.tasks.remove(at)) else { return false };
        task.work(&mut |news: News| send(Reply { run, news }));
        self.tasks.push_back((run, task));
        true
    }
}
