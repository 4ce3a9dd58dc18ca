"""The page's tabs."""

import json

TAB = "subset-tab.value"
TO_THE_WORKBENCH = json.dumps([TAB, "hand"])
"""The `data_set` of a button on another tab that makes a move."""
