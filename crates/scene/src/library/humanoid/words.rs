//! What a joint's name says of its place in a body, in the spellings of the common rigs.

use std::collections::{HashMap, HashSet};

use super::role::Side;
use crate::library::names::without_namespace;

/// Some words mean another joint in another rig: a `Leg` is a shin under a `Thigh`, and otherwise a thigh.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Word {
    Hip,
    Pelvis,
    Spine,
    Neck,
    Head,
    Collar,
    Shoulder,
    UpperArm,
    Forearm,
    Wrist,
    Hand,
    Finger(usize),
    Thigh,
    Leg,
    Shin,
    Ankle,
    Foot,
    Toe,
}

const SPELLINGS: [(Word, &[&str]); 22] = [
    (Word::Hip, &["hip", "hips"]),
    (Word::Pelvis, &["pelvis"]),
    (Word::Spine, &["spine", "chest", "upperchest", "waist", "abdomen", "torso", "lowerback", "upperback", "thorax"]),
    (Word::Neck, &["neck", "necktwist", "necklower", "neckupper", "lowerneck", "upperneck"]),
    (Word::Head, &["head"]),
    (Word::Collar, &["clavicle", "collar", "collarbone"]),
    (Word::Shoulder, &["shoulder", "shldr"]),
    (Word::UpperArm, &["upperarm", "uparm", "armupper", "arm", "humerus"]),
    (Word::Forearm, &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"]),
    (Word::Wrist, &["wrist"]),
    (Word::Hand, &["hand"]),
    (Word::Finger(0), &["thumb", "thumbmetacarpal"]),
    (Word::Finger(1), &["index"]),
    (Word::Finger(2), &["middle", "mid"]),
    (Word::Finger(3), &["ring"]),
    (Word::Finger(4), &["pinky", "pinkie", "little"]),
    (Word::Thigh, &["thigh", "upleg", "upperleg", "legupper", "femur"]),
    (Word::Leg, &["leg"]),
    (Word::Shin, &["shin", "calf", "lowerleg", "lowleg", "leglower", "knee", "tibia"]),
    (Word::Ankle, &["ankle"]),
    (Word::Foot, &["foot"]),
    (Word::Toe, &["toe", "toes", "toebase", "ball"]),
];

/// These say nothing of which joint it is. Any other word, such as `ik` or `twist`, makes a name unknown.
const FILLERS: [&str; 17] = [
    "def",
    "bip",
    "cc",
    "j",
    "c",
    "m",
    "b",
    "f",
    "bn",
    "jnt",
    "joint",
    "bone",
    "bind",
    "bend",
    "proximal",
    "intermediate",
    "distal",
];

/// The side and the word of each name that has one.
pub(super) fn read_all(names: &[&str]) -> Vec<Option<(Option<Side>, Word)>> {
    let split: Vec<Vec<String>> = names.iter().map(|name| split(without_namespace(name))).collect();
    let mut uses: HashMap<&String, usize> = HashMap::new();
    for word in split.iter().flat_map(|words| words.iter().collect::<HashSet<_>>()) {
        *uses.entry(word).or_default() += 1;
    }
    // A word that most joints have is the rig's own name.
    let is_common = |word: &String| 2 * uses[word] > names.len() && side_of(word).is_none() && known(word).is_none();
    let read_one = |words: &Vec<String>| {
        let is_digits = |word: &String| word.starts_with(|letter: char| letter.is_ascii_digit());
        let kept = words.iter().filter(|word| is_digits(word) || !is_common(word) && !FILLERS.contains(&word.as_str()));
        read(&kept.map(String::as_str).collect::<Vec<_>>())
    };
    split.iter().map(read_one).collect()
}

fn read(words: &[&str]) -> Option<(Option<Side>, Word)> {
    let side = words.iter().find_map(|word| side_of(word));
    let is_text = |word: &&str| side_of(word).is_none() && !word.starts_with(|letter: char| letter.is_ascii_digit());
    let text: String = words.iter().copied().filter(is_text).collect();
    if text == "finger" {
        // 3ds Max numbers its fingers: `Finger0` is the thumb, and `Finger01` the thumb's second joint.
        let number = words.iter().skip_while(|&&word| word != "finger").nth(1)?.chars().next()?.to_digit(5)?;
        return Some((side, Word::Finger(number as usize)));
    }
    if let Some(word) = known(&text) {
        return Some((side, word));
    }
    // Names such as `lfemur` and `leftupleg` have nothing to split at.
    let joined = |prefix: &str| Some((side_of(prefix), known(text.strip_prefix(prefix)?)?));
    ["left", "right", "l", "r"].into_iter().find_map(joined).filter(|_| side.is_none())
}

fn known(text: &str) -> Option<Word> {
    let find = |text: &str| SPELLINGS.iter().find(|(_, spellings)| spellings.contains(&text)).map(|&(word, _)| word);
    let finger =
        || find(&text.replace("hand", "").replace("finger", "")).filter(|word| matches!(word, Word::Finger(_)));
    find(text).or_else(finger)
}

fn side_of(word: &str) -> Option<Side> {
    match word {
        "l" | "left" | "lf" | "lt" => Some(Side::Left),
        "r" | "right" | "rt" => Some(Side::Right),
        _ => None,
    }
}

/// Splits at punctuation, at digits and at capitals, so that `LHipJoint01` is `l`, `hip`, `joint` and `01`.
fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or(' ', |before| letters[before]);
        let starts_a_word = letter.is_uppercase()
            && (before.is_lowercase() || letters.get(at + 1).is_some_and(|after| after.is_lowercase()));
        if starts_a_word || !before.is_alphanumeric() || before.is_ascii_digit() != letter.is_ascii_digit() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}
