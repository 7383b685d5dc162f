//! A mesh and its positions on every frame, handed over by a program.

use std::sync::Arc;

use vatforge_core::{Context, Error, Hasher, Result, excerpt};
use vatforge_gltf::Vertices;

use super::frames::{Frames, Playback, Spool};
use super::polygons::{Corner, Face, Polygons};
use crate::{Node, Scene, SceneData, SourceFile, limits};

#[derive(Debug, Clone)]
pub struct ArrayClip {
    pub name: String,
    pub fps: f64,
    /// Every point of the first frame, then of the second, and so on.
    pub positions: Vec<[f32; 3]>,
}

/// Normals and UVs are given for each point or for each corner of a triangle, or not at all. V is from the top.
pub fn read_arrays(name: &str, mesh: &Vertices, triangles: &[[u32; 3]], clips: &[ArrayClip]) -> Result<Scene> {
    let polygons = polygons(mesh, triangles)?;
    let mut hasher = Hasher::default();
    let floats = [mesh.positions.as_flattened(), mesh.normals.as_flattened()];
    floats
        .into_iter()
        .chain(mesh.uv_sets.iter().map(|set| set.as_flattened()))
        .for_each(|list| hash_floats(&mut hasher, list));
    triangles.as_flattened().iter().for_each(|index| hasher.update(&index.to_le_bytes()));

    let (mut scene, mut stored) = (SceneData::default(), Vec::new());
    for (index, clip) in clips.iter().enumerate() {
        let frames = frames(name, clip, mesh.positions.len()).at(format_args!("clip {}", excerpt(&clip.name)))?;
        scene.animations.push(crate::Animation { index, ..frames.animation(clip.name.clone(), 0) });
        stored.push(frames);
        hasher.update(format!("{:?} {}", clip.name, clip.fps).as_bytes());
        hash_floats(&mut hasher, clip.positions.as_flattened());
    }
    let playback = stored.first().cloned().map(|first| Playback { clips: stored.into(), ..Playback::of(first) });
    scene.parts = polygons.into_parts(0, playback.map(|playback| Arc::new(playback) as _))?;
    scene.nodes.push(Node { name: name.into(), ..Node::default() });
    scene.sources.push(SourceFile { name: name.into(), hash: hasher.finish(), side_files: Vec::new() });
    Scene::new(scene)
}

pub(crate) fn hash_floats(hasher: &mut Hasher, values: &[f32]) {
    hasher.update(&(values.len() as u64).to_le_bytes());
    for run in values.chunks(4096) {
        hasher.update(&run.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
    }
}

fn polygons(mesh: &Vertices, triangles: &[[u32; 3]]) -> Result<Polygons> {
    let (points, corners) = (mesh.positions.len(), triangles.as_flattened());
    limits::check(points, limits::VERTICES, "points")?;
    limits::check(triangles.len(), limits::TRIANGLES, "triangles")?;
    if triangles.is_empty() {
        return Err(Error::new("the mesh has no triangles", "give three point indices for each"));
    }
    if let Some(far) = corners.iter().position(|&point| point as usize >= points) {
        let cause = format!("triangle {} uses point {}, but there are {points} points", far / 3, corners[far]);
        return Err(Error::new(cause, "count points from 0"));
    }
    let uvs = mesh.uv_sets.first().map_or(&[][..], Vec::as_slice);
    for (what, count) in [("normals", mesh.normals.len()), ("UVs", uvs.len())] {
        if ![0, points, corners.len()].contains(&count) {
            let remedy =
                format!("give one for each of the {points} points or of the {} corners, or none", corners.len());
            return Err(Error::new(format!("there are {count} {what}"), remedy));
        }
    }
    let mut polygons = Polygons { points: mesh.positions.clone(), ..Polygons::default() };
    for (index, triangle) in triangles.iter().enumerate() {
        polygons.faces.push(Face { material: None, smoothing: Some(0) });
        polygons.corners.push([0, 1, 2].map(|corner| {
            let point = triangle[corner];
            let place = |count: usize| if count == corners.len() { 3 * index + corner } else { point as usize };
            let uv = uvs.get(place(uvs.len())).map(|&[u, v]| [u, 1.0 - v]);
            Corner { point, uv, normal: mesh.normals.get(place(mesh.normals.len())).copied(), color: None }
        }));
    }
    Ok(polygons)
}

fn frames(name: &str, clip: &ArrayClip, points: usize) -> Result<Frames> {
    if !(clip.fps.is_finite() && clip.fps > 0.0) {
        return Err(Error::new(format!("its fps is {}", clip.fps), "give a rate above 0"));
    }
    if clip.positions.is_empty() || !clip.positions.len().is_multiple_of(points) {
        let cause = format!("its {} positions are not whole frames of {points} points", clip.positions.len());
        return Err(Error::new(cause, "give every point on every frame; the topology cannot change"));
    }
    let mut spool = Spool::new();
    for (frame, positions) in clip.positions.chunks(points).enumerate() {
        spool.push(positions).at(format_args!("frame {frame}"))?;
    }
    let times = (0..clip.positions.len() / points).map(|frame| frame as f64 / clip.fps).collect();
    Ok(Frames { store: spool.finish(name.into()), offset: 0, points, times })
}
