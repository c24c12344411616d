// Usage: visit.ts FILE RUNS. Opens the link whose fragment is in FILE as a first visit does, over a slow line.
// Prints the time until its step is painted, the kB sent by then and in all, and how many files were sent twice.
// With WATERFALL set, it lists the requests on standard error.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { SITE, TYPES } from "../../web/tests/support.ts";
import { launch, newTab, percentile } from "./browser.ts";

const BYTES_PER_MS = 20e6 / 8 / 1000;
const ROUND_TRIP_MS = 40;
const PACKET_BYTES = 4096;
/** Time for the page to keep the site for use offline. */
const REST_MS = 2500;

const PAINTED = `globalThis.timing = new Promise((resolve, reject) => {
  new MutationObserver(() => {
    const { state, step } = document.getElementById("app").dataset;
    if (state === "ready" && step !== "0") resolve(performance.timeOrigin + performance.now());
    if (state === "error") reject(new Error("the page shows an error"));
  }).observe(document, { subtree: true, attributeFilter: ["data-state"] });
});`;

interface Transfer {
  path: string;
  bytes: number;
  asked: number;
  ended: number;
}

const now = (): number => performance.timeOrigin + performance.now();
const paths = readdirSync(SITE, { recursive: true, encoding: "utf8" }).filter((path) => statSync(join(SITE, path)).isFile());
const files = new Map(paths.map((path) => [path.replaceAll(sep, "/"), gzipSync(readFileSync(join(SITE, path)))]));
const transfers: Transfer[] = [];
/** All responses share one line, so those of workers count too. */
let lineIsFreeAt = 0;

async function send(body: Buffer, response: ServerResponse): Promise<void> {
  let due = now() + ROUND_TRIP_MS;
  await sleep(ROUND_TRIP_MS);
  for (let start = 0; start < body.length; start += PACKET_BYTES) {
    const packet = body.subarray(start, start + PACKET_BYTES);
    // By the line's own clock, so that a late timer costs no bandwidth.
    due = lineIsFreeAt = Math.max(lineIsFreeAt, due) + packet.length / BYTES_PER_MS;
    if (due > now()) await sleep(due - now());
    response.write(packet);
  }
  response.end();
}

const server = createServer(async (request, response) => {
  const [path, asked] = [request.url?.slice(1) || "index.html", now()];
  const body = files.get(path);
  if (!body) return void response.writeHead(404).end();
  // As GitHub Pages serves it.
  const headers = { "Content-Encoding": "gzip", "Cache-Control": "max-age=600", "Content-Length": body.length };
  await send(body, response.writeHead(200, { ...headers, "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" }));
  transfers.push({ path, bytes: body.length, asked, ended: now() });
});
await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));

const [file = "", runs = "1"] = process.argv.slice(2);
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/#${readFileSync(file, "utf8").trim()}`;
const kilobytes = (some: Transfer[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0) / 1000;
const times: number[] = [];
let painted = 0;
try {
  while (times.length < Number(runs)) {
    // A new browser, since one keeps the code that it has compiled.
    const browser = await launch();
    try {
      const page = await newTab(browser);
      await page.addInitScript(PAINTED);
      transfers.length = 0;
      await page.goto(url, { waitUntil: "commit" });
      painted = await page.evaluate(() => globalThis.timing);
      const began = await page.evaluate(() => performance.timeOrigin);
      times.push(painted - began);
      if (times.length < Number(runs)) continue;
      await sleep(REST_MS);
      for (const { path, bytes, asked, ended } of process.env.WATERFALL ? transfers : []) {
        console.error(`${Math.round(asked - began)}\t${Math.round(ended - began)}\t${bytes}\t${path}`);
      }
    } finally {
      await browser.close();
    }
  }
} finally {
  server.close().closeAllConnections();
}
const repeated = transfers.length - new Set(transfers.map(({ path }) => path)).size;
const needed = transfers.filter(({ ended }) => ended <= painted);
process.stdout.write([percentile(times, 0.5), kilobytes(needed), kilobytes(transfers), repeated].join(" "));
