//! Plays vatforge packages in Bevy. Add [`VatPlugin`], then spawn a [`VatPlayer`] for each character.

mod clip;
mod drawing;
mod field;
mod material;
mod package;
mod playback;
mod player;
mod states;

use bevy::prelude::*;

pub use clip::{VatClip, VatEvent};
pub use field::{VatField, VatFieldRoot};
pub use material::{VatExtension, VatMaterial};
pub use package::{VatAttribute, VatPackage};
pub use playback::{VatEventReached, VatFinished, VatPlayback};
pub use player::{VatLook, VatPlayer, VatProp, VatRootMotion};

/// Loads `.vatplay` files and animates their players. Add it after `DefaultPlugins`.
pub struct VatPlugin;

impl Plugin for VatPlugin {
    fn build(&self, app: &mut App) {
        material::add_shader(app);
        let update = (
            field::spawn,
            playback::start_clips,
            states::give_slots,
            drawing::spawn_meshes,
            drawing::attach_props,
            states::write_timing,
            states::write_looks,
            states::upload,
        );
        app.add_plugins(MaterialPlugin::<VatMaterial>::default())
            .init_asset::<VatPackage>()
            .init_asset::<VatField>()
            .register_asset_loader(package::Loader)
            .register_asset_loader(field::Loader)
            .init_resource::<states::States>()
            .init_resource::<drawing::Shared>()
            .add_message::<VatEventReached>()
            .add_message::<VatFinished>()
            .add_observer(states::release)
            .add_systems(PreUpdate, playback::advance)
            .add_systems(PostUpdate, update.chain().before(TransformSystems::Propagate))
            .add_systems(PostUpdate, drawing::follow_mirrors.after(TransformSystems::Propagate));
    }
}
