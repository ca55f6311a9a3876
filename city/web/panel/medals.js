import { nowBadge } from "../banner.js";
import { h } from "../dom.js";
import { store } from "../store.js";
import { grouped } from "../words.js";
import { icon, note, section } from "./parts.js";

/** @param {Achievement} medal */
const medal = ({ name, rule, earned, earned_on, progress, goal }) =>
  h(
    earned ? ".medal.earned" : ".medal",
    null,
    icon("medal"),
    h("strong", null, name),
    h("small", null, rule),
    earned
      ? h("small", null, `Earned ${earned_on}`)
      : h("small", null, h("span.meter", { "--share": progress / goal }), ` ${grouped(progress)} of ${grouped(goal)}`),
  );

export function medals() {
  const all = store.state.achievements;
  if (!all) return note("Reading the history…");
  const title = `Achievements: ${all.filter((each) => each.earned).length} of ${all.length}`;
  return section(title, h(".medals", null, all.map(medal)), nowBadge());
}
