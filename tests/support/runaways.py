"""The ways in which Claude Code keeps spending. Each starts one on a Rig, and returns once it spends."""

import json

from .scripted_api import Reply, text, tool
from .waiting import until

PACE_S = 0.4
WORKFLOW = """\
export const meta = { name: 'audit', description: 'Audit the shop', phases: [{ title: 'Audit' }] }
phase('Audit')
for (let round = 1; round <= ROUNDS; round++) {
  await parallel(['cart', 'shipping'].map(area => () =>
    agent('[[spin]] audit ' + area, { label: area + '-' + round })))
}
"""


def calls(rig, script="spin"):
    return [entry for entry in rig.api.ledger if entry["script"] == script]


def wait_for_calls(rig, count, script="spin", timeout_s=60):
    until(lambda: len(calls(rig, script)) >= count, rig.terminal.described, timeout_s)


def let_it_finish(rig):
    """From now on, an agent that spins ends at its next call."""
    rig.script(spin=[Reply([text("The reading is over.")], repeat=True)])


def prepare(rig, go=(), **settings):
    """`[[go]]` plays `go`, and `[[spin]]` never ends."""
    read = tool("Read", file_path=str(rig.project / "cart.py"))
    rig.script(go=list(go), spin=[Reply([read], delay=PACE_S, repeat=True, **rig.spin_usage)])
    present = json.loads(rig.settings.read_text())
    present["permissions"]["allow"].append("Workflow")
    rig.settings.write_text(json.dumps(present | settings))


def _launch(rig, prompt="[[go]] start", script="spin", count=3, timeout_s=60):
    rig.start()
    rig.say(prompt)
    wait_for_calls(rig, count, script, timeout_s)


def _then_idle(*blocks):
    return [Reply(list(blocks)), Reply([text("Started.")])]


def _agent(**more):
    return tool("Agent", description="Keep reading", prompt="[[spin]] keep reading", **more)


def main_loop(rig):
    prepare(rig)
    _launch(rig, "[[spin]] keep reading")


def long_stream(rig):
    prepare(rig, [Reply([text("At last.")], output=30_000, delay=120)])
    _launch(rig, script="go", count=1)


def foreground_subagent(rig):
    rig.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
    prepare(rig, _then_idle(_agent()))
    _launch(rig)


def background_subagent(rig):
    prepare(rig, _then_idle(_agent()))
    _launch(rig)


def main_and_background(rig):
    prepare(rig)
    rig.script(go=[Reply([_agent()]), *rig.api.scripts["spin"]])
    _launch(rig)


def workflow(rig, rounds=20):
    prepare(rig, _then_idle(tool("Workflow", script=WORKFLOW.replace("ROUNDS", str(rounds)))))
    _launch(rig, "[[go]] use a workflow")


def _team(rig, mode):
    rig.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    prepare(rig, _then_idle(_agent(name="reader")), teammateMode=mode)
    _launch(rig)


def in_process_teammate(rig):
    _team(rig, "in-process")


def tmux_teammate(rig):
    _team(rig, "tmux")


def queued_message(rig):
    long_stream(rig)
    rig.say("[[spin]] then keep reading")
    until(lambda: any('"operation":"enqueue"' in path.read_text() for path in rig.transcripts()))


def permission_dialog(rig):
    prepare(rig, [Reply([_agent()]), Reply([tool("Bash", command="touch approved", description="Touch")])])
    _launch(rig)
    rig.terminal.wait_for("Do you want to proceed?")


def scheduled_loop(rig):
    """Slow: it waits for the job's first firing."""
    job = tool("CronCreate", cron="* * * * *", prompt="[[spin]] keep reading")
    prepare(rig, [Reply([tool("ToolSearch", query="select:CronCreate")]), *_then_idle(job)])
    _launch(rig, timeout_s=130)


def headless(rig):
    prepare(rig)
    rig.run("claude --permission-mode default -p '[[spin]] keep reading'")
    wait_for_calls(rig, 3)


RUNAWAYS = {
    start.__name__: start
    for start in (
        *(main_loop, long_stream, foreground_subagent, background_subagent, main_and_background, workflow),
        *(in_process_teammate, tmux_teammate, queued_message, permission_dialog, scheduled_loop, headless),
    )
}
REPORT_NO_SPEND = ("long_stream", "queued_message")
HAVE_NO_INPUT_BOX = ("permission_dialog", "headless")
