//! Turns a stage's prims into nodes, parts and one animation.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use openusd::sdf;
use openusd::usd::{Prim, PrimPredicate, Stage};
use vatforge_core::{Context, Error, Finding, Result, Rule, excerpt};

use super::assets::Assets;
use super::errors::unreadable;
use super::materials::{Bindings, bound_to};
use super::mesh::{self, Mesh};
use super::transforms::Stack;
use super::value_clips;
use super::values::{Sampled, is_token};
use crate::cache::frames::{Frames, Playback, Spool};
use crate::cache::{CacheOptions, stem};
use crate::{Animation, Channel, Node, SceneData, Undrawn, VertexCache, limits};

/// Prims that draw something other than a mesh, or whose children are not drawn where they stand.
const OTHER_GEOMETRY: [&str; 14] = [
    "PointInstancer",
    "Points",
    "BasisCurves",
    "NurbsCurves",
    "HermiteCurves",
    "NurbsPatch",
    "TetMesh",
    "Volume",
    "Cube",
    "Sphere",
    "Cylinder",
    "Cone",
    "Capsule",
    "Plane",
];
/// Prims that hold no geometry, and whose motion must not lengthen the clip.
const NOT_GEOMETRY: [&str; 5] = ["Material", "Shader", "NodeGraph", "GeomSubset", "Camera"];

pub(super) struct Walk<'a> {
    stage: &'a Stage,
    assets: &'a Assets,
    codes_per_second: f64,
    scene: SceneData,
    bindings: Bindings,
    spool: Spool,
    /// Each with its node and its place in the spool.
    meshes: Vec<(usize, u64, Mesh)>,
    corners: usize,
    channels: Vec<Channel>,
    /// The first and last time code at which anything is sampled.
    span: Option<(f64, f64)>,
    dropped: BTreeMap<String, usize>,
    sheared: usize,
    blinking: usize,
}

/// What a prim takes from those above it.
#[derive(Clone, Default)]
struct Inherited {
    parent: Option<usize>,
    material: Option<sdf::Path>,
    is_hidden: bool,
    /// The layer that names the nearest value clips.
    clips_layer: Option<String>,
}

impl<'a> Walk<'a> {
    pub fn new(stage: &'a Stage, assets: &'a Assets, options: &CacheOptions) -> Self {
        Self {
            stage,
            assets,
            codes_per_second: options.fps.unwrap_or_else(|| stage.time_codes_per_second()),
            scene: SceneData::default(),
            bindings: Bindings::default(),
            spool: Spool::new(),
            meshes: Vec::new(),
            corners: 0,
            channels: Vec::new(),
            span: None,
            dropped: BTreeMap::new(),
            sheared: 0,
            blinking: 0,
        }
    }

    pub fn run(mut self, path: &Path) -> Result<SceneData> {
        if !(1e-3..=1e9).contains(&self.codes_per_second) {
            return Err(Error::new("timeCodesPerSecond is out of range", "set the rate with --cache-fps"));
        }
        let children = |prim: &Prim| prim.children().map(|children| children.into_iter().rev()).map_err(unreadable);
        let roots = children(&self.stage.prim(sdf::Path::abs_root()))?;
        let mut waiting: Vec<_> = roots.map(|prim| (prim, Inherited::default())).collect();
        while let Some((prim, inherited)) = waiting.pop() {
            if let Some(passed) = self.visit(&prim, inherited).at(excerpt(prim.path().as_str()))? {
                waiting.extend(children(&prim)?.map(|child| (child, passed.clone())));
            }
            limits::check(self.scene.nodes.len(), limits::NODES, "prims")?;
        }
        self.finish(path)
    }

    /// Gives what the prim's children inherit, unless they are to be skipped.
    fn visit(&mut self, prim: &Prim, above: Inherited) -> Result<Option<Inherited>> {
        let status = self.stage.prim_status(prim.path().clone()).map_err(unreadable)?;
        let kind = prim.type_name().map_err(unreadable)?.map(String::from).unwrap_or_default();
        if !PrimPredicate::DEFAULT_PROXIES.matches(status) || NOT_GEOMETRY.contains(&&*kind) {
            return Ok(None);
        }
        if OTHER_GEOMETRY.contains(&&*kind) {
            *self.dropped.entry(kind).or_default() += 1;
            return Ok(None);
        }
        let is_hidden =
            above.is_hidden || is_token(prim, "purpose", &["guide", "proxy"])? || self.is_invisible(prim)?;
        let clips_layer = value_clips::naming_layer(prim)?.or(above.clips_layer);
        if let Some(layer) = &clips_layer {
            value_clips::uncover_motion(prim, layer)?;
        }
        let node = self.add_node(prim, above.parent, is_hidden)?;
        let material = bound_to(prim)?.or(above.material);
        if kind == "Mesh" && is_hidden {
            self.scene.undrawn.push(Undrawn { node, reason: "it is invisible, or a guide or proxy" });
        } else if kind == "Mesh" {
            self.add_mesh(prim, node, material.clone())?;
        }
        Ok(Some(Inherited { parent: Some(node), material, is_hidden, clips_layer }))
    }

