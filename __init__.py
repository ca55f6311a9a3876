"""Instruments for Claude Code in tmux."""
