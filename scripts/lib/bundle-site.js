// Joins the WASM files of each group of pages into one. cargo-leptos makes a file for every set of groups that share
// some code, so a page would otherwise make some 70 requests, for files that are too small to compress well.
// Usage: node bundle-site.js FOLDER
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Buffer } from 'node:buffer';
import process from 'node:process';

const built = `${process.argv[2]}/pkg`;
const manifest = `${built}/__wasm_split_manifest.json`;
const loader = `${built}/__wasm_split.______________________.js`;

/** @type {Record<string, string[]>} */
const groups = JSON.parse(readFileSync(manifest, 'utf8'));
const names = new Set(Object.values(groups).flat());
const contents = new Map([...names].map((name) => [name, readFileSync(`${built}/${name}.wasm`)]));
for (const name of names) rmSync(`${built}/${name}.wasm`);

/** @type {Record<string, [string, number][]>} */
const bundles = {};
for (const [group, files] of Object.entries(groups)) {
  // The bundle takes the name of the group's own file.
  const bundle = `split_${group}`;
  writeFileSync(`${built}/${bundle}.wasm`, Buffer.concat(files.map((name) => contents.get(name))));
  bundles[`${bundle}.wasm`] = files.map((name) => [`${name}.wasm`, contents.get(name).length]);
  groups[group] = [bundle];
}
writeFileSync(manifest, JSON.stringify(groups));

const unpacker = readFileSync('scripts/lib/fetch-bundled.js', 'utf8');
const table = `const BUNDLES = ${JSON.stringify(bundles)};`;
writeFileSync(loader, [readFileSync(loader, 'utf8'), table, unpacker].join('\n'));
