"""The page's tabs. One that is not on show works nothing out."""

TAB = "rules-tab.value"
