//! Statements. Those that no path reaches are passed over.

use super::emit::Label;
use super::initialize::Start;
use super::overload::Call;
use super::scope::Entity;
use super::types::{Number, Shape};
use super::{Form, Frame, Lowered, Lowering, Mode, Operand, report};
use crate::compile::ir::{BlockId, Unroll};
use crate::compile::library;
use crate::compile::parse::ast::*;
use crate::isa::Compare;
use crate::source::Diagnostic;

/// Lowers one part of a loop.
type Part<'p, 'a> = &'p mut dyn FnMut(&mut Lowering<'a>) -> Lowered<()>;

impl<'a> Lowering<'a> {
    pub fn statements(&mut self, statements: &[Stmt]) -> Lowered<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> Lowered<()> {
        let scope = match &statement.kind {
            _ if !self.reachable => return Ok(()),
            StmtKind::Block(_) | StmtKind::RangeFor { .. } | StmtKind::Switch { .. } => {
                self.new_scope(self.scope)
            }
            _ => self.scope,
        };
        let lowered = self.nested(scope, |lowering| {
            lowering.point_at(statement.span);
            match &statement.kind {
                StmtKind::Block(inner) => lowering.statements(inner),
                StmtKind::Declare(declarations) => lowering.local_declarations(declarations),
                StmtKind::Expr(expression) => lowering.expression_statement(expression),
                StmtKind::If { is_constexpr, condition, then, otherwise } => {
                    lowering.if_statement(*is_constexpr, condition, then, otherwise.as_deref())
                }
                StmtKind::Loop(repeated) => lowering.loop_statement(repeated),
                StmtKind::RangeFor { variable, range, body } => lowering.range_for(variable, range, body),
                StmtKind::Switch { value, body } => lowering.switch_statement(value, body),
                StmtKind::Return(value) => lowering.return_statement(value.as_ref()),
                other => lowering.simple_statement(other),
            }
        });
        lowered.or_else(|error| self.carry_on(statement, error))
    }

    /// Reports an error in the reader's own code and goes on, to find any others.
    #[inline(never)]
    fn carry_on(&mut self, statement: &Stmt, error: Box<Diagnostic>) -> Lowered<()> {
        if self.mode != Mode::Emit || self.stopped || statement.span.file >= library::FIRST_FILE {
            return Err(error);
        }
        self.report(*error);
        if let StmtKind::Unknown(_) = statement.kind {
            self.has_lost_declarations = true;
        }
        self.reachable = true;
        Ok(())
    }

    fn expression_statement(&mut self, expression: &Expr) -> Lowered<()> {
        let ty = self.expression(expression)?.ty;
        match &expression.kind {
            ExprKind::Name(path) if self.is_callable(ty) => {
                self.fail(&format!("this does not call `{}`: add `()`", path.last.name))
            }
            _ => Ok(()),
        }
    }

    /// The body of an `if` or a loop, which is a scope even without braces.
    fn substatement(&mut self, statement: &Stmt) -> Lowered<()> {
        let outer = self.scope;
        if matches!(statement.kind, StmtKind::Declare(_)) {
            self.scope = self.new_scope(outer);
        }
        let lowered = self.statement(statement);
        self.scope = outer;
        lowered
    }

    #[inline(never)]
    fn simple_statement(&mut self, kind: &StmtKind) -> Lowered<()> {
        let (labels, misplaced): (fn(&mut Frame) -> &mut Vec<Label>, _) = match kind {
            StmtKind::Break => (|frame| &mut frame.breaks, "this `break` is outside any loop or `switch`"),
            StmtKind::Continue => (|frame| &mut frame.continues, "this `continue` is outside any loop"),
            StmtKind::Unknown(reason) => return Err(reason.clone().into()),
            _ => return self.fail("this `case` is outside any `switch`"),
        };
        let mut label = labels(self.frame()?).pop().ok_or_else(|| self.error(misplaced))?;
        self.leave(&mut label, None);
        labels(self.frame()?).push(label);
        Ok(())
    }

    fn frame(&mut self) -> Lowered<&mut Frame> {
        self.frames.last_mut().ok_or_else(report::already_reported)
    }

