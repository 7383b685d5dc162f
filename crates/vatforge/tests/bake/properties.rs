//! Laws that hold for any input, tried on seeded random ones. A failure prints its seed.

use std::collections::HashSet;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use serde_json::json;
use vatforge_deform::Level;
use vatforge_package::texture::{Format, Rounder};
use vatforge_package::{LayoutLimits, Quantizer, half_uv};
use vatforge_testdata::rig::Rig;

use crate::harness::{Baked, assert_directions, assert_positions, assert_within};

/// Each with half of its largest step between 0 and 1.
const FORMATS: [(Format, f64); 5] = [
    (Format::Exr16, 1.0 / 4096.0),
    (Format::Exr32, 0.0),
    (Format::Png16, 0.5 / 65535.0),
    (Format::Png8, 0.5 / 255.0),
    (Format::Png8x2, 0.5 / 65535.0),
];

fn for_seeds(count: u64, law: impl Fn(&mut Rng)) {
    for seed in 0..count {
        let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| law(&mut Rng::with_seed(seed))));
        assert!(held.is_ok(), "with seed {seed}");
    }
}

/// From 1 to 2^bits, with small numbers as likely as large ones.
fn of_any_size(random: &mut Rng, bits: u32) -> u32 {
    let most = 1 << random.u32(0..=bits);
    random.u32(1..=most)
}

fn vector(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0))
}

#[test]
fn a_layout_gives_every_point_of_every_frame_a_texel_of_its_own() {
    for_seeds(1500, |random| {
        let (points, frames) = (of_any_size(random, 20), of_any_size(random, 12));
        let columns = (random.u8(..4) == 0).then(|| of_any_size(random, 12));
        let limits = LayoutLimits { columns, max_size: random.u32(16..=16384), power_of_two: random.bool() };
        let Some(single) = limits.fit(points, 1) else { return };
        let padded = |side: u32| if limits.power_of_two { side.next_power_of_two() } else { side };
        let fits = |&across: &u32| {
            padded((single.columns * across).max(single.rows_per_frame * frames.div_ceil(across))) <= limits.max_size
        };
        let layout = limits.fit(points, frames.into());
        assert_eq!(layout.map(|layout| layout.frames_per_row), (1..=frames).find(fits));
        let Some(layout) = layout else { return };
        assert!([layout.width, layout.height].iter().all(|&side| side <= limits.max_size && side == padded(side)));

        let mut some = |count: u32| (0..12).map(|_| random.u32(..count)).chain([0, count - 1]).collect::<HashSet<_>>();
        let (points, frames, mut texels) = (some(points), some(frames), HashSet::new());
        for (&point, frame) in points.iter().flat_map(|point| frames.iter().map(move |frame| (point, frame))) {
            let [u, v] = layout.index_uv(point);
            assert_eq!([u, v], single.index_uv(point));
            let x = (u * layout.columns as f32) as u32 + frame % layout.frames_per_row * layout.columns;
            let y = (v * layout.rows_per_frame as f32) as u32 + frame / layout.frames_per_row * layout.rows_per_frame;
            assert!(x < layout.width && y < layout.height && texels.insert((x, y)));
            assert_eq!(layout.point_at([u, v]), Some(point));
        }
        if columns.is_none() && limits.max_size >= 1024 {
            assert_eq!(half_uv::count_misses(&layout, points.iter().map(|&point| layout.index_uv(point))), 0);
        }
    });
}

#[test]
fn quantizing_costs_at_most_half_a_step_and_says_what_it_cost() {
    for_seeds(300, |random| {
        let (count, (format, half_step)) = (random.usize(1..70), FORMATS[random.usize(..5)]);
        let scales = [(); 3].map(|()| if random.u8(..6) == 0 { 0.0 } else { 10f32.powi(random.i32(-3..4)) });
        let mut planes = || scales.map(|scale| (0..count).map(|_| (random.f32() - 0.3) * scale).collect::<Vec<_>>());
        let (positions, rest) = (planes(), planes());
        let [positions, rest] = [&positions, &rest].map(|planes| planes.each_ref().map(Vec::as_slice));

        let (quantizer, mut texels) = (Quantizer(Level::new()), vec![Vec::new(); 3]);
        let (_, range) = quantizer.boxes(positions, rest);
        quantizer.offsets(positions, rest, Some(&range), &mut texels);
        Rounder::new(format, Level::new()).round(&mut texels);

        let float_slack = DVec3::from(scales.map(f64::from)) * 1e-6;
        let (low, high) = (Vec3::from(range.min).as_dvec3(), Vec3::from(range.max).as_dvec3());
        let mut worst = 0f64;
        for point in 0..count {
            let at = |planes: [&[f32]; 3]| DVec3::from(planes.map(|plane| f64::from(plane[point])));
            let texel = at([&texels[0], &texels[1], &texels[2]]);
            let miss = (at(rest) + low + texel * (high - low) - at(positions)).abs();
            assert!(texel.min_element() >= 0.0 && texel.max_element() <= 1.0);
            assert!(miss.cmple((high - low) * half_step + float_slack).all(), "{format}: {miss}");
            worst = worst.max(miss.length());
        }
        let reported = f64::from(quantizer.position_error(positions, rest, &range, &texels));
        assert!((reported - worst).abs() <= float_slack.length(), "{reported} is not {worst}");
    });
}

