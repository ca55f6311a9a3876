// What floats with each inhabitant: its status, name, speech and timer. They are elements, to stay sharp and to stay text.

import { iconUrl, statusIcon } from "../art/icons.js";
import { secondsOf } from "../clock.js";
import { find, h } from "../dom.js";
import { openProfile, store } from "../store.js";
import { doingWords, duration, nameOf, needsYou } from "../words.js";
import { camera } from "./camera.js";

const [SPEAKS_S, SLOW_S, VERY_SLOW_S] = [5, 30, 120];
const MAX_BUBBLES = 7;
/** @type {Map<string, ReturnType<typeof make>>} */
const tags = new Map();
export const located = { id: "", at: 0 };

/** @param {Walker} walker */
function make(walker) {
  const parts = {
    bubble: h("span.bubble"),
    timer: h("span.timer"),
    icon: h("img.icon", { alt: "" }),
    name: h("span.name"),
  };
  const element = h(
    "button.tag",
    { tabindex: -1, "data-id": walker.who.id, onclick: () => openProfile(walker.who) },
    Object.values(parts),
  );
  find("#tags").append(element);
  return { ...parts, element, walker, shown: "", status: "", at: "" };
}

/** @type {WeakMap<Inhabitant, {words: string, name: string, since: number}>} */
const texts = new WeakMap();

/** @param {Inhabitant} who */
function textsOf(who) {
  const { status, action } = who;
  const found = texts.get(who) ?? {
    words: status === "ended" ? "Bye!" : doingWords(who),
    name: nameOf(who),
    since: secondsOf(needsYou(who) ? who.since : status === "working" && action?.running ? action.since : null),
  };
  texts.set(who, found);
  return found;
}

/** A box on the screen that no earlier one overlaps is taken. @param {number[][]} taken @param {number[]} box */
function claim(taken, box) {
  const isFree = taken.every(
    ([x, y, width, height]) => Math.abs(x - box[0]) * 2 > width + box[2] || Math.abs(y - box[1]) * 2 > height + box[3],
  );
  if (isFree) taken.push(box);
  return isFree;
}

/** @param {(Point & {walker: Walker})[]} guests @param {Frame} frame */
export function moveTags(guests, { at, view }) {
  const [now, { scale }] = [performance.now(), camera];
  const [bubbles, names] = /** @type {number[][][]} */ ([[], []]);
  const urgency = (/** @type {Walker} */ { who, saidAt }) =>
    who.id === store.chosen?.id ? 1e13 : needsYou(who) ? 1e12 : who.word === "looping" ? 1e11 : Math.max(saidAt, -1);
  const present = new Set(guests.map(({ walker }) => walker));
  for (const [id, tag] of tags) {
    if (present.has(tag.walker)) continue;
    tag.element.remove();
    tags.delete(id);
  }
  for (const { walker, x, y } of guests.toSorted((one, other) => urgency(other.walker) - urgency(one.walker))) {
    const { who } = walker;
    const tag = tags.get(who.id) ?? make(walker);
    tags.set(who.id, tag);
    const [left, top] = [(Math.round(x) - view.left) * scale, (Math.round(y) - view.top) * scale];
    const { words, name, since } = textsOf(who);
    const seconds = since ? at - since : 0;
    const timer = seconds >= SLOW_S ? duration(seconds) : "";
    const wide = Math.min(190, words.length * 6.5 + 14);
    const aside = Math.round(
      Math.max(0, wide / 2 - left) - Math.max(0, left + wide / 2 - (view.right - view.left) * scale),
    );
    const wantsToSpeak = urgency(walker) > now - SPEAKS_S * 1000;
    const rowIsFree = (/** @type {number} */ down) =>
      claim(names, [left, top + down, Math.min(90, name.length * 6 + 8), 13]);
    const nameRow = who.type ? -1 : [0, 14].findIndex(rowIsFree);
    const marks = {
      speaks:
        wantsToSpeak &&
        bubbles.length < (scale < 1.2 ? 2 : MAX_BUBBLES) &&
        claim(bubbles, [left + aside, top, wide, 24]),
      named: nameRow >= 0,
      lower: nameRow > 0,
      agent: who.type,
      collides: who.collisions?.length,
      slow: seconds >= VERY_SLOW_S,
      chosen: who.id === store.chosen?.id,
      located: who.id === located.id && now - located.at < 4000,
      walking: walker.path.length,
    };
    let classes = `tag ${needsYou(who) ? "waiting" : who.status}`;
    for (const mark in marks) if (marks[/** @type {keyof marks} */ (mark)]) classes += ` ${mark}`;
    const shown = [words, timer, name, walker.place, walker.look.color, aside, classes].join();
    if (shown !== tag.shown) {
      tag.shown = shown;
      tag.element.className = classes;
      tag.element.dataset.place = walker.place;
      tag.element.style.setProperty("--color", walker.look.color);
      tag.bubble.style.marginLeft = `${aside}px`;
      if (tag.status !== statusIcon(who)) tag.icon.setAttribute("src", iconUrl(statusIcon(who)));
      tag.status = statusIcon(who);
      [tag.bubble.textContent, tag.timer.textContent, tag.name.textContent] = [words, timer, name];
    }
    const place = `${left.toFixed(1)}px ${top.toFixed(1)}px`;
    if (place !== tag.at) tag.element.style.translate = tag.at = place;
  }
}
