// The defines, uniforms and textures that vat.glsl asks for, from a package's files.
import { decodeExr } from './exr.js';
import { FORMATS_WITHOUT_FILES } from './manifest.js';
import { decodePng } from './png.js';
import { placeOf } from './time.js';

/** @import { Layout, Manifest, Section, TextureEntry } from './manifest.js' */

/**
 * RGBA texels, rows from the top: bytes for RGBA8, half-float bits for RGBA16F, or floats for RGBA32F.
 * @typedef {{width: number, height: number, data: Uint8Array | Uint16Array | Float32Array}} Texels
 */

/**
 * Uniforms (all vec4) and textures go by their names in the shader.
 * @typedef {{defines: string[], uniforms: Record<string, number[]>, textures: Record<string, Texels>}} ShaderInputs
 */

/** @typedef {(file: string) => Uint8Array | Promise<Uint8Array>} ReadFile */
/** @typedef {(file: string, decode: () => Promise<Texels['data'][]>) => Promise<Texels['data'][]>} ShareTexels */

/**
 * @param {Manifest} manifest
 * @param {ReadFile} read Gives the bytes of one of the package's files.
 * @param {ShareTexels} [share] May give a file's texels from an earlier load, instead of reading and decoding it.
 * @returns {Promise<ShaderInputs>}
 */
export async function loadShaderInputs(manifest, read, share = (_, decode) => decode()) {
  const bones = manifest.mode === 'bone' ? manifest.bones : null;
  const { layout, socketTexture, basis, fluid } = manifest;
  const points = fluid?.pointLayout ?? layout;
  const directions = manifest.requires?.includes('paired-directions') ? { ...points, width: Math.ceil(points.width / 2) } : points;
  /** @type {[string[], TextureEntry | null | undefined, Layout][]} */
  const wanted = [
    [['vatPositions', 'vatPositionsLow'], manifest.position, bones?.layout ?? basis?.layout ?? fluid?.positionLayout ?? layout],
    [['vatNormals'], manifest.normal, directions],
    [['vatTangents'], manifest.tangent, directions],
    [['vatColors'], manifest.color, points],
    [['vatAttributes'], manifest.attributes, points],
    [['vatLookup'], fluid?.lookup, fluid?.lookupLayout ?? layout],
    [['vatUvs'], fluid?.uv, points],
    [['vatRotations'], manifest.sprite?.rotation, layout],
    [['vatVectors'], basis?.vectors, basis?.vectorLayout ?? layout],
    [['vatInfluences'], bones?.influenceTexture, layout],
    [['vatSockets'], socketTexture, socketTexture?.layout ?? layout],
  ];
  const decoded = await Promise.all(wanted.map(([, entry, size]) => readPlanes(entry, size, read, share)));
  /** @type {Record<string, Texels>} */
  const textures = { vatClips: clipTable(manifest) };
  if (manifest.sections?.length) textures.vatSections = sectionTable(manifest.sections, layout);
  wanted.forEach(([samplers, , { width, height }], i) => {
    samplers.slice(0, decoded[i].length).forEach((name, plane) => (textures[name] = { width, height, data: decoded[i][plane] }));
  });
  const defines = Object.keys(textures).flatMap((name) => DEFINE_FOR[name] ?? []);
  return { defines: [...defines, ...switches(manifest)], uniforms: uniforms(manifest), textures };
}

/**
 * The defines that no texture of their own implies.
 * @param {Manifest} manifest
 */
function switches({ position, normal, requires, bones, basis, sprite, clips }) {
  const holds = {
    VAT_ELEVEN_BITS: position.format === 'png11',
    VAT_PACKED_JOINTS: position.format === 'exr15',
    VAT_PACKED_NORMALS: normal?.format === 'position-alpha',
    VAT_PAIRED_DIRECTIONS: requires?.includes('paired-directions'),
    VAT_BASIS_TANGENTS: basis?.tangents,
    VAT_SPRITE: sprite,
    VAT_CARDS: sprite?.facesCamera,
    VAT_NO_JUMPS: !clips.some(({ jumps }) => jumps?.length),
    VAT_EVEN_SCALE: bones?.texelsPerJoint === (position.format === 'exr15' ? 1 : 2),
  };
  return Object.entries(holds).flatMap(([define, value]) => (value ? [define] : []));
}

