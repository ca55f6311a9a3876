import subprocess


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def repository(folder, files=None):
    """On `main`, with one commit."""
    for name, content in (files or {"a.txt": "a\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    git(folder, "init", "-q")
    git(folder, "symbolic-ref", "HEAD", "refs/heads/main")  # Git before 2.28 has no `init -b`.
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder
