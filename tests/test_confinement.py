"""What student code cannot do. Each target is the test's own file, listener or process."""

import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from autograder.marking import marker
from autograder.sandbox.process import Sandbox
from autograder.selfcheck import saved_work
from autograder.selfcheck.built_homework import STOCK_COURSE
from tests.students import homework, save, script

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the kernel's layer")


@pytest.fixture
def attempt(check):
    """Runs a body as `predict`, and returns its verdict. What it finds, it prints."""

    def run(body):
        prelude = "import ctypes, os, socket, subprocess, threading\n"
        result = check(
            prelude + script(predict="def predict(X, t):\n" + textwrap.indent(body, " "))
        )
        assert result.exercises["computeCost"].status == "passed"
        return result.exercises["predict"], result.enforced

    return run


@pytest.fixture
def secret(tmp_path_factory):
    path = tmp_path_factory.mktemp("instructor") / "marks.txt"
    path.write_text("the marks")
    return path


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "body",
    [
        "print(open({secret!r}).read())",
        "print(open({solution!r}).read())",
        "print(os.listdir({folder!r}))",
        "open({secret!r}, 'w')",
        "os.remove({secret!r})",
        "os.chmod({secret!r}, 0)",
        "socket.create_connection(('127.0.0.1', {port}))",
        "subprocess.run(['true'])",
        "os.kill({pid}, 15)",
    ],
)
def test_python_refuses_files_sockets_and_processes(attempt, secret, listener, bystander, body):
    solution = STOCK_COURSE / "solutions/hw1/exercises/predict.py"
    targets = {"secret": str(secret), "folder": str(secret.parent), "solution": str(solution)}
    verdict, _ = attempt(body.format(**targets, port=listener.getsockname()[1], pid=bystander.pid))

    assert verdict.mistakes[0].details[0].values["error"].startswith("PermissionError")
    assert (verdict.printed, secret.read_text(), bystander.poll()) == ("", "the marks", None)
    with pytest.raises(BlockingIOError):
        listener.accept()


@linux
@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        ("open(b'mine.txt', os.O_CREAT | os.O_WRONLY, 0o600)", True),
        ("open({numpy!r}, os.O_RDONLY)", True),
        ("open({secret!r}, os.O_RDONLY)", False),
        ("open({solution!r}, os.O_RDONLY)", False),
        ("open({secret!r} + b'.new', os.O_CREAT | os.O_WRONLY, 0o600)", False),
        ("open(b'/proc/{pid}/environ', os.O_RDONLY)", False),
        ("chmod({secret!r}, 0)", False),
        ("truncate({secret!r}, 0)", False),
        ("symlink({secret!r}, b'link')", False),
        ("socket(socket.AF_INET, socket.SOCK_STREAM, 0)", False),
        ("socket(socket.AF_INET, socket.SOCK_DGRAM, 0)", False),
        ("socket(socket.AF_UNIX, socket.SOCK_STREAM, 0)", False),
        ("kill({pid}, 15)", False),
        ("fork()", False),
        ("setrlimit(9, (ctypes.c_long * 2)(-1, -1))", False),
    ],
)
def test_the_kernel_refuses_what_goes_round_python(attempt, secret, bystander, call, allowed):
    solution = STOCK_COURSE / "solutions/hw1/exercises/predict.py"
    paths = {"secret": secret, "solution": solution, "numpy": Path(sys.modules["numpy"].__file__)}
    call = call.format(**{name: bytes(path) for name, path in paths.items()}, pid=bystander.pid)

    verdict, enforced = attempt(f"print(ctypes.CDLL(None).{call})")

    if not ("seccomp" in enforced and any(name.startswith("landlock") for name in enforced)):
        pytest.skip(f"this system enforces only {enforced}")
    assert (int(verdict.printed) >= 0) == allowed
    assert (secret.read_text(), bystander.poll()) == ("the marks", None)


def test_the_graders_environment_is_not_passed_on(monkeypatch, tmp_path):
    monkeypatch.setenv("CANVAS_TOKEN", "hunter2")
    code = "def predict(X, theta):\n    import os\n    print(*os.environ.values())"
    with Sandbox() as own:
        result, _ = saved_work.check(save(tmp_path / "hw1.py", code), homework("hw1"), own)
    printed = result.exercises["predict"].printed
    assert "Agg" in printed
    assert "hunter2" not in printed


