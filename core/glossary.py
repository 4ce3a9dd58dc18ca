"""The terms that Surelens uses, each explained once. The tooltips, the report and the manual all come from here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """One entry of the glossary."""

    name: str
    meaning: str
    also: tuple[str, ...] = ()
    """Other spellings under which it appears in a sentence. A plural in "s" needs none."""
    in_code: str = ""
    """Its name in Python, in the options or in the JSON, if that is another."""


TERMS = {
    "Rows and splits": (
        Term("training set", "The rows that a model learns from.", in_code="split.pool"),
        Term(
            "validation set",
            "Rows that the model does not learn from, but that guide a choice, such as a threshold or a subset.",
            in_code="split.stop",
        ),
        Term(
            "test set",
            "Rows that had no part in training or in any choice, so that their score is a fair one.",
            ("test rows",),
            "split.held_out",
        ),
        Term(
            "cross-validation",
            "The rows are cut into five folds, and each fold is predicted by a model that learned from the other four.",
            ("cross-validated",),
        ),
        Term("IQR", "The interquartile range: the range that holds the middle half of a column's values."),
        Term(
            "standardised difference",
            "The second set's mean or share minus the first's, in standard deviations. Under 0.1 either way is usually "
            "taken as negligible.",
        ),
        Term("leakage", "Information about the target that a model has here, but would not have for a new case."),
        Term("as fitted", "Your own model answers as you trained it, and learns nothing here.", in_code="as_fitted"),
        Term("refitted", "A copy of your model with the same settings is trained on this table's rows."),
        Term("warning", "A finding about the table or the model that could change a conclusion.", in_code="doubts"),
    ),
    "Scores": (
        Term(
            "baseline",
            "What a model scores that always predicts the commonest class, or the mean. For F1 it is the score of "
            "guessing at random, since a class that is never predicted has an F1 of 0.",
        ),
        Term(
            "95% CI",
            "The 95% confidence interval: the range in which the true value probably lies, given so many rows.",
            in_code="low, high",
        ),
        Term("accuracy", "The share of cases whose class is predicted correctly."),
        Term("balanced accuracy", "The accuracy if every class were equally common."),
        Term("positive class", "The class that is to be detected, such as a disease or a default.", in_code="positive"),
        Term("sensitivity", "The share of the positive cases that are predicted positive.", ("recall",), "recall"),
        Term("specificity", "The share of the negative cases that are predicted negative."),
        Term(
            "precision",
            "The share of the cases predicted to be of a class that really are. It is also called the positive "
            "predictive value.",
            ("PPV",),
        ),
        Term(
            "NPV",
            "The negative predictive value: the share of the cases predicted negative that really are.",
            in_code="npv",
        ),
        Term("F1", "The harmonic mean of sensitivity and precision. It is high only if both are."),
        Term(
            "AUC",
            "The area under the ROC curve: the chance that a positive case gets a higher score than a negative one. "
            "A coin toss has 0.5, and a perfect model 1.",
            in_code="roc_auc",
        ),
        Term("ROC curve", "The sensitivity against the share of false alarms among the negatives, at every threshold."),
        Term("average precision", "The precision, averaged over all levels of sensitivity."),
        Term(
            "mean absolute error",
            "How far a prediction is from the true value on average, in the target's units.",
            ("MAE",),
        ),
        Term(
            "RMSE",
            "The root mean squared error, in the target's units. Large errors count for more than in the mean absolute "
            "error.",
            in_code="root_mean_squared_error",
        ),
        Term("R²", "The share of the target's variance that the model explains. The baseline has 0.", in_code="r2"),
        Term(
            "calibration",
            "How well probabilities match what happens. Of the cases that get 20%, one in five should be positive.",
            ("calibrated",),
        ),
        Term(
            "calibration slope",
            "How the outcome follows the prediction. The ideal is 1. Below it the predictions are too extreme, and "
            "above it too cautious.",
            in_code="calibration_slope",
        ),
        Term(
            "calibration intercept",
            "How far the predictions are off on the whole, in log odds or in the target's units. The ideal is 0. Above "
            "it they are too low, and below it too high.",
            in_code="calibration_intercept",
        ),
        Term(
            "Brier score", "The mean squared error of the probabilities. A perfect model has 0.", in_code="brier_score"
        ),
        Term(
            "log loss",
            "The mean of minus the logarithm of the true class's probability. It punishes confident errors most.",
            in_code="log_loss",
        ),
        Term(
            "net benefit",
            "The detected positives less the false alarms, each of which counts as the odds of the threshold: a "
            "quarter at a threshold of 0.2.",
            in_code="net_benefit",
        ),
        Term(
            "decision curve",
            "The net benefit of a model at every threshold, beside that of acting on all cases or none.",
        ),
        Term("threshold", "The probability from which on a case is predicted positive.", in_code="cutoff"),
        Term("cost ratio", "How many false alarms are as bad as one missed positive case.", in_code="miss_cost"),
        Term("subgroup", "The cases that share a category or a range of one column.", in_code="levels"),
        Term(
            "observed − predicted",
            "The observed rate minus the mean probability, or the mean target minus the mean prediction. Above 0, the "
            "model predicts too little.",
            ("observed minus predicted",),
            "mean_residual",
        ),
        Term(
            "PSI",
            "The population stability index: how far a distribution has moved from its reference. Below 0.1 is "
            "usually called stable, and above 0.25 a large shift.",
            in_code="psi",
        ),
        Term("weak segment", "A group of cases, found by a search, on which the model clearly errs more often."),
        Term("feature importance", "How much the score falls when one feature is spoiled."),
        Term(
            "contribution",
            "How far one column's value moves a prediction from the mean prediction (its Shapley value).",
            in_code="contributions",
        ),
        Term(
            "partial dependence",
            "The model's mean prediction when one feature is set to the same value in every case.",
            in_code="dependence",
        ),
    ),
    "Single predictions": (
        Term(
            "chance of error",
            "The estimated probability that one prediction is wrong. It is not the probability of the outcome.",
            in_code="risk",
        ),
        Term("expected error", "How far one predicted number is likely to be from the true value.", in_code="risk"),
        Term("manual review", "A person decides the case, and not the model alone.", in_code="refer"),
        Term("review budget", "The share of the cases that people have time to review.", in_code="refer"),
        Term(
            "error guarantee",
            "A limit on the error among the cases that are not reviewed. It holds with 95% confidence for cases like "
            "the table's.",
            in_code="max_error",
        ),
        Term(
            "scope of use",
            "A few readable blocks of cases in which the model may decide alone, with an error guarantee on all of "
            "them together.",
            in_code="scope",
        ),
        Term(
            "out of distribution",
            "The case is unlike the training data, so neither its prediction nor its chance of error can be trusted.",
            ("unlike the training data",),
            "outside",
        ),
        Term(
            "refit",
            "A copy of the model that is trained on a random resample of the training rows, to see how much a "
            "prediction depends on which rows happened to be collected.",
        ),
        Term("drift", "A difference between new data and the data that the model learned from."),
        Term(
            "RU",
            "Representation and uncertainty: whether the training data has cases like this one, and whether those "
            "agree with each other.",
        ),
        Term(
            "weakRU",
            "From 0 to 1: the chance that similar training cases are few, or disagree, or both.",
            in_code="weak_ru",
        ),
        Term(
            "strongRU",
            "From 0 to 1: the chance that similar training cases are both few and in disagreement.",
            in_code="strong_ru",
        ),
        Term(
            "conformal prediction",
            "A set of classes, or an interval, that holds the true value in a stated share of the cases.",
        ),
    ),
    "Noise": (
        Term(
            "DDR",
            "The deterministic–non-deterministic ratio: the share of a feature's variance that is signal, and not "
            "noise. At 1 the data is as measured, and at 0 it is pure noise.",
        ),
        Term("variance", "How much a column's values differ between rows: the square of their standard deviation."),
        Term("measurement error", "How far a recorded value typically is from the true one, in the column's units."),
    ),
    "Subsets and rules": (
        Term("sufficient size", "How many randomly drawn cases a model needs to reach the goal on average."),
        Term(
            "Model Sureness",
            "The share of the training set that is still unused when a growing subset first meets the goal. It is not "
            "an accuracy.",
            in_code="sureness",
        ),
        Term(
            "worst-case accuracy",
            "The accuracy on the validation rows that lie where the classes overlap, which are the hardest to tell "
            "apart. It is an estimate for such cases, and no guarantee.",
        ),
        Term("learning curve", "The model's score against the number of cases that it learns from."),
        Term(
            "KNN-Shapley",
            "How much a training row helps or harms the predictions of its nearest neighbours' vote. It is a proxy "
            "for other models.",
            in_code="row_values",
        ),
        Term(
            "boundary case",
            "A case of a hyperblock's class that lies nearest to one of its bounds.",
        ),
        Term(
            "hyperblock",
            "A rule with a range on each of some features, which is a box around cases of one class.",
            in_code="blocks",
        ),
        Term(
            "purity",
            "The share of all the training cases that match a rule which have its class. Where rules overlap, the "
            "purest decides.",
            ("purest",),
        ),
        Term("fidelity", "The share of cases on which the rules give the model's own prediction."),
        Term(
            "parallel coordinates",
            "A chart with a vertical axis for each feature, in which each case is a line across the axes.",
        ),
        Term(
            "paired coordinates",
            "A row of scatter plots, one for each pair of features, in which a line joins each case's dots.",
            ("shifted paired coordinates",),
        ),
    ),
}

_BY_SPELLING = {
    spelling.lower(): term for terms in TERMS.values() for term in terms for spelling in (term.name, *term.also)
}
_LONGEST_FIRST = "|".join(map(re.escape, sorted(_BY_SPELLING, key=len, reverse=True)))
# The user's own words stand in quotes, and are skipped.
_IN_A_SENTENCE = re.compile(rf"“[^”]*”|(?<![\w-])({_LONGEST_FIRST})s?(?![\w-])", re.IGNORECASE)


def term_named(words: str) -> Term | None:
    """The term that is spelled so, if there is one."""
    return _BY_SPELLING.get(words.lower())


def terms_in(text: str) -> Iterator[tuple[Term, int, int]]:
    """Each term in a text, with the start and the end of its first mention."""
    mentioned = set()
    for match in _IN_A_SENTENCE.finditer(text):
        term = term_named(match[1] or "")
        if term is not None and term not in mentioned:
            mentioned.add(term)
            yield term, match.start(), match.end()


def glossary_page() -> str:
    """The text of docs/glossary.md."""
    lines = ["# Glossary", "", "In the app, a term with a dotted underline shows its meaning when you point at it."]
    for topic, terms in TERMS.items():
        lines += ["", f"## {topic}", "", "| Term | Meaning | In Python and the JSON |", "|---|---|---|"]
        for term in terms:
            in_code = ", ".join(f"`{name}`" for name in term.in_code.split(", ") if name)
            lines.append(f"| {term.name} | {term.meaning} | {in_code} |")
    return "\n".join([*lines, ""])
