//! The Labs Fluid and Sprite layouts: what is written plays on the Labs formulas, and reads back.

use std::path::Path;

use glam::{Quat, Vec2, Vec3, Vec4, Vec4Swizzles};
use serde_json::{Value, json};

use crate::engine::{Corner, Texture, fbx_corners};
use crate::rigid::preset;
use crate::workshop::{Workshop, assert_aligned, assert_near, faults};

/// Each with its flags, and how far off a position may be.
const WAYS: [(bool, &str, f32); 3] = [
    (true, "--power-of-two --columns 5", 3e-3),
    (false, "--position-format exr32", 1e-5),
    (true, "--position-format png8x2", 0.01),
];

/// An export as an engine has it. All its settings come from the mesh's box.
struct Export {
    corners: Vec<Corner>,
    swap: fn(Vec3) -> Vec3,
    units: f32,
    /// In source axes and the engine's units.
    ends: [Vec3; 2],
    textures: [Option<Texture>; 5],
}

impl Export {
    fn open(folder: &Path, is_unreal: bool) -> Self {
        let (corners, (swap, units)) = (fbx_corners(&folder.join("geo/sim_mesh.fbx")), preset(is_unreal));
        let ends = [Vec3::min, Vec3::max].map(|end| corners.iter().map(|it| it.position).reduce(end).unwrap());
        let textures =
            ["pos", "pos2", "rot", "col", "lookup"].map(|stem| Texture::find(folder, &format!("tex/sim_{stem}")));
        Self { corners, swap, units, ends, textures }
    }

    /// The codes of the lowest faces, and of the highest.
    fn codes(&self) -> [Vec3; 2] {
        [-self.ends[0], self.ends[1]].map(|end| (end * 10.0 / self.units + 1e-5).fract_gl())
    }

    fn on_frame(&self, index: Vec2, frame: usize, frames: usize) -> Vec2 {
        let [lower, _] = self.codes();
        (index + Vec2::Y * frame as f32 / frames as f32) * Vec2::new(1.0 - lower.z, 1.0 - lower.x)
    }

    fn sample(&self, texture: usize, uv: Vec2) -> Vec4 {
        self.textures[texture].as_ref().map_or(Vec4::ZERO, |texture| texture.sample(uv))
    }

    fn is_hdr(&self) -> bool {
        self.codes()[1].z >= 0.5
    }

    fn position(&self, uv: Vec2) -> Vec3 {
        let (stored, [a, b]) = (self.sample(0, uv).xyz() + 0.01 * self.sample(1, uv).xyz(), self.ends.map(self.swap));
        (self.swap)(if self.is_hdr() { stored } else { a.min(b) + stored * (a - b).abs() }) / self.units
    }
}

fn write(workshop: &Workshop, source: &str, (is_unreal, flags, _): (bool, &str, f32)) -> (Export, f32) {
    let layout = if is_unreal { "labs3-unreal" } else { "labs3-unity" };
    std::fs::remove_dir_all(workshop.path("out")).ok();
    let written = workshop.report(&format!("{source} -o out --name sim --layout {layout} {flags}"));
    (Export::open(&workshop.path("out"), is_unreal), written["metrics"]["maxError"].as_f64().unwrap() as f32)
}

/// How many triangles each frame has. Each corner has a position and a UV.
const SPLASH: [usize; 4] = [2, 5, 1, 3];

fn splash(frame: usize) -> Vec<(Vec3, Vec2)> {
    let corner = |corner: usize| {
        let (triangle, uv) =
            ((corner / 3) as f32, [Vec2::ZERO, Vec2::X, Vec2::Y][corner % 3] / 2.0 + 0.1 * frame as f32);
        (Quat::from_rotation_x(triangle) * uv.extend(0.3) + Vec3::new(0.7 * triangle, 1.0, -0.2 * frame as f32), uv)
    };
    (0..3 * SPLASH[frame]).map(corner).collect()
}

#[test]
fn a_fluid_plays_through_its_lookup_and_reads_back() {
    let workshop = Workshop::new();
    for (frame, triangles) in SPLASH.into_iter().enumerate() {
        let points =
            splash(frame).into_iter().map(|(at, uv)| format!("v {} {} {}\nvt {} {}\n", at.x, at.y, at.z, uv.x, uv.y));
        let faces = (0..triangles).map(|at| format!("f {0}/{0} {1}/{1} {2}/{2}\n", 3 * at + 1, 3 * at + 2, 3 * at + 3));
        std::fs::write(workshop.path(&format!("splash_{frame}.obj")), points.chain(faces).collect::<String>()).unwrap();
    }
    let assert_plays = |export: &Export, metres: f32, context: &str| {
        assert!((export.codes()[1].x - 0.3).abs() < 0.01 && export.corners.len() == 15 + 6, "{context}");
        for (frame, triangles) in SPLASH.into_iter().enumerate() {
            let address = |corner: &Corner| {
                let texel = export.sample(4, export.on_frame(corner.uv, frame, SPLASH.len()));
                texel.xz() + texel.yw() / 255.0
            };
            let uvs: Vec<Vec2> = export.corners.iter().filter(|corner| corner.uv.y < 0.9).map(address).collect();
            let (wanted, used) = (splash(frame), 3 * triangles);
            assert!(uvs[used..].iter().all(|&uv| uv == Vec2::ZERO), "{context}");
            for (corner, (&uv, (position, surface_uv))) in uvs.iter().zip(wanted).enumerate() {
                assert_near(export.position(uv), position, metres, context);
                let found = Vec2::new(export.sample(0, uv).w, 1.0 - export.sample(3, uv).w);
                assert!(found.distance(surface_uv) < 0.005, "{context}: {found} is not {surface_uv}");
                let turn = if export.is_hdr() { export.sample(2, uv) } else { 2.0 * export.sample(2, uv) - 1.0 };
                let normal = (export.swap)(Quat::from_vec4(turn.normalize()) * (export.swap)(Vec3::Y));
                assert_aligned(normal, Quat::from_rotation_x((corner / 3) as f32) * Vec3::Z, 1.5, context);
            }
        }
    };
    for way in WAYS {
        let (export, reported) = write(&workshop, "bake splash_0.obj", way);
        assert!(reported < way.2);
        assert_plays(&export, reported + 5e-6, way.1);
        assert_checks(&workshop, "Fluid", "splash_0.obj", way.2);
    }
    workshop.report("convert out -o back --position-format exr32 --check");
    assert_plays(&write(&workshop, "convert back/sim.vat.json", WAYS[1]).0, 1e-3, "from a package");
    std::fs::copy(workshop.path("splash_0.obj"), workshop.path("splash_2.obj")).unwrap();
    assert!(faults(&workshop.report("check out --source splash_0.obj")).contains(&"error position-error".into()));
}

