//! The Rigid mode: a texel is one piece's pivot, and its turn and scale since the first frame.

use std::f32::consts::PI;

use fearless_simd::Level;
use glam::{Affine3A, Quat, Vec3, Vec4};
use vatforge_core::{Error, Finding, Result, Rule, Severity};
use vatforge_package::texture::{Format, Rounder};
use vatforge_package::{JointPose, StaticMesh};

use super::{Labs, Material};
use crate::axes::{Axes, Bounds};
use crate::labs3::bounds::Codes;
use crate::labs3::rigid::{PIVOT_SETS, SCALE_SPAN, rotation};
use crate::read::PiecePose;
use crate::read::labs::INDEX_SET;
use crate::write::labs::clip_file;
use crate::write::{Frames, Output};

/// The GUID of its shader graph in the Labs package for Unity.
const UNITY_SHADER: &str = "085ef3ec3a5a70d4790c0957d30c9f63";
/// A scale that is this close to 1 differs from it only by rounding.
const SCALE_NOISE: f32 = 1e-3;

/// The motion as Labs has it, with the mesh on its first frame.
struct Pieces {
    /// From the bake's mesh to that one, by piece.
    placements: Vec<Affine3A>,
    pivots: Vec<Vec3>,
    /// By frame, then by piece.
    poses: Vec<PiecePose>,
}

pub(super) fn write(played: &mut Frames, axes: Axes, output: &mut Output) -> Result<()> {
    let (options, name) = (output.options, &output.options.name);
    let grid = Labs::grid(played.point_count(), played.frame_count(), options)?;
    let pieces = Pieces::new(played, axes.preset_units())?;
    let mut mesh = grid.mesh(played, output);
    let radii = pieces.place(&mut mesh, played.points(), axes.preset_units());
    let max_scale = pieces.poses.iter().map(|pose| pose.scale).fold(1.0, f32::max);
    let reaches = pieces
        .poses
        .iter()
        .zip(radii.iter().cycle())
        .flat_map(|(pose, radius)| [-1.0, 1.0].map(|side| pose.place + side * radius * pose.scale));
    let labs = Labs::new(axes, Codes { max_scale, ..Labs::codes(&grid, options) }, Bounds::around(reaches));

    let count = pieces.pivots.len();
    let at = |index: usize| pieces.poses[index.min(pieces.poses.len() - count + index % count)];
    let format = options.plain_format();
    let turn =
        |index: usize| turn_texel(&labs, at(index).rotation, at((index + count) % (count * grid.frames)).rotation);
    let alpha = |index: usize| alpha(at(index), labs.codes.max_scale, format);
    grid.places(output, &format!("tex/{name}"), &labs.encoding(), |index| at(index).place.extend(alpha(index)))?;
    grid.table(output, &format!("tex/{name}_rot"), Vec3::ZERO, turn)?;
    let texels = (0..pieces.poses.len()).map(|index| turn(index).truncate().extend(alpha(index)));
    output.written.max_error += f64::from(turning_error(&labs, &pieces.poses, &radii, texels, format));

    let colors = piece_colors(&mesh, played.points(), count);
    if let Some(colors) = &colors {
        grid.table(output, &format!("tex/{name}_col"), Vec3::ZERO, |index| colors[index % count])?;
    }
    clip_file(played, output, &format!("data/{name}"))?;
    let scales = pieces.poses.iter().any(|pose| pose.scale != 1.0);
    let starts_scaled = pieces.poses[..count].iter().any(|pose| pose.scale != 1.0);
    note_settings(axes, scales, starts_scaled, output);
    let material = Material {
        shader: UNITY_SHADER,
        fps: played.fps(),
        frames: grid.frames,
        keywords: vec![("_B_LOAD_COL_TEX", colors.is_some())],
        floats: vec![("_B_animateFirstFrame", 1.0), ("_B_pscaleAreInPosA", scales.into()), ("_globalPscaleMul", 1.0)],
    };
    labs.finish(mesh, INDEX_SET, material, output)
}

