"""What a clinical reporting guideline and a bank's model validation ask of a report, in brief."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """Something that a reviewer looks for."""

    asked: str
    places: tuple[str, ...]
    """The parts of a report that answer it, as keys of `PLACES`. A report cites those that it has."""
    left: str = ""
    """What only the authors can say."""


PLACES = {
    "intended_use": "intended use",
    "population": "population",
    "outcome": "outcome",
    "owner": "owner",
    "signatures": "signatures",
    "doubts": "warnings",
    "flow": "flow of rows",
    "characteristics": "characteristics",
    "labels": "the review of the labels",
    "scores": "scores",
    "figure-roc": "ROC curve",
    "figure-calibration": "calibration plot",
    "figure-distribution": "predictions by outcome",
    "figure-residuals": "residuals",
    "threshold": "the model's decisions",
    "figure-decision": "decision curve",
    "levels": "subgroups",
    "segments": "weak segments",
    "figure-periods": "over time",
    "comparison": "other models",
    "figure-contributions": "contributions",
    "figure-dependence": "partial dependence",
    "reliability": "manual review",
    "scope": "scope of use",
    "new-data": "new cases",
    "noise": "noise",
    "figure-sufficient": "the sufficient size",
    "rules": "plain rules",
    "origin": "model and commands",
}
"""The name of each part. A part of a section is found by its id, which is `report-` and its key here."""

INTRODUCTION = (
    "These tables summarise what TRIPOD+AI, the guideline for reporting clinical prediction models, asks for, and what "
    "a bank's model validation usually expects. They are an aid to writing, and no claim of compliance: check the "
    "guideline itself, and your regulator's rules."
)
TIME_TO_EVENT = (
    "Time-to-event outcomes are not handled. Every row's outcome is taken as final, so if follow-up differs between "
    "subjects or ends early (censoring), these scores can be biased, and a survival analysis is needed."
)

CLINICAL = (
    Topic(
        "The purpose, and who will use the model",
        ("intended_use",),
        "A title and an abstract; earlier models; known inequalities in health",
    ),
    Topic(
        "The source of the data, and the participants",
        ("population",),
        "The setting, dates, eligibility and treatments; exclusions before this table was made",
    ),
    Topic("The outcome", ("outcome", "labels"), "Who assessed it, and whether they knew the predictors"),
    Topic(
        "The predictors, and their preparation",
        ("characteristics", "doubts"),
        "How they were chosen and measured, and that each is known when a prediction is made",
    ),
    Topic("Missing values", ("flow", "characteristics"), "Why they are missing, and how your own model treats them"),
    Topic("The sample size", ("flow", "figure-sufficient"), "How it was decided in advance"),
    Topic(
        "Who was included, and how training and test rows differ",
        ("flow", "characteristics"),
        "Differences in setting or definitions; a test at another site",
    ),
    Topic(
        "How the model was built and validated",
        ("flow", "origin"),
        "Why this kind of model; any tuning, rebalancing of classes or recalibration",
    ),
    Topic(
        "Performance, with its uncertainty",
        ("scores", "figure-roc", "figure-calibration", "figure-distribution", "figure-residuals", "comparison"),
    ),
    Topic(
        "The model's output, and its clinical usefulness",
        ("threshold", "figure-decision"),
        "What follows from a prediction, and the harms that justify any threshold",
    ),
    Topic(
        "Fairness, and differences between groups or sites",
        ("levels", "segments"),
        "Which groups matter, and what is done about a gap",
    ),
    Topic(
        "Use in practice, and limitations",
        ("reliability", "scope", "noise", "doubts"),
        "The interpretation; the skills that a user needs; what to do when an input is unavailable",
    ),
    Topic(
        "Enough detail to repeat the work",
        ("origin",),
        "Access to the data, the code and the fitted model; the protocol and its registration",
    ),
    Topic(
        "Ethics and interests", (), "Approval and consent; funding; conflicts of interest; how patients were involved"
    ),
)

BANKING = (
    Topic("Purpose, ownership and approval", ("intended_use", "owner", "signatures"), "The validator's independence"),
    Topic("The quality of the data", ("doubts", "flow", "characteristics"), "Its lineage; rejected applicants"),
    Topic(
        "A sound design",
        ("figure-contributions", "figure-dependence", "rules"),
        "The assumptions, and whether each effect makes sense",
    ),
    Topic(
        "Outcomes against predictions, and a benchmark",
        ("scores", "figure-calibration", "figure-residuals", "comparison"),
        "The limits for acceptance",
    ),
    Topic(
        "Stability, and sensitivity to the inputs",
        ("figure-periods", "new-data", "noise"),
        "Stress scenarios; any test on later data that is not cited here",
    ),
    Topic("Fair treatment", ("levels", "segments"), "The legal assessment"),
    Topic(
        "Limits of use, and monitoring",
        ("reliability", "scope", "origin"),
        "A test of the deployed model; overrides; when to validate again",
    ),
)
