//! Finds what lies between a humanoid's limbs: its hips, and however many joints its spine and neck have.

use glam::DVec3;

use super::by_name::Named;
use super::role::{Part, Role, Roles, Side};
use super::words::Word;
use crate::library::body::Body;
use crate::library::rig::Rig;

/// A joint this close to the tops of the legs, as a share of the trunk's length, is in the pelvis.
const IN_THE_PELVIS: f64 = 0.3;

/// Adds the roles of the trunk. Without both arms and both legs there is no telling where it is.
pub(super) fn complete(roles: &mut Roles, rig: &Rig, body: &Body, named: &Named) -> Option<()> {
    let pair =
        |part: Part| Some([*roles.get(&Role::Limb(Side::Left, part))?, *roles.get(&Role::Limb(Side::Right, part))?]);
    let (legs, arms) = (pair(Part::UpperLeg)?, pair(Part::UpperArm)?);
    let [bottom, top] = [legs, arms].map(|[left, right]| body.place(left).midpoint(body.place(right)));
    let trunk = top - bottom;
    let height = |node: usize| (body.place(node) - bottom).dot(trunk) / trunk.length_squared();
    let is_in_pelvis = |node: usize| body.place(node).distance(bottom) < IN_THE_PELVIS * trunk.length();

    let mut spine_words = named.with(None, Word::Spine).to_vec();
    spine_words.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
    let fork = rig.common_ancestor(legs.into_iter().chain(arms));
    // Rigify calls its hips `spine`.
    let lowest_spine = spine_words.first().copied().filter(|&node| spine_words.len() > 1 && is_in_pelvis(node));
    let mut hips = roles.get(&Role::Hips).copied().or(lowest_spine).or(fork)?;
    // Some rigs hang their legs, and the mesh of the belly, on a joint above the one that they call the hips.
    if let Some(fork) = fork.filter(|&fork| rig.is_under(hips, fork) && is_in_pelvis(fork) && body.has_flesh[fork]) {
        hips = fork;
    }
    roles.insert(Role::Hips, hips);

    let necks = named.with(None, Word::Neck);
    // 3ds Max hangs the arms on the neck.
    let chest = rig
        .common_ancestor(arms)
        .and_then(|fork| [fork].into_iter().chain(rig.ancestors(fork)).find(|node| !necks.contains(node)));
    let (spine, mut neck) = match chest.filter(|&chest| rig.is_under(chest, hips)) {
        Some(chest) => {
            let head = roles.get(&Role::Head).filter(|&&head| rig.is_under(head, chest));
            (rig.path(hips, chest), head.map_or(necks.to_vec(), |&head| rig.path(chest, head)))
        }
        None => {
            let (spine, above): (Vec<_>, Vec<_>) =
                spine_words.iter().filter(|&&node| node != hips).partition(|&&node| height(node) < 1.0);
            (spine, [&above, necks].concat())
        }
    };
    if let Some(&head) = roles.get(&Role::Head).or(neck.last().filter(|_| neck.len() > 1)) {
        roles.insert(Role::Head, head);
        neck.retain(|&node| node != head);
    }
    let least = 1e-3 * trunk.length();
    roles.extend(distinct(&spine, body, least).enumerate().map(|(joint, node)| (Role::Spine(joint), node)));
    roles.extend(distinct(&neck, body, least).enumerate().map(|(joint, node)| (Role::Neck(joint), node)));
    Some(())
}

/// Leaves out the pivots and groups that exporters put in the same place as the joint under them.
fn distinct(chain: &[usize], body: &Body, least: f64) -> impl Iterator<Item = usize> {
    let next = chain.iter().skip(1).map(|&node| body.place(node)).chain([DVec3::INFINITY]);
    chain.iter().zip(next).filter(move |&(&node, next)| body.place(node).distance(next) > least).map(|(&node, _)| node)
}
