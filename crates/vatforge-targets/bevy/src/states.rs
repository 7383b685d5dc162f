//! What every player plays and wears, in one buffer that is written only when something changes.

use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;

use crate::drawing::Spawned;
use crate::playback::Track;
use crate::{VatLook, VatMaterial, VatPackage, VatPlayback, VatPlayer};

/// As `material.wgsl` describes them.
const PER_SLOT: usize = 4;
/// As many bits as a float holds exactly.
const PARTS_PER_FLOAT: usize = 24;

/// A player's place in the buffer.
#[derive(Component)]
pub(crate) struct Slot(pub u32);

#[derive(Resource, Default)]
pub(crate) struct States {
    values: Vec<Vec4>,
    free: Vec<u32>,
    changed: bool,
    capacity: usize,
    pub buffer: Handle<ShaderBuffer>,
}

impl States {
    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.values.extend([Vec4::ZERO; PER_SLOT]);
            (self.values.len() / PER_SLOT - 1) as u32
        })
    }

    fn write(&mut self, slot: &Slot, offset: usize, pair: [Vec4; 2]) {
        self.changed = true;
        self.values[slot.0 as usize * PER_SLOT + offset..][..2].copy_from_slice(&pair);
    }
}

pub(crate) fn give_slots(
    mut commands: Commands,
    players: Query<Entity, (With<VatPlayer>, Without<Slot>)>,
    mut states: ResMut<States>,
) {
    for entity in &players {
        commands.entity(entity).insert(Slot(states.allocate()));
    }
}

pub(crate) fn release(removed: On<Remove, Slot>, slots: Query<&Slot>, mut states: ResMut<States>) {
    if let Ok(slot) = slots.get(removed.entity) {
        states.free.push(slot.0);
    }
}

/// The shader's clock is `globals.time`, which returns to zero every hour. Then every player is written again.
pub(crate) fn write_timing(
    time: Res<Time>,
    players: Query<(Ref<VatPlayback>, &Slot)>,
    mut states: ResMut<States>,
    mut known_wraps: Local<u128>,
) {
    let wraps = time.elapsed().as_nanos() / time.wrap_period().as_nanos();
    let has_wrapped = std::mem::replace(&mut *known_wraps, wraps) != wraps;
    let clock = time.elapsed_secs_wrapped();
    let triple = |Track { clip, time, speed }| Vec3::new(clip as f32, time as f32 - speed * clock, speed);
    for (playback, slot) in players.iter().filter(|(playback, _)| has_wrapped || playback.is_changed()) {
        let (current, previous) = (triple(playback.current), triple(playback.previous));
        states.write(slot, 0, [current.extend(clock - playback.faded), previous.extend(playback.fade)]);
    }
}

type NewLook = (With<Spawned>, Or<(Changed<VatLook>, Added<Spawned>)>);

pub(crate) fn write_looks(
    players: Query<(&VatPlayer, &VatLook, &Slot), NewLook>,
    packages: Res<Assets<VatPackage>>,
    mut states: ResMut<States>,
) {
    for (player, look, slot) in &players {
        let Some(package) = packages.get(&player.package) else { continue };
        let mut mask = [0_u32; 4];
        for name in look.parts.as_ref().unwrap_or(&package.parts) {
            match package.parts.iter().position(|part| part == name) {
                Some(part) => mask[part / PARTS_PER_FLOAT] |= 1 << (part % PARTS_PER_FLOAT),
                None => error!("there is no part {name:?}: the package has {:?}", package.parts),
            }
        }
        states.write(slot, 2, [look.tint.to_linear().to_vec4(), UVec4::from(mask).as_vec4()]);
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
