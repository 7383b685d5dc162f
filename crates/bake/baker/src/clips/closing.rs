//! Closes a cycle whose last pose is not its first.
//!
//! If only the closing key is missing, the clip grows by one key and no pose of the source changes. Any other seam is
//! spread over the whole clip, where it shows least.

use glam::{DAffine3, DVec3};
use vatforge_scene::{Interpolation, Pose, Property, Scene, Seam};

use super::ground::Move;
use super::root::Root;

/// A seam is a missing key when it is this many times as wide as the steps on either side of it.
const MISSING_KEY: std::ops::RangeInclusive<f64> = 0.2..=2.5;

#[derive(Debug)]
pub(super) struct Closing {
    seam: Seam,
    start: f64,
    duration: f64,
    /// The seconds by which the clip grows.
    pub bridge: f64,
}

impl Closing {
    pub fn new(
        scene: &Scene,
        carriers: &[usize],
        animation: usize,
        [start, end]: [f64; 2],
        root: Option<&Root>,
    ) -> Self {
        let duration = end - start;
        let seam = Seam::new(scene, animation, [start, end], root.map(|root| (root.joint, root.at(duration).matrix())));
        // Visibility is keyed only where it changes, so it says nothing of the spacing of the keys.
        let channels = || scene.animations[animation].channels.iter().filter(|it| it.property != Property::Visibility);
        let tracks = || channels().map(|it| &it.track).filter(|track| track.moves());
        let spacing = tracks().filter_map(|track| last_spacing(&track.times, end)).fold(f64::INFINITY, f64::min);
        let is_stepped = tracks().all(|track| track.interpolation == Interpolation::Step);
        let shape = |time: f64| {
            let pose = scene.pose(Some(animation), start + time);
            shape(&pose, carriers, root.map_or(Move::default(), |root| root.at(time)).inverse().matrix())
        };
        let lacks_key = spacing <= duration * (1.0 + 1e-6)
            && lacks_closing_key([duration - spacing, duration, 0.0, spacing].map(shape), is_stepped);
        Self { seam, start, duration, bridge: if lacks_key { spacing.min(duration) } else { 0.0 } }
    }

    /// `time` counts from the clip's start, and may be on the bridge.
    pub fn pose(&self, scene: &Scene, time: f64) -> Pose {
        let share = if self.bridge > 0.0 { (time - self.duration) / self.bridge } else { time / self.duration };
        self.seam.pose(scene, self.start + time.min(self.duration), share.clamp(0.0, 1.0))
    }
}

/// The time between the two keys before `end`, if the second of them is at `end`.
fn last_spacing(times: &[f32], end: f64) -> Option<f64> {
    let slack = 1e-3 + 2e-7 * end.abs();
    let [.., before, last] = times[..times.partition_point(|&time| f64::from(time) <= end + slack)] else {
        return None;
    };
    (f64::from(last) >= end - slack && last > before).then(|| f64::from(last) - f64::from(before))
}

/// A pose as numbers without a unit, so that distances between poses can be compared.
fn shape(pose: &Pose, carriers: &[usize], into_place: DAffine3) -> Vec<f64> {
    let matrices = || carriers.iter().map(|&node| into_place * pose.world[node]);
    let places = || matrices().map(|matrix| matrix.translation);
    let corners = places().reduce(DVec3::min).zip(places().reduce(DVec3::max));
    let size = corners.map(|(low, high)| low.distance(high)).filter(|size| *size > 1e-9).unwrap_or(1.0);
    let vectors = matrices().flat_map(|matrix| {
        let [x, y] = [matrix.x_axis, matrix.y_axis].map(DVec3::normalize_or_zero);
        [x, y, matrix.translation / size]
    });
    vectors.flat_map(|vector| vector.to_array()).chain(pose.morph_weights.iter().flatten().copied()).collect()
}

/// Whether going from the last pose to the first is one more step like its neighbours, and onwards.
fn lacks_closing_key([before, last, first, after]: [Vec<f64>; 4], is_stepped: bool) -> bool {
    let step = |from: &[f64], to: &[f64]| from.iter().zip(to).map(|(from, to)| to - from).collect::<Vec<f64>>();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (leaving, seam, arriving) = (step(&before, &last), step(&last, &first), step(&first, &after));
    let [leaving_width, width, arriving_width] = [&leaving, &seam, &arriving].map(|step| dot(step, step).sqrt());
    if is_stepped {
        return width > 1e-6;
    }
    // A cycle that runs past its start has to go back to it, against the steps on both sides.
    let goes_back =
        dot(&seam, &leaving) < -0.5 * width * leaving_width && dot(&seam, &arriving) < -0.5 * width * arriving_width;
    !goes_back && MISSING_KEY.contains(&(width / leaving_width.max(arriving_width)))
}
