"""How a table was read, in plain words."""

from ...core.data.table import Column, Table


def column_use(table: Table, column: Column) -> str:
    return "target" if column.name == table.target else "feature" if column.feature else "not used"


SKEWED = (
    "This analysis keeps the split that its subsets or rules were made on. That split puts too many high values of the "
    "target in the pool, which can distort the scores."
)
