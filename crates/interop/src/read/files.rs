//! Finds the files of one export from a folder or from any one of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use vatforge_core::{Error, Result, excerpt, file_name};
use vatforge_package::Package;
use vatforge_package::manifest::SUFFIX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Mesh,
    Position,
    FinePosition,
    Rotation,
    Normal,
    Color,
    SpareColor,
    Lookup,
    Data,
    Material,
    MinMax,
    Clips,
    Remap,
}

/// Each in order of preference.
const IMAGES: &[&str] = &["exr", "tiff", "tif", "png", "tga"];
const MESHES: &[&str] = &["fbx", "glb", "gltf"];

/// How a file's stem ends. The first match counts.
const ENDINGS: &[(&str, &[&str], Role)] = &[
    ("_pos", IMAGES, Role::Position),
    ("_vat", IMAGES, Role::Position),
    ("_pos2", IMAGES, Role::FinePosition),
    ("_rot", IMAGES, Role::Rotation),
    ("_norm", IMAGES, Role::Normal),
    ("_vnrm", IMAGES, Role::Normal),
    ("_col", IMAGES, Role::Color),
    ("_col2", IMAGES, Role::SpareColor),
    ("_lookup", IMAGES, Role::Lookup),
    ("_data", &["json"], Role::Data),
    ("_clips", &["json"], Role::Clips),
    ("-remap_info", &["json"], Role::Remap),
    ("_mat", &["mat"], Role::Material),
    ("_minmax", &["txt"], Role::MinMax),
    ("_mesh", MESHES, Role::Mesh),
    ("_vat", MESHES, Role::Mesh),
    ("", MESHES, Role::Mesh),
];

/// Labs sorts an export into these.
const SUBFOLDERS: &[&str] = &["geo", "tex", "data", "unity", "meshes", "textures", "materials", "export"];

#[derive(Debug, Clone)]
struct Member {
    path: PathBuf,
    export: String,
    role: Role,
    /// Of two files for one job, the one with the lower rank is used.
    rank: usize,
}

impl Member {
    fn new(path: PathBuf) -> Option<Self> {
        let (stem, extension) = (path.file_stem()?.to_str()?, path.extension()?.to_str()?.to_ascii_lowercase());
        let is_mesh = MESHES.contains(&extension.as_str());
        let stem = if is_mesh { Suffixes::split(stem).0 } else { stem };
        let lower = stem.to_ascii_lowercase();
        // Hidden files include the "._" copies that macOS leaves in archives.
        let mut endings = ENDINGS.iter().enumerate().filter(|_| !stem.starts_with('.'));
        let (export, role, rank) = endings.find_map(|(order, (ending, extensions, role))| {
            let rank = extensions.iter().position(|known| *known == extension)?;
            Some((stem[..lower.strip_suffix(ending)?.len()].to_owned(), *role, order * IMAGES.len() + rank))
        })?;
        Some(Self { path, export, role, rank })
    }

    fn is_plain_mesh(&self) -> bool {
        self.role == Role::Mesh && self.path.file_stem().is_some_and(|stem| *stem == *self.export)
    }

    /// A mesh may be called just what its export is, whatever that ends with.
    fn belongs_to(&self, export: &str) -> bool {
        self.export == export || (self.role == Role::Mesh && self.path.file_stem().is_some_and(|stem| stem == export))
    }
}

/// What Labs can append to a mesh's name, as in `cloth_mesh_100F_24FPS`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Suffixes {
    pub frames: Option<f64>,
    pub fps: Option<f64>,
}

impl Suffixes {
    pub fn of(mesh: &Path) -> Self {
        Self::split(&mesh.file_stem().unwrap_or_default().to_string_lossy()).1
    }

    fn split(stem: &str) -> (&str, Self) {
        fn take<'a>(stem: &'a str, unit: &str) -> Option<(&'a str, Option<f64>)> {
            let (rest, digits) = stem.strip_suffix(unit)?.rsplit_once('_')?;
            Some((rest, Some(digits.parse().ok()?)))
        }
        let (stem, fps) = take(stem, "FPS").unwrap_or((stem, None));
        let (stem, frames) = take(stem, "F").unwrap_or((stem, None));
        (stem, Self { frames, fps })
    }
}