/** @type {Record<string, string | undefined>} */
const DEFINE_FOR = {
  vatPositionsLow: 'VAT_SPLIT',
  vatNormals: 'VAT_NORMALS',
  vatTangents: 'VAT_TANGENTS',
  vatColors: 'VAT_COLORS',
  vatInfluences: 'VAT_BONES',
  vatVectors: 'VAT_BASIS',
  vatSockets: 'VAT_SOCKETS',
  vatSections: 'VAT_PARTS',
  vatAttributes: 'VAT_ATTRIBUTES',
  vatLookup: 'VAT_FLUID',
  vatUvs: 'VAT_UVS',
  vatRotations: 'VAT_ROTATIONS',
};

/**
 * WebGL 2 has no 16-bit integer texture that samples as 0..1, so a png16 becomes two planes, like a png8x2.
 * @param {TextureEntry | null | undefined} entry
 * @param {Layout} size
 * @param {ReadFile} read
 * @param {ShareTexels} share
 */
async function readPlanes(entry, size, read, share) {
  if (!entry?.files || FORMATS_WITHOUT_FILES.includes(entry.format)) return [];
  const planes = entry.files.map((file) => share(file, async () => {
    const bytes = await read(file);
    return naming(file, async () => (entry.format.startsWith('exr') ? [await decodeExr(bytes, size)] : decodePng(bytes, size)));
  }));
  return (await Promise.all(planes)).flat();
}

/**
 * Runs `work`, and puts a file's name before the message of any error.
 * @template T
 * @param {string} file
 * @param {() => T | Promise<T>} work
 * @returns {Promise<T>}
 */
export async function naming(file, work) {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`${file}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/**
 * @param {Manifest} manifest
 * @returns {Texels}
 */
function clipTable({ clips }) {
  const width = 3 + clips.reduce((most, { jumps }) => Math.max(most, Math.ceil((jumps?.length ?? 0) / 4)), 0);
  const data = new Float32Array(4 * width * clips.length);
  clips.forEach((clip, row) => {
    const jumps = clip.jumps ?? [];
    const values = [
      ...[clip.firstFrame, clip.frameCount, clip.duration, 1 + jumps.length],
      ...[...clip.range.min, Number(clip.loop)],
      ...[...sizeOf(clip.range), Number(clip.interpolate)],
      ...jumps.map((time) => placeOf(clip, time)),
    ];
    data.set(values, 4 * width * row);
  });
  return { width, height: clips.length, data };
}

/**
 * @param {Section[]} sections
 * @param {Layout} layout
 * @returns {Texels}
 */
function sectionTable(sections, { columns }) {
  const texels = sections.flatMap(({ firstPoint, part, tint }) => [firstPoint % columns, Math.floor(firstPoint / columns), part ?? -1, Number(tint)]);
  return { width: sections.length, height: 1, data: new Float32Array(texels) };
}

/** @param {Manifest} manifest */
function uniforms({ mode, layout, bones, basis, frameCount, socketTexture, fluid, sprite }) {
  /** @type {Record<string, number[]>} */
  const values = { vatLayout: grid(layout) };
  if (mode === 'bone' && bones) {
    values.vatBoneLayout = grid(bones.layout);
    values.vatBones = [bones.texelsPerJoint, bones.influences, bones.maxStretch, frameCount];
    values.vatPivotMin = [...bones.pivotRange.min, 0];
    values.vatPivotSize = [...sizeOf(bones.pivotRange), 0];
  }
  if (basis) values.vatBasis = [...grid(basis.layout).slice(0, 3), basis.vectorLayout.columns];
  if (socketTexture) values.vatSocketLayout = grid(socketTexture.layout);
  if (fluid) values.vatFluid = [fluid.lookupLayout.columns, fluid.pointLayout.columns, fluid.indexBytes, fluid.positionLayout.framesPerRow - 1];
  if (fluid?.uv) values.vatUvRange = [...fluid.uv.min, ...sizeOf(fluid.uv)];
  if (sprite) values.vatSprite = [sprite.maxScale, sprite.spacing, 0, 0];
  return values;
}

/** @param {Layout} layout */
const grid = ({ columns, rowsPerFrame, framesPerRow }) => [columns, rowsPerFrame, framesPerRow, 0];
/** @param {{min: number[], max: number[]}} box */
const sizeOf = ({ min, max }) => max.map((value, axis) => value - min[axis]);
