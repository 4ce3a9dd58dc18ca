"""The examples in the manual, the docstrings and the notebook."""

import doctest
import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from surelens.cli import main
from surelens.components.server import Server
from surelens.core.analysis import public
from surelens.core.hyperblocks import classifier
from surelens.core.reliability import scorer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "NOTICE.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


# Those that need a cluster are run in test_cluster.py.
COMMANDS = [
    shlex.split(line, comments=True)[1:]
    for page in PAGES
    for block in blocks(page, "sh")
    for line in block.splitlines()
    if line.startswith("surelens ") and "--scheduler" not in line
]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """Stands in a copy of the project's folder, has no browser, and presses Ctrl-C at once."""
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(Server, "show", lambda server, inline: None)
    monkeypatch.setattr(Server, "wait", Server.close)


@pytest.mark.parametrize("module", [classifier, public, scorer])
def test_docstring_examples(module, reader):
    result = doctest.testmod(module)
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_print_what_their_comments_say(page, reader, in_this_process, capsys):
    code = "\n".join(blocks(page, "python"))
    exec(code, {})
    printed = capsys.readouterr().out
    promised = re.findall(r"^# (.*?)…?$", code, re.MULTILINE)
    assert promised
    assert [line for line in promised if line not in printed] == []


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_commands(words, reader, in_this_process, capsys):
    assert main(words) == 0
    assert Path(words[words.index("--out") + 1]).stat().st_size if "--out" in words else capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / (file or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", linked.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.processes
def test_the_notebook_shows_the_app_and_its_pipeline_reaches_a_job(reader):
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    job = """
        import time
        from surelens.core import ddr_curve
        from surelens.core.analysis.noise.jobs import NoiseSettings, TraceCurves
        session = analysis._session
        asked = TraceCurves(NoiseSettings((session.state.model_key,), draws=2, levels=2))
        while (job := session.workspace.jobs.ensure(session.state, asked)).active:
            time.sleep(0.05)
        here = ddr_curve(model, X, y, draws=2, levels=2)
        assert job.result.to_dict()["curves"] == here.to_dict()["curves"]
        analysis.close()
    """
    notebook.cells.append(nbformat.v4.new_code_cell(job))
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": ROOT / "docs"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    pages = "".join(output.data.get("text/html", "") for output in outputs)
    assert '<iframe src="http://127.0.0.1:' in pages
    assert "<th>bird " in pages
    assert "Your LogisticRegression has an AUC of" in pages
    assert sum("application/vnd.plotly.v1+json" in output.data for output in outputs) == 4
