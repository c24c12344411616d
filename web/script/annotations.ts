// What the page draws into the editor: errors under their lines, and the lines of the step and the selection.

import { type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

/** Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  is_error: boolean;
  cause: string;
}

/** Decorations that are replaced as a whole, and move with the text until then. */
function layer() {
  const set = StateEffect.define<Range<Decoration>[]>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(shown, change) {
      const ranges = change.effects.findLast((effect) => effect.is(set))?.value as Range<Decoration>[] | undefined;
      return ranges ? Decoration.set(ranges, true) : shown.map(change.changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { set, field };
}

const problems = layer();
const lines = layer();
export const annotations = [problems.field, lines.field];

class Message extends WidgetType {
  constructor(readonly problem: Problem) {
    super();
  }

  toDOM(): HTMLElement {
    const { line, column, is_error, cause } = this.problem;
    const element = document.createElement("div");
    element.className = `problem ${is_error ? "error" : "warning"}`;
    element.append(document.createElement("span"));
    element.firstElementChild?.append(`${line}:${column} ${is_error ? "error" : "warning"}: ${cause}`);
    return element;
  }
}

export function position(doc: Text, number: number, column = 1): number {
  const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
  return Math.min(line.from + Math.max(column - 1, 0), line.to);
}

/** `skipped` lines of the text come before `doc`. */
export function showProblems(doc: Text, skipped: number, found: Problem[]): StateEffect<unknown> {
  const ranges = found.flatMap((problem) => {
    const from = position(doc, problem.line - skipped, problem.column);
    const line = doc.lineAt(from);
    const message = Decoration.widget({ widget: new Message(problem), block: true, side: 1 }).range(line.to);
    const length = /^[^\s,]*/.exec(line.text.slice(from - line.from))?.[0].length ?? 0;
    const underline = Decoration.mark({ class: problem.is_error ? "at-error" : "at-warning" });
    return length > 0 ? [message, underline.range(from, from + length)] : [message];
  });
  return problems.set.of(ranges);
}

export function showLines(doc: Text, step: number | undefined, selected: number | undefined): StateEffect<unknown> {
  const mark = (line: number | undefined, name: string): Range<Decoration>[] =>
    line === undefined ? [] : [Decoration.line({ class: name }).range(position(doc, line))];
  return lines.set.of([...mark(step, "step-line"), ...mark(selected, "selected-line")]);
}
