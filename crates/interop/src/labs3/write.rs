use glam::{Mat3, Quat, Vec3, Vec4};
use serde_json::{Value, json};
use vatforge_core::{Result, Rule};
use vatforge_package::MeshFormat;
use vatforge_package::StaticMesh;
use vatforge_package::texture::Format;

use super::bounds::{Codes, HELPER_UV, helper_triangles};
use crate::axes::{Axes, Bounds};
use crate::read::labs::INDEX_SET;
use crate::write::labs::{Encoding, Grid, clip_file};
use crate::write::{Frame, Frames, Output};
use vatforge_package::fbx;

/// The GUID of the Soft shader graph in the Labs package for Unity.
const UNITY_SHADER: &str = "987a09a96b5f17d46a88a7c429d130d2";

pub(crate) fn write(played: &mut Frames, axes: Axes, output: &mut Output) -> Result<()> {
    let options = output.options;
    let (name, units, is_hdr) = (&options.name, axes.preset_units(), options.format.is_float());
    // The Unity graph hides the last tenth of V, which a single frame would reach.
    let grid = Grid::fit(played.point_count(), played.frame_count().max(2), options)?;
    let is_split = options.format == Format::Png8x2;
    let codes =
        Codes { is_hdr, is_split: Some(is_split), active: grid.active_share(), rows: grid.rows, max_scale: 1.0 };
    let bounds = codes.write(content(played)?);
    let stored_bounds = bounds.map(|corner| axes.store(corner) * units);

    let range = if is_hdr { Bounds::UNIT } else { stored_bounds };
    grid.positions_and_colors(played, output, &format!("tex/{name}"), Encoding { axes, units, range })?;
    let has_rotation = played.has_normals() && !options.packed_normals;
    if has_rotation {
        grid.texture(played, output, &format!("tex/{name}_rot"), Vec3::ZERO, |frame, point| {
            let stored = Vec4::from(axes.store_rotation(tangent_frame(frame, point)));
            if is_hdr { stored } else { 0.5 * stored + 0.5 }
        })?;
        note_mirrored_tangents(played.mirrored_tangents(), output);
    }

    let mut mesh = grid.mesh(played, output);
    add_helpers(&mut mesh, bounds);
    let style = if axes == Axes::Unreal { fbx::Style::Centimetres } else { fbx::Style::Metres };
    output.mesh(&format!("geo/{name}_mesh"), &mesh, MeshFormat::Fbx, style)?;
    clip_file(played, output, &format!("data/{name}"))?;
    let settings = Settings { axes, bounds: stored_bounds, fps: played.fps(), frames: grid.frames, is_split };
    if axes == Axes::Unity {
        let material = settings.unity_material(name, has_rotation, played.has_colors());
        output.staging.write(&format!("unity/{name}_mat.mat"), material.as_bytes())?;
    }
    output.metadata(&settings.to_json())
}

/// Engines cull by the box, and non-HDR offsets are normalized by it, so it must hold both. The margin keeps every
/// texel off 0 and 1, where it could not be told from a clipped one.
fn content(played: &mut Frames) -> vatforge_core::Result<Bounds> {
    let reach = played.reach()?;
    let both = reach.positions.with(reach.offsets.min).with(reach.offsets.max);
    Ok(both.grown((both.extent().max_element() + 1.0) / 255.0))
}

fn tangent_frame(frame: &Frame, point: usize) -> Quat {
    let normal = frame.normals[point].normalize_or(Vec3::Y);
    let tangent = frame.tangents.get(point).and_then(|tangent| tangent.reject_from_normalized(normal).try_normalize());
    let tangent = tangent.unwrap_or_else(|| normal.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(tangent, normal, tangent.cross(normal))).normalize()
}

