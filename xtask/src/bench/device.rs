//! `cargo xtask bench device`.

#[derive(clap::Args, Default)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
