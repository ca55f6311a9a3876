"""Starts a session in a new worktree, on a new branch, in a tmux window of its own."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from ..clients.catalog import usual_client
from ..clients.client import Client
from ..config import paths
from ..config.errors import CockpitError
from ..sessions import notes
from ..sessions.by_place import live_one
from ..sessions.ref import SessionRef, live_sessions, ref_from_hooks
from ..state import files
from ..system.git import branches, worktrees
from ..system.git.checkout import find_checkout
from ..system.threads import polling
from ..tmux import session_panes
from ..tmux.server import Tmux
from .caller import as_an_agents, calling_agent

_MAX_PROMPT_BYTES = 120_000  # It becomes one argument of the client's, and Linux allows 128 KiB.
_LAUNCHES_WITHIN_S = 30
_REGISTERS_WITHIN_S = 5


class Started(NamedTuple):
    session_id: str
    worktree: str
    base: str  # As it is shown.
    pane: str
    is_ready: bool  # False if the client has not begun the session yet, as when it asks about trust.
    is_isolated: bool  # Whether the client keeps the session from writing to the main checkout.


def start(
    name: str,
    prompt: str,
    folder: str,
    base: str | None = None,
    arguments: Sequence[str] = (),
    client: Client | None = None,
) -> Started:
    """`folder` is anywhere in the repository, and `arguments` are the client's. A failure leaves nothing."""
    session_id, client = str(uuid.uuid4()), client or usual_client()
    arguments = client.start_arguments(session_id, arguments)
    if len(os.fsencode(prompt)) > _MAX_PROMPT_BYTES or "\0" in prompt:
        raise CockpitError(f"a first prompt is text of at most {_MAX_PROMPT_BYTES // 1000} kB")
    if prompt.strip() and (agent := calling_agent()):
        prompt = as_an_agents(prompt, agent)
    if not (checkout := find_checkout(folder)):
        raise CockpitError(f"{folder} is not in a git repository, and a worktree needs one")
    main, root = checkout.main, checkout.root
    worktree = os.path.realpath(f"{main}/{client.worktrees().folder}") + f"/{name}"
    session_id = notes.awaited_in(worktree) if "shared" in client.capabilities else session_id
    _check_name(name, root, worktree)
    commit = _commit_of(root, base)
    base_branch = branches.local_branch(root, base or "HEAD")
    tmux = _tmux_for(client)
    with ExitStack() as undo:
        _make_worktree(client, main, worktree, commit, undo)
        if base_branch:
            branches.set_base(main, name, base_branch)
        undo.callback(notes.forget, session_id)
        notes.note_start(session_id, name, worktree)
        isolating = client.worktrees().isolating_arguments(main, name)
        launch_folder = main if isolating else worktree
        pane, begun = _launch(
            tmux, client, session_id, name, launch_folder, [*isolating, *arguments], prompt, undo
        )
        undo.pop_all()
    worktrees.hide(main, os.path.dirname(worktree))
    _take_nickname(name, session_id := begun or session_id, worktree)
    return Started(
        session_id, worktree, base or base_branch or commit[:7], pane, bool(begun), bool(isolating)
    )


def _check_name(name: str, root: str, worktree: str) -> None:
    is_plain = re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name) and len(name) <= notes.MAX_NICKNAME
    if not is_plain or not branches.is_valid_name(root, name):
        raise CockpitError(
            f"{name!r} cannot name a branch, a folder and a window. Use up to {notes.MAX_NICKNAME} letters, "
            "digits, `-` and `_`, and begin with a letter or a digit"
        )
    if {ref.id for ref in live_sessions()}.intersection(notes.called(name)):
        raise CockpitError(f"a running session is called {name} already. Choose another name")
    if os.path.lexists(worktree) or worktree in worktrees.listed(root):
        raise CockpitError(f"there is a worktree {paths.with_tilde(worktree)} already. Choose another name")
    if branches.tip_of(root, name):
        raise CockpitError(
            f"there is a branch {name} already. Choose another name; `--base {name}` starts from that branch"
        )


def _commit_of(root: str, base: str | None) -> str:
    if commit := branches.commit_of(root, "HEAD" if base is None else base):
        return commit
    if base is None:
        raise CockpitError("there is no commit to start from. Make the first commit, and try again")
    raise CockpitError(f"the base {base!r} is no branch, tag or commit of this repository")


