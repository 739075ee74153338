//! Hashes of lines and of line ranges. `graphlin/core/snippets_reference.py` is the specification.

const BLANK: [u8; 8] = [0; 8];

fn fnv1a<'a>(bytes: impl IntoIterator<Item = &'a u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

pub fn digest_lines(text: &[u8]) -> Vec<u8> {
    text.split(|&byte| byte == b'\n')
        .flat_map(|line| match line.trim_ascii() {
            [] => BLANK,
            content => fnv1a(content).to_be_bytes(),
        })
        .collect()
}

pub fn snippet_hash(digests: &[u8], start_line: usize, end_line: usize) -> String {
    let span = digests.chunks_exact(BLANK.len()).take(end_line).skip(start_line.saturating_sub(1));
    format!("{:016x}", fnv1a(span.filter(|&line| *line != BLANK).flatten()))
}
