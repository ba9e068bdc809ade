// Real Cargo builds of a tiny program, from checkouts that share a build folder.

import { mkdirSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect } from '@playwright/test';

import { shell, test } from '../support/shell';

const AS_THE_SCRIPTS_DO = 'take_over_build_folder; cargo run --offline; remember_sources';

function write(checkout: string, word: string): string {
  mkdirSync(join(checkout, 'src'), { recursive: true });
  writeFileSync(join(checkout, 'Cargo.toml'), '[package]\nname = "foldback-sample"\nedition = "2024"\n');
  writeFileSync(join(checkout, 'src/main.rs'), `fn main() { print!("${word}"); }`);
  return checkout;
}

function writePathPrinter(checkout: string): string {
  write(checkout, '');
  writeFileSync(join(checkout, 'src/main.rs'), 'fn main() { print!("{}", env!("CARGO_MANIFEST_DIR")); }');
  return checkout;
}

function writeTest(checkout: string, name: string): string {
  mkdirSync(join(checkout, 'tests'), { recursive: true });
  writeFileSync(join(checkout, 'tests/api.rs'), `#[test] fn ${name}() {}`);
  return checkout;
}

async function run(checkout: string, commands = AS_THE_SCRIPTS_DO): Promise<{ printed: string; compiled: boolean }> {
  const variables = { CARGO_TARGET_DIR: join(checkout, '../built') };
  const result = await shell('checkout.sh', checkout, `SOURCES=(Cargo.toml src); ${commands}`, variables);
  expect(result.code, result.stderr).toBe(0);
  return { printed: result.stdout, compiled: result.stderr.includes('Compiling') };
}

test('a fresh clone in the same place compiles nothing that has not changed', async ({ folder }) => {
  const first = write(join(folder, 'first'), 'same');
  expect(await run(first)).toEqual({ printed: 'same', compiled: true });

  rmSync(first, { recursive: true });
  expect(await run(write(first, 'same'))).toEqual({ printed: 'same', compiled: false });
});

test("a clone in another place never runs code that holds the first one's path", async ({ folder }) => {
  await run(writePathPrinter(join(folder, 'first')));
  expect((await run(writePathPrinter(join(folder, 'second')))).printed).toMatch(/second$/);

  // Taking the folder over builds nothing, so the programs in it are still the second clone's.
  const third = writePathPrinter(join(folder, 'third'));
  await run(third, 'take_over_build_folder');
  rmSync(third, { recursive: true });
  expect((await run(writePathPrinter(third))).printed).toMatch(/third$/);
});

test('a link that now leads to another clone is another place', async ({ folder }) => {
  const link = join(folder, 'link');
  const throughLink = `cd ../link; ${AS_THE_SCRIPTS_DO}`;
  symlinkSync(writePathPrinter(join(folder, 'first')), link);
  await run(link, throughLink);

  unlinkSync(link);
  symlinkSync(writePathPrinter(join(folder, 'second')), link);
  expect((await run(link, throughLink)).printed).toMatch(/second$/);
});

test("an older checkout never runs a newer one's code", async ({ folder }) => {
  const older = write(join(folder, 'older'), 'older');
  await run(older);
  await run(write(join(folder, 'newer'), 'newer'));
  expect((await run(older)).printed).toBe('older');
});

test('a build by hand is not taken for the last one by a script', async ({ folder }) => {
  const first = write(join(folder, 'first'), 'committed');
  await run(first);
  await run(write(first, 'edited'), 'cargo run --offline');

  rmSync(first, { recursive: true });
  expect((await run(write(first, 'committed'))).printed).toBe('committed');
});

test('a build of one test alone is noticed too', async ({ folder }) => {
  const testApi = 'cargo test --offline --test api';
  const asTheScriptsDo = `SOURCES+=(tests); take_over_build_folder; ${testApi}; remember_sources`;
  const first = write(join(folder, 'first'), 'same');
  await run(writeTest(first, 'committed'), asTheScriptsDo);
  await run(writeTest(first, 'edited'), testApi);

  rmSync(first, { recursive: true });
  write(first, 'same');
  expect((await run(writeTest(first, 'committed'), asTheScriptsDo)).printed).toContain('test committed');
});

test("a checkout's own build folder does not go stale", async ({ folder }) => {
  const byItself = 'CARGO_TARGET_DIR=target cargo run --offline';
  const ours = write(join(folder, 'ours'), 'new');
  await run(ours);
  await run(write(ours, 'old'), byItself);
  await run(write(join(folder, 'other'), 'other'), 'take_over_build_folder');
  await run(write(ours, 'new'));
  expect((await run(ours, byItself)).printed).toBe('new');
});
