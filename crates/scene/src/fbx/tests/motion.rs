use super::text::{Fbx, LINEAR, ROOT, STEP, number, vector};
use super::{assert_near, place, rules, slider};
use crate::Interpolation;
use vatforge_fbx::convert::affine;

fn z_up_centimetres(creator: &'static str, right_sign: i32) -> Fbx {
    let axes = [("UpAxis", 2), ("UpAxisSign", 1), ("FrontAxis", 1), ("FrontAxisSign", -1), ("CoordAxis", 0)];
    let mut fbx = Fbx::default();
    fbx.settings = axes.map(|(name, value)| number(name, value)).concat() + &number("CoordAxisSign", right_sign);
    fbx.creator = creator;
    fbx
}

#[test]
fn units_and_axes_become_metres_and_y_up() {
    for creator in ["Max", "Blender"] {
        for right in [1, -1] {
            let (fbx, _) = slider(z_up_centimetres(creator, right), &vector("GeometricTranslation", [0.0, 0.0, 300.0]));
            // The point is (2, 1, 300) cm in the file.
            assert_near(place(&fbx.read().unwrap(), 1.0, 2), [0.02 * f64::from(right), 3.0, -0.01]);
        }
    }
}

#[test]
fn nodes_end_up_unscaled_whichever_way_the_exporter_reached_centimetres() {
    for (creator, scale) in [("Maya", 1.0), ("Blender", 100.0)] {
        let scene = slider(z_up_centimetres(creator, 1), &vector("Lcl Scaling", [scale; 3])).0.read().unwrap();
        assert!((scene.pose(None, 0.0).world[scene.parts[0].node].matrix3.determinant() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_full_turn_between_two_keys_goes_round_its_pivot() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("wheel", ROOT, &vector("RotationPivot", [1.0, 0.0, 0.0]));
    fbx.triangle(node);
    let layer = fbx.take("spin", 0.0, 1.0);
    fbx.keys(layer, node, "Lcl Rotation", LINEAR, &[&[], &[], &[(0.0, 0.0), (1.0, 360.0)]]);
    let scene = fbx.read().unwrap();
    assert_near(place(&scene, 0.25, 0), [1.0, -1.0, 0.0]);
    assert_near(place(&scene, 0.5, 0), [2.0, 0.0, 0.0]);
}

#[test]
fn a_clip_is_its_keys_within_the_take_and_an_empty_take_is_skipped() {
    let mut fbx = Fbx::in_metres();
    let node = fbx.node("box", ROOT, "");
    fbx.triangle(node);
    fbx.take("Take 001", 0.0, 5.0);
    for (name, start, end) in [("wide", 0.0, 9.0), ("narrow", 2.0, 2.5), ("unset", 0.0, 0.0)] {
        let layer = fbx.take(name, start, end);
        fbx.keys(layer, node, "Lcl Translation", LINEAR, &[&[(1.0, 0.0), (3.0, 2.0)]]);
    }
    let scene = fbx.read().unwrap();
    let clips: Vec<_> = scene.animations.iter().map(|clip| (&*clip.name, clip.index, clip.start, clip.end)).collect();
    assert_eq!(clips, [("wide", 1, 1.0, 3.0), ("narrow", 2, 2.0, 2.5), ("unset", 3, 1.0, 3.0)]);
    assert_eq!(rules(&scene), ["empty-take"]);
    assert!(scene.notes[0].message.contains("Take 001"));
}

#[test]
fn stepped_keys_stay_steps_alone_and_among_smooth_ones() {
    for with_smooth in [false, true] {
        let mut fbx = Fbx::in_metres();
        let node = fbx.node("box", ROOT, "");
        fbx.triangle(node);
        let layer = fbx.take("jump", 0.0, 2.0);
        fbx.keys(layer, node, "Lcl Translation", STEP, &[&[(0.0, 0.0), (1.0, 5.0), (2.0, 7.0)]]);
        if with_smooth {
            fbx.keys(layer, node, "Lcl Rotation", LINEAR, &[&[(0.0, 0.0), (2.0, 90.0)]]);
        }
        let scene = fbx.read().unwrap();
        assert_eq!([0.999, 1.0, 2.0].map(|time| place(&scene, time, 0).x), [0.0, 5.0, 7.0]);
        assert_eq!(scene.animations[0].channels[0].track.interpolation == Interpolation::Step, !with_smooth);
    }
}

/// Every chain of the three modes, with uniform and uneven scales, against ufbx's own evaluation of the unconverted file.
#[test]
fn every_way_of_inheriting_scale_gives_the_files_world_matrices() {
    for (case, creator) in (0..54).flat_map(|case| [(case, "Maya"), (case, "Blender")]) {
        let mut fbx = z_up_centimetres(creator, 1);
        let layer = fbx.take("stretch", 0.0, 1.0);
        let uneven = f64::from(case / 27);
        let mut parent = ROOT;
        for (depth, mode) in [1, case % 3, case / 3 % 3, case / 9 % 3].into_iter().enumerate() {
            let lines = number("InheritType", mode)
                + &vector("Lcl Translation", [30.0, 10.0, 20.0])
                + &vector("Lcl Rotation", [20.0, 30.0, 40.0])
                + &vector("Lcl Scaling", [1.5, 1.5 + uneven, 1.5]);
            parent = fbx.node(&format!("n{depth}"), parent, &lines);
            if depth == 1 {
                let (x, y) = ([(0.0, 1.0), (1.0, 2.0)], [(0.0, 1.0), (1.0, 2.0 + uneven)]);
                fbx.keys(layer, parent, "Lcl Scaling", LINEAR, &[&x, &y, &x]);
            }
        }
        let scene = fbx.read().unwrap();
        let source = ufbx::load_memory(fbx.text().as_bytes(), ufbx::LoadOpts::default()).unwrap();
        let posed = source.evaluate(&source.anim_stacks[0].anim, 0.5, ufbx::EvaluateOpts::default()).unwrap();
        // A point 1 cm along each of the node's axes, however the conversion shares out the unit.
        let local = if creator == "Blender" { 1.0 } else { 0.01 };
        for (pose, source) in [(scene.pose(None, 0.0), &source), (scene.pose(Some(0), 0.5), &posed)] {
            let [x, y, z] = (affine(&source.nodes[4].node_to_world).transform_point3(glam::DVec3::ONE) * 0.01).into();
            let found = pose.world[4].transform_point3(glam::DVec3::splat(local));
            assert!(found.distance([x, z, -y].into()) < 1e-5, "{creator} {case}: {found} is not {:?}", [x, z, -y]);
        }
    }
}
