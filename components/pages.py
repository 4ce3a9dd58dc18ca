"""The pages, by their path."""

from .data import page as data
from .explore import page as explore
from .model import page as model
from .noise import page as noise
from .reliability import page as reliability
from .report import page as report
from .rules import page as rules
from .subsets import page as subsets

PAGES = {
    "/": data.PAGE,
    "/explore": explore.PAGE,
    "/model": model.PAGE,
    "/reliability": reliability.PAGE,
    "/noise": noise.PAGE,
    "/subsets": subsets.PAGE,
    "/rules": rules.PAGE,
    "/report": report.PAGE,
}
