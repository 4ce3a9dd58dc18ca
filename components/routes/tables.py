"""Tables coming in and rows going out."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from flask import Blueprint, Response, jsonify, request, send_file

from ...core.arrays import Rows
from ...core.data.export import csv_chunks
from ...core.data.files import read_cells
from ...core.data.reading import Reading
from ...core.errors import InputError
from ...core.hyperblocks.export import FORMATS
from ...core.noise.result import NoiseResult
from ...core.workspace.analysis import Analysis, Choices
from ...core.workspace.archive import SUFFIX, export_analysis
from ...core.workspace.disk import writing
from ...core.workspace.queries import scored_queries
from ...core.workspace.reliability import Reliability
from ...core.workspace.rows import cell_texts, sorted_rows
from ...core.workspace.rules import RuleDesk
from ...core.workspace.side_tables import add_side_table
from ...core.workspace.workspace import Workspace
from .guard import text

_MAX_PAGE = 1_000


def csv_response(cells: pd.DataFrame) -> Response:
    # The byte-order mark is what tells Excel that the file is UTF-8.
    chunks = itertools.chain(["\ufeff"], csv_chunks(cells))
    return Response(chunks, mimetype="text/csv", headers={"Cache-Control": "no-store"})


def table_routes(workspace: Workspace) -> Blueprint:
    routes = Blueprint("tables", __name__)

    def listed(analysis: Analysis) -> Rows:
        steps = request.get_json()["steps"]
        return np.flatnonzero(workspace.selected(analysis, steps)) if steps else np.arange(len(analysis.cells))

    @contextmanager
    def received() -> Iterator[tuple[Path, str]]:
        """The request's body as a file, and the name that it had. That is only ever shown, never part of a path."""
        with tempfile.TemporaryDirectory(dir=workspace.scratch) as folder:
            with writing(Path(folder) / "upload") as draft, draft.open("wb") as file:
                shutil.copyfileobj(request.stream, file)
            yield Path(folder) / "upload", request.args.get("name") or "upload.csv"

    @routes.post("/upload")
    def upload() -> Response:
        asked = request.args
        reading = Reading(
            asked.get("separator") or None, asked.get("header_row", type=int), asked.get("encoding") or None
        )
        with received() as (path, name):
            return text(workspace.open_file(path, name, reading, Choices()).id)

    @routes.post("/<analysis_id>/<basis>/side/<any(test, query):role>")
    def upload_side_table(analysis_id: str, basis: str, role: str) -> Response:
        with received() as (path, name):
            cells = read_cells(path, name=name)[0]
        add_side_table(workspace.store, workspace.current(analysis_id, basis), role, name, cells)
        return text("")

    @routes.get(f"/<analysis_id>/<basis>/analysis{SUFFIX}")
    def export_whole(analysis_id: str, basis: str) -> Response:
        file = tempfile.TemporaryFile(dir=workspace.scratch)  # noqa: SIM115 (the response closes it)
        export_analysis(workspace.store, workspace.store.get(analysis_id), file)
        file.seek(0)
        return send_file(file, mimetype="application/octet-stream")

    @routes.post("/<analysis_id>/<basis>/rows")
    def rows(analysis_id: str, basis: str) -> Response:
        analysis, asked = workspace.current(analysis_id, basis), request.get_json()
        keys = tuple((order["colId"], order["sort"] == "asc") for order in asked["sort"])
        found = sorted_rows(analysis, listed(analysis), keys)
        page = found[asked["start"] : min(asked["stop"], asked["start"] + _MAX_PAGE)]
        records = [
            {"row": row, **{f"c{position}": cell for position, cell in enumerate(cells)}}
            for row, cells in zip(page.tolist(), cell_texts(analysis, page), strict=True)
        ]
        return jsonify(rows=records, total=len(found))

    @routes.post("/<analysis_id>/<basis>/export")
    def export(analysis_id: str, basis: str) -> Response:
        analysis = workspace.current(analysis_id, basis)
        return csv_response(analysis.cells.iloc[listed(analysis)])

    @routes.get("/<analysis_id>/<basis>/subset.csv")
    def export_subset(analysis_id: str, basis: str) -> Response:
        analysis = workspace.current(analysis_id, basis)
        return csv_response(analysis.cells.iloc[workspace.subset(analysis).rows()])

    @routes.get("/<analysis_id>/<basis>/runs/<job>/<int:run>.csv")
    def export_run(analysis_id: str, basis: str, job: str, run: int) -> Response:
        analysis = workspace.current(analysis_id, basis)
        return csv_response(analysis.cells.iloc[np.sort(workspace.run_rows(analysis, job, run))])

    @routes.get("/<analysis_id>/<basis>/rules.<any(txt, json, sql, py):suffix>")
    def export_rules(analysis_id: str, basis: str, suffix: str) -> Response:
        desk = RuleDesk(workspace, workspace.current(analysis_id, basis))
        if desk.rules is None:
            raise InputError(desk.job.words)
        return text(FORMATS[suffix](desk.rules.blocks) + "\n")

    @routes.get("/<analysis_id>/<basis>/scores.csv")
    def export_scores(analysis_id: str, basis: str) -> Response:
        queries = scored_queries(workspace, Reliability(workspace, workspace.current(analysis_id, basis)))
        if queries is None:
            raise InputError("The scores are still being worked out.")
        return csv_response(queries.with_scores())

    @routes.get("/<analysis_id>/<basis>/curves/<job_id>.csv")
    def export_curves(analysis_id: str, basis: str, job_id: str) -> Response:
        job = workspace.finished_job(workspace.current(analysis_id, basis), "noise", job_id)
        return csv_response(NoiseResult._from_dict(workspace.jobs.summary(job)).to_frame())

    return routes
