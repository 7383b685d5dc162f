//! The notes that an archive, an object or a property carries.

use std::sync::Arc;

/// Text of the form `key=value;key=value`.
#[derive(Debug, Clone, Default)]
pub struct Metadata(pub(crate) Arc<str>);

impl Metadata {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.split(';').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
    }
}
