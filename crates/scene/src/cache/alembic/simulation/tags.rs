//! The face sets and texts that give a changing mesh's faces their materials, and the names that they are chosen by.

use std::collections::HashMap;

use vatforge_alembic::{Attribute, Object, Property, Schema, Shape};
use vatforge_core::{Context, Result};

use super::member::{Opening, Timed};
use crate::cache::transient::{Catalog, Choice};
use crate::simulation::Snapshot;

/// What a face gets from being in a set, or from having a text.
#[derive(Clone, Copy)]
struct Tag {
    material: Option<u32>,
    choice: Choice,
}

impl Tag {
    fn apply(&mut self, other: Self) {
        *self = Self { material: other.material.or(self.material), choice: self.choice.and(other.choice) };
    }
}

pub(super) struct Tags {
    /// What every face starts with.
    whole: Tag,
    sets: Vec<(Timed<Property>, Tag)>,
    texts: Vec<(Timed<Attribute>, HashMap<String, Tag>)>,
}

impl Tags {
    /// `choice` is that of the mesh's own names.
    pub fn open(
        object: &Object,
        shape: &Shape,
        choice: Choice,
        opening: &Opening<'_>,
        catalog: &mut Catalog,
    ) -> Result<Self> {
        let mut tags = Self { whole: Tag { material: None, choice }, sets: Vec::new(), texts: Vec::new() };
        let mut tag = |name: &str, is_material: bool, is_label: bool| {
            catalog.add_labels(is_label.then_some(name));
            Tag {
                material: is_material.then(|| catalog.material(name)),
                choice: opening.chooser.judge(is_label.then_some(name)),
            }
        };
        for set in object.children()?.iter().filter(|child| child.schema() == Schema::FaceSet) {
            let faces = set.properties()?.compound(".faceset")?.map(|own| own.property(".faces")).transpose()?;
            tags.sets.extend(opening.property(faces.flatten())?.map(|faces| (faces, tag(&set.name, true, true))));
        }
        // Blender lists a material's faces on the first frame only, so one that has them all stands for the whole mesh.
        if let [(only, tag)] = &tags.sets[..]
            && only.source.is_constant()
            && only.source.count(0)? == shape.faces(0)?.sizes.len()
        {
            tags.whole.apply(*tag);
            tags.sets.clear();
        }
        for (name, is_material) in [("shop_materialpath", true), ("name", false)] {
            let Some(found) = opening.attribute(shape.attribute(name)?.filter(Attribute::is_text))? else { continue };
            let mut known = HashMap::new();
            for sample in found.source.changes() {
                for text in found.source.strings(sample).at(name)?.0.into_iter().filter(|text| !text.is_empty()) {
                    known.entry(text).or_insert_with_key(|text| tag(text, is_material, !is_material));
                }
            }
            tags.texts.push((found, known));
        }
        Ok(tags)
    }

    pub fn may_be_wanted(&self) -> bool {
        let all = self.sets.iter().map(|(_, tag)| tag).chain(self.texts.iter().flat_map(|(_, known)| known.values()));
        all.chain([&self.whole]).any(|tag| tag.choice.and(self.whole.choice).is_wanted())
    }

    /// The material of each of the faces that the mesh has at a time, or none for one that is not chosen.
    pub fn materials(&self, time: f64, count: usize) -> Result<Vec<Option<u32>>> {
        let mut faces = vec![self.whole; count];
        for (set, tag) in &self.sets {
            for face in set.source.indices(set.sample(time))? {
                faces.get_mut(face as usize).into_iter().for_each(|face| face.apply(*tag));
            }
        }
        for (texts, known) in &self.texts {
            let (table, picks) = texts.source.strings(texts.sample(time))?;
            let tags: Vec<Option<&Tag>> = table.iter().map(|text| known.get(text)).collect();
            // One text is for every face.
            let fits = picks.len() == 1 || picks.len() == count;
            for (face, &pick) in faces.iter_mut().filter(|_| fits).zip(picks.iter().cycle()) {
                tags[pick as usize].into_iter().for_each(|&tag| face.apply(tag));
            }
        }
        Ok(faces
            .into_iter()
            .map(|tag| tag.choice.is_wanted().then_some(tag.material.unwrap_or(Snapshot::NO_MATERIAL)))
            .collect())
    }
}
