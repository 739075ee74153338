//! `graphlin-hook HOST`: hands one payload from stdin to the daemons that watch the current folder.
//!
//! It runs inside every tool call of an agent, so whatever happens it prints nothing and exits 0 by its deadline.
//! It uses the standard library alone, which lets `rust/build.rs` compile it with one call to `rustc`.

use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, panic, process, thread};

const DEADLINE: Duration = Duration::from_millis(180);
const MAX_PAYLOAD_BYTES: u64 = 16 * 1024 * 1024;

fn main() {
    panic::set_hook(Box::new(|_| process::exit(0)));
    thread::spawn(|| {
        thread::sleep(DEADLINE);
        process::exit(0);
    });
    let _ = forward();
    // A host that is still writing must not see a broken pipe.
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
}

fn forward() -> Option<()> {
    let host = env::args_os().nth(1)?;
    let folder = env::current_dir().ok()?;
    let projects = path::absolute(data_folder()?).ok()?.join("projects");
    let mut message = [host.as_bytes(), b"\0", folder.as_os_str().as_bytes(), b"\0"].concat();
    io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut message).ok()?;
    for root in folder.ancestors() {
        let _ = send(&projects.join(project_key(root)), &message);
        if root.join(".git").exists() {
            break;
        }
    }
    Some(())
}

fn send(state_folder: &Path, message: &[u8]) -> io::Result<()> {
    // A socket's address holds about a hundred bytes; a relative name always fits.
    env::set_current_dir(state_folder)?;
    UnixStream::connect("hook.sock")?.write_all(message)
}

/// FNV-1a of the canonical root, as the daemon names its state folder.
fn project_key(root: &Path) -> String {
    let hash = (root.as_os_str().as_bytes().iter())
        .fold(0xcbf2_9ce4_8422_2325, |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    format!("{hash:016x}")
}

/// `GRAPHLIN_DATA_DIR`, else what platformdirs gives as the user's state directory.
fn data_folder() -> Option<PathBuf> {
    if let Some(chosen) = variable("GRAPHLIN_DATA_DIR") {
        return match chosen.strip_prefix("~") {
            Ok(below_home) => Some(env::home_dir()?.join(below_home)),
            Err(_) => Some(chosen),
        };
    }
    let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
    let state = variable("XDG_STATE_HOME").filter(|folder| folder.is_absolute());
    Some(state.or_else(|| Some(env::home_dir()?.join(usual)))?.join("graphlin"))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
