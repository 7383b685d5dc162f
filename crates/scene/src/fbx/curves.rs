//! The curves of each take, by what they set.

use std::collections::HashMap;

use ufbx::{AnimCurve, AnimLayer, AnimStack, AnimValue, Element, ElementType};
use vatforge_core::Result;
use vatforge_fbx::load;

use super::key_times::{Sampler, Span, hull, keyed_span, reach};

pub(super) const VISIBILITY: &str = "Visibility";
/// A property may take its value from one that takes it from another, but not more often than this.
const MOST_LINKS: usize = 16;

/// By element id, the values that set it, each with the name of its property.
type ByElement<'a> = HashMap<u32, Vec<(&'a str, &'a AnimValue)>>;

pub(super) struct Curves<'a> {
    pub stack: &'a AnimStack,
    /// The take without its muted layers, if it has any.
    audible: Option<ufbx::AnimRoot>,
    /// What can move a vertex.
    posing: ByElement<'a>,
    /// Everything else.
    others: ByElement<'a>,
    /// Layer weights, which move everything.
    pub shared: Vec<&'a AnimCurve>,
}

/// One for each take, in the file's order.
pub(super) fn read<'a>(fbx: &'a ufbx::Scene, sampler: &mut Sampler) -> Result<Vec<Curves<'a>>> {
    let is_link = |link: &&ufbx::Connection| !link.src_prop.is_empty() && !link.dst_prop.is_empty();
    let links: Vec<&ufbx::Connection> = fbx.connections_dst.iter().filter(is_link).collect();
    let read_take = |stack: &'a AnimStack| {
        let keyed: usize = stack.layers.iter().map(|layer| layer.anim_props.len()).sum();
        sampler.charge(fbx.nodes.len() + links.len() * stack.layers.len().max(1) + keyed)?;
        Curves::of(fbx, stack, &links)
    };
    (&fbx.anim_stacks).into_iter().map(read_take).collect()
}

impl<'a> Curves<'a> {
    fn of(fbx: &ufbx::Scene, stack: &'a AnimStack, links: &[&'a ufbx::Connection]) -> Result<Self> {
        let layers = audible_layers(stack);
        let options = ufbx::AnimOpts {
            layer_ids: ufbx::ListOpt::Owned(layers.iter().map(|layer| layer.element.typed_id).collect()),
            ..ufbx::AnimOpts::default()
        };
        let create = || ufbx::create_anim(fbx, options).map_err(|error| load::explain(&error));
        let audible = (layers.len() < stack.layers.len()).then(create).transpose()?;
        let mut curves = Self { stack, audible, posing: HashMap::new(), others: HashMap::new(), shared: Vec::new() };
        for keyed in layers.iter().flat_map(|layer| &layer.anim_props) {
            curves.add(&keyed.element, &keyed.prop_name, &keyed.anim_value);
        }
        for link in links {
            let (source, property) = origin(link);
            for layer in &layers {
                if let Some(keyed) = ufbx::find_anim_prop(layer, source, property) {
                    curves.add(&link.dst, &link.dst_prop, &keyed.anim_value);
                }
            }
        }
        Ok(curves)
    }

    fn add(&mut self, element: &Element, property: &'a str, value: &'a AnimValue) {
        let poses = match element.type_ {
            ElementType::Node => ["Translation", "Rotation", "Scaling"].iter().any(|word| property.contains(word)),
            ElementType::BlendChannel | ElementType::Mesh => true,
            ElementType::AnimLayer => return self.shared.extend(curves_in(value)),
            _ => false,
        };
        let list = if poses { &mut self.posing } else { &mut self.others };
        list.entry(element.element_id).or_default().push((property, value));
    }

    pub fn anim(&self) -> &ufbx::Anim {
        self.audible.as_deref().unwrap_or(&self.stack.anim)
    }

    /// Whether the take sets something of an element that can move a vertex.
    pub fn poses(&self, element: &Element) -> bool {
        self.posing.contains_key(&element.element_id)
    }

    /// The curves that can move a vertex, on those of an element's properties that are wanted.
    pub fn on(&self, element: &Element, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a AnimCurve> {
        select(&self.posing, element, wanted)
    }

    /// The curves of an element's other properties, such as its visibility or colour.
    pub fn others_on(&self, element: &Element, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a AnimCurve> {
        select(&self.others, element, wanted)
    }

    /// The values, one for each layer, that set one property that can move a vertex.
    pub fn values_on(&self, element: &Element, wanted: &str) -> impl Iterator<Item = &'a AnimValue> {
        let keyed = self.posing.get(&element.element_id).into_iter().flatten();
        keyed.filter(move |(property, _)| *property == wanted).map(|(_, value)| *value)
    }

    /// The values that set a node's visibility, with or without curves.
    pub fn visibility_of(&self, node: &ufbx::Node) -> impl Iterator<Item = &'a AnimValue> {
        let keyed = self.others.get(&node.element.element_id).into_iter().flatten();
        keyed.filter(|(property, _)| *property == VISIBILITY).map(|(_, value)| *value)
    }

    /// From the first key to the last, within the take's own range: takes may be ranges of the same curves.
    /// Visibility that never changes counts only in a take that has nothing else.
    pub fn span(&self, cached: Option<Span>) -> Option<Span> {
        let posing = self.posing.values().flatten().flat_map(|(_, value)| curves_in(value));
        let showing = self.others.values().flatten().filter(|(property, _)| *property == VISIBILITY);
        let showing: Vec<&AnimCurve> = showing.flat_map(|(_, value)| curves_in(value)).collect();
        let mut curves: Vec<&AnimCurve> = posing.chain(showing.iter().copied().filter(|curve| varies(curve))).collect();
        if curves.is_empty() && cached.is_none() {
            curves = showing;
        }
        let covered = |measure: fn(&AnimCurve) -> Option<Span>| {
            curves.iter().filter_map(|curve| measure(curve)).chain(cached).reduce(hull)
        };
        let reach = covered(reach)?;
        let within = (reach.0.max(self.stack.time_begin), reach.1.min(self.stack.time_end));
        if within.0 < within.1 { Some(within) } else { covered(keyed_span) }
    }
}