def _tmux_for(client: Client) -> Tmux:
    if not shutil.which(client.name):
        raise CockpitError(f"there is no `{client.name}` on PATH")
    if not Tmux.of_this_terminal():
        raise CockpitError("this is not a tmux pane, so no window can be opened. Start `tmux` first")
    return Tmux.required()


def _quietly(step: Callable[..., object], *arguments: object) -> None:
    """An undo that fails must not hide the failure that called for it."""
    with suppress(CockpitError, OSError):
        step(*arguments)


def _make_worktree(client: Client, main: str, worktree: str, commit: str, undo: ExitStack) -> None:
    """The client would start from the remote's branch, and offer to delete the work when it is left."""
    parent, name = os.path.split(worktree)
    branches.create(main, name, commit)  # Of two commands with one name, the second fails here.
    undo.callback(_quietly, branches.delete, main, name, commit)
    for each in (os.path.dirname(parent), parent):
        if not os.path.exists(each):
            undo.callback(_quietly, os.rmdir, each)
    undo.callback(_quietly, worktrees.remove, main, worktree, True)
    worktrees.add(main, worktree, name)
    worktrees.lock(main, worktree, worktrees.OUR_LOCK)  # The client leaves alone what another has locked.
    if include_file := client.worktrees().include_file:
        worktrees.copy_ignored(main, worktree, include_file)


def _launch(
    tmux: Tmux,
    client: Client,
    session_id: str,
    name: str,
    folder: str,
    arguments: list[str],
    prompt: str,
    undo: ExitStack,
) -> tuple[str, str]:
    """Runs `cockpit up` in a new window. Returns the pane, and the session's id if that has begun."""
    # In a file, because tmux refuses a long command and shows a short one to every program that asks.
    prompt_file = f"{paths.up_dir()}/prompt.{uuid.uuid4().int}.tmp"
    undo.callback(files.remove, prompt_file)
    files.replace(prompt_file, os.fsencode(prompt))
    up = [
        "up",
        "--client",
        client.name,
        "--env-of",
        str(os.getpid()),
        "--prompt-in",
        prompt_file,
        "--",
        *arguments,
    ]
    command = [*session_panes.WAITS_IF_IT_FAILS, *paths.module_command("cli.main", *up)]
    pane = session_panes.open_window(tmux, name, folder, command, selected=False)
    undo.callback(_quietly, session_panes.close_with_side_panes, tmux, pane)
    session_panes.mark_pane(tmux, pane, session_id)
    begun = _begun(tmux, client, session_id, pane, prompt_file)
    if begun not in ("", session_id):
        session_panes.mark_pane(tmux, pane, begun)
    return pane, begun


def _begun(tmux: Tmux, client: Client, session_id: str, pane: str, prompt_file: str) -> str:
    """Waits for the client, and raises if it fails. `up` removes the file as it becomes the client."""
    waiting_at = time.monotonic()
    for _ in polling(_LAUNCHES_WITHIN_S, 0.1):
        state = session_panes.read_panes(tmux).get(pane)
        if files.stamp(prompt_file):
            waiting_at = time.monotonic()
        if not state or state.is_dead:
            break
        if not state.programs():
            if (failure := session_panes.failure_in(tmux, pane)) is not None:
                raise CockpitError(f"`{client.name}` did not start: {failure.removeprefix('Error: ')}")
        elif begun := next((ref for ref in live_sessions() if _is_it(ref, session_id)), None):
            return begun.id
        if time.monotonic() - waiting_at > _REGISTERS_WITHIN_S:
            break
    if files.stamp(prompt_file):
        raise CockpitError(f"`{client.name}` did not start in its window")
    return ""


def _is_it(ref: SessionRef, session_id: str) -> bool:
    return session_id in (ref.id, notes.awaited_in(ref.project))


def _take_nickname(name: str, session_id: str, worktree: str) -> None:
    """An earlier session of the same name, in the same place, would make the name ambiguous."""
    is_awaited = session_id == notes.awaited_in(worktree)
    for other in set(notes.called(name)) - {session_id}:
        ref = ref_from_hooks(other)
        is_it = is_awaited and live_one(other)  # It has just begun after all.
        if not is_it and worktree in (notes.note_of(other).worktree, ref and ref.project):
            notes.set_nickname(other, "")
