//! What every player plays, in one buffer that is written only when something changes.

use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;

use crate::{VatMaterial, VatPackage, VatPlayer};

/// A player's place in the buffer.
#[derive(Component)]
pub(crate) struct Slot(pub u32);

#[derive(Resource, Default)]
pub(crate) struct States {
    /// Two for each slot: (clip, position, speed, fade start), (the previous three, fade seconds).
    values: Vec<Vec4>,
    free: Vec<u32>,
    changed: bool,
    capacity: usize,
    pub buffer: Handle<ShaderBuffer>,
    /// How many times Bevy's shader clock has wrapped.
    wraps: u64,
}

impl States {
    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.values.extend([Vec4::ZERO; 2]);
            self.values.len() as u32 / 2 - 1
        })
    }

    fn pair(&mut self, slot: u32) -> &mut [Vec4] {
        self.changed = true;
        &mut self.values[slot as usize * 2..][..2]
    }
}

pub(crate) fn release(removed: On<Remove, Slot>, slots: Query<&Slot>, mut states: ResMut<States>) {
    if let Ok(slot) = slots.get(removed.entity) {
        states.free.push(slot.0);
    }
}

/// The shader's clock is `globals.time`, which returns to zero every hour. Carries every clip across that.
pub(crate) fn follow_clock(
    time: Res<Time>,
    packages: Res<Assets<VatPackage>>,
    players: Query<(&VatPlayer, &Slot)>,
    mut states: ResMut<States>,
) {
    let wraps = (time.elapsed().as_nanos() / time.wrap_period().as_nanos()) as u64;
    if wraps == states.wraps {
        return;
    }
    let step = (wraps as f64 - states.wraps as f64) * time.wrap_period().as_secs_f64();
    states.wraps = wraps;
    for (player, slot) in &players {
        let clips = packages.get(&player.package).map_or(&[][..], |package| &package.clips);
        let pair = states.pair(slot.0);
        pair[0].w -= step as f32;
        for state in pair {
            let position = f64::from(state.y) + f64::from(state.z) * step;
            let looped = clips.get(state.x as usize).filter(|clip| clip.looping && clip.duration > 0.0);
            state.y = looped.map_or(position, |clip| position.rem_euclid(clip.duration.into())) as f32;
        }
    }
}

pub(crate) fn start_clips(
    mut commands: Commands,
    time: Res<Time>,
    players: Query<(Entity, &VatPlayer, Option<&Slot>), Changed<VatPlayer>>,
    mut states: ResMut<States>,
) {
    let clock = time.elapsed_secs_wrapped();
    for (entity, player, slot) in &players {
        let (slot, fade) = match slot {
            Some(slot) => (slot.0, player.fade),
            None => {
                let slot = states.allocate();
                commands.entity(entity).insert(Slot(slot));
                (slot, 0.0)
            }
        };
        let pair = states.pair(slot);
        pair[1] = pair[0].with_w(fade);
        pair[0] = Vec4::new(player.clip as f32, player.from - player.speed * clock, player.speed, clock);
    }
}

pub(crate) fn upload(
    mut states: ResMut<States>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut materials: ResMut<Assets<VatMaterial>>,
) {
    if !std::mem::take(&mut states.changed) {
        return;
    }
    let capacity = states.values.len().next_power_of_two();
    let mut values = states.values.clone();
    values.resize(capacity, Vec4::ZERO);
    if capacity == states.capacity
        && let Some(mut buffer) = buffers.get_mut(&states.buffer)
    {
        buffer.set_data(values);
        return;
    }
    // A buffer of another size is a new one on the GPU, which every material must bind anew.
    states.capacity = capacity;
    states.buffer = buffers.add(ShaderBuffer::from(values));
    for (_, material) in materials.iter_mut() {
        material.extension.states = states.buffer.clone();
    }
}
