//! The fenced blocks that a lesson adds to Markdown: a live figure, and an example's source.

use crate::escaped;
use crate::runs::{self, Run};
use anyhow::{Context, Result};

/// The body is a link, then any presets as `Label: keys`, then a caption after `>`.
pub fn live(number: usize, options: &str, body: &str) -> Result<String> {
    let (body, caption) = body.split_once("\n>").context("a figure ends with a caption, after “>”")?;
    let (base, presets) = body.split_once('\n').unwrap_or((body, ""));
    let name = value_of("figure", base).context("a figure's first line has figure=NAME")?;
    let (mut first, mut buttons) = (None, String::new());
    for preset in presets.lines() {
        let (label, keys) = preset.rsplit_once(": ").context("write a preset as “Label: keys”")?;
        let link = escaped(&with_cycle(&format!("{base}&{keys}"))?);
        let (pressed, label) = (first.is_none(), escaped(label));
        buttons += &format!(r#"<button aria-pressed="{pressed}" value="{link}">{label}</button>"#);
        first.get_or_insert(link);
    }
    let link = match first {
        Some(link) => {
            buttons =
                format!(r#"<div class="presets" role="group" aria-label="Settings to try">{buttons}</div>"#);
            link
        }
        None => escaped(&with_cycle(base)?),
    };
    Ok(format!(
        r#"<figure class="live {}" data-kind="{}">{buttons}
<div id="figure-{number}" class="place" data-link="{link}"><p class="loading">This live figure needs JavaScript and WebAssembly.</p></div>
<figcaption>{}</figcaption></figure>
"#,
        escaped(options),
        escaped(name),
        escaped(caption.trim())
    ))
}

/// As in any link, the last of a key counts.
fn value_of<'a>(key: &str, link: &'a str) -> Option<&'a str> {
    link.rsplit('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

/// Turns `cycle=60%` into a cycle, so that a figure opens at the same moment of its run when timings change.
fn with_cycle(link: &str) -> Result<String> {
    let Some(share) = value_of("cycle", link).and_then(|cycle| cycle.strip_suffix('%')) else {
        return Ok(link.into());
    };
    let example = value_of("example", link).context("a cycle in percent needs an example")?;
    let keys = runs::KEYS.iter().filter_map(|key| Some(format!("&{key}={}", value_of(key, link)?)));
    let cycles = Run::new(&keys.fold(example.to_owned(), |run, key| run + &key))?.profile()?.kernel_cycles;
    Ok(link.replace(&format!("cycle={share}%"), &format!("cycle={}", cycles * share.parse::<u64>()? / 100)))
}

pub fn source(example: &str) -> Result<String> {
    let line = |line: &str| {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        format!("<span>{}<i>{}</i>\n</span>", escaped(code), escaped(comment))
    };
    let lines: String = runs::example(example)?.source.lines().map(line).collect();
    Ok(format!("<pre class=\"numbered\" tabindex=\"0\"><code>{lines}</code></pre>\n"))
}
