//! Where each player is in its clip, and what follows from that: events, root motion and sockets.

use bevy::prelude::*;

use crate::package::mix_poses;
use crate::{VatClip, VatPackage, VatPlayer, VatRootMotion};

/// A player has come to the end of a clip that plays once, or backwards to its start.
#[derive(Message, Clone, Debug)]
pub struct VatFinished {
    pub entity: Entity,
    pub clip: usize,
}

/// A player has passed one of its clip's events.
#[derive(Message, Clone, Debug)]
pub struct VatEventReached {
    pub entity: Entity,
    pub name: String,
}

/// A clip that is playing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Track {
    pub clip: usize,
    pub time: f64,
    pub speed: f32,
}

/// What a [`VatPlayer`] shows now. It moves on in `PreUpdate`, and takes up a change of the player in `PostUpdate`.
#[derive(Component, Clone, Default)]
pub struct VatPlayback {
    pub(crate) current: Track,
    pub(crate) previous: Track,
    /// The fade's length, and how much of it has passed, in seconds.
    pub(crate) fade: f32,
    pub(crate) faded: f32,
    /// The direction in which the clip has finished, or zero.
    ended: f32,
    is_started: bool,
}

impl VatPlayback {
    pub fn clip(&self) -> usize {
        self.current.clip
    }

    /// Seconds into the clip.
    pub fn time(&self) -> f32 {
        self.current.time as f32
    }

    pub fn speed(&self) -> f32 {
        self.current.speed
    }

    /// Changes the speed without a jump in the pose. Zero holds it, and less plays backwards.
    pub fn set_speed(&mut self, speed: f32) {
        self.current.speed = speed;
    }

    /// Sets the speed at which the feet do not slide, for a player that you move at `velocity`.
    pub fn match_velocity(&mut self, package: &VatPackage, transform: &Transform, velocity: f32) {
        let natural = package.clip(self.current.clip).speed * transform.scale.z.abs();
        self.set_speed(if natural > 0.001 { velocity / natural } else { 1.0 });
    }

    /// Where a socket is in the player's own space, if the package has one of that index.
    pub fn socket(&self, package: &VatPackage, socket: usize) -> Option<Transform> {
        let pose = |track: Track| package.socket_at(socket, track.clip, track.time);
        Some(mix_poses(pose(self.previous)?, pose(self.current)?, self.weight()))
    }

    /// The current clip's share of the pose.
    fn weight(&self) -> f32 {
        if self.faded < self.fade { self.faded / self.fade } else { 1.0 }
    }
}

impl Track {
    /// Gives the times from and to which it went, the second not wrapped.
    fn advance(&mut self, clip: &VatClip, seconds: f64) -> (f64, f64) {
        let from = clip.time_within(self.time);
        let to = from + f64::from(self.speed) * seconds;
        self.time = clip.time_within(to);
        (from, to)
    }
}

pub(crate) fn start_clips(mut players: Query<(&VatPlayer, &mut VatPlayback), Changed<VatPlayer>>) {
    for (player, mut playback) in &mut players {
        *playback = VatPlayback {
            current: Track { clip: player.clip, time: player.from.into(), speed: player.speed },
            // Only two clips can show at once, so a fade that is interrupted goes on from its stronger side.
            previous: if playback.weight() < 0.5 { playback.previous } else { playback.current },
            fade: if playback.is_started { player.fade } else { 0.0 },
            faded: 0.0,
            ended: 0.0,
            is_started: true,
        };
    }
}

pub(crate) fn advance(
    time: Res<Time>,
    packages: Res<Assets<VatPackage>>,
    mut players: Query<(Entity, &VatPlayer, &mut VatPlayback, &mut Transform, Has<VatRootMotion>)>,
    mut events: MessageWriter<VatEventReached>,
    mut ends: MessageWriter<VatFinished>,
) {
    let seconds = time.delta_secs_f64();
    for (entity, player, mut playback, mut transform, travels) in &mut players {
        // The shader keeps up by its own clock, so the passing of time is no change to upload.
        let playback = playback.bypass_change_detection();
        let weight_before = playback.weight();
        playback.faded = (playback.faded + seconds as f32).min(playback.fade);
        let Some(package) = packages.get(&player.package).filter(|_| playback.is_started) else {
            for track in [&mut playback.current, &mut playback.previous] {
                track.time += f64::from(track.speed) * seconds;
            }
            continue;
        };
        let (clip, old_clip) = (package.clip(playback.current.clip), package.clip(playback.previous.clip));
        let (from, to) = playback.current.advance(clip, seconds);
        let (old_from, old_to) = playback.previous.advance(old_clip, seconds);
        if travels {
            let (old, new) = (old_clip.travel(old_from, old_to), clip.travel(from, to));
            let weight = (weight_before + playback.weight()) / 2.0;
            travel(&mut transform, mix_poses(Transform::from_isometry(old), Transform::from_isometry(new), weight));
        }
        let direction = playback.current.speed.signum();
        if from != to && playback.ended != direction {
            let passed = clip.events_between(from, to);
            events.write_batch(passed.into_iter().map(|event| VatEventReached { entity, name: event.name.clone() }));
            let has_ended = !clip.repeats() && to != playback.current.time;
            playback.ended = if has_ended { direction } else { 0.0 };
            ends.write_batch(has_ended.then_some(VatFinished { entity, clip: playback.current.clip }));
        }
    }
}

fn travel(transform: &mut Transform, step: Transform) {
    // A mirror image turns the other way.
    let is_mirrored = transform.scale.x * transform.scale.z < 0.0;
    let turn = if is_mirrored { step.rotation.inverse() } else { step.rotation };
    transform.translation = transform.transform_point(step.translation);
    transform.rotation = (transform.rotation * turn).normalize();
}
