//! KHR_materials_variants. A static mesh has one primitive for each material, so a primitive's mappings are kept with its
//! material, and primitives that share a material but not their mappings each get a copy of it.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};
use vatforge_core::{Context, Result};

use crate::json::{self, Primitive, Root, Whole};
use crate::{Appearance, Document, GlbBuilder};

pub const VARIANTS_EXTENSION: &str = "KHR_materials_variants";

/// For some of the variants, the material that each one shows.
type Mapping = BTreeMap<usize, usize>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variants {
    pub names: Vec<String>,
    /// By the material that a primitive has when no variant is chosen.
    mappings: BTreeMap<usize, Mapping>,
    /// The material that stands for a primitive's own material and mapping, where that is not its own.
    copies: HashMap<(Option<usize>, Mapping), usize>,
}

#[derive(Deserialize)]
struct OnRoot {
    #[serde(default)]
    variants: Vec<Variant>,
}

#[derive(Deserialize)]
struct Variant {
    #[serde(default)]
    name: String,
}

#[derive(Deserialize)]
struct OnPrimitive {
    #[serde(default)]
    mappings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    material: Whole,
    variants: Vec<Whole>,
}

impl Variants {
    /// The materials that variants put in the place of this one.
    pub(crate) fn alternatives(&self, material: usize) -> impl Iterator<Item = usize> {
        self.mappings.get(&material).into_iter().flat_map(|mapping| mapping.values().copied())
    }

    /// A primitive's own material, and its mapping.
    fn dress(&self, root: &Root, primitive: &Primitive) -> Result<(Option<usize>, Mapping)> {
        let own = primitive.material.map(|index| index.index_in(&root.materials, "materials")).transpose()?;
        let extension = json::extension::<OnPrimitive>(&primitive.extensions, VARIANTS_EXTENSION)?;
        let mut mapping = Mapping::new();
        for entry in extension.into_iter().filter(|_| !self.names.is_empty()).flat_map(|found| found.mappings) {
            let material = entry.material.index_in(&root.materials, "materials").at(VARIANTS_EXTENSION)?;
            for variant in entry.variants {
                mapping.entry(variant.index_in(&self.names, "variants").at(VARIANTS_EXTENSION)?).or_insert(material);
            }
        }
        Ok((own, mapping))
    }

    /// Gives the JSON of a primitive the mappings of its material.
    pub fn write_mappings(&self, primitive: &mut Value) {
        let material = primitive["material"].as_u64();
        let Some(mapping) = material.and_then(|material| self.mappings.get(&(material as usize))) else { return };
        let mut by_material: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        mapping.iter().for_each(|(&variant, &material)| by_material.entry(material).or_default().push(variant));
        let entry = |(material, variants)| json!({"material": material, "variants": variants});
        primitive["extensions"][VARIANTS_EXTENSION]["mappings"] = by_material.into_iter().map(entry).collect();
    }

    pub(crate) fn write_names(&self, builder: &mut GlbBuilder) {
        if !self.names.is_empty() {
            let variants = self.names.iter().map(|name| json!({"name": name})).collect();
            builder.json["extensions"][VARIANTS_EXTENSION]["variants"] = variants;
            builder.push("extensionsUsed", VARIANTS_EXTENSION.into());
        }
    }
}

impl Appearance {
    pub(crate) fn read_variants(&mut self, document: &Document) -> Result<()> {
        let root = &document.root;
        let Some(OnRoot { variants }) = json::extension(&root.extensions, VARIANTS_EXTENSION)? else { return Ok(()) };
        self.variants.names = variants.into_iter().map(|variant| variant.name).collect();
        let mut first_mappings: HashMap<usize, Mapping> = HashMap::new();
        for (mesh, source) in root.meshes.iter().enumerate() {
            for (index, primitive) in source.primitives.iter().enumerate() {
                let dress =
                    self.variants.dress(root, primitive).at(format_args!("meshes[{mesh}].primitives[{index}]"))?;
                let (own, mapping) = &dress;
                let material = match *own {
                    Some(own) if first_mappings.entry(own).or_insert_with(|| mapping.clone()) == mapping => own,
                    None if mapping.is_empty() => continue,
                    _ if self.variants.copies.contains_key(&dress) => continue,
                    _ => {
                        let copy = own.map(|own| self.materials[own].clone()).unwrap_or_default();
                        document.charge(8 * Value::from(copy.clone()).to_string().len() as u64)?;
                        self.variants.copies.insert(dress.clone(), self.materials.len());
                        self.materials.push(copy);
                        self.materials.len() - 1
                    }
                };
                self.variants.mappings.extend((!mapping.is_empty()).then(|| (material, mapping.clone())));
            }
        }
        Ok(())
    }

    /// The material of one of the primitives of the file that this was read from.
    pub fn material_of(&self, root: &Root, primitive: &Primitive) -> Result<Option<usize>> {
        let dress = self.variants.dress(root, primitive)?;
        Ok(self.variants.copies.get(&dress).copied().or(dress.0))
    }
}
