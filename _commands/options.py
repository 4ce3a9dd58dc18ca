"""The options that several commands have, and those that come from a feature's settings."""

from argparse import SUPPRESS, Namespace
from collections.abc import Callable
from typing import Any

from ..core.analysis.reliability.settings import Policy
from ..core.settings import Setting, Settings

Add = Callable[..., object]
"""`ArgumentParser.add_argument`."""
_MODELS = (
    "the model: svm, linear-svm, lda, logistic, linear, knn, tree, forest, boosting, mlp, hyperblocks, cnn, "
    "a model's file (joblib, pickle, skops, ONNX, LightGBM, XGBoost, CatBoost), or package.module:factory"
)
_DEFAULT_MODEL = "logistic; for a numeric target svm, or above 5,000 rows linear"
_DIALECTS = ["standard", "postgres", "mysql", "sqlite", "duckdb"]
_PLACEHOLDERS = {int: "N", float: "X", str: "TEXT"}


def settings_options(add: Add, kind: type[Settings]) -> None:
    """Add an option for each setting that has a flag. One that is not given leaves the analysis's own setting."""
    defaults = kind()
    for name, setting in kind.described().items():
        about = setting.about
        if about.flag is None:
            continue
        how: dict[str, Any] = {"action": "store_const", "const": True}
        if setting.kind is not bool:
            how = {"action": "append" if setting.many else "store", "type": _parser(setting)}
            how |= {"choices": list(about.choices)} if about.choices else {"metavar": _PLACEHOLDERS[setting.kind]}
        words = _help(setting, getattr(defaults, name)).replace("%", "%%")
        add(f"--{about.flag}", dest=name, default=SUPPRESS, help=words, **how)


def _parser(setting: Setting) -> Callable[[str], Any]:
    """Return the parser for a setting's option. It also accepts the word for no value, such as `all` or `auto`."""

    def parse(text: str) -> Any:
        if setting.optional and text == setting.about.empty and text.isalpha():
            return None
        return text if setting.about.parse else setting.kind(text)

    parse.__name__ = setting.kind.__name__  # argparse names it in a refusal
    return parse


def _help(setting: Setting, usual: Any) -> str:
    """Write an option's help from the label and the explanation that the setting has in its form."""
    about = setting.about
    sentences = [sentence for sentence in about.why.removesuffix(".").split(". ") if sentence]
    explanation = "; ".join(map(_lowered, sentences))
    if not explanation:
        words = _lowered(about.label)
    elif about.label.lower() == about.flag:
        words = explanation
    else:
        separator = "; " if ":" in about.label + explanation else ": "
        words = _lowered(about.label) + separator + explanation
    if about.percent:  # a form shows it in percent
        words += f"; from {about.low or 0:g} to {min(about.high, 1):g}"
    if setting.many:
        words += "; may be repeated"
    default = about.empty if usual in (None, "", ()) else str(usual).removesuffix(".0")
    if default and setting.kind is not bool:
        words += f" (default: {default})"
    return words


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def given_settings(args: Namespace, kind: type[Settings]) -> dict[str, Any]:
    """Return the settings that were given as options, as keywords for the analysis. A refusal names the option."""
    given = {}
    for name, setting in kind.described().items():
        if setting.about.flag is not None and name in args:
            value = getattr(args, name)
            given[name] = setting.about.parse(value) if setting.about.parse else value
            setting.check(given[name], f"--{setting.about.flag}")
    return given


def model_option(add: Add, *, many: bool = False, default: str = _DEFAULT_MODEL) -> None:
    """Add `--model`, and the options on how it is used. With `many`, it may be repeated."""
    if many:
        add("--model", action="append", metavar="M", help=f"{_MODELS}; may be repeated (default: {default})")
    else:
        add("--model", metavar="M", help=f"{_MODELS} (default: {default})")
    add(
        "--as-fitted",
        action="store_true",
        help="evaluate your model as fitted, on all rows; it must not have been trained on any of them",
    )
    add(
        "--recalibrate",
        action="store_true",
        help="with a saved analysis: accept another model or threshold, and learn the chance of error anew",
    )
    add(
        "--raw",
        action="store_true",
        help="give your unfitted estimator the raw columns, without scaling or encoding",
    )
    add(
        "--cutoff",
        type=float,
        metavar="X",
        help="the threshold: predict the positive class from this score on (default: the model's own)",
    )
    add("--positive", metavar="CLASS", help="the positive class (default: 1, true or yes; otherwise the rarer class)")


