//! Materials, textures and images, carried as raw JSON and bytes so that nothing is decoded or lost.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};
use vatforge_core::{Context, Error, Result, excerpt};

use crate::json::Whole;
use crate::{Document, DroppedImages, GlbBuilder, Image, Variants, images};

pub(crate) type Object = Map<String, Value>;

/// The highest UV set that a material may name.
const MAX_UV_SET: usize = 16;

/// Extensions that sit on materials but index lists at the root, which a static mesh does not keep.
const ROOTED_EXTENSIONS: [&str; 3] = ["KHR_xmp_json_ld", "KHR_xmp", "KHR_techniques_webgl"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Appearance {
    pub materials: Vec<Object>,
    pub textures: Vec<Object>,
    pub samplers: Vec<Object>,
    pub images: Vec<Image>,
    pub variants: Variants,
    pub required_extensions: Vec<String>,
    pub copyright: Option<String>,
}

impl Appearance {
    /// Reads a file that must have all of its images.
    pub fn read(document: &Document) -> Result<Self> {
        let mut dropped = DroppedImages::default();
        let appearance = Self::read_usable(document, &mut dropped)?;
        match dropped.missing.union(&dropped.foreign).next() {
            None => Ok(appearance),
            Some(name) => {
                let cause =
                    format!("the image {} is missing, or is not PNG, JPEG, WebP, KTX2, AVIF or DDS", excerpt(name));
                Err(Error::new(cause, "put it beside the model as PNG or JPEG, or export one self-contained file"))
            }
        }
    }

    /// Leaves out the images that are missing or unusable.
    pub fn read_usable(document: &Document, dropped: &mut DroppedImages) -> Result<Self> {
        let root = &document.root;
        let mut appearance = Self {
            materials: root.materials.clone(),
            textures: root.textures.clone(),
            samplers: root.samplers.clone(),
            required_extensions: root.extensions_required.clone(),
            copyright: root.asset.copyright.clone(),
            ..Self::default()
        };
        appearance.check_references(&root.images)?;
        appearance.keep_images(images::read_all(document, dropped)?);
        let image_fields = appearance.images.iter_mut().map(|image| &mut image.fields);
        appearance
            .materials
            .iter_mut()
            .chain(&mut appearance.textures)
            .chain(image_fields)
            .for_each(drop_rooted_extensions);
        appearance.read_variants(document)?;
        Ok(appearance)
    }

    fn check_references<T>(&self, images: &[T]) -> Result<()> {
        for (index, material) in self.materials.iter().enumerate() {
            for (name, slot) in texture_slots(material) {
                let place = format!("materials[{index}].{name}");
                check_index(slot.get("index"), &self.textures, "textures").at(&place)?;
                if uv_set(slot) > MAX_UV_SET {
                    return Err(Error::malformed(format!("it reads UV set {}", uv_set(slot))).at(place));
                }
            }
        }
        for (index, texture) in self.textures.iter().enumerate() {
            let place = format!("textures[{index}]");
            check_index(texture.get("sampler"), &self.samplers, "samplers").at(&place)?;
            let extensions = texture.get("extensions").and_then(Value::as_object).into_iter().flat_map(Map::values);
            for source in extensions.map(|extension| extension.get("source")).chain([texture.get("source")]) {
                check_index(source, images, "images").at(&place)?;
            }
        }
        Ok(())
    }

    /// The textures of a material, and then of those that its variants put in its place.
    fn slots(&self, material: usize) -> impl Iterator<Item = (&str, &Object)> {
        let materials = [material].into_iter().chain(self.variants.alternatives(material));
        materials.filter_map(|index| self.materials.get(index)).flat_map(texture_slots)
    }

    /// The UV set of a material's normal map, if it or one of its variants has one.
    pub fn normal_map_uv_set(&self, material: usize) -> Option<usize> {
        let named = |wanted: &str| self.slots(material).find(|(name, _)| *name == wanted);
        named("normalTexture").or_else(|| named("clearcoatNormalTexture")).map(|(_, slot)| uv_set(slot))
    }

    /// The lowest UV set that a material or its variants read.
    pub fn first_uv_set(&self, material: usize) -> Option<usize> {
        self.slots(material).map(|(_, slot)| uv_set(slot)).min()
    }

    /// The highest UV set that a material or its variants read.
    pub fn last_uv_set(&self, material: usize) -> Option<usize> {
        self.slots(material).map(|(_, slot)| uv_set(slot)).max()
    }

    /// Points every texture that reads UV set `first` or a later one at the next set up.
    pub fn shift_uv_sets(&mut self, first: usize) {
        self.materials.iter_mut().for_each(|material| shift_slots(material, first, 1));
    }

    /// Points every texture that reads UV set `first` or a later one at the next set down.
    pub fn unshift_uv_sets(&mut self, first: usize) {
        self.materials.iter_mut().for_each(|material| shift_slots(material, first, -1));
    }

    /// The extensions that appear anywhere in the materials, textures, samplers and images.
    pub fn extensions(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        let lists = self.materials.iter().chain(&self.textures).chain(&self.samplers);
        lists
            .chain(self.images.iter().map(|image| &image.fields))
            .for_each(|item| collect_extensions(item, &mut names));
        names
    }

    /// Adds everything to a builder that has no materials, textures or images yet.
    pub fn write(&self, builder: &mut GlbBuilder) {
        for (list, items) in
            [("materials", &self.materials), ("textures", &self.textures), ("samplers", &self.samplers)]
        {
            for item in items {
                builder.push(list, item.clone().into());
            }
        }
        for image in &self.images {
            let mut fields = image.fields.clone();
            fields.insert("mimeType".into(), image.mime_type.into());
            fields.insert("bufferView".into(), builder.view(&image.bytes).into());
            builder.push("images", fields.into());
        }
        for name in self.extensions() {
            if self.required_extensions.contains(&name) {
                builder.push("extensionsRequired", name.clone().into());
            }
            builder.push("extensionsUsed", name.into());
        }
        self.variants.write_names(builder);
        if let Some(copyright) = &self.copyright {
            builder.json["asset"]["copyright"] = copyright.clone().into();
        }
    }
}

fn drop_rooted_extensions(item: &mut Object) {
    if let Some(extensions) = item.get_mut("extensions").and_then(Value::as_object_mut) {
        extensions.retain(|name, _| !ROOTED_EXTENSIONS.contains(&name.as_str()));
    }
}

fn check_index<T>(index: Option<&Value>, list: &[T], kind: &str) -> Result<()> {
    let Some(index) = index else { return Ok(()) };
    let index = Whole::deserialize(index)
        .map_err(|_| Error::malformed(format!("an index into {kind} is not a whole number")))?;
    index.pick(list, kind).map(|_| ())
}

/// Core and extension materials alike name their texture references `...Texture`.
pub(crate) fn is_texture_slot(name: &str, value: &Object) -> bool {
    name.ends_with("Texture") && value.contains_key("index")
}

fn texture_slots(object: &Object) -> Vec<(&str, &Object)> {
    let children = object.iter().filter(|(name, _)| *name != "extras");
    (children.filter_map(|(name, value)| Some((name.as_str(), value.as_object()?))))
        .flat_map(|(name, child)| if is_texture_slot(name, child) { vec![(name, child)] } else { texture_slots(child) })
        .collect()
}

fn own_uv_set(object: &Object) -> Option<usize> {
    object.get("texCoord").and_then(Value::as_f64).map(|set| set as usize)
}

fn uv_set(slot: &Object) -> usize {
    let transform = slot.get("extensions").and_then(|extensions| extensions.get("KHR_texture_transform")?.as_object());
    transform.and_then(own_uv_set).or(own_uv_set(slot)).unwrap_or(0)
}

fn shift_slots(object: &mut Object, first: usize, step: isize) {
    let shift = |object: &mut Object, set: Option<usize>| {
        if let Some(set) = set.filter(|&set| set >= first) {
            object.insert("texCoord".into(), set.saturating_add_signed(step).into());
        }
    };
    for (name, value) in object.iter_mut().filter(|(name, _)| *name != "extras") {
        let Some(child) = value.as_object_mut() else { continue };
        if !is_texture_slot(name, child) {
            shift_slots(child, first, step);
            continue;
        }
        shift(child, own_uv_set(child).or(Some(0)));
        let transform = child.get_mut("extensions").and_then(|extensions| extensions.get_mut("KHR_texture_transform"));
        if let Some(transform) = transform.and_then(Value::as_object_mut) {
            shift(transform, own_uv_set(transform));
        }
    }
}

fn collect_extensions(object: &Object, names: &mut BTreeSet<String>) {
    for (name, value) in object.iter().filter(|(name, _)| *name != "extras") {
        let Some(child) = value.as_object() else { continue };
        if name == "extensions" {
            names.extend(child.keys().cloned());
        }
        collect_extensions(child, names);
    }
}
