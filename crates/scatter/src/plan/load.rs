//! Checks the numbers and counts of a plan, and only then opens the files that it names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec2;
use vatforge_core::lenient::Numbers;
use vatforge_core::yaml::Yaml;
use vatforge_core::{Error, Result, excerpt, file_name, suggest};
use vatforge_package::Package;
use vatforge_package::manifest::{Clip, SUFFIX};

use super::file::{NamedShares, Pair, PlanFile, VariantFile};
use super::keys::{Keys, NOT_NEGATIVE};
use super::maps::{GreyMap, Terrain};
use super::{Model, Plan, Rules, Variant, cells_across, wardrobe};
use crate::layer::Lattice;

const MAX_PLACES: f64 = 20_000_000.0;
const MAX_NODES: f64 = 200_000.0;
const MAX_VARIANTS: usize = 256;
const MAX_MAP_PIXELS_IN_ALL: usize = 500_000_000;
/// What the playback attribute's 16 bits hold.
const MAX_CLIPS: usize = 32_768;
const SPEEDS: [f64; 2] = [-32.0, 32.0];
/// Float32 still resolves 4 mm at the edge of the largest area.
const LENGTHS: [f64; 2] = [0.001, 100_000.0];
const COORDINATES: [f64; 2] = [-1e6, 1e6];
const FRACTIONS: [f64; 2] = [0.0, 1.0];

impl Plan {
    pub fn read(path: &Path) -> Result<Self> {
        let mut plan = load(&Yaml::read(path)?)?;
        plan.inputs.push(path.to_owned());
        Ok(plan)
    }
}

fn load(yaml: &Yaml) -> Result<Plan> {
    let file: PlanFile = yaml.decode()?;
    let top = Keys { yaml, prefix: String::new() };
    let size = DVec2::from(top.pair("area.size", file.area.size, LENGTHS)?);
    let cell = top.number("cell", file.cell.unwrap_or(25.0), [LENGTHS[0], COORDINATES[1]])?;
    if !(1..=MAX_VARIANTS).contains(&file.variants.len()) {
        let cause = format!("there are {} variants", file.variants.len());
        return Err(top.blame("variants", Error::new(cause, format!("list from 1 to {MAX_VARIANTS}"))));
    }
    let keys = |index: usize| Keys { yaml, prefix: format!("variants[{index}].") };
    let rules = file.variants.iter().enumerate().map(|(index, variant)| read_rules(&keys(index), variant));
    let rules = rules.collect::<Result<Vec<_>>>()?;
    check_counts(&top, size, cell, &rules)?;

    let mut files = Files::default();
    let terrain = file.height.map(|height| {
        let range = top.pair("height.range", height.range, COORDINATES)?;
        Ok(Terrain { map: files.map(&top, "height.map", &height.map)?, range, size })
    });
    let terrain = terrain.transpose()?;
    let variants = (file.variants.into_iter().zip(rules).enumerate())
        .map(|(index, (variant, rules))| files.variant(&keys(index), variant, rules))
        .collect::<Result<_>>()?;
    Ok(Plan { size, cell, seed: file.seed.unwrap_or(0), terrain, variants, inputs: files.paths() })
}

fn read_rules(keys: &Keys, variant: &VariantFile) -> Result<Rules> {
    let face = variant.face.as_ref().map(|Numbers(point)| match point[..] {
        [x, z] | [x, _, z] => keys.pair("face", Pair([x, z]), COORDINATES).map(DVec2::from),
        _ => Err(keys.blame("face", Error::new(format!("found a list of {}", point.len()), "write a point as [x, z]"))),
    });
    let any_yaw = if face.is_some() { [0.0; 2] } else { [0.0, 360.0] };
    Ok(Rules {
        density: keys.number("density", variant.density, NOT_NEGATIVE)?,
        spacing: keys.number("spacing", variant.spacing.unwrap_or(0.0), [0.0, LENGTHS[1]])?,
        jitter: keys.number("jitter", variant.jitter.unwrap_or(1.0), FRACTIONS)?,
        scale: keys.range("scale", variant.scale.unwrap_or(Pair([1.0; 2])), [1e-6, 1e6])?,
        yaw: keys.range("yaw", variant.yaw.unwrap_or(Pair(any_yaw)), [-720.0, 720.0])?,
        face: face.transpose()?,
        align: keys.number("align", variant.align.unwrap_or(0.0), FRACTIONS)?,
        phase: keys.range("phase", variant.phase.unwrap_or(Pair(FRACTIONS)), FRACTIONS)?,
        speed: keys.range("speed", variant.speed.unwrap_or(Pair([1.0; 2])), SPEEDS)?,
    })
}

