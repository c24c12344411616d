// Reads a step as a user does: finds on the screen what its headline names.

import type { Bench } from "./support.ts";

interface Drawn {
  text: string;
  x: number;
  y: number;
  isPoint: boolean;
  /** Wholly inside the window and its pane, and under no ruler. */
  isSeen: boolean;
}

/** Each text of the picture that has the stage. */
function drawnTexts(bench: Bench): Promise<Drawn[]> {
  return bench.page.locator("#column-1 .picture-scroller").first().evaluate((scroller) => {
    const pane = scroller.getBoundingClientRect();
    const [side, header] = [".stuck-left:not(.stuck-top)", ".stuck-top:not(.stuck-left)"].map((ruler) => scroller.querySelector(`${ruler} svg`)?.getBoundingClientRect());
    const [right, bottom] = [Math.min(pane.left + scroller.clientWidth, innerWidth), Math.min(pane.top + scroller.clientHeight, innerHeight)];
    return [...scroller.querySelectorAll("text")].map((text) => {
      const [box, layer] = [text.getBoundingClientRect(), text.closest(".picture-layer")!.classList];
      const left = (layer.contains("stuck-left") ? undefined : side?.right) ?? pane.left;
      const top = (layer.contains("stuck-top") ? undefined : header?.bottom) ?? pane.top;
      const edge = Math.min(right, text.closest("svg")!.getBoundingClientRect().right);
      const isSeen = box.left >= left - 1 && box.right <= edge + 1 && box.top >= top - 1 && box.bottom <= bottom + 1;
      return { text: text.textContent!, x: box.left, y: box.top, isPoint: text.classList.contains("point"), isSeen };
    });
  });
}

/** The step's instructions that are seen whole, each put together from its lines. */
function wholeInstructions(drawn: Drawn[]): { text: string; isRewritten: boolean }[] {
  const lines = drawn.filter((it) => it.isPoint);
  const instructions: Drawn[][] = [];
  for (const line of lines) {
    if (line.x > lines[0]!.x + 5) instructions.at(-1)!.push(line);
    else instructions.push([line]);
  }
  return instructions
    .filter((own) => own.every((line) => line.isSeen && !line.text.includes("…")))
    .map((own) => ({
      text: own.map((line) => line.text).join(""),
      isRewritten: drawn.some((it) => it.text === "~" && Math.abs(it.y - own[0]!.y) < 3),
    }));
}

/** The instructions, registers, blocks and slots of the headline that the screen does not show whole. */
export async function unseen(bench: Bench): Promise<string[]> {
  const headline = await bench.pane("step").locator(".headline").evaluate((line) => {
    const [box, pane] = [line, line.closest(".scroller")!].map((it) => it.getBoundingClientRect());
    const isSeen = box!.top >= pane!.top && box!.bottom <= pane!.bottom && line.scrollWidth <= line.clientWidth;
    return { isSeen, text: line.textContent!, code: [...line.querySelectorAll("code")].map((it) => it.textContent!) };
  });
  const drawn = await drawnTexts(bench);
  const note = await bench.page.locator("#column-1 .picture-note").first().textContent();
  const seen = drawn.filter((it) => it.isSeen).map((it) => it.text).concat(note ?? "");
  const words = new Set(seen.flatMap((text) => [text.split(/[\s,:]/), text.split(/[\s,:.]/)].flat()));
  const bare = (text: string) => text.replaceAll(" ", "");
  const whole = wholeInstructions(drawn);

  const isShown = (code: string) => {
    // A rewritten instruction is quoted as it was, and drawn as it is.
    if (code.includes(" ")) return note!.includes(code) || seen.includes(code) || whole.some((it) => bare(it.text) === bare(code) || it.isRewritten);
    if (code.startsWith("%bb.")) return words.has(code.slice(1)) || seen.some((text) => text.startsWith(`${code.slice(1)}.`));
    // Classes, subregisters and opcodes are not places. A long tuple is drawn by its ends.
    return !/^[%$]/.test(code) || words.has(code) || seen.includes(code.slice(1)) || words.has(code.replace(/_.*_/, "…"));
  };
  const prose = headline.code.reduce((text, code) => text.replace(code, " "), headline.text);
  const slots = [...prose.matchAll(/\b(\d+)[Berd]\b/g)].map(([, index]) => `${index}B`);
  return [
    ...(headline.isSeen ? [] : ["the headline"]),
    ...(/debug-| :: /.test(headline.text) ? ["an annotation"] : []),
    ...headline.code.filter((code) => !isShown(code)),
    ...slots.filter((slot) => !words.has(slot)),
  ].map((what) => `${what} in “${headline.text}”`);
}
