//! Checks a variant's `parts` and `tints` against its package.

use vatforge_core::{Error, Result, excerpt};
use vatforge_package::Manifest;
use vatforge_package::manifest::PartMask;

use super::file::NamedShares;
use super::keys::{Keys, NOT_NEGATIVE};
use crate::look::{Lottery, Tint, Wardrobe};

/// Stands for no part, unless the package has a part of this name.
const NONE: &str = "none";
const MAX_GROUPS: usize = PartMask::MAX_PARTS;
const MAX_CHOICES: usize = 1024;

pub(super) fn read(
    keys: &Keys,
    groups: Option<Vec<NamedShares>>,
    tints: Option<NamedShares>,
    manifest: &Manifest,
) -> Result<Wardrobe> {
    if groups.as_ref().is_some_and(|groups| groups.len() > MAX_GROUPS) {
        let error = Error::new(format!("there are more than {MAX_GROUPS} groups"), "name each part in one group only");
        return Err(keys.blame("parts", error));
    }
    let find_parts = |name: &str| match manifest.find_parts(name) {
        Ok(parts) => Ok(parts.into_iter().map(Some).collect()),
        Err(_) if name == NONE => Ok(vec![None]),
        Err(error) => Err(Error::new(error.cause, error.remedy)),
    };
    let find_tint = |text: &str| {
        let refusal = || Error::new(format!("{} is not a colour", excerpt(text)), "write it in quotes, as \"#ff8000\"");
        Tint::parse(text).map(|tint| vec![tint]).ok_or_else(refusal)
    };
    let group = |(index, listed)| lottery(keys, &format!("parts[{index}]"), listed, find_parts);
    Ok(Wardrobe {
        groups: groups.map(|groups| groups.into_iter().enumerate().map(group).collect()).transpose()?,
        tints: tints.map(|listed| lottery(keys, "tints", listed, find_tint)).transpose()?,
        part_count: manifest.parts.len(),
    })
}

/// `find` gives what a name stands for. If that is several values, each has the name's share.
fn lottery<T>(
    keys: &Keys,
    key: &str,
    listed: NamedShares,
    find: impl Fn(&str) -> Result<Vec<T>>,
) -> Result<Lottery<T>> {
    let (mut values, mut shares) = (Vec::new(), Vec::new());
    for (name, share) in listed.by_name() {
        let own_key = format!("{key}.{name}");
        values.extend(find(&name).map_err(|error| keys.blame(&own_key, error))?);
        shares.resize(values.len(), keys.number(&own_key, share, NOT_NEGATIVE)?);
        if values.len() > MAX_CHOICES {
            return Err(keys.blame(key, Error::new(format!("there are more than {MAX_CHOICES} choices"), "list fewer")));
        }
    }
    let total: f64 = shares.iter().sum();
    if total == 0.0 {
        return Err(keys.blame(key, Error::new("nothing has a share", "list a choice with a share above 0")));
    }
    Ok(Lottery { values, shares: shares.iter().map(|share| share / total).collect() })
}
