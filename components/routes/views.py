"""What the linked views load and store. Columns travel as binary arrays, never as JSON."""

import json
from collections.abc import Iterator

from flask import Blueprint, Response, jsonify, request

from ...core.errors import InputError
from ...core.noise.experiment import Design
from ...core.workspace.axes import view_axes
from ...core.workspace.layers import layer_job, read_layer
from ...core.workspace.noisy_views import noisy_columns
from ...core.workspace.selection import pandas_query
from ...core.workspace.workspace import Workspace
from ..palette import CLASSES
from .guard import text

_BINARY = "application/octet-stream"


def _padded(size: int) -> int:
    """A typed array must start at a multiple of its item size."""
    return size + -size % 8


def view_routes(workspace: Workspace) -> Blueprint:
    routes = Blueprint("views", __name__)
    of_analysis = Blueprint("analysis", __name__, url_prefix="/<analysis_id>/<basis>")

    @of_analysis.get("/table")
    def table(**reference: str) -> Response:
        analysis = workspace.current(**reference)
        described, offset = [], 0
        for axis in view_axes(analysis).values():
            described.append({**axis.describe(), "offset": offset})
            offset += _padded(axis.values.nbytes)
        drawn, features = len(described) - 1, len(analysis.table.features)
        return jsonify(
            name=analysis.name,
            rows=len(analysis.cells),
            axes=described,
            colours=CLASSES,
            classNames=analysis.class_names,
            notes=[f"Shows the {drawn:,} most telling of {features:,} features."] if drawn < features else [],
            selection=workspace.kept_selection(analysis),
            saved=workspace.saved_selections(analysis),
            arrangement=workspace.store.state(analysis.id, "arrangement", {}),
        )

    @of_analysis.get("/columns")
    def columns(**reference: str) -> Response:
        arrays = [axis.values for axis in view_axes(workspace.current(**reference)).values()]
        chunks: Iterator[bytes] = (values.tobytes().ljust(_padded(values.nbytes), b"\0") for values in arrays)
        length = sum(_padded(values.nbytes) for values in arrays)
        return Response(chunks, mimetype=_BINARY, headers={"Content-Length": str(length)})

    @of_analysis.get("/noisy")
    def noisy(**reference: str) -> Response:
        analysis, asked = workspace.current(**reference), request.args
        features = [analysis.table.features[feature] for feature in asked.getlist("feature", int)] or None
        columns = noisy_columns(analysis, Design(noise=asked["noise"], features=features), float(asked["level"]))
        return Response(columns.tobytes(), mimetype=_BINARY)

    @of_analysis.post("/layers/<name>")
    def layer(name: str, **reference: str) -> Response | tuple[Response, int]:
        analysis = workspace.current(**reference)
        job = layer_job(workspace, analysis, name)
        if job and request.get_json()["start"]:
            job = workspace.jobs.retry(job.id)
        if job and job.active:
            return jsonify(id=job.id, words=job.words, progress=job.progress), 202
        if job and not job.done:
            raise InputError(job.words)
        found = read_layer(workspace, analysis, name, job)
        body = b"".join(column.tobytes() for column in found.columns)
        return Response(body, mimetype=_BINARY, headers={"Surelens-Facts": json.dumps(found.facts)})

    @of_analysis.post("/selection")
    def keep_selection(**reference: str) -> Response:
        workspace.keep_selection(workspace.current(**reference), request.get_json()["steps"])
        return text("")

    @of_analysis.post("/arrangement")
    def keep_arrangement(**reference: str) -> Response:
        workspace.store.set_state(workspace.current(**reference).id, "arrangement", request.get_json())
        return text("")

    @of_analysis.get("/saved")
    def saved(**reference: str) -> Response:
        return jsonify(workspace.kept_selection(workspace.current(**reference), request.args["name"]))

    @of_analysis.post("/saved")
    def save(**reference: str) -> Response:
        analysis, asked = workspace.current(**reference), request.get_json()
        name = asked["name"].strip()
        if not name:
            raise InputError("Give the selection a name.")
        if asked["steps"] and name in workspace.saved_selections(analysis):
            raise InputError(f"There already is a selection called {name!r}. Delete it, or choose another name.")
        workspace.keep_selection(analysis, asked["steps"], name)
        return jsonify(workspace.saved_selections(analysis))

    @of_analysis.post("/query")
    def query(**reference: str) -> Response:
        return text(pandas_query(request.get_json()["steps"], view_axes(workspace.current(**reference))))

    @routes.post("/jobs/<job_id>/cancel")
    def cancel(job_id: str) -> Response:
        workspace.jobs.cancel(job_id)
        return text("")

    routes.register_blueprint(of_analysis)
    return routes
