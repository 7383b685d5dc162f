use glam::{Mat3, Quat, Vec3, Vec4};
use serde_json::json;
use vatforge_package::Primitive;
use vatforge_package::texture::Format;

use crate::fixture::*;

#[derive(Debug, Clone, Copy)]
pub struct Preset {
    pub title: &'static str,
    pub units: f32,
    pub vector: fn(Vec3) -> Vec3,
    pub rotation: fn(Vec4) -> Vec4,
}

pub const PRESETS: [Preset; 4] = [
    Preset { title: "Right-Handed Y-Up", units: 1.0, vector: |v| v, rotation: |q| q },
    Preset {
        title: "Left-Handed Y-Up",
        units: 1.0,
        vector: |v| Vec3::new(-v.x, v.y, v.z),
        rotation: |q| Vec4::new(q.x, -q.y, -q.z, q.w),
    },
    Preset {
        title: "Left-Handed Z-Up",
        units: 100.0,
        vector: |v| Vec3::new(v.x, v.z, v.y),
        rotation: |q| Vec4::new(-q.x, -q.z, -q.y, q.w),
    },
    Preset {
        title: "Right-Handed Z-Up",
        units: 1.0,
        vector: |v| Vec3::new(v.x, -v.z, v.y),
        rotation: |q| Vec4::new(q.x, q.z, -q.y, q.w),
    },
];

pub fn add_helpers(mesh: &mut Primitive, min: Vec3, max: Vec3) {
    let (first, vertices) = (mesh.vertices.positions.len() as u32, &mut mesh.vertices);
    let (y, z) = (0.01 * Vec3::Y, 0.01 * Vec3::Z);
    vertices.positions.extend([max, max - y, max - z, min, min + y, min + z].map(<[f32; 3]>::from));
    vertices.normals.extend([[1.0, 0.0, 0.0]; 6]);
    vertices.uv_sets.iter_mut().for_each(|set| set.extend([[0.0, 1.0]; 6]));
    mesh.triangles.extend([[first, first + 1, first + 2], [first + 3, first + 4, first + 5]]);
}

#[derive(Debug, Clone, Copy)]
struct Soft {
    preset: Preset,
    mesh: &'static str,
    format: Format,
    padded: bool,
    packed: bool,
    json: bool,
    floor: f32,
}

const PLAIN: Soft = Soft {
    preset: PRESETS[0],
    mesh: "glb",
    format: Format::Exr32,
    padded: false,
    packed: false,
    json: true,
    floor: -1.0,
};

impl Soft {
    fn export(self) -> Folder {
        let Self { preset, format, .. } = self;
        let (folder, is_hdr, is_split) = (Folder::new(), format.is_float(), format == Format::Png8x2);
        let size = if self.padded { [16, 32] } else { LABS_SIZE };
        let lower_codes = Vec3::new(1.0 - 28.0 / size[1] as f32, 0.04, 1.0 - 10.0 / size[0] as f32);
        let format_code = if is_hdr { 0.5 } else { 0.0 } + if is_split { 0.25 } else { 0.0 };
        let (min, max) =
            (Vec3::new(-1.0, self.floor, -1.0) - 0.1 * lower_codes, Vec3::new(0.9, 1.1, 0.7 + 0.1 * format_code));
        let mut mesh = labs_sheet();
        add_helpers(&mut mesh, min, max);
        folder.mesh(&format!("a_mesh_24FPS.{}", self.mesh), mesh, preset.units);

        let [a, b] = [min, max].map(|corner| (preset.vector)(corner) * preset.units);
        let (low, high) = (a.min(b), a.max(b));
        let stored = |point, frame| (preset.vector)(offset(point, frame)) * preset.units;
        let value =
            |point, frame| if is_hdr { stored(point, frame) } else { (stored(point, frame) - low) / (high - low) };
        let alpha =
            |point, frame| if self.packed { packed_by_labs((PRESETS[2].vector)(normal(point, frame))) } else { 1.0 };
        let format = if is_split { Format::Png8 } else { format };
        if is_split {
            folder
                .labs_image("a_pos", format, size, |p, f| ((100.0 * value(p, f)).floor() / 100.0).extend(alpha(p, f)));
            folder.labs_image("a_pos2", format, size, |p, f| (100.0 * value(p, f)).fract_gl().extend(1.0));
        } else {
            folder.labs_image("a_pos", format, size, |p, f| value(p, f).extend(alpha(p, f)));
        }
        if !self.packed {
            folder.labs_image("a_rot", format, size, |point, frame| {
                let (t, n) = (tangent(point, frame), normal(point, frame));
                let q = (preset.rotation)(Quat::from_mat3(&Mat3::from_cols(t, n, t.cross(n))).into());
                if is_hdr { q } else { (q + 1.0) / 2.0 }
            });
        }
        if self.json {
            folder.json("a_data.json", json!([{
                "Name": "VAT", "Axis System": preset.title, "Houdini FPS": 30.0, "Two Position Textures": u8::from(is_split),
                "Bound Max X": high.x, "Bound Max Y": high.y, "Bound Max Z": high.z,
                "Bound Min X": low.x, "Bound Min Y": low.y, "Bound Min Z": low.z,
            }]));
        }
        folder
    }
}

