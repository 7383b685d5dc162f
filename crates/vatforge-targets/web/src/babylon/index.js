export { loadVatCrowd, VatCrowd } from './crowd.js';
export { VatMaterialPlugin } from './plugin.js';

/**
 * @typedef {import('../core/manifest.js').Manifest} Manifest
 * @typedef {import('../core/manifest.js').Clip} Clip
 * @typedef {import('../core/playback.js').PlayOptions} PlayOptions
 * @typedef {import('../core/sockets.js').Pose} Pose
 * @typedef {import('./crowd.js').LoadOptions} LoadOptions
 */
