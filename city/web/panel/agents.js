import { h } from "../dom.js";
import { urgent } from "../news.js";
import { moment, store } from "../store.js";
import { alertCard, card, note, section } from "./parts.js";

const ALERTS_SHOWN = 3;

export function agents() {
  const { inhabitants } = moment();
  const sessions = [...new Set(inhabitants.map((who) => who.session_id))];
  const byFamily = inhabitants.toSorted(
    (one, other) => sessions.indexOf(one.session_id) - sessions.indexOf(other.session_id),
  );
  const here = byFamily.filter((who) => who.building);
  const nobody = store.reel
    ? "Nobody is about at this moment."
    : "Nobody is about. Each Claude Code session that you start moves in by itself.";
  return [
    h(
      "",
      { "data-key": "alerts" },
      urgent().slice(0, ALERTS_SHOWN).map(alertCard),
      urgent().length > ALERTS_SHOWN && note(`And ${urgent().length - ALERTS_SHOWN} more, marked below.`),
    ),
    here.length ? here.map(card) : note(nobody),
    section("Gone home", byFamily.filter((who) => !who.building).map(card)),
  ];
}
