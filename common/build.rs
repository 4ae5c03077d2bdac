//! Lists the examples in `kernels/`, so that adding one touches no Rust.

use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../kernels");
    let mut entries = Vec::new();
    for file in fs::read_dir(env::current_dir()?.join("../kernels"))? {
        let data = file?.path();
        if data.extension().is_some_and(|extension| extension == "json") {
            let (id, source) = (data.file_stem().unwrap_or_default(), data.with_extension("cu"));
            entries.push(format!("({id:?}, include_str!({data:?}), include_str!({source:?}))"));
        }
    }
    entries.sort();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("examples.rs"), format!("&[{}]", entries.join(",")))?;
    Ok(())
}