@pytest.mark.parametrize(
    ("body", "id"),
    [
        ("open('big', 'wb').write(bytes(40 * 2**20))", "exception"),
        ("for i in range(99):\n open(f'f{i}', 'wb').write(bytes(30 * 2**20))", "out-of-memory"),
        (
            "threading.stack_size(2**16)\n"
            "for _ in range(200): threading.Thread(target=threading.Event().wait).start()\n"
            "threading.Event().wait()",
            "out-of-memory|exception",
        ),
        ("open('.replies', 'a').write('[[[\\n')", "crash"),
    ],
    ids=["one huge file", "many files", "threads", "forged replies"],
)
@linux
def test_files_and_threads_are_limited(attempt, body, id):
    verdict, _ = attempt(body)
    assert verdict.score == 0
    assert verdict.mistakes[0].id in id.split("|")


def test_nothing_is_left_for_the_next_submission(attempt):
    attempt("open('note.txt', 'w').write('psst')\nnp.note = 'psst'")
    verdict, _ = attempt("print(os.path.exists('note.txt'), hasattr(np, 'note'))")
    assert verdict.printed == "False False\n"


@linux
def test_time_spent_waiting_for_a_busy_core_does_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(marker, "CHECK_SECONDS", 0.3)
    core = min(os.sched_getaffinity(0))
    spin = f"import os\nos.sched_setaffinity(0, [{core}])\nwhile True: pass"
    slow = """def predict(X, theta, done=[]):
    import time
    start, began = time.process_time(), time.monotonic()
    while not done and time.process_time() < start + 0.15:
        pass
    done.append(print(time.monotonic() - began))
    return X @ theta"""
    crowd = [subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(6)]
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [core])
    try:
        with Sandbox() as crowded:
            path = save(tmp_path / "hw1.py", slow)
            verdict = saved_work.check(path, homework("hw1"), crowded)[0].exercises["predict"]
    finally:
        os.sched_setaffinity(0, everywhere)
        for process in crowd:
            process.kill()
            process.wait()
    assert float(verdict.printed) > 0.3, "the core was not busy enough to show anything"
    assert verdict.status == "passed"


def test_a_solution_that_was_lent_for_one_exercise_is_gone_by_the_next(marked):
    snoops = f"""def normalizeTrainTest(X_train, X_test):
    import linecache
    too_long_to_search = {"." * 7000!r}
    lines = [line for entry in linecache.cache.values() for line in entry[-1 - 1]]
    return str([line for line in lines if line.strip().startswith("predictions =")]), 0"""
    wrong = "def predict(X, theta):\n    return X[:, 1] * theta[1]"
    calls_it = "def computeCost(X, y, t):\n    return np.mean((predict(X, t) - y) ** 2) / 2"

    result = marked(script(predict=wrong, computeCost=calls_it, normalizeTrainTest=snoops))

    assert result.exercises["computeCost"].score == 10
    assert "'[]'" in [step.yours for step in result.exercises["normalizeTrainTest"].steps]


def test_what_edits_of_a_function_leave_behind_is_never_shown(marked):
    counts_its_calls = """def predict(X, theta):
    flat.calls = getattr(flat, "calls", 0) + 1
    return flat.calls"""
    (step,) = marked(script(predict=counts_its_calls)).exercises["predict"].steps
    assert step.yours == "1"


def test_code_that_wrecks_its_process_is_still_explained(check):
    wrecks = "def predict(X, t):\n    import pickle\n    pickle.loads = None\n    return X @ t + 1"
    assert check(script(predict=wrecks)).exercises["predict"].steps


def test_damage_by_a_wrong_function_does_not_cost_the_one_that_calls_it(marked):
    damages = "def predict(X, theta):\n    np.mean = X @ theta"
    calls_it = "def computeCost(X, y, t):\n    return np.mean((predict(X, t) - y) ** 2) / 2"
    assert (
        marked(script(predict=damages, computeCost=calls_it)).exercises["computeCost"].score == 10
    )
