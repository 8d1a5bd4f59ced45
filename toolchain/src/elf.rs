//! A firmware image: its sizes, symbols and code.

use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{
    Architecture, LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind,
};

use crate::{Board, Error, Memory};

/// A linked 32-bit program.
#[derive(Clone, Debug)]
pub struct Elf(Vec<u8>);

/// A function or a constant in an [`Elf`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    /// Its name, mangled.
    pub name: &'a str,
    /// Where it starts.
    pub address: u32,
    /// Its size.
    pub bytes: u32,
}

impl Elf {
    /// Checks that `bytes` are such a program.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Error> {
        match ElfFile32::<LittleEndian>::parse(bytes.as_slice()) {
            Ok(_) => Ok(Self(bytes)),
            Err(error) => Err(Error::Elf(format!(
                "it is no ELF file for a 32-bit microcontroller ({error})"
            ))),
        }
    }

    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// All that is written to flash: vectors, code, constants and the first values of variables.
    pub fn flash_bytes(&self) -> u64 {
        self.section_bytes(|kind, _| {
            use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text};
            matches!(kind, Text | Data | ReadOnlyData | ReadOnlyString)
        })
    }

    /// The machine code alone.
    pub fn code_bytes(&self) -> u64 {
        self.section_bytes(|kind, _| kind == SectionKind::Text)
    }

    /// The RAM that variables take, without the stack.
    pub fn static_bytes(&self) -> u64 {
        self.section_bytes(|_, name| matches!(name, ".data" | ".bss" | ".uninit"))
    }

    /// Every symbol that the linker has kept.
    pub fn symbols(&self) -> Vec<Symbol<'_>> {
        let file = self.file();
        let defined = file.symbols().filter(|symbol| !symbol.is_undefined());
        defined
            .filter(|symbol| symbol.kind() != SymbolKind::File)
            .filter_map(|symbol| {
                // The lowest bit of a function's address only says that it is Thumb code.
                let thumb = u64::from(symbol.kind() == SymbolKind::Text);
                Some(Symbol {
                    name: symbol.name().ok()?,
                    address: (symbol.address() & !thumb) as u32,
                    bytes: symbol.size() as u32,
                })
            })
            .collect()
    }

    /// The symbol of exactly this name.
    pub fn symbol(&self, name: &str) -> Option<Symbol<'_>> {
        let mut symbols = self.symbols().into_iter();
        symbols.find(|symbol| symbol.name == name)
    }

    /// Checks that the program starts where `board` does, as QEMU would just run into nothing.
    pub(crate) fn check_board(&self, board: Board) -> Result<(), Error> {
        let (file, flash) = (self.file(), Memory::of(board).flash);
        let is_riscv = file.architecture() == Architecture::Riscv32;
        let starts = |&(address, _): &(u32, _)| address == flash.start;
        if is_riscv == (board == Board::Virt) && self.segments().iter().any(starts) {
            return Ok(());
        }
        Err(Error::Elf(format!(
            "it is not for {board}, which runs code for {} from address {:#x}; \
             check the target and the memory map",
            board.target(),
            flash.start
        )))
    }

    /// The address and the contents of each part that is loaded.
    pub(crate) fn segments(&self) -> Vec<(u32, &[u8])> {
        let headers = self.file().elf_program_headers().iter();
        headers
            .filter(|header| header.p_type(LittleEndian) == PT_LOAD)
            .filter_map(|header| {
                let contents = header.data(LittleEndian, self.bytes()).ok()?;
                Some((header.p_vaddr(LittleEndian), contents))
            })
            .collect()
    }

    fn section_bytes(&self, wanted: impl Fn(SectionKind, &str) -> bool) -> u64 {
        let file = self.file();
        file.sections()
            .filter(|section| wanted(section.kind(), section.name().unwrap_or_default()))
            .map(|section| section.size())
            .sum()
    }

    fn file(&self) -> ElfFile32<'_, LittleEndian> {
        ElfFile32::parse(self.bytes()).expect("it was parsed before")
    }
}
