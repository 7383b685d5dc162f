//! The Labs Rigid layout: what is written plays on the Labs formulas, on its frames and between them, and reads back.

use std::f32::consts::PI;
use std::path::Path;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};
use serde_json::Value;

use crate::engine::{Texture, fbx, fbx_corners};
use crate::model::{SINK, SWAY};
use crate::workshop::{Workshop, assert_near, faults};

const FRAMES: usize = 8;
const TRIANGLE: [Vec3; 3] = [Vec3::new(0.3, 0.0, 0.0), Vec3::new(-0.2, 0.2, 0.1), Vec3::new(-0.1, -0.2, -0.1)];

/// Each piece turns mostly about another axis, far enough for each part of its quaternion to become the largest.
fn corner(corner: usize, frame: f32) -> Vec3 {
    let axis = Vec3::AXES[corner / 3];
    let turn = Quat::from_axis_angle((axis + Vec3::new(0.1, -0.2, 0.3)).normalize(), 0.9 * frame);
    1.3 * axis + Vec3::new(0.1, -0.05, 0.2) * frame + turn * TRIANGLE[corner % 3]
}

fn with_rubble() -> Workshop {
    let workshop = Workshop::new();
    for frame in 0..FRAMES {
        let points = (0..9).map(|at| corner(at, frame as f32)).map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
        let text = points.collect::<String>() + "f 1 2 3\nf 4 5 6\nf 7 8 9\n";
        std::fs::write(workshop.path(&format!("rubble_{frame}.obj")), text).unwrap();
    }
    workshop
}

/// From source axes to the engine's and back, and the engine's units in a metre.
pub fn preset(is_unreal: bool) -> (fn(Vec3) -> Vec3, f32) {
    if is_unreal { (|v| v.xzy(), 100.0) } else { (|v| v * Vec3::new(-1.0, 1.0, 1.0), 1.0) }
}

/// Gives the corners at a frame that need not be whole, in source axes and metres. It takes all from the mesh's box.
fn shader(folder: &Path, name: &str, is_unreal: bool) -> impl Fn(f32) -> Vec<Vec3> + use<> {
    let (swap, units) = preset(is_unreal);
    let mesh = folder.join(format!("geo/{name}_mesh.fbx"));
    let (corners, scene) = (fbx_corners(&mesh), fbx(&mesh));
    // The engine has made half floats of these.
    let set = |set: usize, corner: usize| scene.meshes[0].uv_sets[set].vertex_uv[corner];
    let half = |value: f64| exr::prelude::f16::from_f64(value).to_f32();
    let pivot = |at| Vec3::new(half(set(2, at).x), half(set(3, at).x), half(1.0 - set(3, at).y));
    let pivots: Vec<Vec3> = (0..corners.len()).map(pivot).collect();
    let [min, max] = [Vec3::min, Vec3::max].map(|end| corners.iter().map(|it| it.position).reduce(end).unwrap());
    let (codes, ends) = ((max * 10.0 / units).fract_gl(), [swap(min), swap(max)]);
    let [position, fine, turns] =
        ["pos", "pos2", "rot"].map(|stem| Texture::find(folder, &format!("tex/{name}_{stem}")));
    let (position, turns) = (position.unwrap(), turns.unwrap());
    let on_frame = move |index: Vec2, frame: f32| {
        let uv = index + Vec2::Y * frame / position.height as f32;
        let (texel, mut turn) = (position.sample(uv), turns.sample(uv));
        let mut place = texel.xyz() + fine.as_ref().map_or(Vec3::ZERO, |fine| 0.01 * fine.sample(uv).xyz());
        if codes.z < 0.5 {
            (place, turn) = (ends[0].min(ends[1]) + place * (ends[0] - ends[1]).abs(), 2.0 * turn - 1.0);
        }
        let ([x, y, z], big) = ((-swap(turn.xyz())).to_array(), (1.0 - turn.xyz().length_squared()).sqrt());
        let parts = [[x, y, z, big], [big, y, z, x], [x, big, z, y], [x, y, big, z]][(4.0 * texel.w) as usize];
        (swap(place), Quat::from_array(parts), turn.w)
    };
    move |frame| {
        let drawn = corners.iter().zip(&pivots).filter(|(corner, _)| 1.0 - corner.index.y > 0.1);
        let posed = drawn.map(|(corner, &pivot)| {
            let [(from, own, revolutions), (to, next, _)] =
                [0.0, 1.0].map(|step| on_frame(corner.index, frame.floor() + step));
            let (angle, share) = (PI * revolutions.abs(), frame.fract());
            let turn = own * (angle * (1.0 - share)).sin() + next * revolutions.signum() * (angle * share).sin();
            let turn = if angle > 3e-4 { turn.normalize() } else { own };
            (from.lerp(to, share) + turn * (corner.position - pivot)) / units
        });
        posed.collect()
    }
}

