// The source editor. Large texts go in and out in slices, so that no task blocks the page.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type StateEffect, Text } from "@codemirror/state";
import { EditorView, type ViewUpdate, keymap, lineNumbers, placeholder, showPanel } from "@codemirror/view";
import { StyleModule } from "style-mod";
import { type Problem, annotations, position, showLines, showProblems } from "./annotations.ts";
import { type InputText, LogLines } from "./large_log.ts";
import { lessonSyntax, syntax } from "./syntax.ts";

/** What the editor tells the page; `Heard` in web/src/app/editing.rs is the other side. */
export type Heard =
  /** The text has changed, and `Edited` will follow. */
  | "Typing"
  | { Edited: string }
  /** The user put the cursor on this line. */
  | { Pointed: number };

const SLICE = 1 << 20;
/** Drawing other lines takes as long as the rest of a step, so a large text scrolls once that is painted. */
const FOLLOW_MS = 80;
/** A part of a large log gives way to another once the lines in view are this near to its edge. */
const MARGIN_LINES = 100;

// CodeMirror would add a <style> element, which the content security policy forbids. In a layer, its
// rules also give way to the page's own.
const sheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(sheet);
StyleModule.mount = (_root, modules) => {
  sheet.replaceSync(`@layer editor { ${[modules].flat().map((module) => module.getRules()).join("\n")} }`);
};

const pause = (milliseconds = 0): Promise<void> => new Promise((resume) => setTimeout(resume, milliseconds));

async function toDocument(text: string): Promise<Text> {
  let doc = Text.empty;
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start + SLICE) + 1 || text.length;
    doc = doc.append(Text.of(text.slice(start, end).split(/\r\n?|\n/)));
    start = end;
    if (start < text.length) await pause();
  }
  return doc;
}

async function toText(doc: Text): Promise<string> {
  let text = "";
  for (let start = 0; start < doc.length; start += SLICE) {
    if (start > 0) await pause();
    text += doc.sliceString(start, start + SLICE);
  }
  return text;
}