    /// A prim that is ever visible is kept.
    fn is_invisible(&mut self, prim: &Prim) -> Result<bool> {
        let visibility = Sampled::new(prim, "visibility")?;
        let mut seen = [false; 2];
        for &time in visibility.times.iter().chain([&visibility.first_time()]) {
            seen[usize::from(visibility.value(time)?.is_some_and(|value| value.as_str() == Some("invisible")))] = true;
        }
        self.blinking += usize::from(seen == [true; 2]);
        Ok(!seen[0])
    }

    fn add_node(&mut self, prim: &Prim, parent: Option<usize>, is_hidden: bool) -> Result<usize> {
        let (node, stack) = (self.scene.nodes.len(), Stack::read(prim)?);
        let (transform, keys) = stack.evaluate()?;
        if let Some(keys) = keys.filter(|_| !is_hidden) {
            self.cover(&keys.times);
            self.sheared += usize::from(keys.has_shear);
            self.channels.extend(keys.channels(node, self.codes_per_second));
        }
        let name = prim.path().name().unwrap_or_default().to_owned();
        self.scene.nodes.push(Node { name, parent: parent.filter(|_| !stack.resets), transform, ..Node::default() });
        Ok(node)
    }

    fn add_mesh(&mut self, prim: &Prim, node: usize, material: Option<sdf::Path>) -> Result<()> {
        let offset = self.spool.end();
        let mut mesh = mesh::read(prim, &self.assets.arrays, &mut self.spool)?;
        let is_rigged = |name: &str| matches!(name, "primvars:skel:jointIndices" | "skel:blendShapes");
        if mesh.times.is_empty()
            && prim.property_names().map_err(unreadable)?.iter().any(|name| is_rigged(name.as_str()))
        {
            return Err(Error::new(
                "the mesh is moved by a USD skeleton or blend shapes, which vatforge does not evaluate",
                "export the character as glTF or FBX, or as USD with the deformation baked into the points",
            ));
        }
        self.bindings.assign(prim, material, &mut mesh.polygons, self.assets)?;
        self.cover(&mesh.times);
        self.corners += mesh.polygons.corners.items().len().max(mesh.polygons.points.len());
        self.meshes.push((node, offset, mesh));
        limits::check(self.corners, 3 * limits::TRIANGLES, "face corners")
    }

    fn cover(&mut self, times: &[f64]) {
        if let [first, .., last] = *times {
            self.span = Some(self.span.map_or((first, last), |(start, end)| (start.min(first), end.max(last))));
        }
    }

    /// The samples, cut to the stage's own range so that pre-roll is left out.
    fn clip_span(&self) -> Option<(f64, f64)> {
        let (first, last) = self.span?;
        let (start, end) = (self.stage.start_time_code().max(first), self.stage.end_time_code().min(last));
        Some(if self.stage.has_authored_time_code_range() && start < end { (start, end) } else { (first, last) })
    }

    fn finish(mut self, path: &Path) -> Result<SceneData> {
        self.add_notes();
        let seconds = |code: f64| code / self.codes_per_second;
        if let Some((start, end)) = self.clip_span() {
            let (start, end, channels) = (seconds(start), seconds(end), self.channels);
            self.scene.animations.push(Animation { name: stem(path), start, end, channels, ..Animation::default() });
        }
        let store = self.spool.finish(path.to_owned());
        for (node, offset, Mesh { polygons, times }) in self.meshes {
            let (points, times) = (polygons.points.len(), times.into_iter().map(seconds).collect::<Vec<_>>());
            let frames = (!times.is_empty()).then(|| Frames { store: store.clone(), offset, points, times });
            let cache = frames.map(|frames| Arc::new(Playback::of(frames)) as Arc<dyn VertexCache>);
            let parts = polygons.into_parts(node, cache)?;
            if parts.is_empty() {
                self.scene.undrawn.push(Undrawn { node, reason: "it has no triangles" });
            }
            self.scene.parts.extend(parts);
        }
        self.scene.appearance = self.bindings.materials.finish(&mut self.scene.notes);
        Ok(self.scene)
    }

    fn add_notes(&mut self) {
        let kinds = self.dropped.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let notes = [
            Finding::new(
                Rule::DroppedGeometry,
                self.dropped.values().sum(),
                format!("prims that are not meshes were left out: {kinds}"),
                "convert or unpack them to meshes before the export",
            ),
            Finding::new(
                Rule::DroppedChannel,
                self.blinking,
                "animated visibility was left out, so those prims are always drawn",
                "hide them by scaling them to zero",
            ),
            Finding::new(
                Rule::DroppedChannel,
                self.sheared,
                "the shear in animated transforms was left out",
                "bake those transforms into the points",
            ),
        ];
        self.scene.notes.extend(notes.into_iter().filter(|note| note.count > 0));
    }
}
