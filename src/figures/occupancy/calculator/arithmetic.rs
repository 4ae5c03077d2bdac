//! The sums for each resource, and the least of their answers.

use super::capitalised;
use crate::lab::Lab;
use crate::ui::format::{counted, grouped, percent};
use leptos::prelude::*;
use sim_core::device::{Demand, Device, Step, Working};

pub fn view(_: Lab, device: &'static Device, demand: Demand) -> AnyView {
    let found = device.occupancy(&demand);
    let workings = device.workings(&demand);
    let answers: Vec<_> = workings.iter().filter_map(|working| working.blocks.map(grouped)).collect();
    let (blocks, warps) = (found.blocks_per_sm, found.warps_per_sm);
    let slots = device.residency.warps;
    let result = vec![
        row("Blocks on an SM", format!("the least of {}", answers.join(", ")), grouped(blocks)),
        row(
            "Warps on an SM",
            format!("{blocks} × {}", counted(found.warps_per_block, "warp")),
            grouped(warps),
        ),
        row("Occupancy", format!("{warps} ÷ {slots} slots"), percent(found.percent)),
        row("Blocks in one wave", format!("{blocks} × {} SMs", device.sms()), grouped(blocks * device.sms())),
    ];
    let resource = |Working { limit, steps, blocks, refusal }| {
        let remark = match (refusal, blocks) {
            (Some(why), _) => Some(format!("No block fits: {why}.")),
            (None, blocks) => blocks.is_none().then(|| "No limit here.".into()),
        };
        let rows = steps.iter().map(|step| row(step.name, written(step), grouped(step.result))).collect();
        card(capitalised(limit.name()), found.limited_by.contains(&limit), rows, remark)
    };
    view! {
        <section class="workings">
            <h3>"The arithmetic"</h3>
            <p>"Each resource allows some number of whole blocks, and the scarcest decides."</p>
            <div>{workings.map(resource)}{card("Together".into(), false, result, None)}</div>
        </section>
    }
    .into_any()
}

fn card(title: String, binds: bool, rows: Vec<AnyView>, remark: Option<String>) -> AnyView {
    view! {
        <div class="working" class:binds=binds>
            <h4>{title} {binds.then(|| view! { <small>"the limit"</small> })}</h4>
            {rows}
            <small>{remark}</small>
        </div>
    }
    .into_any()
}

fn row(name: &'static str, sum: String, result: String) -> AnyView {
    view! { <p><span>{name} <small>{sum}</small></span> <b>{result}</b></p> }.into_any()
}

fn written(step: &Step) -> String {
    step.operands.iter().fold(step.sum.into(), |sum, &operand| sum.replacen('#', &grouped(operand), 1))
}
