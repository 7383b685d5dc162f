use crate::*;

const FACE: &str = "f 1 2 3 4\n";

#[test]
fn any_frame_names_a_sequence_that_is_ordered_and_timed_by_number() {
    let folder = Folder::new();
    for (name, height) in [("cloth_v2.9.obj", 0.0), ("cloth_v2.10.obj", 1.0), ("cloth_v2.14.obj", 9.0)] {
        folder.write(name, obj(&moved(&QUAD, [0.0, height, 0.0]), FACE));
    }
    folder.write("cloth_v1.11.obj", "not a frame of this");
    let scene = folder.read("cloth_v2.10.obj", &[], CacheOptions { fps: Some(2.0), ..Default::default() }).unwrap();
    let clip = &scene.animations[0];
    assert_eq!((clip.name.as_str(), clip.start, clip.end), ("cloth_v2", 4.5, 7.0));
    assert_posed(&scene, 0, 5.5, &moved(&QUAD, [0.0, 3.0, 0.0]));
    assert_noted(&scene, "first from 10 to 14");
    let others: Vec<_> = scene.sources[0].side_files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(others, ["cloth_v2.9.obj", "cloth_v2.14.obj"]);
}

#[test]
fn a_change_of_topology_names_the_frame() {
    for (third, words) in [
        (obj(&QUAD[..3], "f 1 2 3"), "it has 3 points, and frame 1 has 4"),
        (obj(&QUAD, "f 1 2 3\nf 1 3 4"), "it has 2 faces, and frame 1 has 1"),
        (obj(&QUAD, "f 1 2 4 3"), "face 1 joins other points"),
    ] {
        let folder = Folder::new();
        folder.write("f001.obj", obj(&QUAD, FACE));
        folder.write("f002.obj", obj(&QUAD, ""));
        folder.write("f003.obj", third);
        assert_says(&folder.error("f001.obj", &[]), &format!("f003.obj: the topology changes at frame 3: {words}"));
    }
}

#[test]
fn the_ways_that_tools_save_a_file_give_the_same_mesh() {
    let (folder, plain) = (Folder::new(), obj(&QUAD, FACE));
    let utf16: Vec<u8> = format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = |bytes: &[u8]| {
        folder.write("quad.obj", bytes);
        let geometry = &folder.scene("quad.obj", &[]).parts[0].geometry;
        (geometry.vertices.positions.clone(), geometry.triangles.clone())
    };
    for bytes in [
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace(' ', "\t ").replace('.', ",").into_bytes(),
        format!("\u{FEFF}{plain}").into_bytes(),
        [b"# caf\xE9 in C:\\\n", plain.as_bytes()].concat(),
        obj(&QUAD, "f -4 -3 \\\r\n -2 -1 # one quad").into_bytes(),
        utf16,
    ] {
        assert_eq!(read(&bytes), (QUAD.to_vec(), vec![[0, 1, 2], [0, 2, 3]]), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_concave_face_is_cut_inside_its_outline() {
    let folder = Folder::new();
    folder.write("dart.obj", obj(&[[0.0, 0.0, 0.0], [2.0, 1.0, 0.0], [4.0, 0.0, 0.0], [2.0, 3.0, 0.0]], FACE));
    let geometry = &folder.scene("dart.obj", &[]).parts[0].geometry;
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(geometry.vertices.positions[vertex as usize]));
        (b - a).cross(c - a).z / 2.0
    };
    assert_eq!(geometry.triangles.iter().map(area).collect::<Vec<_>>(), [2.0, 2.0]);
}

#[test]
fn faces_without_normals_are_smooth_unless_the_file_says_not() {
    let folder = Folder::new();
    for (smoothing, vertices) in [("", 4), ("s off\n", 6)] {
        folder.write("fold.obj", obj(&QUAD, &format!("{smoothing}f 1 2 3\nf 1 3 4")));
        assert_eq!(folder.scene("fold.obj", &[]).parts[0].geometry.vertices.normals.len(), vertices);
    }
}

#[test]
fn materials_uvs_and_mayas_unit_are_kept() {
    let folder = Folder::new();
    let faces = "mtllib my cloth.mtl\nvt 0.25 0.125\nusemtl red\nf 1/1 2/1 3/1\nusemtl woven\nf 1/1 3/1 4/1";
    folder.write("quad.obj", format!("# This file uses centimeters as units.\n{}", obj(&QUAD, faces)));
    folder.write("my cloth.mtl", "newmtl red\nKd 1 0 0\nnorm gone.png\nnewmtl woven\nmap_Kd -s 1 1 1 fine weave.png");
    folder.write("fine weave.png", b"\x89PNG");
    let scene = folder.scene("quad.obj", &[]);
    let surface =
        |part: usize| &scene.appearance.materials[scene.parts[part].material.unwrap()]["pbrMetallicRoughness"];
    assert_eq!(surface(0)["baseColorFactor"], serde_json::json!([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(surface(1)["baseColorTexture"]["index"], 0);
    assert_eq!(scene.parts[1].geometry.vertices.uv_sets[0][0], [0.25, 0.875]);
    assert_eq!(scene.root.transform_point3(DVec3::X), DVec3::new(0.01, 0.0, 0.0));
    assert_noted(&scene, "gone.png");
}

#[test]
fn a_fault_names_its_line_or_face() {
    let folder = Folder::new();
    for (text, words) in [
        (obj(&QUAD, "v 1 nan 2"), "line 5: \"nan\" is not a finite number"),
        (obj(&QUAD, "v 1 2"), "line 5: three numbers"),
        (obj(&QUAD, "f 0 1 2"), "line 5: \"0\" is not the index"),
        (obj(&QUAD, "f 1 2 3\nf 1 2 5"), "face 2: it names vertex 5, but the file has 4"),
        (obj(&QUAD, ""), "no faces"),
    ] {
        folder.write("bad.obj", text);
        assert_says(&folder.error("bad.obj", &[]), words);
    }
}

#[test]
fn what_an_obj_has_beside_faces_is_a_warning_or_is_refused() {
    let folder = Folder::new();
    folder.write("a_1.obj", obj(&QUAD, "vt 0 0\nfo 1/1 2/1 3/1\nsurf 0 1 0 1 1 2 3 4"));
    folder.write("a_2.obj", obj(&QUAD, "vt 0 1\nfo 1/1 2/1 3/1"));
    let notes = folder.scene("a_1.obj", &[]).into_data().notes;
    let warned = notes.iter().filter(|note| note.severity == vatforge_core::Severity::Warning);
    assert_eq!(warned.map(|note| note.rule.id()).collect::<Vec<_>>(), ["dropped-geometry", "dropped-channel"]);
    folder.write("calling.obj", obj(&QUAD, "f 1 2 3\ncall other.obj"));
    assert_says(&folder.error("calling.obj", &[]), "its call statement");
}
