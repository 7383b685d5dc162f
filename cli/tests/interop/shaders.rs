//! The other tools' vertex shaders, written from their formulas. They share no code with the writers or readers.
//!
//! Each gives the posed corners on one frame, taken back to glTF's axes and metres.

use std::path::Path;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};
use serde_json::Value;

use crate::engine::{Corner, Texture, fbx_corners, glb_corners};
use crate::model::Vertex;

/// Each with its first UV. A tangent of zero means that there is none.
pub type Pose = Vec<(Vec2, Vertex)>;

/// A material's frame count, and its pose on each frame.
pub struct Player {
    pub frames: usize,
    pub pose: Box<dyn Fn(usize) -> Pose>,
}

fn json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// With Z up and left-handed.
fn normal_from_alpha(alpha: f32) -> Vec3 {
    let high = (alpha * 32.0).floor();
    let g = Vec2::new(high, alpha * 1024.0 - high * 32.0) / 31.5 * 4.0 - 2.0;
    let k = g.dot(g);
    (g * (1.0 - k / 4.0).sqrt()).extend(1.0 - k / 2.0).clamp(Vec3::NEG_ONE, Vec3::ONE).normalize()
}

fn stored_position(first: &Texture, second: Option<&Texture>, uv: Vec2) -> Vec3 {
    first.sample(uv).xyz() + second.map_or(Vec3::ZERO, |second| 0.01 * second.sample(uv).xyz())
}

/// How an engine sees a Labs VAT 3 export.
struct Preset {
    /// From source axes to the engine's, and back.
    swap: fn(Vec3) -> Vec3,
    units: f32,
    up: Vec3,
    right: Vec3,
}

/// The material function takes everything from the mesh's bounding box and the texture's height.
pub fn labs3_unreal(folder: &Path) -> Player {
    let corners = fbx_corners(&folder.join("geo/sheet_mesh.fbx"));
    let positions = || corners.iter().map(|corner| corner.position.xzy());
    let (min, max) = (positions().fold(Vec3::MAX, Vec3::min), positions().fold(Vec3::MIN, Vec3::max));
    let (upper, lower) = ((max.xzy() / 10.0).fract_gl(), (min.xzy() / 10.0).ceil() - min.xzy() / 10.0);
    let active = Vec2::new(1.0 - lower.z, 1.0 - lower.x);
    let height = Texture::find(folder, "tex/sheet_pos").unwrap().height as f32;
    let frames = (height * active.y / (100.0 * lower.y).round()).round() as usize;
    let range = (upper.z < 0.5).then_some((min, max));
    labs3(
        folder,
        corners,
        Preset { swap: |v| v.xzy(), units: 100.0, up: Vec3::Z, right: Vec3::X },
        range,
        frames,
        active,
    )
}

/// The graph takes everything from the material.
pub fn labs3_unity(folder: &Path) -> Player {
    let material = std::fs::read_to_string(folder.join("unity/sheet_mat.mat")).unwrap();
    let float = |name: &str| -> f32 {
        let prefix = format!("- {name}: ");
        material.lines().find_map(|line| line.trim().strip_prefix(&prefix)).unwrap().parse().unwrap()
    };
    let [min, max] =
        ["Min", "Max"].map(|end| Vec3::from(["X", "Y", "Z"].map(|axis| float(&format!("_bound{end}{axis}")))));
    for (keyword, stem, when_present) in [("_B_LOAD_POS_TWO_TEX", "pos2", true), ("_B_UNLOAD_ROT_TEX", "rot", false)] {
        assert_eq!(
            float(keyword) == 1.0,
            Texture::find(folder, &format!("tex/sheet_{stem}")).is_some() == when_present
        );
    }
    let active = Vec2::new(1.0 - ((10.0 * min.z).ceil() - 10.0 * min.z), 1.0 - (-10.0 * max.x).fract().abs());
    let range = ((10.0 * max.z).fract() < 0.5).then_some((min, max));
    let preset = Preset { swap: |v| v * Vec3::new(-1.0, 1.0, 1.0), units: 1.0, up: Vec3::Y, right: Vec3::NEG_X };
    labs3(folder, fbx_corners(&folder.join("geo/sheet_mesh.fbx")), preset, range, float("_frameCount") as usize, active)
}

