// Finds the instances of a crowd that a ray hits.
import { Matrix4, Ray, Vector3 } from 'three';
import { boxesOf, shows } from '../core/parts.js';
import { toBox3 } from './asset.js';

/** @import { Intersection, Raycaster } from 'three' */
/** @import { Clip, Manifest } from '../core/manifest.js' */
/** @import { VatCrowd } from './crowd.js' */

const [world, inverse, local, point] = [new Matrix4(), new Matrix4(), new Ray(), new Vector3()];

/**
 * Adds one hit for each instance, on the nearest of the boxes that it shows.
 * @param {VatCrowd} crowd
 * @param {Raycaster} raycaster
 * @param {(index: number) => ArrayLike<number>} maskAt
 * @param {Intersection[]} hits
 */
export function pick(crowd, { ray, near, far }, maskAt, hits) {
  const { manifest } = crowd.asset;
  const targets = new Map(manifest.clips.map((clip) => [clip, targetsOf(manifest, clip)]));
  for (let instanceId = 0; instanceId < crowd.instanceCount; instanceId++) {
    if (crowd.getTierAt(instanceId) === 'hidden') continue;
    crowd.getMatrixAt(instanceId, world).premultiply(crowd.matrixWorld);
    local.copy(ray).applyMatrix4(inverse.copy(world).invert());
    /** @type {Intersection | undefined} */
    let nearest;
    for (const { box, part } of targets.get(crowd.getPoseAt(instanceId).clip) ?? []) {
      if (!local.intersectBox(box, point) || !shows(maskAt(instanceId), part)) continue;
      const distance = point.applyMatrix4(world).distanceTo(ray.origin);
      if (distance >= near && distance <= (nearest?.distance ?? far)) nearest = { distance, point: point.clone(), object: crowd, instanceId };
    }
    if (nearest) hits.push(nearest);
  }
}

/**
 * @param {Manifest} manifest
 * @param {Clip} clip
 */
function targetsOf(manifest, clip) {
  return boxesOf(manifest, clip).map(({ box, part }) => ({ box: toBox3(box), part }));
}
