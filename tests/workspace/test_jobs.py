import subprocess
import sys
import threading

import joblib
import psutil
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from surelens.core import ddr_curve
from surelens.core.analysis.data.library import latest, open_sample
from surelens.core.analysis.model.robustness import CompareNoise
from surelens.core.analysis.noise.jobs import TraceCurves
from surelens.core.analysis.noise.settings import NoiseSettings
from surelens.core.analysis.shared.training_set_fit import training_set_fit
from surelens.core.analysis.workspace import Workspace
from surelens.core.jobs import pool
from surelens.core.settings import as_json

pytestmark = pytest.mark.processes
ENDLESS = TraceCurves(NoiseSettings(models=("forest",), draws=1000, max_rows=None))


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
    def wait(analysis, spec):
        wait_until(lambda: not workspace.jobs.ensure(analysis, spec).active)
        return workspace.jobs.peek(analysis, spec)

    return wait


def test_a_job_gives_what_the_function_gives_and_is_kept(workspace, ended):
    analysis = open_sample(workspace, "iris")
    spec = TraceCurves(NoiseSettings(models=("lda",), draws=2, levels=3))
    job = ended(analysis, spec)
    expected = ddr_curve("lda", analysis.table.X, analysis.table.y, draws=2, levels=3, random_state=0)
    assert job.result.curves == expected.curves
    assert Workspace(workspace.folder).jobs.ensure(analysis, spec) == job


def test_a_corrected_method_serves_no_old_result_and_a_new_setting_changes_no_key(workspace, monkeypatch):
    class WithOneMore(NoiseSettings, frozen=True):
        added_later: int = 7

    analysis = open_sample(workspace, "iris")
    before = training_set_fit(workspace, analysis)
    monkeypatch.setattr(type(before.spec), "version", before.spec.version + 1)
    assert workspace.jobs.peek(analysis, before.spec) is None

    job = workspace.jobs.ensure(analysis, TraceCurves(NoiseSettings(models=("lda",), draws=2)))
    assert workspace.jobs.peek(analysis, TraceCurves(WithOneMore(models=("lda",), draws=2))).id == job.id
    assert workspace.jobs.peek(analysis, TraceCurves(WithOneMore(models=("lda",), draws=2, added_later=8))) is None


