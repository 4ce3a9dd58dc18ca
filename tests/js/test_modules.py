import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda path: path.name)
def test_browser_module(find_program, path):
    run = subprocess.run([find_program("Node.js", "node"), "--test", path], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
