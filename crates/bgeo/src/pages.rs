//! The three ways in which an attribute's numbers are laid out.

use vatforge_core::Result;

use crate::value::{Number, Value, damaged};

/// Houdini's pages hold 1024 elements.
const MAX_PAGE_SIZE: usize = 1 << 16;

/// Gives `size` numbers for each of `count` elements.
pub(crate) fn decode<T: Number>(values: &Value, size: usize, count: usize) -> Result<Vec<T>> {
    let mut numbers = Vec::new();
    if let Some(tuples) = values.get("tuples") {
        for tuple in tuples.items() {
            numbers.extend(tuple.numbers::<T>()?);
        }
    } else if let Some(arrays) = values.get("arrays") {
        let parts = arrays.items().iter().map(Value::numbers).collect::<Result<Vec<Vec<T>>>>()?;
        let length = parts.iter().map(Vec::len).min().unwrap_or(0);
        numbers.extend((0..length).flat_map(|element| parts.iter().map(move |part| part[element])));
    } else {
        numbers = from_pages(values, size, count)?;
    }
    if numbers.len() != size * count {
        return Err(damaged(format!("it has {} numbers, and {count} elements need {}", numbers.len(), size * count)));
    }
    Ok(numbers)
}

/// Within a page, each element's numbers are split into runs as `packing` says, and all of one run come before the
/// next. A run that is flagged as constant in a page is stored once for that page.
fn from_pages<T: Number>(values: &Value, size: usize, count: usize) -> Result<Vec<T>> {
    let raw: Vec<T> = values.required("rawpagedata")?.numbers()?;
    let page_size = values.required("pagesize")?.count()?;
    let packing: Vec<u32> = values.get("packing").map_or(Ok(vec![size as u32]), Value::numbers)?;
    let flags = values.get("constantpageflags").map_or(&[][..], Value::items);
    let flags = flags.iter().map(Value::numbers).collect::<Result<Vec<Vec<u32>>>>()?;
    let packed_size: u64 = packing.iter().map(|&width| u64::from(width)).sum();
    if !(1..=MAX_PAGE_SIZE).contains(&page_size) || packed_size != size as u64 || packing.contains(&0) {
        return Err(damaged("its pages have an impossible size or packing"));
    }
    if packing.len() == 1 && flags.is_empty() {
        return Ok(raw);
    }
    let (mut numbers, mut rest) = (Vec::new(), &raw[..]);
    for (page, first) in (0..count).step_by(page_size).enumerate() {
        let elements = page_size.min(count - first);
        numbers.resize((first + elements) * size, T::default());
        let mut offset = 0;
        for (run, width) in packing.iter().map(|&width| width as usize).enumerate() {
            let is_constant = flags.get(run).and_then(|flags| flags.get(page)).is_some_and(|&flag| flag != 0);
            let stored = rest.split_off(..width * if is_constant { 1 } else { elements });
            let stored = stored.ok_or_else(|| damaged(format!("its values end in page {}", page + 1)))?;
            for (element, own) in numbers[first * size..].chunks_mut(size).zip(stored.chunks(width).cycle()) {
                element[offset..offset + width].copy_from_slice(own);
            }
            offset += width;
        }
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(json: &str) -> Result<Vec<u32>> {
        decode(&crate::text::parse(json.as_bytes())?, 3, 3)
    }

    #[test]
    fn every_layout_gives_the_same_elements() {
        let expected = [1, 2, 9, 3, 4, 9, 5, 6, 7];
        assert_eq!(decoded(r#"["tuples", [[1, 2, 9], [3, 4, 9], [5, 6, 7]]]"#).unwrap(), expected);
        assert_eq!(decoded(r#"["arrays", [[1, 3, 5], [2, 4, 6], [9, 9, 7]]]"#).unwrap(), expected);
        let pages = r#"["pagesize", 2, "packing", [2, 1], "constantpageflags", [[], [true, false]], "rawpagedata", "#;
        assert_eq!(decoded(&format!("{pages}[1, 2, 3, 4, 9, 5, 6, 7]]")).unwrap(), expected);
        assert!(decoded(&format!("{pages}[1, 2, 3, 4, 9, 5, 6]]")).unwrap_err().cause().contains("page 2"));
    }
}
