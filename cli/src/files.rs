//! Reading sources with what they include, and reading and writing launch files.

use crate::outcome::{Outcome, Stop, warn};
use sim_core::compile::quoted_includes;
use sim_core::launch::Launch;
use sim_core::launch::file::{self, LaunchFile};
use sim_core::source::{Source, SourceFile};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Above the compiler's own limit, which gives the message for anything in between.
const MOST_SOURCE_BYTES: u64 = 4 << 20;
const MOST_LAUNCH_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 1024;

fn read_text(path: &Path, limit: u64) -> Outcome<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| Stop::wrong_call(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > limit {
        return Err(Stop::fault(format!("{} is past the limit of {} MB", path.display(), limit >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(name)
}

/// A quoted include is looked for beside the file that names it, then beside the main file.
/// One that is missing matters only if the kernel needs something from it.
pub fn read_source(main: &Path) -> Outcome<Source> {
    let mut source = Source::single(main.display().to_string(), read_text(main, MOST_SOURCE_BYTES)?);
    let (mut paths, mut next) = (vec![main.to_owned()], 0);
    while let Some(including) = paths.get(next).cloned() {
        for name in quoted_includes(&source.files[next].text) {
            let found =
                [beside(&including, &name), beside(main, &name)].into_iter().find(|path| path.is_file());
            let Some(path) = found.filter(|_| source.files.iter().all(|file| file.name != name)) else {
                continue;
            };
            source.files.push(SourceFile { name, text: read_text(&path, MOST_SOURCE_BYTES)? });
            paths.push(path);
            let bytes: usize = source.files.iter().map(|file| file.text.len()).sum();
            if paths.len() > MOST_FILES || bytes as u64 > MOST_SOURCE_BYTES {
                let megabytes = MOST_SOURCE_BYTES >> 20;
                return Err(Stop::fault(format!(
                    "the includes are past the limit of {MOST_FILES} files or {megabytes} MB"
                )));
            }
        }
        next += 1;
    }
    Ok(source)
}

/// The launch, and where its source is.
pub fn read_launch(path: &Path) -> Outcome<(Launch, PathBuf)> {
    let text = read_text(path, MOST_LAUNCH_BYTES)?;
    let file = file::read(&text).map_err(|error| Stop::fault(format!("{}: {error}", path.display())))?;
    // The site's examples describe themselves under `example`.
    for key in file.ignored_keys.iter().filter(|key| *key != "example") {
        warn(&format!("warning: {}: the key {key:?} means nothing here, and is ignored", path.display()));
    }
    Ok((file.launch, beside(path, &file.source)))
}

/// Replaces nothing but an earlier launch file.
pub fn write_launch(path: &Path, launch: &Launch, source: &Path) -> Outcome {
    let cannot =
        |cause: &dyn std::fmt::Display| Stop::wrong_call(format!("cannot write {}: {cause}", path.display()));
    if path.is_file()
        && !read_text(path, MOST_LAUNCH_BYTES).is_ok_and(|text| text.is_empty() || file::read(&text).is_ok())
    {
        return Err(cannot(&"it exists, and is not a launch file"));
    }
    let folder = beside(path, ".").canonicalize().map_err(|error| cannot(&error))?;
    let source = source.canonicalize().map_err(|error| cannot(&error))?;
    let source = source.strip_prefix(folder).unwrap_or(&source).display().to_string();
    let file = LaunchFile { name: None, source, launch: launch.clone(), ignored_keys: Vec::new() };
    std::fs::write(path, file::write(&file)).map_err(|error| cannot(&error))
}
