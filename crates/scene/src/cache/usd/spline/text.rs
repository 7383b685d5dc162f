//! A spline as a text layer spells it.

use vatforge_core::{Error, Result, excerpt};

use super::{Beyond, InnerLoop, Knot, Segment, Spline, Tangent, unsupported};
use crate::cache::usd::text::quoted_length;

/// `body` is what stands between the spline's braces.
pub fn parse(body: &str) -> Result<Option<Spline>> {
    let mut spline = Spline::default();
    for item in items(body) {
        let words: Vec<&str> = item.split(|letter: char| letter.is_whitespace() || "(),:".contains(letter)).collect();
        let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
        let understood = match words[..] {
            [] | ["bezier"] => Some(()),
            ["hermite"] => {
                spline.is_hermite = true;
                Some(())
            }
            ["pre", ref mode @ ..] => beyond(mode).map(|beyond| spline.before = beyond),
            ["post", ref mode @ ..] => beyond(mode).map(|beyond| spline.after = beyond),
            ["loop", ref numbers @ ..] => inner_loop(numbers).map(|inner| spline.inner_loop = Some(inner)),
            _ => knot(&words).map(|knot| spline.knots.push(knot)),
        };
        understood.ok_or_else(|| match words[0] {
            "pre" | "post" => unsupported(&excerpt(item.trim())),
            _ => Error::malformed(format!("its spline has {}, which is not valid", excerpt(item.trim()))),
        })?;
    }
    spline.finish()
}

/// Splits at the commas between items, drops comments and the knots' custom data, and sets `;` and `&` apart.
fn items(body: &str) -> Vec<String> {
    let (mut items, mut item) = (Vec::new(), String::new());
    let (mut rest, mut braces, mut parentheses) = (body, 0, 0);
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match letter {
            '"' | '\'' | '@' | '<' | '#' | '/' => length = quoted_length(rest),
            '{' => braces += 1,
            '}' => braces -= 1,
            _ if braces > 0 => {}
            ',' if parentheses == 0 => items.push(std::mem::take(&mut item)),
            ';' | '&' => item.extend([' ', letter, ' ']),
            _ => {
                parentheses += i64::from(letter == '(') - i64::from(letter == ')');
                item.push(letter);
            }
        }
        rest = &rest[length..];
    }
    items.push(item);
    items
}

fn beyond(words: &[&str]) -> Option<Beyond> {
    Some(match words {
        ["none"] => Beyond::Nothing,
        ["held"] => Beyond::Held,
        ["linear"] => Beyond::Linear,
        ["sloped", slope] => Beyond::Sloped(slope.parse().ok()?),
        ["loop", "repeat"] => Beyond::Repeat,
        ["loop", "reset"] => Beyond::Reset,
        ["loop", "oscillate"] => Beyond::Oscillate,
        _ => return None,
    })
}

fn inner_loop(words: &[&str]) -> Option<InnerLoop> {
    let [start, end, before, after, rise] = words else { return None };
    Some(InnerLoop {
        start: start.parse().ok()?,
        end: end.parse().ok()?,
        copies_before: before.parse().ok()?,
        copies_after: after.parse().ok()?,
        rise: rise.parse().ok()?,
    })
}

fn knot(words: &[&str]) -> Option<Knot> {
    let mut clauses = words.split(|word| *word == ";");
    let (time, arriving_value, value) = match clauses.next()? {
        [time, value] => (time, None, value),
        [time, arriving, "&", value] => (time, Some(arriving.parse().ok()?), value),
        _ => return None,
    };
    let mut knot = Knot { time: time.parse().ok()?, value: value.parse().ok()?, arriving_value, ..Knot::default() };
    for clause in clauses {
        match clause {
            [] => {}
            ["pre", numbers @ ..] => knot.arriving = tangent(numbers)?,
            ["post", "none"] => knot.onward = Segment::Nothing,
            ["post", "held"] => knot.onward = Segment::Held,
            ["post", "linear"] => knot.onward = Segment::Linear,
            ["post", "curve", numbers @ ..] => (knot.onward, knot.leaving) = (Segment::Curve, tangent(numbers)?),
            _ => return None,
        }
    }
    Some(knot)
}

/// The algorithm that made a tangent may follow its numbers, which are its result.
fn tangent(words: &[&str]) -> Option<Tangent> {
    let numbers = words.iter().filter(|word| !["custom", "autoEase"].contains(word));
    match numbers.map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>()?[..] {
        [] => Some(Tangent::default()),
        [slope] => Some(Tangent { width: 0.0, slope }),
        [width, slope] => Some(Tangent { width, slope }),
        _ => None,
    }
}