fn note_mirrored_tangents(count: usize, output: &mut Output) {
    if count > 0 {
        let message =
            format!("Labs stores no tangent handedness, so a normal map is flipped on {count} mirrored vertices");
        output.note(
            Rule::LayoutLimit,
            count,
            message,
            "unmirror those UV islands, or flip green there in the material",
        );
    }
}

fn add_helpers(mesh: &mut StaticMesh, bounds: Bounds) {
    let primitive = &mut mesh.primitives[0];
    let vertices = &mut primitive.vertices;
    for triangle in helper_triangles(bounds) {
        let first = vertices.positions.len() as u32;
        primitive.triangles.push([first, first + 1, first + 2]);
        vertices.positions.extend(triangle.map(<[f32; 3]>::from));
    }
    let count = vertices.positions.len();
    let length_of = |is_empty: bool| if is_empty { 0 } else { count };
    vertices.normals.resize(length_of(vertices.normals.is_empty()), [1.0, 0.0, 0.0]);
    vertices.tangents.resize(length_of(vertices.tangents.is_empty()), [0.0, 1.0, 0.0, 1.0]);
    vertices.uv_sets[INDEX_SET].resize(count, HELPER_UV);
    vertices.uv_sets.iter_mut().for_each(|set| set.resize(count, [0.0; 2]));
    vertices.color_sets.iter_mut().for_each(|set| set.resize(count, [1.0; 4]));
}

/// What a material needs to know.
struct Settings {
    axes: Axes,
    /// In the engine's axes and units.
    bounds: Bounds,
    fps: f64,
    frames: usize,
    is_split: bool,
}

impl Settings {
    fn faces(&self) -> impl Iterator<Item = (&'static str, char, f32)> {
        let ends = [("Max", self.bounds.max), ("Min", self.bounds.min)];
        ends.into_iter()
            .flat_map(|(end, corner)| "XYZ".chars().zip(corner.to_array()).map(move |(axis, at)| (end, axis, at)))
    }

    fn to_json(&self) -> Value {
        let mut fields = json!({"Name": "VAT", "Axis System": self.axes.title()});
        self.faces().for_each(|(end, axis, at)| fields[format!("Bound {end} {axis}")] = at.into());
        fields["Houdini FPS"] = self.fps.into();
        fields["Two Position Textures"] = u8::from(self.is_split).into();
        json!([fields])
    }

    fn unity_material(&self, name: &str, has_rotation: bool, has_colors: bool) -> String {
        let switches = [
            ("_B_LOAD_COL_TEX", has_colors),
            ("_B_LOAD_POS_TWO_TEX", self.is_split),
            ("_B_UNLOAD_ROT_TEX", !has_rotation),
        ];
        let keywords: Vec<_> = switches.iter().filter(|(_, is_on)| *is_on).map(|(keyword, _)| *keyword).collect();
        let mut floats: Vec<_> =
            switches.iter().map(|(keyword, is_on)| format!("{keyword}: {}", u8::from(*is_on))).collect();
        floats.extend(["_B_autoPlayback: 1", "_B_interpolate: 1", "_playbackSpeed: 1"].map(String::from));
        floats.extend(self.faces().map(|(end, axis, at)| format!("_bound{end}{axis}: {at}")));
        floats.extend([format!("_frameCount: {}", self.frames), format!("_houdiniFPS: {}", self.fps)]);
        // A JSON string is also a YAML string, whatever the name holds.
        let title = Value::from(format!("{name}_mat"));
        [
            "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!21 &2100000\nMaterial:\n  serializedVersion: 8",
            &format!("  m_Name: {title}"),
            &format!("  m_Shader: {{fileID: -6465566751694194690, guid: {UNITY_SHADER}, type: 3}}"),
            &format!("  m_ValidKeywords: [{}]", keywords.join(", ")),
            "  m_SavedProperties:\n    serializedVersion: 3\n    m_TexEnvs: []\n    m_Floats:",
            &format!("    - {}", floats.join("\n    - ")),
            "    m_Colors: []\n",
        ]
        .join("\n")
    }
}
