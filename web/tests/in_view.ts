// Reads a lesson's page as a student does: finds on the screen its question, its buttons and what it names.

import type { Bench } from "./support.ts";

/** A script, since the test's compiler would add helpers to a function that has functions of its own. */
const READ_PAGE = String.raw`(() => {
  // Inside the window and every scroller, and on top at its middle and near its corners.
  const isSeen = (element, box = element.getBoundingClientRect()) => {
    if (box.width === 0 || box.height === 0) return false;
    const holds = (outer) => outer.left <= box.left + 1 && box.right <= outer.right + 1 && outer.top <= box.top + 2 && box.bottom <= outer.bottom + 2;
    if (!holds(new DOMRect(0, 0, innerWidth, innerHeight))) return false;
    for (let outer = element.parentElement; outer; outer = outer.parentElement) {
      if (getComputedStyle(outer).overflowY !== "visible" && !holds(outer.getBoundingClientRect())) return false;
    }
    // A picture's layers cover each other, and its shapes take no pointer.
    const layer = element.closest(".picture-layer");
    const later = layer ? [...layer.parentElement.children].slice([...layer.parentElement.children].indexOf(layer) + 1) : [];
    const own = element.closest(".picture-scroller") ?? element;
    return [[0.5, 0.5], [0.1, 0.3], [0.9, 0.7]].every(([across, down]) => {
      const [x, y] = [box.left + across * box.width, box.top + down * box.height];
      const covers = (other) => {
        const { left, right, top, bottom } = other.querySelector("svg").getBoundingClientRect();
        return left < x && x < right && top < y && y < bottom;
      };
      return own.contains(document.elementFromPoint(x, y)) && !later.some(covers);
    });
  };
  const lesson = document.querySelector(".lesson");
  const unseen = [];
  const controls = ".lesson .question :is(.headline, .answer, .result), .lesson .ending button, .lesson-buttons button, .page-title";
  for (const control of document.querySelectorAll(controls)) if (!isSeen(control)) unseen.push(control.textContent || control.title);

  const views = lesson.dataset.views.split(" ").filter(Boolean).slice(0, innerWidth > 860 ? undefined : 1);
  for (const view of views) {
    const body = document.querySelector(".pane[data-view=" + view + "] .pane-body");
    if (!body || !isSeen(body) || body.clientHeight < 150) unseen.push("the pane " + view);
  }

  const stage = document.querySelector("#column-1 .pane-body");
  const texts = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (texts.nextNode()) if (!texts.currentNode.parentElement.closest(".picture-spoken, .picture-note, .toolbar, .picture-map")) nodes.push(texts.currentNode);
  const shows = (node, word) => {
    const range = document.createRange();
    for (let at = node.data.indexOf(word); at >= 0; at = node.data.indexOf(word, at + 1)) {
      if (/[\w%$]/.test(node.data[at - 1] ?? "") && node.data[at - 1] !== "%" || /\w/.test(node.data[at + word.length] ?? "")) continue;
      range.setStart(node, at);
      range.setEnd(node, at + word.length);
      if (isSeen(node.parentElement, range.getBoundingClientRect())) return true;
    }
    return false;
  };
  const bare = (text) => text.replace(/:\w+|\s|….*/g, "");
  // A picture indents the further lines of an instruction that it wraps.
  const withRest = (line) => {
    const points = [...stage.querySelectorAll("text.point")];
    const rest = points.includes(line) ? points.slice(points.indexOf(line) + 1) : [];
    const end = rest.findIndex((next) => next.getBoundingClientRect().left < line.getBoundingClientRect().left + 5);
    return [line, ...rest.slice(0, end < 0 ? undefined : end)].map((it) => it.textContent).join(" ");
  };
  const names = lesson.dataset.names.split("\n").filter(Boolean);
  for (const name of names) {
    const isShown = (node) => {
      const line = node.parentElement.closest("text, .cm-line") ?? node.parentElement;
      if (views[0] === "dag") return line.textContent.startsWith(name + ":") && shows(node, name);
      // A block is its title and a register its column or node, not an operand that mentions it. But in the
      // register file, a register that has no place yet is only in the code.
      const isMention = line.matches("text") && /[=,]| %bb|goto /.test(line.textContent);
      if (!name.includes(" ")) return (!isMention || views[0] === "registers") && shows(node, name);
      // A long instruction is cut, so its start stands for it. The wavefront has its result apart.
      const [whole, drawn] = [bare(views[0] === "wavefront" ? name.replace(/^.* = /, "") : name), bare(withRest(line))];
      return whole.startsWith(drawn) && drawn.length >= Math.min(whole.length, 8) && shows(node, node.data.trim().split(/[\s…]/)[0] || " ");
    };
    if (!nodes.some(isShown)) unseen.push(name);
  }
  return { unseen, names: names.length };
})()`;

export interface Reading {
  /** The controls, panes and names that the student would have to look for. */
  unseen: string[];
  names: number;
}

export function readPage(bench: Bench): Promise<Reading> {
  return bench.page.evaluate<Reading>(READ_PAGE);
}
