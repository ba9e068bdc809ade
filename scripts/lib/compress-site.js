// Writes a Brotli and a gzip copy of each built file. With --release it takes its time, and reports the weight.
// Usage: node compress-site.js FOLDER [--release]
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import process from 'node:process';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';

// A first visit may cost 900 kB, which leaves 20 kB for the page itself.
const BUDGET_BYTES = 880_000;
const site = process.argv[2];
const built = `${site}/pkg`;
const release = process.argv.includes('--release');
const params = { [constants.BROTLI_PARAM_QUALITY]: release ? 11 : 1, [constants.BROTLI_PARAM_LGWIN]: 24 };

/** @type {Map<string, number>} */
const sizes = new Map();
for (const name of readdirSync(built)) {
  const path = `${built}/${name}`;
  if (name.endsWith('.d.ts')) rmSync(path);
  if (!/\.(css|js|wasm)$/.test(name)) continue;
  const plain = readFileSync(path);
  const brotli = brotliCompressSync(plain, { params });
  writeFileSync(`${path}.br`, brotli);
  writeFileSync(`${path}.gz`, gzipSync(plain, { level: release ? 9 : 1 }));
  sizes.set(name, brotli.length);
}

/** @type {(names: string[]) => number} */
const weigh = (names) => names.reduce((sum, name) => sum + (sizes.get(name) ?? 0), 0);

if (release) {
  const mainFiles = [...sizes.keys()].filter((name) => name === 'foldback.wasm' || !name.endsWith('.wasm'));
  const main = weigh(mainFiles) + statSync(`${site}/fonts/inter-4-latin.woff2`).size;
  process.stderr.write(`Every page needs ${main} bytes, with Brotli and the font.\n`);

  /** @type {Record<string, string[]>} */
  const groups = JSON.parse(readFileSync(`${built}/__wasm_split_manifest.json`, 'utf8'));
  for (const [group, files] of Object.entries(groups)) {
    const own = weigh(files.map((file) => `${file}.wasm`));
    // No page waits for these.
    if (group === 'dialogs') {
      process.stderr.write(`The dialogs add at most ${own} bytes, once a page is in use.\n`);
      continue;
    }
    const total = main + own;
    const report = `A first visit to the group "${group}" needs ${total} bytes`;
    process.stderr.write(`${report}.\n`);
    // Cargo hides all else that a build script prints.
    if (total > BUDGET_BYTES) process.stdout.write(`cargo::warning=${report}, over the budget of ${BUDGET_BYTES}.\n`);
  }
}
