import json
import os
import re
import signal
import subprocess
import sys
import termios
from importlib.metadata import version

import numpy as np
import pandas as pd
import psutil
import pytest

from surelens.cli import main
from surelens.core import RUScorer, evaluate, measure_sureness
from surelens.core.models.catalog import named_models
from surelens.core.tables.samples import SAMPLES

IRIS, PENGUINS = (str(SAMPLES[key].path) for key in ("iris", "penguins"))
SCORES = ["radius", "p_outlier", "p_uncertain", "strong_ru", "weak_ru"]
ANALYSING = [["reliability"], ["noise", "--model", "svm"], ["sureness", "--model", "svm"], ["rules"], ["--no-browser"]]


@pytest.fixture
def as_json(capsys):
    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def refusal(capsys, tmp_path):
    def run(*words):
        serving = ["--workspace", tmp_path / "workspace"] if "--no-browser" in words else []
        assert main(list(map(str, [*words, *serving]))) == 2
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        return err

    return run


def test_inspect(as_json):
    found = as_json("inspect", PENGUINS, "--kind", "year=categorical", "--ignore", "island")
    assert (found["rows"], found["target"], found["task"]) == (344, "species", "classification")
    assert found["columns"][1] == {"name": "island", "kind": "categorical", "missing": 0, "feature": False}
    assert found["columns"][-2:] == [
        {"name": "sex", "kind": "categorical", "missing": 11, "feature": True},
        {"name": "year", "kind": "categorical", "missing": 0, "feature": True},
    ]


def test_reliability_writes_the_querys_columns_and_then_the_scores(tmp_path, penguins):
    query = penguins.X.iloc[[5, 3, 300], ::-1].assign(ticket=["007", "=1", "x"])
    query.to_csv(tmp_path / "query.csv", index=False)
    out = tmp_path / "scores.csv"
    assert (
        main(["reliability", PENGUINS, "--query", str(tmp_path / "query.csv"), "--out", str(out), "--neighbors", "4"])
        == 0
    )
    written = pd.read_csv(out)
    assert list(written) == [*query, *SCORES, "row"]
    assert written["ticket"].tolist() == ["007", "'=1", "x"]
    scorer = RUScorer(4).fit(penguins.X, penguins.y)
    np.testing.assert_allclose(written[SCORES], scorer.score_cases(query))


def test_reliability_without_a_query_leaves_each_row_out(tmp_path, iris):
    assert main(["reliability", IRIS, "--all-rows", "--out", str(tmp_path / "scores.csv")]) == 0
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "scores.csv")[SCORES], RUScorer().fit(iris.X, iris.y).score_cases()
    )


def test_noise(as_json):
    found = as_json(
        "noise", IRIS, "--model", "lda", "--model", "sklearn.naive_bayes:GaussianNB", "--draws", 1, "--jobs", 1
    )
    assert (found["metric"], found["baseline_auc"]) == ("f1", pytest.approx(1 / 3))
    assert found["tested_rows"] == pytest.approx(150 / 4, abs=1.5)
    assert [curve["model"] for curve in found["curves"]] == ["lda", "GaussianNB"]
    for curve in found["curves"]:
        assert len(curve["ddr"]) == len(curve["train"]) == len(curve["test"]) >= 8
        assert curve["auc"] == pytest.approx(np.trapezoid(curve["test"], curve["ddr"]))


def test_sureness_equals_the_function(as_json, iris):
    found = as_json("sureness", IRIS, "--model", "lda", "--preset", "paper", "--step", 10, "--splits", 5, "--seed", 4)
    expected = measure_sureness("lda", iris.X, iris.y, preset="paper", step=10, splits=5, random_state=4).to_dict()
    assert {**found, "notes": []} == {**expected, "notes": []}
    assert found.keys() >= {"sureness", "convergence_rate", "mean_size", "mean_held_out_score"}
    assert found["runs"][0].keys() >= {
        "converged",
        "size",
        "score",
        "held_out_score",
        "rows",
        "stop_rows",
        "held_out_rows",
    }


