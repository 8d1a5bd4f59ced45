//! `aid export`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::command::console::{self, Bar};
use crate::command::flags::data::FormatFlags;
use crate::command::flags::usage;
use crate::command::given::Given;
use crate::export::{ExportError, ExportOptions, Exported, Language, export};

/// Write a model as source code for Rust or C firmware
///
/// c99 is plain source for any chip with a C compiler. c needs Cargo, with which it builds the
/// runtime as a static library. Several models may be exported into one folder. An earlier export
/// is replaced, and no other file.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  aid export pump.aid --lang rust --out src --runtime aid-runtime
  aid export pump.aid --lang c99 --out pump --self-test pump.csv
  aid export pump.aid --lang c --out model --target thumbv7em-none-eabihf")]
pub struct Args {
    /// The model file
    model: PathBuf,

    /// The firmware's language
    #[arg(long, value_enum)]
    lang: Lang,

    /// The folder to write into
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,

    /// The Rust target to build C's library for [default: this machine]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,

    /// What to name the files and C's symbols after [default: the model file]
    #[arg(long)]
    name: Option<String>,

    /// Also write the source of the aid-runtime crate into this folder
    #[arg(long, value_name = "DIR")]
    runtime: Option<PathBuf>,

    /// Carry a few examples of this data with the host's answers, to check on the chip
    #[arg(long, value_name = "DATA")]
    self_test: Vec<PathBuf>,

    /// The number of those examples [default: 3]
    #[arg(long, value_name = "N", requires = "self_test")]
    cases: Option<NonZeroUsize>,

    #[command(flatten)]
    pub format: FormatFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    /// A module and the model file
    Rust,
    /// Headers, the model as an array, a static library and a CMake file
    C,
    /// A header and a C file, as a library for Arduino, PlatformIO, ESP-IDF, Zephyr and CMake
    C99,
}

const PLAIN: &str = "--lang c99 needs no Rust, and serves any chip with a C compiler";

pub fn work(args: Args, given: &Given) -> anyhow::Result<Exported> {
    let mut options = ExportOptions::default();
    options.language = match args.lang {
        Lang::Rust | Lang::C99 if args.target.is_some() => {
            return Err(usage(
                "--target is for --lang c; source in Rust or C99 serves any target",
            ));
        }
        Lang::Rust => Language::Rust,
        Lang::C => Language::C,
        Lang::C99 => Language::C99,
    };
    let stem = args.model.file_stem().unwrap_or_default().to_string_lossy();
    options.name = args.name.unwrap_or(stem.into());
    options.cases = args.cases.map_or(options.cases, NonZeroUsize::get);
    options.read = args.format.options();
    (options.target, options.runtime) = (args.target, args.runtime);
    options.self_test = args.self_test;

    let model = given.open(&args.model)?;
    let exported = match export(&model, &args.out, &options, &Bar::new()) {
        Err(error @ ExportError::Target(_)) => return Err(usage(format!("{error}\n{PLAIN}"))),
        Err(error @ ExportError::Device(_)) if options.language == Language::C => {
            let error = anyhow::Error::from(error);
            anyhow::bail!("{error:#}\n{PLAIN}")
        }
        outcome => outcome?,
    };
    console::warn(&exported.notices);
    Ok(exported)
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let exported = work(args, &Given::default())?;
    for path in exported.paths {
        writeln!(io::stdout(), "{}", path.display())?;
    }
    for (board, footprint) in exported.footprints {
        let (core, flash, ram) = (board.core(), footprint.flash_bytes, footprint.ram_bytes);
        let line = format!("at most {flash} bytes of flash, and {ram} bytes of RAM with the stack");
        writeln!(io::stdout(), "On a {core}, expect {line}.")?;
    }
    Ok(())
}
