//! Decides how a library's clips reach the model: copied exactly where the rigs are alike, and otherwise retargeted.

use std::cell::OnceCell;

use glam::{DQuat, DVec3};
use vatforge_core::{Error, Result};

use super::binding::{Binding, REMEDY};
use super::body::{Body, Origin};
use super::congruence;
use super::figure::{Figure, NoFigure};
use super::fit::{Fit, Hint};
use super::humanoid::{Anatomy, Roles};
use super::joint_map::{Joint, Line};
use super::names::{Pair, Twins};
use super::retarget::{Plan, for_creature, for_humanoid};
use super::rig::Rig;

/// Two humanoids whose legs or hips differ by a larger share than this are not one rig.
const SAME_BUILD: f64 = 0.02;

pub(super) enum Way<'a> {
    Copy(Binding<'a>, Fit),
    Retarget(Box<Plan>, Twins),
}

impl Way<'_> {
    pub fn twins(&self) -> &Twins {
        match self {
            Self::Copy(binding, _) => &binding.twins,
            Self::Retarget(_, twins) => twins,
        }
    }

    /// Each of the model's nodes that follows one of the library's.
    pub fn pairs(&self) -> Vec<Pair> {
        match self {
            Self::Copy(binding, _) => binding.links.iter().map(|link| link.nodes).collect(),
            Self::Retarget(plan, _) => plan
                .drives
                .iter()
                .filter_map(|drive| Some(Pair { model: drive.node, library: drive.source()? }))
                .collect(),
        }
    }
}

/// The model, with what is worth working out only once for all libraries.
pub(super) struct Model<'a> {
    pub rig: Rig<'a>,
    bodies: Vec<Body>,
    anatomy: Anatomy,
    figure: OnceCell<std::result::Result<Figure, NoFigure>>,
}

impl<'a> Model<'a> {
    pub fn new(rig: Rig<'a>) -> Self {
        let bodies = Body::candidates(&rig);
        Self { anatomy: Anatomy::find(&rig, &bodies[0], &Roles::new()), bodies, rig, figure: OnceCell::new() }
    }
}

/// The model and one library. Each array has the model's entry first.
pub(super) struct Couple<'a> {
    rigs: [&'a Rig<'a>; 2],
    bodies: [Vec<Body>; 2],
    pub anatomies: [Anatomy; 2],
    figures: [std::result::Result<Figure, NoFigure>; 2],
    twins: Twins,
    has_map: bool,
}

impl<'a> Couple<'a> {
    pub fn new(model: &'a Model, library: &'a Rig, lines: &[Line]) -> Self {
        let rigs = [&model.rig, library];
        let mut twins = Twins::new(rigs[0], rigs[1]);
        for line in lines {
            match (line.model, line.library) {
                (Joint::Node(model), Some(Joint::Node(library))) => twins.join(Pair { model, library }),
                (Joint::Node(model), None) => twins.part(model),
                _ => {}
            }
        }
        let mut bodies = [model.bodies.clone(), Body::candidates(library)];
        let borrowed = bodies[1][0].borrowed(library, &bodies[0][0], &twins);
        bodies[1].extend(borrowed);

        let mut anatomies = [model.anatomy.clone(), Anatomy::find(library, &bodies[1][0], &Roles::new())];
        let of_model = |anatomy: &Anatomy| Figure::of_model(rigs[0], anatomy, &model.bodies);
        let own = if lines.is_empty() {
            model.figure.get_or_init(|| of_model(&model.anatomy)).clone()
        } else {
            let given = given_roles(lines, &anatomies);
            anatomies = [0, 1].map(|side| Anatomy::find(rigs[side], &bodies[side][0], &given[side]));
            for line in lines.iter().filter(|line| line.library.is_none()) {
                anatomies[0]
                    .roles
                    .retain(|&role, &mut node| ![Joint::Role(role), Joint::Node(node)].contains(&line.model));
            }
            of_model(&anatomies[0])
        };
        let figures = [own, Figure::of_library(library, &anatomies[1], &bodies[1])];
        for (anatomy, figure) in anatomies.iter_mut().zip(&figures) {
            figure.iter().for_each(|figure| anatomy.clone_from(&figure.anatomy));
        }
        Self { rigs, bodies, anatomies, figures, twins, has_map: !lines.is_empty() }
    }

