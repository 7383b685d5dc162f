//! A mutator for text formats. Changed bytes alone rarely parse, so it mostly changes whole numbers and lines.

use crate::Random;

const EDGES: [&str; 16] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "0.5",
    "1e-40",
    "1e-7",
    "1e6",
    "1e9",
    "-3e38",
    "1e300",
    "2147483647",
    "99999",
    "inf",
    "nan",
];

/// Changes a number or a line two times in three, and else the bytes. A binary file only has its bytes changed.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let text = str::from_utf8(&data[..size]).ok().filter(|_| !seed.is_multiple_of(3));
    let changed = text.and_then(|text| changed(text, &mut Random(seed.into())));
    crate::replace_or_mutate(changed.map(String::into_bytes), data, size, max_size)
}

fn changed(text: &str, random: &mut Random) -> Option<String> {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let (line, other) = (random.below(lines.len()), random.below(lines.len()));
    let own = lines.get(line)?.clone();
    match random.below(6) {
        0 => _ = lines.remove(line),
        1 => lines.insert(other, own),
        2 => lines.swap(line, other),
        _ => {
            let is_numeric = |letter: char| letter.is_ascii_digit() || "-.".contains(letter);
            let digits: Vec<usize> = own.match_indices(|letter: char| letter.is_ascii_digit()).map(|it| it.0).collect();
            let (before, after) = own.split_at(*digits.get(random.below(digits.len()))?);
            let edge = EDGES[random.below(EDGES.len())];
            lines[line] = [before.trim_end_matches(is_numeric), edge, after.trim_start_matches(is_numeric)].concat();
        }
    }
    Some(lines.concat())
}
