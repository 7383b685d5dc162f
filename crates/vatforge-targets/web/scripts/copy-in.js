// Brings in what the package shares with the rest of the repository: the decoders, as a module, and the licence.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';

const path = (relative) => new URL(relative, import.meta.url);
const decoder = (name) => `export const ${name} = String(${JSON.stringify(readFileSync(path(`../../shaders/vat.${name.toLowerCase()}`), 'utf8'))});\n`;

// `vatforge bake --target web` writes the same module.
writeFileSync(path('../src/decoder.js'), decoder('GLSL') + decoder('WGSL'));
copyFileSync(path('../../../../LICENSE'), path('../LICENSE'));
