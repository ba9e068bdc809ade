// A real Git remote: a bare repository in a folder, which is also served over smart HTTP on loopback.

import { execFile, spawn } from 'node:child_process';
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';

export const USERNAME = 'ada';
export const TOKEN = 'correct-horse-battery';

const ENVIRONMENT = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
const IDENTITY = ['-c', 'user.name=Rita', '-c', 'user.email=rita@example.com'];

export interface GitRemote {
  /** For `--allow-repository`. */
  folder: string;
  /** For `--allow-origin`. */
  origin: string;
  /** The bare repository, whose path is also its local address. */
  path: string;
  /** Its HTTP address, which wants `USERNAME` and `TOKEN`. */
  url: string;
  /** If set, the status of every HTTP reply. */
  status?: number;
  /** Runs git in the bare repository, and returns what it printed. */
  git(...args: string[]): Promise<string>;
  branches(): Promise<string[]>;
  /** Someone else pushes a commit that writes one file. A new branch starts from `main`. Returns the commit. */
  commit(branch: string, file: string, content: string): Promise<string>;
  stop(): Promise<void>;
}

async function git(cwd: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)('git', [...IDENTITY, ...args], { cwd, env: ENVIRONMENT });
  return stdout.trim();
}

async function branchesOf(path: string): Promise<string[]> {
  const names = await git(path, 'for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads');
  return names.split('\n').filter(Boolean);
}

async function pushCommit(path: string, branch: string, file: string, content: string): Promise<string> {
  const clone = await mkdtemp(join(tmpdir(), 'foldback-clone-'));
  await git(clone, 'clone', path, '.');
  if ((await branchesOf(path)).includes(branch)) await git(clone, 'checkout', '--detach', `origin/${branch}`);
  await writeFile(join(clone, file), content);
  await git(clone, 'add', '--all');
  await git(clone, 'commit', '--message', `Write ${file}`);
  await git(clone, 'push', 'origin', `HEAD:refs/heads/${branch}`);
  const commit = await git(clone, 'rev-parse', 'HEAD');
  await rm(clone, { recursive: true, force: true });
  return commit;
}

/** Hands the request to `git http-backend`, which is a CGI program. */
async function answer(folder: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(request.url ?? '/', 'http://localhost');
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...ENVIRONMENT,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: USERNAME,
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headersDistinct['git-protocol']?.[0],
    },
  });
  // It stops reading when it refuses a request.
  request.pipe(backend.stdin).on('error', () => request.resume());
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  for (const line of output.toString('utf8', 0, end).split('\r\n')) {
    const [name, value] = line.split(': ');
    if (name === 'Status') response.statusCode = parseInt(value);
    else response.setHeader(name, value);
  }
  response.end(output.subarray(end + 4));
}

/** With `README.md` on `main`. */
export async function startGitRemote(): Promise<GitRemote> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'foldback-remote-')));
  const path = join(folder, 'app.git');
  await git(folder, 'init', '--bare', '--initial-branch=main', path);
  await pushCommit(path, 'main', 'README.md', '# App\n');

  const login = `Basic ${btoa(`${USERNAME}:${TOKEN}`)}`;
  const server = createServer((request, response) => {
    if (remote.status === undefined && request.headers.authorization === login) void answer(folder, request, response);
    else response.writeHead(remote.status ?? 401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const remote: GitRemote = {
    folder,
    origin,
    path,
    url: `${origin}/app.git`,
    git: (...args) => git(path, ...args),
    branches: () => branchesOf(path),
    commit: (branch, file, content) => pushCommit(path, branch, file, content),
    stop: () => {
      server.close().closeAllConnections();
      return rm(folder, { recursive: true, force: true });
    },
  };
  return remote;
}
