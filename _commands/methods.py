"""The commands that run one method on a table, and print its answer."""

import sys
from argparse import Namespace
from dataclasses import asdict, fields, replace

from ..components.wording.data import column_use
from ..components.wording.noise import noise_answer, noise_ties
from ..components.wording.rules import rules_answer
from ..components.wording.subsets import settling_words, sureness_answer, sureness_facts, sureness_table
from ..core import RUScorer
from ..core.data.export import with_columns
from ..core.data.table import build_table, read_like
from ..core.errors import InputError
from ..core.hyperblocks import export
from ..core.hyperblocks.assessment import Assessment
from ..core.hyperblocks.bands import cut_into_bands
from ..core.hyperblocks.readable import readable_settings
from ..core.hyperblocks.ruleset import Settings, learn_blocks
from ..core.noise.curve import trace_curves
from ..core.noise.estimate import estimate_ddr
from ..core.noise.experiment import Design, Experiment
from ..core.noise.ranking import rank_features
from ..core.parallel import check_scheduler, resolve_seed
from ..core.reliability.calibration import WARNING_LEVEL
from ..core.sureness.measure import out_of_reach, prepare_study, trace_runs
from ..core.sureness.plan import Plan, parse_step
from ..core.words import counted, listed
from .inputs import cells_of, model_named, reading_options, table_and_cases, table_of
from .output import check_out, last_step, print_notes, print_result, progress_bar, write_csv


def inspect(args: Namespace) -> None:
    table = table_of(args)
    width = max(len(name) for name in [*table.frame.columns, "column"])
    lines = [f"{len(table.frame):,} rows; {table.task} of {table.target!r}", ""]
    lines.append(f"{'column':<{width}}  {'kind':<11}  {'missing':>9}  use")
    for column in table.columns:
        lines.append(f"{column.name:<{width}}  {column.kind:<11}  {column.missing:>9,}  {column_use(table, column)}")
    print_result(args, table.to_dict(), lines, table)


def reliability(args: Namespace) -> None:
    check_out(args.out, args.file, args.query)
    cells, notes = cells_of(args)
    table, query = build_table(cells, notes, **reading_options(args)), None
    notes = list(table.notes)
    if args.query:
        cells, query_notes = cells_of(args, args.query)
        query = read_like(table, cells, args.query)
        notes += [f"{args.query}: {note}" for note in query_notes]
    options = {name: getattr(args, name) for name in ("uncertain_ratio", "metric", "outlier_score")}
    scorer = RUScorer(args.neighbors, args.outlier_ratio, task=table.task, **options)
    with progress_bar("Finding each case's neighbours") as show:
        notes += scorer._fit(table.X, table.y, show)
    if args.tune:
        advice = scorer.tune()
        notes.append(
            f"Tuning suggests --neighbors {advice.n_neighbors} --outlier-ratio {advice.outlier_ratio:g} "
            f"--uncertain-ratio {advice.uncertain_ratio:g}."
        )
    with progress_bar("Scoring the cases") as show:
        scores = scorer._score(query, show)
    if query is not None and len(far := scorer._far_beyond(query)):
        notes.append(
            f"Use caution with {counted(len(far), 'case')} whose numbers lie far outside the training range, whatever "
            f"the scores say: {'rows' if len(far) > 1 else 'row'} {listed(far, limit=10)}."
        )
    write_csv(args.out, with_columns(cells, scores))
    if args.out:
        warned = (f"{(scores[name] >= WARNING_LEVEL).sum():,}" for name in ("weak_ru", "strong_ru"))
        summary = "{} are unusual or ambiguous, and {} of those both".format(*warned)
        print(f"Wrote {args.out}. Of {counted(len(scores), 'case')}, {summary}.", file=sys.stderr)
    print_notes(notes)


def _with_margin(value: float, margin: float | None) -> str:
    return f"{value:z.3f}" + ("" if margin is None else f" ± {margin:.3f}")


