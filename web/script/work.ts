// Saved work, in IndexedDB: the last few inputs, each with what was on screen.
// web/model/src/saving.rs says what is stored and when, and is the other side of these types.

import { createStore, promisifyRequest } from "idb-keyval";
import type { InputText } from "./large_log.ts";

export interface Label {
  id: string;
  document: string;
  text: string;
  replaces: string[];
  title: string;
  origin: "Unsaved" | "Link" | "Own";
}

export interface Saved {
  label: Label;
  text: InputText;
  session: Session;
}

/** The page's own record, which carries its format version. */
interface Session {
  opening: { setup: { flags: string; compare?: string }; note: string; llc_output: string };
}

/** Its text is stored apart, so that a step does not write it again. */
interface Work extends Label {
  /** Milliseconds since 1970. */
  time: number;
  /** Of its text. The first release did not store it. */
  length?: number;
  session: Session;
}

/** A tab keeps its own copy of a text up to this long; browsers give it about five million characters. */
export const MOST_TAB_CHARS = 1_000_000;
const KEPT = 20;
const store = createStore("lanescope", "work");
const textKey = (id: string): string => `text ${id}`;
const workKey = (id: string): string => `work ${id}`;
const TEXTS = IDBKeyRange.bound(textKey(""), textKey("\uffff"));
const WORKS = IDBKeyRange.bound(workKey(""), workKey("\uffff"));
/** The latest text that is known to be on the disk. */
let storedText: string | undefined;

export const isStored = (text: string): boolean => text === storedText;

export async function saveWork({ label, text, session }: Saved): Promise<void> {
  await change(async (records) => {
    const counts = [workKey(label.id), textKey(label.text)].map((key) => promisifyRequest(records.count(key)));
    const [hasWork, hasText] = await Promise.all(counts);
    if (!hasWork && label.id === label.document) await dropCopies(records, text, session);
    if (!hasText) records.put(text, textKey(label.text));
    records.put({ ...label, replaces: [], time: Date.now(), length: text.length, session } satisfies Work, workKey(label.id));
    for (const id of label.replaces) records.delete(workKey(id));
    if (!hasWork) await prune(records);
  });
  storedText = label.text;
}

/** One entry, or all. */
export function deleteWork(id: string | undefined): Promise<void> {
  return change(async (records) => {
    records.delete(id === undefined ? WORKS : workKey(id));
    await prune(records);
  });
}

export function recentWork(): Promise<Work[]> {
  return store("readonly", newestFirst);
}

export function loadWork(id: string): Promise<Saved | undefined> {
  return findWork((work) => work.id === id);
}

/** The newest that `fits`. */
export function findWork(fits: (label: Label) => boolean): Promise<Saved | undefined> {
  return store("readonly", async (records) => {
    const work = (await newestFirst(records)).find(fits);
    const text = work && (await promisifyRequest(records.get(textKey(work.text)) as IDBRequest<InputText | undefined>));
    if (work === undefined || text === undefined) return undefined;
    storedText = work.text;
    return { label: work, text, session: work.session };
  });
}

/** All of `write` is stored, or none. */
async function change(write: (records: IDBObjectStore) => Promise<void>): Promise<void> {
  await store("readwrite", (records) => Promise.all([promisifyRequest(records.transaction), write(records)]));
}

async function newestFirst(records: IDBObjectStore): Promise<Work[]> {
  const all = await promisifyRequest(records.getAll(WORKS) as IDBRequest<Work[]>);
  // The first release had one id for the document, its revision and its text.
  const labelled = all.map((work) => ({ ...work, document: work.document ?? work.id, text: work.text ?? work.id }));
  return labelled.sort((a, b) => b.time - a.time);
}

/** Opening one file or link again adds no entry. A long text stays, since a tab's history may rely on it. */
async function dropCopies(records: IDBObjectStore, text: InputText, session: Session): Promise<void> {
  const written = ({ opening: { setup, note, llc_output } }: Session): string =>
    JSON.stringify([setup.flags, setup.compare, note, llc_output]);
  for (const work of text.length <= MOST_TAB_CHARS ? await newestFirst(records) : []) {
    const isAlike = work.length === text.length && written(work.session) === written(session);
    if (isAlike && (await promisifyRequest(records.get(textKey(work.text)))) === text) records.delete(workKey(work.id));
  }
}

/** Drops the oldest work, and the texts that no work has. */
async function prune(records: IDBObjectStore): Promise<void> {
  const all = await newestFirst(records);
  for (const { id } of all.splice(KEPT)) records.delete(workKey(id));
  const used = new Set<IDBValidKey>(all.map((work) => textKey(work.text)));
  for (const key of await promisifyRequest(records.getAllKeys(TEXTS))) if (!used.has(key)) records.delete(key);
}
