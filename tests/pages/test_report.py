def test_what_is_written_and_ticked_is_in_the_file_and_rows_only_when_asked_for(tab):
    page = tab("iris", "/report", "lda")
    for section in ("noise", "subsets"):
        page.fill("Sections", {"item": section, "on": False})
    page.fill("Title", "For the board")
    page.fill("Intended use", "To sort flowers.")
    page.fill("Your summary, for the first page", "Fit for use.", before="")
    assert page.text("report-answer").startswith("The report has 6 sections")
    assert ["is left out" in page.text(f"report-{name}-body") for name in ("noise", "rules")] == [True, False]
    file = page.press("Download the report").decode()
    assert all(
        words in file for words in ("<h1>For the board", "To sort flowers.", "Fit for use.", "holds no individual rows")
    )
    assert 'id="report-noise"' not in file
    page.set("report-rows.value", True)
    assert b"holds individual rows" in page.press("Download the report")
    assert "no individual rows" in tab("iris", "/report").text("report-answer")
