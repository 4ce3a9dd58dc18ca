import os
import shutil
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from surelens.core import read_table
from surelens.core.analysis.model.adoption import adopt_models, given_models
from surelens.core.analysis.subsets import runs
from surelens.core.analysis.workspace import Workspace
from surelens.core.jobs.queue import Jobs
from surelens.core.noise import experiment
from surelens.core.processes import lower_priority
from surelens.core.tables.choices import Choices
from surelens.core.tables.opening import Opening, source_cells
from surelens.core.tables.samples import SAMPLES
from surelens.core.tables.user_frames import UserFrames

settings.register_profile("seeded", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("seeded")
# The tests already fill the cores, and threads that spin while they wait for each other make everything crawl.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
threadpool_limits(1)
# For the same reason, work gets side processes only where a test asks for them.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
# As low as the jobs. Otherwise one test's browser leaves another test's job a tenth of a core.
lower_priority(os.getpid())


@pytest.fixture(scope="session", autouse=True)
def own_settings_folder(tmp_path_factory):
    """The key that signs stored models is not to land among the settings of whoever runs the tests."""
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("settings"))


@pytest.fixture(scope="session")
def find_program():
    """The first of some programs that is installed. Without one the test skips, but under CI it fails."""

    def find(what, *names):
        found = next(filter(None, map(shutil.which, names)), None)
        if found is None:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")
        return found

    return find


@pytest.fixture
def one_split(monkeypatch):
    """A small table is judged as a large one is, in this process."""
    monkeypatch.setattr("surelens.core.splits.folds.MOST_ROWS", 0)


@pytest.fixture(scope="session")
def iris():
    return read_table(SAMPLES["iris"].path)


@pytest.fixture(scope="session")
def penguins():
    return read_table(SAMPLES["penguins"].path)


@pytest.fixture(scope="session")
def cancer():
    """The 683 complete cases, as in the papers."""
    return read_table(read_table(SAMPLES["breast_cancer"].path).frame.dropna())


@pytest.fixture(scope="session")
def coin_toss():
    """Subjects who are easy to tell apart, and whose label says nothing about them."""
    rng = np.random.default_rng(1)
    who = np.repeat(np.arange(150), 6)
    values = rng.normal(size=(150, 6))[who] + rng.normal(size=(len(who), 6)) / 10
    frame = pd.DataFrame(values, columns=list("abcdef")).assign(y=rng.permutation(["heads", "tails"] * 75)[who])
    return frame.assign(subject_id=who + 1).sample(frac=1, random_state=0, ignore_index=True)


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def workspace(tmp_path):
    space = Workspace(tmp_path / "workspace")
    yield space
    space.close()


@pytest.fixture
def in_this_process(monkeypatch):
    """Jobs skip their subprocess, which takes seconds to start, and repeat little."""
    monkeypatch.setattr(Jobs, "_is_quick", lambda self, analysis, spec: True)
    monkeypatch.setattr(Workspace, "warm_up", lambda self: None)
    monkeypatch.setattr(experiment, "MOST_DRAWS", 2)
    monkeypatch.setattr(runs, "USUAL_SPLITS", 3)


@pytest.fixture
def computed(monkeypatch):
    """The kinds of job that had to be run."""
    kinds = set()
    monkeypatch.setattr(Jobs, "_is_quick", lambda self, analysis, spec: kinds.add(type(spec).__name__) or True)
    return kinds


@pytest.fixture
def analyse(workspace):
    return lambda frame, **choices: workspace.store.add(Opening("table", *source_cells(frame), Choices(**choices)))


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture
def adopt(workspace):
    """Hands over a model from Python, with the DataFrames that the table came from."""

    def adopt_model(analysis, model, frame=None, test=None):
        adopt_models(workspace, analysis, given_models(model), None if frame is None else UserFrames(frame, test))
        return workspace.analysis(analysis.id)

    return adopt_model
