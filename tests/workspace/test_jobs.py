import subprocess
import sys

import psutil
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from surelens.core import ddr_curve
from surelens.core.workspace.workspace import Workspace

ENDLESS = {"models": ["forest"], "design": {"draws": 1000, "max_rows": None}, "move": None}


def alive(processes):
    running = []
    for process in processes:
        try:
            if process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
        except psutil.NoSuchProcess:
            pass
    return running


@pytest.fixture
def ended(workspace, wait_until):
    def wait(job):
        wait_until(lambda: not workspace.jobs.get(job.id).active)
        return workspace.jobs.get(job.id)

    return wait


def test_a_job_gives_what_the_function_gives_and_is_kept(workspace, ended):
    analysis, params = (
        workspace.open_sample("iris"),
        ENDLESS | {"models": ["lda"], "design": {"draws": 2, "levels": 3, "max_rows": None}},
    )
    job = ended(workspace.jobs.ensure(analysis, "noise", params))
    expected = ddr_curve("lda", analysis.table.X, analysis.table.y, draws=2, levels=3, random_state=0)
    assert workspace.jobs.summary(job) == expected.to_dict()
    assert Workspace(workspace.store.folder).jobs.ensure(analysis, "noise", params) == job


def test_cancel_ends_the_whole_tree_and_keeps_the_partial_result(workspace, wait_until):
    before = set(psutil.Process().children(recursive=True))
    analysis = workspace.open_sample("digits")
    job = workspace.jobs.ensure(analysis, "noise", ENDLESS)
    wait_until(lambda: workspace.jobs.summary(job))
    started = set(psutil.Process().children(recursive=True)) - before
    assert len(started) > 1 or psutil.cpu_count() == 1
    workspace.jobs.cancel(job.id)
    wait_until(lambda: not alive(started), 15)
    assert workspace.jobs.ensure(analysis, "noise", ENDLESS).status == "cancelled"
    assert workspace.jobs.summary(job)["curves"]
    assert workspace.jobs.retry(job.id).active


def test_new_settings_replace_a_job_and_further_jobs_queue(workspace):
    iris, penguins, shape = map(workspace.open_sample, ("iris", "penguins", "shape"))
    jobs = [workspace.jobs.ensure(iris, "noise", {**ENDLESS, "models": ["mlp"]})]
    jobs += [workspace.jobs.ensure(analysis, "noise", ENDLESS) for analysis in (iris, penguins, shape)]
    assert [workspace.jobs.get(job.id).status for job in jobs] == ["superseded", "running", "running", "queued"]
    workspace.jobs.cancel(jobs[1].id)
    assert workspace.jobs.get(jobs[3].id).status == "running"


def test_a_killed_server_leaves_no_worker_and_an_interrupted_job(tmp_path, wait_until):
    script = f"""
import time
from surelens.core.workspace.workspace import Workspace
workspace = Workspace({str(tmp_path)!r})
job = workspace.jobs.ensure(workspace.open_sample("iris"), "noise", {ENDLESS!r})
while not workspace.jobs.summary(job):
    time.sleep(0.1)
print(job.id, flush=True)
time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as server:
        job_id = server.stdout.readline().strip()
        workers = psutil.Process(server.pid).children(recursive=True)
        assert workers
        assert Workspace(tmp_path).jobs.get(job_id).status == "running"
        server.kill()
    wait_until(lambda: not alive(workers), 15)
    restarted = Workspace(tmp_path)
    assert restarted.jobs.ensure(restarted.latest(), "noise", ENDLESS).words == "Training under noise: interrupted."
    assert restarted.jobs.retry(job_id).active
    restarted.jobs.close()


@pytest.mark.parametrize(("fault", "message"), [("raise", "could not be trained on 90 cases: no"), ("exit", "code 3")])
def test_a_users_model_that_fails_in_a_job_is_a_message(workspace, ended, fault, message):
    class Faulty(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            import os

            if fault == "exit":
                os._exit(3)
            raise RuntimeError("no")

        def predict(self, X):
            raise NotImplementedError

    analysis = workspace.adopt_model(workspace.open_sample("iris"), Faulty())
    job = ended(workspace.predictions(analysis))
    assert job.status == "failed"
    assert message in job.words