fn select<'a>(
    list: &ByElement<'a>,
    element: &Element,
    wanted: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'a AnimCurve> {
    let keyed = list.get(&element.element_id).into_iter().flatten();
    keyed.filter(move |(property, _)| wanted(property)).flat_map(|(_, value)| curves_in(value))
}

pub(super) fn curves_in(value: &AnimValue) -> impl Iterator<Item = &AnimCurve> {
    value.curves.iter().flatten().map(|curve| &**curve)
}

/// Whether a curve's keys differ by more than the noise that baking leaves.
pub(super) fn varies(curve: &AnimCurve) -> bool {
    curve.max_value - curve.min_value > 1e-4 * curve.max_value.abs().max(1.0)
}

pub(super) fn is_set(element: &Element, property: &str) -> Option<bool> {
    element.props.find_prop(property).map(|found| found.value_vec4.x != 0.0)
}

/// ufbx plays every layer. Soloing a layer silences the others, but for the base that they are laid over.
fn audible_layers(stack: &AnimStack) -> Vec<&AnimLayer> {
    let is = |layer: &AnimLayer, property: &str| is_set(&layer.element, property) == Some(true);
    let any_solo = stack.layers.iter().any(|layer| is(layer, "Solo"));
    let is_audible =
        |&(place, layer): &(usize, &AnimLayer)| !is(layer, "Mute") && (!any_solo || place == 0 || is(layer, "Solo"));
    (&stack.layers).into_iter().enumerate().filter(is_audible).map(|(_, layer)| layer).collect()
}

/// The element and property at the start of a chain of links.
fn origin(link: &ufbx::Connection) -> (&Element, &str) {
    let chain = std::iter::successors(Some(link), |link| {
        let incoming: &[ufbx::Connection] = &link.src.connections_dst;
        // ufbx sorts them by the property that they set.
        let first = incoming.partition_point(|other| *other.dst_prop < *link.src_prop);
        let same = incoming[first..].iter().take_while(|other| *other.dst_prop == *link.src_prop);
        same.take(MOST_LINKS).find(|other| !other.src_prop.is_empty())
    });
    let first = chain.take(MOST_LINKS).last().unwrap_or(link);
    (&first.src, &first.src_prop)
}
