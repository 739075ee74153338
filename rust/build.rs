//! With the `bundle` feature, builds the two parts of the wheel that are not the extension: the hook and the viewer.
//!
//! maturin packs one kind of target per crate, so both are written into the source tree, where it picks them up.
//! Any failure stops the build: a wheel without either would install cleanly and not work.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const HOOK: &str = "hooks/wheel/scripts/graphlin-hook";
const VIEWER: &str = "graphlin/static/index.html";

fn main() {
    println!("cargo::rerun-if-changed=rust/build.rs");
    if env::var_os("CARGO_FEATURE_BUNDLE").is_none() {
        return;
    }
    for (product, build) in [(HOOK, build_hook as fn() -> Result<(), String>), (VIEWER, build_viewer)] {
        // A product is always newer than the run that made it, so every bundled build makes it afresh.
        println!("cargo::rerun-if-changed={product}");
        let _ = fs::remove_file(product);
        match build() {
            Ok(()) if Path::new(product).is_file() => {}
            Ok(()) => fail(product, "its build ended without writing it"),
            Err(cause) => fail(product, &cause),
        }
    }
}

fn fail(product: &str, cause: &str) -> ! {
    eprintln!("Cannot build {product}: {cause}");
    std::process::exit(1)
}

fn build_hook() -> Result<(), String> {
    let mut rustc = Command::new(env::var("RUSTC").expect("set by Cargo"));
    rustc.args(["hooks/hook.rs", "--edition=2024", "-o", HOOK, "--target", &env::var("TARGET").expect("set by Cargo")]);
    rustc.args(["-Copt-level=s", "-Cpanic=abort", "-Clto", "-Ccodegen-units=1", "-Cstrip=symbols"]);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    run(&mut rustc)
}

fn build_viewer() -> Result<(), String> {
    let modified = |path: &str| fs::metadata(path).and_then(|file| file.modified()).ok();
    let npm = |arguments: &[&str]| {
        run(Command::new("npm").args(arguments).current_dir("web"))
            .map_err(|cause| format!("{cause}. Building from source needs Node 20.19 or later; a built wheel does not"))
    };
    if modified("web/node_modules/.package-lock.json") <= modified("web/package-lock.json") {
        npm(&["ci", "--include=dev"])?;
    }
    npm(&["run", "build"])
}

fn run(command: &mut Command) -> Result<(), String> {
    match command.stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} ended with {status}")),
        Err(error) => Err(format!("{command:?} did not start ({error})")),
    }
}
