// Loads the package that is in the page, and starts the viewer.
import { loadShaderInputs, naming } from '../../web/src/core/shader-inputs.js';
import { showClips } from './clip-list.js';
import { Crowd } from './crowd.js';
import { canvas, element } from './dom.js';
import { showFindings } from './findings.js';
import { showTextures } from './gallery.js';
import { parseGlb } from './glb.js';
import { Materials, decodePictures } from './materials.js';
import { Mesh } from './mesh.js';
import { showPackage, showPage } from './panel.js';
import { checkPayload, readFile, readPayload } from './payload.js';
import { Renderer } from './renderer.js';
import { Viewer } from './viewer.js';

/** @import { Bake } from './payload.js' */

/** @param {Bake} bake */
async function play(bake) {
  const { manifest } = bake;
  const gl = canvas('view').getContext('webgl2', { powerPreference: 'high-performance' });
  if (!gl) throw new Error('this browser has no WebGL 2; turn on its hardware acceleration, or try another');
  const inputs = await loadShaderInputs(manifest, (file) => readFile(bake, file));
  const files = [manifest.mesh, ...(manifest.lods ?? []), manifest.shadowMesh].flatMap((entry) => entry?.file ?? []);
  const glbs = await Promise.all(files.map((file) => {
    const bytes = readFile(bake, file);
    return naming(file, () => parseGlb(bytes));
  }));
  // Every level of detail has the full mesh's materials, in the same order.
  const pictures = await decodePictures(glbs[0]);
  const materials = new Materials(gl, glbs[0].json, pictures);
  const renderer = new Renderer(gl, bake, inputs, new Crowd(manifest));
  const meshes = new Map(files.map((file, i) => [file, new Mesh(gl, manifest, glbs[i], materials, renderer.instances)]));
  new Viewer(bake, renderer, meshes, showTextures(manifest, inputs.textures, pictures)).start();
}

/** @param {unknown} cause */
function fail(cause) {
  document.body.dataset.state = 'failed';
  element('notice').textContent = `This cannot be played: ${cause instanceof Error ? cause.message : cause}.`;
}

addEventListener('error', (event) => fail(event.error ?? event.message));
canvas('view').addEventListener('webglcontextlost', () => fail('the GPU gave up, perhaps on too large a crowd; load the page again'));
try {
  const payload = readPayload();
  showPage(payload.name);
  showFindings(payload);
  const bake = checkPayload(payload);
  showPackage(bake);
  showClips(bake);
  await play(bake);
} catch (cause) {
  fail(cause);
}
