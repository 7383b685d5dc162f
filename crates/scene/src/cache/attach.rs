//! Makes caches the motion of a model.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, Vec4};
use vatforge_core::{Context, Error, Finding, Result, Rule, Severity, excerpt};

use super::colors::ColorPlayback;
use super::frames::{Frames, Playback};
use super::matching::{Pairing, Target, pair};
use super::{CacheOptions, Clip};
use crate::{CacheBinding, ColorBinding, Geometry, Node, Part, Scene, SceneData, Transform, VertexCache};

pub(crate) fn attach(scene: Scene, clips: Vec<Clip>, options: &CacheOptions) -> Result<SceneData> {
    let first = &clips[0];
    if let Some((clip, path)) =
        clips.iter().zip(&options.files).find(|(clip, _)| clip.frames.points != first.frames.points)
    {
        let (name, points) = (&first.source.name, first.frames.points);
        let cause = format!("it has {} points, but {name} has {points}", clip.frames.points);
        return Err(Error::new(cause, "each --cache is a clip of the same mesh; bake different meshes apart"))
            .in_file(path);
    }
    if scene.parts.is_empty() {
        let empty =
            || Error::new("the model has no triangles for the cache to move", "give the cache's mesh as the input");
        return Err(scene.faulty.first().map_or_else(empty, |faulty| faulty.error.clone()));
    }
    let placements = placements(&scene);
    let pairing = pair(&targets(&scene, &placements), &first.frames, options).in_file(&options.files[0])?;
    let mut data = scene.into_data();
    let notes = notes(&data, &pairing, &first.source.name, options);
    data.notes.extend(notes);
    // The model's own colours belong to the clips that the caches replace.
    for part in data.parts.iter_mut().filter(|part| part.geometry.colors.is_some()) {
        Arc::make_mut(&mut part.geometry).freeze_colors()?;
    }
    bind(&mut data, &pairing, &placements, clips.iter().map(|clip| clip.frames.clone()).collect());
    bind_colors(&mut data, &pairing, &clips);
    data.animations.clear();
    data.unbaked.clear();
    for clip in clips {
        data.animations.push(clip.frames.animation(clip.name, data.sources.len()));
        data.sources.push(clip.source);
        data.notes.extend(clip.notes);
    }
    Ok(data)
}

/// Where each part is in the world at rest. A skinned part is where its first joint's binding puts it.
fn placements(scene: &Scene) -> Vec<DAffine3> {
    let world = scene.pose(None, 0.0).world;
    let place = |part: &Part| match part.skin.map(|skin| &scene.skins[skin]) {
        Some(skin) => world[skin.joints[0]] * skin.inverse_binds[0],
        None => world[part.node],
    };
    scene.parts.iter().map(place).collect()
}

fn targets(scene: &Scene, placements: &[DAffine3]) -> Vec<Target> {
    let meshes: Vec<_> = (scene.parts.iter().enumerate())
        .map(|(index, part)| (index, part.node, &*part.geometry, placements[index]))
        .collect();
    let of_one_node = meshes.chunk_by(|a, b| a.1 == b.1).filter(|some| some.len() < meshes.len());
    // An exporter of caches may pass over hidden meshes.
    let shown: Vec<_> = meshes.iter().copied().filter(|mesh| !is_hidden(scene, mesh.1)).collect();
    let only_shown = Some(&shown[..]).filter(|shown| !shown.is_empty() && shown.len() < meshes.len());
    let choices = [&meshes[..]].into_iter().chain(only_shown).chain(of_one_node);
    choices.map(|meshes| Target::new(meshes.iter().copied())).collect()
}

fn is_hidden(data: &SceneData, node: usize) -> bool {
    data.lineage(node).any(|node| data.nodes[node].is_hidden)
}