impl Pieces {
    /// `units` are the engine's in a metre.
    fn new(played: &Frames, units: f32) -> Result<Self> {
        let (bake_pivots, joints) = played.pieces()?;
        let count = bake_pivots.len();
        if joints.iter().any(|joint| joint.scale.x < -SCALE_NOISE) {
            return Err(Error::options("Labs Rigid cannot mirror a piece as it plays", "use --mode soft"));
        }
        let mut largest = vec![0f32; count];
        (0..count).cycle().zip(&joints).for_each(|(piece, joint)| largest[piece] = largest[piece].max(joint.scale.x));
        // A piece that starts small or hidden is in the mesh at its full size.
        let in_mesh = |(first, largest): (&JointPose, f32)| {
            let scale = if first.scale.x > largest / 2.0 { first.scale.x } else { largest };
            JointPose { scale: Vec3::splat(if scale > 1e-6 { scale } else { 1.0 }), ..*first }
        };
        let firsts: Vec<JointPose> = joints.iter().zip(largest).map(in_mesh).collect();
        let pivots: Vec<Vec3> =
            firsts.iter().map(|first| (first.translation * units).map(safe_as_half) / units).collect();
        let pose = |(joint, (first, &pivot)): (&JointPose, (&JointPose, &Vec3))| {
            let rotation = (joint.rotation * first.rotation.conjugate()).normalize();
            let scale = Some(joint.scale.x / first.scale.x).filter(|scale| (scale - 1.0).abs() > SCALE_NOISE / 100.0);
            let scale = scale.map_or(1.0, |scale| scale.max(0.0));
            PiecePose { place: joint.translation + rotation * (pivot - first.translation) * scale, rotation, scale }
        };
        let poses = joints.iter().zip(firsts.iter().zip(&pivots).cycle()).map(pose).collect();
        let placements = firsts.iter().zip(bake_pivots).map(|(first, pivot)| first.matrices(pivot).0).collect();
        Ok(Self { placements, pivots, poses })
    }

    /// Poses the mesh and gives it the pivots. `of_vertices` has each vertex's piece, and the result each piece's radius.
    fn place(&self, mesh: &mut StaticMesh, of_vertices: &[Vec<u32>], units: f32) -> Vec<f32> {
        let mut radii = vec![0f32; self.pivots.len()];
        for (vertices, pieces) in mesh.primitives.iter_mut().map(|primitive| &mut primitive.vertices).zip(of_vertices) {
            for (vertex, piece) in pieces.iter().map(|&piece| piece as usize).enumerate() {
                let placement = self.placements[piece];
                let position = placement.transform_point3(vertices.positions[vertex].into());
                vertices.positions[vertex] = position.into();
                radii[piece] = radii[piece].max(position.distance(self.pivots[piece]));
                let normal = vertices.normals.get_mut(vertex).map(|normal| &mut normal[..]);
                for direction in normal.into_iter().chain(vertices.tangents.get_mut(vertex).map(|it| &mut it[..])) {
                    placement.transform_vector3(Vec3::from_slice(direction)).normalize().write_to_slice(direction);
                }
            }
            let pivots = || pieces.iter().map(|&piece| self.pivots[piece as usize] * units);
            vertices.uv_sets.insert(PIVOT_SETS[0], pivots().map(|pivot| [pivot.x, 0.0]).collect());
            vertices.uv_sets.insert(PIVOT_SETS[1], pivots().map(|pivot| [pivot.y, pivot.z]).collect());
        }
        PIVOT_SETS.into_iter().for_each(|set| mesh.appearance.shift_uv_sets(set));
        radii
    }
}

/// Engines store UVs as half floats unless they are told not to, and some store 1 - V. This survives both.
fn safe_as_half(value: f32) -> f32 {
    let power_of_two = f32::from_bits((value.abs() + 2.0).to_bits() & f32::INFINITY.to_bits());
    let step = power_of_two / 1024.0;
    (value / step).round() * step
}

/// Which of w, x, y and z is largest, and the rotation with that one positive.
fn largest_part(rotation: Quat) -> (usize, Quat) {
    let parts = [rotation.w, rotation.x, rotation.y, rotation.z];
    let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap_or(0);
    (largest, rotation * parts[largest].signum())
}

