"""Hyperblocks as the parallel coordinates take them."""

from typing import Any

from ...core.hyperblocks.bands import cut_into_bands
from ...core.hyperblocks.blocks import Block
from ...core.workspace.block_brushes import block_brushes
from ...core.workspace.rules import RuleDesk
from .legends import class_keys

BANDS_DRAWN = 12


def stored_bands(desk: RuleDesk, blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The largest of a job's blocks, for the parallel coordinates."""
    analysis = desk.analysis
    classes = cut_into_bands(analysis.cases, analysis.split.pool, desk.settings.bands).classes or ()
    colours = [colour for colour, _ in class_keys(analysis, classes)]
    return [
        {"colour": colours[classes.index(block["label"])], "brushes": block_brushes(analysis, Block(**block))}
        for block in blocks[:BANDS_DRAWN]
    ]
