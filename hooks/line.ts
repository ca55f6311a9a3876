// To start the status line every second is most of what an idle client costs. So a client with the link runs it
// less often, and in between shows the updates that the drawer sends. See statusline/updates.py.

import type { EngineInterface as Client } from "claude-code";

type Site = { props: { text: string | null } };
// The oldest client that we support does not declare this site, and never asks for it.
export type OnSite = (
  event: "ui.render",
  matcher: { component: "StatusLine" },
  hook: ($: Client, e: Site, next: (e: Site) => unknown) => unknown,
) => void;

let printed: string | null = null;
let update = "";

/** As the client takes a command's output. */
function tidied(line: string): string {
  const rows = line.split("\n").map((row) => row.trim());
  return rows.filter(Boolean).join("\n");
}

/** Returns whether the line must be drawn again. An update of any line but the printed one is out of date. */
export function takeUpdate(after: string, line: string): boolean {
  const before = update;
  if (tidied(after) === printed) update = line === after ? "" : tidied(line);
  return update !== before;
}

export function registerLine(on: OnSite): void {
  on("ui.render", { component: "StatusLine" }, (_$, e, next) => {
    if (e.props.text !== printed) update = "";
    printed = e.props.text;
    return next(update ? { ...e, props: { ...e.props, text: update } } : e);
  });
}
