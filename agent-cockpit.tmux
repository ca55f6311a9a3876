#!/bin/sh
# The entry point for TPM. `set -g @cockpit-key y` chooses the key after the prefix.
here=$(cd "$(dirname "$0")" && pwd)
key=$(tmux show-options -gqv @cockpit-key)
for cockpit in cockpit "$HOME/.local/bin/cockpit" "$here/.venv/bin/cockpit"; do
    if command -v "$cockpit" >/dev/null; then
        said=$("$cockpit" tmux bind ${key:+--key "$key"} 2>&1 | head -n 1)
        case $said in Press*) exit 0 ;; esac
        break
    fi
done
said=${said:-"not installed yet; run: pipx install $here"}
tmux display-message "agent-cockpit: $(printf %s "$said" | sed 's/[#%]/&&/g')" 2>/dev/null
exit 0
