import { h } from "../dom.js";
import { urgent } from "../news.js";
import { moment, store } from "../store.js";
import { cards } from "./cards.js";
import { longList } from "./lists.js";
import { alertCard, note, section } from "./parts.js";

export function agents() {
  const { inhabitants } = moment();
  const here = inhabitants.filter((who) => who.building);
  const gone = cards(inhabitants.filter((who) => !who.building));
  const nobody = store.reel
    ? "Nobody is about at this moment."
    : "Nobody is about. Each session that you start moves in by itself.";
  return [
    h("", { "data-key": "alerts" }, longList("alerts", urgent(), alertCard, 3)),
    here.length ? cards(here) : note(nobody),
    section(
      "Gone home",
      gone.length > 0 && [
        longList("gone", gone, (card) => card),
        note("Earlier sessions are in their project's house."),
      ],
    ),
  ];
}
