//! Decodes a firmware's `defmt` log as it runs.

use std::io::{self, Read};
use std::time::Duration;

use defmt_decoder::{DecodeError, Encoding, Table};

use crate::{Board, Elf, Error, Qemu};

type Show<'a> = &'a mut (dyn FnMut(&str) -> io::Result<()> + Send);

/// Runs `elf`, hands each line of its log to `show`, and gives the number of messages.
pub fn show_log(board: Board, elf: &Elf, deadline: Duration, show: Show) -> Result<usize, Error> {
    elf.check_board(board)?;
    let table = Table::parse(elf.bytes()).map_err(|error| Error::Log(error.to_string()))?;
    let table = table.ok_or_else(|| Error::Log("it has no defmt table".to_owned()))?;
    let qemu = Qemu::new(board, elf).deadline(deadline);
    qemu.run_with(|log| decode(&table, log, show))?
}

fn decode(table: &Table, mut log: impl Read, show: Show) -> Result<usize, Error> {
    let undecodable = |count: usize| {
        Error::Log(format!(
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
                Ok(frame) => (frame
                    .display(false)
                    .to_string()
                    .lines()
                    .try_for_each(&mut *show))
                .map_err(Error::at("standard output".as_ref()))?,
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
