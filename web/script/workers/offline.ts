// The service worker: keeps one whole release for use offline.
//
// The page itself always comes from the network if there is one, so a new release shows at once. A
// new service worker waits until the old one's tabs have closed, so they keep the files they need.

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: string;
/** This release's index.html. */
declare const PAGE: string;
/** Every file but the target tables, which are kept as they are used. */
declare const SHELL: string[];

const scope = self.registration.scope;
const folder = `${scope}${RELEASE}/`;
const cachePrefix = `lanescope ${scope} `;
const openCache = (): Promise<Cache> => caches.open(cachePrefix + RELEASE);

async function kept(url: string): Promise<Response> {
  const cache = await openCache();
  const known = await cache.match(url);
  if (known) return known;
  // A release's files never change, so what the page has just fetched is not fetched again.
  const response = await fetch(url, { cache: "force-cache" });
  // A full disk only costs the offline copy.
  if (response.ok) await cache.put(url, response.clone()).catch(console.warn);
  return response;
}

async function dropOtherReleases(): Promise<void> {
  const names = await caches.keys();
  const others = names.filter((name) => name.startsWith(cachePrefix) && name !== cachePrefix + RELEASE);
  await Promise.all(others.map((name) => caches.delete(name)));
}

self.addEventListener("install", (event) => {
  const requests = SHELL.map((path) => new Request(folder + path, { cache: "force-cache" }));
  event.waitUntil(openCache().then((cache) => cache.addAll(requests)));
});

self.addEventListener("activate", (event) => {
  event.waitUntil(dropOtherReleases().then(() => self.clients.claim()));
});

// The page names the tables that it loaded before this worker was there to see it.
self.addEventListener("message", (event) => {
  if (typeof event.data === "string" && event.data.startsWith(folder)) event.waitUntil(kept(event.data));
});

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const url = origin + pathname;
  if (url.startsWith(folder)) {
    event.respondWith(kept(url));
  } else if (url === scope || url === `${scope}index.html`) {
    const offline = (): Response => new Response(PAGE, { headers: { "Content-Type": "text/html" } });
    event.respondWith(fetch(event.request).catch(offline));
  }
});

export {};