fn labs3(
    folder: &Path,
    mut corners: Vec<Corner>,
    preset: Preset,
    range: Option<(Vec3, Vec3)>,
    frames: usize,
    active: Vec2,
) -> Player {
    let Preset { swap, units, up, right } = preset;
    let [position, fine, rotation] =
        ["pos", "pos2", "rot"].map(|stem| Texture::find(folder, &format!("tex/sheet_{stem}")));
    let (position, count) = (position.unwrap(), corners.len());
    corners.retain(|corner| 1.0 - corner.index.y > 0.1);
    assert_eq!(count - corners.len(), 6, "only the two helper triangles are hidden");
    let vertex = move |corner: &Corner, frame: usize| {
        let uv = (corner.index + Vec2::Y * frame as f32 / frames as f32) * active;
        let stored = stored_position(&position, fine.as_ref(), uv);
        let offset = range.map_or(stored, |(min, max)| min + stored * (max - min));
        let (normal, tangent) = match &rotation {
            Some(rotation) => {
                let q = if range.is_some() { 2.0 * rotation.sample(uv) - 1.0 } else { rotation.sample(uv) };
                let q = Quat::from_vec4(q.normalize());
                (swap(q * up), swap(q * right))
            }
            None => (normal_from_alpha(position.sample(uv).w).xzy(), Vec3::ZERO),
        };
        Vertex { position: swap(swap(corner.position) + offset) / units, normal, tangent }
    };
    player(corners, frames, vertex)
}

/// In Unreal, in centimetres.
pub fn labs_legacy(folder: &Path) -> Player {
    let data = json(&folder.join("materials/sheet_data.json"));
    let [frames, min, max, x, y, packed] = ["numOfFrames", "posMin", "posMax", "paddedX", "paddedY", "packNorm"]
        .map(|key| data[0][key].as_f64().unwrap() as f32);
    let [position, fine, normals] =
        ["pos", "pos2", "norm"].map(|stem| Texture::find(folder, &format!("textures/sheet_{stem}")));
    let (position, fine) = (position.unwrap(), fine.filter(|_| data[0]["doubleTex"] == 1));
    player(fbx_corners(&folder.join("meshes/sheet_mesh.fbx")), frames as usize, move |corner, frame| {
        let uv = (corner.index + Vec2::Y * frame as f32 / frames) * Vec2::new(x, y);
        let offset = min + stored_position(&position, fine.as_ref(), uv) * (max - min);
        let normal = match packed {
            1.0 => normal_from_alpha(position.sample(uv).w),
            _ => 2.0 * normals.as_ref().unwrap().sample(uv).xyz() - 1.0,
        };
        Vertex { position: (corner.position.xzy() + offset).xzy() / 100.0, normal: normal.xzy(), tangent: Vec3::ZERO }
    })
}

/// Blender's FBX keeps its own axes in the vertices, and its glTF has them turned.
pub fn openvat(folder: &Path) -> Player {
    let (folder, y_up) = (folder.join("sheet_vat"), |v: Vec3| Vec3::new(v.x, v.z, -v.y));
    let remap = &json(&folder.join("sheet-remap_info.json"))["os-remap"];
    let [min, max] =
        ["Min", "Max"].map(|end| Vec3::from([0, 1, 2].map(|axis| remap[end][axis].as_f64().unwrap() as f32)));
    let (texture, is_fbx) = (Texture::find(&folder, "sheet_vat").unwrap(), folder.join("sheet.fbx").exists());
    let corners = if is_fbx { fbx_corners(&folder.join("sheet.fbx")) } else { glb_corners(&folder.join("sheet.glb")) };
    player(corners, remap["Frames"].as_u64().unwrap() as usize, move |corner, frame| {
        let uv = corner.index + Vec2::Y * frame as f32 / texture.height as f32;
        let rest = if is_fbx { y_up(corner.position) } else { corner.position };
        Vertex {
            position: rest + y_up(min + texture.sample(uv).xyz() * (max - min)),
            normal: y_up(2.0 * texture.sample(uv + 0.5 * Vec2::Y).xyz() - 1.0),
            tangent: Vec3::ZERO,
        }
    })
}

fn player(corners: Vec<Corner>, frames: usize, vertex: impl Fn(&Corner, usize) -> Vertex + 'static) -> Player {
    let pose = move |frame| corners.iter().map(|corner| (corner.uv, vertex(corner, frame))).collect();
    Player { frames, pose: Box::new(pose) }
}
