from ...text.cells import clip
from ...text.clean import summary
from ...text.folders import is_in
from ..pill import Pill, detail, extra, label, value
from ..session import Session


def git_pill(session: Session) -> Pill | None:
    """Repository, branch and changed files."""
    cwd, git = session.statusline.cwd, session.keeper.git
    # Outside git, show the folder. After a `cd`, the keeper's findings are briefly about the old folder.
    if not git or (cwd and cwd != session.keeper.cwd and not is_in(cwd, git.root)):
        folder = summary(cwd.rstrip("/").rpartition("/")[2] or cwd)
        return Pill("git", value(clip(folder, 24), tight=clip(folder, 14))) if folder else None
    worktree = git.worktree or session.statusline.worktree
    branch = f"@{git.branch}" if git.detached else git.branch
    parts = [extra(f"{clip(git.repository, 20)} │")]
    if worktree:
        parts.append(label("worktree", "wt"))
        if not branch.endswith(worktree):
            parts.append(extra(f"{clip(worktree, 16)} │"))
    parts.append(value(clip(branch, 28), tight=clip(branch, 14)))
    if git.changed:
        parts.append(label(f"│ {git.changed} changed", f"±{git.changed}"))
    parts += [detail(f"{arrow}{count}") for arrow, count in (("↑", git.ahead), ("↓", git.behind)) if count]
    return Pill("git", *parts)
