"""Whether the same work gets the same verdict on every Python and NumPy, with and without SciPy."""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from autograder.authoring.handout import public_key
from autograder.authoring.key_generator import make_key
from tests.benchmarks.grader import source
from tests.benchmarks.mutants import ASSIGNMENTS, styles
from tests.students import ROOT, notebook, save, script
from tests.test_one_verdict import ACCEPTED, NOTEBOOKS, REFUSED, as_left, cost

NUMPYS = "numpy==1.26.*", "numpy==2.1.*", "numpy"
WITH_SCIPY = cost("return linalg.norm(e) ** 2 / 2 / len(e)", "from scipy import linalg")
# Run by each environment. It prints the scores under both keys, and the listed names that it lacks.
MARK_ALL = """
import json, pathlib, sys
import numpy
from autograder.key import load_key
from autograder.marking.marker import mark
from autograder.sandbox import instruments, libraries, process
from autograder.submission.files import read

folder, scores = pathlib.Path(sys.argv[1]), {}
keys = {path.stem: load_key(path) for path in folder.glob("*.json")}
with process.Sandbox() as sandbox:
    for file in folder.glob("works/*/hw*"):
        both = (keys[f"{file.stem}-{side}"] for side in ("public", "private"))
        work = read(file, pathlib.Path("assignments", file.stem))
        results = [mark(work, key, sandbox) for key in both]
        scores[file.parent.name] = [results[0].passed, results[1].passed, results[1].score]
libraries.fill_in_missing_names()
names = [name.rpartition(".") for name in instruments.common_numpy_names()]
lacks = [name for part, _, name in names if not hasattr(numpy.linalg if part else numpy, name)]
print(json.dumps([sys.version.split()[0], numpy.__version__, scores, lacks]))
"""


def works():
    """(title, file name, content, whether it should pass)."""
    for case in NOTEBOOKS:
        yield case["cause"], f"{case['assignment']}.ipynb", as_left(case), case["expect"] == "full"
    for title, code in ACCEPTED.items():
        yield title, "hw1.ipynb", notebook(computeCost=code), True
    for title, (code, _) in (REFUSED | {"SciPy": (WITH_SCIPY, "")}).items():
        yield title, "hw1.ipynb", notebook(computeCost=code), False
    for name in ASSIGNMENTS:
        written = {exercise: [*ways.values()] for exercise, ways in styles(name).items()}
        for i in range(max(map(len, written.values()))):
            functions = {exercise: ways[i % len(ways)] for exercise, ways in written.items()}
            yield f"{name}, style {i}", f"{name}.py", script(name, **functions), True


def environments(pythons, folder):
    """Makes each in turn. A NumPy that has no wheel for a Python is left out, with a word."""
    for number, python in enumerate(pythons):
        subprocess.run([python, "-m", "venv", folder / f"venv{number}"], check=True)
        inside = folder / f"venv{number}/bin/python"
        for numpy, scipy in product(NUMPYS, ([], ["scipy"])):
            pip = [inside, "-m", "pip"]
            subprocess.run([*pip, "uninstall", "-y", "scipy"], capture_output=True, check=True)
            install = [*pip, "install", "-U", "--only-binary=:all:", "--no-compile", numpy, *scipy]
            if subprocess.run(install, capture_output=True).returncode:
                print(f"{python} cannot install {' with '.join([numpy, *scipy])}.")
            else:
                yield inside, bool(scipy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+", metavar="PYTHON", help="such as python3.11")
    pythons, every, first, faults = parser.parse_args().pythons, [*works()], None, 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in ASSIGNMENTS:
            public = public_key(source(name))
            save(folder / f"{name}-public.json", public)
            save(folder / f"{name}-private.json", make_key(source(name), 1, [public]))
        for number, (_, file, content, _) in enumerate(every):
            save(folder / f"works/{number}/{file}", content)
        for python, has_scipy in environments(pythons, folder):
            printed = subprocess.check_output([python, "-c", MARK_ALL, folder], cwd=ROOT)
            version, numpy, scores, wrong = json.loads(printed)
            first = first or scores
            for number, (title, _, _, passes) in enumerate(every):
                expected = [passes, passes, first[str(number)][2]]
                wrong += [title] * (scores[str(number)] != expected)
            where = f"Python {version}, NumPy {numpy}{', SciPy' * has_scipy}"
            print(f"{where:42}{len(every)} works  {wrong or 'all alike'}", flush=True)
            faults += len(wrong)
    return bool(faults) or first is None


if __name__ == "__main__":
    sys.exit(main())
