//! A bake of several models that have one joint texture.

use vatforge_core::{Error, Finding, Result, Staging};

use crate::bake::Bake;
use crate::encoding::{Shareable, check_member};
use crate::plan::Plan;
use crate::search::{self, Candidate};
use crate::sockets::Sockets;

/// The frames, joints and sockets that suit every member of a cast.
pub struct CastBake<'a> {
    name: String,
    ensemble: Candidate<'a>,
    sockets: Sockets,
}

impl<'a> CastBake<'a> {
    /// Refuses a model that bone mode cannot play, so that the error is its own and not the whole cast's.
    pub fn check_member(member: &Plan<'_>) -> Result<()> {
        check_member(member)
    }

    /// `ensemble` plans all members as one model. `name` is the stem of the files that they share.
    pub fn new(ensemble: Plan<'a>, name: &str) -> Result<Self> {
        let ensemble = search::choose(ensemble)?;
        let Candidate { plan, encoded, .. } = &ensemble;
        let sockets = Sockets::new(plan, name, |node| encoded.anchor(plan, node))?;
        Ok(Self { name: name.into(), ensemble, sockets })
    }

    /// The size that every member's limits are shares of, in metres.
    pub fn size(&self) -> f64 {
        self.ensemble.plan.size()
    }

    /// What the search has to say of the whole cast.
    pub fn findings(&self) -> &[Finding] {
        &self.ensemble.findings
    }

    /// Stages the files that every member names.
    pub fn write_shared(&self, staging: &mut Staging) -> Result<()> {
        self.shareable()?.write_shared(&self.ensemble.plan, &self.name, staging)?;
        self.sockets.write(&self.ensemble.plan, &self.name, staging)
    }

    /// The bake of one member, which is measured against its own source and writes only its own files.
    pub fn member(&self, mut plan: Plan<'a>, name: &str) -> Result<Bake<'a>> {
        let encoded = self.shareable()?.member(&self.ensemble.plan, &self.name, &mut plan)?;
        Bake::of(self.ensemble.member(plan, encoded)?, self.sockets.clone(), name)
    }

    fn shareable(&self) -> Result<&dyn Shareable> {
        let refusal = || Error::options("this mode has no texture that a cast could share", "use --mode bone");
        self.ensemble.encoded.shareable().ok_or_else(refusal)
    }
}
