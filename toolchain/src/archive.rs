//! Makes a static library from Cargo fit to share a program with a C library.
//!
//! Cargo's holds hundreds of Rust's builtins, which a linker would take in place of the program's
//! own `memcpy` or `sinf`.

use std::path::Path;
use std::process::Command;
use std::{env, fs, iter, str};

use object::{Object, ObjectSymbol};

use crate::interrupt::Scratch;
use crate::{Error, Toolchain, process};

const MAGIC: &str = "!<arch>\n";
const HEADER_BYTES: usize = 60;

impl Toolchain {
    /// The library for `target` as one object, which defines only the names that start with `prefix`.
    /// On bare metal it keeps the builtins that it calls to itself, and so needs no other library.
    /// A library that is not of ELF objects stays as it is.
    pub fn seal(&self, archive: Vec<u8>, target: &str, prefix: &str) -> Result<Vec<u8>, Error> {
        // As copies, since the reader wants them aligned.
        let objects = members(&archive).filter(|member| member.starts_with(b"\x7fELF"));
        let objects = Vec::from_iter(objects.map(Vec::from));
        if objects.is_empty() {
            return Ok(archive);
        }
        let mut named = objects.iter().map(|it| (it, exports(it, prefix)));
        let (own, names) = (named.find(|(_, names)| !names.is_empty())).ok_or_else(|| {
            Error::Elf(format!("its library has no name that starts with {prefix}"))
        })?;
        Ok(match target.split('-').any(|word| word == "none") {
            true => archived(&self.with_private_builtins(&archive, &names)?, &names),
            false => archived(own, &names),
        })
    }

    fn with_private_builtins(&self, archive: &[u8], names: &[&str]) -> Result<Vec<u8>, Error> {
        let temporary = env::temp_dir();
        let scratch = Scratch::inside(&temporary).map_err(Error::at(&temporary))?;
        let [whole, object] = ["whole.a", "own.o"].map(|name| scratch.path().join(name));
        fs::write(&whole, archive).map_err(Error::at(&whole))?;

        let mut linker = self.llvm_tool("rust-lld")?;
        linker.args(["-flavor", "gnu", "--relocatable", "--gc-sections"]);
        linker.args(names.iter().map(|name| format!("--undefined={name}")));
        process::output(linker.arg(&whole).arg("-o").arg(&object))?;

        let mut objcopy = self.llvm_tool("rust-objcopy")?;
        objcopy.args(
            names
                .iter()
                .map(|name| format!("--keep-global-symbol={name}")),
        );
        // GCC's objects for bare metal have no note on the stack. Where only some objects have one,
        // the linker warns that the stack is executable.
        let unwanted = [".note.GNU-stack", ".llvmbc", ".llvmcmd"];
        objcopy.args(unwanted.map(|name| format!("--remove-section={name}")));
        process::output(objcopy.arg("--strip-debug").arg(&object))?;
        fs::read(&object).map_err(Error::at(&object))
    }

    /// One that comes with the compiler, and needs its LLVM.
    fn llvm_tool(&self, name: &str) -> Result<Command, Error> {
        let (sysroot, host) = (self.print("sysroot")?, self.print("host-tuple")?);
        let libraries = Path::new(&sysroot).join("lib");
        let mut tool = Command::new(libraries.join("rustlib").join(host).join("bin").join(name));
        tool.env("LD_LIBRARY_PATH", &libraries);
        tool.env("DYLD_FALLBACK_LIBRARY_PATH", &libraries);
        Ok(tool)
    }
}

fn members(archive: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = archive.strip_prefix(MAGIC.as_bytes()).unwrap_or_default();
    iter::from_fn(move || {
        let size = str::from_utf8(&rest.split_off(..HEADER_BYTES)?[48..58]).ok()?;
        let size: usize = size.trim_end().parse().ok()?;
        let member = rest.split_off(..size)?;
        rest = rest.get(size % 2..)?;
        Some(member)
    })
}

fn exports<'a>(member: &'a [u8], prefix: &str) -> Vec<&'a str> {
    let Ok(file) = object::File::parse(member) else {
        return Vec::new();
    };
    let defined = file
        .symbols()
        .filter(|it| it.is_global() && !it.is_undefined());
    let names = defined.filter_map(|symbol| symbol.name().ok());
    names.filter(|name| name.starts_with(prefix)).collect()
}

/// A GNU archive of one object, after the index that a linker looks names up in.
fn archived(object: &[u8], names: &[&str]) -> Vec<u8> {
    let member = |name: &str, body: &[u8]| {
        let header = format!(
            "{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{2:<10}`\n",
            0,
            644,
            body.len()
        );
        [header.as_bytes(), body, &b"\n"[..body.len() % 2]].concat()
    };
    let index = |offset: usize| {
        let numbers = iter::once(names.len()).chain(iter::repeat_n(offset, names.len()));
        let numbers = numbers.flat_map(|number| (number as u32).to_be_bytes());
        let names = names.iter().flat_map(|name| name.bytes().chain([0]));
        member("/", &Vec::from_iter(numbers.chain(names)))
    };
    let index = index(MAGIC.len() + index(0).len());
    [MAGIC.as_bytes(), &index, &member("aid.o/", object)].concat()
}