def test_rules(as_json):
    block = as_json("rules", IRIS, "--all-rows")["blocks"][0]
    assert block == {
        "missing": [],
        "label": "setosa",
        "size": 50,
        "purity": 1,
        "bounds": {"petal width (cm)": [None, 0.6]},
        "levels": {},
    }


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["inspect"], "150 rows; classification of 'species'"),
        (["noise", "--draws", "1", "--jobs", "1"], "variance is noise"),
        (
            ["sureness", "--splits", "2", "--jobs", "1", "--test", IRIS],
            "are enough for 95% accuracy",
        ),
        (["rules"], "petal width (cm) ≤ 0.6 → setosa: 30 cases, none wrong"),
    ],
)
def test_without_json_the_answer_is_in_words(capsys, words, expected):
    assert main([*words, IRIS]) == 0
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize("command", [["inspect"], *ANALYSING])
def test_a_missing_file_and_an_unknown_target(refusal, command):
    assert "There is no file 'absent.csv'" in refusal(*command, "absent.csv")
    assert "no column 'specie'. Did you mean 'species'?" in refusal(*command, IRIS, "--target", "specie")


@pytest.mark.parametrize("command", ANALYSING)
def test_a_table_of_one_class(refusal, write, command):
    path = write("x,class\n" + "".join(f"{x}.5,benign\n" for x in range(20)))
    assert "'class' has only one class, 'benign'" in refusal(*command, path, "--target", "class")


def test_other_bad_input(refusal, write):
    query = write("island,year\nDream,2007\n")
    assert "lacks 5 columns of the table: 'bill_length_mm'" in refusal("reliability", PENGUINS, "--query", query)
    assert "would overwrite" in refusal("reliability", write("x,y\n1,a\n2,b\n"), "--out", query)
    assert "No module named 'nowhere'" in refusal("noise", IRIS, "--model", "nowhere:model")
    assert "COLUMN=KIND" in refusal("inspect", IRIS, "--kind", "species")


def test_help_lists_the_models_without_importing_them():
    script = "import sys, atexit, surelens.cli as c; atexit.register(lambda: print('numpy' in sys.modules)); c.main()"
    words = subprocess.check_output([sys.executable, "-c", script, "noise", "--help"], text=True)
    assert words.endswith("False\n")
    assert all(name in "".join(words.split()) for name in named_models("classification"))


def test_a_warning_names_the_flag_that_settles_it(capsys, write, as_json):
    path = write("title\nx|class\n" + "".join(f"{x}|{'ab'[x % 2]}\n" for x in [-999] * 3 + [*range(5, 30)]))
    assert main(["inspect", str(path), "--separator", "|", "--header-row", "2"]) == 0
    assert "Try: --missing-in=x=-999" in capsys.readouterr().err
    for flag in ("--missing=-999", "--missing-in=x=-999"):
        assert as_json("inspect", path, flag)["columns"][0]["missing"] == 3


def test_subsets_rules_and_curves_are_written(tmp_path, capsys, as_json, iris):
    found = as_json(
        "sureness", IRIS, "--model", "tree", "--splits", 3, "--step", "10%", "--jobs", 1, "--out", tmp_path / "s.csv"
    )
    smallest = min((run for run in found["runs"] if run["converged"]), key=lambda run: run["size"])
    subset = pd.read_csv(IRIS).iloc[smallest["rows"]].assign(row=smallest["rows"])
    assert pd.read_csv(tmp_path / "s.csv").equals(subset.reset_index(drop=True))
    noise = as_json(
        "noise", IRIS, "--levels", 2, "--draws", 2, "--jobs", 1, "--rank", "--estimate", "--out", tmp_path / "n.csv"
    )
    assert (len(noise["losses"]), len(noise["columns"]), len(pd.read_csv(tmp_path / "n.csv"))) == (4, 4, 2 * 2)
    assert main(["rules", IRIS, "--all-rows", "--format", "sql"]) == 0
    assert """WHEN "petal width (cm)" <= 0.6000001 THEN 'setosa'""" in capsys.readouterr().out


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"surelens {version('surelens')}\n"


@pytest.mark.parametrize("command", [["noise", "--draws", "999", "--model", "forest"], ["report", "--out", "r.html"]])
def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_worker(command, tmp_path, wait_until):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    words = [sys.executable, "-m", "surelens.cli", *command, IRIS, "--jobs", "3"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=theirs, process_group=0) as process:
        try:
            wait_until(lambda: len(psutil.Process(process.pid).children()) >= 2)
            workers = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            assert process.wait(30) == 130
        finally:
            process.kill()
    wait_until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in workers), 15)
    shown = os.read(ours, 100_000).decode()
    assert re.search(r"\d% \|.*left", shown)
    assert "Traceback" not in shown
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["reliability", "noise", "sureness", "report"])
def test_a_file_that_cannot_be_written_is_refused_before_the_table_is_read(command, refusal, tmp_path):
    assert "there is no folder" in refusal(command, "absent.csv", "--out", tmp_path / "nowhere" / "out")