fn check_counts(top: &Keys, size: DVec2, cell: f64, rules: &[Rules]) -> Result<()> {
    let places: f64 = Lattice::for_rules(size, rules).iter().map(Lattice::site_count).sum();
    if places > MAX_PLACES {
        let densest = (0..rules.len()).max_by(|&a, &b| rules[a].density.total_cmp(&rules[b].density)).unwrap_or(0);
        let cause = format!("the plan has up to {places} instances before weights, over the limit of {MAX_PLACES}");
        let error = Error::new(cause, "lower the density, or split the area between several plans");
        return Err(top.blame(&format!("variants[{densest}].density"), error));
    }
    let nodes = cells_across(size, cell).element_product() * rules.len() as f64;
    if nodes > MAX_NODES {
        let cause = format!("cells times variants come to {nodes} nodes, over the limit of {MAX_NODES}");
        return Err(top.blame("cell", Error::new(cause, "use larger cells")));
    }
    Ok(())
}

fn clip_shares(keys: &Keys, listed: Option<NamedShares>, clips: &[Clip]) -> Result<Vec<f64>> {
    if clips.len() > MAX_CLIPS {
        let cause = format!("the package has {} clips, over the limit of {MAX_CLIPS}", clips.len());
        return Err(keys.blame("package", Error::new(cause, "bake fewer clips")));
    }
    let mut shares = vec![if listed.is_some() { 0.0 } else { 1.0 }; clips.len()];
    for (name, share) in listed.into_iter().flat_map(NamedShares::by_name) {
        let key = format!("clips.{name}");
        let Some(index) = clips.iter().position(|clip| clip.name == name) else {
            let remedy = suggest(&name, clips.iter().map(|clip| clip.name.as_str()));
            return Err(keys.blame(&key, Error::new(format!("the package has no clip {}", excerpt(&name)), remedy)));
        };
        shares[index] = keys.number(&key, share, NOT_NEGATIVE)?;
    }
    let total: f64 = shares.iter().sum();
    if total == 0.0 {
        return Err(keys.blame("clips", Error::new("no clip has a share", "give one a share above 0")));
    }
    Ok(shares.iter().map(|share| share / total).collect())
}

/// Each file is read once, however many variants name it.
#[derive(Default)]
struct Files {
    models: BTreeMap<PathBuf, Arc<Model>>,
    maps: BTreeMap<PathBuf, Arc<GreyMap>>,
}

impl Files {
    fn variant(&mut self, keys: &Keys, variant: VariantFile, rules: Rules) -> Result<Variant> {
        let model = self.model(keys.yaml.path(&variant.package)).map_err(|error| keys.blame("package", error))?;
        let stem = || file_name(&model.package.path).trim_end_matches(SUFFIX).to_owned();
        Ok(Variant {
            name: variant.name.unwrap_or_else(stem),
            weights: variant.weights.map(|typed| self.map(keys, "weights", &typed)).transpose()?,
            clip_shares: clip_shares(keys, variant.clips, &model.package.manifest.clips)?,
            wardrobe: wardrobe::read(keys, variant.parts, variant.tints, &model.package.manifest)?,
            model,
            rules,
        })
    }

    fn model(&mut self, path: PathBuf) -> Result<Arc<Model>> {
        if !self.models.contains_key(&path) {
            let package = Package::open(&path)?;
            let mesh = package.read_mesh(&package.manifest.mesh.file)?;
            if mesh.primitives.is_empty() {
                return Err(Error::new("its mesh has no triangles", "bake the package again").in_file(&path));
            }
            self.models.insert(path.clone(), Arc::new(Model { package, mesh }));
        }
        Ok(self.models[&path].clone())
    }

    fn map(&mut self, keys: &Keys, key: &str, typed: &str) -> Result<Arc<GreyMap>> {
        let path = keys.yaml.path(typed);
        if !self.maps.contains_key(&path) {
            self.maps.insert(path.clone(), Arc::new(GreyMap::read(&path).map_err(|error| keys.blame(key, error))?));
        }
        if self.maps.values().map(|map| map.pixels()).sum::<usize>() > MAX_MAP_PIXELS_IN_ALL {
            let cause = format!("the maps together are over the limit of {MAX_MAP_PIXELS_IN_ALL} pixels");
            return Err(keys.blame(key, Error::new(cause, "scale them down")));
        }
        Ok(self.maps[&path].clone())
    }

    fn paths(self) -> Vec<PathBuf> {
        let packages = self.models.values().map(|model| &model.package);
        let parts = packages.flat_map(|package| package.manifest.files().map(|name| package.file(name)));
        parts.chain(self.models.keys().chain(self.maps.keys()).cloned()).collect()
    }
}
