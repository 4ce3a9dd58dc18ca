"""Take the README's pictures, on the breast-cancer sample and, for its categories, the penguins.

.venv/bin/python docs/images/screenshots.py
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Locator, Page, expect, sync_playwright

from surelens.app import explore
from surelens.core.tables.samples import SAMPLES

FOLDER = Path(__file__).parent


RING = "#d1266f"
COLOURS = 255
PRESS_MS = 450


def wait_until_drawn(page: Page) -> None:
    """Wait until the page has drawn its answers, and no job is under way."""
    expect(page.get_by_test_id("answer")).not_to_contain_text("Computing")
    page.wait_for_timeout(2_000)
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    expect(page.locator("#page")).to_have_attribute("aria-busy", "false")


def film_the_workbench(page: Page) -> None:
    """Save an animation in which the subset grows, a hyperblock is inspected, and the subset shrinks."""
    frames: list[Image.Image] = []
    durations: list[int] = []

    def show(milliseconds: int) -> None:
        page.mouse.move(0, 0)
        wait_until_drawn(page)
        frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
        durations.append(milliseconds)

    def press(control: Locator, milliseconds: int = 1_100) -> None:
        box = control.bounding_box()
        assert box is not None
        ringed = frames[-1].copy()
        corners = (box["x"] - 4, box["y"] - 4, box["x"] + box["width"] + 4, box["y"] + box["height"] + 4)
        ImageDraw.Draw(ringed).rounded_rectangle(corners, 10, outline=RING, width=3)
        frames.append(ringed)
        durations.append(PRESS_MS)
        control.click()
        show(milliseconds)

    def button(name: str) -> Locator:
        return page.get_by_role("button", name=name, exact=True)

    show(1_500)
    for _ in range(3):
        press(button("Add a step"))
    press(page.locator("button.block").first, 2_600)
    press(page.locator("button.block").first, 500)
    press(button("Shrink"))
    press(button("Remove a step"))
    press(button("Remove a step"), 2_600)
    save_animation(frames, durations, FOLDER / "workbench.gif")


def save_animation(frames: list[Image.Image], durations: list[int], path: Path) -> None:
    """Save a GIF with one palette, so that each frame stores only what has changed."""
    width, height = frames[0].size
    strip = Image.new("RGB", (width, height * len(frames)))
    for place, frame in enumerate(frames):
        strip.paste(frame, (0, place * height))
    strip = strip.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    first, *rest = (strip.crop((0, place * height, width, (place + 1) * height)) for place in range(len(frames)))
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


def main() -> None:
    """Take every picture anew."""
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as workspace:
        app = explore(SAMPLES["breast_cancer"].path, workspace=workspace, port=0, browser=False)
        app.report(Path(workspace) / "report.html", rows=True)  # which waits for every page's results
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 920})
        tabs = {"model": "", "case": "", "reliability": "", "noise": "", "subsets": "#runs", "rules": ""}
        for name, tab in tabs.items():
            page.set_viewport_size({"width": 1366, "height": 776 if name == "case" else 920})
            page.goto(app.url.replace("/?", f"/{name}?") + tab)
            wait_until_drawn(page)
            page.screenshot(path=FOLDER / f"{name}.png")
        page.set_viewport_size({"width": 1366, "height": 768})
        page.goto(app.url.replace("/?", "/subsets?"))
        film_the_workbench(page)
        app.close()
        app = explore(SAMPLES["penguins"].path, "species", workspace=workspace, port=0, browser=False)
        page.set_viewport_size({"width": 1366, "height": 720})
        page.goto(app.url.replace("/?", "/explore?"))
        expect(page.get_by_test_id("parcoords")).to_have_attribute("data-painted", "final")
        page.wait_for_timeout(2_000)
        page.screenshot(path=FOLDER / "explore.png")
        app.close()


if __name__ == "__main__":
    main()