def test_a_wild_number_is_named_whatever_its_scores(write, capsys, iris):
    query = iris.X.head(3).copy()
    query.iloc[1, 1] = 6
    assert main(["reliability", IRIS, "--query", str(write(query.to_csv(index=False)))]) == 0
    assert "outside the training range, whatever the scores say: row 1." in capsys.readouterr().err


def test_one_draw_has_no_margin(capsys):
    assert main(["noise", IRIS, "--model", "lda", "--draws", "1", "--levels", "2", "--rank", "--jobs", "1"]) == 0
    assert "±" not in capsys.readouterr().out


def test_a_mistyped_command_and_a_pdf_get_advice(refusal, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["reprot", IRIS])
    assert "perhaps you meant 'report'" in capsys.readouterr().err
    assert "print it" in refusal("report", IRIS, "--out", "answers.PDF")


def test_a_coin_toss_scores_a_half_by_default_and_the_old_figure_at_random(as_json, coin_toss, write):
    path = write(coin_toss.to_csv(index=False))
    quick = ["--target", "y", "--model", "knn", "--jobs", "1"]

    def scores(*split):
        curve = as_json("noise", path, *quick, "--levels", "2", "--metric", "accuracy", *split)["curves"][0]
        runs = as_json("sureness", path, *quick, "--splits", "10", "--within", "0.02", *split)["runs"]
        return curve["test"][-1], np.mean([run["full_held_out_score"] for run in runs])

    assert scores() == scores("--group", "subject_id") == pytest.approx((0.5, 0.5), abs=0.1)
    assert min(scores("--split", "random")) > 0.9
    paper = ["sureness", path, *quick, "--splits", "2", "--preset", "paper"]
    assert as_json(*paper)["runs"] == as_json(*paper, "--split", "random")["runs"]
    assert "row by row" in " ".join(as_json(*paper)["notes"])
    assert as_json(*paper, "--group", "subject_id")["convergence_rate"] == 0


def test_inspect_gives_the_split_and_the_warnings(as_json, capsys):
    visits = SAMPLES["visits"].path
    found = as_json("inspect", visits)
    assert (found["split"]["kind"], found["split"]["column"], found["doubts"]) == ("groups", "patient_id", [])
    found = as_json("inspect", visits, "--time", "date")
    assert (found["split"]["kind"], found["split"]["column"]) == ("time", "date")
    assert [(warning["kind"], warning["column"]) for warning in found["doubts"]] == [("groups", "patient_id")]
    assert main(["inspect", str(visits), "--split", "random"]) == 0
    assert re.search("Warning: The same patients .* Try: --group=patient_id", capsys.readouterr().err)


def test_rules_and_reliability_learn_nothing_from_a_test_file(as_json, iris, write, capsys):
    train, test = (write(iris.frame[start::2].to_csv(index=False), f"{start}.csv") for start in (0, 1))
    tested = as_json("rules", train, "--test", test)
    assert tested["blocks"] == as_json("rules", train, "--all-rows")["blocks"]
    assert 0.8 < tested["unseen_accuracy"] < 1
    printed = []
    for option in ("--test", "--query"):
        assert main(["reliability", str(train), "--all-rows", option, str(test)]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--group", "patient"], "Did you mean 'patient_id'"),
        (["--group", "relapse", "--target", "relapse"], "both the target and"),
        (["--time", "patient_id"], "neither dates nor numbers"),
        (["--split-by", "date"], "Perhaps it is a group, or a time"),
        (["--split", "random", "--group", "patient_id"], "Choose one"),
        (["--time", "date", "--test", IRIS], "Choose one"),
        (["--test", IRIS], "iris.csv lacks 9 columns"),
        (["--unseen", "A"], "Name the column"),
        (["--split", "random", "--unit", "groups"], "only if the split has groups"),
    ],
)
def test_a_split_that_cannot_be_is_refused(refusal, words, cause):
    assert cause in refusal("sureness", SAMPLES["visits"].path, *words)


