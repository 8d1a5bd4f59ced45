//! Chooses the tuned kernels. Stable Rust has no `cfg` for the features of an Arm core.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(kernels, values("dsp", "thumb1", "vfp"))"#);
    let target = env::var("TARGET").unwrap_or_default();
    let architecture = target.split('-').next().unwrap_or_default();
    let has_dsp_feature = env::var_os("CARGO_FEATURE_DSP").is_some();
    match architecture {
        "thumbv6m" | "thumbv8m.base" => println!(r#"cargo::rustc-cfg=kernels="thumb1""#),
        "thumbv7em" => println!(r#"cargo::rustc-cfg=kernels="dsp""#),
        "thumbv8m.main" if has_dsp_feature => println!(r#"cargo::rustc-cfg=kernels="dsp""#),
        _ => {}
    }
    if matches!(architecture, "thumbv7em" | "thumbv8m.main") && target.ends_with("eabihf") {
        println!(r#"cargo::rustc-cfg=kernels="vfp""#);
    }
}