    #[inline(never)]
    fn local_declarations(&mut self, declarations: &[Declaration]) -> Lowered<()> {
        let mut outcome = Ok(());
        for declaration in declarations {
            let declared = match declaration {
                Declaration::Variable(variable) => self.local_variable(variable),
                Declaration::StaticAssert(condition, message) => {
                    self.static_assertion(condition, message.as_deref())
                }
                Declaration::Function(function) if function.parameters.is_empty() => self.fail(&format!(
                    "with empty brackets this declares a function: write `{}` without them",
                    function.name()
                )),
                Declaration::Function(function) if function.body.is_some() => {
                    self.fail("a function cannot be defined inside another: is a `}` missing above?")
                }
                Declaration::Function(_) => Ok(()),
                _ => {
                    self.declare(self.scope, declaration);
                    Ok(())
                }
            };
            outcome = outcome.and(declared);
        }
        outcome
    }

    pub fn static_assertion(&mut self, condition: &Expr, message: Option<&str>) -> Lowered<()> {
        if self.constant_integer(condition)? != 0 {
            return Ok(());
        }
        self.point_at(condition.span);
        self.fail(&format!(
            "static_assert failed{}",
            message.filter(|text| !text.is_empty()).map(|text| format!(": {text}")).unwrap_or_default()
        ))
    }

    #[inline(never)]
    fn if_statement(
        &mut self,
        is_constexpr: bool,
        condition: &Expr,
        then: &Stmt,
        otherwise: Option<&Stmt>,
    ) -> Lowered<()> {
        if is_constexpr {
            let taken = if self.constant_integer(condition)? != 0 { Some(then) } else { otherwise };
            return taken.map_or(Ok(()), |taken| self.substatement(taken));
        }
        let [mut yes, mut no, mut end] = Default::default();
        self.test(condition, &mut yes, &mut no)?;
        self.arrive(yes);
        self.substatement(then)?;
        self.leave(&mut end, None);
        self.arrive(no);
        otherwise.map_or(Ok(()), |otherwise| self.substatement(otherwise))?;
        self.arrive(end);
        Ok(())
    }

    #[inline(never)]
    fn loop_statement(&mut self, repeated: &Loop) -> Lowered<()> {
        let unroll = match &repeated.unroll {
            None => Unroll::Automatic,
            Some(None) => Unroll::Full,
            // nvcc ignores a count that makes no sense.
            Some(Some(count)) => match self.constant_integer(count).map(u32::try_from) {
                Ok(Ok(count @ 1..)) => Unroll::By(count),
                _ => Unroll::Automatic,
            },
        };
        let test = |lowering: &mut Self| match &repeated.condition {
            Some(condition) => lowering.stay_if(&mut |lowering, yes, no| lowering.test(condition, yes, no)),
            None => Ok(()),
        };
        self.repeat(
            unroll,
            &mut |lowering| {
                if repeated.tests_first {
                    test(lowering)?;
                }
                lowering.substatement(&repeated.body)
            },
            &mut |lowering| match &repeated.step {
                Some(step) => lowering.expression(step).map(drop),
                None if repeated.tests_first => Ok(()),
                None => test(lowering),
            },
        )
    }

    /// Breaks out of the loop unless a test passes.
    fn stay_if(
        &mut self,
        test: &mut dyn FnMut(&mut Self, &mut Label, &mut Label) -> Lowered<()>,
    ) -> Lowered<()> {
        let (mut stay, mut exit) = (Label::default(), self.frame()?.breaks.pop().unwrap_or_default());
        let tested = test(self, &mut stay, &mut exit);
        self.frame()?.breaks.push(exit);
        self.arrive(stay);
        tested
    }

    /// Writes a loop once, or in an evaluation runs it. `continue` goes from `trip` to `step`.
    fn repeat(&mut self, unroll: Unroll, trip: Part<'_, 'a>, step: Part<'_, 'a>) -> Lowered<()> {
        let header: Option<BlockId> = self.is_emitting().then(|| self.builder.new_block());
        if let Some(header) = header {
            self.builder.jump(header);
            self.builder.switch_to(header);
            self.builder.unroll(header, unroll);
        }
        self.frame()?.breaks.push(Label::default());
        let outcome = loop {
            self.frame()?.continues.push(Label::default());
            let outcome = self.step().and_then(|()| trip(self));
            let continued = self.frame()?.continues.pop().unwrap_or_default();
            self.arrive(continued);
            let outcome = outcome.and_then(|()| step(self));
            if outcome.is_err()
                || self.mode != Mode::Evaluate
                || !self.reachable
                || self.not_constant.is_some()
            {
                break outcome;
            }
        };
        if let Some(header) = header.filter(|_| self.reachable) {
            self.builder.jump(header);
        }
        self.reachable = false;
        let exit = self.frame()?.breaks.pop().unwrap_or_default();
        self.arrive(exit);
        outcome
    }

