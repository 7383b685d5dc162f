//! The library's only way to the disk: it checks each layer first, and records what was read.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufReader, Cursor};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use openusd::ar::{self, Asset, DefaultResolver, ResolvedPath, Resolver};
use openusd::usda::parser::Parser;
use openusd::usdc;
use vatforge_core::{
    Context, Error, MAX_FILE_BYTES, Result, excerpt, file_name, hash_bytes, hash_file, open_file, read_file,
    relative_path,
};
use vatforge_gltf::SideFile;

use super::arrays::Arrays;
use super::errors::{brief, unreadable};
use super::guard;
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
    refusal: Option<Error>,
    /// Whether some layer may blend the samples of two others, whose tickets are not neighbours.
    blends_layers: bool,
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

    /// The first layer that was refused, if any.
    pub fn refusal(&self) -> Result<()> {
        self.log.borrow().refusal.clone().map_or(Ok(()), Err)
    }

    pub fn source(&self) -> SourceFile {
        let mut hashes = self.log.borrow().hashes.clone();
        let hash = hashes.remove(Path::new(&self.root)).unwrap_or_default();
        let side_files = hashes.into_iter().map(|(path, hash)| SideFile { path: self.relative(&path), hash });
        SourceFile { name: file_name(&self.given), hash, side_files: side_files.collect() }
    }

    /// Where an image that `layer` names is. One that may not be followed is given back as it is, and will not load.
    pub fn locate_image(&self, name: &str, layer: &str) -> String {
        relative_path(name).map_or(name.to_owned(), |name| self.identify(&name, Some(&ResolvedPath::new(layer))))
    }

    pub fn image(&self, identifier: &str) -> Result<Vec<u8>> {
        let is_ours = self.log.borrow().identifiers.contains(identifier);
        let resolved = self.resolve(identifier).filter(|_| is_ours);
        self.bytes(&resolved.ok_or_else(|| Error::malformed("the image is missing"))?)
    }

    /// The library's own error has no line, so a root layer that is text is parsed again to find it.
    pub fn syntax_error(&self) -> Option<Error> {
        let bytes = read_file(Path::new(&self.root), MAX_FILE_BYTES).ok()?;
        let text = guard::check_text(&bytes).ok()?;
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
        self.log.borrow_mut().refusal.get_or_insert(error);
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
        if path.is_file() && !self.log.borrow().blends_layers && head_of(path)?.starts_with(usdc::MAGIC) {
            let (file, length) = open_file(path)?;
            let survey = guard::check_binary(BufReader::new(file), length)?;
            let mut log = self.log.borrow_mut();
            log.blends_layers |= survey.blends_layers;
            log.hashes.insert(path.to_path_buf(), hash_file(path)?);
            return self.arrays.load(path, survey);
        }
        let mut bytes = self.bytes(path)?;
        vatforge_gltf::refuse_placeholder(&bytes)?;
        let mut blends_layers = false;
        if bytes.starts_with(usdc::MAGIC) {
            blends_layers = guard::check_binary(Cursor::new(&bytes), bytes.len() as u64)?.blends_layers;
        } else if !bytes.starts_with(b"PK") {
            let text = guard::check_text(&bytes)?.into_owned();
            blends_layers = text.contains(guard::BLENDS_LAYERS);
            bytes = text.into_bytes();
        }
        self.log.borrow_mut().blends_layers |= blends_layers;
        Ok(Box::new(Cursor::new(bytes)))
    }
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
