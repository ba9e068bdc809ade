// The REST API as a signed-in person, for setting a scene, and control over a page's own requests.

import { expect, type Page, type Route } from '@playwright/test';

export interface Created {
  id: string;
  identifier: string;
}

/** `path` is under `/api`. A leading `~` stands for the person's company. */
export async function call<T = Created>(page: Page, method: string, path: string, data?: object): Promise<T> {
  if (path.startsWith('~')) {
    const [company] = await call<Created[]>(page, 'GET', '/companies');
    return call<T>(page, method, `/companies/${company.id}${path.slice(1)}`, data);
  }
  const headers = { Origin: new URL(page.url()).origin };
  const response = await page.request.fetch(`/api${path}`, { method, data, headers });
  await expect(response).toBeOK();
  return (await response.json()) as T;
}

export async function userId(page: Page, name: string): Promise<string> {
  const { members } = await call<{ members: { user: { id: string; name: string } }[] }>(page, 'GET', '~/members');
  const member = members.find(({ user }) => user.name === name);
  if (!member) throw new Error(`${name} is not a member`);
  return member.user.id;
}

/** Returns the function that revokes the grant. */
export async function grant(manager: Page, task: string, name: string): Promise<() => Promise<unknown>> {
  const subject = { subjectType: 'user', subjectId: await userId(manager, name) };
  const { id } = await call(manager, 'POST', `/issues/${task}/access-grants`, subject);
  return () => call(manager, 'POST', `/issues/${task}/access-grants/${id}/revoke`, {});
}

/** Makes the page's next call of an operation fail as if the link were down. */
export async function failNext(page: Page, operation: string): Promise<void> {
  await page.route(`**/rpc/${operation}*`, (route) => route.abort('internetdisconnected'), { times: 1 });
}

/** Holds back the page's calls of an operation, as a slow link would, until the returned function is called. */
export async function holdBack(page: Page, operation: string): Promise<() => void> {
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(`**/rpc/${operation}*`, async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

/** Lets the page's next call of an operation reach the server, and loses its reply. */
export async function loseNextReply(page: Page, operation: string): Promise<void> {
  const lose = async (route: Route): Promise<void> => {
    await route.fetch();
    await route.abort('internetdisconnected');
  };
  await page.route(`**/rpc/${operation}*`, lose, { times: 1 });
}

const QUIET_MILLISECONDS = 1000;

/** Waits until the page has its socket and has stopped asking. Returns a list that gains each operation that it calls from then on. */
export async function recordCalls(page: Page): Promise<string[]> {
  const calls: string[] = [];
  page.on('request', (request) => {
    const path = new URL(request.url()).pathname;
    if (/^\/(rpc|api)\//.test(path)) calls.push(path.replace('/rpc/', ''));
  });
  await expect(page.locator('[data-connected]')).toBeAttached();
  do {
    calls.length = 0;
    await page.waitForTimeout(QUIET_MILLISECONDS);
  } while (calls.length > 0);
  return calls;
}

/** Makes the page take its tab for hidden or shown. */
export async function setVisibility(page: Page, state: 'hidden' | 'visible'): Promise<void> {
  await page.evaluate((value) => {
    Object.defineProperty(document, 'visibilityState', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, state);
}
