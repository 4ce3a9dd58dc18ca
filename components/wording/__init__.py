"""Each method's question and answer in plain words. The pages, the report and the commands say the same thing."""

QUESTIONS = {
    "reliability": "Can I trust this one prediction?",
    "noise": "How much noise can the model take?",
    "subsets": "Which cases does the model really need?",
    "rules": "Which plain rules separate the classes?",
}
