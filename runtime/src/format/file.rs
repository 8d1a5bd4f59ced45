//! The envelope: a header, a list of sections and a checksum.
//!
//! It is valid postcard, but postcard's decoder is not `const`. So that a built-in model is checked
//! while compiling and costs no code to load, the envelope is walked here.

use core::fmt;

use bytemuck::must_cast_slice;
use crc::{CRC_32_ISO_HDLC, Crc, NoTable, Table};

use super::{
    AlarmRecord, Clusters, HEADER_BYTES, LoadError, MAGIC, MAX_FEATURES, MAX_LABELS, Names,
    Section, VERSION, WeightType,
};
use crate::kernel::keep_rolled;

/// Where the header's fields are, in words.
mod field {
    pub const VERSION_AND_WEIGHTS: usize = 1;
    pub const LENGTH: usize = 2;
    pub const FEATURES: usize = 3;
    pub const LABELS: usize = 4;
    pub const SCHEMA_HASH: usize = 5;
}

/// Why a walk through the sections ended without the one that it sought.
enum Miss {
    Absent,
    Unknown(u8),
    Malformed,
}

/// The bytes of a model, known to be whole: its sizes, names and window plan.
///
/// To predict, make a [`Model`](crate::Model) or a [`ModelView`](crate::ModelView) of it.
///
/// ```
/// # static MODEL: aid_runtime::Model<3, 2> =
/// #     aid_runtime::include_model!("../../tests/models/pump.aid");
/// # let received = MODEL.file().bytes();
/// let file = aid_runtime::ModelFile::from_bytes(received)?;
/// assert_eq!(file.schema_hash(), MODEL.file().schema_hash());
/// assert!(file.label_names().eq(["hot", "worn"]));
/// # Ok::<(), aid_runtime::LoadError>(())
/// ```
#[derive(Clone, Copy)]
pub struct ModelFile<'a> {
    words: &'a [u32],
}

