//! Named sets of primitives.

use std::ops::Range;
use std::sync::Arc;

use vatforge_core::{Context, Result, excerpt};

use crate::value::{Value, damaged};

#[derive(Debug)]
pub(crate) struct Group {
    pub name: Arc<str>,
    /// Its members, as runs that rise.
    runs: Vec<Range<usize>>,
}

impl Group {
    pub fn parse(entry: &Value) -> Result<Self> {
        let [header, body] = entry.items() else { return Err(damaged("a group is not a header and a body")) };
        let name = header.required("name")?.text().unwrap_or_default();
        Ok(Self { name: name.into(), runs: runs_of(body).at(format_args!("group {}", excerpt(name)))? })
    }

    pub fn contains(&self, primitive: usize) -> bool {
        self.runs.get(self.runs.partition_point(|run| run.end <= primitive)).is_some_and(|run| run.start <= primitive)
    }
}

fn runs_of(body: &Value) -> Result<Vec<Range<usize>>> {
    let selection = body.required("selection")?;
    let Some(unordered) = selection.get("unordered") else {
        let mut members: Vec<u32> = selection.required("ordered")?.numbers()?;
        members.sort_unstable();
        return Ok(members.into_iter().map(|member| member as usize..member as usize + 1).collect());
    };
    let lengths_and_flags: Vec<u32> = match unordered.get("boolRLE") {
        Some(pairs) => pairs.numbers()?,
        None => unordered.required("i8")?.numbers::<u32>()?.into_iter().flat_map(|flag| [1, flag]).collect(),
    };
    let mut end = 0;
    let run = |&[length, flag]: &[u32; 2]| {
        end += length as usize;
        (flag != 0).then(|| end - length as usize..end)
    };
    Ok(lengths_and_flags.as_chunks().0.iter().filter_map(run).collect())
}
