"""The verbs with which reviewers ask for a change, and the action that each stands for."""

from kb.text.tokens import vocabulary

# `add` stands for every way of wanting something, and `remove` for not wanting it.
_ACTIONS = {
    "add": "add use make have include provide prefer write introduce pass mark declare define call switch change "
    "convert turn replace stick create follow keep do return insert append",
    "remove": "remove drop delete avoid omit kill ditch strip eliminate rid",
    "move": "move put go place send submit split separate extract factor break pull",
    "explain": "explain document mention describe clarify note say state",
    "update": "update fix adjust correct reword rephrase improve amend",
    "squash": "squash fold",
    "clear": "clear wipe cleanse zeroize",
    "initialize": "initialize initialise",
    "check": "check verify validate",
    "sort": "sort alphabetize",
    "test": "test cover",
    **{verb: verb for verb in ("rebase", "wrap", "indent", "quote", "capitalize")},
}
_PARTICIPLES = {
    "make": "made", "write": "written", "keep": "kept", "do": "done", "send": "sent", "break": "broken", "put": "put",
    "split": "split", "clarify": "clarified", "verify": "verified",
}  # fmt: skip
_DOUBLED = vocabulary("drop omit strip put submit split wrap")


def _stem(verb: str) -> str:
    return verb + verb[-1] if verb in _DOUBLED else verb.removesuffix("e")


ACTION = {verb: action for action, verbs in _ACTIONS.items() for verb in verbs.split()}
# The plain verb, by its other forms.
OF_GERUND = {_stem(verb) + "ing": verb for verb in ACTION}
OF_PARTICIPLE = {_PARTICIPLES.get(verb, _stem(verb) + "ed"): verb for verb in ACTION}
