//! `graphlin-hook HOST`: hands one payload from stdin to a daemon of the repository that the agent works in.
//!
//! It runs inside every tool call of an agent, so whatever happens it prints nothing and exits 0 by its deadline.
//! It uses the standard library alone, which lets `rust/build.rs` compile it with one call to `rustc`.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fs, panic, process, thread};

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
    let folder = env::current_dir().unwrap_or_else(|_| PathBuf::from("/"));
    let projects = path::absolute(data_folder()?).ok()?.join("projects");
    let mut message = [host.as_bytes(), b"\0", folder.as_os_str().as_bytes(), b"\0"].concat();
    let header = message.len();
    io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut message).ok()?;
    let named = named_folder(&message[header..])
        .and_then(|cwd| folder.join(cwd).ancestors().find_map(|above| above.canonicalize().ok()))
        .filter(|named| *named != folder);
    let send_to = |root: &Path| send(&projects.join(project_key(root)), &message).is_ok();
    named.iter().chain([&folder]).any(|folder| deliver(folder, send_to)).then_some(())
}

/// Sends to the daemons that watch a folder. If its worktree has none, a daemon of another one passes the message on.
fn deliver(folder: &Path, send_to: impl Fn(&Path) -> bool) -> bool {
    let mut is_sent = false;
    for root in folder.ancestors() {
        let is_sent_here = send_to(root);
        if root.join(".git").exists() {
            return is_sent_here || worktrees(root).any(|other| other != root && send_to(&other)) || is_sent;
        }
        is_sent |= is_sent_here;
    }
    is_sent
}

/// The roots of a repository's worktrees, the main checkout first, given one of them.
fn worktrees(root: &Path) -> impl Iterator<Item = PathBuf> {
    let own = follow(&root.join(".git")).unwrap_or_else(|| root.join(".git"));
    let common = follow(&own.join("commondir")).unwrap_or(own);
    let records = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten().map(|entry| entry.path());
    // Git's record outlives a deleted worktree, and another repository may be at its path by now.
    let linked = records.filter_map(|git| follow(&git.join("gitdir")).filter(|link| follow(link) == Some(git)));
    let main = common.ends_with(".git").then_some(common);
    main.into_iter().chain(linked).filter_map(|link| Some(link.parent()?.to_owned()))
}

/// The path that one of git's one-line files holds.
fn follow(pointer: &Path) -> Option<PathBuf> {
    let line = fs::read(pointer).ok()?;
    let target = line.strip_prefix(b"gitdir: ").unwrap_or(&line).trim_ascii_end();
    pointer.parent()?.join(OsStr::from_bytes(target)).canonicalize().ok()
}

/// The `cwd` at the top level of a JSON object. A tool's arguments may have a key of that name too.
fn named_folder(json: &[u8]) -> Option<PathBuf> {
    let (mut rest, mut depth) = (json, 0);
    loop {
        let byte;
        (byte, rest) = rest.split_first()?;
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let text;
                (text, rest) = split_string(rest)?;
                if let (1, b"cwd", Some(value)) = (depth, text, rest.trim_ascii_start().strip_prefix(b":")) {
                    let (escaped, _) = split_string(value.trim_ascii_start().strip_prefix(b"\"")?)?;
                    return unescape(std::str::from_utf8(escaped).ok()?).map(PathBuf::from);
                }
            }
            _ => {}
        }
    }
}

/// Splits what follows a JSON string's opening quote at its closing one.
fn split_string(json: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut end = 0;
    while *json.get(end)? != b'"' {
        end += if json[end] == b'\\' { 2 } else { 1 };
    }
    Some((&json[..end], &json[end + 1..]))
}

fn unescape(text: &str) -> Option<String> {
    let (mut units, mut escaped) = (Vec::new(), text.encode_utf16());
    while let Some(unit) = escaped.next() {
        units.push(match unit == u16::from(b'\\') {
            false => unit,
            true => match u8::try_from(escaped.next()?).ok()? {
                b'u' => {
                    let digits: Vec<u16> = escaped.by_ref().take(4).collect();
                    u16::from_str_radix(&String::from_utf16(&digits).ok()?, 16).ok()?
                }
                b'b' => 8,
                b't' => 9,
                b'n' => 10,
                b'f' => 12,
                b'r' => 13,
                other => other.into(),
            },
        });
    }
    String::from_utf16(&units).ok()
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
