//! The plan for any two rigs whose joints are paired one to one, by their names or by a joint map.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};

use super::plan::{Aim, Drive, Leg, Plan, Travel, Turn};
use crate::library::body::{Body, Origin};
use crate::library::figure::{Limb, Sole};
use crate::library::maths::nearest_quarter_turn;
use crate::library::names::Pair;
use crate::library::reference::{Point, Reference};
use crate::library::rig::Rig;

/// A foot is within this share of its leg's length from the floor.
const NEAR_THE_FLOOR: f64 = 0.35;

/// `pairs` has the model's parents before their children. Gives nothing if all joints of either rig are in one place.
pub fn plan(rigs: [&Rig; 2], bodies: [&Body; 2], pairs: &[Pair]) -> Option<Plan> {
    let own: Vec<DVec3> = pairs.iter().map(|pair| bodies[0].place(pair.model)).collect();
    let theirs: Vec<DVec3> = pairs.iter().map(|pair| bodies[1].place(pair.library)).collect();
    let size_ratio = Some(spread(&own) / spread(&theirs)).filter(|ratio| ratio.is_normal())?;
    let model = Reference::new(bodies[0], DAffine3::from_translation(DVec3::Y * lowest(&own)));
    let floor = DVec3::Y * lowest(&theirs);
    let mut library = Reference::new(bodies[1], DAffine3::from_rotation_translation(heading(&own, &theirs), floor));
    if bodies[1].origin == Origin::Borrowed {
        // Such a pose faces as the model does and stands nowhere in particular, so it is put where the model stands.
        let shift = (model.place(pairs[0].model) / size_ratio - library.place(pairs[0].library)).with_y(0.0);
        library.body = library.body.moved(DAffine3::from_translation(shift));
        let at_rest: Vec<DVec3> = pairs.iter().map(|pair| rigs[1].position(pair.library)).collect();
        let facing = nearest_quarter_turn(heading(&own, &at_rest));
        library.to_world = DAffine3::from_rotation_translation(facing, model.to_world.translation / size_ratio);
    }

    let mut twins = vec![None; bodies[0].world.len()];
    pairs.iter().for_each(|pair| twins[pair.model] = Some(*pair));
    let carriers = rigs[0].nearest(|node| twins[node].is_some());
    let carrier = |pair: Pair| twins[carriers[pair.model]?];
    let mut children = vec![Vec::new(); twins.len()];
    pairs
        .iter()
        .filter_map(|&pair| Some((carrier(pair)?, pair)))
        .for_each(|(above, pair)| children[above.model].push(pair));
    // A joint that slides, such as the hips on a root bone, is at the end of no bone.
    let least = 0.01 * spread(&own);
    let next = |pair: Pair| match children[pair.model][..] {
        [only]
            if !rigs[1].slides[only.library] && model.place(only.model).distance(model.place(pair.model)) > least =>
        {
            Some(only)
        }
        _ => None,
    };

    let ends = |from: Pair, to: Pair| Aim {
        own: [from.model, to.model].map(Point::of),
        theirs: [from.library, to.library].map(Point::of),
    };
    let drive = |&pair: &Pair| {
        let above = carrier(pair);
        let is_on_a_bone = above.and_then(next).is_some();
        let aim =
            |to: Pair| Aim { own: model.place(to.model) - model.place(pair.model), theirs: ends(pair, to).theirs };
        Drive {
            aim: next(pair).map(aim),
            travel: if is_on_a_bone {
                Travel::Carried
            } else {
                Travel::Sliding { node: pair.library, above: above.map(|it| it.library) }
            },
            grows_as: Some(pair.library),
            ..Drive::new(pair.model, above.map(|it| it.model), Turn::as_node(pair.library))
        }
    };
    let chains = pairs.iter().filter_map(|&upper| Some([upper, next(upper)?, next(next(upper)?)?]));
    let mut chains: Vec<[Pair; 3]> = chains.filter(|chain| is_leg(chain.map(|pair| model.place(pair.model)))).collect();
    let uppers: Vec<usize> = chains.iter().map(|chain| chain[0].model).collect();
    chains.retain(|chain| !uppers.iter().any(|&upper| rigs[0].is_under(chain[0].model, upper)));
    let own_legs = chains.iter().map(|chain| limb(&model, chain.map(|pair| pair.model)));
    let their_legs = chains.iter().map(|chain| limb(&library, chain.map(|pair| pair.library)));
    let leg_ratio = own_legs.clone().map(|leg| leg.length(&model)).sum::<f64>()
        / their_legs.clone().map(|leg| leg.length(&library)).sum::<f64>();
    let leg =
        |(limb, theirs): (Limb, Limb)| Leg { limb, sole: sole(&model, &limb), their_sole: sole(&library, &theirs) };
    Some(Plan {
        drives: pairs.iter().map(drive).collect(),
        legs: own_legs.zip(their_legs).map(leg).collect(),
        bones: pairs.iter().filter_map(|&pair| Some(ends(pair, next(pair)?))).collect(),
        scale: DVec3::splat(if leg_ratio.is_normal() { leg_ratio } else { size_ratio }),
        model,
        library,
    })
}

fn middle(places: &[DVec3]) -> DVec3 {
    places.iter().sum::<DVec3>() / places.len() as f64
}

fn spread(places: &[DVec3]) -> f64 {
    let middle = middle(places);
    (places.iter().map(|place| place.distance_squared(middle)).sum::<f64>() / places.len() as f64).sqrt()
}

fn lowest(places: &[DVec3]) -> f64 {
    places.iter().map(|place| place.y).fold(f64::INFINITY, f64::min)
}

/// The turn about the vertical that lays the model's joints best over the library's. Rigs are built along the axes.
fn heading(own: &[DVec3], theirs: &[DVec3]) -> DQuat {
    let (own_middle, their_middle) = (middle(own), middle(theirs));
    let pairs = own.iter().zip(theirs).map(|(&a, &b)| [a - own_middle, b - their_middle].map(|arm| arm.with_y(0.0)));
    let (sine, cosine) = pairs.fold((0.0, 0.0), |(sine, cosine), [a, b]| (sine + a.cross(b).y, cosine + a.dot(b)));
    let is_clear = libm::hypot(sine, cosine) > 0.01 * spread(own) * spread(theirs) * own.len() as f64;
    let angle = if is_clear { libm::atan2(sine, cosine) } else { 0.0 };
    let square = (angle / FRAC_PI_2).round() * FRAC_PI_2;
    DQuat::from_rotation_y(if (angle - square).abs() < 15f64.to_radians() { square } else { angle })
}

/// Two bones that go down to the floor.
fn is_leg([hip, knee, ankle]: [DVec3; 3]) -> bool {
    let length = hip.distance(knee) + knee.distance(ankle);
    ankle.y < NEAR_THE_FLOOR * length && hip.y - ankle.y > 0.6 * length
}

fn limb(reference: &Reference, [upper, lower, foot]: [usize; 3]) -> Limb {
    Limb { upper, lower: Some(lower), last: Some(foot), end: reference.point(lower, reference.place(foot)) }
}

/// A paw touches the floor under its joint.
fn sole(reference: &Reference, leg: &Limb) -> Sole {
    let foot = leg.last.unwrap_or(leg.upper);
    let place = reference.place(foot);
    Sole { points: [reference.point(foot, place.with_y(0.0)); 3], ankle_height: place.y }
}
