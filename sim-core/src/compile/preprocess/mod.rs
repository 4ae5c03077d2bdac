//! Directives and macros: the built-in headers and the reader's files in, one list of tokens out.

mod condition;
mod macros;
mod token;

pub use token::{Kind, Name, Token, spell, tokenize};

use super::{library, limits};
use crate::source::{Diagnostic, Source, Span};
use macros::Macros;

/// `#pragma unroll N` reaches the parser as this word and `(N)`.
pub const UNROLL: &str = "__unroll__";

const PREDEFINED: &str = "
#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000
#define __linux__ 1
#define __x86_64__ 1
#define __LP64__ 1
#define __FILE__ \"kernel\"
#define NULL nullptr
";

/// Headers of the toolkit and the C library that people also include in quotes.
const SYSTEM_HEADERS: [&str; 14] = [
    "curand",
    "cuComplex.h",
    "cuda.h",
    "cuda_",
    "cublas",
    "device_",
    "cooperative_groups",
    "mma.h",
    "vector_",
    "std",
    "math",
    "float.h",
    "assert.h",
    "time.h",
];

pub struct Preprocessed {
    pub library: Vec<Token>,
    pub tokens: Vec<Token>,
    /// Quoted includes that the source does not hold.
    pub missing_includes: Vec<String>,
}

/// `architecture` is a compute capability such as 90, or `None` to see the file as the host compiler does.
pub fn preprocess(source: &Source, architecture: Option<u32>) -> Result<Preprocessed, Diagnostic> {
    let bytes: usize = source.files.iter().map(|file| file.text.len()).sum();
    if bytes > limits::SOURCE_BYTES || source.files.len() >= usize::from(library::FIRST_FILE) {
        let message = format!("the source has {bytes} bytes, past the limit of {}", limits::SOURCE_BYTES);
        return Err(Diagnostic::new(Span::default(), message));
    }
    let mut preprocessor = Preprocessor {
        source,
        macros: Macros::default(),
        pending: Vec::new(),
        output: Vec::new(),
        once: Vec::new(),
        packs: false,
        missing_includes: Vec::new(),
    };
    preprocessor.file(PREDEFINED, library::FIRST_FILE, 0)?;
    if let Some(architecture) = architecture {
        preprocessor.macros.define(&tokenize(&format!("__CUDA_ARCH__ {architecture}0"), 0));
    }
    for ((_, text), file) in library::HEADERS.iter().zip(library::FIRST_FILE..) {
        preprocessor.file(text, file, 0)?;
    }
    let library = std::mem::take(&mut preprocessor.output);
    if let Some(main) = source.files.first() {
        preprocessor.file(&main.text, 0, 0)?;
    }
    Ok(Preprocessed { library, tokens: preprocessor.output, missing_includes: preprocessor.missing_includes })
}

/// What a file includes in quotes, whatever `#if` surrounds it.
pub fn quoted_includes(text: &str) -> Vec<String> {
    let tokens = tokenize(text, 0);
    let is_include =
        |line: &&[Token]| line[0].is("#") && line[1].is("include") && line[2].kind == Kind::String;
    tokens.windows(3).filter(is_include).map(|line| line[2].text.trim_matches('"').to_owned()).collect()
}

/// What the parser sees of a pragma: nothing, unless it asks for unrolling.
fn unroll_tokens(pragma: &[Token]) -> Vec<Token> {
    let (span, count) = match pragma {
        [word, count @ ..] if word.is("unroll") => (word.span, count.to_vec()),
        [word] if word.is("nounroll") => (word.span, vec![Token::new(Kind::Number, "1", word.span)]),
        _ => return Vec::new(),
    };
    let mut tokens = vec![Token::new(Kind::Word, UNROLL, span), Token::new(Kind::Punctuation, "(", span)];
    tokens.extend(count);
    tokens.push(Token::new(Kind::Punctuation, ")", span));
    tokens
}

struct Preprocessor<'a> {
    source: &'a Source,
    macros: Macros,
    /// Text not yet expanded. It waits for the macros to change, as a macro call may span an `#if`.
    pending: Vec<Token>,
    output: Vec<Token>,
    once: Vec<u16>,
    /// Under a `#pragma pack`.
    packs: bool,
    missing_includes: Vec<String>,
}

struct Conditional {
    span: Span,
    active: bool,
    /// A branch has been taken, or the whole lies in skipped text.
    settled: bool,
}

