//! Statements, with branches that cannot be decided and loops that are too long.

use super::types::Type;
use super::{GENEROUS_WORK, Host, LOOP_WORK, Meaning, SHORT_LOOP_WORK, Value};
use crate::compile::parse::ast::*;
use crate::source::Span;

/// A loop around launches stops after this many rounds that found no new one.
const IDLE_ROUNDS: u32 = 2;

pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Host<'_> {
    /// Statements outside any function, as in a snippet from a blog.
    pub(super) fn run_snippets(&mut self) {
        for declaration in &self.unit.declarations {
            if let Declaration::Statement(statement) = declaration {
                self.missed_something = true;
                self.execute(statement);
            }
        }
    }

    /// Places in the built-in headers mean nothing to the reader.
    pub(super) fn move_to(&mut self, span: Span) {
        if span.file < crate::compile::FIRST_BUILT_IN_FILE {
            self.span = span;
        }
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Flow {
        let locals = self.locals.len();
        let mut flows = statements.iter().map(|statement| self.execute(statement));
        let flow = flows.find(|flow| !matches!(flow, Flow::Next));
        self.locals.truncate(locals);
        flow.unwrap_or(Flow::Next)
    }

    fn execute(&mut self, statement: &Stmt) -> Flow {
        self.move_to(statement.span);
        self.nested(Flow::Break, |host| {
            match &statement.kind {
                StmtKind::Block(statements) => return host.block(statements),
                StmtKind::Declare(declarations) => {
                    declarations.iter().for_each(|declaration| host.declare(declaration))
                }
                StmtKind::Expr(expression) => drop(host.evaluate(expression)),
                StmtKind::If { condition, then, otherwise, .. } => {
                    return host.branch(condition, then, otherwise.as_deref());
                }
                StmtKind::Loop(repeated) => return host.run_loop(repeated),
                StmtKind::RangeFor { variable, range, body } => return host.range_for(variable, range, body),
                StmtKind::Switch { value, body } => return host.switch(value, body),
                StmtKind::Case(_) => {}
                StmtKind::Break => return Flow::Break,
                StmtKind::Continue => return Flow::Continue,
                StmtKind::Return(value) => {
                    return Flow::Return(value.as_ref().map_or(Value::Unknown, |value| host.value(value)));
                }
                StmtKind::Unknown(_) => host.missed_something = true,
            }
            Flow::Next
        })
    }

    fn scoped(&mut self, statement: &Stmt) -> Flow {
        self.block(std::slice::from_ref(statement))
    }

    fn branch(&mut self, condition: &Expr, then: &Stmt, otherwise: Option<&Stmt>) -> Flow {
        let condition = self.value(condition);
        let flow = match (condition.truth(), otherwise) {
            (Some(true), _) => self.scoped(then),
            (Some(false), Some(otherwise)) => self.scoped(otherwise),
            (Some(false), None) => Flow::Next,
            // What cannot be decided is mostly a failure or an option, so `else` is the likely way.
            (None, _) => {
                self.doubtfully(std::slice::from_ref(then));
                let outer = std::mem::replace(&mut self.in_doubt, true);
                otherwise.map(|otherwise| self.scoped(otherwise));
                self.in_doubt = outer;
                Flow::Next
            }
        };
        // `main` gives up early when it lacks arguments, which we go on to assume.
        let gives_up = self.frame.calls == 1 && condition.number().is_some_and(|number| number.assumed);
        if gives_up && matches!(flow, Flow::Return(_)) { Flow::Next } else { flow }
    }

    /// Runs what may not really run, for its launches and allocations; known numbers are put back afterwards.
    fn doubtfully(&mut self, statements: &[Stmt]) {
        let own = self.frame.first_local..self.locals.len() as u32;
        let before: Vec<_> = own.clone().map(|index| self.local_value(index).number()).collect();
        self.work += before.len() as u64 / 4;
        let outer = std::mem::replace(&mut self.in_doubt, true);
        self.block(statements);
        self.in_doubt = outer;
        for (index, old) in own.zip(before) {
            if let Some(old) = old.filter(|&old| self.local_value(index).number() != Some(old)) {
                self.store_local(index, Value::Number(old.doubted(true)));
            }
        }
    }

    fn switch(&mut self, value: &Expr, body: &[Stmt]) -> Flow {
        let value = self.number(value);
        let (mut labels, mut chosen, mut default) = (Vec::new(), None, None);
        for (index, statement) in body.iter().enumerate() {
            let StmtKind::Case(label) = &statement.kind else { continue };
            labels.push(index);
            match label.as_ref().map(|label| self.number(label)) {
                None => default = Some(index),
                Some(Some(label)) if value.is_some_and(|value| value.as_i64() == label.as_i64()) => {
                    chosen = Some(index)
                }
                Some(_) => {}
            }
        }
        if chosen.is_none() && value.is_none_or(|value| value.assumed) {
            labels.into_iter().for_each(|index| self.doubtfully(&body[index..]));
            return Flow::Next;
        }
        match chosen.or(default).map(|index| self.block(&body[index..])) {
            Some(Flow::Break) | None => Flow::Next,
            Some(flow) => flow,
        }
    }

    fn run_loop(&mut self, repeated: &Loop) -> Flow {
        let (start, mut is_judged) = (self.work, false);
        self.repeat(&repeated.body, &mut |host, round| {
            if !is_judged && host.work - start > LOOP_WORK / 8 {
                is_judged = true;
                host.stop_if_hopeless(repeated, round, host.work - start);
            }
            if let Some(step) = repeated.step.as_ref().filter(|_| round > 0) {
                host.evaluate(step);
            }
            match &repeated.condition {
                Some(condition) if round > 0 || repeated.tests_first => host.value(condition).truth(),
                _ => Some(true),
            }
        })
    }

    /// Spends no more on a loop `i < n` whose pace shows that it cannot finish within its share.
    fn stop_if_hopeless(&mut self, repeated: &Loop, round: i64, spent: u64) -> Option<()> {
        let ExprKind::Binary(BinaryOp::Less | BinaryOp::LessEqual, counter, end) =
            &repeated.condition.as_ref()?.kind
        else {
            return None;
        };
        let is_counting =
            matches!(counter.kind, ExprKind::Name(_)) && self.number(counter)?.as_i64().abs_diff(round) <= 1;
        if is_counting && spent as f64 / round as f64 * self.number(end)?.as_f64() > 1.2 * LOOP_WORK as f64 {
            self.budget.as_mut()?.end = 0;
        }
        Some(())
    }

    fn range_for(&mut self, variable: &Variable, range: &Expr, body: &Stmt) -> Flow {
        let listed = if let ExprKind::List(items) = &range.kind { Some(items) } else { None };
        let whole = self.evaluate(range);
        let elements = self.elements(&whole);
        self.repeat(body, &mut |host, round| {
            let item = match (listed, &elements) {
                (Some(items), _) if round < items.len() as i64 => {
                    Meaning::Value(host.value(&items[round as usize]))
                }
                (_, Some((first, len))) if round < len.as_i64() => Meaning::Place(first.element(round)?),
                (None, None) => {
                    host.bind_value(&variable.name, Type::Unknown, Value::Unknown);
                    return None;
                }
                _ => return Some(false),
            };
            host.bind_parameter(variable, item);
            Some(true)
        })
    }

    /// `begin` starts the given round, and says whether it runs; a round that may or may not is the last.
    pub(super) fn repeat(
        &mut self,
        body: &Stmt,
        begin: &mut dyn FnMut(&mut Self, i64) -> Option<bool>,
    ) -> Flow {
        let launches = self.budget.is_none() && self.may_launch(body);
        let owns_budget = self.budget.is_none() && !launches;
        if owns_budget {
            self.open_budget();
        }
        let (start, locals, mut idle_rounds) = (self.work, self.locals.len(), 0);
        let (mut flow, mut is_finished) = (Flow::Next, true);
        for round in 0.. {
            self.locals.truncate(locals);
            let (goes_on, sites) = (begin(self, round), self.found.sites.len());
            is_finished = goes_on == Some(false);
            if is_finished || (round > 0 && (idle_rounds == IDLE_ROUNDS || self.is_over_budget())) {
                // Rounds as long as these may each set up a buffer.
                self.missed_something |=
                    !is_finished && !launches && (self.work - start) / round.max(1) as u64 > LOOP_WORK / 8;
                break;
            }
            match self.scoped(body) {
                Flow::Next | Flow::Continue if goes_on.is_some() => {}
                Flow::Next | Flow::Continue => break,
                end => {
                    (flow, is_finished) = (if matches!(end, Flow::Break) { Flow::Next } else { end }, true);
                    break;
                }
            }
            idle_rounds += u32::from(launches && self.found.sites.len() == sites);
        }
        self.locals.truncate(locals);
        if !is_finished {
            self.leave_unfinished(start);
        }
        if owns_budget {
            self.budget = None;
        }
        flow
    }

    pub(super) fn open_budget(&mut self) {
        let is_worth_it =
            self.work < GENEROUS_WORK && self.launches_seen.len() < self.outline.launch_expressions.max(1);
        self.budget = Some(self.work..self.work + if is_worth_it { LOOP_WORK } else { SHORT_LOOP_WORK });
        self.touched.clear();
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.budget.as_ref().is_some_and(|budget| self.work > budget.end)
    }

    /// Marks what has been written since `start` as short of its real value.
    fn leave_unfinished(&mut self, start: u64) {
        self.work += (self.touched.len() + self.locals.len()) as u64 / 4;
        for &index in self.touched.iter().filter(|_| self.budget.is_some()) {
            let allocation = &mut self.allocations[index as usize];
            if allocation.stamp > start {
                allocation.contents.leave_unfinished();
            }
        }
        for index in 0..self.locals.len() as u32 {
            if self.locals[index as usize].stamp > start {
                self.store_local(index, self.local_value(index).assumed());
            }
        }
    }

    fn may_launch(&mut self, statement: &Stmt) -> bool {
        let address = std::ptr::from_ref(statement).addr();
        *self.launching.entry(address).or_insert_with(|| self.outline.may_launch(self.unit, statement))
    }
}
