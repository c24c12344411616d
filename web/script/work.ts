// Saved work, in IndexedDB: the last few inputs, each with what was on screen.
// web/model/src/saving.rs says what is stored and when, and is the other side of these types.

import { createStore, promisifyRequest } from "idb-keyval";
import type { InputText } from "./large_log.ts";

export interface Label {
  id: string;
  document: string;
  text: string;
  /** Empty or missing if run B has no input of its own. */
  second_text?: string;
  replaces: string[];
  title: string;
  origin: "Unsaved" | "Link" | "Own";
}

export interface Saved {
  label: Label;
  text: InputText;
  second?: InputText;
  session: Session;
}

/** The page's own record, which carries its format version. */
interface Session {
  opening: { setup: { flags: string; compare?: string }; note: string; llc_output: string; lesson?: { text: string } };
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
/** The latest texts that are known to be on the disk. */
let stored: Label | undefined;
/** Long texts that the browser would not take. Each step saves, and each try would copy them again. */
let refused: { label: Label; error: unknown } | undefined;

export const hasSameTexts = (a: Label, b: Label): boolean => a.text === b.text && (a.second_text ?? "") === (b.second_text ?? "");
export const isStored = (label: Label): boolean => stored !== undefined && hasSameTexts(label, stored);

export async function saveWork(saved: Saved): Promise<void> {
  if (refused && hasSameTexts(saved.label, refused.label)) throw refused.error;
  try {
    await writeWork(saved);
  } catch (error) {
    if (saved.text.length > MOST_TAB_CHARS && !isStored(saved.label)) refused = { label: saved.label, error };
    throw error;
  }
}

async function writeWork({ label, text, second, session }: Saved): Promise<void> {
  await change(async (records) => {
    const counts = [workKey(label.id), textKey(label.text), textKey(label.second_text ?? "")].map((key) => promisifyRequest(records.count(key)));
    const [hasWork, hasText, hasSecond] = await Promise.all(counts);
    if (!hasWork && label.id === label.document) await dropCopies(records, text, second || undefined, session);
    if (!hasText) records.put(text, textKey(label.text));
    if (!hasSecond && label.second_text) records.put(second, textKey(label.second_text));
    records.put({ ...label, replaces: [], time: Date.now(), length: text.length, session } satisfies Work, workKey(label.id));
    for (const id of label.replaces) records.delete(workKey(id));
    if (!hasWork) await prune(records);
  });
  stored = label;
}

/** One entry, or all. */
export function deleteWork(id: string | undefined): Promise<void> {
  refused = undefined;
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
    const [text, second] = work ? await textsOf(records, work) : [];
    if (work === undefined || text === undefined) return undefined;
    stored = work;
    return { label: work, text, second: second ?? "", session: work.session };
  });
}

function textsOf(records: IDBObjectStore, work: Label): Promise<(InputText | undefined)[]> {
  const get = (id: string) => promisifyRequest(records.get(textKey(id)) as IDBRequest<InputText | undefined>);
  return Promise.all([get(work.text), get(work.second_text ?? "")]);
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
async function dropCopies(records: IDBObjectStore, text: InputText, second: InputText | undefined, session: Session): Promise<void> {
  const written = ({ opening: { setup, note, llc_output, lesson } }: Session): string =>
    JSON.stringify([setup.flags, setup.compare, note, llc_output, lesson?.text]);
  for (const work of text.length <= MOST_TAB_CHARS ? await newestFirst(records) : []) {
    const isAlike = work.length === text.length && written(work.session) === written(session);
    const texts = isAlike ? await textsOf(records, work) : [];
    if (texts[0] === text && texts[1] === second) records.delete(workKey(work.id));
  }
}

/** Drops the oldest work, and the texts that no work has. */
async function prune(records: IDBObjectStore): Promise<void> {
  const all = await newestFirst(records);
  for (const { id } of all.splice(KEPT)) records.delete(workKey(id));
  const used = new Set<IDBValidKey>(all.flatMap((work) => [work.text, work.second_text ?? ""].map(textKey)));
  for (const key of await promisifyRequest(records.getAllKeys(TEXTS))) if (!used.has(key)) records.delete(key);
}
