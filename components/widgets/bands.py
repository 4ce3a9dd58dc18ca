"""Hyperblocks as the parallel coordinates take them."""

from typing import Any

from ...core.hyperblocks.blocks import Block
from ...core.hyperblocks.ruleset import cut_into_bands
from ...core.workspace.block_brushes import block_brushes
from ...core.workspace.rules import RuleDesk
from ..palette import band_colours, class_colour

BANDS_DRAWN = 12


def stored_bands(desk: RuleDesk, blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The largest of a job's blocks, for the parallel coordinates."""
    analysis = desk.analysis
    classes = cut_into_bands(analysis.cases, analysis.split.pool, desk.settings.bands).classes or ()
    regression = analysis.cases.classes is None
    colours = band_colours(len(classes)) if regression else list(map(class_colour, range(len(classes))))
    return [
        {"colour": colours[classes.index(block["label"])], "brushes": block_brushes(analysis, Block(**block))}
        for block in blocks[:BANDS_DRAWN]
    ]
