//! The syntax tree. Names are not resolved: `T(x)` is a call, and the `N` of `Tile<N>` a type name.

pub use crate::compile::preprocess::Name;
use crate::source::{Diagnostic, Span};
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// `a::b<T>::c`.
#[derive(Clone)]
pub struct Path {
    /// Starts with `::`.
    pub global: bool,
    pub qualifiers: Vec<Segment>,
    pub last: Segment,
    pub span: Span,
}

#[derive(Clone)]
pub struct Segment {
    pub name: Name,
    pub arguments: Option<Vec<TypeOrValue>>,
}

impl Path {
    pub fn plain(name: Name, span: Span) -> Self {
        Self { global: false, qualifiers: Vec::new(), last: Segment { name, arguments: None }, span }
    }

    /// The name, if there is nothing else to the path.
    pub fn as_plain(&self) -> Option<&Name> {
        (!self.global && self.qualifiers.is_empty() && self.last.arguments.is_none())
            .then_some(&self.last.name)
    }
}

/// A template argument or the operand of `sizeof`. A lone path is a `Type`, though it may name a value.
#[derive(Clone)]
pub enum TypeOrValue {
    Type(TypeName),
    Value(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Void,
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Float,
    Double,
}

#[derive(Clone)]
pub struct TypeName {
    pub kind: TypeKind,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

#[derive(Clone)]
pub enum TypeKind {
    Primitive(Primitive),
    Named(Rc<Path>),
    Auto,
    Decltype(Rc<Expr>),
    Pointer(Rc<TypeName>),
    Reference {
        to: Rc<TypeName>,
        rvalue: bool,
    },
    Array(Rc<TypeName>, Option<Rc<Expr>>),
    /// What a function pointer points at.
    Function(Span),
}

impl From<TypeKind> for TypeName {
    fn from(kind: TypeKind) -> Self {
        Self { kind, is_const: false, is_volatile: false, is_restrict: false }
    }
}

impl TypeName {
    /// The path, if there is nothing else to the type.
    pub fn as_path(&self) -> Option<&Path> {
        match &self.kind {
            TypeKind::Named(path) if !self.is_const && !self.is_volatile => Some(path),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum ExprKind {
    /// Also `true`, `false` and characters.
    Integer(u64, Primitive),
    Float(f64, Primitive),
    String(Name),
    Null,
    This,
    Name(Rc<Path>),
    Unary(UnaryOp, Box<Expr>),
    /// `++` with [`BinaryOp::Add`], `--` with [`BinaryOp::Subtract`].
    Step {
        op: BinaryOp,
        postfix: bool,
        target: Box<Expr>,
    },
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `=`, or with an operator `+=` and its kin.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// `p->x` is `(*p).x`.
    Member(Box<Expr>, Rc<Path>),
    /// Any cast. Its operand is a `List` in `T{a, b}`.
    Cast(Rc<TypeName>, Box<Expr>),
    SizeOf(Rc<TypeOrValue>),
    AlignOf(Rc<TypeOrValue>),
    /// `{a, b}`.
    List(Vec<Expr>),
    Lambda(Rc<Lambda>),
    Launch(Rc<Launch>),
    /// `new T[n]` has an array type.
    New(Rc<TypeName>),
    Delete(Box<Expr>),
}

/// `kernel<<<configuration>>>(arguments)`.
pub struct Launch {
    pub kernel: Expr,
    pub configuration: Vec<Expr>,
    pub arguments: Vec<Expr>,
}

pub struct Lambda {
    /// `[=]`.
    pub copies_all: bool,
    /// `[x]` and `[x = value]`.
    pub copied: Vec<(Name, Expr)>,
    /// `[&x]`.
    pub referenced: Vec<Name>,
    /// Every word in the body, to tell what `[=]` copies.
    pub mentioned: Vec<Name>,
    pub function: Rc<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
    Dereference,
    AddressOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
    Comma,
}

impl BinaryOp {
    /// Each operator with its spelling and how tightly it binds, in the order of the variants.
    pub const TABLE: [(Self, &'static str, u8); 19] = [
        (Self::Multiply, "*", 10),
        (Self::Divide, "/", 10),
        (Self::Remainder, "%", 10),
        (Self::Add, "+", 9),
        (Self::Subtract, "-", 9),
        (Self::ShiftLeft, "<<", 8),
        (Self::ShiftRight, ">>", 8),
        (Self::Less, "<", 7),
        (Self::LessEqual, "<=", 7),
        (Self::Greater, ">", 7),
        (Self::GreaterEqual, ">=", 7),
        (Self::Equal, "==", 6),
        (Self::NotEqual, "!=", 6),
        (Self::And, "&", 5),
        (Self::Xor, "^", 4),
        (Self::Or, "|", 3),
        (Self::LogicalAnd, "&&", 2),
        (Self::LogicalOr, "||", 1),
        (Self::Comma, ",", 0),
    ];

    pub fn spelling(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    /// `None` for a division by zero.
    pub fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::Less => (a < b).into(),
            Self::LessEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterEqual => (a >= b).into(),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::And => a & b,
            Self::Xor => a ^ b,
            Self::Or => a | b,
            Self::LogicalAnd => (a != 0 && b != 0).into(),
            Self::LogicalOr => (a != 0 || b != 0).into(),
            Self::Comma => b,
        })
    }
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    /// Also the empty statement. The first clause of `for (a; b; c)` and `if (a; b)` opens a block around it.
    Block(Vec<Stmt>),
    Declare(Vec<Declaration>),
    Expr(Expr),
    If {
        is_constexpr: bool,
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    RangeFor {
        variable: Rc<Variable>,
        range: Expr,
        body: Box<Stmt>,
    },
    Switch {
        value: Expr,
        body: Vec<Stmt>,
    },
    /// `case x:`, or `default:`.
    Case(Option<Expr>),
    Break,
    Continue,
    Return(Option<Expr>),
    /// Text that does not parse, or that is not supported, with the reason.
    Unknown(Diagnostic),
}

pub struct Loop {
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// False for `do`.
    pub tests_first: bool,
    /// `#pragma unroll`, with its count if it has one.
    pub unroll: Option<Option<Expr>>,
}

pub enum Declaration {
    Variable(Rc<Variable>),
    Function(Rc<Function>),
    Record(Rc<Record>),
    Enum(Rc<Enum>),
    Alias(Rc<Alias>),
    /// The members of `extern "C"`, unnamed and inline namespaces are listed with their neighbours instead.
    Namespace(Name, Vec<Declaration>),
    NamespaceAlias(Name, Rc<Path>),
    UsingNamespace(Rc<Path>),
    Using(Rc<Path>),
    StaticAssert(Expr, Option<Name>),
    /// A statement outside any function, as in a snippet from a blog.
    Statement(Stmt),
    /// Text that does not parse, with the names that it may have declared.
    Broken {
        names: Vec<Name>,
        is_kernel: bool,
        is_function: bool,
        reason: Diagnostic,
    },
}

#[derive(Clone, Default)]
pub struct Specifiers {
    pub is_kernel: bool,
    pub is_device: bool,
    pub is_shared: bool,
    pub is_constant: bool,
    pub is_extern: bool,
    pub is_static: bool,
    pub is_constexpr: bool,
    pub is_explicit: bool,
    pub is_virtual: bool,
    pub is_friend: bool,
    pub is_mutable: bool,
    pub is_typedef: bool,
    pub alignment: Option<Rc<TypeOrValue>>,
    pub launch_bounds: Vec<Expr>,
    pub max_registers: Option<Rc<Expr>>,
}

/// A variable, field or parameter. The name is empty for an unnamed parameter or an anonymous union.
pub struct Variable {
    pub name: Name,
    pub span: Span,
    pub ty: TypeName,
    pub specifiers: Specifiers,
    pub template: Vec<TemplateParameter>,
    /// For a parameter, its default.
    pub initializer: Option<Initializer>,
}

pub enum Initializer {
    /// `= value`, `= {a, b}` or `{a, b}`.
    Value(Expr),
    /// `(a, b)`.
    Arguments(Vec<Expr>),
}

#[derive(Clone)]
pub struct TemplateParameter {
    pub name: Name,
    /// `None` for a type parameter.
    pub value_type: Option<TypeName>,
    pub default: Option<TypeOrValue>,
}

pub const CONSTRUCTOR: &str = "(constructor)";
pub const DESTRUCTOR: &str = "(destructor)";
pub const CONVERSION: &str = "(conversion)";

pub struct Function {
    /// Ends in a name, in `operator+` or the like, or in one of the three constants above.
    /// It has template arguments in a specialisation, and qualifiers if defined outside its class.
    pub path: Path,
    pub specifiers: Specifiers,
    /// One list for each `template <...>`: the class's first, for a method defined outside its class.
    pub templates: Vec<Vec<TemplateParameter>>,
    pub result: TypeName,
    pub parameters: Vec<Rc<Variable>>,
    pub is_const: bool,
    /// A constructor's `: field(value)`.
    pub field_initializers: Vec<(Path, Initializer)>,
    pub body: Option<Body>,
}

impl Function {
    pub fn name(&self) -> &Name {
        &self.path.last.name
    }

    pub fn template(&self) -> &[TemplateParameter] {
        self.templates.last().map_or(&[], Vec::as_slice)
    }
}

/// Read it with [`Unit::body`](super::Unit::body), which parses it on first use.
pub struct Body {
    pub(super) tokens: Range<usize>,
    pub(super) locals: Vec<(Name, bool)>,
    pub(super) parsed: OnceCell<Vec<Stmt>>,
    /// Of the closing brace.
    pub end: Span,
}

impl Body {
    /// `= default`.
    pub fn is_defaulted(&self) -> bool {
        self.tokens.is_empty()
    }
}

pub struct Record {
    /// With template arguments in a specialisation.
    pub name: Segment,
    pub span: Span,
    pub is_union: bool,
    pub template: Option<Vec<TemplateParameter>>,
    pub alignment: Option<Rc<TypeOrValue>>,
    pub bases: Vec<TypeName>,
    /// `None` where it is only announced.
    pub members: Option<Vec<Declaration>>,
}

pub struct Enum {
    pub name: Name,
    pub is_scoped: bool,
    pub underlying: Option<TypeName>,
    pub enumerators: Vec<(Name, Option<Expr>)>,
    pub span: Span,
}

/// `typedef`, or `using name = type`.
pub struct Alias {
    pub name: Name,
    pub template: Vec<TemplateParameter>,
    pub ty: TypeName,
}
