// Brings in what the package shares with the rest of the repository: the GLSL decoder, as a module, and the licence.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

const path = (relative) => new URL(relative, import.meta.url);

// `vatforge bake --target web` writes the same module.
writeFileSync(path('../src/decoder.js'), `export default String(${JSON.stringify(readFileSync(path('../../shaders/vat.glsl'), 'utf8'))});\n`);
copyFileSync(path('../../../../LICENSE'), path('../LICENSE'));
