//! The one way in which a manifest's parts refuse what they hold.

use vatforge_core::{Error, Result};

pub(super) const REBAKE: &str = "bake the package again";

pub(super) fn expect(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause, REBAKE)) }
}
