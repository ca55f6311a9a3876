// An inhabitant's card, and lists of them in which each agent is under its parent.

import { statusIcon } from "../art/icons.js";
import { secondsOf } from "../clock.js";
import { h } from "../dom.js";
import { colorOf } from "../projects.js";
import { inhabitantOf, moment, openProfile, store } from "../store.js";
import { collisionWords, doingWords, dollars, duration, nameOf, needsYou, wordOf } from "../words.js";
import { icon, portrait, row } from "./parts.js";

/** What the inhabitant waits for, or how its turn ended. @param {Inhabitant} who */
function alertOf(who) {
  const word = wordOf(who);
  if (store.reel || !["idle", "waiting"].includes(word)) return undefined;
  return store.state.alerts.find(
    ({ inhabitant, kind, waits }) =>
      inhabitant === who.id && (word === "waiting" ? waits : ["finished", "error"].includes(kind)),
  );
}

/** @param {Inhabitant} who */
export function statusRows(who) {
  const { status, action } = who;
  const since = status === "working" ? action?.running && action.since : who.since;
  const alert = alertOf(who);
  const isOver = wordOf(who) === "working" && action?.tool && !action.running;
  const words = alert ? alert.what.replace(/^(has|is) /, "") : `${isOver ? "after " : ""}${doingWords(who)}`;
  return [
    row(
      [icon(alert?.kind === "error" ? "failure" : statusIcon(who), wordOf(who)), words],
      since && duration(moment().at - secondsOf(since)),
    ),
    collisionWords(who).map((text) => h(".row.collision", null, h("span.text", null, `▲ ${text}`))),
  ];
}

const hasSeveralClients = () => new Set(store.state.inhabitants.map((who) => who.client)).size > 1;

/** @param {Inhabitant} who @param {number} depth @param {boolean} standsAlone @param {boolean} namesClient */
function card(who, depth, standsAlone, namesClient) {
  const stray = standsAlone && who.parent_id && `${nameOf(inhabitantOf(who.session_id, who.project))} › `;
  return h(
    `button.card.${needsYou(who) ? "waiting" : who.status}${who.parent_id ? ".agent" : ""}`,
    { "data-key": who.id, "--color": colorOf(who.project), "--depth": depth, onclick: () => openProfile(who) },
    portrait(who),
    row(
      [
        h("strong", null, stray, nameOf(who)),
        " ",
        namesClient && !who.parent_id && who.client && [h("span.client", null, who.client), " "],
        h("small", null, who.task),
      ],
      who.cost_usd != null && dollars(who.cost_usd),
    ),
    statusRows(who),
  );
}

/**
 * An agent whose parent is not in the list stands by itself, with its session's name.
 * @param {Inhabitant[]} people @param {string} [head] the parent whose agents these are
 */
export function cards(people, head = "") {
  const [ids, namesClient] = [new Set(people.map((who) => who.id)), hasSeveralClients()];
  /** @type {(parent: string, depth: number) => HTMLElement[]} */
  const family = (parent, depth) =>
    people
      .filter(({ parent_id }) => (parent_id && ids.has(parent_id) ? parent_id : "") === parent)
      .flatMap((who) => [card(who, depth, !head && !depth, namesClient), ...family(who.id, depth + 1)]);
  return family("", 0);
}
