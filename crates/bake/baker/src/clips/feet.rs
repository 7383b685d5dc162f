//! The points of a model that may stand on the ground, and their paths through a clip.

use glam::{DVec3, Vec3};
use vatforge_scene::{NodePath, Pose, Scene};

/// These are shares of the model's height. A joint this far up is too high to be a foot, so the sole below it stands in.
const ANKLE_HEIGHT: f64 = 0.1;
/// A point that comes this near to the lowest of all is a foot.
const FOOT_HEIGHT: f64 = 0.08;
/// The ground is no farther than this below and above the bottom of the model at rest.
const GROUND: [f64; 2] = [-0.1, 0.2];
/// A clip in which no low point moves this far over the ground is not worth a closer look.
const LEAST_REACH: f64 = 0.02;

/// Whole poses that are looked at to find the feet. After that, only the feet are followed.
const GLANCES: usize = 6;
const MOST_FEET: usize = 24;
const STEPS_A_SECOND: f64 = 30.0;
const STEPS: std::ops::RangeInclusive<usize> = 48..=1800;

/// A point that is fixed in a node's own space.
struct Probe {
    node: usize,
    point: DVec3,
}

impl Probe {
    fn place(&self, pose: &Pose) -> DVec3 {
        pose.world[self.node].transform_point3(self.point)
    }
}

pub(super) struct Feet {
    probes: Vec<Probe>,
    /// The bottom of the model at rest.
    floor: f64,
    pub height: f64,
}

/// One point that comes to the ground in a clip.
pub(super) struct Foot {
    pub node: usize,
    /// Where it is at even steps from the clip's start to its end.
    pub path: Vec<DVec3>,
}

#[derive(Clone, Copy)]
struct Extent {
    low: DVec3,
    high: DVec3,
}

impl Extent {
    fn around(places: impl Iterator<Item = DVec3>) -> Option<Self> {
        places.fold(None, |extent, place| Some(Self::including(extent, place)))
    }

    fn including(extent: Option<Self>, place: DVec3) -> Self {
        extent
            .map_or(Self { low: place, high: place }, |own| Self { low: own.low.min(place), high: own.high.max(place) })
    }
}

impl Feet {
    /// `carriers` are the nodes that move vertices.
    pub fn new(scene: &Scene, carriers: &[usize]) -> Self {
        let rest = scene.unhidden_rest_pose();
        let flesh = flesh(scene, &rest);
        let corners = flesh.iter().flatten().flat_map(|own| [own.low, own.high]);
        let joints = carriers.iter().map(|&node| rest.world[node].translation);
        let floor = Extent::around(corners.clone()).map_or(0.0, |all| all.low.y);
        let height = Extent::around(corners.chain(joints)).map_or(0.0, |all| all.high.y - all.low.y);
        let mut bears_flesh = vec![false; flesh.len()];
        for &node in scene.parents_first().iter().rev() {
            if let Some(parent) = scene.nodes[node].parent {
                bears_flesh[parent] |= bears_flesh[node] || flesh[node].is_some();
            }
        }
        let mut probes = Vec::new();
        // A root bone is on the ground too, but it has no vertices of its own and carries all the rest.
        for &node in carriers.iter().filter(|&&node| flesh[node].is_some() || !bears_flesh[node]) {
            probes.push(Probe { node, point: DVec3::ZERO });
            // A leg that is one rigid piece has no joint at its foot.
            let is_high = rest.world[node].translation.y - floor > ANKLE_HEIGHT * height;
            if let Some(own) = flesh[node].filter(|_| is_high && !bears_flesh[node]) {
                let sole = own.low.midpoint(own.high).with_y(own.low.y);
                probes.push(Probe { node, point: rest.world[node].inverse().transform_point3(sole) });
            }
        }
        probes.retain(|probe| probe.point.is_finite());
        Self { probes, floor, height }
    }

