"""The pages, by their path."""

from .case import page as case
from .data import page as data
from .explore import page as explore
from .features import tab as features
from .labels import tab as labels
from .model import page as model
from .noise import page as noise
from .reliability import page as reliability
from .report import page as report
from .rules import page as rules
from .subsets import page as subsets

_ANSWERING = {
    "/model": model.page(features.TAB),
    "/reliability": reliability.PAGE,
    "/noise": noise.PAGE,
    "/subsets": subsets.PAGE,
    "/rules": rules.PAGE,
}
PAGES = {
    "/": data.page(_ANSWERING, labels.TAB),
    "/explore": explore.PAGE,
    "/model": _ANSWERING["/model"],
    "/case": case.PAGE,
    **_ANSWERING,
    "/report": report.PAGE,
}
