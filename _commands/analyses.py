"""The commands that work on a whole analysis: the app, and the report."""

import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from ..components.report.document import Report, check_report_path
from ..components.report.draft import Draft
from ..components.report.pieces import TITLES
from ..components.server import Server
from ..core.data.export import write_text
from ..core.errors import InputError
from ..core.parallel import check_jobs
from ..core.workspace.analysis import Analysis, Choices
from ..core.workspace.findings import await_findings
from ..core.workspace.workspace import Workspace
from .inputs import analysis_of, model_named, reading_options
from .output import check_out, progress_bar


def serve(args: Namespace) -> None:
    if args.file is None and Choices(**reading_options(args)) != Choices():
        raise InputError("--target and the other reading options need a FILE.")
    workspace, analysis = Workspace(args.workspace, args.scheduler), None
    if args.file is not None:
        analysis = analysis_of(args, workspace)
    elif not workspace.store.recent():
        analysis = workspace.latest()
    server = Server(workspace, analysis, args.host, args.port)
    if not args.no_browser:
        server.show(inline=False)
    print(f"Surelens is running at {server.url} (Ctrl-C stops it)", flush=True)
    server.wait()


def report(args: Namespace) -> None:
    """In a workspace of its own, so that nothing is left behind and the app's settings play no part."""
    check_out(args.out, args.file)
    check_report_path(Path(args.out))
    check_jobs(1 if args.jobs is None else args.jobs)
    with tempfile.TemporaryDirectory(prefix="surelens-") as folder:
        workspace = Workspace(folder, args.scheduler or args.jobs)
        analysis = _reported(args, workspace)
        kept = Draft.kept(workspace.store, analysis)
        notes = kept.notes | ({} if args.note is None else {"summary": args.note})
        draft = Draft(args.title or kept.title, args.author or kept.author, notes, [*kept.skipped, *args.skip])
        with closing(workspace.jobs), progress_bar("Working out the report") as show:
            made = Report(await_findings(workspace, analysis, draft.questions, show), draft.questions, rows=args.rows)
        write_text(Path(args.out), [made.file(draft)])
    for name, section in made.sections.items():
        print(f"{TITLES[name]}\n  {section.answer}\n")
    print(f"Wrote {args.out}, {'with' if args.rows else 'without'} individual rows.")


def _reported(args: Namespace, workspace: Workspace) -> Analysis:
    analysis = analysis_of(args, workspace)
    if args.seed is not None:
        analysis = workspace.store.change(analysis.id, seed=args.seed)
    if args.model is not None:
        analysis = workspace.adopt_model(analysis, model_named(args.model, analysis.table))
    elif analysis.choices.model not in (None, *analysis.models):
        raise InputError(
            f"{args.file} was made with a model from Python, which it does not hold. Name one with --model."
        )
    return analysis
