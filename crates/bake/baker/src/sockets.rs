//! Nodes whose transforms are stored for every frame, so that a prop can follow them.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use vatforge_core::{Error, Result, Staging, excerpt};
use vatforge_package::manifest::{Socket, SocketTexture, Texture};
use vatforge_package::texture::{Format, TextureWriter};
use vatforge_package::{Layout, LayoutLimits};
use vatforge_scene::limits::check_magnitude;
use vatforge_scene::{Scene, Trs};

use crate::clips::find_node;
use crate::plan::Plan;
use crate::settings::Settings;

/// Sockets times frames. Each takes about 120 bytes of the manifest.
const MAX_ENTRIES: u64 = 1_000_000;
const SUFFIX: &str = "sockets";
/// Exporters leave about this much noise in a scale of 1.
const SCALE_NOISE: f64 = 1e-4;

/// The manifest's entries for sockets.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sockets {
    pub list: Vec<Socket>,
    pub texture: Option<SocketTexture>,
}

impl Sockets {
    /// `anchor` gives the point of a node's space that moves as the mesh around it does.
    pub fn new(plan: &Plan<'_>, package: &str, anchor: impl Fn(usize) -> DVec3) -> Result<Self> {
        let names = &plan.settings.clips.sockets;
        if names.is_empty() {
            return Ok(Self::default());
        }
        let scene = plan.model.scene;
        let frames = plan.timeline.frame_count();
        let layout = layout(plan.settings, frames).filter(|_| names.len() as u64 * frames <= MAX_ENTRIES).ok_or_else(|| {
            let cause = format!(
                "{} sockets of {frames} frames are too many: they must fit --max-size, and the limit is {MAX_ENTRIES} in all",
                names.len()
            );
            Error::options(cause, "use fewer sockets or clips, or a lower --fps")
        })?;
        let nodes: Vec<usize> = names.iter().map(|name| find_node(scene, "socket", name)).collect::<Result<_>>()?;
        let empty = |(name, &node): (&String, &usize)| {
            let rest_scale = socket_rest_scale(scene, node);
            Socket {
                name: name.clone(),
                anchor: (anchor(node) * rest_scale.map_or(Vec3::ONE, Vec3::from).as_dvec3()).as_vec3().to_array(),
                rest_scale,
                frames: Vec::with_capacity(frames as usize),
            }
        };
        let mut list: Vec<Socket> = names.iter().zip(&nodes).map(empty).collect();
        for (planned, k) in (0..frames as u32).filter_map(|frame| plan.timeline.locate(frame)) {
            let pose = planned.frame_pose(scene, k);
            for (socket, &node) in list.iter_mut().zip(&nodes) {
                let world = socket_world(socket, &pose.world[node]);
                check_magnitude(world.to_cols_array(), "its world transform")
                    .map_err(|error| error.at(format_args!("socket {}", excerpt(&socket.name))))?;
                let place = world.transform_point3(Vec3::from(socket.anchor).as_dvec3());
                let Trs { mut rotation, scale, .. } = Trs::nearest(&world);
                if let (Some(last), true) = (socket.frames.last(), world.matrix3.determinant() == 0.0 && k > 0) {
                    // A hidden node has no direction of its own, and should not spin as it shrinks.
                    rotation = DQuat::from_array(std::array::from_fn(|axis| last[3 + axis].into()));
                }
                let ([tx, ty, tz], [x, y, z, w], [sx, sy, sz]) =
                    (place.to_array(), rotation.to_array(), scale.to_array());
                socket.frames.push([tx, ty, tz, x, y, z, w, sx, sy, sz].map(|value| value as f32 + 0.0));
            }
        }

        let texture = Texture::named(package, SUFFIX, Format::Exr32);
        Ok(Self { list, texture: Some(SocketTexture { texture, layout }) })
    }

    /// What the socket texture takes on a GPU. It is nothing when that does not fit, which [`Self::new`] reports.
    pub fn gpu_bytes(settings: &Settings, frames: u64) -> u64 {
        let layout = layout(settings, frames).filter(|_| !settings.clips.sockets.is_empty());
        layout.map_or(0, |layout| layout.texels() * Format::Exr32.gpu_bytes_per_texel())
    }

    pub fn write(&self, plan: &Plan<'_>, package: &str, staging: &mut Staging) -> Result<()> {
        let Some(SocketTexture { layout, .. }) = &self.texture else { return Ok(()) };
        let spec = layout.spec(Format::Exr32, 4, plan.settings.textures.compression);
        let texel = |point: usize, frame: u32| {
            let socket = &self.list[point / Socket::TEXELS];
            if (frame as usize) < socket.frames.len() {
                socket.texel(frame as usize, point % Socket::TEXELS)
            } else {
                [0.0; 4]
            }
        };
        TextureWriter::write_blocks(staging, &format!("{package}_{SUFFIX}"), spec, layout, &texel)
    }
}

/// The scale that a socket leaves out, so that a prop has its own size on a rig of any scale. It is the node's at rest, or
/// where the rest pose hides the node, the one that it has when shown. There is none if that is 1.
pub fn socket_rest_scale(scene: &Scene, node: usize) -> Option<[f32; 3]> {
    let scale = Trs::nearest(&scene.unhidden_rest_pose().world[node]).scale;
    let stored = scale.as_vec3().to_array();
    (stored.iter().all(|axis| axis.is_normal()) && !scale.abs_diff_eq(DVec3::ONE, SCALE_NOISE)).then_some(stored)
}

/// Where a socket is when its node has this world transform.
pub fn socket_world(socket: &Socket, node: &DAffine3) -> DAffine3 {
    socket.rest_scale.map_or(*node, |scale| *node * DAffine3::from_scale(Vec3::from(scale).as_dvec3().recip()))
}

fn layout(settings: &Settings, frames: u64) -> Option<Layout> {
    let points = Socket::TEXELS * settings.clips.sockets.len();
    LayoutLimits { columns: None, ..settings.textures.limits }.fit(points as u32, frames)
}
