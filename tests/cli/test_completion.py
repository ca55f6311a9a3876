import pytest


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("cockpit achi", "cockpit achievements"),
        ("cockpit budget set --dai", "cockpit budget set --daily"),
        ("cockpit config get statusline.sty", "cockpit config get statusline.style"),
        ("cockpit config set statusline.style pow", "cockpit config set statusline.style powerline"),
        ("cockpit config set statusline.pills git dur", "cockpit config set statusline.pills git duration"),
        ("cockpit usage mont", "cockpit usage monthly"),
        ("cockpit-pane open inv", "cockpit-pane open inventory"),
    ],
)
def test_bash_completes(window, typed, completed):
    window.keys('eval "$(cockpit completion bash)"; echo ready $?', "Enter")
    window.wait_for("ready 0")
    window.keys(typed, "Tab")
    window.wait_for(completed)