fn assert_checks(workshop: &Workshop, mode: &str, source: &str, metres: f32) {
    let checked = workshop.report(&format!("check out --source {source} --limit position-error={metres}m"));
    assert!(checked["export"].as_str().unwrap().contains(mode), "{checked}");
    assert!(faults(&checked).iter().all(|fault| fault == "warning uv-half-precision"), "{checked}");
}

const FRAMES: usize = 8;

/// A particle lives for three frames from the one of its own number. Each has its id, centre and radius.
fn sparks(frame: usize) -> Vec<(usize, Vec3, f32)> {
    let spark = |id: usize| (id, Vec3::new(id as f32, 0.3 * (frame - id) as f32, -1.0), 0.2 + 0.1 * id as f32);
    (frame.saturating_sub(2)..=frame).rev().map(spark).collect()
}

fn sparks_file(frame: usize) -> String {
    let column = |name: &str, value: fn(&(usize, Vec3, f32)) -> Vec<f32>| {
        let tuples: Vec<Vec<f32>> = sparks(frame).iter().map(value).collect();
        json!([["type", "numeric", "name", name], ["size", tuples[0].len(), "values", ["tuples", tuples]]])
    };
    let columns = [
        column("P", |spark| spark.1.to_array().into()),
        column("id", |spark| vec![spark.0 as f32]),
        column("pscale", |spark| vec![spark.2]),
        column("Cd", |spark| vec![spark.0 as f32 / 10.0, 0.0, 1.0]),
    ];
    let counts = [("pointcount", sparks(frame).len()), ("vertexcount", 0), ("primitivecount", 0)];
    let counts = counts.into_iter().flat_map(|(key, count)| [json!(key), json!(count)]);
    counts.chain([json!("attributes"), json!(["pointattributes", columns])]).collect::<Value>().to_string()
}

#[test]
fn particles_keep_their_slots_grow_in_place_and_read_back() {
    let workshop = Workshop::new();
    (0..FRAMES)
        .for_each(|frame| std::fs::write(workshop.path(&format!("sparks.{frame}.geo")), sparks_file(frame)).unwrap());
    let assert_plays = |export: &Export, metres: f32, context: &str| {
        let cards: Vec<Vec2> =
            export.corners.iter().step_by(6).map(|it| it.index).filter(|index| index.y < 0.9).collect();
        assert!(cards.len() < FRAMES, "{context}: slots are reused");
        let card = |index: Vec2, frame: usize| {
            let uv = export.on_frame(index, frame, FRAMES);
            (export.position(uv), export.sample(0, uv).w / (1.0 - export.codes()[1].y), export.sample(3, uv).x)
        };
        for frame in 0..FRAMES {
            let mut drawn: Vec<_> = cards.iter().map(|&index| card(index, frame)).filter(|card| card.1 > 0.0).collect();
            drawn.sort_by(|a, b| b.0.x.total_cmp(&a.0.x));
            assert_eq!(drawn.len(), sparks(frame).len(), "{context}");
            for ((centre, side, red), (id, wanted, radius)) in drawn.into_iter().zip(sparks(frame)) {
                assert_near(centre, wanted, metres, context);
                assert!(
                    (side - 2.0 * radius).abs() < 2.0 * metres + 5e-4 && (red - id as f32 / 10.0).abs() < 0.005,
                    "{context}"
                );
            }
            // Each particle has an X of its own, so a card that shows between two frames must keep it.
            for [from, to] in
                cards.iter().map(|&index| [frame, (frame + 1).min(FRAMES - 1)].map(|frame| card(index, frame)))
            {
                assert!(from.1 + to.1 == 0.0 || (from.0.x - to.0.x).abs() < 0.01, "{context}: a streak");
            }
        }
    };
    for way in WAYS {
        let (export, reported) = write(&workshop, "bake sparks.0.geo", way);
        assert_plays(&export, reported + 5e-6, way.1);
        assert_checks(&workshop, "Sprite", "sparks.0.geo", way.2.max(2e-4));
    }
    workshop.report("convert out -o back --position-format exr32 --check");
    assert_plays(&write(&workshop, "convert back/sim.vat.json", WAYS[1]).0, 0.01, "from a package");
    workshop.exits(0, "preview out -o page.html");
    assert!(workshop.exits(2, "bake sparks.0.geo -o old --layout openvat").contains("no sprite mode"));
}
