//! Which kernel to run, with which template arguments.

use super::form::{Candidate, Choices, Field, Origin};
use super::guess;
use super::host::{Kernel, Outline, Site};
use crate::compile::parse::ast::{Primitive, TemplateParameter, TypeKind};
use crate::source::{Diagnostic, Span};

/// A candidate, by its places in the outline's kernels and in the sites.
pub struct Entry {
    pub kernel: usize,
    pub site: Option<usize>,
    pub candidate: Candidate,
}

pub fn entries(outline: &Outline, sites: &[Site]) -> Vec<Entry> {
    let (mut entries, mut names) = (Vec::<Entry>::new(), Vec::new());
    for (index, site) in sites.iter().enumerate() {
        let kernel = &outline.kernels[site.kernel];
        let arguments = parameters(kernel)
            .iter()
            .zip(&site.template)
            .map(|(parameter, text)| Some(spelled(parameter, text.as_ref()?)));
        let name = with_arguments(&kernel.name, &arguments.collect::<Option<Vec<_>>>().unwrap_or_default());
        let id = match names.iter().filter(|&earlier| *earlier == name).count() {
            0 => name.clone(),
            earlier => format!("{name}#{}", earlier + 1),
        };
        names.push(name);
        entries.push(Entry {
            kernel: site.kernel,
            site: Some(index),
            candidate: Candidate { id, span: site.span, launched: true },
        });
    }
    for (index, kernel) in outline.kernels.iter().enumerate() {
        if entries.iter().all(|entry| outline.kernels[entry.kernel].name != kernel.name) {
            let candidate = Candidate { id: kernel.name.clone(), span: kernel.span, launched: false };
            entries.push(Entry { kernel: index, site: None, candidate });
        }
    }
    entries
}

/// An index into `entries`.
pub fn choose(outline: &Outline, entries: &[Entry], wanted: Option<&str>) -> Result<usize, Diagnostic> {
    let fail = |message| Diagnostic::new(Span::default(), message);
    if entries.is_empty() {
        return Err(fail("there is no kernel here: a kernel is a function marked `__global__`".into()));
    }
    let Some(wanted) = wanted.map(squeezed) else { return Ok(0) };
    let name = wanted.split('<').next().unwrap_or_default();
    let has_name = |entry: &Entry| {
        let own = &outline.kernels[entry.kernel].name;
        own == name || own.ends_with(&format!("::{name}"))
    };
    let exact = entries.iter().position(|entry| squeezed(&entry.candidate.id) == wanted);
    exact.or_else(|| entries.iter().position(has_name)).ok_or_else(|| {
        let ids: Vec<_> = entries.iter().map(|entry| entry.candidate.id.as_str()).collect();
        fail(format!("there is no kernel called `{wanted}`; the file has {}", ids.join(", ")))
    })
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn parameters(kernel: &Kernel) -> &[TemplateParameter] {
    kernel.function.as_ref().map_or(&[], |function| function.template())
}

fn is_bool(parameter: &TemplateParameter) -> bool {
    parameter.value_type.as_ref().is_some_and(|ty| matches!(ty.kind, TypeKind::Primitive(Primitive::Bool)))
}

fn spelled(parameter: &TemplateParameter, text: &str) -> String {
    if is_bool(parameter) { (text != "0").to_string() } else { text.into() }
}

fn with_arguments(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.into() } else { format!("{name}<{}>", arguments.join(", ")) }
}

/// The arguments in `name<a, b<c, d>>`.
fn written_arguments(kernel: &str) -> Vec<&str> {
    let inside =
        kernel.split_once('<').and_then(|(_, rest)| rest.rsplit_once('>')).map_or("", |(inside, _)| inside);
    let mut depth = 0;
    let is_separator = |letter| {
        depth += i32::from(matches!(letter, '<' | '(')) - i32::from(matches!(letter, '>' | ')'));
        letter == ',' && depth == 0
    };
    inside.split(is_separator).map(str::trim).filter(|text| !text.is_empty()).collect()
}

/// A kernel's template arguments.
pub struct Instance {
    pub fields: Vec<Field>,
    /// Whether the reader's arguments differ from the launch's, so that the launch no longer applies.
    pub departs: bool,
    /// The one number that nothing gives, by its index in `fields`, and the values to try for it.
    pub open: Option<(usize, [u32; 3])>,
}

impl Instance {
    pub fn new(kernel: &Kernel, site: Option<&Site>, choices: &Choices, is_grid_flat: bool) -> Self {
        let written = written_arguments(choices.kernel.as_deref().unwrap_or_default());
        let (mut fields, mut departs) = (Vec::new(), false);
        for (index, parameter) in parameters(kernel).iter().enumerate() {
            let found = site
                .and_then(|site| Some((spelled(parameter, site.template.get(index)?.as_ref()?), site.span)));
            let given =
                choices.values.get(&*parameter.name).map(|text| text.trim()).or(written.get(index).copied());
            let (text, origin) = match (given, found) {
                (given, Some((text, span)))
                    if given.is_none_or(|given| squeezed(given) == squeezed(&text)) =>
                {
                    (text, Origin::Found(span))
                }
                (Some(given), found) => {
                    departs |= found.is_some();
                    (given.into(), Origin::Given)
                }
                _ if parameter.default.is_some() => {
                    (String::new(), Origin::Assumed("the template's default".into()))
                }
                _ if parameter.value_type.is_none() => {
                    ("float".into(), Origin::Assumed("the usual type".into()))
                }
                _ if is_bool(parameter) => ("false".into(), Origin::Assumed("the plain case".into())),
                _ => (String::new(), Origin::Unknown),
            };
            let kind = match &parameter.value_type {
                None => "template type",
                Some(_) if is_bool(parameter) => "template flag",
                Some(_) => NUMBER,
            };
            fields.push(Field {
                key: parameter.name.to_string(),
                kind: kind.into(),
                text,
                origin,
                error: None,
            });
        }
        // Several numbers usually depend on each other, in ways that only their author knows.
        let unknown: Vec<_> =
            (0..fields.len()).filter(|&index| fields[index].origin == Origin::Unknown).collect();
        let open = if let [index] = unknown[..] {
            Some((index, guess::template_numbers(&fields[index].key, is_grid_flat)))
        } else {
            None
        };
        Self { fields, departs, open }
    }

    pub fn assume(&mut self, index: usize, value: u32) {
        (self.fields[index].text, self.fields[index].origin) =
            (value.to_string(), Origin::Assumed("a usual value".into()));
    }

    pub fn name(&self, kernel: &Kernel) -> String {
        let texts = self.fields.iter().map(|field| field.text.clone());
        let arguments: Vec<_> = texts.take_while(|text| !text.is_empty()).collect();
        with_arguments(&kernel.name, &arguments)
    }

    /// The number, where the template takes just one.
    pub fn tile(&self) -> Option<u32> {
        let mut numbers = self.fields.iter().filter(|field| field.kind == NUMBER);
        numbers.next().filter(|_| numbers.next().is_none())?.text.parse().ok()
    }
}

const NUMBER: &str = "template number";
