"""The questions, as the pages, the report and the tour put them."""

QUESTIONS = {
    "model": "How good is the model, for whom, and what does it use?",
    "case": "Why this prediction, and can I rely on it?",
    "reliability": "Where is the data thin or mixed, and what goes to manual review?",
    "noise": "How much noise can the model take?",
    "subsets": "Which cases does the model need?",
    "rules": "Which plain rules separate the classes?",
}
