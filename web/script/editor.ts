// The source editor. Large texts go in and out in slices, so that no task blocks the page.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Text } from "@codemirror/state";
import { EditorView, type ViewUpdate, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { StyleModule } from "style-mod";
import { type Problem, annotations, position, showLines, showProblems } from "./annotations.ts";
import { syntax } from "./syntax.ts";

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

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** Counts edits and loads; work for an earlier one is dropped. */
  private version = 0;
  private isEdited = false;
  private loading: Promise<void> = Promise.resolve();
  private following?: ReturnType<typeof setTimeout>;
  private shown: [step?: number, selected?: number] = [];

  constructor(private readonly tell: (heard: Heard) => void) {
    const leave = (view: EditorView): boolean => (view.contentDOM.blur(), true);
    this.extensions = [
      lineNumbers(),
      history(),
      search({ top: true }),
      syntax,
      annotations,
      placeholder("Paste MIR, LLVM IR, a dump or a verifier report."),
      keymap.of([...searchKeymap, { key: "Escape", run: leave }, ...historyKeymap, ...defaultKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
      EditorView.updateListener.of((update) => this.updated(update)),
    ];
    this.view = new EditorView({ extensions: this.extensions });
  }

  mount(parent: HTMLElement): void {
    if (this.view.dom.parentElement === parent) return;
    parent.append(this.view.dom);
    this.view.requestMeasure();
    const line = this.shown[1] ?? this.shown[0];
    if (line !== undefined) this.reveal(line);
  }

  /** Starts a new document, with its own undo history. The old one can no longer be edited. */
  load(text: string): Promise<void> {
    const version = ++this.version;
    this.isEdited = false;
    this.shown = [];
    clearTimeout(this.following);
    this.view.contentDOM.blur();
    this.view.setState(EditorState.create({ extensions: [lineNumbers(), EditorView.editable.of(false)] }));
    this.loading = toDocument(text).then((doc) => {
      if (version !== this.version) return;
      this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
      this.view.dispatch({ effects: EditorView.scrollIntoView(0) });
    });
    return this.loading;
  }

  /** Hands over what was typed, without waiting for a pause. */
  flush(): void {
    if (this.isEdited) this.handOver(this.view.state.doc.toString());
  }

  isAllSelected(): boolean {
    const { doc, selection } = this.view.state;
    return selection.main.to - selection.main.from === doc.length;
  }

  async showProblems(problems: Problem[]): Promise<void> {
    await this.loading;
    const error = problems.find((problem) => problem.is_error);
    this.view.dispatch({ effects: showProblems(this.view.state.doc, problems) });
    if (error) this.reveal(error.line);
  }

  async showLines(step: number | undefined, selected: number | undefined): Promise<void> {
    await this.loading;
    const [oldStep, oldSelected] = this.shown;
    this.shown = [step, selected];
    const moved = (selected !== oldSelected ? selected : undefined) ?? (step !== oldStep ? step : undefined);
    this.view.dispatch({ effects: showLines(this.view.state.doc, step, selected) });
    if (moved === undefined) return;
    clearTimeout(this.following);
    if (this.view.state.doc.length <= SLICE) this.reveal(moved);
    else this.following = setTimeout(() => this.reveal(moved), FOLLOW_MS);
  }

  goTo(line: number, column: number): void {
    const anchor = position(this.view.state.doc, line, column);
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

  /** Never scrolls the text away from someone who is typing. */
  private reveal(line: number): void {
    if (this.view.hasFocus) return;
    const start = position(this.view.state.doc, line);
    this.view.dispatch({ effects: EditorView.scrollIntoView(start, { y: "nearest", yMargin: 60 }) });
  }

  private updated(update: ViewUpdate): void {
    const { doc, selection } = update.state;
    if (update.docChanged) {
      this.isEdited = true;
      this.tell("Typing");
      void this.report(doc);
    } else if (selection.main.empty && update.transactions.some((change) => change.isUserEvent("select"))) {
      this.tell({ Pointed: doc.lineAt(selection.main.head).number });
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
