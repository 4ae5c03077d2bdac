//! A launch for source that is being edited: the one that it came with while that still fits, or else a draft.

use super::host::Outline;
use super::plan::Plan;
use super::{Choices, Draft, choose, compile_for, conclude, draft, resize};
use crate::compile::parse::parse;
use crate::device::Device;
use crate::execute::Machine;
use crate::isa::ParameterKind;
use crate::launch::{Argument, Launch};
use crate::source::{Diagnostic, Source};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub draft: Draft,
    /// The reader's choices, or none where the kernel that they were made for is gone.
    pub choices: Choices,
    /// Whether the draft starts from the launch that the source came with.
    pub is_inherited: bool,
    /// The blocks in which the kernel does the same job, smallest first.
    pub blocks: Vec<[u32; 3]>,
}

/// With `may_cast`, the inherited buffers need not have the types that the kernel's pointers have.
pub fn propose(
    source: &Source,
    device: &Device,
    choices: &Choices,
    inherited: &Launch,
    may_cast: bool,
) -> Result<Proposal, Vec<Diagnostic>> {
    let unit = parse(source, None).map_err(|error| vec![error])?;
    let outline = Outline::new(&unit);
    let kernels = choose::entries(&outline, &[]);
    let find = |id: &str| choose::choose(&outline, &kernels, id.split('#').next()).ok();
    let wanted = choices.kernel.as_deref().and_then(find);
    let choices =
        if choices.kernel.is_some() && wanted.is_none() { Choices::default() } else { choices.clone() };
    let launches_itself = source.files.iter().any(|file| file.text.contains("<<<"));
    let kept = find(&inherited.kernel)
        .filter(|&chosen| !launches_itself && wanted.is_none_or(|wanted| wanted == chosen))
        .and_then(|chosen| {
            let program = compile_for(source, &inherited.kernel, device).ok()?;
            Machine::new(program.clone(), inherited, false).ok()?;
            let mut plan = Plan::of_launch(&program, inherited.clone());
            (may_cast || has_same_elements(&plan)).then_some(())?;
            plan.apply(&choices.values);
            let mut fields = plan.fields();
            let launch = conclude(plan, &mut fields, &choices.values);
            let candidates = kernels.iter().map(|entry| entry.candidate.clone()).collect();
            Some(Draft { candidates, chosen, fields, launch })
        });
    let is_inherited = kept.is_some();
    let draft = kept.map_or_else(|| draft(source, device, &choices), Ok)?;
    let blocks = match &draft.launch {
        Ok(launch) => resize::blocks(source, &*compile_for(source, &launch.kernel, device)?, launch),
        Err(_) => Vec::new(),
    };
    Ok(Proposal { draft, choices, is_inherited, blocks })
}

fn has_same_elements(plan: &Plan) -> bool {
    plan.parameters.iter().zip(&plan.launch.args).all(|(parameter, argument)| {
        match (&parameter.kind, argument) {
            (ParameterKind::Pointer { element, .. }, Argument::Buffer(buffer)) => {
                (element.bytes(), element.is_float()) == (buffer.element.bytes(), buffer.element.is_float())
            }
            _ => true,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::launch::{Buffer, Element, Fill};

    const FILL: &str = "__global__ void fill(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }";

    fn proposal(text: &str, kernel: Option<&str>, values: &[(&str, &str)]) -> Proposal {
        let args = vec![Argument::Buffer(Buffer::new(Element::I32, 384, Fill::Zero))];
        let inherited =
            Launch { kernel: "fill".into(), grid: [3, 1, 1], block: [128, 1, 1], args, ..Launch::default() };
        let values = values.iter().map(|&(key, text)| (key.into(), text.into())).collect();
        let choices = Choices { kernel: kernel.map(String::from), values };
        propose(&Source::single("k.cu", text), Device::find("h100").unwrap(), &choices, &inherited, false)
            .unwrap()
    }

    #[test]
    fn keeps_the_launch_until_the_source_outgrows_it() {
        let kept = proposal(&FILL.replace("= 1", "= 2"), Some("fill"), &[("gridDim", "2")]);
        assert!(kept.is_inherited);
        assert_eq!(kept.draft.launch.map(|launch| (launch.grid[0], launch.block[0])), Ok((2, 128)));
        let with_host = format!("{FILL} int main() {{ int* p; cudaMalloc(&p, 256); fill<<<1, 64>>>(p); }}");
        for text in [FILL.replace("int*", "double*"), FILL.replace("out)", "out, int n)"), with_host] {
            let fresh = proposal(&text, None, &[]);
            assert!(!fresh.is_inherited && fresh.draft.launch.is_ok(), "{text}");
        }
    }

    #[test]
    fn choices_go_with_their_kernel() {
        let other = proposal(&FILL.replace("fill", "other"), Some("fill"), &[("n", "2")]);
        assert!(other.choices == Choices::default() && other.draft.launch.is_ok());
    }

    #[test]
    fn offers_only_blocks_that_do_the_same_job() {
        let threads =
            |text: &str| proposal(text, None, &[]).blocks.iter().map(|block| block[0]).collect::<Vec<_>>();
        assert_eq!(threads(FILL), [32, 64, 96, 128, 192, 384]);
        assert_eq!(threads(&FILL.replace("blockDim.x", "128")), [128]);
        assert_eq!(threads(&FILL.replace("= 1;", "= 1; __syncthreads(); out[0] = 1;")), [128]);
        let guarded = "__global__ void k(int* out, int n) {
            int i = threadIdx.x + blockDim.x * blockIdx.x; if (i < n) out[i] = 1; }";
        assert_eq!(threads(guarded).len(), 32);
    }
}
