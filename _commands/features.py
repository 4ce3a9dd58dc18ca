"""The command `surelens features`, which shows what the model relies on."""

from argparse import Namespace

from ..core.analysis.features.settings import FeatureSettings
from .options import Add, fitting_options, given_settings, json_option, model_option, settings_options

PURPOSE = "show each column's mean contribution, and how the prediction moves with one"
EXAMPLE = "--column age"


def options(add: Add) -> None:
    """Add the command's own options."""
    settings_options(add, FeatureSettings)
    add("--selection", action="store_true", help="only for the rows that are selected in a saved analysis")
    model_option(add)
    fitting_options(add)
    json_option(add)


def run(args: Namespace) -> None:
    """Measure the mean contributions and one partial dependence, and print them."""
    from .inputs import analysis_of
    from .output import print_result

    settings = given_settings(args, FeatureSettings)
    analysis = analysis_of(args)
    found = analysis.features(rows="selection" if args.selection else None, **settings)
    print_result(args, analysis, found.to_dict(), [found.to_text()])