impl<'a> ModelFile<'a> {
    /// Checks the magic, version, length and checksum of `bytes`, which must be the model and
    /// nothing more, at an address that is a multiple of four.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, LoadError> {
        check_length(bytes)?;
        let words = bytemuck::try_cast_slice(bytes).map_err(|_| LoadError::Misaligned)?;
        Self::checked(words, checksum(covered(words)))
    }

    /// The length in bytes of the model that `start` is the start of, from its first 24 bytes.
    /// It finds the end of a model in a larger slot of flash.
    pub const fn length(start: &[u8]) -> Result<usize, LoadError> {
        if let Some(magic) = start.first_chunk()
            && u32::from_le_bytes(*magic) != u32::from_le_bytes(MAGIC)
        {
            return Err(LoadError::NotAModel);
        }
        let header: &[u8; HEADER_BYTES] = require!(start.first_chunk(), LoadError::Truncated);
        let (words, _) = header.as_chunks();
        let version = u32::from_le_bytes(words[field::VERSION_AND_WEIGHTS]) as u16;
        if !matches!(version, 1..=VERSION) {
            return Err(LoadError::Version(version));
        }
        let length = u32::from_le_bytes(words[field::LENGTH]) as usize;
        if length <= HEADER_BYTES || !length.is_multiple_of(4) {
            return Err(LoadError::Damaged);
        }
        Ok(length)
    }

    /// As `from_bytes`, while compiling. `words` holds the whole words of `bytes`.
    pub(crate) const fn built_in(bytes: &[u8], words: &'a [u32]) -> Result<Self, LoadError> {
        attempt!(check_length(bytes));
        let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC);
        Self::checked(words, crc.checksum(covered(words)))
    }

    const fn checked(words: &'a [u32], checksum: u32) -> Result<Self, LoadError> {
        if !matches!(words.last(), Some(&stored) if stored == checksum) {
            return Err(LoadError::Damaged);
        }
        let file = Self { words };
        if file.field(field::VERSION_AND_WEIGHTS) >> 16 > WeightType::I8 as u32
            || file.features() > MAX_FEATURES
            || !matches!(file.labels(), 1..=MAX_LABELS)
        {
            return Err(LoadError::Malformed);
        }
        // No section has the id 0, so this search walks and checks them all.
        match file.find(0) {
            Err(Miss::Absent) => Ok(file),
            Err(Miss::Unknown(id)) => Err(LoadError::UnknownSection(id)),
            _ => Err(LoadError::Malformed),
        }
    }

    /// The whole file.
    pub const fn bytes(&self) -> &'a [u8] {
        must_cast_slice(self.words)
    }

    /// The number of features in an example. With a window plan, these are a window's features.
    pub const fn features(&self) -> usize {
        self.field(field::FEATURES) as usize
    }

    /// The number of labels.
    pub const fn labels(&self) -> usize {
        self.field(field::LABELS) as usize
    }

    /// The type of the weights.
    pub const fn weights(&self) -> WeightType {
        match self.field(field::VERSION_AND_WEIGHTS) >> 16 {
            0 => WeightType::F32,
            1 => WeightType::I16,
            _ => WeightType::I8,
        }
    }

    /// A hash of the names of the inputs and labels, in order, and of the sample rate. Two models
    /// with the same hash read the same sensors and give the same labels.
    pub const fn schema_hash(&self) -> u32 {
        self.field(field::SCHEMA_HASH)
    }

    /// The name of each label, in order.
    pub fn label_names(&self) -> Names<'a> {
        Names::new(section(*self, Section::LabelNames).unwrap_or_default())
    }

    /// The name of each input, in order: the features, or the channels if there is a window plan.
    pub fn input_names(&self) -> Names<'a> {
        Names::new(section(*self, Section::InputNames).unwrap_or_default())
    }

    /// The window plan, which [`stream`](crate::stream) reads, if the model has one.
    #[doc(hidden)]
    pub const fn window_section(&self) -> Option<&'a [u8]> {
        section(*self, Section::Window)
    }

    /// One for each label, or none.
    #[doc(hidden)]
    pub const fn alarms(&self) -> &'a [AlarmRecord] {
        self.words_of(Section::Alarms).as_chunks().0
    }

    /// What an unfamiliar input is told by, if the model can.
    #[doc(hidden)]
    #[inline]
    pub fn clusters(&self) -> Option<Clusters<'a>> {
        Clusters::parse(self.words_of(Section::Clusters))
    }

    const fn field(&self, index: usize) -> u32 {
        if index < self.words.len() {
            self.words[index]
        } else {
            0
        }
    }

    /// The words that a section's body starts. The last may end with bytes of what follows it.
    /// A section that the file lacks is empty.
    #[inline(never)]
    pub(super) const fn words_of(self, section: Section) -> &'a [u32] {
        match self.find(section as u8) {
            Ok((words, _)) => words,
            Err(_) => &[],
        }
    }

    /// Walks a postcard list of (id, padding, body) to the first section with this id, and gives
    /// the words of its body and its length in bytes.
    const fn find(&self, wanted: u8) -> Result<(&'a [u32], usize), Miss> {
        const BAD: Miss = Miss::Malformed;
        let bytes = covered(self.words);
        let mut at = HEADER_BYTES;
        let mut sections = require!(varint(bytes, &mut at), BAD);
        while sections > 0 {
            if at >= bytes.len() {
                return Err(BAD);
            }
            let id = bytes[at];
            if id == 0 || (id > Section::LAST && id < Section::FIRST_OPTIONAL) {
                return Err(Miss::Unknown(id));
            }
            at += 1;
            let padding = require!(varint(bytes, &mut at), BAD);
            at = at.wrapping_add(padding);
            let length = require!(varint(bytes, &mut at), BAD);
            if padding > 3 || !at.is_multiple_of(4) {
                return Err(BAD);
            }
            let (_, rest) = require!(self.words.split_at_checked(at / 4), BAD);
            let (body, _) = require!(rest.split_at_checked(length.div_ceil(4)), BAD);
            if id == wanted {
                return Ok((body, length));
            }
            at += length;
            sections -= 1;
        }
        // What is left is one more padding: its length and its bytes.
        if at < bytes.len() && bytes[at] as usize == bytes.len() - at - 1 {
            Err(Miss::Absent)
        } else {
            Err(BAD)
        }
    }
}

impl fmt::Debug for ModelFile<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelFile")
            .field("features", &self.features())
            .field("labels", &self.labels())
            .field("weights", &self.weights())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for ModelFile<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        let (features, labels) = (self.features(), self.labels());
        defmt::write!(
            f,
            "{} features, {} labels, {}",
            features,
            labels,
            self.weights()
        );
    }
}

