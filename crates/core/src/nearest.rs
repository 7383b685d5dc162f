//! What a misspelt name was meant to be.

use crate::excerpt;

/// Comparing takes quadratic time, and nobody mistypes a longer name.
const MAX_NAME_BYTES: usize = 256;
const MAX_LISTED: usize = 40;

/// The candidate that is fewest slips from `name`, if any is close. Case, spaces, `-` and `_` do not count.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let bare = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    let name = bare(name);
    let allowed = name.chars().count().max(3) / 3;
    let slips = |candidate: &str| {
        let candidate = bare(candidate);
        if name.len().max(candidate.len()) > MAX_NAME_BYTES {
            return None;
        }
        let slips = strsim::osa_distance(&name, &candidate);
        let is_part = name.len().min(candidate.len()) >= 3 && (candidate.contains(&name) || name.contains(&candidate));
        (slips <= allowed || is_part).then_some(slips)
    };
    let close = candidates.into_iter().filter_map(|candidate| Some((slips(candidate)?, candidate)));
    close.min_by_key(|&(slips, _)| slips).map(|(_, candidate)| candidate)
}

/// The remedy for an unknown name: the nearest candidate, or else the list of them.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(meant) = nearest(name, candidates.iter().copied()) {
        return format!("did you mean {}?", excerpt(meant));
    }
    let listed: Vec<_> = candidates.iter().take(MAX_LISTED).map(|candidate| excerpt(candidate)).collect();
    match candidates.len() {
        0 => "remove it".to_owned(),
        1..=MAX_LISTED => format!("use one of {}", listed.join(", ")),
        count => format!("use one of {} and {} more", listed.join(", "), count - MAX_LISTED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_found_and_strangers_are_not() {
        let keys = ["density", "max-error", "speed", "seed", "weights"];
        for (typed, meant) in
            [("desnity", "density"), ("maxError", "max-error"), ("SEED", "seed"), ("weight_map", "weights")]
        {
            assert_eq!(nearest(typed, keys), Some(meant), "{typed}");
        }
        assert_eq!(suggest("colour", ["a", "b"]), r#"use one of "a", "b""#);
    }
}
