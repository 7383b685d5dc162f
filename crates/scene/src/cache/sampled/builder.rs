//! Collects nodes, meshes and their motion into a scene with one animation.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use vatforge_core::{Error, Finding, Result, Retry, Rule, Severity, excerpt};

use super::transforms::chain;
use super::{BuiltMesh, Key};
use crate::cache::surface::{Materials, Surface};
use crate::data::listed;
use crate::{
    Animation, Channel, Faulty, Geometry, Interpolation, Node, Part, Property, SceneData, Track, Transform, Undrawn,
    limits,
};

/// Whether something is drawn from each of some rising times on. The first also holds before its time.
pub(in crate::cache) type Visibility = [(f64, bool)];

#[derive(Default)]
pub(in crate::cache) struct Builder {
    pub scene: SceneData,
    /// How many there are of each kind of thing that is not read.
    pub skipped: BTreeMap<String, usize>,
    channels: Vec<Channel>,
    /// For each node, the first and last time at which it or one above it moves.
    node_spans: Vec<Option<[f64; 2]>>,
    /// The same for all that is drawn, so that a camera's path does not lengthen the clip.
    span: Option<[f64; 2]>,
    /// Most tracks have the times of the one before, and share them.
    last_times: Arc<[f32]>,
    materials: Materials,
    material_numbers: HashMap<Arc<str>, usize>,
    translucent: BTreeSet<usize>,
    vertices: usize,
    with_moving_uvs: Vec<usize>,
}

