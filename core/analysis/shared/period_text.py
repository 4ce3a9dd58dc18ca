"""Sentences and a table on a model over time."""

from ...evaluation.gaps import largest_real
from ...evaluation.periods import MISSING, OverTime, Period, Shift
from ...evaluation.subgroups import FEWEST_CASES
from ...risk.drift import FEWEST
from ...risk.stability import NEGLIGIBLE
from ...tables.display import Display
from ...words import counted, number, percent
from .measure_words import MEASURE_TITLES, TOO_FEW, TOO_SMALL, Cell, cell_text, gap_values, level_parts, measure_parts
from .score_words import error_metric

MOVED = "shifted"
DRIFT_TITLES = (MEASURE_TITLES["selection_rate"], "Out of distribution", "PSI", "Moved most")
"""The table's columns that are about the rows and their predictions, and not about errors."""


def _periods(found: OverTime, count: int) -> str:
    return counted(count, found.unit, "batches" if found.unit == "batch" else None)


def _dated(found: OverTime) -> list[Period]:
    return [period for period in found.periods if period.period != MISSING]


def over_time_answer(found: OverTime, display: Display) -> str:
    """Say whether the performance changes between the periods, what has shifted, and which error to expect."""
    sentences = [_performance(found), _shifts(found, display), _expectation(found)]
    return " ".join(filter(None, sentences)) or f"Each {found.unit} has too few cases to be judged."


def _performance(found: OverTime) -> str:
    if not found.gaps:
        return ""
    periods = _periods(found, sum(not period.too_small for period in _dated(found)))
    gap = largest_real(found.gaps)
    if gap is None:
        return f"Performance differs between the {periods} by no more than chance explains."
    measure, high, low = gap_values(gap, {one.period: one for one in found.periods}, is_number=found.is_number)
    return f"Performance changes over the {periods}, most in {measure}{high} in {gap.higher}, and {low} in {gap.lower}."


def _shifts(found: OverTime, display: Display) -> str:
    measured = [(one.prediction_shift, one.period) for one in _dated(found) if one.prediction_shift]
    if not measured:
        return ""
    moved = [(shift, period) for shift, period in measured if shift.moved]
    answer = f"In no {found.unit} have the predictions clearly shifted from those for the {found.reference}."
    if moved:
        shift, period = max(moved, key=lambda one: one[0].psi)
        answer = (
            f"The predictions have shifted from those for the {found.reference} in {len(moved)} of "
            f"{_periods(found, len(measured))}, most in {period} (PSI {shift.psi:.2f})."
        )
    columns = [(one.column_shift, one.period) for one in _dated(found) if one.column_shift]
    if not columns:
        return answer
    shift, period = max(columns, key=lambda one: one[0].psi)
    column = display.column(str(shift.column))
    return f"{answer} The column that moved most is {column} (PSI {shift.psi:.2f} in {period})."


def _expectation(found: OverTime) -> str:
    waiting = [one for one in _dated(found) if not one.labelled and one.cases >= FEWEST_CASES]
    errors = [one.expected_error for one in waiting if one.expected_error is not None]
    if not errors:
        return ""
    span = " to ".join(dict.fromkeys(_rough(error, is_number=found.is_number) for error in (min(errors), max(errors))))
    measure = "a mean absolute error" if found.is_number else "an error rate"
    return f"For the {_periods(found, len(errors))} without targets, {measure} of {span} is expected, as an estimate."


def _rough(value: float | None, *, is_number: bool = False) -> str:
    """An error in its units, or a share in whole percent unless it would then read as none or all."""
    if value is None:
        return "–"
    if is_number:
        return number(float(f"{value:.3g}"))
    return f"{value:.0%}" if 0.01 <= value <= 0.99 else percent(value)


def _psi_cell(shift: Shift | None) -> Cell:
    if shift is None:
        return TOO_FEW, ""
    return f"{shift.psi:.2f}", MOVED if shift.moved else f"chance: {shift.chance:.2f}"


def period_columns(found: OverTime, display: Display) -> dict[str, list[Cell]]:
    """The table's columns after the periods' names and sizes, by title. One that no period has is left out."""
    is_number = found.is_number
    periods = found.periods
    error = error_metric(is_number)
    columns: dict[str, list[Cell]] = {}
    if any(one.labelled for one in periods):
        for name in found.measures:
            if name != error:
                cells = [level_parts(name, one, is_number=is_number) if one.labelled else ("–", "") for one in periods]
                columns[MEASURE_TITLES[name]] = cells
        columns["Mean absolute error" if is_number else "Error rate"] = [
            (TOO_FEW, "") if one.labelled and one.too_small else measure_parts(error, one.error, is_number=is_number)
            for one in periods
        ]
    if any(one.expected_error is not None for one in periods):
        estimates = [_rough(one.expected_error, is_number=is_number) for one in periods]
        columns["Expected error (estimate)"] = [(estimate, "") for estimate in estimates]
    if any(one.selection_rate.value is not None for one in periods):
        rates = [measure_parts("selection_rate", one.selection_rate, is_number=False) for one in periods]
        columns[MEASURE_TITLES["selection_rate"]] = rates
    if any(one.outside is not None for one in periods):
        columns["Out of distribution"] = [(_rough(one.outside), "") for one in periods]
    columns["PSI"] = [_psi_cell(one.prediction_shift) for one in periods]
    moved = [one.column_shift for one in periods]
    if any(moved):
        cells = [(display.column(str(one.column)), f"PSI {one.psi:.2f}") if one else ("–", "") for one in moved]
        columns["Moved most"] = cells
    for place, period in enumerate(periods):
        if period.cases < FEWEST_CASES:
            for position, (title, cells) in enumerate(columns.items()):
                other = TOO_FEW if title == "PSI" else ""
                cells[place] = (other if position else TOO_SMALL, "")
    return columns


def period_rows(found: OverTime, display: Display) -> list[list[str]]:
    """The table as plain text, with its header."""
    columns = period_columns(found, display)
    rows = [
        [period.period, f"{period.size:,}", *map(cell_text, cells)]
        for period, *cells in zip(found.periods, *columns.values(), strict=True)
    ]
    return [[display.column(found.column), "Rows", *columns], *rows]


def over_time_method(found: OverTime) -> str:
    """Say what the PSI is taken against, when it counts as a shift, and what the expected error assumes."""
    sentences = [f"The PSI compares a {found.unit}'s predictions with those for the {found.reference}."]
    if found.reference != "training rows":
        sentences.append("The model's predictions for its own training rows are no fair reference.")
    sentences.append(
        f"Few cases give a large PSI by chance, so it needs {FEWEST} cases, and counts as a shift only above what "
        f"chance can reach and {NEGLIGIBLE} above what it usually gives. Columns are compared with the training rows."
    )
    if any(period.expected_error is not None for period in found.periods):
        sentences.append(
            "The expected error is an estimate from the chance of error. It is for the rows that are like the training "
            "data, and assumes that the target still depends on the features as it did."
        )
    return " ".join(sentences)
