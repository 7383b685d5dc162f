//! Rows of garbage are found, and cuts are not taken for them.

use glam::{Quat, Vec3, Vec4};
use serde_json::json;
use vatforge_package::texture::Format;

use crate::fixture::*;

const LENGTH: usize = 16;

/// Gives the texel at `(x, y)`.
type Paint = fn(usize, usize) -> Vec3;

/// The sheet's motion, slowed down to fill the clip.
fn drifting(point: usize, frame: usize) -> Vec3 {
    let place = (frame * (FRAMES - 1)) as f32 / LENGTH as f32;
    offset(point, place as usize).lerp(offset(point, place as usize + 1), place.fract())
}

fn noise(x: usize, y: usize) -> Vec3 {
    let hash = vatforge_core::hash_bytes(format!("{x} {y}").as_bytes());
    let digits = &hash[hash.len() - 6..];
    Vec3::from_array([0, 2, 4].map(|at| f32::from(u8::from_str_radix(&digits[at..at + 2], 16).unwrap()) / 255.0))
}

/// What is said of an OpenVAT export with this motion, `width` texels across. `paint` may replace the texel at `(x, y)`.
/// The normals are in the lower half.
fn verdict(
    width: usize,
    motion: impl Fn(usize, usize) -> Vec3,
    paint: impl Fn(usize, usize) -> Option<Vec3>,
) -> String {
    let half = POINTS / width * LENGTH;
    let stored = |point: usize, frame: usize| motion(point, frame).to_array();
    let stored = |point: usize, frame: usize| {
        Vec3::from([0, 2, 1].map(|axis| stored(point, frame)[axis])) * Vec3::new(1.0, -1.0, 1.0)
    };
    let all = || (0..POINTS * LENGTH).map(|texel| stored(texel % POINTS, texel / POINTS));
    let min = all().fold(Vec3::INFINITY, Vec3::min);
    let max = all().fold(Vec3::NEG_INFINITY, Vec3::max);
    let folder = Folder::new();
    let uv = |point: usize| {
        [((point % width) as f32 + 0.5) / width as f32, ((point / width * LENGTH) as f32 + 0.5) / (2 * half) as f32]
    };
    folder.mesh("a.glb", sheet(uv), 1.0);
    folder.image("a_vat", Format::Png16, [width, 2 * half], |x, y| {
        let position = || (stored(y / LENGTH * width + x, y % LENGTH) - min) / (max - min).max(Vec3::splat(1e-9));
        paint(x, y).unwrap_or_else(|| if y < half { position() } else { Vec3::new(0.5, 0.5, 1.0) }).extend(1.0)
    });
    folder.json(
        "a-remap_info.json",
        json!({"os-remap": {"Min": min.to_array(), "Max": max.to_array(), "Frames": LENGTH}}),
    );
    let notes = folder.read().scene.into_data().notes;
    notes.into_iter().filter(|note| note.rule == "texture").map(|note| note.message).collect()
}

#[test]
fn a_blank_or_random_row_is_found_on_any_frame() {
    let paints: [(&str, Paint); 4] = [
        ("all black", |_, _| Vec3::ZERO),
        ("all white", |_, _| Vec3::ONE),
        ("all one value", |_, _| Vec3::splat(0.98)),
        ("noise", noise),
    ];
    for (what, paint) in paints {
        for (width, rows) in [(36, 0..1), (36, 7..8), (36, 15..16), (36, 4..7), (12, 21..22)] {
            let said = verdict(width, drifting, |x, y| rows.contains(&y).then(|| paint(x, y)));
            let expected = format!("row {} from the top of \"a_vat.png\" is {what}", rows.start + 1);
            assert!(said.contains(&expected), "{rows:?} of width {width}: {said:?} lacks {expected}");
        }
    }
    assert!(verdict(36, drifting, |_, y| (y == 7).then_some(Vec3::new(1.0, 0.0, 1.0))).contains("all one value"));
    assert!(verdict(36, drifting, |_, y| (10..16).contains(&y).then_some(Vec3::ZERO)).contains("on frame 11 of 16"));
}

#[test]
fn a_row_of_garbage_among_the_normals_is_found() {
    for paint in [|_, _| Vec3::ZERO, noise as Paint] {
        let said = verdict(36, drifting, |x, y| (y == 20).then(|| paint(x, y)));
        assert!(
            said.starts_with("on frame 5 of 16, row 21 from the top of \"a_vat.png\" holds no directions"),
            "{said}"
        );
    }
}

#[test]
fn cuts_and_flashes_of_a_real_pose_are_not_garbage() {
    let turned = |point| Quat::from_rotation_z(2.0) * position(point, 6) - position(point, 0);
    let poses: [&dyn Fn(usize, usize) -> Vec3; 6] = [
        &|point, frame| drifting(point, frame) + Vec3::X * 5.0,
        &|point, frame| drifting(point, frame) - 3.0,
        &|point, _| turned(point),
        &|point, _| -position(point, 0),
        &|point, _| 3.0 * position(point, 0),
        &|_, _| Vec3::ZERO,
    ];
    let motions: [&dyn Fn(usize, usize) -> Vec3; 2] = [&drifting, &|_, _| Vec3::ZERO];
    for (number, pose) in poses.into_iter().enumerate() {
        for (frames, usual) in
            [0..1, 8..16, 15..16, 7..8, 5..9].into_iter().flat_map(|it| motions.map(|m| (it.clone(), m)))
        {
            let motion = |point, frame| if frames.contains(&frame) { pose(point, frame) } else { usual(point, frame) };
            for width in [36, 12] {
                assert_eq!(verdict(width, motion, |_, _| None), "", "pose {number} on {frames:?}");
            }
        }
    }
    for step in [Vec3::X, Vec3::NEG_X, Vec3::new(-1.0, 0.0, 1.0), Vec3::ONE] {
        for frames in [8..16, 1..16] {
            assert_eq!(verdict(36, |_, frame| step * f32::from(frames.contains(&frame)), |_, _| None), "");
        }
    }
}

#[test]
fn a_black_row_of_an_hdr_texture_is_found_though_it_is_the_rest_pose() {
    let folder = Folder::new();
    folder.mesh("a_mesh.glb", labs_sheet(), 1.0);
    folder.json("a_data.json", json!([{"Axis System": "Right-Handed Y-Up", "Use HDR Textures": 1}]));
    folder.labs_image("a_rot", Format::Exr32, LABS_SIZE, |_, _| Vec4::W);
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |point, frame| {
        if frame == 5 { Vec4::W } else { offset(point, frame).extend(1.0) }
    });
    assert!(folder.read().scene.notes.iter().any(|note| note.message.starts_with("on frame 6 of 7, row 21")));
}
