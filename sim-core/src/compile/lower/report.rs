//! The wording of errors that many places raise, and their collection.

use super::scope::ScopeId;
use super::types::Type;
use super::{Lowered, Lowering};
use crate::compile::{library, limits};
use crate::source::{Diagnostic, Span};

pub fn already_reported() -> Box<Diagnostic> {
    Diagnostic::new(Span::default(), "").into()
}

impl Lowering<'_> {
    pub fn error(&self, message: &str) -> Box<Diagnostic> {
        Diagnostic::new(self.builder.span, message).into()
    }

    pub fn fail<T>(&self, message: &str) -> Lowered<T> {
        Err(self.error(message))
    }

    pub fn unsupported(&self, what: &str) -> Box<Diagnostic> {
        Diagnostic::unsupported(self.builder.span, what).into()
    }

    /// Each `{}` of the message stands for one of the types.
    pub fn type_error(&self, message: &str, types: &[Type]) -> Box<Diagnostic> {
        let mut parts = message.split("{}");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (part, &ty) in parts.zip(types) {
            let name = self.types.name(ty);
            if (text == "a " || text.ends_with(" a "))
                && (name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) || name.starts_with("un"))
            {
                text.insert(text.len() - 1, 'n');
            }
            text += &format!("`{name}`{part}");
        }
        self.error(&text)
    }

    /// Reports that a limit is passed, and ends the lowering.
    pub fn stop(&mut self, subject: &str, limit: usize, unit: &str) -> Box<Diagnostic> {
        self.report(*self.error(&format!("{subject} past the limit of {limit} {unit}")));
        self.stopped = true;
        already_reported()
    }

    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if diagnostic.message.is_empty() || self.stopped {
            return;
        }
        if let Some(header) = diagnostic.span.file.checked_sub(library::FIRST_FILE) {
            let (name, line) = (library::HEADERS[usize::from(header)].0, diagnostic.span.line);
            diagnostic.message += &format!(" (in line {line} of the built-in {name})");
            diagnostic.span = self.builder.span;
        }
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
        self.stopped = self.diagnostics.len() == limits::ERRORS;
    }

    /// `inside` is the struct or namespace that the name was sought in, with its name.
    pub fn undeclared(&self, name: &str, inside: Option<(ScopeId, &str)>) -> Box<Diagnostic> {
        if let Some(reason) = self.broken.get(name) {
            return reason.clone().into();
        } else if let Some(feature) = missing_feature(name, inside.map(|(_, owner)| owner)) {
            return self.unsupported(&format!("`{name}` is part of {feature}, which"));
        } else if self.has_lost_declarations && inside.is_none() {
            return already_reported();
        }
        let (mut message, scopes) = match inside {
            Some((scope, owner)) => (format!("`{owner}` has no member `{name}`"), vec![scope]),
            None => (format!("`{name}` is not declared"), self.outwards(self.scope).collect()),
        };
        let scopes = scopes.into_iter().flat_map(|scope| self.with_included(scope));
        let names = scopes.flat_map(|scope| self.scope(scope).names.keys()).map(|known| &**known);
        let missing = &self.unit.missing_includes;
        if !missing.is_empty() && inside.is_none() {
            let files = missing.join("\" or \"");
            message += &format!(
                ". It may come from \"{files}\", which is included but missing: paste that file's text in place of the `#include`"
            );
        } else if let Some(nearest) =
            nearest(name, &mut names.chain("printf assert float double int unsigned const return".split(' ')))
        {
            message += &format!(". Did you mean `{nearest}`?");
        }
        self.error(&message)
    }
}

/// The part of CUDA or C++ that a name belongs to, if it is one that we lack.
fn missing_feature(name: &str, owner: Option<&str>) -> Option<&'static str> {
    const FEATURES: [(&str, &str); 11] = [
        ("tex1D tex2D tex3D texCube cudaTexture CUtex", "texture memory"),
        ("surf1D surf2D surf3D cudaSurface CUsurf", "surface memory"),
        ("curand", "cuRAND"),
        ("__pipeline memcpy_async", "asynchronous copying"),
        ("__cvta", "inline PTX"),
        ("__nv_fp8 __nv_fp6 __nv_fp4 __nv_cvt __float_to_tf32", "TF32, FP8 and narrower arithmetic"),
        ("this_cluster cluster_group", "the thread block cluster interface"),
        ("thrust", "Thrust"),
        ("cutlass", "CUTLASS"),
        ("torch", "PyTorch's host interface"),
        ("cudaMalloc cudaFree cudaMem cudaDevice cudaStream cudaGraph", "the CUDA runtime inside a kernel"),
    ];
    match (owner, name) {
        (Some("cuda"), _) => Some("libcu++"),
        (Some("std"), _) => Some("the host's C++ library"),
        (None, "cub") => Some("CUB"),
        (None, "cute") => Some("CUTLASS"),
        (None, "texture") => Some("texture memory"),
        _ => {
            let belongs = |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
            FEATURES.iter().find(|(prefixes, _)| belongs(prefixes)).map(|(_, feature)| *feature)
        }
    }
}

/// The name that `wrong` is most likely a slip for.
pub fn nearest<'a>(wrong: &str, names: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (wrong.len() / 3).min(3);
    let plausible = names.filter(|name| name.len().abs_diff(wrong.len()) <= allowed && name.len() < 64);
    let scored = plausible
        .map(|name| (strsim::osa_distance(&name.to_ascii_lowercase(), &wrong.to_ascii_lowercase()), name));
    scored.min().filter(|&(distance, name)| distance <= allowed && name != wrong).map(|(_, name)| name)
}
