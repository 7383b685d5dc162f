//! The lines and numbers of OBJ and MTL files.

use std::borrow::Cow;

use vatforge_core::{Context, Error, Result, excerpt};

/// Older tools write comments and names in their own code page, which does the numbers no harm.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    vatforge_gltf::refuse_placeholder(bytes)?;
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(Error::new("this is a binary file, not Wavefront OBJ text", "export the mesh as OBJ again"));
    }
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    Ok(text)
}

/// Calls `visit` with each statement's keyword and the rest of its text, and names the line in an error.
pub(super) fn statements(text: &str, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    let mut continued = String::new();
    for (line, number) in text.trim_end_matches(['\0', '\x1A']).split('\n').zip(1u64..) {
        let mut line = line.trim_ascii();
        if line.starts_with('#') {
            continue;
        }
        if let Some(start) = line.strip_suffix('\\') {
            continued.extend([start, " "]);
            continue;
        }
        if !continued.is_empty() {
            continued.push_str(line);
            line = &continued;
        }
        let (keyword, rest) =
            line.split_at(line.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(line.len()));
        visit(keyword, rest.trim_ascii_start()).at(format_args!("line {number}"))?;
        continued.clear();
    }
    Ok(())
}

/// The words before any comment.
pub(super) fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

pub(super) fn number(word: &str) -> Result<f32> {
    // Exporters that follow the system's locale write a decimal comma.
    match word.parse::<f32>().or_else(|_| word.replacen(',', ".", 1).parse()) {
        Ok(value) if value.is_finite() && !word.ends_with(',') => Ok(value),
        _ => Err(Error::new(
            format!("{} is not a finite number", excerpt(word)),
            "if the simulation has blown up, mend it; otherwise export the file again",
        )),
    }
}

/// The next three numbers.
pub(super) fn vector<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<[f32; 3]> {
    let mut next = || number(words.next().ok_or_else(|| Error::malformed("three numbers are needed"))?);
    Ok([next()?, next()?, next()?])
}

/// The colour that may follow a vertex's position. Fewer than three numbers there are a weight.
pub(super) fn color<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<Option<[f32; 3]>> {
    let [Some(red), Some(green), Some(blue)] = [words.next(), words.next(), words.next()] else { return Ok(None) };
    Ok(Some([number(red)?, number(green)?, number(blue)?]))
}

/// Resolves an index that counts from 1, or backwards from the `known` items so far. It may still be too large.
pub(super) fn index(word: &str, known: usize) -> Result<u32> {
    let resolved = word.parse::<i32>().ok().map(|index| i64::from(index) + if index < 0 { known as i64 } else { -1 });
    resolved
        .and_then(|index| u32::try_from(index).ok())
        .ok_or_else(|| Error::malformed(format!("{} is not the index of a vertex, UV or normal", excerpt(word))))
}