/// The files of an export that has at least a position texture.
#[derive(Debug, Clone)]
pub(crate) struct Files {
    pub name: String,
    /// The preferred ones first.
    members: Vec<Member>,
}

impl Files {
    /// Gives nothing if the path is not, and does not hold, an export.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        if path.is_dir() { Self::in_folder(path) } else { Ok(Self::around(path)) }
    }

    /// Those whose position textures are in this very folder.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let mut members = list(folder, |_| false);
        members.retain(|member| member.role == Role::Position);
        members.sort_by_key(|member| (member.export.clone(), member.rank));
        members.dedup_by(|a, b| a.export == b.export);
        members.iter().filter_map(|member| Self::around(&member.path)).collect()
    }

    pub fn has_metadata(&self) -> bool {
        [Role::Data, Role::Material, Role::MinMax, Role::Remap].into_iter().any(|role| self.get(role).is_some())
    }

    fn in_folder(folder: &Path) -> Result<Option<Self>> {
        let members = list(folder, |name| SUBFOLDERS.contains(&name) || name.ends_with("_vat"));
        match Vec::from_iter(export_names(&members))[..] {
            [] => Ok(None),
            [name] => Ok(Some(Self::gather(name, &members, None))),
            ref names => {
                let shown: Vec<_> = names.iter().take(8).map(|name| excerpt(name)).collect();
                let cause = format!("the folder holds {} exports ({})", names.len(), shown.join(", "));
                Err(Error::new(cause, "give the position texture of the one that you want").in_file(folder))
            }
        }
    }

    fn around(file: &Path) -> Option<Self> {
        let given = Member::new(file.to_owned()).filter(|_| file.is_file())?;
        // Most such files are ordinary models, which should not cost a look through their folder.
        let is_beside = |ending: String| file.with_file_name(format!("{}{ending}", given.export)).exists();
        let mut signs = IMAGES.iter().map(|extension| format!("_vat.{extension}")).chain(["-remap_info.json".into()]);
        if given.is_plain_mesh() && !signs.any(is_beside) {
            return None;
        }
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let is_subfolder = SUBFOLDERS.contains(&file_name(&folder.canonicalize().ok()?).to_lowercase().as_str());
        let mut members = list(folder, |name| SUBFOLDERS.contains(&name));
        if is_subfolder {
            let parent = folder.parent().filter(|parent| folder.file_name().is_some() && parent.is_dir());
            members.extend(list(&parent.map_or(folder.join(".."), Path::to_owned), |name| SUBFOLDERS.contains(&name)));
        }
        let name = export_names(&members).into_iter().rfind(|name| given.belongs_to(name))?;
        // Only OpenVAT gives its mesh a plain name. Beside a Labs export, such a file is the source.
        let is_plain = given.is_plain_mesh();
        Some(Self::gather(name, &members, Some(given))).filter(|files| !is_plain || files.is_openvat())
    }

    fn gather(name: &str, all: &[Member], given: Option<Member>) -> Self {
        let mut members: Vec<_> = all.iter().filter(|member| member.belongs_to(name)).cloned().collect();
        if members.iter().any(|member| member.role == Role::Mesh && !member.is_plain_mesh()) {
            members.retain(|member| !member.is_plain_mesh());
        }
        let meshes: Vec<_> = all.iter().filter(|member| member.role == Role::Mesh).collect();
        if let ([only], 1) = (&meshes[..], export_names(all).len()) {
            members.push((*only).clone());
        }
        // After a change of texture format a folder holds both sets, and they must not be mixed.
        let wanted = given.as_ref().and_then(|given| given.path.extension());
        members.sort_by_key(|member| (member.path.extension() != wanted, member.rank));
        Self { name: name.to_owned(), members: given.into_iter().chain(members).collect() }
    }

    pub fn is_openvat(&self) -> bool {
        let is_named_by_labs = |path: &Path| file_name(path).to_lowercase().contains("_pos.");
        self.get(Role::Remap).is_some() || !self.get(Role::Position).is_some_and(is_named_by_labs)
    }

    pub fn get(&self, role: Role) -> Option<&Path> {
        self.members.iter().find(|member| member.role == role).map(|member| member.path.as_path())
    }

    pub fn require(&self, role: Role, what: &str) -> Result<&Path> {
        self.get(role).ok_or_else(|| {
            let cause = format!("the export {} has no {what}", excerpt(&self.name));
            Error::new(cause, "put it with the other files, under the name that the exporter gave it")
        })
    }

    /// One file for each role.
    pub fn chosen(&self) -> impl Iterator<Item = &Path> {
        let roles: Vec<_> = ENDINGS.iter().map(|ending| ending.2).collect();
        let firsts = (0..roles.len()).filter(|&index| !roles[..index].contains(&roles[index]));
        firsts.filter_map(|index| self.get(roles[index])).collect::<Vec<_>>().into_iter()
    }

    /// The names of files that have the role of a chosen one.
    pub fn passed_over(&self) -> BTreeSet<String> {
        let is_chosen = |member: &&Member| self.get(member.role).map(file_name) == Some(file_name(&member.path));
        self.members.iter().filter(|member| !is_chosen(member)).map(|member| file_name(&member.path)).collect()
    }
}

