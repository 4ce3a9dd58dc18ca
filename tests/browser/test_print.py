"""The report on A4: the page to sign is one sheet, no table is cut off, and no word is broken."""

import numpy as np
import pandas as pd

from surelens.core import Analysis

A4_HEIGHT = 1016  # in pixels, within the margins
A4_WIDTH = 692
BROKEN_WORDS = r"""() => {
    const broken = [];
    for (const cell of document.querySelectorAll("td, th")) {
        const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
            for (const word of texts.currentNode.data.matchAll(/[A-Za-z]{4,}/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, word.index);
                range.setEnd(texts.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) broken.push(word[0]);
            }
        }
    }
    return broken;
}"""


def test_long_names_and_a_long_summary_still_fit_the_sheet(chromium, in_this_process, tmp_path):
    rng = np.random.default_rng(0)
    dose = rng.random(400).round(2)
    wards = np.array([f"{name}HospitalWard" for name in ("North", "East", "South", "West", "Upper", "Lower")])
    frame = pd.DataFrame({"DailyDoseInMilligramsPerKilogram": dose, "ward": wards[(dose * 5.9).astype(int)]})
    frame["age"] = rng.integers(20, 90, 400)
    note = "The committee asked for this, and wanted every reason to be given in full. " * 30
    Analysis(frame, "ward", model="lda").report(tmp_path / "r.html", skipped=["noise", "subsets"], note=note)

    with chromium.new_context(offline=True, viewport={"width": A4_WIDTH, "height": A4_HEIGHT}) as context:
        page = context.new_page()
        page.goto((tmp_path / "r.html").as_uri())
        page.wait_for_function("document.querySelector('header').style.getPropertyValue('--fit')")
        assert page.locator("header").bounding_box()["height"] > A4_HEIGHT
        page.emulate_media(media="print")
        assert 0.9 * A4_HEIGHT < page.locator("header").bounding_box()["height"] <= A4_HEIGHT
        boxes = [table.bounding_box() for table in page.locator("table").all()]
        assert max(box["x"] + box["width"] for box in boxes) <= A4_WIDTH
        assert page.locator(".confusion").evaluate("table => table.currentCSSZoom") < 1
        assert page.evaluate(BROKEN_WORDS) == []
