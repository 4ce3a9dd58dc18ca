import pickle
import subprocess
import sys
from urllib.parse import urlsplit

import lightgbm
import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_an_uploaded_model_is_judged_and_is_still_there_after_a_restart(open_app, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(700, 3)).round(2), columns=["income", "debt", "age"])
    rows["late"] = (rows["debt"] - rows["income"] + rng.normal(size=700) > 0).astype(int)
    old = rows[:400]
    table = rows[400:]
    inputs = ["debt", "income"]
    booster = lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(old[inputs], old["late"]), 10)
    booster.save_model(tmp_path / "scorecard.txt")
    (tmp_path / "scorecard.pkl").write_bytes(pickle.dumps(LeavesAMark(tmp_path / "mark")))
    table.to_csv(tmp_path / "loans.csv", index=False)
    auc = roc_auc_score(table["late"], booster.predict(table[inputs]))
    answer = f"scorecard.txt.* {auc:.2f} .* 300 "

    app = open_app(tmp_path / "loans.csv", "/", offline_too=True)
    own = app.page.locator("#data-model-file")
    app.page.get_by_text("Your own model, its predictions").click()
    own.locator("input[type=file]").set_input_files(tmp_path / "scorecard.pkl")
    expect(own).to_contain_text("can run code")
    expect(own).to_contain_text("surelens loans.csv --target late --model scorecard.pkl")
    assert not (tmp_path / "mark").exists()
    own.locator("input[type=file]").set_input_files(tmp_path / "scorecard.txt")
    expect(app.page.locator("#data-own-model")).to_contain_text("lightgbm")
    app.go("Model")
    app.expect_answer(answer)

    app.page.goto("about:blank")
    app.handle.close()
    (tmp_path / "scorecard.txt").unlink()
    port = str(urlsplit(app.url).port)
    start = [sys.executable, "-c", "import surelens.cli; surelens.cli.main()", "--no-browser", "--port", port]
    with subprocess.Popen([*start, "--workspace", tmp_path / "workspace"], stdout=subprocess.PIPE, text=True) as server:
        try:
            [url] = [word for word in server.stdout.readline().split() if word.startswith("http")]
            app.page.goto(url)
            app.go("Model")
            app.expect_answer(answer)
            app.go("Reliability")
            app.expect_answer("scorecard.txt")
            app.page.goto("about:blank")
        finally:
            server.terminate()
