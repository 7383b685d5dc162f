// The NAME.vat.json of a package: its types, and the checks that a player needs before trusting it.

/**
 * @typedef {[number, number, number]} Vec3
 * @typedef {{min: Vec3, max: Vec3}} Box
 * @typedef {{points: number, columns: number, rowsPerFrame: number, framesPerRow: number, width: number, height: number}} Layout
 * @typedef {{format: string, files?: string[]}} TextureEntry
 * @typedef {{name: string, time: number}} ClipEvent
 * @typedef {{name: string, anchor: Vec3, frames: number[][]}} Socket
 * @typedef {{file: string, triangles: number, error: number, distance: number}} Lod
 * @typedef {{firstPoint: number, part?: number | null, tint: boolean, nodes?: string[] | null}} Section
 */

/**
 * @typedef {object} Clip
 * @property {string} name
 * @property {number} firstFrame
 * @property {number} frameCount
 * @property {number} duration In seconds.
 * @property {boolean} loop
 * @property {boolean} interpolate
 * @property {number[] | null} [jumps] Seconds at which the pose changes at once. Each has two frames after the regular ones.
 * @property {Box} range What a texel's 0 and 1 stand for.
 * @property {Box} bounds Holds every pose of the clip.
 * @property {Box[] | null} [sectionBounds] Around each section, on the clip's frames.
 * @property {{file: number, animation: number | null, start: number} | null} [source]
 * @property {number | null} [speed] Metres a second over the ground, if the bake knew it.
 * @property {Vec3[] | null} [track] The root's x, z and yaw on each stored frame.
 * @property {ClipEvent[] | null} [events]
 */

/**
 * @typedef {object} Bones
 * @property {number} joints
 * @property {number} texelsPerJoint
 * @property {number} influences
 * @property {number} maxStretch
 * @property {Box} pivotRange
 * @property {Layout} layout
 * @property {TextureEntry} influenceTexture
 */

/**
 * @typedef {object} Basis
 * @property {number} groups The most groups of four vectors that a point has.
 * @property {boolean} [tangents] Whether tangents are baked.
 * @property {Layout} layout Of the weights, which are in `position`.
 * @property {TextureEntry} vectors
 * @property {Layout} vectorLayout
 */

/**
 * @typedef {object} Fluid
 * @property {TextureEntry} lookup
 * @property {2 | 4} indexBytes
 * @property {Layout} lookupLayout
 * @property {Layout} pointLayout
 * @property {Layout} positionLayout Has two blocks side by side if the source had velocities.
 * @property {(TextureEntry & {min: number[], max: number[]}) | null} [uv]
 */

/**
 * @typedef {{facesCamera: boolean, maxScale: number, spacing: number, rotation?: TextureEntry | null}} Sprite
 * @typedef {TextureEntry & {list: {name: string, components: number, min: number, max: number}[]}} Attributes
 */

/**
 * @typedef {object} Manifest
 * @property {'soft' | 'bone' | 'basis' | 'fluid' | 'sprite'} mode
 * @property {string[] | null} [requires]
 * @property {number} fps
 * @property {number} frameCount
 * @property {{file: string, indexUv: number}} mesh
 * @property {Layout} layout
 * @property {Box} bounds
 * @property {Clip[]} clips
 * @property {TextureEntry} position
 * @property {TextureEntry | null} [normal]
 * @property {TextureEntry | null} [tangent]
 * @property {TextureEntry | null} [color]
 * @property {Bones | null} [bones]
 * @property {Basis | null} [basis]
 * @property {Fluid | null} [fluid]
 * @property {Sprite | null} [sprite]
 * @property {Attributes | null} [attributes] Values for the material, which fill a texel's channels in order.
 * @property {{name: string}[] | null} [parts] What each instance can show or hide.
 * @property {Section[] | null} [sections] Runs of points, each in one part or in none.
 * @property {Socket[] | null} [sockets]
 * @property {(TextureEntry & {layout: Layout}) | null} [socketTexture]
 * @property {Lod[] | null} [lods]
 * @property {{file: string, triangles: number} | null} [shadowMesh]
 * @property {number | null} [cullDistance]
 * @property {{fovDegrees: number, heightPixels: number} | null} [lodView]
 * @property {{members: string[], size: number} | null} [cast] The packages that have the same joint texture.
 * @property {Record<string, string> | null} [hashes]
 */

