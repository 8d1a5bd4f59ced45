//! What a trained model takes on its board, as text and as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::Budget;
use crate::command::inspect::write_facts;
use crate::device::{Duty, Footprint};

pub fn write(
    out: &mut impl Write,
    budget: &Budget,
    footprint: &Footprint,
    duty: Option<&Duty>,
) -> io::Result<()> {
    let within = |own: u64, unit: &str, limit: Option<u64>| match limit {
        Some(limit) => format!("{own} {unit}, of {limit}"),
        None => format!("{own} {unit}"),
    };
    let mut facts = vec![
        (
            "flash",
            within(footprint.flash_bytes, "bytes", budget.flash_bytes),
        ),
        (
            "RAM",
            within(footprint.ram_bytes, "bytes", budget.ram_bytes),
        ),
    ];
    let example = if footprint.worst_push.is_some() {
        "window"
    } else {
        "prediction"
    };
    facts.extend(
        footprint
            .cycles
            .map(|own| (example, within(own, "modelled cycles", budget.cycles))),
    );
    facts.extend(
        footprint
            .worst_push
            .map(|own| ("slowest push", within(own, "modelled cycles", None))),
    );
    if let Some(duty) = duty {
        let share = duty
            .share
            .map(|share| format!(", and {:.2}% of the processor", 100.0 * share));
        facts.push((
            "time",
            format!(
                "{:.3} ms a {example}{}",
                duty.milliseconds,
                share.unwrap_or_default()
            ),
        ));
        facts.extend(
            duty.queue
                .map(|depth| ("queue", format!("{depth} samples"))),
        );
    }
    let board = budget.board;
    writeln!(
        out,
        "\nOn {board} ({}), with its code and stack, it takes at most:\n",
        board.core()
    )?;
    write_facts(out, &facts)
}

pub fn to_json(footprint: &Footprint) -> Value {
    json!({
        "flash_bytes": footprint.flash_bytes,
        "ram_bytes": footprint.ram_bytes,
        "cycles": footprint.cycles,
        "worst_push": footprint.worst_push,
    })
}

pub fn add_duty(cost: &mut Value, duty: &Duty) {
    cost["milliseconds"] = json!(duty.milliseconds);
    cost["processor_share"] = json!(duty.share);
    cost["queue"] = json!(duty.queue);
}
