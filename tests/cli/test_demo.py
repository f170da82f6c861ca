import json
import os
import re
import signal
import socket
import subprocess
from contextlib import contextmanager

from backcourt_offline.demo_names import CALLS
from tests.needs import TIMEOUT
from tests.stream.api.club import ask
from tests.stream.processes import BACKCOURT, Server, eventually, fetch, run, running, until_ended


@contextmanager
def in_a_terminal():
    """Start the demo in a process group of its own, to which Ctrl-C would go."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [BACKCOURT, "demo", "--port", "0"]
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield Server(process, re.search(r"http://\S+", process.stdout.readline())[0])
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def activity(demo):
    with fetch(f"{demo.url}/activity", timeout=TIMEOUT) as response:
        return response.read().decode()


def test_an_early_client_sees_plays_of_a_simulated_model_and_then_another_match():
    with running("demo", "--speed", "2000") as demo, demo.socket("/feed") as client:
        messages = until_ended(client)
        first = messages[-1]
        while json.loads(client.recv(TIMEOUT))["match"] == first["match"]:
            pass
        assert ask(demo.url, "library/plays")[1]["examples"], "it can be taught"
        assert ask(demo.url, "library/matches")[1]
        assert demo.metric("records_skipped_total", cause="unusable") == 0

    recognitions = [message for message in messages if message["type"] == "recognition"]
    assert first["model"]["simulated"]
    assert {each["side"] for each in recognitions if each["tactic"]} == {"offence", "defence"}
    names = {each["name"] for each in recognitions if each["tactic"]}
    plays = {message["name"] for message in messages if message["type"] == "play"}
    assert len(plays) > 1
    assert all(name.startswith((*CALLS.values(), "Joker")) for name in plays)
    assert not any(re.fullmatch(r"(Offence|Defence) \d+", name) for name in names)
    trained_on = {move["match"] for each in recognitions for move in each["nearest"]}
    assert first["match"] not in trained_on


def test_it_says_what_it_is_doing_and_ctrl_c_stops_the_training_quietly():
    with in_a_terminal() as demo:
        eventually(lambda: "simulated match" in activity(demo))
        os.killpg(demo.process.pid, signal.SIGINT)
        # The pipes close only when the training process has gone too.
        _, errors = demo.process.communicate(timeout=TIMEOUT)
    assert (demo.process.returncode, errors) == (0, "")


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("demo", "--port", str(port))
    assert result.returncode == 1
    assert result.stderr.startswith(f"backcourt: cannot listen on 127.0.0.1:{port}")
