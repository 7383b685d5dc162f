//! What each type of prim means for a bake.

use openusd::sdf::Value;
use vatforge_core::Result;

use super::prim::Prim;
use super::shapes::is_shape;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It only places or hides what is below it.
    Group,
    /// Neither it nor anything below it has a place.
    Data,
    Surface,
    Instancer,
    Skeleton,
    /// It draws something that has no faces.
    NotSurface,
    Unknown,
}

pub(super) fn role(kind: &str) -> Role {
    const SILENT_FAMILIES: [&str; 6] = ["Physics", "Physx", "Render", "Houdini", "OmniGraph", "Mjc"];
    match kind {
        "Mesh" | "TetMesh" => Role::Surface,
        "PointInstancer" => Role::Instancer,
        "Skeleton" => Role::Skeleton,
        "Material" | "Shader" | "NodeGraph" | "GeomSubset" | "BlendShape" | "SkelAnimation" => Role::Data,
        "PackedJointAnimation" | "OpenVDBAsset" | "Field3DAsset" | "Backdrop" | "SpatialAudio" => Role::Data,
        "" | "Xform" | "Scope" | "SkelRoot" | "Camera" => Role::Group,
        "Points" | "BasisCurves" | "NurbsCurves" | "HermiteCurves" | "NurbsPatch" | "Volume" => Role::NotSurface,
        _ if is_shape(kind) => Role::Surface,
        _ if kind.contains("Light") || SILENT_FAMILIES.iter().any(|family| kind.starts_with(family)) => Role::Group,
        _ => Role::Unknown,
    }
}

/// Why a prim that is not a surface is not baked.
pub(super) fn reason(kind: &str) -> &'static str {
    match kind {
        "Points" => "it is a Points prim, which has no faces",
        "BasisCurves" | "NurbsCurves" | "HermiteCurves" => "it is curves, which have no faces",
        "NurbsPatch" => "it is a NURBS patch, and not a mesh",
        "Volume" => "it is a volume, which has no faces",
        _ => "it is a prim of a type that vatforge does not know",
    }
}

/// Whether it is a guide or a proxy, which a final render leaves out. The nearest prim that states a purpose decides.
pub(super) fn is_helper(prim: &Prim) -> Result<bool> {
    Ok(prim.inherited::<String>("purpose")?.is_some_and(|(purpose, _)| purpose == "guide" || purpose == "proxy"))
}

/// Whether it has nothing below it, and a set of variants from which none is chosen.
pub(super) fn lacks_variant(prim: &Prim) -> bool {
    let sets = prim.opinions("variantSetNames").flatten().flat_map(|opinion| match opinion {
        Value::StringListOp(edits) => edits.flatten(),
        Value::TokenListOp(edits) => edits.map(String::from).flatten(),
        _ => Vec::new(),
    });
    let sets: Vec<String> = sets.collect();
    let is_unchosen = || {
        let chosen = prim.in_library().variant_sets().get_all_variant_selections().unwrap_or_default();
        sets.iter().any(|set| chosen.iter().all(|(name, _)| name != set))
    };
    !sets.is_empty()
        && is_unchosen()
        && prim.children().is_ok_and(|all| all.iter().all(|it| role(&it.kind) == Role::Data))
}