fn kind(asset: &Value) -> &str {
    asset["export"].as_str().unwrap()
}

#[test]
fn pieces_play_on_the_labs_formulas_within_the_reported_error_and_stay_rigid_when_converted() {
    let workshop = with_rubble();
    for (layout, format, most) in
        [("unreal", "auto", 1.5e-3), ("unity", "exr32", 1e-5), ("unity", "png8x2", 1e-2), ("unreal", "png16", 2e-4)]
    {
        let flags = format!("--layout labs3-{layout} --position-format {format} --name rubble -o {format}");
        let written = workshop.report(&format!("bake rubble_0.obj --mode bone --fps 30 {flags}"));
        let reported = written["metrics"]["maxError"].as_f64().unwrap() as f32;
        assert!(reported < most && written["textures"][0]["width"] == 3, "{written}");
        let play = shader(&workshop.path(format), "rubble", layout == "unreal");
        for frame in (0..=4 * (FRAMES - 1)).map(|quarter| quarter as f32 / 4.0) {
            let slack = if frame.fract() == 0.0 { 5e-6 } else { 2e-3 };
            let corners = play(frame);
            assert_eq!(corners.len(), 9);
            (0..9).for_each(|at| assert_near(corners[at], corner(at, frame), reported + slack, &flags));
        }
        let checked = workshop.report(&format!("check {format}"));
        assert!(kind(&checked).contains("Rigid") && faults(&checked).is_empty(), "{checked}");
    }
    assert_eq!(faults(&workshop.report("check exr32 --source rubble_0.obj")), [""; 0]);
    workshop.report("convert exr32 -o package --position-format exr32");
    for input in ["exr32", "package/rubble.vat.json"] {
        workshop.report(&format!("convert {input} -o again --layout labs3-unreal --position-format exr32 --force"));
        let corners = shader(&workshop.path("again"), "rubble", true)(2.5);
        (0..9).for_each(|at| assert_near(corners[at], corner(at, 2.5), 2e-3, input));
    }
    let soft = workshop.report("convert exr32 -o soft --layout labs-legacy");
    assert!(faults(&soft).contains(&"warning layout-limit".into()), "{soft}");
}

#[test]
fn the_mesh_is_the_first_frame_and_clips_follow_one_another() {
    let workshop = Workshop::new();
    let written = workshop
        .report("bake sheet.glb -o out --layout labs3-unity --mode auto --fps 30 --position-format exr32 --check");
    assert!(faults(&written).iter().all(|fault| !fault.starts_with("error")), "{written}");
    let (corners, play) =
        (fbx_corners(&workshop.path("out/geo/sheet_mesh.fbx")), shader(&workshop.path("out"), "sheet", false));
    for (stored, clip, frame) in [(0, SWAY, 0), (3, SWAY, 3), (SWAY.steps + 4, SINK, 4)] {
        for (rest, found) in corners.iter().zip(play(stored as f32)) {
            assert_near(rest.position, SWAY.vertex(rest.uv, 0).position, 1e-5, "the mesh");
            assert_near(found, clip.vertex(rest.uv, frame).position, 2e-5, clip.name);
        }
    }
}
