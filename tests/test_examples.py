import doctest

import pytest

from surelens.core.hyperblocks import classifier
from surelens.core.reliability import scorer


@pytest.mark.parametrize("module", [classifier, scorer])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert (result.failed, result.attempted > 0) == (0, True)
