//! The refusals that the decompressors share.

use vatforge_core::{Error, Result};

pub(super) fn parse_extension<T: serde::de::DeserializeOwned>(extension: &serde_json::Value) -> Result<T> {
    T::deserialize(extension)
        .map_err(|error| Error::malformed(format!("it is not valid: {}", vatforge_core::excerpt(&error.to_string()))))
}

pub(super) fn check_room(bytes: u64, room: u64) -> Result<()> {
    if bytes <= room {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "it expands to {} MiB, too much for a file of this size (the limit is {} MiB)",
            bytes >> 20,
            room >> 20
        ),
        "export the model again, or without compression",
    ))
}

pub(super) fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::new(
        format!("the compressed data is damaged ({detail})"),
        "copy the file again, or export without compression",
    )
}
