//! Turns each node's mesh into parts, one for each material, with whatever deforms it.

use std::sync::Arc;

use glam::DAffine3;
use vatforge_core::{Context, Result, excerpt};
use vatforge_fbx::convert::{affine, index};
use vatforge_fbx::files::Files;
use vatforge_fbx::materials::Materials;
use vatforge_fbx::surface::{Piece, Surface};

use super::cache::GeometryCache;
use super::computed_skin::ComputedSkin;
use super::curves::is_set;
use super::deformers::Deformers;
use super::drawn::{Polygons, has_foreign_deformer};
use super::dropped::Dropped;
use super::key_times::hull;
use super::placement::{Placement, Placer};
use super::shapes::Shapes;
use super::skin::Weights;
use super::visibility::Visibility;
use crate::{
    CacheBinding, Faulty, Geometry, MorphDelta, Node, Part, Ragged, SceneData, Transform, Unbaked, VertexCache, limits,
};

pub(super) fn read<'a>(
    drawn: &'a [(&'a ufbx::Node, Polygons<'a>)],
    visibility: &Visibility,
    placer: Placer,
    files: &'a Files<'a>,
    scene: &mut SceneData,
    dropped: &mut Dropped,
) -> Result<Deformers<'a>> {
    let materials = Materials::new(files);
    let mut reader = Reader { placer, files, scene, materials, deformers: Deformers::default(), totals: (0, 0) };
    for (node, mesh) in drawn {
        let drawing = Drawing { node, mesh, own: visibility.mesh_node(node) };
        let parts_before = reader.scene.parts.len();
        if let Err(error) = reader.add(drawing).at(format_args!("mesh {}", excerpt(&node.element.name))) {
            // A limit on the whole file would otherwise let every further mesh do its work.
            reader.count(0, 0).and_then(|()| reader.placer.sampler.charge(0)).map_err(|_| error.clone())?;
            reader.scene.parts.truncate(parts_before);
            reader.scene.faulty.push(Faulty { node: drawing.own, error });
        }
    }
    reader.scene.appearance = reader.materials.appearance;
    dropped.textures = reader.materials.dropped;
    Ok(reader.deformers)
}

/// The mode is not known by mesh, so every skin is suspected.
pub(super) fn refuse_additive_skins(fbx: &ufbx::Scene, visibility: &Visibility, scene: &mut SceneData) {
    for node in fbx.nodes.iter().filter(|node| node.mesh.as_ref().is_some_and(|mesh| !mesh.skin_deformers.is_empty())) {
        let cause = "the file has joints that are linked in the additive mode, which is played as an ordinary skin";
        scene.unbaked.push(unbaked_deformer(visibility.mesh_node(node), cause));
    }
}

fn unbaked_deformer(node: usize, cause: &str) -> Unbaked {
    Unbaked {
        node: Some(node),
        animation: None,
        cause: cause.into(),
        remedy: "export the result as one geometry cache",
    }
}

/// A mesh as one node draws it.
#[derive(Clone, Copy)]
struct Drawing<'a> {
    node: &'a ufbx::Node,
    mesh: &'a ufbx::Mesh,
    /// The scene's node for its parts.
    own: usize,
}

struct Reader<'a, 'b, 'p> {
    placer: Placer<'p>,
    files: &'a Files<'a>,
    scene: &'b mut SceneData,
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

impl<'a> Reader<'a, '_, '_> {
    fn add(&mut self, drawing: Drawing<'a>) -> Result<()> {
        let Drawing { node, mesh, own } = drawing;
        let (surface, motion) = match self.cache(drawing)? {
            Some(cache) => {
                let surface = Surface::new(mesh, affine(&node.geometry_to_node))?;
                let points = surface.points.iter().map(|point| point.control_point).collect();
                (surface, Motion { cache: Some(CacheBinding { cache, points }), ..Motion::default() })
            }
            None => self.rig(drawing)?,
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
            let mut geometry = Geometry { morphs, ..geometry(piece, &surface, &motion)? };
            // The tangents that were read are those of the first UV set.
            if material.and_then(|material| self.materials.appearance.normal_map_uv_set(material)) > Some(0) {
                geometry.vertices.tangents.clear();
            }
            self.count(0, geometry.influences.lists().items().len())?;
            self.scene.parts.push(Part { node: own, skin, material, geometry: Arc::new(geometry) });
        }
        Ok(())
    }

