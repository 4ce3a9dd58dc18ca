"""The page's tabs. One that is not on show works nothing out."""

TAB = "ru-tab.value"
