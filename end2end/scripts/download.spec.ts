import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

import { expect } from '@playwright/test';

import type { Outcome } from '../support/server';
import { shell, test } from '../support/shell';

const WORKING = '#!/bin/sh\necho new\n';
const INSTALLED = '#!/bin/sh\necho old\n';

interface Offer {
  program?: string;
  path?: string;
  checksum?: string;
}

/** Serves an archive on loopback, behind a redirect as a release is, and downloads it over an older program. */
async function download(folder: string, { program = WORKING, path = '/release', checksum }: Offer): Promise<Outcome> {
  for (const [place, content] of [['tool-1.0', program], ['bin', INSTALLED]]) {
    mkdirSync(join(folder, place));
    writeFileSync(join(folder, place, 'tool'), content, { mode: 0o755 });
  }
  const archive = execFileSync('tar', ['--create', '--gzip', '--file', '-', 'tool-1.0'], { cwd: folder });
  const server = createServer((request, response) => {
    if (request.url === '/release') {
      response.writeHead(302, { location: '/archive' }).end();
    } else if (request.url === '/archive') {
      response.end(archive);
    } else if (request.url === '/cut') {
      response.writeHead(200, { 'content-length': archive.length });
      response.write(archive.subarray(0, 20), () => response.destroy());
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
  const pinned = checksum ?? createHash('sha256').update(archive).digest('hex');
  const result = await shell('download.sh', folder, `download_program ${url} ${pinned} tool-1.0/tool bin`, { no_proxy: '*' });
  server.close();
  return result;
}

test('a program with the pinned checksum is installed', async ({ folder }) => {
  expect((await download(folder, {})).code).toBe(0);
  expect(execFileSync(join(folder, 'bin/tool'), { encoding: 'utf8' })).toBe('new\n');
  expect(readdirSync(join(folder, 'bin'))).toEqual(['tool']);
});

const REFUSALS: [string, Offer, string][] = [
  ['is missing', { path: '/missing' }, 'cannot be fetched'],
  ['is cut short', { path: '/cut' }, 'cannot be fetched'],
  ['has another checksum', { checksum: '0'.repeat(64), program: '#!/bin/sh\ntouch ran\n' }, 'checksum is not the pinned one'],
  ['does not run here', { program: '#!/bin/sh\nexit 1\n' }, 'does not run on this machine'],
];

for (const [fault, offer, cause] of REFUSALS) {
  test(`a download that ${fault} is refused and changes nothing`, async ({ folder }) => {
    const result = await download(folder, offer);
    expect(result.code).toBe(1);
    expect(result.stderr).toContain(cause);
    expect(readdirSync(folder)).toEqual(['bin', 'tool-1.0']);
    expect(readdirSync(join(folder, 'bin'))).toEqual(['tool']);
    expect(readFileSync(join(folder, 'bin/tool'), 'utf8')).toBe(INSTALLED);
  });
}
