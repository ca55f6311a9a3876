#!/bin/sh
# The entry point for TPM. `set -g @cockpit-key y` chooses the key after the prefix.
here=$(cd "$(dirname "$0")" && pwd)
# As every tmux call of ours, these end after 5 s. macOS has no `timeout`.
ask_tmux() {
    tmux "$@" &
    call=$!
    (sleep 5 && kill "$call") >/dev/null 2>&1 &
    wait "$call"
    kill "$!"
} 2>/dev/null
key=$(ask_tmux show-options -gqv @cockpit-key)
for cockpit in cockpit "$HOME/.local/bin/cockpit" "$here/.venv/bin/cockpit"; do
    if command -v "$cockpit" >/dev/null; then
        said=$("$cockpit" tmux bind ${key:+--key "$key"} 2>&1 | head -n 1)
        case $said in Press*) exit 0 ;; esac
        break
    fi
done
said=${said:-"not installed yet; run: pipx install $here"}
ask_tmux display-message "agent-cockpit: $(printf %s "$said" | sed 's/[#%]/&&/g')"
exit 0
