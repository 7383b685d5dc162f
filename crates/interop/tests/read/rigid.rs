use glam::{Quat, Vec3, Vec4};
use vatforge_gltf::Vertices;
use vatforge_package::Primitive;
use vatforge_package::texture::Format;

use crate::fixture::{FRAMES, Folder, faults};
use crate::labs3::{PRESETS, Preset, add_helpers};

const PIVOTS: [Vec3; 3] = [Vec3::new(0.5, 0.2, -0.3), Vec3::new(-0.2, 0.6, 0.1), Vec3::new(0.1, -0.4, 0.7)];
const CORNERS: [Vec3; 3] = [Vec3::new(0.1, 0.0, 0.0), Vec3::new(-0.1, 0.1, 0.1), Vec3::new(0.0, -0.1, -0.1)];

/// Each piece turns mostly about another axis, far enough for that component to become the largest.
fn pose(piece: usize, frame: usize, shrinks: bool) -> (Vec3, Quat, f32) {
    let axis = (Vec3::AXES[piece] + Vec3::new(0.1, -0.2, 0.3)).normalize();
    let scale = if shrinks { 1.0 - 0.1 * frame as f32 } else { 1.0 };
    (
        PIVOTS[piece] + Vec3::new(0.01, -0.05, 0.02) * frame as f32,
        Quat::from_axis_angle(axis, 0.5 * frame as f32),
        scale,
    )
}

/// The three components that are kept, and which of w, x, y and z was not.
fn smallest_three(q: Quat) -> (Vec3, usize) {
    let parts = [q.w, q.x, q.y, q.z];
    let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap();
    let kept = [1, 2, 3].map(|slot| parts[if slot == largest { 0 } else { slot }] * parts[largest].signum());
    (kept.into(), largest)
}

fn export(preset: Preset, format: Format, plain_pivots: bool) -> Folder {
    let (folder, is_hdr) = (Folder::new(), format.is_float());
    let each = |uv: &dyn Fn(usize) -> [f32; 2]| (0..9).map(|vertex| uv(vertex / 3)).collect();
    let pivot = |piece: usize| if plain_pivots { PIVOTS[piece] * preset.units } else { Vec3::splat(900.0) };
    let vertices = Vertices {
        positions: (0..9).map(|vertex| (PIVOTS[vertex / 3] + CORNERS[vertex % 3]).into()).collect(),
        normals: vec![[0.0, 1.0, 0.0]; 9],
        uv_sets: vec![
            each(&|_| [0.0; 2]),
            each(&|piece| [(piece as f32 + 0.5) / 3.0, 0.5 / FRAMES as f32]),
            each(&|piece| [pivot(piece).x, 0.0]),
            each(&|piece| [pivot(piece).y, pivot(piece).z]),
        ],
        ..Vertices::default()
    };
    let mut mesh = Primitive { vertices, triangles: vec![[0, 1, 2], [3, 4, 5], [6, 7, 8]], material: None };
    let (min, max) = (Vec3::new(-1.0, -1.001, -1.0), Vec3::new(1.0, 1.0, if is_hdr { 1.05 } else { 1.0 }));
    add_helpers(&mut mesh, min, max);
    folder.mesh("a_mesh_24FPS.fbx", mesh, preset.units);
    let [a, b] = [min, max].map(preset.vector);
    folder.image("a_pos", format, [3, FRAMES], |piece, frame| {
        let (place, rotation, scale) = pose(piece, frame, is_hdr);
        let place = (preset.vector)(place);
        let stored = if is_hdr { place * preset.units } else { (place - a.min(b)) / (a - b).abs() };
        stored.extend(0.25 * smallest_three(rotation).1 as f32 + 0.2495 * (1.0 - scale))
    });
    folder.image("a_rot", format, [3, FRAMES], |piece, frame| {
        let stored: Vec4 = (preset.rotation)(smallest_three(pose(piece, frame, is_hdr).1).0.extend(0.08));
        if is_hdr { stored } else { (stored + 1.0) / 2.0 }
    });
    folder
}

#[test]
fn pieces_turn_and_shrink_about_their_pivots_in_every_preset() {
    for preset in PRESETS {
        for (format, plain_pivots, metres) in
            [(Format::Exr32, true, 1e-5), (Format::Exr32, false, 1e-5), (Format::Png8, true, 0.01)]
        {
            let import = export(preset, format, plain_pivots).read();
            let (scene, geometry) = (&import.scene, &import.scene.parts[0].geometry);
            assert_eq!((faults(&import), geometry.vertices.uv_sets.len()), (vec![], 1));
            for (frame, vertex) in (0..9 * FRAMES).map(|k| (k / 9, k % 9)) {
                let (skin, joint) = (&scene.skins[0], geometry.influences.lists()[vertex][0].joint as usize);
                let matrix =
                    scene.pose(Some(0), frame as f64 / 24.0).world[skin.joints[joint]] * skin.inverse_binds[joint];
                let found = matrix.as_affine3a().transform_point3(geometry.vertices.positions[vertex].into());
                let (place, rotation, scale) = pose(vertex / 3, frame, format.is_float());
                let distance = found.distance(place + rotation * CORNERS[vertex % 3] * scale);
                assert!(distance < metres, "{} {format}, frame {frame}: {distance}", preset.title);
            }
        }
    }
}