const KNOWN_FEATURES = ['packed-normals', 'color', 'jumps', 'meshopt', 'paired-directions'];
const PLAIN_FORMATS = ['exr16', 'exr32', 'png16', 'png8', 'png8x2'];
/** Each mode's position formats. @type {Record<string, string[]>} */
const MODES = { soft: [...PLAIN_FORMATS, 'png11'], bone: [...PLAIN_FORMATS, 'exr15'], basis: ['exr32'], fluid: PLAIN_FORMATS, sprite: PLAIN_FORMATS };
export const FORMATS_WITHOUT_FILES = ['position-alpha', 'mesh'];
const MAX_SIDE = 32768;
const MAX_JUMPS = 4096;
const MAX_PARTS = 96;

/**
 * Returns parsed JSON as a manifest, or throws an error that says why it cannot be played.
 * @param {any} json
 * @returns {Manifest}
 */
export function checkManifest(json) {
  if (json?.format !== 'vatforge') {
    throw new Error('this is not a vatforge manifest; give the NAME.vat.json that `vatforge bake` wrote');
  }
  supported(json.version, [1], 'version');
  supported(json.mode, Object.keys(MODES), 'mode');
  for (const feature of list(json.requires, 'requires')) supported(feature, KNOWN_FEATURES, 'required feature');
  need(isCount(json.frameCount), 'frameCount');
  need(isFileName(json.mesh?.file) && isIndex(json.mesh.indexUv), 'mesh');
  need(isBox(json.bounds), 'bounds');
  checkTextures(json);
  need(list(json.clips, 'clips').length > 0, 'clips');
  json.clips.forEach((/** @type {any} */ clip, /** @type {number} */ i) => checkClip(clip, `clips[${i}]`, json.frameCount));
  need(json.requires?.includes('jumps') || !json.clips.some((/** @type {Clip} */ { jumps }) => jumps?.length), 'requires');
  checkParts(json);
  checkSockets(json);
  checkLods(json);
  return json;
}

/**
 * The index of a clip given by name or index.
 * @param {Manifest} manifest
 * @param {string | number} clip
 */
export function clipIndex(manifest, clip) {
  const index = typeof clip === 'number' ? clip : manifest.clips.findIndex(({ name }) => name === clip);
  if (manifest.clips[index]) return index;
  throw new Error(`there is no clip ${JSON.stringify(clip)}; the package has ${names(manifest.clips)}`);
}

/**
 * The index of a socket given by name.
 * @param {Manifest} manifest
 * @param {string} socket
 */
export function socketIndex(manifest, socket) {
  const sockets = manifest.sockets ?? [];
  const index = sockets.findIndex(({ name }) => name === socket);
  if (index >= 0) return index;
  throw new Error(`there is no socket ${JSON.stringify(socket)}; the package has ${names(sockets)}. Bake it with --socket`);
}

/**
 * The index of a part given by name.
 * @param {Manifest} manifest
 * @param {string} part
 */
export function partIndex(manifest, part) {
  const parts = manifest.parts ?? [];
  const index = parts.findIndex(({ name }) => name === part);
  if (index >= 0) return index;
  throw new Error(`there is no part ${JSON.stringify(part)}; the package has ${names(parts)}. Bake it with --part`);
}

/** @param {{name: string}[]} items */
function names(items) {
  return items.map(({ name }) => JSON.stringify(name)).join(', ') || 'none';
}

/** @param {any} json */
function checkTextures(json) {
  checkTexture(json.position, MODES[json.mode], 'position');
  if (json.normal != null) checkTexture(json.normal, ['png8', ...FORMATS_WITHOUT_FILES], 'normal');
  need(json.position.format !== 'png11' || json.normal?.format !== 'position-alpha', 'normal');
  need(json.mode === 'soft' || !json.requires?.includes('paired-directions'), 'requires');
  if (json.tangent != null) checkTexture(json.tangent, ['png8'], 'tangent');
  if (json.color != null) checkTexture(json.color, ['png8', 'exr16'], 'color');
  if (json.attributes != null) checkAttributes(json.attributes);
  for (const mode of ['basis', 'fluid', 'sprite']) need((json.mode === mode) === (json[mode] != null), mode);
  if (json.mode === 'bone') return checkBones(json);
  if (json.mode === 'basis') return checkBasis(json);
  if (json.mode === 'fluid') return checkFluid(json);
  if (json.mode === 'sprite') checkSprite(json.sprite);
  checkLayout(json.layout, json.frameCount, 'layout');
}

