// Colours for MIR, IR, dumps and lessons. Each token can be told from its own line, so only the visible lines
// are ever looked at, however long the text.

import type { Extension } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const KEYWORDS = `implicit-def implicit early-clobber debug-location undef dead killed renamable internal
  define declare attributes label phi br switch ret unreachable call load store select icmp fcmp add sub mul
  and or xor shl lshr ashr fadd fsub fmul fdiv getelementptr extractelement insertelement shufflevector
  bitcast zext sext trunc alloca poison true false`.split(/\s+/);

/** Where two match at one place, the earlier wins. */
const TOKENS: [name: string, pattern: RegExp][] = [
  ["comment", /(?:^\s*#|;).*|\/\*.*?\*\//],
  ["string", /"[^"]*"|'[^']*'/],
  ["block", /%?\bbb\.\d+[\w.-]*|\bBB#\d+/],
  ["key", /^\s*[A-Za-z][\w.-]*:(?=\s|$)/],
  ["virtual", /%[\w.-]+/],
  ["physical", /[$@][\w.]+/],
  ["class", /(?<=%[\w.-]+):\w+|\b(?:i\d+|float|double|half|ptr|void)\b/],
  ["keyword", new RegExp(`\\b(?:${KEYWORDS.join("|")})\\b`)],
  ["opcode", /\b[A-Z][A-Z\d]\w*|\b[A-Z]_\w+/],
  ["number", /(?<![\w.])-?(?:0x[\da-fA-F]+|\d+(?:\.\d+)?)/],
];

const LESSON_TOKENS: typeof TOKENS = [
  ["block", /^== .*/],
  ["key", /^[a-z]+:(?= )/],
  ["opcode", /^[?+!-](?= )|=>/],
  ["virtual", /`[^`]*`/],
  ["physical", /\[\[.*?\]\]/],
  ["number", /\{\{.*?\}\}/],
];

function colours(tokens: typeof TOKENS): Extension {
  const marks = tokens.map(([name]) => Decoration.mark({ class: `token-${name}` }));
  const matcher = new MatchDecorator({
    regexp: new RegExp(tokens.map(([, pattern]) => `(${pattern.source})`).join("|"), "g"),
    decoration: (match) => marks.find((_, index) => match[index + 1] !== undefined) ?? null,
  });
  return ViewPlugin.fromClass(
    class {
      tokens: DecorationSet;
      constructor(view: EditorView) {
        this.tokens = matcher.createDeco(view);
      }
      update(update: ViewUpdate): void {
        this.tokens = matcher.updateDeco(update, this.tokens);
      }
    },
    { decorations: (plugin) => plugin.tokens },
  );
}

export const syntax = colours(TOKENS);
export const lessonSyntax = colours(LESSON_TOKENS);
