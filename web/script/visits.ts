// What each entry of this tab's history showed, in sessionStorage: it belongs to one tab, and unlike
// IndexedDB it can still be written while the page unloads.

import { MOST_TAB_CHARS, type Saved, findWork, hasSameTexts, isStored, loadWork } from "./work.ts";

/** Without `text` or `session`, the saved work has them. */
type Visit = Partial<Saved> & Pick<Saved, "label">;

const WRITE_MS = 250;
/** The key of the latest visit. The first release wrote `work ID`, or a lesson's `PAGE FILE`. */
const PLACE = "lanescope place";
const PREFIX = "lanescope visit ";

let latest: { key: string; saved: Saved; isWritten: boolean; isWhole: boolean } | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

export function rememberVisit(visit: string, saved: Saved): void {
  if (latest?.key !== PREFIX + visit) writeVisit();
  latest = { key: PREFIX + visit, saved, isWritten: false, isWhole: false };
  timer ??= setTimeout(writeVisit, WRITE_MS);
}

/** False if leaving the page now could lose text. */
export function writeVisit(): boolean {
  clearTimeout(timer);
  timer = undefined;
  if (latest === undefined) return true;
  const { key, saved } = latest;
  if (!latest.isWritten) {
    const { label, session } = saved;
    const isShort = saved.text.length + (saved.second?.length ?? 0) <= MOST_TAB_CHARS;
    latest.isWhole = isShort && (put(key, saved) || (dropTexts() && put(key, saved)));
    if (!latest.isWhole && !put(key, { label, session })) put(key, { label });
    latest.isWritten = true;
  }
  return latest.isWhole || saved.label.origin !== "Own" || isStored(saved.label);
}

/** Without `visit`, what the tab showed last. A lesson of the first release comes as its page and file. */
export async function recallVisit(visit: string | undefined): Promise<Saved | [number, string] | undefined> {
  writeVisit();
  const place = storage()?.getItem(PLACE) ?? "";
  const [, id, page, file] = /^work (.+)|^(\d+) (.+)/.exec(place) ?? [];
  if (id !== undefined) return loadWork(id);
  if (file !== undefined) return [Number(page), file];
  const found = get(visit === undefined ? place : PREFIX + visit);
  if (found === undefined) return undefined;
  const { label, text, second, session } = found;
  if (text !== undefined && session !== undefined) return { label, text, second: second ?? "", session };
  const same = await findWork((work) => (session ? hasSameTexts(work, label) : work.id === label.id));
  // Another tab may have edited a text that was too long for this one to keep.
  return same ? { ...same, ...found } : findWork((work) => work.document === label.document);
}

/** Those that showed one revision, or all; but not the one that is on screen. */
export function forgetVisits(id: string | undefined): void {
  for (const key of earlierVisits()) if (id === undefined || get(key)?.label.id === id) storage()?.removeItem(key);
}

function earlierVisits(): string[] {
  return Object.keys(storage() ?? {}).filter((key) => key.startsWith(PREFIX) && key !== latest?.key);
}

/** Makes room, by leaving the texts of earlier visits to the saved work. */
function dropTexts(): true {
  for (const key of earlierVisits()) {
    const visit = get(key);
    if (visit?.text !== undefined) put(key, { ...visit, text: undefined, second: undefined });
  }
  return true;
}

/** A browser that blocks cookies refuses storage too. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

// JSON has neither maps nor 64-bit numbers.
function toJson(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return { $bigint: String(value) };
  return value instanceof Map ? { $map: [...value] } : value;
}

function fromJson(_key: string, value: { $bigint?: string; $map?: [unknown, unknown][] } | null): unknown {
  if (value?.$bigint !== undefined) return BigInt(value.$bigint);
  return value?.$map === undefined ? value : new Map(value.$map);
}

function get(key: string): Visit | undefined {
  const json = storage()?.getItem(key);
  return json ? (JSON.parse(json, fromJson) as Visit) : undefined;
}

/** False if there is no room. */
function put(key: string, visit: Visit): boolean {
  try {
    sessionStorage.setItem(key, JSON.stringify(visit, toJson));
    sessionStorage.setItem(PLACE, key);
    return true;
  } catch {
    return false;
  }
}
