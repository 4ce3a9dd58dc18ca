"""Take the README's pictures, on the breast-cancer sample.

.venv/bin/python docs/screenshots.py
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from surelens.app import explore
from surelens.core.data.samples import SAMPLES

FOLDER = Path(__file__).parent / "images"


def main() -> None:
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as workspace:
        app = explore(SAMPLES["breast_cancer"].path, workspace=workspace, port=0, browser=False)
        app.report(Path(workspace) / "report.html")  # which waits for every page's results
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 920})
        for name in ("model", "reliability", "noise", "subsets", "rules"):
            page.goto(app.url.replace("/?", f"/{name}?"))
            expect(page.get_by_test_id("answer")).not_to_contain_text("Working it out")
            if name == "subsets":
                page.get_by_role("button", name="Play").first.click()
                expect(page.locator("#subset-tiles")).to_contain_text("meets the goal")
            page.wait_for_timeout(4_000)
            expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
            page.screenshot(path=FOLDER / f"{name}.png")
        app.close()


if __name__ == "__main__":
    main()
