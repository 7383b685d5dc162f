use glam::{DVec3, Vec3Swizzles};

use crate::site::{Placed, Site};

const FIELD: &str = "area: {size: [100, 100]}";

fn sorted(mut placed: Vec<Placed>) -> Vec<Placed> {
    placed.sort_by(|a, b| a.at.x.total_cmp(&b.at.x).then(a.at.z.total_cmp(&b.at.z)));
    placed
}

fn assert_near(found: usize, expected: f64, share: f64) {
    assert!((found as f64 - expected).abs() <= expected * share, "{found} is not near {expected}");
}

#[test]
fn the_count_is_area_times_density_times_weight() {
    let site = Site::new();
    assert_near(site.scatter(FIELD, &["density: 0.5, spacing: 0.6"]).all().len(), 5000.0, 0.005);
    site.paint("w.png", 2, |x, y| [[0, 255], [51, 0]][y as usize][x as usize]);
    let placed = site.scatter(FIELD, &["density: 4, spacing: 0.2, weights: w.png"]).all();
    let quarter = |x: f64, z: f64| placed.iter().filter(|one| one.at.x * x > 0.0 && one.at.z * z > 0.0).count();
    assert_eq!([quarter(-1.0, -1.0), quarter(1.0, -1.0), quarter(1.0, 1.0)], [0, 10_000, 0]);
    assert_near(quarter(-1.0, 1.0), 2000.0, 0.06);
}

#[test]
fn no_two_discs_overlap() {
    let spacings = [0.3, 4.0, 0.9, 0.9];
    let variants = [
        "density: 3, spacing: 0.3",
        "density: 0.02, spacing: 4",
        "density: 0.3, spacing: 0.9",
        "density: 0.3, spacing: 0.9",
    ];
    let field = Site::new().scatter("area: {size: [50, 41]}\ncell: 7", &variants);
    assert!(field.tallies.iter().all(|tally| tally.placed > 30), "{:?}", field.tallies);
    let placed = field.all();
    for (index, a) in placed.iter().enumerate() {
        assert!(a.at.x.abs() <= 25.0 && a.at.z.abs() <= 20.5);
        for b in &placed[..index] {
            assert!(a.at.distance(b.at) > (spacings[a.variant] + spacings[b.variant]) / 2.0 - 1e-4, "{a:?} {b:?}");
        }
    }
}

#[test]
fn without_jitter_variants_share_full_rows_and_the_excess_is_counted() {
    let seats = "density: 5, spacing: 0.6, jitter: 0";
    let field = Site::new().scatter("area: {size: [60, 12]}", &[seats, seats]);
    let placed = field.all();
    assert_eq!(placed.len(), 100 * 20);
    assert!(placed.iter().all(|one| ((one.at.x / 0.6).rem_euclid(1.0) - 0.5).abs() < 1e-4));
    assert_near(field.tallies[0].placed as usize, 1000.0, 0.07);
    assert_near((field.tallies[0].asked + field.tallies[1].asked) as usize, 7200.0, 0.001);
}

#[test]
fn slight_jitter_widens_tight_rows_and_leaves_no_gaps() {
    let field = Site::new().scatter("area: {size: [60, 12]}", &["density: 5, spacing: 0.9, jitter: 0.1"]);
    assert_eq!(field.all().len(), 60 * 12);
}

#[test]
fn an_edit_in_one_corner_stays_there() {
    let site = Site::new();
    let variants = ["density: 1, spacing: 0.9, weights: w.png", "density: 1, spacing: 0.3"];
    let [before, after] = [255, 0].map(|corner| {
        site.paint("w.png", 37, |x, y| if x < 7 && y < 7 { corner } else { 255 });
        site.scatter(FIELD, &variants).all()
    });
    // The corner ends at -31.1, and a change travels at most 5 sites of 1 m in each of two layers.
    let far = |all: &[Placed]| all.iter().copied().filter(|one| one.at.x.max(one.at.z) > -21.0).collect::<Vec<_>>();
    assert_eq!(far(&before), far(&after));
    assert!(after.len() < before.len() - 100);
}

#[test]
fn only_the_seed_changes_the_placement_not_threads_cells_or_a_larger_area() {
    let (site, variants) = (Site::new(), ["density: 4, spacing: 0.3, scale: [1, 2]"]);
    let plan = site.plan(FIELD, &variants);
    let field = site.write(&plan, 1);
    assert!(field.bytes == site.write(&plan, 5).bytes);
    let inner =
        |placed: Vec<Placed>| sorted(placed.into_iter().filter(|one| one.at.abs().max_element() < 45.0).collect());
    assert!(sorted(field.all()) == sorted(site.scatter(&format!("{FIELD}\ncell: 7.3"), &variants).all()));
    assert!(inner(field.all()) == inner(site.scatter("area: {size: [121, 133]}", &variants).all()));
    assert!(field.all()[0] != site.scatter(&format!("{FIELD}\nseed: 1"), &variants).all()[0]);
}

#[test]
fn instances_stand_on_the_terrain_and_lean_with_it() {
    let site = Site::new();
    site.paint("h.png", 2, |x, _| 255 * x as u8);
    let top = "area: {size: [20, 10]}\nheight: {map: h.png, range: [5, 25]}";
    for (align, degrees) in [("0", 0.0), ("0.5", 22.5), ("true", 45.0f64)] {
        let up = DVec3::new(-degrees.to_radians().sin(), degrees.to_radians().cos(), 0.0);
        for one in site.scatter(top, &[&format!("density: 1, align: {align}")]).all() {
            assert!((one.at.y - (15.0 + one.at.x)).abs() < 1e-5, "{one:?}");
            assert!((one.rotation * DVec3::Y).distance(up) < 1e-4, "{one:?}");
        }
    }
}

#[test]
fn fronts_turn_to_the_point_and_the_reported_rounding_is_the_real_one() {
    let site = Site::new();
    let field = site.scatter(FIELD, &["density: 1, face: [10, -20]"]);
    let miss = |one: &Placed| (one.rotation * DVec3::Z).distance((DVec3::new(10.0, 0.0, -20.0) - one.at).normalize());
    let worst = field.all().iter().map(miss).fold(0.0, f64::max).to_degrees();
    assert!(worst < 0.003 && (worst - field.rounding.degrees).abs() < 1e-6, "{worst} {:?}", field.rounding);
    let turned = site.scatter(FIELD, &["density: 0.01, yaw: 90"]).all()[0];
    assert!((turned.rotation * DVec3::Z).xz().distance([1.0, 0.0].into()) < 1e-4);
}

#[test]
fn clips_phases_speeds_and_scales_are_spread_as_asked() {
    let variant = "density: 1, clips: {Cheer: 3, Idle: '1'}, speed: [0.9, '1.1'], scale: [2, 3]";
    let placed = Site::new().scatter(FIELD, &[variant]).all();
    let count = |test: fn(&Placed) -> bool| placed.iter().filter(|one| test(one)).count();
    assert_eq!(
        count(|one| one.clip < 2 && (0.9..=1.1).contains(&one.speed) && (2.0..=3.0).contains(&one.scale)),
        10_000
    );
    assert_near(count(|one| one.clip == 1), 7500.0, 0.02);
    assert_near(count(|one| one.phase < 0.5 && one.speed < 1.0 && one.scale > 2.5), 1250.0, 0.08);
}