impl Preprocessor<'_> {
    fn file(&mut self, text: &str, file: u16, depth: usize) -> Result<(), Diagnostic> {
        let tokens = tokenize(text, file);
        self.macros.count(tokens.len().max(text.len() / 16), Span { file, line: 1, column: 1, length: 1 })?;
        if let Some(comment) = tokens.last().filter(|last| last.is(token::UNCLOSED_COMMENT)) {
            return Err(Diagnostic::new(comment.span, token::UNCLOSED_COMMENT));
        }
        let mut open: Vec<Conditional> = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let active = open.last().is_none_or(|conditional| conditional.active);
            match line {
                [hash, name, rest @ ..] if hash.is("#") => match &*name.text {
                    "if" | "ifdef" | "ifndef" => {
                        let taken = active && self.test(name, rest)?;
                        open.push(Conditional { span: name.span, active: taken, settled: taken || !active });
                    }
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                        let unopened =
                            || Diagnostic::new(name.span, format!("this `#{}` has no `#if`", name.text));
                        let mut conditional = open.pop().ok_or_else(unopened)?;
                        if !name.is("endif") {
                            conditional.active = !conditional.settled && self.test(name, rest)?;
                            conditional.settled |= conditional.active;
                            open.push(conditional);
                        }
                    }
                    _ if active => self.directive(name, rest, depth)?,
                    _ => {}
                },
                [hash] if hash.is("#") => {}
                _ if active && self.packs => self.add_packed(line),
                _ if active => self.pending.extend_from_slice(line),
                _ => {}
            }
        }
        match open.last() {
            Some(conditional) => Err(Diagnostic::new(conditional.span, "this `#if` has no `#endif`")),
            None => self.flush(),
        }
    }

    /// Marks each struct as packed, so that the parser refuses it.
    fn add_packed(&mut self, line: &[Token]) {
        for token in line {
            self.pending.push(token.clone());
            if token.is("struct") || token.is("class") {
                let attribute = tokenize("__attribute__((packed))", 0).into_iter();
                self.pending.extend(attribute.map(|part| Token { span: token.span, ..part }));
            }
        }
    }

    fn flush(&mut self) -> Result<(), Diagnostic> {
        self.macros.expand(std::mem::take(&mut self.pending), &mut self.output)
    }

    fn test(&mut self, directive: &Token, line: &[Token]) -> Result<bool, Diagnostic> {
        let defined = line.first().is_some_and(|name| self.macros.is_defined(&name.text));
        match &*directive.text {
            "else" => Ok(true),
            "ifdef" | "elifdef" => Ok(defined),
            "ifndef" | "elifndef" => Ok(!defined),
            _ => condition::holds(line, &mut self.macros, directive.span),
        }
    }

    fn directive(&mut self, name: &Token, line: &[Token], depth: usize) -> Result<(), Diagnostic> {
        match &*name.text {
            "define" => {
                self.flush()?;
                let malformed =
                    || Diagnostic::new(name.span, "`#define` needs a name, and a `)` to each `(`");
                self.macros.define(line).ok_or_else(malformed)?;
                if line[0].is("NDEBUG") {
                    self.macros.define(&tokenize("assert(...) ((void)0)", 0));
                }
            }
            "undef" => {
                self.flush()?;
                self.macros.undefine(&spell(line));
            }
            "include" => self.include(&spell(line), name.span, depth)?,
            "pragma" if spell(line) == "once" => self.once.push(name.span.file),
            "pragma" if line.first().is_some_and(|word| word.is("pack")) => {
                self.packs = line.iter().any(|token| token.kind == Kind::Number);
            }
            "pragma" => self.pending.extend(unroll_tokens(line)),
            // With a header missing, the test that led here may have gone the wrong way.
            "error" if self.missing_includes.is_empty() => {
                return Err(Diagnostic::new(name.span, format!("#error {}", spell(line))));
            }
            "error" | "warning" | "line" | "import" | "include_next" => {}
            _ if name.kind == Kind::Number => {}
            _ => {
                let message = format!("`#{}` is not a preprocessor directive", name.text);
                return Err(Diagnostic::new(name.span, message));
            }
        }
        Ok(())
    }

    fn include(&mut self, spelling: &str, span: Span, depth: usize) -> Result<(), Diagnostic> {
        fn base(path: &str) -> &str {
            path.rsplit(['/', '\\']).next().unwrap_or(path)
        }
        let (name, quoted) = (spelling.trim_matches(['"', '<', '>']), spelling.starts_with('"'));
        let files = &self.source.files;
        let found = files.iter().position(|file| file.name == name);
        let found = found.or_else(|| files.iter().position(|file| quoted && base(&file.name) == base(name)));
        match found {
            Some(index) if self.once.contains(&(index as u16)) => {}
            Some(_) if depth == limits::INCLUDE_DEPTH => {
                let message = format!("includes nest past the limit of {} levels", limits::INCLUDE_DEPTH);
                return Err(Diagnostic::new(span, message));
            }
            Some(index) => self.file(&files[index].text, index as u16, depth + 1)?,
            None if quoted && !SYSTEM_HEADERS.iter().any(|system| name.starts_with(system)) => {
                self.missing_includes.push(name.to_owned());
            }
            None => {}
        }
        Ok(())
    }
}
