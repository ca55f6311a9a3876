"""`cockpit city`, and a program that asks it."""

import http.client
import json
import signal
import subprocess
from urllib.parse import urlsplit

from .player import logged
from .waiting import until


class Visitor:
    def __init__(self, url):
        self.url, self.port, self.secret = url, urlsplit(url).port, url.rpartition("=")[2]

    def ask(self, path, body=None, method=None, **headers):
        """The response, with its `text`. A header that is None is left out."""
        headers = {
            name.replace("_", "-"): value
            for name, value in {"Authorization": f"Bearer {self.secret}", **headers}.items()
            if value
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def get(self, path, status=200, body=None):
        response = self.ask(path, body)
        assert response.status == status, response.text
        return json.loads(response.text)

    def post(self, action, status=200, **order):
        return self.get(f"/api/{action}", status, json.dumps(order))

    def wait_for(self, pick, wanted):
        """Until `pick` of the state is `wanted`. Returns that state."""
        seen = []

        def is_so():
            seen[:] = [self.get("/api/state")]
            return pick(seen[0]) == wanted

        until(is_so, lambda: f"{pick(seen[0])} is not {wanted}\n{logged()}", 40)
        return seen[0]


class City(Visitor):
    def __init__(self, *command, port=0):
        command = [*(command or ("cockpit", "city")), "--no-open", "--port", str(port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        url = self.process.stdout.readline().strip()
        assert url, self.process.communicate()
        super().__init__(url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGINT)
            said = self.process.communicate(timeout=30)[1]
            assert (self.process.returncode, said.count("\n")) == (0, 1), said


def places(state):
    return {
        who["type"] or who["id"]: (who["status"], who["building"])
        for who in state["inhabitants"]
        if not who["hidden"]
    }
