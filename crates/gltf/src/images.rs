//! Reads a file's images, and takes those that cannot be had out of its materials.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;
use vatforge_core::{Context, Error, Result};

use crate::appearance::{Object, is_texture_slot};
use crate::document::is_data_uri;
use crate::{Appearance, Document, json};

/// Exporters record paths of the author's machine, so an image's bare name is also tried in these.
const USUAL_FOLDERS: [&str; 3] = ["", "textures/", "Textures/"];

#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub mime_type: &'static str,
    pub bytes: Arc<[u8]>,
    /// Name, extensions and extras.
    pub fields: Object,
}

impl Image {
    /// Recognises the type by content. Anything else is refused, so that a model cannot have some other file copied
    /// into the output.
    pub fn new(bytes: &[u8], fields: Object) -> Result<Self> {
        let has = |at: usize, magic: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(magic));
        let mime_type = match () {
            () if has(0, b"\x89PNG") => "image/png",
            () if has(0, b"\xFF\xD8\xFF") => "image/jpeg",
            () if has(0, b"RIFF") && has(8, b"WEBP") => "image/webp",
            () if has(0, b"\xABKTX 20") => "image/ktx2",
            () if has(4, b"ftypavi") => "image/avif",
            () if has(0, b"DDS ") => "image/vnd-ms.dds",
            () => {
                let cause = "the image is not PNG, JPEG, WebP, KTX2, AVIF or DDS";
                return Err(Error::new(cause, "save it as PNG or JPEG and export again"));
            }
        };
        Ok(Self { mime_type, bytes: bytes.into(), fields })
    }
}

/// The images that were left out, by name.
#[derive(Debug, Default)]
pub struct DroppedImages {
    pub missing: BTreeSet<String>,
    /// These are in no format that glTF has.
    pub foreign: BTreeSet<String>,
}

/// Gives nothing in the place of an image that is left out.
pub(crate) fn read_all(document: &Document, dropped: &mut DroppedImages) -> Result<Vec<Option<Image>>> {
    let mut read = |index: usize, image: &json::Image| {
        let file = image.uri.as_deref().filter(|uri| !is_data_uri(uri));
        let bare_name = file.and_then(|uri| uri.rsplit(['/', '\\']).next());
        let name = || bare_name.map_or(format!("images[{index}]"), str::to_owned);
        let found = match (&image.uri, image.buffer_view) {
            (Some(uri), _) if file.is_none() => Image::new(&document.load_uri(uri)?, image.rest.clone()),
            (Some(uri), _) => {
                let guesses = USUAL_FOLDERS.map(|folder| format!("{folder}{}", name()));
                let mut places = [uri].into_iter().chain(&guesses);
                let Some((path, bytes)) = places.find_map(|uri| document.find_side_file(uri).ok()) else {
                    dropped.missing.insert(name());
                    return Ok(None);
                };
                document.accept_side_file(path, &bytes)?;
                Image::new(&bytes, image.rest.clone())
            }
            (None, Some(view)) => {
                let bytes = document.view(view)?.0;
                document.charge(bytes.len() as u64)?;
                Image::new(bytes, image.rest.clone())
            }
            (None, None) => return Err(Error::malformed("the image has neither a URI nor a buffer view")),
        };
        dropped.foreign.extend(found.is_err().then(name));
        Ok(found.ok())
    };
    let images = document.root.images.iter().enumerate();
    images.map(|(index, image)| read(index, image).at(format_args!("images[{index}]"))).collect()
}

impl Appearance {
    /// Takes the images that there are. A texture that is left with none goes, and so does each material's use of it.
    pub(crate) fn keep_images(&mut self, images: Vec<Option<Image>>) {
        let image_places = places(images.iter().map(Option::is_some));
        self.images = images.into_iter().flatten().collect();
        if self.images.len() == image_places.len() {
            return;
        }
        let is_kept: Vec<bool> =
            self.textures.iter_mut().map(|texture| renumber_sources(texture, &image_places)).collect();
        let texture_places = places(is_kept.iter().copied());
        let mut is_kept = is_kept.into_iter();
        self.textures.retain(|_| is_kept.next() == Some(true));
        self.materials.iter_mut().for_each(|material| renumber_slots(material, &texture_places));
        // A texture that has lost its fallback can only be read through its extension.
        let without_fallback = self.textures.iter().filter(|texture| !texture.contains_key("source"));
        let extensions = without_fallback.filter_map(|texture| texture.get("extensions")?.as_object());
        self.required_extensions.extend(extensions.flat_map(|extensions| extensions.keys().cloned()));
    }
}

/// Each item's new index, if it is kept.
fn places(is_kept: impl Iterator<Item = bool>) -> Vec<Option<usize>> {
    let mut next = 0..;
    is_kept.map(|is_kept| if is_kept { next.next() } else { None }).collect()
}

/// Gives an index its new value, and says whether what it names is kept.
fn renumber(index: &mut Value, places: &[Option<usize>]) -> bool {
    let place = index.as_f64().and_then(|old| *places.get(old as usize)?);
    place.map(|place| *index = place.into()).is_some()
}

/// Says whether the texture still has an image.
fn renumber_sources(texture: &mut Object, places: &[Option<usize>]) -> bool {
    texture.retain(|key, value| key != "source" || renumber(value, places));
    let mut has_image = texture.contains_key("source");
    if let Some(extensions) = texture.get_mut("extensions").and_then(Value::as_object_mut) {
        extensions.retain(|_, extension| extension.get_mut("source").is_none_or(|source| renumber(source, places)));
        has_image |= extensions.values().any(|extension| extension.get("source").is_some());
    }
    has_image
}

fn renumber_slots(object: &mut Object, places: &[Option<usize>]) {
    object.retain(|name, value| match value.as_object_mut().filter(|_| name != "extras") {
        Some(slot) if is_texture_slot(name, slot) => renumber(&mut slot["index"], places),
        Some(child) => {
            renumber_slots(child, places);
            true
        }
        None => true,
    });
}