    pub fn choose(&self) -> Result<Way<'a>> {
        let unambiguous = self.twins.require_no_tie(self.rigs[0], self.rigs[1]);
        if let Some(copy) = unambiguous.as_ref().ok().and_then(|()| self.copy_by_names()) {
            return Ok(copy);
        }
        if let Some([model, library]) = self.humanoids() {
            model.anatomy.require_no_tie(self.rigs[0], "the model's")?;
            library.anatomy.require_no_tie(self.rigs[1], "its")?;
            let plan = || for_humanoid::plan(self.rigs, model, library, &self.twins.pairs(self.rigs[0]));
            let retarget = || Way::Retarget(plan().into(), self.twins.clone());
            return Ok(self.copy_by_places(&self.role_pairs()).unwrap_or_else(retarget));
        }
        unambiguous?;
        self.as_creatures()
    }

    fn humanoids(&self) -> Option<[&Figure; 2]> {
        Some([self.figures[0].as_ref().ok()?, self.figures[1].as_ref().ok()?])
    }

    fn role_pairs(&self) -> Vec<Pair> {
        let [own, theirs] = &self.anatomies;
        own.roles.iter().filter_map(|(role, &model)| Some(Pair { model, library: *theirs.roles.get(role)? })).collect()
    }

    fn copy_by_names(&self) -> Option<Way<'a>> {
        let binding = Binding::new(self.rigs[0], self.rigs[1], self.twins.clone());
        binding.check_coverage().and_then(|()| binding.check_hierarchy()).ok()?;
        let fit = Fit::new(&binding, self.hint())?;
        // Limbs that have other names would otherwise stay stiff on a trunk that moves.
        let leaves_limbs_out = self.humanoids().is_some()
            && self
                .role_pairs()
                .iter()
                .any(|pair| self.twins.of_model[pair.model].is_none() && self.twins.of_library[pair.library].is_none());
        let is_alike = fit.is_exact(&binding, &self.bodies[0][0].has_flesh) && self.is_built_alike(fit.world.scale);
        (is_alike && !leaves_limbs_out).then_some(Way::Copy(binding, fit))
    }

    fn copy_by_places(&self, known: &[Pair]) -> Option<Way<'a>> {
        let [model, library] = self.rigs;
        let hint = self.hint();
        let (mut twins, world) = hint.turns().find_map(|turn| congruence::twins(model, library, known, turn))?;
        for pair in self.twins.pairs(model).into_iter().filter(|pair| model.has_mesh[pair.model]) {
            twins.join(pair);
        }
        let is_carried =
            |node: usize| [node].into_iter().chain(model.ancestors(node)).any(|up| twins.of_model[up].is_some());
        let is_whole = (0..model.in_skin.len())
            .all(|node| !model.in_skin[node] || !self.bodies[0][0].has_flesh[node] || is_carried(node));
        let binding = Binding::new(model, library, twins);
        let fit = Fit::of_like_poses(&binding, world, hint);
        (is_whole && binding.check_hierarchy().is_ok() && self.is_built_alike(world.scale))
            .then_some(Way::Copy(binding, fit))
    }

    /// Bones that the clips stretch, and the parts of a rigid character, give a fit nothing to compare.
    fn is_built_alike(&self, scale: f64) -> bool {
        let Some([model, library]) = self.humanoids().filter(|figures| figures.iter().all(|it| it.shows_facing)) else {
            return true;
        };
        let measures = [Figure::leg_length, Figure::hip_width];
        measures
            .into_iter()
            .all(|measure| (measure(model) - scale * measure(library)).abs() <= SAME_BUILD * model.leg_length())
    }

    /// How a copy must be turned and moved for the character to face and stand as it does at rest.
    fn hint(&self) -> Hint {
        let Some([model, library]) = self.humanoids() else { return Hint::default() };
        let turn = model.turn_from(library);
        // A frame of some clip may face any way, so it is taken only as proof that the two rigs stand back to back.
        let is_opposite = turn.angle_between(DQuat::from_rotation_y(std::f64::consts::PI)) < 0.1;
        let ankles = |figure: &Figure| figure.reference.to_world.transform_point3(DVec3::Y * figure.ankle_height());
        Hint {
            turn: Some(turn).filter(|_| library.shows_facing || is_opposite),
            standing: (model.shows_floor && library.shows_floor).then(|| [ankles(model), ankles(library)]),
            is_bind_pose: library.reference.body.origin == Origin::Bind,
        }
    }

    fn as_creatures(&self) -> Result<Way<'a>> {
        let [model, library] = self.rigs;
        let mut twins = self.twins.clone();
        let has_tables = self.anatomies.iter().all(|anatomy| anatomy.has_stated_sides);
        self.role_pairs().into_iter().filter(|_| has_tables).for_each(|pair| twins.join(pair));
        let binding = Binding::new(model, library, twins);
        let refusal = |error: Error| Error::new(format!("{}{}", error.cause, self.why_not_humanoids()), error.remedy);
        if !self.has_map {
            binding.check_coverage().and_then(|()| binding.check_hierarchy()).map_err(refusal)?;
            if matches!(self.figures, [Ok(_), Err(NoFigure::OnFourLegs)] | [Err(NoFigure::OnFourLegs), Ok(_)]) {
                return Err(refusal(Error::new("its clips are for another kind of body", REMEDY)));
            }
        }
        let mut pairs = binding.twins.pairs(model);
        pairs.retain(|pair| {
            model.is_joint[pair.model] || library.is_keyed[pair.library] && !model.is_above_joint[pair.model]
        });
        if let Some(copy) = self.copy_by_places(&pairs) {
            return Ok(copy);
        }
        // A rest pose may be any frame of a clip, so it is the last to be believed.
        let trusted = self.bodies[1].iter().find(|body| body.origin != Origin::Rest).unwrap_or(&self.bodies[1][0]);
        let plan = for_creature::plan(self.rigs, [&self.bodies[0][0], trusted], &pairs);
        Ok(Way::Retarget(plan.ok_or_else(|| refusal(binding.too_few_matches()))?.into(), binding.twins))
    }

    /// The end of a sentence, which is empty unless just one of the two is a humanoid.
    fn why_not_humanoids(&self) -> String {
        match &self.figures {
            [Err(why), Ok(_)] => format!("; the clips are a humanoid's, but the model {why}"),
            [Ok(_), Err(why)] => format!("; the model is a humanoid, but this rig {why}"),
            _ => String::new(),
        }
    }
}

/// A line gives both of its joints one role: the one that it names, or else the one that either joint was found to have.
fn given_roles(lines: &[Line], found: &[Anatomy; 2]) -> [Roles; 2] {
    let mut given = [Roles::new(), Roles::new()];
    for joints in lines.iter().filter_map(|line| Some([line.model, line.library?])) {
        let role = match joints {
            [Joint::Role(role), _] | [_, Joint::Role(role)] => Some(role),
            [Joint::Node(model), Joint::Node(library)] => found[1].role_of(library).or(found[0].role_of(model)),
        };
        for (given, joint) in given.iter_mut().zip(joints) {
            if let (Some(role), Joint::Node(node)) = (role, joint) {
                given.insert(role, node);
            }
        }
    }
    given
}
