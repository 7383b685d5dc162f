//! File names as people type them. macOS often keeps "é" as a letter and an accent, which look like the one character
//! that a keyboard gives.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Takes either kind of slash, and for each name the form of its accents that exists.
pub fn typed_path(base: &Path, typed: &str) -> PathBuf {
    let typed = typed.replace('\\', "/");
    if typed.is_ascii() {
        return base.join(typed);
    }
    Path::new(&typed).iter().fold(base.to_owned(), |folder, name| {
        let text = name.to_string_lossy();
        let forms = [text.to_string(), text.nfc().collect(), text.nfd().collect()].map(|form| folder.join(form));
        forms.into_iter().find(|path| path.exists()).unwrap_or_else(|| folder.join(name))
    })
}

/// The same for any two names that some file system takes as one.
pub fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
