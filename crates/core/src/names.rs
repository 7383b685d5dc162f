//! Finds things by the names and globs that users give, and lists names in messages.

use std::collections::{HashMap, HashSet};

use globset::{Glob, GlobSet};

use crate::{Error, Result, excerpt};

const LISTED: usize = 12;

/// `*` is any run of characters and `?` any one; brackets are plain, since rigs have them in their names.
pub fn glob(pattern: &str) -> impl Fn(&str) -> bool + use<> {
    // globset compares bytes, and gives a meaning to slashes, brackets and braces. With each character written as a
    // code of one width, `?` takes a whole accented letter and only the two wildcards are special.
    let code = |letter: char| format!("{:06x}-", u32::from(letter));
    let token = |letter| match letter {
        '*' => "*".to_owned(),
        '?' => "??????-".to_owned(),
        _ => code(letter),
    };
    let glob = Glob::new(&pattern.chars().map(token).collect::<String>());
    // A pattern that is too long to compile matches nothing.
    let set = glob.and_then(|glob| GlobSet::new([glob])).unwrap_or_default();
    move |name| set.is_match(name.chars().map(code).collect::<String>())
}

/// The clips that a user means: the one with this exact name, else with this index, else all that match as a glob.
pub fn find_clips(flag: &'static str, wanted: &str, names: &[String]) -> Result<Vec<usize>> {
    let exact = names.iter().position(|name| name == wanted);
    let found: Vec<usize> = match exact.or(wanted.parse().ok().filter(|&index| index < names.len())) {
        Some(index) => vec![index],
        None => {
            let matches = glob(wanted);
            (0..names.len()).filter(|&index| matches(&names[index])).collect()
        }
    };
    if found.is_empty() {
        let remedy = if names.is_empty() {
            "the file has none".into()
        } else {
            format!("choose from {}, or \"*\" for all", list(names))
        };
        return Err(Error::of_option(flag, format!("{} matches no clip", excerpt(wanted)), remedy));
    }
    Ok(found)
}

/// The first to have a name keeps it, and later ones get `_2`, `_3` and so on.
pub fn made_unique(names: Vec<String>) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut last_suffixes = HashMap::new();
    let rename = |name: String| {
        let suffix: &mut usize = last_suffixes.entry(name.clone()).or_default();
        loop {
            *suffix += 1;
            if *suffix == 1 {
                return name;
            }
            let candidate = format!("{name}_{suffix}");
            if taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    };
    names.into_iter().map(rename).collect()
}

/// Lists names for a message, quoted and cut to a readable length.
pub fn list<T: AsRef<str>>(names: &[T]) -> String {
    let shown = names.iter().take(LISTED).map(|name| excerpt(name.as_ref())).collect::<Vec<_>>().join(", ");
    if names.len() > LISTED { format!("{shown} and {} more", names.len() - LISTED) } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owned(names: &[&str]) -> Vec<String> {
        names.iter().map(|&name| name.into()).collect()
    }

    #[test]
    fn a_name_beats_an_index_and_an_index_beats_a_glob() {
        let names = owned(&["1", "Walk*", "Walk[fast]"]);
        let found = |wanted| find_clips("clip", wanted, &names).unwrap();
        assert_eq!(["1", "2", "Walk*", "W*", "*[fast]"].map(found), [vec![0], vec![2], vec![1], vec![1, 2], vec![2]]);
    }

    #[test]
    fn only_the_star_and_the_question_mark_are_special() {
        for (pattern, name) in
            [("caf?", "café"), ("*", ""), ("a**b", "a/x/b"), ("*{a,b}\\[", "x{a,b}\\["), ("??", "猫🐈")]
        {
            assert!(glob(pattern)(name), "{pattern}");
        }
        for (pattern, name) in [("caf??", "café"), ("[ab]", "a"), ("a", "A"), ("?", ""), ("", "a")] {
            assert!(!glob(pattern)(name), "{pattern}");
        }
    }

    #[test]
    fn a_made_up_name_never_takes_a_real_one() {
        assert_eq!(made_unique(owned(&["a", "a", "a_2", "A", "a"])), ["a", "a_3", "a_2", "A", "a_4"]);
    }
}