/** @param {any} json */
function checkBasis(json) {
  const { groups, layout, vectors, vectorLayout } = json.basis;
  for (const field of ['normal', 'tangent', 'color', 'attributes']) need(json[field] == null, field);
  need(isIndex(groups) && groups <= 255, 'basis.groups');
  checkTexture(vectors, ['exr32'], 'basis.vectors');
  checkLayout(json.layout, 1, 'layout');
  checkLayout(layout, json.frameCount, 'basis.layout');
  checkLayout(vectorLayout, 1, 'basis.vectorLayout');
  need(vectorLayout.points >= json.layout.rowsPerFrame, 'basis.vectorLayout');
}

/** @param {any} json */
function checkFluid({ fluid, layout, frameCount }) {
  const { lookup, indexBytes, lookupLayout, pointLayout, positionLayout, uv } = fluid;
  checkTexture(lookup, ['png8'], 'fluid.lookup');
  need([2, 4].includes(indexBytes), 'fluid.indexBytes');
  checkLayout(layout, 1, 'layout');
  checkLayout(lookupLayout, 1, 'fluid.lookupLayout');
  need(lookupLayout.points >= 3 * frameCount, 'fluid.lookupLayout');
  checkLayout(pointLayout, 1, 'fluid.pointLayout');
  need([1, 2].includes(positionLayout?.framesPerRow) && positionLayout.columns === pointLayout.columns, 'fluid.positionLayout');
  checkLayout(positionLayout, positionLayout.framesPerRow, 'fluid.positionLayout');
  if (uv == null) return;
  checkTexture(uv, ['png8'], 'fluid.uv');
  need(isVector(uv.min, 2) && isVector(uv.max, 2), 'fluid.uv');
}

/** @param {any} attributes */
function checkAttributes(attributes) {
  checkTexture(attributes, ['exr16', 'exr32'], 'attributes');
  const entries = list(attributes.list, 'attributes.list');
  need(entries.length > 0 && entries.every((entry) => typeof entry?.name === 'string' && isCount(entry.components) && isVector([entry.min, entry.max], 2)), 'attributes.list');
}

/** @param {any} sprite */
function checkSprite({ facesCamera, maxScale, spacing, rotation }) {
  need(typeof facesCamera === 'boolean' && Number.isFinite(maxScale) && Number.isFinite(spacing), 'sprite');
  if (rotation != null) checkTexture(rotation, ['png8', 'exr16', 'exr32'], 'sprite.rotation');
}

/** @param {any} json */
function checkBones(json) {
  const { bones } = json;
  need(isCount(bones?.joints) && (json.position.format === 'exr15' ? [1, 2] : [2, 4]).includes(bones.texelsPerJoint), 'bones');
  need(isCount(bones.influences) && bones.influences <= 8, 'bones.influences');
  need(Number.isFinite(bones.maxStretch) && isBox(bones.pivotRange), 'bones');
  checkTexture(bones.influenceTexture, ['png8'], 'bones.influenceTexture');
  checkLayout(json.layout, bones.influences, 'layout');
  checkLayout(bones.layout, json.frameCount + 1, 'bones.layout');
}

/**
 * @param {any} entry
 * @param {string[]} formats
 * @param {string} field
 */
function checkTexture(entry, formats, field) {
  need(typeof entry?.format === 'string', field);
  supported(entry.format, formats, `${field} format`);
  if (FORMATS_WITHOUT_FILES.includes(entry.format)) return;
  const files = list(entry.files, `${field}.files`);
  need(files.length === (entry.format === 'png8x2' ? 2 : 1) && files.every(isFileName), `${field}.files`);
}

/**
 * @param {any} layout
 * @param {number} frames
 * @param {string} field
 */
function checkLayout(layout, frames, field) {
  const { points, columns, rowsPerFrame, framesPerRow, width, height } = layout ?? {};
  need([points, columns, rowsPerFrame, framesPerRow, width, height].every(isCount), field);
  need(points <= columns * rowsPerFrame && width <= MAX_SIDE && height <= MAX_SIDE, field);
  need(columns * Math.min(framesPerRow, frames) <= width && Math.ceil(frames / framesPerRow) * rowsPerFrame <= height, field);
}

/**
 * @param {any} clip
 * @param {string} field
 * @param {number} frames
 */
