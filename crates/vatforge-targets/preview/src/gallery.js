// The Textures tab: the animation textures, with the frame that is playing marked, and the model's images.
import { fromHalf, wordsOf } from '../../web/src/core/pose.js';
import { element, make } from './dom.js';

/** @import { Layout, Manifest } from '../../web/src/core/manifest.js' */
/** @import { Texels } from '../../web/src/core/shader-inputs.js' */
/** @import { Picture } from './materials.js' */

const [WIDTH, HEIGHT] = [600, 260];

/**
 * @param {Manifest} manifest
 * @param {Record<string, Texels | undefined>} textures By their names in the shader.
 * @param {Picture[]} pictures
 * @returns {(frame: number) => void} Moves the marks to a frame of the package.
 */
export function showTextures(manifest, textures, pictures) {
  const { bones, basis, fluid } = manifest;
  // A fluid's frames lie end to end, so no block marks one.
  const layout = fluid ? null : manifest.layout;
  /** @type {[string, Texels | undefined, Layout | null][]} */
  const baked = [
    [bones ? 'Joints' : basis ? 'Weights' : 'Positions', textures.vatPositions, bones?.layout ?? basis?.layout ?? layout],
    ['Vectors', textures.vatVectors, null],
    ['Normals', textures.vatNormals, layout],
    ['Tangents', textures.vatTangents, layout],
    ['Colours', textures.vatColors, layout],
    ['Attributes', textures.vatAttributes, layout],
    ['Rotations', textures.vatRotations, layout],
    ['UVs', textures.vatUvs, null],
    ['Corners', textures.vatLookup, null],
    ['Influences', textures.vatInfluences, null],
  ];
  /** @type {[HTMLElement, Layout][]} */
  const marks = [];
  const inWords = basis || manifest.position.format === 'exr15' ? [textures.vatPositions, textures.vatVectors] : [];
  for (const [title, texels, frames] of baked) {
    if (!texels) continue;
    const mark = make('div', { className: 'frame', hidden: !frames });
    if (frames) marks.push([mark, frames]);
    addFigure(title, `${texels.width} × ${texels.height}`, texelThumbnail(texels, inWords.includes(texels)), mark);
  }
  for (const { name, bitmap } of pictures) {
    if (bitmap) addFigure(name, `${bitmap.width} × ${bitmap.height}`, bitmapThumbnail(bitmap));
    else addFigure(name, 'this browser cannot decode it');
  }
  return (frame) => marks.forEach(([mark, frames]) => moveMark(mark, frames, frame));
}

/** @param {string} title @param {string} note @param {Node[]} picture */
function addFigure(title, note, ...picture) {
  const caption = make('figcaption', { className: 'spread' }, title, make('span', {}, note));
  element('textures').append(make('figure', {}, caption, make('div', { className: 'picture' }, ...picture)));
}

/** @param {HTMLElement} mark @param {Layout} layout @param {number} frame */
function moveMark(mark, { columns, rowsPerFrame, framesPerRow, width, height }, frame) {
  const [across, down] = [(100 * columns) / width, (100 * rowsPerFrame) / height];
  const [left, top] = [(frame % framesPerRow) * across, Math.floor(frame / framesPerRow) * down];
  Object.assign(mark.style, { left: `${left}%`, top: `${top}%`, width: `${across}%`, height: `${down}%` });
}

/** Of a word, it shows the highest bits. @param {Texels} texels @param {boolean} holdsWords */
function texelThumbnail(texels, holdsWords) {
  const { width, height, data } = texels;
  /** @type {(value: number) => number} */
  const toByte = data instanceof Uint8Array ? (byte) => byte : (value) => 255 * (data instanceof Uint16Array ? fromHalf(value) : value);
  const image = new ImageData(WIDTH, HEIGHT);
  for (let i = 0; i < WIDTH * HEIGHT; i++) {
    const [x, y] = [Math.floor(((i % WIDTH) * width) / WIDTH), Math.floor((Math.floor(i / WIDTH) * height) / HEIGHT)];
    const words = holdsWords && wordsOf(texels, x, y);
    for (let channel = 0; channel < 3; channel++) image.data[4 * i + channel] = words ? words[channel] >> 22 : toByte(data[4 * (y * width + x) + channel]);
    image.data[4 * i + 3] = 255;
  }
  const thumbnail = make('canvas', { width: WIDTH, height: HEIGHT });
  thumbnail.getContext('2d')?.putImageData(image, 0, 0);
  return thumbnail;
}

/** @param {ImageBitmap} bitmap */
function bitmapThumbnail(bitmap) {
  const height = Math.ceil(WIDTH * Math.min(bitmap.height / bitmap.width, 1));
  const thumbnail = make('canvas', { width: WIDTH, height });
  thumbnail.getContext('2d')?.drawImage(bitmap, 0, 0, WIDTH, height);
  return thumbnail;
}
