// Compares what two renders put on a canvas.
export const SIZE = 192;
const NOTICEABLE = 8;

export function capture(canvas, label) {
  const copy = Object.assign(document.createElement('canvas'), { width: canvas.width, height: canvas.height });
  const context = copy.getContext('2d', { willReadFrequently: true });
  context.drawImage(canvas, 0, 0);
  if (label) globalThis.keepPicture(label, copy.toDataURL());
  return context.getImageData(0, 0, copy.width, copy.height).data;
}

const differs = (a, b, at) => [0, 1, 2].some((channel) => Math.abs(a[at + channel] - b[at + channel]) > NOTICEABLE);

/** Counts the pixels where either picture departs from the empty stage, and the share of them where the two differ. */
export function compare(a, b, empty) {
  let [covered, differing] = [0, 0];
  for (let at = 0; at < a.length; at += 4) {
    covered += differs(a, empty, at) || differs(b, empty, at);
    differing += differs(a, b, at);
  }
  return { covered, share: differing / covered };
}

export function flipped(picture) {
  return picture.map((_, at) => picture[at + (SIZE - 1 - 2 * ((at >> 2) % SIZE)) * 4]);
}

/** Counts a WebGL context's draws and uploads while `work` runs. Meshes are the static uploads. */
export function countGl(gl, work, withMeshes = true) {
  const counts = { draws: [], uploadedBytes: 0 };
  const spies = {
    drawElementsInstanced: (_mode, _count, _type, _offset, instances) => counts.draws.push(instances),
    bufferData: (target, data, usage) => (counts.uploadedBytes += target === gl.ARRAY_BUFFER && (withMeshes || usage !== gl.STATIC_DRAW) ? data.byteLength : 0),
    bufferSubData: (target, _at, data, _from, length) => (counts.uploadedBytes += target === gl.ARRAY_BUFFER ? length * 4 || data.byteLength : 0),
  };
  for (const [name, spy] of Object.entries(spies)) {
    gl[name] = (...args) => {
      spy(...args);
      // Software rendering would take minutes over a large crowd, so it draws only the first few.
      if (name === 'drawElementsInstanced') args[4] = Math.min(args[4], 2);
      return WebGL2RenderingContext.prototype[name].apply(gl, args);
    };
  }
  work();
  for (const name of Object.keys(spies)) delete gl[name];
  return counts;
}

/** Four by four RGBA texels, which show a wrong UV. */
export const CHECKER = new Uint8Array(64).map((_, i) => (i % 4 === 3 || ((i >> 2) + (i >> 4)) % 2 ? 255 : 4 * i));