def table_options(add: Add) -> None:
    """Add the options for reading the table."""
    each: dict[str, Any] = {"action": "append", "default": []}
    kinds = "numeric, categorical, date, id or text"
    add("--target", metavar="COLUMN", help="the column to predict (default: guessed)")
    add("--task", choices=["classification", "regression"], help="the kind of prediction (default: guessed)")
    add("--kind", **each, metavar="COLUMN=KIND", help=f"read a column as {kinds}; may be repeated")
    add("--ignore", **each, metavar="COLUMN", help="do not use this column as a feature; may be repeated")
    add("--missing", **each, metavar="VALUE", help="read this value as missing; may be repeated")
    add("--missing-in", **each, metavar="COLUMN=VALUE", help="the same for one column; may be repeated")
    add(
        "--order",
        **each,
        metavar="COLUMN=A,B,C",
        help="the order of a column's categories, lowest first; COLUMN= means no order",
    )
    add(
        "--as-written",
        **each,
        metavar="COLUMN",
        help="read this column as written, so that NA is a value and <4 is not a number",
    )
    add(
        "--merge",
        **each,
        metavar="COLUMN",
        help="merge this column's categories that differ only in upper and lower case",
    )
    add(
        "--predictions",
        **each,
        metavar="COLUMN",
        help="a column with the predictions of an external model; may be repeated",
    )
    add(
        "--probabilities",
        **each,
        metavar="COLUMN",
        help="a column with an external model's probability of one class; repeat for each class",
    )
    add(
        "--probability-classes",
        **each,
        metavar="CLASS",
        help="the class of each --probabilities column, if its name does not say",
    )
    add("--sample-weight", metavar="COLUMN", help="the column with each row's weight")
    add(
        "--separator",
        metavar="CHAR",
        help="the separator of a text file: one character, tab or space (default: detected)",
    )
    add(
        "--header-row",
        type=int,
        metavar="N",
        help="the line with the column names, counted from 1; 0 for none (default: detected)",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or , (default: detected)")
    add("--decimal-in", **each, metavar="COLUMN=MARK", help="the same for one column; may be repeated")
    add("--all-lines", action="store_const", const=True, help="keep lines that look like units, totals or the header")
    add("--skip-lines", action="extend", type=line_numbers, metavar="N,N", help="leave out these lines of the file")
    add("--block-titles", action="store_const", const=True, help="add the titles of a table's blocks as a column")
    add(
        "--sheet",
        metavar="NAME",
        help="the sheet of a workbook (default: the first visible one with two columns or more)",
    )
    add("--encoding", help="the encoding of a text file (default: UTF-8, UTF-16 or Windows-1252, detected)")


def split_options(add: Add) -> None:
    """Add the options for splitting the table."""
    add(
        "--group",
        metavar="COLUMN",
        help="keep the rows of each group, such as a patient, on one side of every split (default: an id that repeats)",
    )
    add("--time", metavar="COLUMN", help="train on earlier rows, and test on later ones")
    add("--split-by", metavar="COLUMN", help="the column that marks the rows to test on")
    add(
        "--unseen",
        action="append",
        default=[],
        metavar="VALUE",
        help="a value of that column that marks a row to test on; may be repeated (default: guessed)",
    )
    add("--test", metavar="FILE", help="test on this file")
    ways = "random: row by row, even if an id repeats; blocks, copies: keep neighbouring or identical rows together"
    add("--split", choices=["random", "blocks", "copies"], help=ways)


def scheduler_option(add: Add) -> None:
    """Add `--scheduler`."""
    add("--scheduler", metavar="URL", help="fit the models on a Dask cluster, such as tcp://10.0.0.5:8786")


def seed_option(add: Add) -> None:
    """Add `--seed`."""
    add("--seed", type=int, metavar="N", help="the random seed; the same seed gives the same result (default: 0)")


def jobs_option(add: Add) -> None:
    """Add `--jobs`."""
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="the number of processes (default: as many as save time, up to one per core)",
    )


def fitting_options(add: Add) -> None:
    """Add the options of a command that fits many models: the seed, the processes and the cluster."""
    seed_option(add)
    jobs_option(add)
    scheduler_option(add)


def referral_options(add: Add) -> None:
    """Add what `score` and `check` share: the new cases, the model and the review policy."""
    add("new", metavar="NEW", help="the new cases, with the table's columns in any order")
    model_option(add)
    settings_options(add, Policy)
    seed_option(add)
    scheduler_option(add)


def dialect_option(add: Add) -> None:
    """Add `--dialect`."""
    add("--dialect", choices=_DIALECTS, default="standard", help="the dialect of SQL; mysql is for MariaDB too")


def json_option(add: Add) -> None:
    """Add `--json`."""
    add("--json", action="store_true", help="print one JSON object")


def line_numbers(text: str) -> list[int]:
    """Parse line numbers that are separated by commas."""
    return [int(number) for number in text.split(",")]
