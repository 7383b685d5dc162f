//! Finds the floor of a library's clips, and how its feet stand on it, where its reference pose does not show that.

use glam::{DAffine3, DQuat, DVec3};

use super::glimpses::Glimpses;
use super::limbs::USUAL_ANKLE;
use super::{Figure, soles};
use crate::library::humanoid::{Part, Side};
use crate::library::maths::{rotation_of, swing};
use crate::library::rig::Rig;

/// Feet that never stand, as in a fall or a kneel, are turned by more degrees than this from how they are on the leg.
const NEVER_FLAT: f64 = 45.0;
/// Motion capture may be this many degrees from its own rest pose when its feet are flat. Any more is on tiptoe.
const ON_TIPTOE: f64 = 25.0;

/// How high the lower ankle is in the clips.
#[derive(Clone, Copy)]
struct Ankles {
    standing: f64,
    at_start: f64,
}

impl Figure {
    pub(super) fn find_floor(&mut self, rig: &Rig, glimpses: &Glimpses, heading: DQuat) {
        let (up, length) = (heading * DVec3::Y, self.leg_length());
        let feet = || self.legs.iter().filter_map(|leg| leg.last);
        let standing = feet().filter_map(|foot| glimpses.standing_height(foot, up)).reduce(f64::min);
        let at_start = feet().filter_map(|foot| glimpses.starting_height(foot, up)).reduce(f64::min);
        let floor = self.reference.to_world.translation.dot(up);
        let clips_agree = standing.is_some_and(|ankle| (ankle - floor - self.ankle_height()).abs() < 0.1 * length);
        self.shows_floor = self.shows_facing && (floor.abs() < 0.1 * length || clips_agree);
        if self.shows_floor {
            return;
        }
        let own = self.ankle_height();
        let ankles = Ankles { standing: standing.unwrap_or(own), at_start: at_start.unwrap_or(own) };
        let floor = if self.shows_facing {
            self.floor_of_neutral_pose(rig, glimpses, up, ankles)
        } else {
            self.floor_of_any_pose(rig, glimpses, up, ankles.standing)
        };
        self.reference.to_world = DAffine3::from_rotation_translation(heading, up * floor);
    }

    /// The pose shows the feet, and lacks only its height, as in a BVH file whose hips rest at the origin.
    fn floor_of_neutral_pose(&mut self, rig: &Rig, glimpses: &Glimpses, up: DVec3, ankles: Ankles) -> f64 {
        let (own, length) = (self.ankle_height(), self.leg_length());
        let is_near = |ankle: &f64| (-0.03..0.1).contains(&((ankle - own) / length));
        let on_the_floor = [ankles.standing, ankles.at_start].into_iter().filter(is_near).reduce(f64::min);
        if let Some(ankle) = on_the_floor
            && self.flatten_feet(glimpses, up, ON_TIPTOE)
        {
            self.soles = soles(rig, &self.anatomy, &self.reference, &self.legs, ankle);
        }
        if ankles.at_start < own - 0.15 * length { ankles.standing - own } else { 0.0 }
    }

    fn floor_of_any_pose(&mut self, rig: &Rig, glimpses: &Glimpses, up: DVec3, ankle: f64) -> f64 {
        let length = self.leg_length();
        // Ankles that never come near the floor at zero are in the air.
        if ankle < 0.4 * length {
            self.flatten_feet(glimpses, up, NEVER_FLAT);
        }
        let height = if (0.02 * length..0.4 * length).contains(&ankle) { ankle } else { USUAL_ANKLE * length };
        self.soles = soles(rig, &self.anatomy, &self.reference, &self.legs, height);
        if ankle < 0.02 * length { ankle - self.ankle_height() } else { 0.0 }
    }

    /// Takes each foot to be flat when it is lowest, unless that turns it too far. Says whether any was.
    fn flatten_feet(&mut self, glimpses: &Glimpses, up: DVec3, most_degrees: f64) -> bool {
        let mut is_any_flat = false;
        for (side, leg) in Side::BOTH.into_iter().zip(self.legs) {
            let Some((foot, own_up)) = leg.last.and_then(|foot| Some((foot, glimpses.standing_up(foot, up)?))) else {
                continue;
            };
            let straightening = &mut self.reference.straightening;
            let as_it_is = straightening[foot];
            let flat = swing(as_it_is * rotation_of(&self.reference.body.world[foot]) * own_up, DVec3::Y) * as_it_is;
            if flat.angle_between(as_it_is) < most_degrees.to_radians() {
                [foot].into_iter().chain(self.anatomy.joint(side, Part::Toes)).for_each(|it| straightening[it] = flat);
                is_any_flat = true;
            }
        }
        is_any_flat
    }
}
