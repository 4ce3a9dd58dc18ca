import io
import re

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from surelens.core.analysis.subsets.workbench import Workbench
from surelens.core.tables.pictures import reduced


def test_features_are_searched_dropped_by_hand_and_restored_by_undo(tab, refused, iris):
    page = tab("iris", "/model#features", "lda")
    assert re.search(r"[\d.]+ of 4 features", page.text("features-words"))
    page.fill("Search over", "both")
    assert re.search(r"\d+ of 90 \w+ with [\d.]+ of 4 features", page.text("features-words"))
    assert page.text("features-words") in tab(page.analysis, "/report").text("report-model-body")
    page.press("Try these on the workbench")
    page = tab(page.analysis, "/subsets#hand")
    assert page.text("subset-words").startswith("Kept only petal")
    page.press("Restore all")
    for name in iris.features[1:]:
        page.fill("Features of the subset", {"item": name, "on": False})
    with refused("at least one feature"):
        page.fill("Features of the subset", {"item": iris.features[0], "on": False})
    split = page.analysis.split
    X = iris.X.iloc[:, :1]
    model = LinearDiscriminantAnalysis().fit(X.iloc[split.pool], iris.y.iloc[split.pool])
    assert f"{model.score(X.iloc[split.stop], iris.y.iloc[split.stop]):.0%} validation" in page.text("subset-tiles")
    assert '"only": ["c0", "c4"]' in page["subset-parcoords"]["data-config"]
    assert list(page.press("Export subset")) == [iris.features[0], "species", "row"]
    page.press("Check on the test set")
    assert "these 90 rows, without 3 features," in page.text("subset-cost")
    cost = Workbench(page.workspace, page.analysis).cost.result
    assert cost.confirmation.scores[0].value == model.score(X.iloc[split.held_out], iris.y.iloc[split.held_out])
    assert cost.confirmation.differences[0].value < 0
    page.show("hand")
    page.press("Undo move")
    assert page.text("subset-feature-count") == "Features: 2 of 4"


def sources(page, name):
    return re.findall(r"'src': '([^']+)'", str(page[name]))


def test_digits_are_shown_as_pictures_until_the_user_says_no(tab):
    page = tab("digits", "/subsets#hand", "knn")
    assert "cnn" in page.analysis.models and "cnn" not in tab("iris", "/").analysis.models
    rows = [int(source.rpartition("/")[2]) for source in sources(page, "subset-sheet")]
    assert sorted(rows) == page.press("Export subset")["row"].tolist()
    assert len(sources(page, "subset-proposals")) == 4
    shown = np.array(Image.open(io.BytesIO(page.client.get("/" + sources(page, "subset-sheet")[0]).data)))
    np.testing.assert_allclose(shown.ravel(), 255 - page.analysis.cases.values[rows[0]] * 255 / 16, atol=0.51)
    assert len(sources(tab("digits", "/case"), "case-neighbours")) == 11
    tab("digits", "/").fill("Pictures", "no")
    assert sources(tab("digits", "/subsets#hand"), "subset-proposals") == []


def test_the_papers_reduction_keeps_the_rows_the_target_and_the_split(tab, analyse):
    pixels = np.random.default_rng(0).integers(256, size=(60, 256))
    frame = pd.DataFrame(pixels).add_prefix("p").assign(label=list("ab") * 30)
    page = tab(before := analyse(frame, target="label", seed=3), "/")
    page.fill("Pictures", "yes")
    page.press("Crop and downsample them to 5 × 5")
    np.testing.assert_array_equal(page.analysis.table.X, reduced(pixels, 16))
    assert page.analysis.split.pool.tolist() == before.split.pool.tolist()
    assert "Each row is shown as a picture of 5 × 5" in page.text("data-notes")
