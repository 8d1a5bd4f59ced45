//! Decodes a firmware's `defmt` log as it runs.

use std::io::{self, Read, Write};
use std::time::Duration;

use defmt_decoder::{DecodeError, Encoding, Table};

use super::elf::Elf;
use super::qemu::Qemu;
use super::{Board, DeviceError};
use crate::{Notice, escape};

/// Runs `elf` and writes each message of its log to `out`. A log that cannot be decoded is an
/// error and an empty one gets a notice, so that the user never meets silence.
pub fn show_log(
    board: Board,
    elf: &Elf,
    deadline: Duration,
    out: &mut (dyn Write + Send),
) -> Result<Option<Notice>, DeviceError> {
    elf.check_board(board)?;
    let table = Table::parse(elf.bytes()).map_err(|error| DeviceError::Log(error.to_string()))?;
    let table = table.ok_or_else(|| DeviceError::Log("it has no defmt table".to_owned()))?;
    let qemu = Qemu::new(board, elf).deadline(deadline);
    let messages = qemu.run_with(|log| decode(&table, log, out))??;
    Ok((messages == 0).then(|| {
        Notice::new(
            "the firmware logged nothing; build it with DEFMT_LOG=info to keep its messages",
        )
    }))
}

/// Gives the number of messages.
fn decode(table: &Table, mut log: impl Read, out: &mut dyn Write) -> Result<usize, DeviceError> {
    let undecodable = |count: usize| {
        DeviceError::Log(format!(
            "message {} does not match the table in its ELF file (does it also print plain text?)",
            count + 1
        ))
    };
    let mut decoder = table.new_stream_decoder();
    let (mut buffer, mut last, mut messages) = ([0; 4096], None, 0);
    while let Ok(count @ 1..) = log.read(&mut buffer) {
        last = Some(buffer[count - 1]);
        decoder.received(&buffer[..count]);
        loop {
            match decoder.decode() {
                Ok(frame) => show(&frame.display(false).to_string(), out)?,
                Err(DecodeError::UnexpectedEof) => break,
                Err(DecodeError::Malformed) => return Err(undecodable(messages)),
            }
            messages += 1;
        }
    }
    // A zero ends each frame of the usual encoding; the raw one has no such mark.
    let unfinished = match table.encoding() {
        Encoding::Rzcobs => last.is_some_and(|byte| byte != 0),
        _ => last.is_some() && messages == 0,
    };
    if unfinished {
        return Err(undecodable(messages));
    }
    Ok(messages)
}

/// A message may hold the names of labels, which come from the user's data.
fn show(message: &str, out: &mut dyn Write) -> Result<(), DeviceError> {
    let line = |line| writeln!(out, "{}", escape::terminal(line));
    let shown: io::Result<()> = message.lines().try_for_each(line);
    shown.map_err(DeviceError::at("standard output".as_ref()))
}
