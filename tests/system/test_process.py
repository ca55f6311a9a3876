import math
import os
import subprocess
import sys

from agent_cockpit.system.process import ClientProcess

ON_A_TERMINAL = "import os, sys; os.login_tty(os.open(sys.argv[1], os.O_RDWR)); print(flush=True); input()"


def test_a_terminal_that_was_opened_after_the_first_look_is_known_too():
    for _ in range(2):
        ours, theirs = os.openpty()  # Left open, so that the next has another number.
        with subprocess.Popen([sys.executable, "-c", ON_A_TERMINAL, name := os.ttyname(theirs)]) as child:
            os.read(ours, 1)
            found = ClientProcess(child.pid, math.inf).terminal()
            child.kill()
        assert found == name
