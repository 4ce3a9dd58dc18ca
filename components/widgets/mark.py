"""The mark beside a page's question: which rows its numbers are about, and whether there is reason to doubt them."""

from contextlib import suppress

from dash import dcc

from ...core.errors import InputError
from ...core.words import capital, counted
from ...core.workspace.features.shared.doubts import Doubts
from .cards import Drawn, View, draws
from .split_words import tested_on


@draws("doubt-mark")
def show(view: View) -> Drawn:
    home, marks = f"/?analysis={view.analysis.id}", []
    with suppress(InputError):  # the page itself says why nothing can be learned
        doubts = Doubts(view.workspace, view.analysis)
        words = capital(f"tested on {tested_on(view.analysis)}")
        marks.append(dcc.Link(words, href=home, className="flag", title=f"{words}. Change that on the Data page."))
        if doubts.fit is not None and doubts.fit.active:
            view.follows(doubts.fit)
        if standing := doubts.standing:
            looks = "flag serious" if standing[0].is_serious else "flag minor"
            titles = "\n".join(doubt.title for doubt in standing)
            marks.append(
                dcc.Link(f"{counted(len(standing), 'reason')} to doubt", href=home, className=looks, title=titles)
            )
    return {"doubt-mark": marks}
