//! Removes copies by giving both sides one register, wherever their lifetimes allow.

use super::{Code, Exit, Liveness, Unit};

pub fn coalesce(code: &mut Code) {
    let mut lifetimes = Liveness::new(code).lifetimes(code);
    let mut parents: Vec<Unit> = (0..code.classes.len() as Unit).collect();
    let mut blocks: Vec<_> = code.blocks.iter().collect();
    blocks.sort_by_key(|block| std::cmp::Reverse(block.depth));
    for (to, from) in blocks.iter().flat_map(|block| &block.insts).filter_map(|inst| inst.as_copy()) {
        let mut pair = [to, from].map(|unit| find(&mut parents, unit));
        // The narrower register, or the shorter life, moves into the other.
        pair.sort_by_key(|&unit| (code.wholes[unit as usize].words, lifetimes[unit as usize].0.len()));
        let [(guest, guest_word), (host, host_word)] = pair.map(|unit| {
            let whole = code.wholes[unit as usize];
            (whole, unit - whole.first)
        });
        let aligned =
            host_word.checked_sub(guest_word).filter(|offset| offset.is_multiple_of(guest.words.into()));
        let Some(offset) = aligned.filter(|_| guest != host && code.class(to) == code.class(from)) else {
            continue;
        };
        let places =
            guest.units().zip(host.first + offset..).map(|(guest, host)| (guest as usize, host as usize));
        if places.clone().all(|(guest, host)| !lifetimes[guest].overlaps(&lifetimes[host])) {
            for (guest, host) in places {
                let lifetime = std::mem::take(&mut lifetimes[guest]);
                lifetimes[host].absorb(&lifetime);
                parents[guest] = host as Unit;
            }
        }
    }
    for block in &mut code.blocks {
        block.insts.iter_mut().for_each(|inst| inst.rename(&mut |unit| find(&mut parents, unit)));
        block.insts.retain(|inst| inst.as_copy().is_none_or(|(to, from)| to != from));
        if let Exit::Branch(flag, _) = &mut block.exit {
            flag.unit = find(&mut parents, flag.unit);
        }
    }
}

fn find(parents: &mut [Unit], mut unit: Unit) -> Unit {
    while parents[unit as usize] != unit {
        parents[unit as usize] = parents[parents[unit as usize] as usize];
        unit = parents[unit as usize];
    }
    unit
}