function checkClip(clip, field, frames) {
  need(typeof clip?.name === 'string', `${field}.name`);
  const jumps = list(clip.jumps, `${field}.jumps`);
  const storedFrames = clip.frameCount + 2 * jumps.length;
  need(isIndex(clip.firstFrame) && isCount(clip.frameCount) && clip.firstFrame + storedFrames <= frames, `${field}.frameCount`);
  need(Number.isFinite(clip.duration) && clip.duration >= 0, `${field}.duration`);
  const rise = jumps.every((time, i) => Number.isFinite(time) && time > (jumps[i - 1] ?? 0) && time <= clip.duration);
  need(rise && jumps.length <= MAX_JUMPS, `${field}.jumps`);
  need(typeof clip.loop === 'boolean', `${field}.loop`);
  need(typeof clip.interpolate === 'boolean', `${field}.interpolate`);
  need(isBox(clip.range), `${field}.range`);
  need(isBox(clip.bounds), `${field}.bounds`);
  need(Number.isFinite(clip.speed ?? 0), `${field}.speed`);
  need(clip.track == null || isTable(clip.track, storedFrames, 3), `${field}.track`);
  for (const event of list(clip.events, `${field}.events`)) {
    need(typeof event?.name === 'string' && Number.isFinite(event.time), `${field}.events`);
  }
}

/** @param {any} json */
function checkParts(json) {
  const [parts, sections] = [list(json.parts, 'parts'), list(json.sections, 'sections')];
  need(parts.length <= MAX_PARTS && parts.every((part) => typeof part?.name === 'string'), 'parts');
  need(parts.length === 0 || sections.length > 0, 'sections');
  sections.forEach((section, i) => {
    const { firstPoint, part, tint } = section ?? {};
    list(section?.nodes, `sections[${i}].nodes`);
    const follows = i === 0 ? firstPoint === 0 : isIndex(firstPoint) && firstPoint > sections[i - 1].firstPoint;
    const isOfPart = part == null || (isIndex(part) && part < parts.length);
    need(follows && firstPoint < json.layout.points && isOfPart && typeof tint === 'boolean', `sections[${i}]`);
  });
  json.clips.forEach((/** @type {any} */ clip, /** @type {number} */ i) => {
    const boxes = list(clip.sectionBounds, `clips[${i}].sectionBounds`);
    need([0, sections.length].includes(boxes.length) && boxes.every(isBox), `clips[${i}].sectionBounds`);
  });
}

/** @param {any} json */
function checkSockets(json) {
  for (const socket of list(json.sockets, 'sockets')) {
    need(typeof socket?.name === 'string' && isVector(socket.anchor, 3) && isTable(socket.frames, json.frameCount, 10), 'sockets');
  }
  if (json.socketTexture == null) return;
  checkTexture(json.socketTexture, ['exr32'], 'socketTexture');
  checkLayout(json.socketTexture.layout, json.frameCount, 'socketTexture.layout');
}

/** @param {any} json */
function checkLods(json) {
  for (const lod of list(json.lods, 'lods')) need(isFileName(lod?.file) && Number.isFinite(lod.distance), 'lods');
  need(json.shadowMesh == null || isFileName(json.shadowMesh.file), 'shadowMesh');
  need(Number.isFinite(json.cullDistance ?? 0), 'cullDistance');
}

/**
 * @param {boolean} holds
 * @param {string} field
 */
function need(holds, field) {
  if (!holds) throw new Error(`the manifest's "${field}" is missing or invalid; bake the package again`);
}

/**
 * @param {unknown} value
 * @param {unknown[]} known
 * @param {string} what
 */
function supported(value, known, what) {
  if (known.includes(value)) return;
  throw new Error(`this player does not know the ${what} ${JSON.stringify(value)} (only ${known.join(', ')}); use the player of the vatforge that baked it`);
}

/**
 * @param {any} value
 * @param {string} field
 * @returns {any[]}
 */
function list(value, field) {
  need(value == null || Array.isArray(value), field);
  return value ?? [];
}

/** @param {any} value */
export const isIndex = (value) => Number.isSafeInteger(value) && value >= 0;
/** @param {any} value */
export const isCount = (value) => isIndex(value) && value > 0;
/** @param {any} value @param {number} length */
export const isVector = (value, length) => Array.isArray(value) && value.length === length && value.every(Number.isFinite);
/** @param {any} value @param {number} rows @param {number} columns */
const isTable = (value, rows, columns) => Array.isArray(value) && value.length === rows && value.every((row) => isVector(row, columns));
/** @param {any} value */
export const isBox = (value) => isVector(value?.min, 3) && isVector(value.max, 3);
/** A package's files lie beside its manifest. @param {any} value */
const isFileName = (value) => typeof value === 'string' && !/^\.{0,2}$|[/\\]/.test(value);
