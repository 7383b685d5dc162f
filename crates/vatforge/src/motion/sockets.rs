//! Nodes whose transforms are stored for every frame, so that a prop can follow them.

use glam::{DQuat, DVec3};
use vatforge_core::{Staging, excerpt};
use vatforge_package::LayoutLimits;
use vatforge_package::manifest::{Manifest, Socket, SocketTexture, Texture};
use vatforge_package::texture::{Format, TextureSpec, TextureWriter};
use vatforge_scene::limits::check_magnitude;
use vatforge_scene::{Scene, Trs};

use super::nodes::find_node;
use crate::plan::Plan;
use crate::{BakeOptions, Error, Result};

/// Sockets times frames. Each takes about 120 bytes of the manifest.
const MAX_ENTRIES: u64 = 1_000_000;

/// The nodes that the options make sockets, each with the name that it was asked for by.
pub(super) fn socket_nodes<'a>(scene: &Scene, options: &'a BakeOptions) -> Result<Vec<(&'a str, usize)>> {
    let mut sockets: Vec<(&str, usize)> = Vec::new();
    for name in &options.sockets {
        if sockets.iter().all(|known| known.0 != name) {
            sockets.push((name, find_node(scene, "socket", name)?));
        }
    }
    Ok(sockets)
}

/// Adds the sockets to a manifest. `anchor` gives the point of a node's space that moves as the mesh around it does.
pub(crate) fn add_sockets(
    manifest: &mut Manifest,
    plan: &Plan<'_>,
    name: &str,
    anchor: impl Fn(usize) -> DVec3,
) -> Result<()> {
    let (scene, frames) = (plan.model.scene, manifest.frame_count);
    let nodes = socket_nodes(scene, plan.options)?;
    if nodes.is_empty() {
        return Ok(());
    }
    let limits = LayoutLimits { columns: None, ..plan.options.layout_limits() };
    let layout = limits.fit((Socket::TEXELS * nodes.len()) as u32, frames.into());
    let layout = layout.filter(|_| nodes.len() as u64 * u64::from(frames) <= MAX_ENTRIES).ok_or_else(|| {
        let cause = format!(
            "{} sockets of {frames} frames are too many: they must fit --max-size, and the limit is {MAX_ENTRIES} in all",
            nodes.len()
        );
        Error::options(cause, "use fewer sockets or clips, or a lower --fps")
    })?;
    let empty = |&(name, node): &(&str, usize)| Socket {
        name: name.into(),
        anchor: anchor(node).as_vec3().to_array(),
        frames: Vec::with_capacity(frames as usize),
    };
    manifest.sockets = nodes.iter().map(empty).collect();
    for (planned, k) in (0..frames).filter_map(|frame| plan.timeline.locate(frame)) {
        let pose = planned.frame_pose(scene, k);
        for (socket, &(name, node)) in manifest.sockets.iter_mut().zip(&nodes) {
            let world = pose.world[node];
            check_magnitude(world.to_cols_array(), "its world transform")
                .map_err(|error| error.at(format_args!("socket {}", excerpt(name))))?;
            let place = world.transform_point3(glam::Vec3::from(socket.anchor).as_dvec3());
            let Trs { mut rotation, scale, .. } = Trs::nearest(&world);
            if let (Some(last), true) = (socket.frames.last(), world.matrix3.determinant() == 0.0 && k > 0) {
                // A hidden node has no direction of its own, and should not spin as it shrinks.
                rotation = DQuat::from_array(std::array::from_fn(|axis| last[3 + axis].into()));
            }
            let ([tx, ty, tz], [x, y, z, w], [sx, sy, sz]) = (place.to_array(), rotation.to_array(), scale.to_array());
            socket.frames.push([tx, ty, tz, x, y, z, w, sx, sy, sz].map(|value| value as f32 + 0.0));
        }
    }
    let texture = Texture { files: Format::Exr32.file_names(&stem(name)), format: Format::Exr32 };
    manifest.socket_texture = Some(SocketTexture { texture, layout });
    Ok(())
}

/// What the socket texture takes on a GPU. It is nothing when that does not fit, which [`add_sockets`] reports.
pub(crate) fn socket_bytes(options: &BakeOptions, frames: u64) -> u64 {
    let points = Socket::TEXELS * options.sockets.iter().collect::<std::collections::HashSet<_>>().len();
    let layout = LayoutLimits { columns: None, ..options.layout_limits() }.fit(points as u32, frames);
    layout.filter(|_| points > 0).map_or(0, |layout| layout.texels() * Format::Exr32.gpu_bytes_per_texel())
}

fn stem(name: &str) -> String {
    format!("{name}_sockets")
}

pub(crate) fn write_sockets(
    manifest: &Manifest,
    name: &str,
    options: &BakeOptions,
    staging: &mut Staging,
) -> Result<()> {
    let Some(SocketTexture { layout, .. }) = &manifest.socket_texture else { return Ok(()) };
    let (width, height) = (layout.width as usize, layout.height as usize);
    let spec = TextureSpec { format: Format::Exr32, channels: 4, width, height, compression: options.compression };
    let [columns, rows, per_row] = [layout.columns, layout.rows_per_frame, layout.frames_per_row].map(|n| n as usize);
    let texel = |x: usize, y: usize| {
        let (frame, point) = (y / rows * per_row + x / columns, y % rows * columns + x % columns);
        let socket = manifest.sockets.get(point / Socket::TEXELS);
        let socket = socket.filter(|socket| x / columns < per_row && frame < socket.frames.len());
        socket.map_or([0.0; 4], |socket| socket.texel(frame, point % Socket::TEXELS))
    };
    TextureWriter::write_whole(staging, &stem(name), spec, texel)?;
    Ok(())
}
