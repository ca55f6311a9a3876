"""Plays the link's part in the demo, so that the real keys answer its session and send to it."""

import os
from queue import SimpleQueue

from ...state import codec, files, steps
from ...state.codec import Json, string, table
from ...system.threads import in_thread


class DemoLink:
    def __init__(self, pid: int) -> None:
        self.dialog: Json | None = None
        self.verdict: Json = {}
        self.prompts = SimpleQueue[str]()
        self.takes_a_prompt = False
        self._inbox = steps.link_path(pid) + steps.INBOX
        files.make_folder(steps.links_dir())
        os.mkfifo(self._inbox, 0o600)
        letters = open(os.open(self._inbox, os.O_RDWR), "rb")  # noqa: SIM115  It lasts as long as the demo.
        in_thread("demo", lambda: [self._take(codec.loads(line)) for line in letters if line.strip()])

    def ask(self, call: Json) -> None:
        shown = {"isShown": True, "canAnswer": True}
        self.dialog = {"id": call["id"], "tool": call["name"], "input": call["input"], **shown}

    def _take(self, letter: Json) -> None:
        if name := string(letter.get("id")):
            files.remove(f"{steps.links_dir()}/{name}.claim")
            files.append(f"{steps.links_dir()}/{name}.reply", codec.dumps(self._reply(letter)) + b"\n")

    def _reply(self, letter: Json) -> Json:
        if letter["kind"] == "dialogs":
            return {"dialogs": [self.dialog] if self.dialog else []}
        if letter["kind"] == "prompt":
            if not self.takes_a_prompt:
                return {"drop": "the demo is a script, and takes a prompt only when it asks"}
            self.takes_a_prompt = False
            self.prompts.put(string(letter["text"]))
            return {}
        if not self.dialog:
            return {"isGone": True}
        self.verdict, self.dialog = table(letter["verdict"]), None
        return {"hasRun": True, "result": {"deny": self.verdict.get("message")}}
