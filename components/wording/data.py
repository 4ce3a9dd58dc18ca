"""How a table was read, in plain words."""

from ...core.data.table import Column, Table


def column_use(table: Table, column: Column) -> str:
    return "target" if column.name == table.target else "feature" if column.feature else "not used"
