import json
import subprocess
import sys

PROGRAM = """
import logging, threading
from app.runtime.logs import configure_logging

def fail():
    int("what a customer wrote")

configure_logging("DEBUG")
try:
    fail()
except ValueError:
    logging.getLogger("app").exception("Caught")
thread = threading.Thread(target=fail)
thread.start()
thread.join()
fail()
"""


def test_an_exception_is_logged_without_its_message_even_if_nothing_catches_it():
    log = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True).stderr
    exceptions = [json.loads(line)["exceptions"][0] for line in log.splitlines()]

    assert [(each["type"], each["stack"][-1].split()[-1]) for each in exceptions] == [("ValueError", "fail")] * 3
    assert "customer" not in log
