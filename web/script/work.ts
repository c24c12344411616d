// Saved work, in IndexedDB: the last few inputs, each with what was on screen.

import { createStore, delMany, get, promisifyRequest } from "idb-keyval";

export interface Work {
  id: string;
  title: string;
  /** Milliseconds since 1970. */
  time: number;
  /** The page's own record, which carries its format version. */
  session: unknown;
}

const KEPT = 20;
const store = createStore("lanescope", "work");
const textKey = (id: string): string => `text ${id}`;
const workKey = (id: string): string => `work ${id}`;
/** A step changes the session only, so a large text is not written again. */
let stored: { id: string; text: string } | undefined;

export async function saveWork(id: string, title: string, text: string, session: unknown): Promise<void> {
  const isNew = stored?.id !== id;
  const isStored = !isNew && stored?.text === text;
  stored = { id, text };
  try {
    await store("readwrite", (records) => {
      records.put({ id, title, time: Date.now(), session } satisfies Work, workKey(id));
      // Another tab may have dropped the text, to make room for its own.
      const count = records.count(textKey(id));
      count.onsuccess = () => (isStored && count.result > 0) || records.put(text, textKey(id));
      return promisifyRequest(records.transaction);
    });
  } catch (error) {
    stored = undefined;
    throw error;
  }
  if (!isNew) return;
  const dropped = (await recentWork()).slice(KEPT);
  await delMany(dropped.flatMap((work) => [workKey(work.id), textKey(work.id)]), store);
}

/** Newest first. */
export async function recentWork(): Promise<Work[]> {
  const all = await store("readonly", (records) => {
    return promisifyRequest(records.getAll(IDBKeyRange.lowerBound(workKey(""))) as IDBRequest<Work[]>);
  });
  return all.sort((a, b) => b.time - a.time);
}

export async function loadWork(id: string): Promise<(Work & { text: string }) | undefined> {
  const [work, text] = await Promise.all([get<Work>(workKey(id), store), get<string>(textKey(id), store)]);
  if (!work || text === undefined) return undefined;
  stored = { id, text };
  return { ...work, text };
}