/// The three smallest parts, and the revolutions up to the next frame. Those are negative if its quaternion must be.
fn turn_texel(labs: &Labs, rotation: Quat, next: Quat) -> Vec4 {
    let ((largest, rotation), (_, next)) = (largest_part(rotation), largest_part(next));
    let sign = rotation.dot(next).signum();
    let chord = f64::from((rotation - next * sign).length());
    let mut parts = rotation.to_array();
    parts.swap((largest + 3) % 4, 3);
    parts[3] = sign * 2.0 * libm::asin(chord / 2.0) as f32 / PI;
    labs.rotation(Quat::from_array(parts))
}

/// The position's alpha. In an integer format it is rounded here, since it must not leave its quarter.
fn alpha(pose: PiecePose, max_scale: f32, format: Format) -> f32 {
    let quarter = 0.25 * largest_part(pose.rotation).0 as f32;
    let exact = quarter + SCALE_SPAN * (1.0 - pose.scale / max_scale);
    if format.is_float() {
        return exact;
    }
    let levels = if format == Format::Png8 { 255.0 } else { 65535.0 };
    (exact * levels).round().clamp((quarter * levels).ceil(), ((quarter + SCALE_SPAN) * levels).floor()) / levels
}

/// The farthest that rounding a turn and a scale can move a point. Each texel is a turn's three parts, and the alpha.
fn turning_error(
    labs: &Labs,
    poses: &[PiecePose],
    radii: &[f32],
    mut texels: impl Iterator<Item = Vec4>,
    format: Format,
) -> f32 {
    let (mut rounder, mut worst) = (Rounder::new(format, Level::new()), 0f32);
    let scales = poses.iter().any(|pose| pose.scale != 1.0);
    for frame in poses.chunks(radii.len()) {
        let exact: Vec<Vec4> = texels.by_ref().take(frame.len()).collect();
        let mut stored = [0, 1, 2, 3].map(|channel| exact.iter().map(|texel| texel[channel]).collect::<Vec<_>>());
        rounder.round(&mut stored);
        for (piece, (pose, radius)) in frame.iter().zip(radii).enumerate() {
            let texel = Vec4::from(stored.each_ref().map(|channel| channel[piece]));
            let (largest, wanted) = largest_part(pose.rotation);
            let three = if labs.codes.is_hdr { texel.truncate() } else { 2.0 * texel.truncate() - 1.0 };
            let turned = 2.0 * (rotation(three, largest, labs.axes) - wanted).length();
            let scale = labs.codes.max_scale * (1.0 - (texel.w - 0.25 * largest as f32) / SCALE_SPAN);
            worst = worst.max(radius * (pose.scale * turned + if scales { (scale - pose.scale).abs() } else { 0.0 }));
        }
    }
    worst
}

/// The Labs materials take their colour from a texture. That can show the vertex colours if each piece has only one.
fn piece_colors(mesh: &StaticMesh, of_vertices: &[Vec<u32>], count: usize) -> Option<Vec<Vec4>> {
    let mut colors = vec![None; count];
    for (primitive, pieces) in mesh.primitives.iter().zip(of_vertices) {
        for (vertex, &piece) in pieces.iter().enumerate() {
            let own = primitive.vertices.color_sets.first().map_or(Vec4::ONE, |set| set[vertex].into());
            if *colors[piece as usize].get_or_insert(own) != own {
                return None;
            }
        }
    }
    let colors: Vec<Vec4> = colors.into_iter().map(|color| color.unwrap_or(Vec4::ONE)).collect();
    colors.iter().any(|&color| color != Vec4::ONE).then_some(colors)
}

/// Unity's material is written with these settings. Unreal's is the user's to make.
fn note_settings(axes: Axes, scales: bool, starts_scaled: bool, output: &mut Output) {
    if axes != Axes::Unreal {
        return;
    }
    let scale = if scales { "on" } else { "off" };
    let first = if starts_scaled { ", and let it animate the first frame" } else { "" };
    let message = "the pivots are plain numbers in the UVs, and not in the encoding that Labs calls Very High";
    let fix = format!(
        "set the Rigid material to read plain pivots, with piece scales in the position's alpha {scale}{first}"
    );
    output.written.notes.push(Finding::new(Rule::LayoutLimit, 1, message, fix).with_severity(Severity::Note));
}