    #[inline(never)]
    fn range_for(&mut self, variable: &Variable, range: &Expr, body: &Stmt) -> Lowered<()> {
        let (array, first, end) = self.range(range)?;
        let cursor = self.allocate("cursor", first.ty.unqualified(), 1)?;
        self.initialize(cursor, Start::Value(first))?;
        self.repeat(
            Unroll::Automatic,
            &mut |lowering| {
                lowering.stay_if(&mut |lowering, yes, no| {
                    let more = lowering.binary(BinaryOp::NotEqual, cursor, end)?;
                    let more = lowering.truth(more)?;
                    lowering.branch(more, yes, no);
                    Ok(())
                })?;
                let element = match array {
                    Some(array) => lowering.element(array, cursor)?,
                    None => lowering.apply_unary(UnaryOp::Dereference, cursor)?,
                };
                let element = lowering.automatic_variable(variable, Start::Value(element))?;
                lowering
                    .scope_mut(lowering.scope)
                    .names
                    .insert(variable.name.clone(), vec![Entity::Value(element)]);
                lowering.substatement(body)
            },
            &mut |lowering| lowering.apply_increment(BinaryOp::Add, false, cursor).map(drop),
        )
    }

    /// An array with the bounds of its indices, or else what `begin()` and `end()` give.
    fn range(&mut self, range: &Expr) -> Lowered<(Option<Operand>, Operand, Operand)> {
        let mut whole = self.expression(range)?;
        if let Form::List(index) = whole.form
            && let Some(first) = self.list(index).first()
        {
            let item = self.types.adjusted(first.ty).unqualified();
            let ty = self.types.array(item, self.list(index).len() as u32);
            whole = self.make(ty, Start::Value(whole))?;
        }
        if let Shape::Array(_, length @ 1..) = whole.ty.shape {
            let [first, end] = [0, length.into()].map(|index| self.integer(Number::Int.into(), index));
            return Ok((Some(whole), first, end));
        }
        let mut bound = |name| match self.methods(whole, name)? {
            methods if methods.is_empty() => Err(self.type_error(
                "a range `for` needs an array of known size, or `begin()` and `end()`, and this is a {}",
                &[whole.ty],
            )),
            methods => self.call(name, &methods, &Call { object: Some(whole), ..Call::new(&[]) }),
        };
        Ok((None, bound("begin")?, bound("end")?))
    }

    #[inline(never)]
    fn switch_statement(&mut self, value: &Expr, body: &[Stmt]) -> Lowered<()> {
        let (cases, unmatched) = self.dispatch(value, body)?;
        let mut cases = cases.into_iter();
        self.frame()?.breaks.push(unmatched);
        let outcome = body.iter().try_for_each(|statement| match &statement.kind {
            StmtKind::Case(_) => {
                self.arrive(cases.next().unwrap_or_default());
                Ok(())
            }
            // A later case can see a variable that an earlier one declares.
            StmtKind::Declare(declarations) if !self.reachable => self.local_declarations(declarations),
            _ => self.statement(statement),
        });
        let exit = self.frame()?.breaks.pop().unwrap_or_default();
        self.arrive(exit);
        outcome
    }

    /// Compares the value with each case. Gives their labels, and that of a value that none takes.
    fn dispatch(&mut self, value: &Expr, body: &[Stmt]) -> Lowered<(Vec<Label>, Label)> {
        let operand = self.expression(value)?;
        let (ty, value) = self.scalar(operand)?;
        let own = ty.number().filter(|number| number.is_integer());
        let own = own.ok_or_else(|| self.type_error("a `switch` needs a whole number, not a {}", &[ty]))?;
        let (number, value) = (own.promoted(), self.convert_number(value, own, own.promoted()));
        let (mut labels, mut default) = (Vec::new(), None);
        for statement in body {
            let StmtKind::Case(case) = &statement.kind else { continue };
            let [mut matched, mut next] = Default::default();
            if let Some(case) = case {
                let wanted = self.constant_integer(case)?;
                let wanted = self.builder.constant(number.width(), wanted as u64);
                let equal = self.compare(Compare::Eq, number, value, wanted);
                self.branch(equal, &mut matched, &mut next);
                self.arrive(next);
            } else {
                default = Some(labels.len());
            }
            labels.push(matched);
        }
        let mut unmatched = Label::default();
        self.leave(default.map_or(&mut unmatched, |index| &mut labels[index]), None);
        Ok((labels, unmatched))
    }
}
