"""`surelens rules`."""

from argparse import Namespace

from ..core.workspace.features.rules.settings import RuleSettings
from .options import Add, given_settings, json_option, settings_options

PURPOSE = "find plain rules that separate the classes (hyperblocks)"
EXAMPLE = "--readable"
_USUAL = RuleSettings(max_impurity=0, min_size=1)


def options(add: Add) -> None:
    json_option(add)
    settings_options(add, _USUAL)
    add("--readable", action="store_true", help="choose --max-impurity and --min-size for few enough rules to read")
    add("--format", choices=["text", "sql", "pandas"], default="text", help="without --json (default: text)")


def run(args: Namespace) -> None:
    from ..components.rules.text import rules_answer
    from ..core.hyperblocks import export
    from ..core.hyperblocks.assessment import Assessment
    from ..core.workspace.features.rules.jobs import FindRules, as_classes
    from ..core.workspace.features.shared.training import for_a_command, training_rows
    from .inputs import work_on
    from .output import answer, print_result

    work, notes = work_on(args), []
    if work.analysis.table.task == "classification":
        args.bands = None  # it has no effect, so any number will do
    settings = given_settings(args, _USUAL)
    if args.readable:
        settings = settings.without("max_impurity", "min_size")
    source = for_a_command(work.analysis)
    found, cases = answer(FindRules(settings, source), work), as_classes(work.analysis, settings.bands, source)
    training, table = training_rows(work, source), work.analysis.table
    rules = Assessment(cases, training.rows, training.unseen, found.blocks)
    if table.task == "regression":
        notes.append("Rules predict classes, so the target was cut into bands of about equal size.")
    if args.readable:
        chosen = found.settings
        notes.append(f"--readable chose --max-impurity {chosen.max_impurity:g} --min-size {chosen.min_size}.")
    elif len(rules.blocks) > 100:
        notes.append("For a few dozen rules that are mostly right, use --readable.")
    result = {
        "blocks": export.as_dicts(rules.blocks),
        "coverage": rules.coverage,
        "notes": notes + found.notes + rules.notes,
    }
    result["unseen_accuracy"] = rules.unseen_accuracy if len(rules.unseen) else None
    lines = [{"text": export.as_text, "sql": export.as_sql, "pandas": export.as_queries}[args.format](rules.blocks)]
    if args.format == "text":
        lines += ["", rules_answer(rules, table)]
    print_result(args, result, lines, work.analysis, tested=source != "all")
