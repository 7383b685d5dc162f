//! A bake that is decided, and can be described, played or written.

use serde_json::{Map, Value};
use vatforge_core::{Finding, Result, Staging};
use vatforge_deform::Deviation;
use vatforge_package::manifest::{Box3, MESHOPT, Source};
use vatforge_package::play::{FrameStream, Layer, Playback, Player, Textures, UniqueVertices};
use vatforge_package::{Manifest, StaticMesh};

use crate::colors;
use crate::encoding::{FrameErrors, Tolerance};
use crate::findings;
use crate::lods::Lods;
use crate::mesh::static_mesh;
use crate::motion_findings::still_clips;
use crate::parts::{self, section_bounds};
use crate::plan::Plan;
use crate::search::{self, Additions, Candidate, TradeOff, WorstInPlay};
use crate::sockets::Sockets;

/// What a manifest records of where its package came from.
#[derive(Debug, Default)]
pub struct Provenance {
    pub sources: Vec<Source>,
    pub settings: Map<String, Value>,
}

pub struct Bake<'a> {
    name: String,
    chosen: Candidate<'a>,
    sockets: Sockets,
    /// By clip, then by section.
    section_bounds: Vec<Vec<Box3>>,
    pub mesh: StaticMesh,
}

/// What [`Bake::write`] staged.
#[derive(Debug)]
pub struct Written {
    /// It lacks only the hashes, since the caller may stage more files.
    pub manifest: Manifest,
    pub proof: Proof,
}

/// How close a bake is to its source, and all that it has to say.
#[derive(Debug)]
pub struct Proof {
    /// The worst errors on the stored frames.
    pub stored: Deviation,
    pub in_play: WorstInPlay,
    pub findings: Vec<Finding>,
}

impl<'a> Bake<'a> {
    /// Searches for the mode, format and frames, and builds the mesh. `name` is the stem of the package's files.
    pub fn new(plan: Plan<'a>, name: &str) -> Result<Self> {
        let chosen = search::choose(plan)?;
        let Candidate { plan, encoded, .. } = &chosen;
        let sockets = Sockets::new(plan, name, |node| encoded.anchor(plan, node))?;
        Self::of(chosen, sockets, name)
    }

    pub(crate) fn of(chosen: Candidate<'a>, sockets: Sockets, name: &str) -> Result<Self> {
        let Candidate { plan, encoded, .. } = &chosen;
        let index_set = plan.settings.mesh.index_uv;
        let mesh = static_mesh(&plan.model, encoded.shape(plan), name, index_set, |point| encoded.index_uv(point));
        let section_bounds = section_bounds(plan, &plan.timeline.clips.iter().collect::<Vec<_>>())?;
        Ok(Self { name: name.into(), chosen, sockets, section_bounds, mesh })
    }

    /// The plan, with the frames that were chosen.
    pub fn plan(&self) -> &Plan<'a> {
        &self.chosen.plan
    }

    /// The manifest that it would have without LODs.
    pub fn manifest(&self) -> Manifest {
        self.manifest_with(Additions { sockets: self.sockets.clone(), ..Additions::default() })
    }

    fn manifest_with(&self, additions: Additions) -> Manifest {
        let mut manifest = self.chosen.manifest(&self.name, additions);
        parts::describe(&mut manifest, &self.chosen.plan, &*self.chosen.encoded, &self.section_bounds);
        manifest.requires.extend(self.chosen.plan.settings.mesh.is_compressed.then(|| MESHOPT.into()));
        manifest
    }

    /// The nearest ways to bake on each side of limits that nothing meets.
    pub fn trade_offs(&self) -> &[TradeOff] {
        &self.chosen.nearest
    }

    /// Measures it as it plays, without writing it.
    pub fn prove(&mut self) -> Result<Proof> {
        if self.chosen.stored.is_none() {
            self.chosen.measure(Tolerance::ANY)?;
        }
        self.proof(self.chosen.stored.unwrap_or_default())
    }

    fn proof(&mut self, stored: FrameErrors) -> Result<Proof> {
        self.chosen.measure_between()?;
        let Candidate { plan, encoded, .. } = &self.chosen;
        let in_play = self.chosen.worst_in_play(stored)?;
        let error = f64::from(stored.worst.position);
        let mut found = self.chosen.findings.clone();
        found.extend(findings::position_error(plan, &**encoded, error));
        found.extend(findings::turned_directions(plan, &**encoded, stored.worst));
        found.extend(self.chosen.between_finding(&in_play, error)?);
        found.extend(encoded.findings(stored.worst));
        found.extend(colors::blend_finding(plan)?);
        found.extend(still_clips(plan)?);
        found.extend(findings::of_plan(plan));
        Ok(Proof { stored: stored.worst, in_play, findings: found })
    }

    /// Plays the texels that it would write, by `manifest`, which is [`Self::manifest`] with any changes to its clips.
    pub fn player(&self, manifest: Manifest, vertices: UniqueVertices) -> Result<Player<'_>> {
        Player::new(manifest, vertices, Unwritten(&self.chosen))
    }

    /// Puts a mesh with some of its vertices where they would play at a time in the `clip`th clip.
    pub fn pose(&self, mesh: StaticMesh, clip: usize, time: f64) -> Result<StaticMesh> {
        let manifest = self.manifest();
        let vertices = UniqueVertices::of_mesh(&manifest, &mesh);
        Playback::new(self.player(manifest, vertices)?)?.pose_mesh(mesh, clip, time)
    }

    /// Stages the meshes and the textures. With LODs, it also puts the full mesh's triangles in cache order.
    pub fn write(&mut self, provenance: Provenance, staging: &mut Staging) -> Result<Written> {
        let Candidate { plan, encoded, .. } = &self.chosen;
        let lods = Lods::new(plan, &**encoded, &mut self.mesh)?;
        let errors = encoded.write(plan, &self.name, staging)?.or(self.chosen.stored).unwrap_or_default();
        // A cast writes its sockets once, for all of its members.
        if plan.model.scene.casting.is_none() {
            self.sockets.write(plan, &self.name, staging)?;
        }
        let additions = Additions {
            sockets: self.sockets.clone(),
            levels: lods.levels,
            sources: provenance.sources,
            settings: provenance.settings,
            position_error: errors.worst.position + lods.overhang,
        };
        let manifest = self.manifest_with(additions);
        for (file, mesh) in manifest.mesh_files().zip([&self.mesh].into_iter().chain(&lods.meshes)) {
            staging.write(file, &plan.settings.mesh.encode(mesh)?)?;
        }
        let mut proof = self.proof(errors)?;
        proof.findings.extend(lods.finding);
        Ok(Written { manifest, proof })
    }
}

struct Unwritten<'a>(&'a Candidate<'a>);

impl<'a> Textures<'a> for Unwritten<'a> {
    fn open(&self, layer: Layer<'_>) -> Result<Box<dyn FrameStream + 'a>> {
        Ok(self.0.encoded.stream(&self.0.plan, layer.holds))
    }
}