/// Loose triangles on a skin of the first `joints` nodes.
fn add_skin(rig: &mut Rig, joints: usize, positions: &[[f32; 3]], influences: &[([u16; 4], [f32; 4])]) {
    rig.glb.push("skins", json!({"joints": Vec::from_iter(0..joints)}));
    rig.mesh_node(None, json!({"skin": 0}), positions);
    let (indices, weights): (Vec<_>, Vec<_>) = influences.iter().copied().unzip();
    rig.attribute("JOINTS_0", &indices);
    rig.attribute("WEIGHTS_0", &weights);
}

#[test]
fn vertices_share_a_point_exactly_when_they_move_and_face_alike() {
    for_seeds(40, |random| {
        let places: Vec<Vec3> = (0..6).map(|_| vector(random)).collect();
        // Each corner has a place, a joint and a direction. No triangle has a place twice.
        let corners: Vec<[usize; 3]> = (0..3 * random.usize(1..40))
            .map(|corner| [corner % 3 * 2 + random.usize(..2), random.usize(..2), random.usize(..2)])
            .collect();
        let directions = [Vec3::Z, Quat::from_rotation_x(0.3f32.to_radians()) * Vec3::Z];
        // At most 0.02 degree from its direction, so that those of one agree and those of two do not.
        let normals: Vec<[f32; 3]> =
            corners.iter().map(|corner| (directions[corner[2]] + vector(random) * 2e-4).normalize().into()).collect();

        let mut rig = Rig::default();
        (0..2).for_each(|_| _ = rig.glb.node(None, json!({})));
        let positions: Vec<[f32; 3]> = corners.iter().map(|corner| places[corner[0]].into()).collect();
        let influences = corners.iter().map(|corner| ([corner[1] as u16, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]));
        add_skin(&mut rig, 2, &positions, &influences.collect::<Vec<_>>());
        rig.attribute("NORMAL", &normals);
        rig.attribute("TEXCOORD_0", &corners.iter().map(|_| [random.f32(), random.f32()]).collect::<Vec<_>>());
        rig.clip("Part").keys(0, "translation", &[0.0, 1.0], &[[0.0; 3], Vec3::X.into()]);
        rig.keys(1, "translation", &[0.0, 1.0], &[[0.0; 3], Vec3::Y.into()]);

        let baked = Baked::new(&rig, json!({"fps": 1}));
        assert_eq!(baked.manifest.layout.points as usize, corners.iter().collect::<HashSet<_>>().len());
        let moved = corners.iter().map(|corner| (places[corner[0]] + Vec3::AXES[corner[1]]).into());
        assert_positions(&baked.positions(1.0), &moved.collect::<Vec<_>>());
        assert_directions(&baked.normals(1.0), &normals);
    });
}

#[test]
fn a_bake_decodes_to_its_source_with_any_storage() {
    for_seeds(60, |random| {
        // A chain of joints, each of which slides along a line and turns about an axis for one second.
        let motions: Vec<[Vec3; 2]> = (0..random.usize(1..6)).map(|_| [vector(random), vector(random)]).collect();
        let mut rig = Rig::default();
        rig.clip("Any");
        for (joint, &[slide, turn]) in motions.iter().enumerate() {
            rig.glb.node(joint.checked_sub(1), json!({}));
            rig.keys(joint, "translation", &[0.0, 1.0], &[[0.0; 3], slide.into()]);
            rig.keys(joint, "rotation", &[0.0, 1.0], &[Quat::IDENTITY.into(), Quat::from_scaled_axis(turn).into()]);
        }
        let positions: Vec<[f32; 3]> = (0..3 * random.usize(1..20)).map(|_| vector(random).into()).collect();
        let mut influence = |_| {
            let (first, share) = (random.usize(..motions.len()), random.f32());
            ([first as u16, ((first + 1) % motions.len()) as u16, 0, 0], [share, 1.0 - share, 0.0, 0.0])
        };
        let influences: Vec<_> = positions.iter().map(&mut influence).collect();
        add_skin(&mut rig, motions.len(), &positions, &influences);

        let (fps, (format, half_step)) = (random.u32(1..25), FORMATS[random.usize(..5)]);
        let keys = json!({
            "fps": fps, "position-format": format, "columns": random.u32(4..17), "max-size": 128,
            "power-of-two": random.bool(), "shared-range": random.bool(), "index-uv": random.usize(..4),
            "compression": random.choice(["none", "fast", "max"]), "threads": random.usize(1..4),
        });
        let baked = Baked::new(&rig, keys);
        let reported = baked.asset.metrics.max_error.unwrap();
        assert!(reported <= baked.manifest.clips[0].range.diagonal() * half_step + 1e-5, "{format}: {reported}");

        for frame in [0, random.u32(..fps), fps] {
            let time = f64::from(frame) / f64::from(fps);
            let chain = motions.iter().scan(DAffine3::IDENTITY, |world, motion| {
                let [slide, turn] = motion.map(|whole| whole.as_dvec3() * time);
                *world *= DAffine3::from_rotation_translation(DQuat::from_scaled_axis(turn), slide);
                Some(*world)
            });
            let chain: Vec<DAffine3> = chain.collect();
            let posed = positions.iter().zip(&influences).map(|(&position, (joints, weights))| {
                let by = |slot: usize| chain[usize::from(joints[slot])].transform_point3(Vec3::from(position).into());
                (by(0) * f64::from(weights[0]) + by(1) * f64::from(weights[1])).as_vec3().into()
            });
            assert_within(reported as f32 + 2e-5, &baked.positions(time), &posed.collect::<Vec<[f32; 3]>>());
        }
    });
}
