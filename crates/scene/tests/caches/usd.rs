use openusd::usda;
use openusd::usdc::CrateWriter;

use crate::*;

/// A left-handed triangle that rises by 2 while its parent turns a whole circle, after a frame of pre-roll.
pub const STAGE: &str = r#"#usda 1.0
(
    upAxis = "Z"
    metersPerUnit = 0.5
    timeCodesPerSecond = 4
    startTimeCode = 0
    endTimeCode = 4
)
def Xform "Spin" {
    double3 xformOp:translate = (10, 0, 0)
    float xformOp:rotateZ.timeSamples = { 0: 0, 4: 360 }
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateZ"]
    def Mesh "Cloth" (customData = { int take = 3 }) {
        uniform token orientation = "leftHanded"
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices.timeSamples = { 0: [0, 2, 1], 4: [0, 2, 1] }
        point3f[] points.timeSamples = {
            -1: [(9, 9, 9), (2, 0, 0), (0, 2, 0)],
            0: [(0, 0, 0), (2, 0, 0), (0, 2, 0)],
            4: [(0, 0, 2), (2, 0, 2), (0, 2, 2)],
        }
        texCoord2f[] primvars:st = [(0, 0), (1, 0.25)] (interpolation = "faceVarying")
        int[] primvars:st:indices = [0, 0, 1]
    }
    def Points "Dust" {}
}
"#;

pub fn binary(text: &str) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    CrateWriter::write(&usda::parse(text).unwrap(), &mut bytes).unwrap();
    bytes.into_inner()
}

/// Of the whole stage, or else of its first mesh.
fn refusal(folder: &Folder, name: &str) -> Error {
    folder.read(name, &[], CacheOptions::default()).map_or_else(|error| error, |scene| scene.faulty[0].error.clone())
}

#[test]
fn points_and_transforms_play_in_metres_with_y_up() {
    let folder = Folder::new();
    folder.write("text.usda", format!("\u{FEFF}{}", STAGE.replace('\n', "\r\n")));
    folder.write("binary.usd", binary(STAGE));
    for name in ["text.usda", "binary.usd"] {
        let scene = folder.scene(name, &[]);
        assert_eq!((scene.animations[0].start, scene.animations[0].end), (0.0, 1.0));
        assert_posed(&scene, 0, 0.25, &[[5.0, 0.25, 0.0], [5.0, 0.25, -1.0], [4.0, 0.25, 0.0]]);
        assert_eq!(scene.parts[0].geometry.vertices.uv_sets[0], [[0.0, 1.0], [1.0, 0.75], [0.0, 1.0]]);
        assert_noted(&scene, "not meshes were left out: \"Points Dust\"");
    }
}

#[test]
fn a_change_of_topology_names_the_prim_and_the_frame() {
    let folder = Folder::new();
    for (from, to) in [("4: [0, 2, 1]", "4: [0, 1, 2]"), ("(0, 2, 2)]", "(0, 2, 2), (1, 1, 1)]")] {
        folder.write("torn.usda", STAGE.replace(from, to));
        assert_says(&refusal(&folder, "torn.usda"), "\"/Spin/Cloth\": the topology changes at frame 4");
    }
}

#[test]
fn other_layers_are_followed_by_relative_paths_and_recorded() {
    let folder = Folder::new();
    let layer = folder.write("sim.usda", STAGE);
    let shot =
        |path: &str| folder.write("shot.usda", format!("#usda 1.0\ndef \"A\" (references = @{path}@</Spin>) {{}}"));
    shot("./sim.usda");
    let scene = folder.scene("shot.usda", &[]);
    assert_eq!((scene.parts.len(), scene.sources[0].side_files[0].path.as_str()), (1, "sim.usda"));
    assert_noted(&scene, "centimetres");
    shot("./gone.usda");
    assert_says(&refusal(&folder, "shot.usda"), "a layer is missing");
    shot(layer.to_str().unwrap());
    assert_says(&refusal(&folder, "shot.usda"), "relative path");
}

#[test]
fn damaged_and_unsupported_stages_name_their_fault() {
    let (folder, whole) = (Folder::new(), binary(STAGE));
    let mut huge = whole.clone();
    let nine = 9f32.to_le_bytes().repeat(3);
    let points = huge.windows(12).position(|window| window == nine).unwrap();
    huge[points - 3] = 0x7F;
    for (bytes, words) in [
        (whole[..whole.len() / 2].to_vec(), "truncated or damaged"),
        (huge, "truncated or damaged"),
        (STAGE.replace("(10, 0, 0)", "(10, 0, !)").into_bytes(), "line 10"),
        (STAGE.replace("= [3]", "= [4]").into_bytes(), "add up to 4"),
        (format!("#usda 1.0\n{}", "def \"A\" {".repeat(100_000)).into_bytes(), "nest more than"),
        (STAGE.replace("[\"xformOp", "[\"xfor}Op").into_bytes(), "not the name of an attribute"),
    ] {
        folder.write("bad.usd", bytes);
        assert_says(&refusal(&folder, "bad.usd"), words);
    }
}

#[test]
fn a_cache_may_cover_only_the_meshes_that_are_shown() {
    let mesh = |name: &str, x: f32, visibility: &str| {
        let faces = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]";
        let points = format!("point3f[] points = [({x}, 0, 0), ({x}, 1, 0), ({x}, 0, 2)]");
        format!("def Mesh \"{name}\" {{\n{faces}\n{points}\ntoken visibility = \"{visibility}\"\n}}\n")
    };
    let meshes = [mesh("a", 1.0, "inherited"), mesh("b", 5.0, "invisible"), mesh("c", 2.0, "inherited")];
    let folder = Folder::new();
    folder.write("three.usda", format!("#usda 1.0\n(metersPerUnit = 1)\n{}", meshes.concat()));
    let points = |x: f32| [[x, 0.0, 0.0], [x, 1.0, 0.0], [x, 0.0, 2.0]];
    folder.write("two.mdd", mdd(&[0.0, 1.0], &[[1.0, 2.0], [3.0, 4.0]].map(|xs| xs.map(points).concat())));
    let scene = folder.scene("three.usda", &["two.mdd"]);
    assert_posed(&scene, 0, 1.0, &[3.0, 5.0, 4.0].map(points).concat());
    assert_eq!(scene.notes, []);
}