def test_evaluate_takes_a_fitted_model_as_it_is_and_equals_the_function(as_json, write, monkeypatch, capsys, tmp_path):
    birds = pd.read_csv(PENGUINS).dropna()
    train = birds[::2]
    test = birds[1::2].assign(vendor=birds["sex"][1::2].shift(fill_value="male"))
    files = [write(part.to_csv(index=False), name) for part, name in ((train, "train.csv"), (test, "test.csv"))]
    write(
        "import pandas as pd\n"
        "from sklearn.linear_model import LogisticRegression\n"
        "def load():\n"
        "    birds = pd.read_csv('train.csv')[:40]\n"
        "    return LogisticRegression().fit(birds[['body_mass_g', 'year']], birds['sex'])\n",
        "fitted_on_birds.py",
    )
    monkeypatch.chdir(tmp_path)
    words = ["evaluate", files[0], "--target", "sex", "--test", files[1], "--model", "fitted_on_birds:load"]
    found = as_json(*words, "--cutoff", "0.4", "--positive", "male", "--predictions", "vendor", "--by", "island")
    model = sys.modules["fitted_on_birds"].load()
    (X, test_X) = (part.drop(columns="sex") for part in (train, test))
    options = {"cutoff": 0.4, "positive": "male", "predictions": "vendor", "by": "island"}
    expected = evaluate(model, X, train["sex"], test=(test_X, test["sex"]), **options).to_dict()
    rounded = [
        json.loads(json.dumps(one | {"notes": []}), parse_float=lambda text: round(float(text), 9))
        for one in (found, expected)
    ]
    assert rounded[0] == rounded[1]
    assert [(one["model"], one["refitted"]) for one in found["models"]] == [
        ("LogisticRegression", False),
        ("vendor", False),
    ]
    assert main([*map(str, words), "--ignore", "year", "--out", "out.csv"]) == 0
    assert "Your LogisticRegression (as fitted) has an AUC of" in capsys.readouterr().out
    assert (
        pd.read_csv("out.csv")["LogisticRegression prediction"].tolist()
        == model.predict(test[["body_mass_g", "year"]]).tolist()
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--cutoff", "0.3"], "two classes"),
        (["--target", "sex", "--cutoff", "30"], "from 0 to 1"),
        (["--target", "sex", "--positive", "Male"], "Did you mean 'male'"),
        (["--target", "sex", "--cutoff", "0.3", "--miss-cost", "2"], "only one of them"),
        (["--target", "sex", "--predictions", "island"], "Spell its predictions"),
        (["--sample-weight", "body_mass_g"], "cannot be the weight"),
        (["--by", "isle"], "Did you mean 'island'"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(refusal, words, cause):
    assert cause in refusal("evaluate", PENGUINS, *words)


@pytest.mark.processes
def test_inspecting_a_table_without_a_suspect_column_loads_no_model(tmp_path):
    pd.DataFrame({"dose": [3, 1, 4, 1, 5, 9, 2, 6] * 5, "outcome": list("ababb") * 8}).to_csv(
        tmp_path / "t.csv", index=False
    )
    code = "import sys; from surelens.cli import main; main(sys.argv[1:]); print('sklearn' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code, "inspect", tmp_path / "t.csv"], text=True)
    assert said.startswith("40 rows")
    assert said.endswith("False\n")


def test_a_score_that_gives_way_to_a_column_of_its_name_is_pointed_out(tmp_path, capsys):
    pd.read_csv(IRIS).assign(radius=1).to_csv(tmp_path / "t.csv", index=False)
    assert main(["reliability", str(tmp_path / "t.csv"), "--target", "species"]) == 0
    said = capsys.readouterr()
    assert ",radius,radius.1," in said.out
    assert "the added ones are 'radius.1'" in said.err


def test_a_prediction_that_gives_way_to_a_column_of_its_name_is_pointed_out(tmp_path, capsys):
    once = tmp_path / "once.csv"
    twice = tmp_path / "twice.csv"
    options = ["--target", "species", "--model", "lda"]
    assert main(["evaluate", IRIS, *options, "--out", str(once)]) == 0
    assert "same names" not in capsys.readouterr().err
    assert main(["evaluate", str(once), *options, "--out", str(twice)]) == 0
    assert "the added ones are 'lda prediction.1'" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["inspect", "evaluate", "rules"])
def test_codes_are_kept_as_written(as_json, write, command):
    path = write("code,y\n" + "1.1,a\n1.10,b\n" * 30)
    assert any("the same number" in note for note in as_json(command, path, "--kind", "code=categorical")["notes"])
    assert not any("the same number" in note for note in as_json(command, path, "--as-written", "code")["notes"])


def test_a_broken_saved_analysis_is_refused(refusal, write):
    assert "not a complete Surelens analysis" in refusal("evaluate", write("PK", "mine.surelens"))


def test_a_stop_set_without_a_class_is_named(write, capsys):
    path = write("x,y\n" + "".join(f"{row % 50},{'rare' if row < 2 else 'usual'}\n" for row in range(200)))
    assert main(["sureness", str(path), "--model", "tree", "--metric", "balanced_accuracy", "--splits", "3"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("With a class missing from the validation set, even the baseline")
    assert "no case of “rare”" in err
