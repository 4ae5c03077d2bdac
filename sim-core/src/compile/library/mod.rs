//! CUDA's built-in types and functions, written in CUDA C++ over the compiler's `__builtin_` intrinsics.
//! Every header is read before the reader's file, whose own declarations take precedence.

/// Names and texts, in the order in which they are read.
pub const HEADERS: &[(&str, &str)] = &[
    ("core.cuh", include_str!("core.cuh")),
    ("limits.cuh", include_str!("limits.cuh")),
    ("standard.cuh", include_str!("standard.cuh")),
    ("integer.cuh", include_str!("integer.cuh")),
    ("float.cuh", include_str!("float.cuh")),
    ("maths.cuh", include_str!("maths.cuh")),
    ("half.cuh", include_str!("half.cuh")),
    ("complex.cuh", include_str!("complex.cuh")),
    ("memory.cuh", include_str!("memory.cuh")),
    ("warp.cuh", include_str!("warp.cuh")),
    ("groups.cuh", include_str!("groups.cuh")),
    ("wmma.cuh", include_str!("wmma.cuh")),
];

/// Tokens of the headers have spans with file numbers from here up.
pub const FIRST_FILE: u16 = 0xff00;

#[cfg(test)]
mod tests {
    use crate::compile::parse::ast::{Declaration, Stmt, StmtKind};
    use crate::compile::parse::{Unit, parse};
    use crate::source::{Diagnostic, Source};

    fn in_statement<'a>(statement: &'a Stmt, errors: &mut Vec<&'a Diagnostic>) {
        match &statement.kind {
            StmtKind::Unknown(reason) => errors.push(reason),
            StmtKind::Block(statements) => statements.iter().for_each(|inner| in_statement(inner, errors)),
            StmtKind::Loop(repeated) => in_statement(&repeated.body, errors),
            StmtKind::If { then, otherwise, .. } => {
                [then].into_iter().chain(otherwise).for_each(|inner| in_statement(inner, errors));
            }
            _ => {}
        }
    }

    fn in_declarations<'a>(
        unit: &'a Unit,
        declarations: &'a [Declaration],
        errors: &mut Vec<&'a Diagnostic>,
    ) {
        for declaration in declarations {
            match declaration {
                Declaration::Broken { reason, .. } => errors.push(reason),
                Declaration::Namespace(_, members) => in_declarations(unit, members, errors),
                Declaration::Record(record) => {
                    in_declarations(unit, record.members.as_deref().unwrap_or(&[]), errors)
                }
                Declaration::Function(function) => {
                    let statements = function.body.iter().flat_map(|body| unit.body(body));
                    statements.for_each(|statement| in_statement(statement, errors));
                }
                _ => {}
            }
        }
    }

    /// The parser passes over what it cannot read, so a mistake here would otherwise wait for a kernel to meet it.
    #[test]
    fn every_declaration_and_body_parses() {
        let unit = parse(&Source::single("empty.cu", ""), Some(90)).unwrap();
        let mut errors = Vec::new();
        in_declarations(&unit, &unit.library, &mut errors);
        assert!(errors.is_empty(), "{errors:?}");
    }
}
