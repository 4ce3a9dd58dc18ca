"""The main journey in Firefox, which Mozilla's own driver steers."""

from contextlib import closing
from pathlib import Path

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from surelens.app import explore
from surelens.core.tables.samples import SAMPLES

pytestmark = pytest.mark.browser
INKED = """return [...document.querySelectorAll(".pc-canvases canvas")].filter((canvas) => !canvas.hidden &&
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)).length"""


@pytest.fixture
def firefox(find_program, tmp_path):
    program = find_program("Firefox", "firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")
    log = str(tmp_path / "firefox.log")
    browser = Marionette(
        bin=str(Path(program).resolve()), port=0, headless=True, gecko_log=log, workspace=str(tmp_path)
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1366, height=900)
        yield browser
    finally:
        browser.cleanup()


def test_upload_brush_and_every_page(firefox, tmp_path, penguins, in_this_process):
    def until(condition):
        passing = [errors.NoSuchElementException, errors.StaleElementException]
        return Wait(firefox, 60, ignored_exceptions=passing).until(lambda _: condition())

    def find(selector):
        return until(lambda: firefox.find_element(By.CSS_SELECTOR, selector))

    def says(selector, words):
        until(lambda: words in firefox.find_element(By.CSS_SELECTOR, selector).text)

    def go(title, answer):
        until(lambda: firefox.find_element(By.LINK_TEXT, title).click() or True)
        says("[data-testid=answer]", answer)

    with closing(explore(SAMPLES["iris"].path, workspace=tmp_path / "workspace", port=0, browser=False)) as app:
        firefox.navigate(app.url)
        firefox.execute_script("addEventListener('error', (event) => (document.body.dataset.fault = event.message))")
        find("#data-open input[type=file]").send_keys(str(SAMPLES["penguins"].path))
        says("[data-testid=answer]", "344 rows")

        go("Explore", "In these 344 rows")
        find("[data-testid=parcoords][data-painted=final]")
        assert firefox.execute_script(INKED) == 2  # the rows, and the distributions
        axis = find("[data-axis][data-name=species]")
        drag = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        top = -int(axis.rect["height"] * 0.45)
        drag.pointer_move(0, top, origin=axis).pointer_down().pointer_move(
            0, top + 30, origin=axis
        ).pointer_up().perform()
        says("[data-testid=selection-count]", f"{(penguins.y == 'Gentoo').sum()} of 344")

        go("Model", "has an AUC of")
        go("Reliability", "cross-validated rows")
        find("#ru-map-0 .scatterlayer .point")
        go("Noise", "variance is noise")
        go("Subsets", "are enough")
        find("#subset-tab input[value=hand]").click()
        find("#subset-parcoords[data-painted=final]")
        until(lambda: firefox.find_element(By.XPATH, "//button[text()='Add selected']").click() or True)
        says("#subset-words", "from the selection")
        go("Rules", "rules have an accuracy of")
        says("#rules-grid", "Chinstrap")
        go("Report", "8 sections")
        assert find("body").get_attribute("data-fault") is None
