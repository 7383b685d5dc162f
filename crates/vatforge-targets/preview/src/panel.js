// The parts of the page that only describe the package.
import { bytes, choice, counted, element, length, make, number, rounded, showSwitch } from './dom.js';
import { sizeOf } from './space.js';

/** @import { Manifest } from '../../web/src/core/manifest.js' */
/** @import { Bake } from './payload.js' */

/** What a point of the layout is. @type {Record<string, string | undefined>} */
const NOUNS = { fluid: 'corner', sprite: 'slot' };

/** @param {string} name */
export function showPage(name) {
  document.title = `${name} · vatforge preview`;
  element('name').textContent = name;
  element('tabs').addEventListener('change', () => {
    for (const tab of ['findings', 'textures', 'details']) element(tab).hidden = tab !== choice('tabs');
  });
}

/** @param {Bake} bake */
export function showPackage(bake) {
  const { manifest, report: { metrics } } = bake;
  const movers = manifest.bones ? counted(manifest.bones.joints, 'joint') : counted(manifest.layout.points, NOUNS[manifest.mode] ?? 'point');
  const summary = [`${manifest.mode} VAT`, movers, counted(manifest.frameCount, 'frame')];
  if (metrics.gpuBytes) summary.push(bytes(metrics.gpuBytes));
  element('summary').textContent = summary.join(' · ');
  const meshes = meshChoices(manifest);
  element('lod').append(...meshes.map(([value, text]) => make('option', { value }, text)));
  element('lod').hidden = meshes.length < 2;
  element('heat-choice').hidden = !bake.errors;
  showSwitch('mixed-parts', Boolean(manifest.parts?.length));
  showSwitch('sockets', Boolean(manifest.sockets?.length));
  showSwitch('travel', manifest.clips.some(({ track }) => track));
  for (const [term, value] of details(bake)) if (value) element('details').append(make('dt', {}, term), make('dd', {}, value));
}

/** @param {Manifest} manifest */
function meshChoices({ mesh, lods, shadowMesh }) {
  const levels = (lods ?? []).map(({ file, triangles, distance }, i) => [file, `LOD ${i + 1} · ${counted(triangles, 'triangle')} · from ${length(distance)}`]);
  const shadow = shadowMesh ? [[shadowMesh.file, `Shadow mesh · ${counted(shadowMesh.triangles, 'triangle')}`]] : [];
  return [[mesh.file, 'LOD 0 · the full mesh'], ...levels, ...shadow];
}

/**
 * @param {Bake} bake
 * @returns {[string, string | undefined][]}
 */
function details({ manifest, report: { metrics, export: kind } }) {
  const { layout, bones, basis, normal } = manifest;
  /** @type {(value: number | null | undefined, format: (value: number) => string) => string | undefined} */
  const given = (value, format) => (value == null ? undefined : format(value));
  return [
    ['Converted from', kind ?? undefined],
    ['Frame rate', `${rounded(manifest.fps)} fps`],
    ['Bounds', `${sizeOf(manifest.bounds).map(rounded).join(' × ')} m`],
    ['Joints', bones ? `${number(bones.joints)}, up to ${bones.influences} a point` : undefined],
    ['Vectors', basis ? `up to ${number(4 * basis.groups)} a point` : undefined],
    ['Points laid out', `${counted(layout.columns, 'column')} × ${counted(layout.rowsPerFrame, 'row')}`],
    ['Index UV', `TEXCOORD_${manifest.mesh.indexUv}`],
    ['Positions', manifest.position.format],
    ['Normals', bones ? 'skinned' : basis ? 'in the basis' : normal && normal.format !== 'mesh' ? normal.format : 'the mesh’s own'],
    ['Tangents', basis?.tangents ? 'in the basis' : manifest.tangent?.format],
    ['Colour', manifest.color?.format],
    ['Attributes', manifest.attributes?.list.map(({ name }) => name).join(', ')],
    ['Sockets', manifest.sockets?.map(({ name }) => name).join(', ')],
    ['Culled from', given(manifest.cullDistance, length)],
    ['On the GPU', given(metrics.gpuBytes, bytes)],
    ['Worst on frames', given(metrics.maxError, length)],
    ['Worst between', given(metrics.maxErrorBetweenFrames, length)],
    ['Worst normal', given(metrics.maxNormalDegrees, (degrees) => `${rounded(degrees)}°`)],
  ];
}