/// What a file is written from.
pub struct Envelope<'a, Body> {
    /// The lowest format version that has all of the sections and their codes.
    pub version: u16,
    /// The type of the weights.
    pub weights: WeightType,
    /// The number of features.
    pub features: usize,
    /// The number of labels.
    pub labels: usize,
    /// See [`ModelFile::schema_hash`].
    pub schema_hash: u32,
    /// In the order of their ids.
    pub sections: &'a [(Section, Body)],
}

impl<Body: AsRef<[u8]>> Envelope<'_, Body> {
    /// The whole file, or `None` if a size is past 32 bits.
    pub fn emit<File: Default + Extend<u8> + AsMut<[u8]>>(&self) -> Option<File> {
        // The zeros that bring what follows so many more bytes to a multiple of four.
        let padding = |file: &mut File, more: usize| {
            [0_u8; 3].get(..(file.as_mut().len() + more).wrapping_neg() % 4)
        };
        let mut file = File::default();
        file.extend([0; HEADER_BYTES]);
        file = postcard::to_extend(&self.sections.len(), file).ok()?;
        for (id, body) in self.sections {
            let body = body.as_ref();
            let varint_bytes = body.len().max(1).ilog2() as usize / 7 + 1;
            let start = (*id as u8, padding(&mut file, 2 + varint_bytes)?, body.len());
            file = postcard::to_extend(&start, file).ok()?;
            file.extend(body.iter().copied());
        }
        file = postcard::to_extend(padding(&mut file, 1)?, file).ok()?;

        let mut header = [u32::from_le_bytes(MAGIC); HEADER_BYTES / 4];
        header[field::VERSION_AND_WEIGHTS] = u32::from(self.version) | (self.weights as u32) << 16;
        header[field::LENGTH] = (file.as_mut().len() + size_of::<u32>()).try_into().ok()?;
        header[field::FEATURES] = self.features.try_into().ok()?;
        header[field::LABELS] = self.labels.try_into().ok()?;
        header[field::SCHEMA_HASH] = self.schema_hash;
        *file.as_mut().first_chunk_mut::<HEADER_BYTES>()? = bytemuck::must_cast(header);
        let checksum = checksum(file.as_mut());
        file.extend(checksum.to_le_bytes());
        Some(file)
    }
}

/// The body of one of a file's sections.
pub const fn section(file: ModelFile<'_>, section: Section) -> Option<&[u8]> {
    let Ok((words, length)) = file.find(section as u8) else {
        return None;
    };
    match must_cast_slice(words).split_at_checked(length) {
        Some((body, _)) => Some(body),
        None => None,
    }
}

/// The format version of a file.
pub const fn version(file: ModelFile<'_>) -> u16 {
    file.words[field::VERSION_AND_WEIGHTS] as u16
}

/// A file that `ModelFile::from_bytes` has accepted before, without the cost of its checksum.
pub const fn reopen(words: &[u32]) -> ModelFile<'_> {
    ModelFile { words }
}

/// The CRC-32 of zlib.
pub fn checksum(bytes: &[u8]) -> u32 {
    if cfg!(target_os = "none") {
        // A table would cost a microcontroller 1 KiB of flash, to speed up what it does once.
        static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);
        let mut digest = CRC.digest();
        for &byte in bytes {
            keep_rolled();
            digest.update(&[byte]);
        }
        digest.finalize()
    } else {
        static CRC: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISO_HDLC);
        CRC.checksum(bytes)
    }
}

const fn check_length(bytes: &[u8]) -> Result<(), LoadError> {
    let length = attempt!(ModelFile::length(bytes));
    if bytes.len() < length {
        Err(LoadError::Truncated)
    } else if bytes.len() > length {
        Err(LoadError::TrailingBytes)
    } else {
        Ok(())
    }
}

/// The bytes that the checksum covers: all but itself.
const fn covered(words: &[u32]) -> &[u8] {
    match words.split_last() {
        Some((_, covered)) => must_cast_slice(covered),
        None => &[],
    }
}

/// Reads one of postcard's variable-length integers, of at most 32 bits.
#[inline(never)]
const fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let (mut value, mut shift) = (0, 0);
    while *at < bytes.len() {
        let byte = bytes[*at] as usize;
        if shift >= 28 && byte > 0xF {
            return None;
        }
        *at += 1;
        value |= (byte & 0x7F).wrapping_shl(shift);
        if byte < 0x80 {
            return Some(value);
        }
        shift += 7;
    }
    None
}