fn export_names(members: &[Member]) -> BTreeSet<&str> {
    members.iter().filter(|member| member.role == Role::Position).map(|member| member.export.as_str()).collect()
}

/// Our own packages name their files as Labs does, and are told apart by their manifest.
fn is_ours(member: &Member) -> bool {
    let name = file_name(&member.path);
    let manifest = member.path.with_file_name(format!("{}{SUFFIX}", member.export));
    ["_pos.", "_col.", "_mesh."].iter().any(|end| name.starts_with(&format!("{}{end}", member.export)))
        && manifest.exists()
        && Package::open(&manifest).map_or(true, |package| package.manifest.files().any(|own| *own == name))
}

/// The recognised files in a folder and in some of its subfolders, in an order that does not depend on the disk.
fn list(folder: &Path, descend: fn(&str) -> bool) -> Vec<Member> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    let folders = folders.iter().filter(|path| descend(&file_name(path).to_lowercase()));
    files
        .into_iter()
        .filter_map(Member::new)
        .filter(|member| !is_ours(member))
        .chain(folders.flat_map(|path| list(path, |_| false)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_of(names: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for path in names.iter().map(|name| folder.path().join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, b"").unwrap();
        }
        folder
    }

    fn found(path: &Path) -> Option<Vec<String>> {
        Files::find(path).unwrap().map(|files| files.chosen().map(file_name).collect())
    }

    #[test]
    fn the_folder_and_every_file_lead_to_the_same_export() {
        let names = ["tex/a_b_pos.exr", "tex/a_b_rot.EXR", "data/a_b_data.json", "geo/a_b_mesh_100F_29.97FPS.fbx"];
        let folder = folder_of(&names);
        for start in names.iter().chain(&[""]) {
            assert_eq!(found(&folder.path().join(start)).unwrap(), names.map(|name| file_name(name.as_ref())));
        }
        assert_eq!(Suffixes::of(names[3].as_ref()), Suffixes { frames: Some(100.0), fps: Some(29.97) });
    }

    #[test]
    fn a_given_file_chooses_among_exports_and_formats() {
        let folder = folder_of(&["a_pos.exr", "a_pos.png", "a_rot.exr", "a_rot.png", "b_vat.exr", "._c_pos.exr"]);
        assert!(Files::find(folder.path()).unwrap_err().cause.contains(r#"2 exports ("a", "b")"#));
        assert_eq!(found(&folder.path().join("a_rot.png")).unwrap(), ["a_pos.png", "a_rot.png"]);
    }

    #[test]
    fn our_own_package_and_a_plain_model_are_not_exports() {
        let folder = folder_of(&["a.vat.json", "a_pos.exr", "a_mesh.glb", "a.glb"]);
        assert_eq!(["", "a_mesh.glb", "a.glb"].map(|name| found(&folder.path().join(name))), [None, None, None]);
        assert_eq!(found(&folder_of(&["tex/b_pos.exr", "geo/b_mesh.fbx", "b.glb"]).path().join("b.glb")), None);
    }
}
