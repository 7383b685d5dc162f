//! Which program made a file. FBX leaves the meaning of some values to each of them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    Maya,
    Max,
    Blender,
    Other,
}

impl Maker {
    pub fn of(fbx: &ufbx::Scene) -> Self {
        let names = [&fbx.metadata.creator, &fbx.metadata.original_application.name];
        let known = [("Blender", Self::Blender), ("Maya", Self::Maya), ("3ds Max", Self::Max)];
        let is_named = |word: &str| names.iter().any(|name| name.contains(word));
        known.into_iter().find(|(word, _)| is_named(word)).map_or(Self::Other, |(_, maker)| maker)
    }
}
