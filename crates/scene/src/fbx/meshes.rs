//! Turns each node's mesh into parts, one for each material, with whatever deforms it.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DAffine3;
use vatforge_core::{Context, Result, excerpt};
use vatforge_fbx::convert::{affine, index};
use vatforge_fbx::files::Files;
use vatforge_fbx::materials::Materials;
use vatforge_fbx::surface::{Piece, Surface};

use super::cache::GeometryCache;
use super::dropped::Dropped;
use super::dual_quaternion::DualQuaternionSkin;
use super::key_times::{Span, hull};
use super::shapes::Shapes;
use super::skin::Weights;
use crate::{CacheBinding, Geometry, MorphDelta, Part, Ragged, SceneData, Undrawn, VertexCache, limits};

/// What the takes need to know of the meshes.
#[derive(Default)]
pub(super) struct Deformers<'a> {
    /// With the node that has them.
    pub shapes: Vec<(usize, Shapes<'a>)>,
    /// The time that geometry caches cover.
    pub cached: Option<Span>,
}

pub(super) fn read<'a>(
    fbx: &'a ufbx::Scene,
    files: &'a Files<'a>,
    scene: &mut SceneData,
    dropped: &mut Dropped,
) -> Result<Deformers<'a>> {
    let drawn = choose_drawn(fbx, scene, dropped);
    let total = |count: fn(&ufbx::Mesh) -> usize| drawn.iter().map(|(_, mesh)| count(mesh)).sum();
    limits::check(total(|mesh| mesh.num_vertices), limits::VERTICES, "vertices")?;
    limits::check(total(|mesh| mesh.num_triangles.max(mesh.num_indices / 3)), limits::TRIANGLES, "triangles")?;
    limits::check(total(|mesh| mesh.material_parts.len()), limits::PARTS, "mesh parts")?;

    let materials = Materials::new(files);
    let mut reader = Reader { fbx, files, scene, dropped, materials, deformers: Deformers::default(), totals: (0, 0) };
    for (node, mesh) in drawn {
        reader.add(node, mesh).at(format_args!("mesh {}", excerpt(&node.element.name)))?;
    }
    reader.scene.appearance = reader.materials.appearance;
    reader.dropped.textures = reader.materials.dropped;
    Ok(reader.deformers)
}

fn choose_drawn<'a>(
    fbx: &'a ufbx::Scene,
    scene: &mut SceneData,
    dropped: &mut Dropped,
) -> Vec<(&'a ufbx::Node, &'a ufbx::Mesh)> {
    let meshes = || fbx.nodes.iter().filter_map(|node| Some((&**node, node.mesh.as_deref()?)));
    let shown_later: HashSet<u32> = (fbx.anim_layers.iter().flat_map(|layer| &layer.anim_props))
        .filter(|keyed| keyed.prop_name == "Visibility")
        .filter(|keyed| keyed.anim_value.curves.iter().flatten().any(|curve| curve.max_value > 0.0))
        .map(|keyed| keyed.element.element_id)
        .collect();
    let is_shown = |node: &ufbx::Node| node.visible || shown_later.contains(&node.element.element_id);
    // A file whose every mesh is hidden was not meant to be empty.
    let any_shown = meshes().any(|(node, _)| is_shown(node));
    let mut is_lower_level = vec![false; fbx.nodes.len()];
    for node in &fbx.nodes {
        let is_group = node.attrib_type == ufbx::ElementType::LodGroup;
        for (level, child) in node.children.iter().enumerate() {
            is_lower_level[index(child)] = is_lower_level[index(node)] || (is_group && level > 0);
        }
    }

    let mut drawn = Vec::new();
    for (node, mesh) in meshes() {
        let reason = if mesh.num_triangles == 0 {
            "it has no triangles"
        } else if is_lower_level[index(node)] || (any_shown && !is_shown(node)) {
            dropped.hidden.insert(node.element.name.to_string());
            "it is hidden, or a lower level of detail"
        } else {
            drawn.push((node, mesh));
            continue;
        };
        scene.undrawn.push(Undrawn { node: index(node), reason });
    }
    drawn
}