function readOnlyNote(bytes: number): Extension {
  const dom = Object.assign(document.createElement("p"), { className: "read-only" });
  dom.append(`A log of ${Math.round(bytes / 1e6)} MB is read-only. Find covers the lines near here.`);
  return [EditorState.readOnly.of(true), showPanel.of(() => ({ dom }))];
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** Counts edits and loads; work for an earlier one is dropped. */
  private version = 0;
  private isEdited = false;
  private loading: Promise<void> = Promise.resolve();
  private following?: ReturnType<typeof setTimeout>;
  private shown: [step?: number, selected?: number] = [];
  private problems: Problem[] = [];
  /** Of a large log, the editor holds only a part. */
  private log?: LogLines;
  private part = { skipped: 0, isLast: true };
  /** Counts the parts that were asked for; only the last is shown. */
  private turns = 0;
  private isTurning = false;
  private scrolling?: ReturnType<typeof setTimeout>;

  constructor(private readonly tell: (heard: Heard) => void, isForLesson: boolean) {
    const leave = (view: EditorView): boolean => (view.contentDOM.blur(), true);
    this.extensions = [
      lineNumbers({ formatNumber: (line) => String(line + this.part.skipped) }),
      history(),
      search({ top: true }),
      isForLesson ? [lessonSyntax, EditorView.lineWrapping] : [syntax, placeholder("Paste MIR, LLVM IR, a dump or a verifier report.")],
      annotations,
      keymap.of([...searchKeymap, { key: "Escape", run: leave }, ...historyKeymap, ...defaultKeymap]),
      EditorView.contentAttributes.of({ "aria-label": isForLesson ? "Lesson text" : "Source", tabindex: "0" }),
      EditorView.updateListener.of((update) => this.updated(update)),
    ];
    this.view = new EditorView({ extensions: this.extensions });
    this.view.scrollDOM.addEventListener("scroll", () => {
      clearTimeout(this.scrolling);
      if (this.log) this.scrolling = setTimeout(() => this.log && void this.followScrolling(this.log), FOLLOW_MS);
    });
  }

  mount(parent: HTMLElement): void {
    if (this.view.dom.parentElement === parent) return;
    parent.append(this.view.dom);
    this.view.requestMeasure();
    const line = this.shown[1] ?? this.shown[0];
    if (line !== undefined) this.reveal(line);
  }

  /** Starts a new document, with its own undo history. The old one can no longer be edited. */
  load(text: InputText): Promise<void> {
    const version = ++this.version;
    this.isEdited = false;
    this.shown = [];
    this.problems = [];
    this.part = { skipped: 0, isLast: typeof text === "string" };
    this.log = typeof text === "string" ? undefined : new LogLines(text);
    clearTimeout(this.following);
    this.view.contentDOM.blur();
    this.view.setState(EditorState.create({ extensions: [lineNumbers(), EditorView.editable.of(false)] }));
    this.loading = toDocument(typeof text === "string" ? text : text.head).then((doc) => {
      if (version !== this.version) return;
      this.show(doc);
      this.view.dispatch({ effects: EditorView.scrollIntoView(0) });
    });
    return this.loading;
  }

  /** Hands over what was typed, without waiting for a pause. */
  flush(): void {
    if (this.isEdited) this.handOver(this.view.state.doc.toString());
  }

  cursorLine(): number {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number;
  }

  /** Nothing can be inserted into a large log, so a paste replaces it too. */
  isAllSelected(): boolean {
    const { doc, selection } = this.view.state;
    return this.log !== undefined || selection.main.to - selection.main.from === doc.length;
  }

  async showProblems(problems: Problem[]): Promise<void> {
    await this.loading;
    const error = problems.find((problem) => problem.is_error);
    this.problems = problems;
    this.view.dispatch({ effects: this.problemMarks() });
    if (error) await this.reveal(error.line);
  }

  async showLines(step: number | undefined, selected: number | undefined): Promise<void> {
    await this.loading;
    const [oldStep, oldSelected] = this.shown;
    this.shown = [step, selected];
    const moved = (selected !== oldSelected ? selected : undefined) ?? (step !== oldStep ? step : undefined);
    this.view.dispatch({ effects: this.lineMarks() });
    if (moved === undefined) return;
    clearTimeout(this.following);
    if (this.view.state.doc.length <= SLICE && !this.log) await this.reveal(moved);
    else this.following = setTimeout(() => this.reveal(moved), FOLLOW_MS);
  }

  async showFunction(line: number): Promise<void> {
    await this.loading;
    if (this.view.hasFocus || this.log) return;
    const start = position(this.view.state.doc, line);
    this.view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "start", yMargin: 80 }) });
  }

  async goTo(line: number, column: number): Promise<void> {
    if (this.log && !(await this.turnTo(this.log, line))) return;
    const anchor = position(this.view.state.doc, line - this.part.skipped, column);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  selectAll(): void {
    this.view.dispatch({ selection: { anchor: 0, head: this.view.state.doc.length } });
    this.view.focus();
  }

  find(): void {
    openSearchPanel(this.view);
  }

  private show(doc: Text): void {
    const extensions = [this.extensions, this.log ? readOnlyNote(this.log.log.length) : []];
    this.view.setState(EditorState.create({ doc, extensions }));
  }

  private holds(line: number | undefined, margin = 0): line is number {
    const { skipped, isLast } = this.part;
    if (line === undefined) return false;
    return (skipped === 0 || line > skipped + margin) && (isLast || line <= skipped + this.view.state.doc.lines - margin);
  }

  private problemMarks(): StateEffect<unknown> {
    return showProblems(this.view.state.doc, this.part.skipped, this.problems.filter(({ line }) => this.holds(line)));
  }

  private lineMarks(): StateEffect<unknown> {
    const [step, selected] = this.shown.map((line) => (this.holds(line) ? line - this.part.skipped : undefined));
    return showLines(this.view.state.doc, step, selected);
  }

  /** Shows the part of a large log that has `line`. False if something else has been asked for since. */
  private async turnTo(log: LogLines, line: number): Promise<boolean> {
    const turn = ++this.turns;
    this.isTurning = !this.holds(line, MARGIN_LINES);
    if (!this.isTurning) return true;
    const { first, text, isLast } = await log.around(line);
    if (turn !== this.turns) return false;
    this.isTurning = false;
    if (log !== this.log) return false;
    this.part = { skipped: first - 1, isLast };
    this.show(Text.of(text.split(/\r?\n/)));
    this.view.dispatch({ effects: this.problemMarks() });
    this.view.dispatch({ effects: this.lineMarks() });
    return true;
  }

  /** Lets the user scroll on past the edge of a part. */
  private async followScrolling(log: LogLines): Promise<void> {
    const { doc } = this.view.state;
    const top = doc.lineAt(this.view.lineBlockAtHeight(this.view.scrollDOM.scrollTop).from).number + this.part.skipped;
    if (this.isTurning || this.holds(top, MARGIN_LINES) || !(await this.turnTo(log, top))) return;
    const start = position(this.view.state.doc, top - this.part.skipped);
    this.view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "start", yMargin: 0 }) });
  }

  /** Never scrolls the text away from someone who is typing. */
  private async reveal(line: number): Promise<void> {
    if (this.view.hasFocus || (this.log && !(await this.turnTo(this.log, line)))) return;
    const start = position(this.view.state.doc, line - this.part.skipped);
    this.view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "nearest", yMargin: 60 }) });
  }

  private updated(update: ViewUpdate): void {
    const { doc, selection } = update.state;
    if (update.docChanged) {
      this.isEdited = true;
      this.tell("Typing");
      void this.report(doc);
    } else if (selection.main.empty && update.transactions.some((change) => change.isUserEvent("select"))) {
      this.tell({ Pointed: doc.lineAt(selection.main.head).number + this.part.skipped });
    }
  }

  private async report(doc: Text): Promise<void> {
    const version = ++this.version;
    await pause(doc.length > SLICE ? 400 : 120);
    if (version !== this.version) return;
    const text = await toText(doc);
    if (version === this.version) this.handOver(text);
  }

  private handOver(text: string): void {
    this.version++;
    this.isEdited = false;
    this.tell({ Edited: text });
  }
}
