// The two loaders, for one kind of renderer.
import { openField } from '../field/stream.js';
import { loadAsset } from './asset.js';
import { VatField } from './field.js';

/** @import { LoadOptions } from './asset.js' */
/** @import { Pipeline } from './wardrobe.js' */

/** @param {Pipeline} pipeline */
export function loadersFor(pipeline) {
  return {
    /**
     * Loads a package: its mesh, LODs and textures.
     * @param {string | URL} url Of the NAME.vat.json.
     * @param {LoadOptions} [options]
     */
    loadVat: (url, options = {}) => loadAsset(url, options, pipeline),
    /**
     * Loads a field's index and its packages. Cells come once `update` has seen a camera.
     * @param {string | URL} url Of the GLB that `vatforge scatter` wrote.
     * @param {LoadOptions} [options]
     */
    loadVatField: async (url, options = {}) => new VatField(...(await openField(url, options, (path) => loadAsset(path, options, pipeline)))),
  };
}
