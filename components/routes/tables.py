"""Tables coming in and rows going out."""

import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from flask import Blueprint, Response, jsonify, request

from ...core.arrays import Rows
from ...core.data.export import csv_chunks
from ...core.data.files import read_cells
from ...core.errors import InputError
from ...core.hyperblocks.export import FORMATS
from ...core.noise.result import NoiseResult
from ...core.workspace.analysis import Analysis, Choices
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

    def received() -> tuple[str, pd.DataFrame, list[str]]:
        # The name is only ever shown, and never part of a path.
        name = request.args.get("name") or "upload.csv"
        with tempfile.TemporaryDirectory(dir=workspace.store.folder) as folder:
            path = Path(folder) / "upload"
            with path.open("wb") as file:
                shutil.copyfileobj(request.stream, file)
            return name, *read_cells(path, name=name)

    @routes.post("/upload")
    def upload() -> Response:
        return text(workspace.store.add(*received(), Choices()).id)

    @routes.post("/<analysis_id>/<basis>/side/<any(test, query):role>")
    def upload_side_table(analysis_id: str, basis: str, role: str) -> Response:
        add_side_table(workspace.store, workspace.current(analysis_id, basis), role, *received()[:2])
        return text("")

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
