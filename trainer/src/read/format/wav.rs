//! WAV files, whose samples are scaled to 16-bit counts whatever their depth.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use audioadapter_buffers::direct::InterleavedSlice;
use waveadapter::header::read_wav_header;
use waveadapter::{WavError, WavReader};

use super::samples::{Decoder, Samples};
use crate::read::error::Cause;
use crate::read::input::Bytes;
use crate::read::limits;

const FULL_SCALE: f32 = 32_768.0;

pub(in crate::read) fn recognises(magic: &[u8]) -> bool {
    let is_wave = magic.get(8..12).is_none_or(|form| form == b"WAVE");
    is_wave && [b"RIFF", b"RF64"].iter().any(|tag| magic.starts_with(*tag))
}

pub(super) fn open(bytes: Bytes) -> Result<Samples, Cause> {
    let reader = WavReader::new(Stream::new(bytes)?).map_err(unreadable)?;
    let Some(format) = reader.sample_format() else {
        return Err(Cause::Wav("its samples are compressed".into()));
    };
    if reader.sample_rate() == 0 {
        return Err(Cause::Wav("its rate is zero".into()));
    }
    Ok(Samples {
        format: format!("WAV, {} bits", format.bits_per_sample()),
        channels: match reader.channels() {
            1 => vec!["audio".into()],
            count => (1..=count).map(|k| format!("channel{k}")).collect(),
        },
        rate: reader.sample_rate() as f64,
        decoder: Box::new(reader),
    })
}

fn unreadable(cause: impl ToString) -> Cause {
    Cause::Wav(cause.to_string())
}

impl Decoder for WavReader<Stream> {
    fn next(&mut self, sample: &mut [f32]) -> Result<bool, Cause> {
        let mut frame =
            InterleavedSlice::new_mut(sample, self.channels(), 1).map_err(unreadable)?;
        let frames = match self.read_into_float::<f32>(&mut frame) {
            Err(WavError::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof => 0,
            frames => frames.map_err(unreadable)?,
        };
        sample.iter_mut().for_each(|value| *value *= FULL_SCALE);
        Ok(frames == 1)
    }

    fn is_cut_short(&self) -> bool {
        self.remaining() > 0 && !self.params().length_is_unknown()
    }
}

/// A stream that can seek within its header, which is all that the reader asks for. So a pipe
/// serves as well as a file.
struct Stream {
    header: Cursor<Vec<u8>>,
    rest: BufReader<Bytes>,
}

impl Stream {
    fn new(mut bytes: Bytes) -> Result<Self, Cause> {
        let mut header = Vec::new();
        loop {
            let more = header.len().max(64) as u64;
            let count = bytes.by_ref().take(more).read_to_end(&mut header)?;
            match read_wav_header(Cursor::new(&header)) {
                Ok(_) => break,
                Err(error) if count == 0 => return Err(unreadable(error)),
                Err(_) if header.len() as u64 >= limits::WAV_HEADER_BYTES => {
                    return Err(Cause::TooLarge("the WAV header", limits::WAV_HEADER_BYTES));
                }
                Err(_) => {}
            }
        }
        let (header, rest) = (Cursor::new(header), BufReader::new(bytes));
        Ok(Self { header, rest })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.header.read(buffer)? {
            0 => self.rest.read(buffer),
            count => Ok(count),
        }
    }
}

impl Seek for Stream {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.header.seek(position)
    }
}
