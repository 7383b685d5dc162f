// What the entries for WebGLRenderer and WebGPURenderer both export.
export { VatAsset } from './asset.js';
export { VatCrowd } from './crowd.js';
export { VatField } from './field.js';

/**
 * @typedef {import('../core/manifest.js').Manifest} Manifest
 * @typedef {import('../core/manifest.js').Clip} Clip
 * @typedef {import('../core/manifest.js').ClipEvent} ClipEvent
 * @typedef {import('../core/playback.js').PlayOptions} PlayOptions
 * @typedef {import('../core/sockets.js').Pose} Pose
 * @typedef {import('../crowd/props.js').PropOptions} PropOptions
 * @typedef {import('./asset.js').LoadOptions} LoadOptions
 * @typedef {import('./crowd.js').CrowdIntersection} CrowdIntersection
 * @typedef {import('./crowd.js').CrowdOptions} CrowdOptions
 * @typedef {import('./field.js').FieldEvents} FieldEvents
 * @typedef {import('./skinned-pool.js').SkinnedOptions} SkinnedOptions
 */
