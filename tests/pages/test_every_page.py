import re
from pathlib import Path

import pytest

from surelens.components.pages import PAGES
from surelens.components.widgets.cards import TOPICS
from surelens.core import Analysis
from surelens.core.analysis import edits
from surelens.core.analysis.data.library import open_sample
from surelens.core.tables.samples import SAMPLES

ROOT = Path(__file__).parents[2]
QUESTIONS = {
    "/model": "evaluate",
    "/case": "explain",
    "/reliability": "reliability",
    "/noise": "noise",
    "/subsets": "sureness",
    "/rules": "rule_set",
}
COUNTS = {"/": "34[24]", "/explore": "34[24]", "/report": "8 sections"}  # two of the 344 penguins were not weighed


def stored(workspace):
    """All but the results, which are only a cache."""
    tables = ("analyses", "splits", "state", "moves")
    return [list(map(tuple, workspace.store.database.run(f"SELECT * FROM {table}"))) for table in tables]


@pytest.mark.parametrize("path", PAGES)
@pytest.mark.parametrize(("target", "model"), [("species", "lda"), ("body_mass_g", "linear")])
def test_it_answers_from_its_defaults_and_looking_changes_nothing(tab, workspace, path, target, model):
    analysis = workspace.store.change(open_sample(workspace, "penguins").id, target=target)
    workspace.store.change(analysis.id, model=model)
    before = stored(workspace)
    page = tab(analysis, path)
    for key in page.tabs:
        page.show(key)
        assert page.problems == set()
    if path in QUESTIONS:
        asked = Analysis(SAMPLES["penguins"].path, target, model=model)
        assert page.headline == getattr(asked, QUESTIONS[path])().headline
    else:
        assert re.search(rf"\b{COUNTS[path]}\b", page.headline)
    assert "surelens" in page.text(f"{PAGES[path].title}-recipe")
    assert stored(workspace) == before


def test_a_page_of_another_target_shows_no_answer_but_asks_to_be_laid_out_anew(tab, workspace):
    page = tab("penguins", "/rules")
    workspace.store.change(page.analysis_id, target="sex")
    page.set("changed-page.data", {"serial": 1})
    assert (page.text("rules-answer"), page["rules-grid"]["rowData"]) == ("", [])
    assert '"stale": true' in page["rules-answer-status"]["data-config"]


def test_the_scripts_name_operations_that_exist_with_their_own_topics():
    scripts = "".join(path.read_text() for path in (ROOT / "assets" / "js").rglob("*.js"))
    topics = {name: one.redraws for name, one in edits._OPERATIONS.items()}
    with_topic = re.findall(r'operation: "([\w.]+)", topic: "?(\w+)', scripts)
    assert with_topic == [(name, topics[name] or "null") for name, _ in with_topic] != []
    assert set() < set(re.findall(r'(?:edit|change)\("([\w.]+)"', scripts)) <= topics.keys()
    assert set(topics.values()) == {None, *TOPICS}


def test_no_two_downloads_share_a_name():
    names = [download.name for page in PAGES.values() for download in page.downloads]
    assert len(names) == len(set(names))


def test_pages_and_commands_do_not_reach_past_the_features():
    files = [ROOT / "app.py", *(ROOT / "components").rglob("*.py"), *(ROOT / "_commands").rglob("*.py")]
    reaching = re.compile(r"space\.(store|jobs)\.(?!(ledger|queue|spec) import)")
    assert [path.name for path in files if reaching.search(path.read_text())] == []


@pytest.mark.parametrize(
    ("path", "jobs"),
    [
        ("/noise", {"TraceCurves"}),
        ("/subsets#runs", {"FitTrainingSet", "MeasureSureness"}),
        ("/rules", {"FindRules"}),
        ("/model", set()),
    ],
)
def test_a_hidden_tab_starts_no_job(tab, computed, path, jobs):
    tab("iris", path, "lda")
    assert computed - {"Predict"} == jobs
