//! Plays several animations together as one, on the timeline that they share.

use std::collections::BTreeMap;

use vatforge_core::{Error, Result, excerpt};

use crate::columns::{Column, side_by_side};
use crate::{Animation, Channel, Property, Scene, Track, Transform};

/// A track that an exporter has sampled wavers by about this much where nothing moves.
const NOISE: f32 = 1e-5;

/// One of the animations to merge, and what the user calls it.
#[derive(Debug, Clone, Copy)]
pub struct NamedAnimation<'a> {
    pub index: usize,
    pub name: &'a str,
}

/// What one of the animations keys for a property.
#[derive(Clone, Copy)]
struct Offer<'a> {
    clip: &'a str,
    track: &'a Track,
}

/// Gives the scene with the merged animation in the place of one of `chosen`, which is not empty.
pub fn merge_animations(scene: Scene, chosen: &[NamedAnimation<'_>], name: &str) -> Result<Scene> {
    let animations = || chosen.iter().map(|one| &scene.animations[one.index]);
    let mut offers: BTreeMap<(usize, Property), Vec<Offer>> = BTreeMap::new();
    for (one, animation) in chosen.iter().zip(animations()) {
        for Channel { node, property, track } in &animation.channels {
            offers.entry((*node, *property)).or_default().push(Offer { clip: one.name, track });
        }
    }
    let merge = |((node, property), offers): ((usize, Property), Vec<Offer>)| {
        Ok(Channel { node, property, track: merged_track(&scene, node, property, &offers)? })
    };
    let host = host(&scene, chosen)?;
    let merged = Animation {
        name: name.into(),
        start: animations().map(|animation| animation.start).fold(f64::INFINITY, f64::min),
        end: animations().map(|animation| animation.end).fold(f64::NEG_INFINITY, f64::max),
        channels: offers.into_iter().map(merge).collect::<Result<_>>()?,
        looping: None,
        is_merged: true,
        ..scene.animations[host].clone()
    };
    let mut data = scene.into_data();
    data.animations[host] = merged;
    for unbaked in &mut data.unbaked {
        if chosen.iter().any(|one| Some(one.index) == unbaked.animation) {
            unbaked.animation = Some(host);
        }
    }
    Scene::new(data)
}

/// A cache knows its frames by their animation's index, so the merged animation must take that one.
fn host(scene: &Scene, chosen: &[NamedAnimation<'_>]) -> Result<usize> {
    let mut cached = chosen.iter().filter(|one| scene.has_cached_frames(one.index));
    match (cached.next(), cached.next()) {
        (Some(first), Some(second)) => Err(Error::options(
            format!(
                "clips {} and {} both play a cache, so they cannot be merged",
                excerpt(first.name),
                excerpt(second.name)
            ),
            "leave one out with --clip",
        )),
        (first, _) => Ok(first.unwrap_or(&chosen[0]).index),
    }
}

fn merged_track(scene: &Scene, node: usize, property: Property, offers: &[Offer<'_>]) -> Result<Track> {
    if let [only] = offers {
        return Ok(only.track.clone());
    }
    let own = &scene.nodes[node];
    let rest: Vec<f64> = match (property, own.transform) {
        (Property::Weights, _) => own.morph_weights.clone(),
        (Property::Visibility, _) => vec![f64::from(!own.is_hidden)],
        (_, Transform::Trs(trs)) => trs.components(property).collect(),
        (_, Transform::Matrix(_)) => return Ok(offers[0].track.clone()),
    };
    let winner = |columns| {
        winner(offers, columns, &rest).map_err(|[first, second]| {
            let what = format!("{property:?}").to_lowercase();
            let [first, second, node] = [first, second, &scene.node_label(node)].map(excerpt);
            let cause =
                format!("clips {first} and {second} both change the {what} of {node}, so they cannot be merged");
            Error::options(cause, "choose the clips that play together with --clip")
        })
    };
    if property != Property::Weights {
        return winner(0..rest.len()).cloned();
    }
    // One clip may blink while another talks, so each morph target has a winner of its own.
    let column = |target: usize| Ok(Column::Of(winner(target..target + 1)?, target));
    side_by_side(&(0..rest.len()).map(column).collect::<Result<Vec<_>>>()?)
}

/// Exporters key everything in every clip, so a track that moves beats one that holds a pose, which beats one that holds
/// the rest pose. The error is two clips that move the same thing differently.
fn winner<'a>(
    offers: &[Offer<'a>],
    columns: std::ops::Range<usize>,
    rest: &[f64],
) -> std::result::Result<&'a Track, [&'a str; 2]> {
    let strays = |track: &Track, from: &dyn Fn(usize) -> f32| {
        track.keys().any(|key| columns.clone().any(|at| (key[at] - from(at)).abs() > NOISE * from(at).abs().max(1.0)))
    };
    let mut moving = offers.iter().filter(|offer| strays(offer.track, &|at| Column::Of(offer.track, at).first()));
    let Some(first) = moving.next() else {
        let posed = offers.iter().find(|offer| strays(offer.track, &|at| rest[at] as f32));
        let swinging = offers.iter().find(|offer| columns.clone().any(|at| Column::Of(offer.track, at).moves()));
        return Ok(posed.or(swinging).unwrap_or(&offers[0]).track);
    };
    let is_same = |other: &Track| {
        other.times == first.track.times
            && other.keys().zip(first.track.keys()).all(|(a, b)| a[columns.clone()] == b[columns.clone()])
    };
    moving.find(|other| !is_same(other.track)).map_or(Ok(first.track), |second| Err([first.clip, second.clip]))
}