    /// Follows the points that a clip moves and brings to the ground. `span` is on the source's timeline.
    pub fn follow(&self, scene: &Scene, animation: usize, [start, end]: [f64; 2]) -> Vec<Foot> {
        let steps = (((end - start) * STEPS_A_SECOND).ceil() as usize).clamp(*STEPS.start(), *STEPS.end());
        let follow = |probe: &Probe| {
            let node = NodePath::new(scene, animation, probe.node);
            let place =
                |step| node.world(start + (end - start) * step as f64 / steps as f64).transform_point3(probe.point);
            Foot { node: probe.node, path: (0..=steps).map(place).collect() }
        };
        let mut feet: Vec<Foot> = self.low_probes(scene, animation, [start, end]).into_iter().map(follow).collect();
        let ground = feet.iter().map(Foot::lowest).fold(f64::INFINITY, f64::min);
        // A model may rest about its middle, and play its clips on the plane through the origin.
        let is_near = |floor: f64| (GROUND[0] * self.height..=GROUND[1] * self.height).contains(&(ground - floor));
        feet.retain(|foot| {
            (is_near(self.floor) || is_near(0.0)) && foot.lowest() <= ground + FOOT_HEIGHT * self.height
        });
        feet
    }

    /// A few poses may miss a foot's lowest moment, so this is generous. It gives nothing if none of them steps.
    fn low_probes(&self, scene: &Scene, animation: usize, [start, end]: [f64; 2]) -> Vec<&Probe> {
        let mut is_moved = vec![false; scene.nodes.len()];
        let channels = scene.animations[animation].channels.iter();
        for channel in channels.filter(|channel| channel.property.is_of_transform() && channel.track.moves()) {
            is_moved[channel.node] = true;
        }
        for &node in scene.parents_first() {
            is_moved[node] |= scene.nodes[node].parent.is_some_and(|parent| is_moved[parent]);
        }
        let moved: Vec<&Probe> = self.probes.iter().filter(|probe| is_moved[probe.node]).collect();
        if moved.len() < 2 {
            return Vec::new();
        }
        // Steps of the golden ratio fall at different phases however many strides the clip has.
        let time = |glance: usize| start + (end - start) * (glance as f64 * 0.618_033_988_749_895).fract();
        let poses: Vec<Pose> = (0..GLANCES).map(|glance| scene.pose(Some(animation), time(glance))).collect();
        let seen = |probe| Some((probe, Extent::around(poses.iter().map(|pose| Probe::place(probe, pose)))?));
        let mut seen: Vec<(&Probe, Extent)> = moved.into_iter().filter_map(seen).collect();
        seen.sort_by(|a, b| a.1.low.y.total_cmp(&b.1.low.y));
        let highest = seen[0].1.low.y + 2.0 * FOOT_HEIGHT * self.height;
        seen.retain(|(_, extent)| extent.low.y <= highest);
        seen.truncate(MOST_FEET);
        let steps = seen.iter().any(|(_, own)| (own.high - own.low).with_y(0.0).length() > LEAST_REACH * self.height);
        seen.into_iter().filter(|_| steps).map(|(probe, _)| probe).collect()
    }
}

impl Foot {
    pub fn lowest(&self) -> f64 {
        self.path.iter().map(|place| place.y).fold(f64::INFINITY, f64::min)
    }

    /// The diagonal of the box around its path over the ground.
    pub fn reach(&self) -> f64 {
        Extent::around(self.path.iter().copied()).map_or(0.0, |own| (own.high - own.low).with_y(0.0).length())
    }
}

/// For each node, the box at rest around the vertices that follow it most.
fn flesh(scene: &Scene, rest: &Pose) -> Vec<Option<Extent>> {
    let mut extents = vec![None; scene.nodes.len()];
    for part in scene.lead_parts() {
        let joints: Vec<_> = match part.skin.map(|skin| &scene.skins[skin]) {
            Some(skin) => skin
                .joints
                .iter()
                .zip(&skin.inverse_binds)
                .map(|(&node, &bind)| (node, rest.world[node] * bind))
                .collect(),
            None => vec![(part.node, rest.world[part.node])],
        };
        for (vertex, &position) in part.geometry.vertices.positions.iter().enumerate() {
            let influences = part.skin.map_or(&[][..], |_| &part.geometry.influences.lists()[vertex]);
            let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
            let (node, matrix) = &joints[strongest.map_or(0, |influence| influence.joint as usize)];
            let place = matrix.transform_point3(Vec3::from(position).as_dvec3());
            extents[*node] = Some(Extent::including(extents[*node], place));
        }
    }
    extents
}
