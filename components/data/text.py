"""How a table was read, in plain words."""

from ...core.data.kinds import KINDS
from ...core.data.table import Column, Table
from ...core.errors import InputError
from ...core.words import counted, number
from ...core.workspace.analysis import Analysis, Choices

KIND_WORDS: dict[str, str] = dict(zip(KINDS, ("number", "category", "date", "id", "free text"), strict=True))
UNFAIR_SPLIT = (
    "This analysis keeps the split that its subsets or rules were made on. That split puts too many high values of the "
    "target in the pool, which can distort the scores."
)
_OPTION_WORDS = {"header_row": "header on line", "decimal": "decimal mark"}


def data_answer(analysis: Analysis) -> str:
    read = analysis.table
    try:
        _ = analysis.split
    except InputError as error:
        return str(error)
    if read.task == "classification":
        goal = f"one of {len(read.y.cat.categories):,} classes"
    else:
        goal = f"a number from {number(read.y.min())} to {number(read.y.max())}"
    sizes = f"{counted(len(read.frame), 'case')} and {counted(len(read.features), 'feature')}"
    return f"{analysis.name} has {sizes} to predict {read.target}, {goal}."


def split_words(analysis: Analysis) -> str | None:
    try:
        split = analysis.split
    except InputError:
        return None
    return (
        f"The cases are split at random: models learn from a pool of {len(split.pool):,}, a stop set of "
        f"{len(split.stop):,} scores them along the way, and {len(split.held_out):,} are held out for a final check."
    )


def column_use(table: Table, column: Column) -> str:
    return "target" if column.name == table.target else "feature" if column.feature else "not used"


def reading_words(choices: Choices) -> str:
    """The options that were given for the file; nothing if all were detected."""
    given = {name: value for name, value in choices.file.items() if name != "name"}
    return ", ".join(f"{_OPTION_WORDS.get(name, name)} {value!r}" for name, value in given.items())
