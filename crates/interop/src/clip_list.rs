//! OpenVAT's list of clips. Labs has none, so its exports get the same list in a file of its own.

use serde_json::{Map, Value, json};
use vatforge_core::{Context, Error, Result, excerpt};

use crate::metadata::number;

pub(crate) const KEY: &str = "animations";

/// A run of a texture's frames.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Span {
    pub name: String,
    /// From 0.
    pub first: usize,
    pub count: usize,
    pub fps: Option<f64>,
    pub looping: Option<bool>,
}

pub(crate) fn to_json(spans: &[Span]) -> Value {
    let entry = |span: &Span| {
        let (start, end) = (span.first + 1, span.first + span.count);
        let fields = json!({"startFrame": start, "endFrame": end, "framerate": span.fps, "looping": span.looping});
        (span.name.clone(), fields)
    };
    spans.iter().map(entry).collect::<Map<_, _>>().into()
}

/// The listed numbers are scene frames, and the scene frame of the texture's first row is not stored.
pub(crate) struct Listed {
    pub spans: Vec<Span>,
    /// The scene frame that was taken for it, if others would fit as well.
    pub assumed_start: Option<i64>,
}

pub(crate) fn parse(document: &Value, frames: usize, start: Option<i64>) -> Result<Listed> {
    let entries = document[KEY].as_object().into_iter().flatten();
    let ranges = (entries.clone())
        .map(|(name, entry)| frame_range(entry).at(format_args!("{KEY}.{}", excerpt(name))))
        .collect::<Result<Vec<_>>>()?;
    let (Some(first), Some(last)) = (ranges.iter().map(|r| r.0).min(), ranges.iter().map(|r| r.1).max()) else {
        return Ok(Listed { spans: Vec::new(), assumed_start: None });
    };
    let possible = last - frames as i64 + 1..=first;
    let chosen = start.unwrap_or(if possible.contains(&1) { 1 } else { first });
    if !possible.contains(&chosen) {
        let cause =
            format!("the clips cover frames {first} to {last}, but the texture has {frames} from frame {chosen}");
        return Err(Error::new(cause, "correct the clip list, or give --export-start-frame").at(KEY));
    }
    let span = |((name, entry), (from, to)): ((&String, &Value), (i64, i64))| Span {
        name: name.clone(),
        first: (from - chosen) as usize,
        count: (to - from + 1) as usize,
        fps: number(&entry["framerate"]),
        looping: entry["looping"].as_bool(),
    };
    let is_open = start.is_none() && possible.start() != possible.end();
    Ok(Listed { spans: entries.zip(ranges).map(span).collect(), assumed_start: is_open.then_some(chosen) })
}

fn frame_range(entry: &Value) -> Result<(i64, i64)> {
    let frame = |key: &str| number(&entry[key]).filter(|frame| frame.abs() < 1e9).map(|frame| frame.round() as i64);
    (frame("startFrame").zip(frame("endFrame")).filter(|(start, end)| start <= end)).ok_or_else(|| {
        Error::new("it needs a startFrame, and an endFrame that is not before it", "correct the clip list")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(start: i64, end: i64, frames: usize, hint: Option<i64>) -> Result<(usize, Option<i64>)> {
        let document = json!({"animations": {"a": {"startFrame": start, "endFrame": end}}});
        parse(&document, frames, hint).map(|listed| (listed.spans[0].first, listed.assumed_start))
    }

    #[test]
    fn the_start_frame_is_proved_assumed_or_given() {
        assert_eq!(placed(101, 120, 20, None), Ok((0, None)));
        assert_eq!(placed(5, 10, 20, None), Ok((4, Some(1))));
        assert_eq!(placed(5, 10, 20, Some(0)), Ok((5, None)));
        assert!(placed(1, 21, 20, None).unwrap_err().remedy.contains("--export-start-frame"));
    }
}