struct Reader<'a, 'b> {
    fbx: &'a ufbx::Scene,
    files: &'a Files<'a>,
    scene: &'b mut SceneData,
    dropped: &'b mut Dropped,
    materials: Materials<'a>,
    deformers: Deformers<'a>,
    /// Morph targets, and weights and deltas, so far. Instances multiply them beyond what the file's size allows.
    totals: (usize, usize),
}

/// How a surface moves, per shading point.
#[derive(Default)]
struct Motion<'a> {
    weights: Option<Weights<'a>>,
    morphs: Ragged<MorphDelta>,
    cache: Option<CacheBinding>,
}

impl<'a> Reader<'a, '_> {
    fn add(&mut self, node: &'a ufbx::Node, mesh: &'a ufbx::Mesh) -> Result<()> {
        let (surface, motion) = match self.cache(node, mesh)? {
            Some(cache) => {
                let surface = Surface::new(mesh, affine(&node.geometry_to_node))?;
                let points = surface.points.iter().map(|point| point.control_point).collect();
                (surface, Motion { cache: Some(CacheBinding { cache, points }), ..Motion::default() })
            }
            None => self.rig(node, mesh)?,
        };
        let skin = motion.weights.as_ref().map(|weights| {
            self.scene.skins.push(weights.skin.clone());
            self.scene.skins.len() - 1
        });
        let pieces = surface.pieces();
        let morphs = self.split_morphs(&motion.morphs, &pieces, surface.points.len())?;
        for (piece, morphs) in pieces.into_iter().zip(morphs) {
            let source = node.materials.get(piece.slot).or_else(|| mesh.materials.get(piece.slot));
            let material = source.map(|source| self.materials.index(source, mesh));
            let geometry = Geometry { morphs, ..geometry(piece, &surface, &motion)? };
            self.count(0, geometry.influences.lists().items().len())?;
            self.scene.parts.push(Part { node: index(node), skin, material, geometry: Arc::new(geometry) });
        }
        Ok(())
    }

    fn count(&mut self, targets: usize, entries: usize) -> Result<()> {
        self.totals = (self.totals.0.saturating_add(targets), self.totals.1.saturating_add(entries));
        limits::check(self.totals.0, limits::PARTS, "morph targets")?;
        limits::check(self.totals.1, limits::DEFORMER_ENTRIES, "skin weights and morph deltas")
    }

    /// A cache holds the result of every other deformer, so it replaces them.
    fn cache(&mut self, node: &ufbx::Node, mesh: &ufbx::Mesh) -> Result<Option<Arc<dyn VertexCache>>> {
        let placement = affine(&node.geometry_to_node);
        let read = |deformer| GeometryCache::read(self.fbx, deformer, mesh.num_vertices, placement, self.files);
        let caches = (&mesh.cache_deformers).into_iter().filter_map(|deformer| read(deformer).transpose());
        let caches = caches.take(2).collect::<Result<Vec<_>>>()?;
        if caches.len() > 1 || (caches.is_empty() && mesh.skin_deformers.len() > 1) {
            self.dropped.extra_deformers.insert(node.element.name.to_string());
        }
        let Some(cache) = caches.into_iter().next() else { return Ok(None) };
        self.deformers.cached = self.deformers.cached.into_iter().chain([cache.span()]).reduce(hull);
        Ok(Some(Arc::new(cache)))
    }

    fn rig(&mut self, node: &'a ufbx::Node, mesh: &'a ufbx::Mesh) -> Result<(Surface<'a>, Motion<'a>)> {
        let weights = Weights::of(node, mesh)?;
        // The geometric transform moves a mesh without moving the node's children. Inverse binds already hold it.
        let placement = if weights.is_some() { DAffine3::IDENTITY } else { affine(&node.geometry_to_node) };
        let mut surface = Surface::new(mesh, placement)?;

        let shapes = Shapes::of(mesh)?;
        self.count(shapes.len().saturating_mul(mesh.material_parts.len()), 0)?;
        let morphs = shapes.deltas(&surface)?;
        if !morphs.is_empty() {
            let own = &mut self.scene.nodes[index(node)];
            (own.morph_weights, own.morph_names) = (shapes.weights(|channel| channel.weight), shapes.names().into());
            self.deformers.shapes.push((index(node), shapes));
        }
        let is_linear = |weights: &Weights| {
            surface.points.iter().all(|point| weights.dual_quaternion_share(point.control_point) == 0.0)
        };
        let motion = match weights {
            Some(weights) if !is_linear(&weights) => {
                self.dual_quaternion(index(node), &mut surface, weights, morphs)?
            }
            weights => Motion { weights, morphs, cache: None },
        };
        Ok((surface, motion))
    }

    /// Also moves the surface to its rest pose, where no cache is applied.
    fn dual_quaternion(
        &mut self,
        node: usize,
        surface: &mut Surface,
        weights: Weights,
        morphs: Ragged<MorphDelta>,
    ) -> Result<Motion<'a>> {
        let control_points = || surface.points.iter().map(|point| point.control_point);
        let influences = weights.influences(control_points())?;
        self.count(0, influences.lists().items().len() + morphs.items().len())?;
        let shares = control_points().map(|point| weights.dual_quaternion_share(point)).collect();
        // No part uses this skin, but it tells which nodes are joints.
        self.scene.skins.push(weights.skin.clone());
        let points = surface.points.clone();
        let cache = DualQuaternionSkin { node, skin: weights.skin, points, influences, shares, morphs };

        let world: Vec<DAffine3> = self.fbx.nodes.iter().map(|node| affine(&node.node_to_world)).collect();
        surface.points = cache.deform(&world, &self.scene.nodes[node].morph_weights).collect();
        let binding = CacheBinding { points: (0..surface.points.len() as u32).collect(), cache: Arc::new(cache) };
        Ok(Motion { cache: Some(binding), ..Motion::default() })
    }

    /// From deltas of shading points to each piece's deltas of vertices.
    fn split_morphs(
        &mut self,
        morphs: &Ragged<MorphDelta>,
        pieces: &[Piece],
        points: usize,
    ) -> Result<Vec<Ragged<MorphDelta>>> {
        let mut split = vec![Ragged::default(); pieces.len()];
        if morphs.is_empty() {
            return Ok(split);
        }
        let uses = pieces.iter().enumerate().flat_map(|(number, piece)| {
            piece.points.iter().zip(0..).map(move |(&point, vertex)| (point, (number, vertex)))
        });
        let vertices: Ragged<(usize, u32)> = Ragged::grouped(points, uses.collect());
        self.count(0, morphs.items().iter().map(|delta| vertices[delta.vertex as usize].len()).sum())?;
        let mut rows = vec![Vec::new(); pieces.len()];
        for target in morphs.iter() {
            for delta in target {
                for &(piece, vertex) in &vertices[delta.vertex as usize] {
                    rows[piece].push(MorphDelta { vertex, ..*delta });
                }
            }
            for (targets, row) in split.iter_mut().zip(&mut rows) {
                row.sort_by_key(|delta| delta.vertex);
                targets.push(row.drain(..));
            }
        }
        Ok(split)
    }
}

fn geometry(piece: Piece, surface: &Surface, motion: &Motion) -> Result<Geometry> {
    let Piece { vertices, triangles, points, .. } = piece;
    let source_points: Vec<u32> = points.iter().map(|&point| surface.points[point as usize].control_point).collect();
    let influences = motion.weights.as_ref().map(|weights| weights.influences(source_points.iter().copied()));
    let cache = motion.cache.as_ref().map(|binding| CacheBinding {
        cache: binding.cache.clone(),
        points: points.iter().map(|&point| binding.points[point as usize]).collect(),
    });
    let influences = influences.transpose()?.unwrap_or_default();
    Ok(Geometry { vertices, triangles, influences, cache, source_points, ..Geometry::default() })
}
