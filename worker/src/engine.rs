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
            (Order::Look(look), Some(task)) => task.look = Some(look),
            (Order::Halt, Some(task)) => task.halted = true,
            (Order::Propose(question), _) => self.tasks.push_front((run, Task::asking(question))),
            (Order::Errand(scenario, errand), _) => {
                self.tasks.push_back((run, Task::errand(scenario, errand)))
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stretch;
    use sim_core::execute::FindingKind;
    use sim_core::launch::{Argument, Buffer, Element, Fill, Launch};
    use sim_core::report::Checked;
    use sim_core::session::{Failure, Overrides, Scenario};
    use sim_core::source::Source;

    fn start(overrides: Overrides) -> Order {
        let kernel = "__global__ void k(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }";
        let args = vec![Argument::Buffer(Buffer::new(Element::I32, 4096, Fill::Zero))];
        Order::Start(Box::new(Scenario {
            source: Source::single("k.cu", kernel),
            launch: Launch {
                kernel: "k".into(),
                grid: [4, 1, 1],
                block: [1024, 1, 1],
                args,
                ..Launch::default()
            },
            device: "teaching".into(),
            overrides,
            check: false,
        }))
    }

    /// Sends the orders through the wire format, and works until there is nothing left to do.
    fn replies(engine: &mut Engine, orders: Vec<(RunId, Order)>) -> Vec<Reply> {
        for (run, order) in orders {
            engine.receive(Request::decode(&Request { run, order }.encode()).unwrap());
        }
        let mut replies = Vec::new();
        while engine.work(&mut |reply| replies.push(Reply::decode(&reply.encode()).unwrap())) {}
        replies
    }

    #[test]
    fn only_the_newest_run_and_stretch_are_answered() {
        let watch = |sm| Order::Watch(Stretch { sm, cycles: 0..300, effects: false });
        let usual = || start(Overrides::default());
        let orders = vec![(1, usual()), (1, Order::Stop), (2, usual()), (2, watch(0)), (2, watch(3))];
        let replies = replies(&mut Engine::default(), orders);
        assert!(replies.iter().all(|reply| reply.run == 2));
        let watched = replies.iter().filter_map(|reply| match &reply.news {
            News::Stretch(_, timeline) => Some(timeline.watched_sm),
            _ => None,
        });
        assert_eq!(watched.collect::<Vec<_>>(), [3]);
        assert!(
            matches!(&replies.last().unwrap().news, News::Profile(profile) if profile.estimate.is_none())
        );
    }

    #[test]
    fn a_held_run_waits_while_another_goes_on() {
        let mut engine = Engine::default();
        let orders =
            vec![(1, start(Overrides::default())), (1, Order::Hold(true)), (2, start(Overrides::default()))];
        let runs = |replies: Vec<Reply>| [1, 2].map(|run| replies.iter().any(|reply| reply.run == run));
        assert_eq!(runs(replies(&mut engine, orders)), [false, true]);
        assert_eq!(runs(replies(&mut engine, vec![(1, Order::Hold(false))])), [true, false]);
    }

    #[test]
    fn a_checked_run_goes_on_past_whole_warps_out_of_bounds() {
        let Order::Start(mut scenario) = start(Overrides::default()) else { unreachable!() };
        scenario.source.files[0].text =
            "__global__ void k(int* out) { *out = out[threadIdx.x + 5000]; }".into();
        scenario.check = true;
        let replies = replies(&mut Engine::default(), vec![(1, Order::Start(scenario))]);
        let News::Outcome(outcome) = &replies.last().unwrap().news else { panic!("the outcome comes last") };
        assert_eq!((outcome.checked, outcome.buffers[0].len), (Checked::Everything, 4096));
        assert!(outcome.findings.iter().any(|finding| finding.kind == FindingKind::OutOfBounds));
    }

    #[test]
    fn a_refused_launch_still_tells_what_the_kernel_needs() {
        let too_many = Overrides { reserved_registers: Some(200), ..Overrides::default() };
        let replies = replies(&mut Engine::default(), vec![(1, start(too_many))]);
        let news: Vec<_> = replies.iter().map(|reply| &reply.news).collect();
        assert!(
            matches!(news[..], [News::Compiled(needs), News::Failed(Failure::Launch(_))] if needs.registers < 32)
        );
    }
}