pub(super) fn joined(a: Option<[f64; 2]>, b: Option<[f64; 2]>) -> Option<[f64; 2]> {
    a.into_iter().chain(b).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// `what` lists the things that are there instead, such as "12 points".
pub(in crate::cache) fn nothing_to_bake(has_still_meshes: bool, what: &str) -> Error {
    let lack =
        if has_still_meshes { "its polygons stand still, and all that moves is" } else { "it has no polygons, only" };
    let remedy = "bake particles with --mode sprite, and convert curves and shapes to polygons";
    Error {
        retry: Some(Retry::AsParticles),
        ..Error::new(format!("{lack} what this mode does not bake: {what}"), remedy)
    }
}

impl Builder {
    /// There is at least one key.
    pub fn add_node(&mut self, name: String, mut parent: Option<usize>, keys: &[Key]) -> Result<usize> {
        limits::check(self.scene.nodes.len() + 1, limits::NODES, "objects")?;
        let above = parent.and_then(|parent| self.node_spans[parent]);
        if keys.iter().all(|key| key.matrix == keys[0].matrix) {
            return Ok(self
                .push(Node { name, parent, transform: Transform::Matrix(keys[0].matrix), ..Node::default() }, above));
        }
        let span = joined(above, Some([keys[0].time, keys[keys.len() - 1].time]));
        let times = self.shared_times(keys.iter().map(|key| key.time));
        for poses in chain(keys) {
            let node = self.push(Node { parent, transform: Transform::Trs(poses[0]), ..Node::default() }, span);
            for property in Property::OF_TRANSFORM {
                let values =
                    poses.iter().flat_map(|pose| pose.components(property)).map(|value| value as f32).collect();
                let track = Track::compact(Interpolation::Linear, times.clone(), values);
                self.channels.extend(track.moves().then_some(Channel { node, property, track }));
            }
            parent = Some(node);
        }
        let innermost = self.scene.nodes.len() - 1;
        self.scene.nodes[innermost].name = name;
        Ok(innermost)
    }

    fn push(&mut self, node: Node, span: Option<[f64; 2]>) -> usize {
        self.scene.nodes.push(node);
        self.node_spans.push(span);
        self.scene.nodes.len() - 1
    }

    fn shared_times(&mut self, times: impl Iterator<Item = f64>) -> Arc<[f32]> {
        let times: Vec<f32> = times.map(|time| time as f32).collect();
        if *self.last_times != *times {
            self.last_times = times.into();
        }
        self.last_times.clone()
    }

    /// Draws a mesh on a node. `outer` has the labels that all its faces get, and the material of those without one.
    pub fn add_mesh(
        &mut self,
        node: usize,
        mesh: &BuiltMesh,
        outer: &super::FaceKind,
        shown: &Visibility,
    ) -> Result<()> {
        if mesh.parts.is_empty() {
            self.scene.undrawn.push(Undrawn { node, reason: "it has no triangles" });
            return Ok(());
        }
        for (kind, geometry) in &mesh.parts {
            self.vertices += geometry.vertices.positions.len();
            limits::check(self.vertices, limits::VERTICES, "vertices")?;
            let name = kind.material.as_ref().or(outer.material.as_ref()).cloned();
            let material =
                name.or_else(|| mesh.is_translucent.then(|| "translucent".into())).map(|it| self.material(it));
            self.translucent.extend(material.filter(|_| mesh.is_translucent));
            let labels = outer.labels.iter().chain(&kind.labels).cloned().collect();
            let geometry = Arc::new(Geometry { labels, ..geometry.clone() });
            self.scene.parts.push(Part { node, skin: None, material, geometry });
        }
        self.with_moving_uvs.extend(mesh.has_moving_uvs.then_some(node));
        self.scene.nodes[node].is_hidden = shown.first().is_some_and(|&(_, is_shown)| !is_shown);
        if let [(start, first), .., (end, _)] = *shown
            && shown.iter().any(|&(_, is_shown)| is_shown != first)
        {
            let times = self.shared_times(shown.iter().map(|&(time, _)| time));
            let values = shown.iter().map(|&(_, is_shown)| f32::from(is_shown)).collect();
            let track = Track { interpolation: Interpolation::Step, times, values };
            self.channels.push(Channel { node, property: Property::Visibility, track });
            self.cover(Some([start, end]));
        } else if self.scene.nodes[node].is_hidden {
            return Ok(());
        }
        self.cover(joined(self.node_spans[node], mesh.span));
        Ok(())
    }

    /// A mesh that cannot be baked stops a bake only if it is chosen.
    pub fn add_faulty(&mut self, node: usize, error: Error) {
        self.scene.faulty.push(Faulty { node, error });
    }

    /// Makes the clip span some times.
    pub fn cover(&mut self, span: Option<[f64; 2]>) {
        self.span = joined(self.span, span);
    }

    /// Whether nothing that was meant to be drawn moves.
    pub fn is_still(&self) -> bool {
        self.span.is_none() && self.scene.faulty.is_empty()
    }

    /// The things that were skipped, for a message.
    pub fn skipped_list(&self) -> String {
        let counted = self.skipped.iter().take(8).map(|(kind, count)| format!("{} ({count})", kind.escape_debug()));
        counted.collect::<Vec<_>>().join(", ")
    }

    /// The files hold only a material's name. It is white, so that vertex colours show as they are.
    fn material(&mut self, name: Arc<str>) -> usize {
        *self.material_numbers.entry(name).or_insert_with_key(|name| {
            self.materials.add(&Surface { color: [1.0; 3], ..Surface::named(name) }, |_| Ok(Vec::new()))
        })
    }

    /// The nodes and their motion, for a reader that has added no meshes.
    pub fn into_motion(self) -> (Vec<Node>, Vec<Channel>) {
        (self.scene.nodes, self.channels)
    }

    pub fn finish(mut self, clip_name: String) -> Result<SceneData> {
        if self.scene.parts.is_empty() {
            if let Some(faulty) = self.scene.faulty.first() {
                return Err(faulty.error.clone());
            }
            if !self.skipped.is_empty() {
                return Err(nothing_to_bake(false, &self.skipped_list()));
            }
        }
        for Faulty { node, error } in &mut self.scene.faulty {
            let name = excerpt(&self.scene.nodes[*node].name);
            error.remedy = format!("{}, or bake the other meshes with --exclude {name}", &*error.remedy).into();
        }
        if !self.skipped.is_empty() {
            let message = format!("only polygons are baked, so these were left out: {}", self.skipped_list());
            let fix =
                "bake particles with --mode sprite, and convert or unpack the others to polygons before the export";
            self.scene.notes.push(Finding::new(Rule::DroppedGeometry, self.skipped.values().sum(), message, fix));
        }
        if !self.with_moving_uvs.is_empty() {
            let names = listed(self.with_moving_uvs.iter().map(|&node| &self.scene.nodes[node].name));
            let message = format!("UVs that change stay as they are on the first frame: {names}");
            let fix = "set the UVs once, before the simulation, and scroll them in the engine's material";
            let finding = Finding::new(Rule::DroppedChannel, self.with_moving_uvs.len(), message, fix);
            self.scene.notes.push(finding.with_severity(Severity::Warning));
        }
        if let Some([start, end]) = self.span {
            let channels = self.channels;
            self.scene.animations.push(Animation { name: clip_name, start, end, channels, ..Animation::default() });
        }
        self.scene.appearance = self.materials.finish(&mut self.scene.notes);
        for material in self.translucent {
            self.scene.appearance.materials[material].insert("alphaMode".into(), "BLEND".into());
        }
        Ok(self.scene)
    }
}
