//! The tree of objects, with instances resolved.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use vatforge_core::{Result, excerpt};

use crate::ogawa::{Cursor, Link, damaged};
use crate::{Archive, Compound, Metadata, Property};

/// The headers of an object's children end in two hashes.
const HASH_BYTES: usize = 32;

#[derive(Debug, Clone)]
pub struct Object {
    pub name: String,
    pub metadata: Metadata,
    archive: Arc<Archive>,
    group: Link,
}

/// What an object is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Schema {
    Xform,
    PolyMesh,
    SubD,
    Points,
    FaceSet,
    Curves,
    NuPatch,
    /// A camera, a light, a material or a plain group, none of which is drawn.
    Other,
}

impl Object {
    /// The object that holds all the others.
    pub fn top(archive: &Arc<Archive>) -> Self {
        Self { name: String::new(), metadata: Metadata::default(), archive: archive.clone(), group: archive.top }
    }

    pub fn schema(&self) -> Schema {
        let title = self.metadata.get("schema").and_then(|title| title.strip_prefix("AbcGeom_")?.split('_').next());
        match title {
            Some("Xform") => Schema::Xform,
            Some("PolyMesh") => Schema::PolyMesh,
            Some("SubD") => Schema::SubD,
            Some("Points") => Schema::Points,
            Some("FaceSet") => Schema::FaceSet,
            Some("Curve") => Schema::Curves,
            Some("NuPatch") => Schema::NuPatch,
            _ => Schema::Other,
        }
    }

    /// Instances of one object have the same identity.
    pub fn identity(&self) -> u64 {
        self.group.0
    }

    pub fn properties(&self) -> Result<Compound> {
        let first = self.archive.container.children(self.group)?.first().copied();
        Compound::read(&self.archive, first.filter(|link| !link.is_data()).unwrap_or(Link(0)))
    }

    /// Its samples are -1 to follow the parent, 0 for hidden and 1 for shown.
    pub fn visibility(&self) -> Result<Option<Property>> {
        self.properties()?.property("visible")
    }

    /// An instance among them is only a placeholder, until [`Instances::resolve`] is given it.
    pub fn children(&self) -> Result<Vec<Self>> {
        let container = &self.archive.container;
        let links = container.children(self.group)?;
        let [_, groups @ .., headers] = &links[..] else { return Ok(Vec::new()) };
        let headers = container.block(*headers)?;
        let mut cursor = Cursor(&headers[..headers.len().saturating_sub(HASH_BYTES)]);
        let child = |&group: &Link| {
            let name = cursor.text(4)?;
            let metadata = self.archive.metadata_at(cursor.unsigned(1)?, &mut cursor, 4)?;
            Ok(Self { name, metadata, archive: self.archive.clone(), group })
        };
        groups.iter().map(child).collect()
    }

    /// The faces of a face set, as the first sample that has any lists them.
    pub fn set_faces(&self) -> Result<Vec<u32>> {
        let Some(set) = self.properties()?.compound(".faceset")? else { return Ok(Vec::new()) };
        let Some(faces) = set.property(".faces")? else { return Ok(Vec::new()) };
        for sample in faces.changes() {
            if faces.count(sample)? > 0 {
                return faces.indices(sample);
            }
        }
        Ok(Vec::new())
    }
}

/// Finds the sources of instances, and remembers the objects that it passed on the way.
#[derive(Debug, Default)]
pub struct Instances {
    /// The children of each object by name, under that object's identity.
    children: HashMap<u64, HashMap<String, Object>>,
}

impl Instances {
    /// An instance becomes its source under its own name. Any other object comes back as it is.
    pub fn resolve(&mut self, object: Object) -> Result<Object> {
        if object.metadata.get("isInstance") != Some("1") {
            return Ok(object);
        }
        let path = object.properties()?.required(".instanceSource")?.strings(0)?.concat();
        let mut source = Object::top(&object.archive);
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let children = match self.children.entry(source.identity()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(source.children()?.into_iter().map(|child| (child.name.clone(), child)).collect())
                }
            };
            let missing = || damaged(format!("it is an instance of {}, which is missing", excerpt(&path)));
            source = children.get(name).ok_or_else(missing)?.clone();
        }
        Ok(Object { name: object.name, ..source })
    }
}
