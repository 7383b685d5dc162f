// Brings in what the package shares with the rest of the repository: the decoders, as a module, and the licence.
import { copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';

const path = (relative) => new URL(relative, import.meta.url);
const decoder = (name) => `export const ${name} = String(${JSON.stringify(readFileSync(path(`../../shaders/vat.${name.toLowerCase()}`), 'utf8'))});\n`;

// `vatforge bake --target web` writes the same module. It is renamed into place, since tests may be reading it.
const draft = path(`../src/decoder.${process.pid}.tmp`);
writeFileSync(draft, decoder('GLSL') + decoder('WGSL'));
renameSync(draft, path('../src/decoder.js'));
copyFileSync(path('../../../../LICENSE'), path('../LICENSE'));
