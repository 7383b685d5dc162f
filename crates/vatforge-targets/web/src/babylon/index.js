export { loadVatCrowd, VatCrowd } from './crowd.js';
export { loadVatField, VatField } from './field.js';
export { VatMaterialPlugin } from './plugin.js';

/**
 * @typedef {import('../core/manifest.js').Manifest} Manifest
 * @typedef {import('../core/manifest.js').Clip} Clip
 * @typedef {import('../core/playback.js').PlayOptions} PlayOptions
 * @typedef {import('../core/sockets.js').Pose} Pose
 * @typedef {import('../core/manifest.js').ClipEvent} ClipEvent
 * @typedef {import('../crowd/props.js').PropOptions} PropOptions
 * @typedef {import('../field/stream.js').CellEvent} CellEvent
 * @typedef {import('./crowd.js').LoadOptions} LoadOptions
 */
