"""The questions, as the pages, the report and the tour put them."""

QUESTIONS = {
    "model": "How good is the model, and where does it fail?",
    "reliability": "Can I trust this one prediction?",
    "noise": "How much noise can the model take?",
    "subsets": "Which cases does the model really need?",
    "rules": "Which plain rules separate the classes?",
}
