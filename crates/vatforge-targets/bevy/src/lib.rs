//! Plays vatforge packages in Bevy. Add [`VatPlugin`], then spawn a [`VatPlayer`] for each character.

mod material;
mod package;
mod player;
mod states;

use bevy::prelude::*;

pub use material::{VatExtension, VatMaterial};
pub use package::{VatClip, VatEvent, VatPackage};
pub use player::{VatPlayer, VatProp};

/// Loads `.vatplay` files and animates their players. Add it after `DefaultPlugins`.
pub struct VatPlugin;

impl Plugin for VatPlugin {
    fn build(&self, app: &mut App) {
        material::add_shader(app);
        app.add_plugins(MaterialPlugin::<VatMaterial>::default())
            .init_asset::<VatPackage>()
            .register_asset_loader(package::Loader)
            .init_resource::<states::States>()
            .init_resource::<player::Parts>()
            .add_observer(states::release)
            .add_systems(
                PostUpdate,
                (states::follow_clock, states::start_clips, player::spawn_parts, player::attach_props, states::upload)
                    .chain()
                    .before(TransformSystems::Propagate),
            );
    }
}
