// Packages baked by the real binary, in a folder that goes when the tests end.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../../../../../', import.meta.url));
export const binary = process.env.VATFORGE ?? join(repository, 'target/debug/vatforge');

export const folder = mkdtempSync(join(tmpdir(), 'vatforge-web-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
copyFileSync(join(repository, 'testdata/scout.glb'), join(folder, 'scout.glb'));

export function vatforge(...args) {
  return execFileSync(binary, args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
}

/** Bakes the scout, and returns its manifest's path within the folder. */
export function bake(name, ...flags) {
  vatforge('bake', 'scout.glb', '-o', name, '--fail-on', 'never', ...flags);
  return `${name}/scout.vat.json`;
}

/** Bakes the ranger with the scout's walk. Its hats and gear are parts, and only its coat and hats take a tint. */
export function bakeRanger(name, ...flags) {
  copyFileSync(join(repository, 'testdata/tutorial/ranger.glb'), join(folder, 'ranger.glb'));
  const parts = ['--part', 'hat_*', '--part', 'gear_*', '--untinted', 'body', '--untinted', 'gear_*'];
  vatforge('bake', 'ranger.glb', '-o', name, '--clips-from', 'scout.glb', '--clip', 'Walk', ...parts, ...flags);
  return `${name}/ranger.vat.json`;
}

/** The reference decoder's pose, as a static GLB. */
export function sample(manifest, clip, time, ...flags) {
  const file = manifest.replace('.vat.json', `-${clip}-${time}${flags.join('')}.glb`);
  vatforge('sample', manifest, '--clip', clip, '--time', String(time), '-o', file, ...flags);
  return file;
}

export const read = (path) => readFileSync(join(folder, path));
export const write = (path, bytes) => writeFileSync(join(folder, path), bytes);

export function triangleCount(path) {
  const glb = read(path);
  const { meshes, accessors } = JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));
  return meshes.flatMap(({ primitives }) => primitives).reduce((sum, { indices }) => sum + accessors[indices].count / 3, 0);
}

/** Writes a changed copy of a manifest beside it. */
export function edit(manifest, name, change) {
  const json = JSON.parse(read(manifest));
  change(json);
  const path = manifest.replace(/[^/]*$/, `${name}.vat.json`);
  write(path, JSON.stringify(json));
  return path;
}
