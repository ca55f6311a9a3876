"""What Claude Code gives a status line."""


def status(usd=1.23, tokens=100_000, percent=25, size=1_000_000, output=0, **more):
    usage = {"input_tokens": 0, "cache_read_input_tokens": tokens * 9 // 10} if tokens else None
    return {
        "model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
        "effort": {"level": "high"},
        "cost": {"total_cost_usd": usd},
        "context_window": {
            "total_input_tokens": tokens,
            "total_output_tokens": output,
            "context_window_size": size,
            "used_percentage": percent,
            "current_usage": usage,
        },
        **more,
    }


def five_hour(percent, resets_at):
    return {"rate_limits": {"five_hour": {"used_percentage": percent, "resets_at": resets_at}}}
