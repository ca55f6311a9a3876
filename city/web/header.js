// What is always in view: who works and waits, the money, the limits and the budgets.

import { iconUrl } from "./art/icons.js";
import { nowBadge } from "./banner.js";
import { hasSound, notifies, toggleNotifications, toggleSound } from "./chimes.js";
import { clock, otherZone, secondsOf } from "./clock.js";
import { h } from "./dom.js";
import { openAlert, waits } from "./news.js";
import { goLive, replayLatest } from "./replay.js";
import { now, store } from "./store.js";
import { counted, dollars, duration, percent, projectName } from "./words.js";

/** @param {string} label @param {number | null} share @param {string} text */
function gauge(label, share, text, tone = "plain") {
  return h(
    `span.chip.${tone === "plain" ? "calm" : tone}`,
    null,
    h("small", null, label),
    share !== null && h("span.meter", { "--share": Math.min(1, share / 100) }),
    text,
  );
}

/** @param {Budget} budget */
function budgetChip({ title, used, amount, unit, tone, release, obstacle }) {
  const spell = unit === "usd" ? dollars : percent;
  const figures = amount === null ? "" : used === null ? spell(amount) : `${spell(used)} of ${spell(amount)}`;
  return gauge(
    obstacle ? `not enforced: ${title}` : release ? `held: ${title}` : title,
    used !== null && amount ? (used * 100) / amount : null,
    figures,
    release || obstacle ? "danger" : tone,
  );
}

export function header() {
  const { inhabitants, limits, budgets, today_usd } = store.state;
  const sessions = inhabitants.filter((who) => who.building && !who.parent_id);
  const agents = inhabitants.filter((who) => who.parent_id).length;
  const [longest] = waits();
  const hasProfiles = new Set(limits.map((limit) => limit.profile)).size > 1;
  return [
    h("h1", null, h("img.icon", { src: iconUrl("town_hall"), alt: "" }), h("span", null, "City of agents")),
    h(
      ".chips",
      null,
      nowBadge(),
      longest &&
        h(
          "button.chip.waits",
          { onclick: () => openAlert(longest) },
          `${waits().length} waiting for you · ${duration(now() - secondsOf(longest.since))}`,
        ),
      h(
        "span.chip.headcount",
        null,
        counted(sessions.length, "session"),
        agents > 0 && ` · ${counted(agents, "agent")}`,
      ),
      today_usd !== null && gauge("today", null, dollars(today_usd)),
      budgets.length
        ? budgets.map(budgetChip)
        : h("span.chip.unset", { title: "To set one: cockpit budget 10" }, h("small", null, "no budget")),
      otherZone() &&
        h("span.chip.zone", null, h("small", null, `server time, ${otherZone()}`), clock(now()).slice(0, 5)),
      limits.map(({ profile, window, percent: share, resets_at, tone }) =>
        gauge(
          `${hasProfiles ? `${projectName(profile)} ` : ""}${window === "five_hour" ? "5h" : "7d"}`,
          share,
          percent(share) + (resets_at ? ` · ${duration(secondsOf(resets_at) - now())}` : ""),
          tone,
        ),
      ),
    ),
    h(
      ".group",
      null,
      h("button", { "aria-pressed": Boolean(store.reel), onclick: store.reel ? goLive : replayLatest }, "Replay"),
      h("button", { "aria-pressed": hasSound(), onclick: toggleSound }, "Sound"),
      h("button", { "aria-pressed": notifies(), onclick: toggleNotifications }, "Notify"),
    ),
  ];
}
