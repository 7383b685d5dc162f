//! A named set of properties.

use std::sync::Arc;

use vatforge_core::{Context, Result, excerpt};

use crate::ogawa::{Cursor, Link, damaged};
use crate::property::Layout;
use crate::{Archive, Metadata, Property};

const HAS_SAMPLING: u64 = 1 << 8;
const HAS_CHANGE_RANGE: u64 = 1 << 9;
const IS_CONSTANT: u64 = 1 << 11;

#[derive(Debug, Clone)]
pub struct Compound {
    archive: Arc<Archive>,
    members: Vec<Member>,
}

#[derive(Debug, Clone)]
struct Member {
    name: String,
    metadata: Metadata,
    group: Link,
    /// A compound has none.
    layout: Option<Layout>,
}

impl Compound {
    pub(crate) fn read(archive: &Arc<Archive>, group: Link) -> Result<Self> {
        let mut members = Vec::new();
        if let [groups @ .., headers] = &archive.container.children(group)?[..] {
            let headers = archive.container.block(*headers)?;
            let mut cursor = Cursor(&headers);
            members = groups.iter().map(|&group| Member::parse(archive, &mut cursor, group)).collect::<Result<_>>()?;
        }
        Ok(Self { archive: archive.clone(), members })
    }

    /// Each member's name and metadata.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Metadata)> {
        self.members.iter().map(|member| (member.name.as_str(), &member.metadata))
    }

    pub fn compound(&self, name: &str) -> Result<Option<Self>> {
        let found = self.members.iter().find(|member| member.name == name && member.layout.is_none());
        found.map(|member| Self::read(&self.archive, member.group).at(excerpt(name))).transpose()
    }

    /// A property without samples counts as absent.
    pub fn property(&self, name: &str) -> Result<Option<Property>> {
        match self.members.iter().find(|member| member.name == name) {
            Some(Member { layout: Some(layout), group, .. }) if layout.samples > 0 => {
                Property::open(&self.archive, *group, *layout).at(excerpt(name)).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn required(&self, name: &str) -> Result<Property> {
        self.property(name)?.ok_or_else(|| damaged(format!("the property {name} is missing")))
    }
}

impl Member {
    fn parse(archive: &Archive, cursor: &mut Cursor<'_>, group: Link) -> Result<Self> {
        let info = cursor.unsigned(4)?;
        let bits = |first: u32, count: u32| info >> first & ((1 << count) - 1);
        let kind = bits(0, 2);
        let width = 1 << bits(2, 2).min(2);
        let mut next = || cursor.unsigned(width).map(|number| number as usize);
        let mut layout = None;
        if kind != 0 {
            let samples = next()?;
            let [first_change, last_change] = if info & HAS_CHANGE_RANGE != 0 {
                [next()?, next()?]
            } else if info & IS_CONSTANT != 0 {
                [0, 0]
            } else {
                [1, samples.saturating_sub(1)]
            };
            layout = Some(Layout {
                is_array: kind > 1,
                number_type: bits(4, 4) as usize,
                extent: bits(12, 8) as usize,
                samples,
                first_change,
                last_change,
                sampling: if info & HAS_SAMPLING != 0 { next()? } else { 0 },
            });
        }
        let name = cursor.text(width)?;
        Ok(Self { name, metadata: archive.metadata_at(bits(20, 8), cursor, width)?, group, layout })
    }
}
