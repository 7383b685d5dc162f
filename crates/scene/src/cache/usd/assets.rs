//! The library's only way to the disk: it checks each layer first, and records what was read.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, BufReader, Cursor};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use openusd::ar::{self, Asset, DefaultResolver, ResolvedPath, Resolver};
use openusd::sdf::{self, FileFormat, LayerData, LayerRegistry, Value};
use openusd::usda::parser::Parser;
use openusd::usdc;
use vatforge_core::{
    Context, Error, MAX_FILE_BYTES, Result, excerpt, file_name, hash_bytes, hash_file, open_file, read_file,
    relative_path,
};
use vatforge_gltf::SideFile;

use super::arrays::Arrays;
use super::errors::{brief, unreadable};
use super::spline::{self, Spline};
use super::{guard, text};
use crate::SourceFile;
use crate::cache::{frames, head_of};

#[derive(Clone)]
pub(super) struct Assets {
    root: String,
    /// The root layer as the user spelled it.
    given: PathBuf,
    log: Rc<RefCell<Log>>,
    pub arrays: Rc<Arrays>,
}

#[derive(Default)]
struct Log {
    hashes: BTreeMap<PathBuf, String>,
    /// Absolute paths that we made, as opposed to ones written in a layer.
    identifiers: HashSet<String>,
    /// Where each layer's identifier leads, since a package has to be opened to tell.
    layers: HashMap<String, ResolvedPath>,
    /// The library reports a layer that we refused as missing, or not at all.
    refusals: Vec<Error>,
    /// The splines of text layers by their tickets, and those of each binary layer by their attributes.
    text_splines: Vec<String>,
    binary_splines: HashMap<PathBuf, HashMap<sdf::Path, Rc<[u8]>>>,
}