#[test]
fn every_soft_variant_plays_with_or_without_its_json() {
    for preset in PRESETS {
        for (format, metres) in [(Format::Exr32, 1e-5), (Format::Png8, 8e-3), (Format::Png8x2, 8e-3)] {
            for bits in 0..16 {
                let [fbx, padded, packed, json] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
                let soft =
                    Soft { preset, format, mesh: if fbx { "fbx" } else { "glb" }, padded, packed, json, ..PLAIN };
                println!("{soft:?}");
                let import = soft.export().read();
                assert_plays(&import, metres, if packed { 20.0 } else { 1.0 });
                assert_eq!((faults(&import), fps(&import)), (vec![], if json { 30.0 } else { 24.0 }));
            }
        }
    }
}

#[test]
fn offsets_below_the_box_are_reported_as_clipped() {
    let import = Soft { format: Format::Png8, floor: -0.1, ..PLAIN }.export().read();
    let note = import.scene.notes.iter().find(|note| note.rule == "clipped-range").unwrap();
    // Texels within half a step of the floor count too.
    let lost = (0..POINTS * FRAMES).filter(|k| offset(k % POINTS, k / POINTS).y < -0.104 + 1.204 / 510.0).count();
    assert_eq!(note.count, lost);
    assert!(note.message.contains("of Y (held to -0.104 to 1.100 m)"), "{}", note.message);
}

#[test]
fn wrong_axes_are_reported_with_the_right_ones() {
    let import = PLAIN.export().read_with(serde_json::json!({"export-axes": "unity"})).unwrap();
    let note = &import.scene.notes[0];
    assert!(note.rule == "stretched-edges" && note.fix.ends_with("--export-axes houdini"), "{note:?}");
}

#[test]
fn a_texture_of_another_mesh_stretches_the_edges() {
    let folder = PLAIN.export();
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |point, frame| offset(point * 11 % POINTS, frame).extend(1.0));
    assert!(faults(&folder.read()).contains(&"stretched-edges"));
}

#[test]
fn a_plain_slide_leaves_the_axes_open() {
    let folder = Soft { json: false, packed: true, ..PLAIN }.export();
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |_, frame| {
        Vec4::new(0.02, 0.01, 0.0, 0.0) * frame as f32 + Vec4::W
    });
    let note = &folder.read().scene.notes[0];
    assert_eq!(
        (note.rule.id(), note.fix.as_str()),
        ("export-assumed", "give --export-axes unreal|unity|houdini|blender")
    );
}

#[test]
fn a_custom_attribute_in_alpha_is_not_taken_for_normals() {
    let folder = Soft { packed: true, ..PLAIN }.export();
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |point, frame| offset(point, frame).extend(0.05));
    let import = folder.read();
    assert_eq!(faults(&import), ["export-dropped"]);
    assert!(!import.scene.parts[0].geometry.cache.as_ref().unwrap().cache.has_normals());
}

#[test]
fn damaged_and_resized_textures_are_findings() {
    let folder = PLAIN.export();
    folder.labs_image("a_pos", Format::Exr32, LABS_SIZE, |p, f| {
        if (p, f) == (3, 0) { Vec3::NAN.extend(1.0) } else { offset(p, f).extend(1.0) }
    });
    folder.image("a_rot", Format::Exr32, [16, 32], |_, _| Vec4::W);
    assert_eq!(faults(&folder.read()), ["texture", "texture"]);
}

#[test]
fn colours_are_kept_unless_they_are_white() {
    let folder = PLAIN.export();
    folder.labs_image("a_col", Format::Exr32, LABS_SIZE, |_, _| Vec4::ONE);
    assert!(folder.read().scene.parts[0].geometry.colors.is_none());
    folder
        .labs_image("a_col", Format::Exr32, LABS_SIZE, |point, frame| Vec4::new(point as f32, frame as f32, 0.0, 0.5));
    let colors = folder.read().scene.parts[0].geometry.colors.clone().unwrap();
    let between_frames = colors.cache.sample(Some(0), 2.5 / 30.0).unwrap();
    assert_eq!(between_frames[colors.entries[23] as usize].to_array(), [23.0, 2.5, 0.0, 0.5]);
}

#[test]
fn the_fluid_and_sprite_of_version_2_are_refused_by_name() {
    for mode in ["Fluid", "Sprite"] {
        let export = PLAIN.export();
        export.write("a_data.json", format!(r#"[{{"Name": "{mode}"}}]"#));
        assert!(export.refusal().contains(&format!("VAT 1 or 2 {mode}")));
    }
}
