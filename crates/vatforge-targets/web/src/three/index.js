export { loadVat, VatAsset } from './asset.js';
export { VatCrowd } from './crowd.js';
export { loadVatField, VatField } from './field.js';

/**
 * @typedef {import('../core/manifest.js').Manifest} Manifest
 * @typedef {import('../core/manifest.js').Clip} Clip
 * @typedef {import('../core/manifest.js').ClipEvent} ClipEvent
 * @typedef {import('../core/playback.js').PlayOptions} PlayOptions
 * @typedef {import('../core/sockets.js').Pose} Pose
 * @typedef {import('./asset.js').LoadOptions} LoadOptions
 * @typedef {import('./crowd.js').CrowdOptions} CrowdOptions
 * @typedef {import('./field.js').FieldEvents} FieldEvents
 * @typedef {import('./props.js').PropOptions} PropOptions
 * @typedef {import('./skinned-pool.js').SkinnedOptions} SkinnedOptions
 */