def noise(args: Namespace) -> None:
    design = Design(**{field.name: getattr(args, field.name) for field in fields(Design)})
    check_out(args.out, args.file)
    check_scheduler(args.scheduler)
    table, cases = table_and_cases(args)
    models, seed = [model_named(name, table) for name in args.model or [None]], resolve_seed(args.seed)
    result = last_step(
        "Training under noise",
        trace_curves(Experiment.prepare(models, cases, design, seed), args.scheduler or args.jobs),
    )()
    found, width = result.to_dict(), max(len("blind guess"), *(len(curve.model) for curve in result.curves))
    lines = [noise_answer(result, design.features), "", f"{'model':<{width}}  {'area':<21}  as measured  pure noise"]
    for c in result.curves:
        area = _with_margin(c.auc, c.auc_margin) + ("" if c.share_of_room is None else f" ({c.share_of_room:z.0%})")
        lines.append(f"{c.model:<{width}}  {area:<21}  {c.test[-1]:>z11.3f}  {c.test[0]:>z10.3f}")
    lines += [f"{'blind guess':<{width}}  {result.baseline_auc:z.3f}", "", noise_ties(result)]
    if args.rank:
        with progress_bar("Spoiling one feature at a time") as show:
            first = Experiment.prepare(models[:1], cases, design, seed)
            losses = rank_features(first, design.noisy_features(cases), args.scheduler or args.jobs, show)
        found["losses"] = list(map(asdict, losses))
        lines += ["", "Lost when one feature is pure noise:"]
        lines += [f"{_with_margin(one.loss, one.margin):>15}  {one.feature}" for one in losses]
    if args.estimate:
        found["columns"] = list(map(asdict, columns := estimate_ddr(cases)))
        lines += ["", "Each column's own DDR, if the columns' errors are independent:"]
        for column in columns:
            guess = f"not identifiable, as {column.why_not}" if column.why_not else f"about {column.estimate:.2f}"
            lines.append(
                f"  {column.feature}: {guess}" + (f"; at least {column.lower_bound:.2f}" if column.lower_bound else "")
            )
    print_result(args, found, lines, table)
    if args.out:
        write_csv(args.out, result.to_frame())


def sureness(args: Namespace) -> None:
    args.step = None if args.step is None else parse_step(args.step)
    plan = Plan(**{field.name: getattr(args, field.name) for field in fields(Plan)})
    check_out(args.out, args.file, args.test)
    check_scheduler(args.scheduler)
    table, cases = table_and_cases(args)
    test = None
    if args.test:
        given = read_like(table, cells_of(args, args.test)[0], args.test, with_target=True)
        test = given[table.features], given[table.target]
    study = prepare_study(model_named(args.model, table), cases, plan, resolve_seed(args.seed), test)
    if missed := out_of_reach(study):
        print_notes([f"{missed} That is on the first split. To aim just below that score, use --within 0.02."])
    result = last_step("Searching for small subsets", trace_runs(study, args.scheduler or args.jobs))
    lines = [sureness_answer(result), "", f"{'Model':<26}{result.model}"]
    lines += [f"{name:<26}{value:<19} {why}" for name, value, why in sureness_facts(result) + sureness_table(result)]
    print_result(args, result.to_dict(), [*lines, "", settling_words(result)], table)
    if args.out:
        if not (met := [run for run in result.runs if run.converged]):
            raise InputError(f"No run met the goal, so there is no subset to write to {args.out}.")
        cells = cells_of(args)[0]
        write_csv(args.out, cells.iloc[min(met, key=lambda run: run.size).rows])


def rules(args: Namespace) -> None:
    settings = Settings(args.max_impurity, args.min_size, minimize=args.minimize, time_limit=args.time_limit)
    table, given = table_and_cases(args)
    cases, rows = cut_into_bands(given, given.labelled, args.bands), given.labelled
    notes = ["Rules predict classes, so the target was cut into bands of about equal size."] * (given.classes is None)
    if args.readable:
        chosen = readable_settings(cases, rows)
        settings = replace(settings, max_impurity=chosen.max_impurity, min_size=chosen.min_size)
        notes.append(f"--readable chose --max-impurity {chosen.max_impurity:g} --min-size {chosen.min_size}.")
    with progress_bar("Building rules") as show:
        rules = Assessment(cases, rows, rows[:0], learn_blocks(cases, rows, settings, show))
    if len(rules.blocks) > 100 and not args.readable:
        notes.append("For a few dozen rules that are mostly right, use --readable.")
    result = {"blocks": export.as_dicts(rules.blocks), "coverage": rules.coverage, "notes": notes + rules.notes}
    written = {"text": export.as_text, "sql": export.as_sql, "pandas": export.as_queries}[args.format](rules.blocks)
    print_result(args, result, [written, *["", rules_answer(rules, table)] * (args.format == "text")], table)