/// A cache holds the final shape, so it takes the place of the skin and morph targets of the parts that it moves.
fn bind(data: &mut SceneData, pairing: &Pairing, placements: &[DAffine3], clips: Arc<[Frames]>) {
    for part in data.parts.iter_mut().filter(|part| part.geometry.cache.is_some()) {
        Arc::make_mut(&mut part.geometry).cache = None;
    }
    let mut remaining = &pairing.points[..];
    let mut take = |part: usize| remaining.split_off(..data.parts[part].geometry.vertices.positions.len());
    let points: Vec<&[u32]> = pairing.parts.iter().map(|&part| take(part).unwrap_or_default()).collect();
    let mut ranges: HashMap<usize, Range<usize>> = HashMap::new();
    for (&part, points) in pairing.parts.iter().zip(&points) {
        let range = ranges.entry(data.parts[part].node).or_insert(points[0] as usize..0);
        points.iter().for_each(|&point| *range = range.start.min(point as usize)..range.end.max(point as usize + 1));
    }
    let mut bound: HashMap<usize, (usize, Arc<dyn VertexCache>)> = HashMap::new();
    for (&index, points) in pairing.parts.iter().zip(points) {
        let (part, placement) = (data.parts[index].clone(), placements[index]);
        let range = &ranges[&part.node];
        let (node, cache) = bound.entry(part.node).or_insert_with(|| {
            let to_local = if pairing.space.is_world { placement.inverse() } else { DAffine3::IDENTITY };
            let to_mesh = to_local * DAffine3::from_mat3(pairing.space.matrix);
            let node = if part.skin.is_some() { unskinned_node(data, part.node, placement) } else { part.node };
            (node, Arc::new(Playback { clips: clips.clone(), range: range.clone(), to_mesh }))
        });
        let points = points.iter().map(|point| point - range.start as u32).collect();
        let geometry = Geometry {
            vertices: part.geometry.vertices.clone(),
            triangles: part.geometry.triangles.clone(),
            cache: Some(CacheBinding { cache: cache.clone(), points }),
            ..Geometry::default()
        };
        data.parts[index] = Part { node: *node, skin: None, geometry: Arc::new(geometry), ..part };
    }
}

/// In a clip whose colours do not change, the mesh keeps its own.
fn bind_colors(data: &mut SceneData, pairing: &Pairing, clips: &[Clip]) {
    if clips.iter().all(|clip| clip.colors.is_none()) {
        return;
    }
    let mut still = vec![Vec4::ONE; clips[0].frames.points];
    let mut remaining = &pairing.points[..];
    let mut entries_by_part = Vec::new();
    for &part in &pairing.parts {
        let vertices = &data.parts[part].geometry.vertices;
        let points = remaining.split_off(..vertices.positions.len()).unwrap_or_default();
        for (&point, &color) in points.iter().zip(vertices.color_sets.first().into_iter().flatten()) {
            still[point as usize] = color.into();
        }
        entries_by_part.push(points.to_vec());
    }
    let clips = clips.iter().map(|clip| clip.colors.clone()).collect();
    let cache = Arc::new(ColorPlayback { clips, still: Some(still) });
    for (&part, entries) in pairing.parts.iter().zip(entries_by_part) {
        Arc::make_mut(&mut data.parts[part].geometry).play_colors(ColorBinding { cache: cache.clone(), entries });
    }
}

/// A skinned mesh ignores its node's transform, so without the skin it needs a node that leaves it where it was.
fn unskinned_node(data: &mut SceneData, node: usize, placement: DAffine3) -> usize {
    let transform = Transform::Matrix(data.root.inverse() * placement);
    let is_hidden = is_hidden(data, node);
    data.nodes.push(Node { parent: None, transform, is_hidden, ..data.nodes[node].clone() });
    data.nodes.len() - 1
}

fn notes(data: &SceneData, pairing: &Pairing, cache: &str, options: &CacheOptions) -> Vec<Finding> {
    let mut notes = Vec::new();
    let change = pairing.space.describe();
    let is_told = options.up != super::UpAxis::Auto || options.unit.is_some();
    let fix = "if the motion is turned or has the wrong size, set --cache-up or --cache-unit";
    if !pairing.is_proved {
        let message = format!("no frame of {cache} lies on the mesh, so its points were taken in order{change}");
        notes.push(Finding::new(Rule::CacheAssumption, 1, message, fix));
    } else if !change.is_empty() && !is_told {
        notes.push(Finding::new(Rule::CacheAssumption, 1, format!("{cache} was fitted to the mesh{change}"), fix));
    }
    let is_still = |&(index, _): &(usize, &Part)| pairing.parts.binary_search(&index).is_err();
    if data.parts.iter().enumerate().filter(is_still).any(|(_, part)| !is_hidden(data, part.node)) {
        let moved = excerpt(&data.node_label(data.parts[pairing.parts[0]].node));
        let message = format!("{cache} moves only the mesh {moved}; the others stand still");
        let finding = Finding::new(
            Rule::CacheAssumption,
            1,
            message,
            "export one cache of all the meshes if they should move too",
        );
        // If the model has clips, the others were made to move.
        notes.push(if data.animations.is_empty() { finding } else { finding.with_severity(Severity::Warning) });
    }
    if !data.animations.is_empty() {
        let message = "the model's own clips were left out, because a cache replaces its motion".to_owned();
        notes.push(Finding::new(
            Rule::DroppedChannel,
            data.animations.len(),
            message,
            "bake without --cache to get them",
        ));
    }
    notes
}
