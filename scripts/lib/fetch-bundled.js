// bundle-site.js appends this to the script that loads the code of a group of pages. It stands in for the browser's
// `fetch` there, and takes each file from the first bundle to arrive that holds it.
/* global BUNDLES, Response, window */

/** @type {Map<string, { resolve: (file: Response) => void, reject: (error: unknown) => void }>} */
const waiting = new Map();

/** @type {(url: URL) => Promise<Response>} */
export function fetch(url) {
  const name = url.pathname.split('/').pop();
  if (name in BUNDLES) unpack(url, BUNDLES[name]);
  return new Promise((resolve, reject) => waiting.set(name, { resolve, reject }));
}

/** @type {(url: URL, files: [string, number][]) => Promise<void>} */
async function unpack(url, files) {
  try {
    const reply = await window.fetch(url);
    if (!reply.ok) throw new Error(`Failed to fetch ${url}`);
    const bundle = await reply.arrayBuffer();
    const headers = { 'Content-Type': 'application/wasm' };
    let start = 0;
    for (const [name, size] of files) {
      waiting.get(name)?.resolve(new Response(bundle.slice(start, start + size), { headers }));
      waiting.delete(name);
      start += size;
    }
  } catch (error) {
    for (const [name] of files) waiting.get(name)?.reject(error);
  }
}