    fn count(&mut self, targets: usize, entries: usize) -> Result<()> {
        self.totals = (self.totals.0.saturating_add(targets), self.totals.1.saturating_add(entries));
        limits::check(self.totals.0, limits::PARTS, "morph targets")?;
        limits::check(self.totals.1, limits::DEFORMER_ENTRIES, "skin weights and morph deltas")
    }

    /// A cache holds the result of every other deformer, so it replaces them.
    fn cache(&mut self, Drawing { node, mesh, own }: Drawing) -> Result<Option<Arc<dyn VertexCache>>> {
        let placement = affine(&node.geometry_to_node);
        let read = |deformer| GeometryCache::read(self.placer.fbx, deformer, mesh.num_vertices, placement, self.files);
        let active = || (&mesh.cache_deformers).into_iter().filter(|one| is_set(&one.element, "Active") != Some(false));
        let caches = active().filter_map(|deformer| read(deformer).transpose()).take(2).collect::<Result<Vec<_>>>()?;
        let is_uncached = caches.is_empty();
        let faults = [
            (caches.len() > 1, "only the first geometry cache of a mesh is played"),
            (is_uncached && active().next().is_some(), "a geometry cache has no file, or no channel of positions"),
            (is_uncached && mesh.skin_deformers.len() > 1, "only the first skin of a mesh is played"),
            (
                is_uncached && has_foreign_deformer(mesh),
                "a deformer that is no skin, blend shape or cache is not played",
            ),
        ];
        let causes = faults.into_iter().filter_map(|(applies, cause)| applies.then_some(cause));
        self.scene.unbaked.extend(causes.map(|cause| unbaked_deformer(own, cause)));
        let Some(cache) = caches.into_iter().next() else { return Ok(None) };
        self.deformers.cached = self.deformers.cached.into_iter().chain([cache.span()]).reduce(hull);
        Ok(Some(Arc::new(cache)))
    }

    fn rig(&mut self, drawing: Drawing<'a>) -> Result<(Surface<'a>, Motion<'a>)> {
        let Drawing { node, mesh, own } = drawing;
        let weights = Weights::of(node, mesh)?;
        // The geometric transform moves a mesh without moving the node's children. Inverse binds already hold it.
        let placement = if weights.is_some() { DAffine3::IDENTITY } else { affine(&node.geometry_to_node) };
        let mut surface = Surface::new(mesh, placement)?;

        let shapes = Shapes::of(mesh)?;
        self.count(shapes.len().saturating_mul(mesh.material_parts.len()), 0)?;
        let morphs = shapes.deltas(&surface)?;
        if !morphs.is_empty() {
            let shaped = &mut self.scene.nodes[own];
            shaped.morph_weights = shapes.weights(|channel| channel.weight);
            shaped.morph_names = shapes.names().into();
            self.deformers.shapes.push((own, shapes));
        }
        let Some(weights) = weights else { return Ok((surface, Motion { morphs, ..Motion::default() })) };
        let placed = self.placer.place(node, mesh, weights.deformer)?;
        self.deformers.unplayed.extend(placed.unplayed.into_iter().map(|take| (take, own)));
        let is_linear = surface.points.iter().all(|point| weights.dual_quaternion_share(point.control_point) == 0.0);
        let motion = match placed.placement {
            Placement::ByJoints if is_linear => Motion { weights: Some(weights), morphs, cache: None },
            placement => self.computed_skin(drawing, placement, &mut surface, weights, morphs)?,
        };
        Ok((surface, motion))
    }

    /// Also moves the surface to its rest pose, where no cache is applied.
    fn computed_skin(
        &mut self,
        Drawing { node, own, .. }: Drawing,
        placement: Placement,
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
        self.deformers.add_computed_skin(self.placer.fbx, own, &weights.skin);
        let nodes = &self.placer.fbx.nodes;
        let (space, space_at_rest) = match placement {
            Placement::ByJoints => (index(node), affine(&node.node_to_world)),
            Placement::FromInstance(original) => (original, affine(&nodes[original].node_to_world)),
            Placement::FromBind(bind) => {
                self.scene.nodes.push(Node { transform: Transform::Matrix(bind), ..Node::default() });
                (self.scene.nodes.len() - 1, bind)
            }
        };
        let skin = weights.into_skin(space);
        let cache = ComputedSkin { node: own, space, skin, points: surface.points.clone(), influences, shares, morphs };

        let at_rest = |node: usize| if node == space { space_at_rest } else { affine(&nodes[node].node_to_world) };
        surface.turns = cache.matrices(at_rest).map(|matrix| matrix.matrix3).collect();
        surface.points = cache.deform(at_rest, &self.scene.nodes[own].morph_weights).collect();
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