@pytest.fixture
def all_cores(monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")


def side_processes(worker, wait_until):
    return wait_until(worker.children) if joblib.cpu_count() > 1 else []


def test_cancel_ends_the_whole_tree_and_keeps_the_partial_result(workspace, wait_until, all_cores):
    analysis = open_sample(workspace, "digits")
    job = workspace.jobs.ensure(analysis, ENDLESS)
    wait_until(lambda: job.so_far)
    worker = psutil.Process(workspace.queue._processes[job.id].pid)
    started = [worker, *side_processes(worker, wait_until)]
    workspace.queue.cancel(job.id)
    wait_until(lambda: not alive(started), 15)
    assert workspace.jobs.ensure(analysis, ENDLESS).status == "cancelled"
    assert job.so_far.curves
    workspace.queue.retry(job.id)
    assert workspace.jobs.ensure(analysis, ENDLESS).active


def test_a_killed_worker_takes_its_children_along(workspace, wait_until, ended, all_cores):
    analysis = open_sample(workspace, "digits")
    job = workspace.jobs.ensure(analysis, ENDLESS)
    wait_until(lambda: job.so_far)
    worker = psutil.Process(workspace.queue._processes[job.id].pid)
    children = side_processes(worker, wait_until)
    worker.kill()
    assert "lack of memory" in ended(analysis, ENDLESS).words
    wait_until(lambda: not alive(children), 30)


def test_a_worker_stays_for_the_next_job_and_ends_with_the_workspace(workspace, ended, wait_until):
    analysis = open_sample(workspace, "iris")
    workers = set()
    for draws in (2, 3):
        assert ended(analysis, TraceCurves(NoiseSettings(models=("lda",), draws=draws, levels=3))).done
        workers |= {worker.pid for worker in wait_until(lambda: workspace.queue._pool.idle)._timers}
    [only] = map(psutil.Process, workers)
    workspace.close()
    wait_until(lambda: not alive([only]), 15)


def test_an_idle_worker_ends_and_the_next_job_gets_a_new_one(workspace, ended, wait_until, monkeypatch):
    monkeypatch.setattr(pool, "SECONDS_IDLE", 0.1)
    analysis = open_sample(workspace, "iris")
    first, second = (TraceCurves(NoiseSettings(models=("lda",), draws=draws, levels=3)) for draws in (2, 3))
    job = workspace.jobs.ensure(analysis, first)
    worker = psutil.Process(workspace.queue._processes[job.id].pid)
    assert ended(analysis, first).done
    wait_until(lambda: not alive([worker]), 15)
    assert ended(analysis, second).done


def test_new_settings_replace_a_job_and_further_jobs_queue(workspace):
    iris, penguins, shape = (open_sample(workspace, key) for key in ("iris", "penguins", "shape"))
    jobs = [workspace.jobs.ensure(iris, TraceCurves(ENDLESS.settings.but(models=["mlp"])))]
    jobs += [workspace.jobs.ensure(analysis, ENDLESS) for analysis in (iris, penguins, shape)]
    assert [workspace.queue.states([job.id])[job.id].status for job in jobs] == [
        "superseded",
        "running",
        "running",
        "queued",
    ]
    assert workspace.jobs.peek(shape, ENDLESS).words == f"Queued behind “{ENDLESS.title}”…"
    workspace.queue.cancel(jobs[1].id)
    assert workspace.queue.states([jobs[3].id])[jobs[3].id].status == "running"


@pytest.mark.parametrize("is_long", [False, True])
def test_a_second_worker_starts_only_beside_a_long_job(workspace, wait_until, monkeypatch, is_long):
    monkeypatch.setattr(pool, "_SECONDS_BEFORE_A_SPARE", 0.1 if is_long else 600)
    workspace.queue.warm_up("json", unless=threading.Event())
    first, second = (workspace.jobs.ensure(open_sample(workspace, key), ENDLESS) for key in ("iris", "penguins"))
    wait_until(lambda: first.so_far)
    if not is_long:
        assert workspace.queue.states([second.id])[second.id].status == "queued"
        assert not workspace.queue._pool.idle
        workspace.queue.cancel(first.id)
    assert wait_until(lambda: second.so_far).curves


def test_a_killed_server_leaves_no_worker_and_an_interrupted_job(tmp_path, wait_until):
    script = f"""
import time
from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.noise.jobs import NoiseSettings, TraceCurves
from surelens.core.jobs import pool
from surelens.core.analysis.workspace import Workspace
workspace = Workspace({str(tmp_path)!r})
endless = TraceCurves(NoiseSettings.load({as_json(ENDLESS.settings)!r}))
job = workspace.jobs.ensure(open_sample(workspace, "iris"), endless)
while not job.so_far:
    time.sleep(0.1)
print(job.id, flush=True)
time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as server:
        job_id = server.stdout.readline().strip()
        workers = psutil.Process(server.pid).children(recursive=True)
        assert workers
        other_server = Workspace(tmp_path)
        assert other_server.queue.states([job_id])[job_id].status == "running"
        [scratch] = other_server.scratch.parent.glob(f"surelens-{server.pid}.*")
        server.kill()
    wait_until(lambda: not alive(workers), 15)
    assert other_server.queue.states([job_id])[job_id].status == "interrupted"
    restarted = Workspace(tmp_path)
    assert not scratch.exists()
    assert restarted.jobs.ensure(latest(restarted), ENDLESS).words == "Training under noise: interrupted."
    restarted.queue.retry(job_id)
    assert restarted.jobs.ensure(latest(restarted), ENDLESS).active
    restarted.queue.close()


@pytest.mark.parametrize(("fault", "message"), [("raise", "could not be trained on 90 cases: no"), ("exit", "code 3")])
def test_a_users_model_that_fails_in_a_job_is_a_message(adopt, workspace, ended, fault, message):
    class Faulty(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            import os

            if fault == "exit":
                os._exit(3)
            raise RuntimeError("no")

        def predict(self, X):
            raise NotImplementedError

    analysis = adopt(open_sample(workspace, "iris"), Faulty())
    job = ended(analysis, training_set_fit(workspace, analysis).spec)
    assert job.status == "failed"
    assert message in job.words


def test_a_second_job_takes_the_first_worker_that_is_free(workspace, tmp_path, monkeypatch, wait_until):
    gate = tmp_path / "gate"
    source = f"import os, time\nwhile not os.path.exists({str(gate)!r}):\n    time.sleep(0.1)\n"
    (tmp_path / "slow_to_import.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    analysis = open_sample(workspace, "iris")

    def is_done(kind, draws):
        return workspace.jobs.ensure(analysis, kind(NoiseSettings(models=("lda",), draws=draws, levels=2))).done

    wait_until(lambda: is_done(TraceCurves, 1) and workspace.queue._pool.idle)
    workspace.queue.warm_up("slow_to_import", unless=threading.Event())
    wait_until(lambda: is_done(TraceCurves, 20) & is_done(CompareNoise, 2))  # the spare is still importing
    workspace.jobs.ensure(analysis, ENDLESS)
    assert not is_done(CompareNoise, 3)
    gate.touch()
    wait_until(lambda: is_done(CompareNoise, 3))
