"""The command `surelens explain`, which says why the model predicts as it does for some cases."""

from argparse import Namespace

from ..core.errors import InputError
from .options import Add, fitting_options, json_option, model_option

PURPOSE = "say why the model predicts as it does for a case, how firmly, and what would change it"
EXAMPLE = "--row 12 --lock age"


def options(add: Add) -> None:
    """Add the command's own options."""
    add("--row", type=int, nargs="+", action="extend", metavar="N", help="rows of the table, counted from 0")
    add("--cases", dest="new", metavar="NEW", help="or a file of new cases, with the table's columns in any order")
    add("--lock", nargs="+", action="extend", metavar="COLUMN", help="features that cannot change, such as age")
    add(
        "--error",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN=X",
        help="a measurement's real error (a standard deviation), to see how often it changes the decision",
    )
    add("--wanted", metavar="VALUE", help="the class or number that a change is to bring about, or higher or lower")
    model_option(add)
    fitting_options(add)
    json_option(add)


def run(args: Namespace) -> None:
    """Explain the rows or the new cases, and print the answers."""
    from .inputs import analysis_of, given_errors
    from .output import print_result

    if (args.row is None) == (args.new is None):
        raise InputError("Give either --row N, for rows of the table, or --cases NEW, for a file of new cases.")
    errors = given_errors(args.error)
    analysis = analysis_of(args)
    explanation = analysis.explain(args.row or args.new, lock=args.lock, errors=errors or None, wanted=args.wanted)
    print_result(args, analysis, explanation.to_dict(), [explanation.to_text()])