impl Assets {
    pub fn new(path: &Path) -> Result<Self> {
        let root = path.canonicalize().map_err(frames::unreadable)?.into_os_string().into_string();
        let root =
            root.map_err(|_| Error::new("the path is not Unicode, which USD needs", "rename the file or folder"))?;
        let log = Log { identifiers: HashSet::from([root.clone()]), ..Log::default() };
        Ok(Self { root, given: path.to_owned(), log: Rc::new(RefCell::new(log)), arrays: Rc::default() })
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    /// Why layers were refused.
    pub fn refusals(&self) -> Vec<Error> {
        self.log.borrow().refusals.clone()
    }

    pub fn source(&self) -> SourceFile {
        let mut hashes = self.log.borrow().hashes.clone();
        let hash = hashes.remove(Path::new(&self.root)).unwrap_or_default();
        let side_files = hashes.into_iter().map(|(path, hash)| SideFile { path: self.relative(&path), hash });
        SourceFile { name: file_name(&self.given), hash, side_files: side_files.collect() }
    }

    /// The identifier of a file that `layer` names. One that may not be followed is given back as it is, and will not load.
    pub fn locate(&self, name: &str, layer: &str) -> String {
        let anchor = self.resolve_layer(layer).unwrap_or_else(|| ResolvedPath::new(layer));
        relative_path(name).map_or(name.to_owned(), |name| self.identify(&name, Some(&anchor)))
    }

    /// A layer that is no part of the stage, if it exists.
    pub fn read_layer(&self, identifier: &str) -> Result<Option<LayerData>> {
        let earlier = self.log.borrow().refusals.len();
        let layer = self.parse_layer(identifier);
        let refusal = self.log.borrow_mut().refusals.drain(earlier..).next();
        refusal.map_or(layer, Err)
    }

    fn parse_layer(&self, identifier: &str) -> Result<Option<LayerData>> {
        let Some(path) = self.resolve_layer(identifier) else { return Ok(None) };
        let unknown = || Error::malformed(format!("{} is not named like a USD file", excerpt(&file_name(&path))));
        let format = format_of(&path).ok_or_else(unknown)?;
        format.read(self, &path).map(Some).map_err(unreadable).in_file(&path)
    }

    /// An attribute's spline. `placeholder` gives the field that stands for it in a text layer.
    pub fn spline(
        &self,
        layer: &str,
        path: &sdf::Path,
        placeholder: impl FnOnce() -> Result<Option<Value>>,
    ) -> Result<Option<Spline>> {
        let file = self.resolve_layer(layer).map(|file| file.to_path_buf()).unwrap_or_default();
        let log = self.log.borrow();
        if let Some(packed) = log.binary_splines.get(&file).and_then(|splines| splines.get(path)) {
            return spline::binary::parse(packed);
        }
        let ticket = |spline: Value| {
            let knots = spline.try_as_dictionary()?.remove("knots")?.try_as_value_vec()?;
            knots.into_iter().next()?.try_as_dictionary()?.remove("time")?.try_as_double()
        };
        let body = placeholder()?.and_then(ticket).and_then(|ticket| log.text_splines.get(ticket as usize));
        spline::text::parse(body.ok_or_else(|| Error::malformed("its spline is damaged"))?)
    }

    /// A package stands for its first layer.
    fn resolve_layer(&self, identifier: &str) -> Option<ResolvedPath> {
        if let Some(known) = self.log.borrow().layers.get(identifier) {
            return Some(known.clone());
        }
        let path = self.resolve(identifier)?;
        let format = format_of(&path);
        let path = format.and_then(|format| format.resolve_layer(self, &path)).unwrap_or(path);
        self.log.borrow_mut().layers.insert(identifier.to_owned(), path.clone());
        Some(path)
    }

    pub fn image(&self, identifier: &str) -> Result<Vec<u8>> {
        let is_ours = self.log.borrow().identifiers.contains(identifier);
        let resolved = self.resolve(identifier).filter(|_| is_ours);
        self.bytes(&resolved.ok_or_else(|| Error::malformed("the image is missing"))?)
    }

    /// The library's own error has no line, so a root layer that is text is parsed again to find it.
    pub fn syntax_error(&self) -> Option<Error> {
        let bytes = read_file(Path::new(&self.root), MAX_FILE_BYTES).ok()?;
        let text = text::prepare(&bytes, |_| 0).ok()?;
        let mut parser = Parser::new(&text);
        let error = Error::malformed(format!("the USD text is not valid ({})", brief(parser.parse().err()?)));
        Some(match parser.last_error_highlight() {
            Some(place) => error.at(format_args!("line {}", place.line)),
            None => error,
        })
    }

    fn identify(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        let identifier = DefaultResolver::new().create_identifier(name, anchor);
        self.log.borrow_mut().identifiers.insert(identifier.clone());
        identifier
    }

    fn refuse(&self, error: Error) {
        self.log.borrow_mut().refusals.push(error);
    }

    /// Gives a path as seen from the root layer's folder.
    fn relative(&self, path: &Path) -> String {
        let folder: Vec<Component> =
            Path::new(&self.root).parent().map(|up| up.components().collect()).unwrap_or_default();
        let shared = path.components().zip(&folder).take_while(|(a, b)| a == *b).count();
        let down = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
        folder[shared..].iter().map(|_| "..".into()).chain(down).collect::<Vec<_>>().join("/")
    }

    fn bytes(&self, path: &ResolvedPath) -> Result<Vec<u8>> {
        if ar::is_package_relative_path(&path.to_string_lossy()) {
            return DefaultResolver::new().open_asset(path).and_then(|mut asset| asset.read_all()).map_err(unreadable);
        }
        let bytes = read_file(path, MAX_FILE_BYTES)?;
        self.log.borrow_mut().hashes.insert(path.to_path_buf(), hash_bytes(&bytes));
        Ok(bytes)
    }

    fn layer(&self, path: &ResolvedPath) -> Result<Box<dyn Asset>> {
        if path.is_file() && head_of(path)?.starts_with(usdc::MAGIC) {
            let (file, length) = open_file(path)?;
            let survey = guard::check_binary(BufReader::new(file), length)?;
            let layer = self.arrays.load(path, &survey)?;
            let mut log = self.log.borrow_mut();
            log.hashes.insert(path.to_path_buf(), hash_file(path)?);
            log.binary_splines.insert(path.to_path_buf(), survey.splines);
            return Ok(layer);
        }
        let mut bytes = self.bytes(path)?;
        vatforge_gltf::refuse_placeholder(&bytes)?;
        let mut log = self.log.borrow_mut();
        if bytes.starts_with(usdc::MAGIC) {
            let survey = guard::check_binary(Cursor::new(&bytes), bytes.len() as u64)?;
            log.binary_splines.insert(path.to_path_buf(), survey.splines);
            guard::backdate(&mut bytes, 0);
        } else if !bytes.starts_with(b"PK") {
            let keep_spline = |body: &str| {
                log.text_splines.push(body.to_owned());
                log.text_splines.len() - 1
            };
            bytes = text::prepare(&bytes, keep_spline)?.into_bytes();
        }
        Ok(Box::new(Cursor::new(bytes)))
    }
}

/// The name of a layer in a package ends with a bracket.
fn format_of(path: &Path) -> Option<&'static dyn FileFormat> {
    LayerRegistry::find_by_extension(path.extension()?.to_str()?.trim_end_matches(']'))
}

impl Resolver for Assets {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        if name.is_empty() || self.log.borrow().identifiers.contains(name) {
            return name.to_owned();
        }
        relative_path(name).map_or(name.to_owned(), |name| self.identify(&name, anchor))
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        // A layer in a package is named after its package.
        let file = ar::split_package_relative_path_outer(identifier).map_or(identifier.to_owned(), |(outer, _)| outer);
        let is_ours = |name: &str| self.log.borrow().identifiers.contains(name);
        if is_ours(identifier) || is_ours(&file) {
            return DefaultResolver::new().resolve(identifier);
        }
        if self.get_extension(&file).starts_with("usd") {
            self.refuse(Error::new(
                format!(
                    "the layer {} is not named by a relative path, and only those are followed",
                    excerpt(identifier)
                ),
                "export with relative paths, or flattened into one file",
            ));
        }
        None
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let shown = if **path == *Path::new(&self.root) { self.given.clone() } else { path.to_path_buf() };
        self.layer(path).in_file(&shown).inspect_err(|error| self.refuse(error.clone())).map_err(io::Error::other)
    }
}
