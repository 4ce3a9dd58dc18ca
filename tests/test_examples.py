import doctest
import re
from pathlib import Path

import pytest

from surelens.core.hyperblocks import classifier
from surelens.core.reliability import scorer


@pytest.mark.parametrize("module", [classifier, scorer])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert (result.failed, result.attempted > 0) == (0, True)


def test_the_python_example_in_the_reference(tmp_path, monkeypatch, capsys):
    root = Path(__file__).parents[1]
    (tmp_path / "sample_data").symlink_to(root / "sample_data")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (root / "docs" / "reference.md").read_text(), re.DOTALL)[1], {})
    assert "→ setosa: 50 cases" in capsys.readouterr().out
