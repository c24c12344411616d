// A log too large to edit. It stays in the browser's blob storage: the model, the saved work and the
// messages to the worker hold only a handle, and the editor reads the lines that it shows.

/** `LargeLog` in web/protocol/src/text.rs is the other side. */
export interface LargeLog {
  id: string;
  blob: Blob;
  /** Its first lines. */
  head: string;
  /** In bytes. */
  length: number;
}

export type InputText = string | LargeLog;

const MOST_EDITED_BYTES = 16 << 20;
/** `limits` in core/paste looks as far for the same words. */
const HEAD_BYTES = 1 << 16;
const LOG_MARK = "*** IR Dump ";
const CHUNK_BYTES = 1 << 20;
const LINE_FEED = 10;

function hold(blob: Blob, head: string): LargeLog {
  return { id: `${Date.now()}-${Math.random()}`, blob, head, length: blob.size };
}

export async function holdIfLarge(text: InputText): Promise<InputText> {
  if (typeof text !== "string" || text.length <= MOST_EDITED_BYTES) return text;
  // A slice of a string would keep all of that string in memory.
  const head = await new Blob([text.slice(0, HEAD_BYTES)]).text();
  return head.includes(LOG_MARK) ? hold(new Blob([text]), head) : text;
}

/** `undefined` for any other file. */
export async function readLargeLog(file: Blob): Promise<LargeLog | undefined> {
  const head = file.size > MOST_EDITED_BYTES ? await file.slice(0, HEAD_BYTES).text() : "";
  // A file can no longer be read once the next compile has written over it, so this takes a copy.
  return head.includes(LOG_MARK) ? hold(await new Response(file.stream()).blob(), head) : undefined;
}

/** Whole lines, from the line numbered `first`. */
export interface Part {
  first: number;
  text: string;
  isLast: boolean;
}

export class LogLines {
  /** For each chunk that has been looked at, and for the next, how many lines end before it. */
  private readonly ended = [0];

  constructor(readonly log: LargeLog) {}

  /** The chunk in which `line` starts, and one on each side. */
  async around(line: number): Promise<Part> {
    const { blob } = this.log;
    const chunks = Math.ceil(blob.size / CHUNK_BYTES);
    let chunk = 0;
    while (chunk + 1 < chunks && (await this.endedBefore(chunk + 1)) < line - 1) chunk++;
    const [from, to] = [Math.max(chunk - 1, 0), chunk + 2];
    const text = await blob.slice(from * CHUNK_BYTES, to * CHUNK_BYTES).text();
    const isLast = to >= chunks;
    const start = from === 0 ? 0 : text.indexOf("\n") + 1;
    const end = isLast ? text.length : text.lastIndexOf("\n");
    const first = (await this.endedBefore(from)) + (start === 0 ? 1 : 2);
    return { first, text: text.slice(start, end).replace(/\r$/, ""), isLast };
  }

  /** Chunks are asked for in order. */
  private async endedBefore(chunk: number): Promise<number> {
    const known = this.ended[chunk];
    if (known !== undefined) return known;
    const bytes = new Uint8Array(await this.log.blob.slice((chunk - 1) * CHUNK_BYTES, chunk * CHUNK_BYTES).arrayBuffer());
    let count = await this.endedBefore(chunk - 1);
    for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) count++;
    return (this.ended[chunk] = count);
  }
}

export function appended(text: InputText, addition: string): InputText {
  return typeof text === "string" ? text + addition : hold(new Blob([text.blob, addition]), text.head);
}
