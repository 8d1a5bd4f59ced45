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

/// More bytes than this after the samples are hardly notes on them.
const TRAILER_BYTES: usize = 8 << 10;

pub(in crate::read) fn recognises(magic: &[u8]) -> bool {
    let is_wave = magic.get(8..12).is_none_or(|form| form == b"WAVE");
    is_wave && [b"RIFF", b"RF64"].iter().any(|tag| magic.starts_with(*tag))
}

pub(super) fn open(bytes: Bytes) -> Result<Samples, Cause> {
    let (stream, left) = Stream::new(bytes)?;
    let reader = WavReader::new(stream).map_err(unreadable)?;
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
        decoder: Box::new(Frames {
            reader,
            left,
            doubt: None,
        }),
    })
}

fn unreadable(cause: impl ToString) -> Cause {
    Cause::Wav(cause.to_string())
}

/// A recorder writes the length last. One that lost its power leaves 0, or an earlier length.
struct Frames {
    reader: WavReader<Stream>,
    left: Option<u64>,
    doubt: Option<&'static str>,
}

impl Decoder for Frames {
    fn next(&mut self, sample: &mut [f32]) -> Result<bool, Cause> {
        if self.left == Some(0) {
            let frames = TRAILER_BYTES.div_ceil(self.reader.params().frame_bytes());
            let mut trailer = Vec::new();
            let more = self
                .reader
                .read_raw_interleaved(frames, &mut trailer)
                .map_err(unreadable)?;
            let is_chunk = trailer
                .iter()
                .skip_while(|&&it| it == 0)
                .take(3)
                .all(u8::is_ascii_alphabetic);
            if more == frames && !is_chunk {
                self.doubt = Some(
                    "the file goes on after the samples that its header counts; only those are read",
                );
            }
            return Ok(false);
        }
        let mut frame =
            InterleavedSlice::new_mut(sample, self.reader.channels(), 1).map_err(unreadable)?;
        let frames = match self.reader.read_into_float::<f32>(&mut frame) {
            Err(WavError::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof => 0,
            frames => frames.map_err(unreadable)?,
        };
        if frames == 0 && self.left.is_some() {
            self.doubt = Some("the file ends before its header says; all that it holds is read");
        }
        self.left = self.left.map(|left| left - frames as u64);
        sample.iter_mut().for_each(|value| *value *= FULL_SCALE);
        Ok(frames == 1)
    }

    fn doubt(&self) -> Option<&'static str> {
        self.doubt
    }
}

/// A stream that can seek within its header, which is all that the reader asks for. So a pipe
/// serves as well as a file.
struct Stream {
    header: Cursor<Vec<u8>>,
    rest: BufReader<Bytes>,
}

impl Stream {
    /// With a header that states no length, and the number of frames that it stated, if any.
    fn new(mut bytes: Bytes) -> Result<(Self, Option<u64>), Cause> {
        let mut header = Vec::new();
        let params = loop {
            let more = header.len().max(64) as u64;
            let count = bytes.by_ref().take(more).read_to_end(&mut header)?;
            match read_wav_header(Cursor::new(&header)) {
                Ok(params) => break params,
                Err(error) if count == 0 => return Err(unreadable(error)),
                Err(_) if header.len() as u64 >= limits::WAV_HEADER_BYTES => {
                    return Err(Cause::TooLarge("the WAV header", limits::WAV_HEADER_BYTES));
                }
                Err(_) => {}
            }
        };
        let frames = params.data_length.checked_div(params.frame_bytes() as u64);
        let stated = frames.filter(|_| !params.length_is_unknown() && params.data_length > 0);
        header[params.data_offset as usize - 4..][..4].fill(0xFF);
        let (header, rest) = (Cursor::new(header), BufReader::new(bytes));
        Ok((Self { header, rest }, stated))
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
