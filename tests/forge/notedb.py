"""The `gerrit` corpus, which is flattened from Gerrit's NoteDb, in the shapes that its REST API gives."""

import hashlib
import json
import re
from datetime import UTC, datetime

_VOTE = re.compile(r"^(?:Copied-)?Label: -?([\w-]+)(?:=([+-]?\d+))?(?:[^<\n]*<(\d+)@)?", re.MULTILINE)


def changes(path, *, with_unresolved=True):
    """Each change of one file, whose name is taken as the project's."""
    with path.open(encoding="utf-8") as file:
        return [_change(json.loads(line), path.stem, with_unresolved) for line in file]


def _change(given, project, with_unresolved):
    change = {"_number": given["change"], "project": project, "status": "NEW", "messages": [], "revisions": {}}
    votes = {}
    for index, update in enumerate(given["updates"]):
        _, *paragraphs, last = update["message"].rstrip("\n").split("\n\n")
        footers = {name: value.strip() for name, _, value in (line.partition(":") for line in last.split("\n"))}
        author, date = _account(update["author"]), _time(update["date"])
        patch_set = int(footers["Patch-set"].split()[0])
        change |= {"updated": date} if index else {"updated": date, "created": date, "owner": author}
        change |= _fields(footers)
        for label, value, voter in _VOTE.findall(last):
            votes[patch_set, label, int(voter) if voter else author["_account_id"]] = int(value or 0)
        if "Commit" in footers:
            change["revisions"][footers["Commit"]] = {"_number": patch_set, "created": date}
            change["current_revision"] = footers["Commit"]
        if footers.get("Status") == "merged":
            change |= {"submitted": date, "submitter": author}
        if paragraphs:
            message = {
                "id": hashlib.sha1(f"{given['change']} {index}".encode()).hexdigest(),
                "author": author,
                "real_author": _account(footers.get("Real-user", update["author"])),
                "date": date,
                "message": "\n\n".join(paragraphs),
                "tag": footers.get("Tag"),
                "_revision_number": patch_set,
            }
            change["messages"].append(_given(message))
    change["revisions"][change["current_revision"]]["commit"] = {"message": given["commit_message"]}
    change["labels"] = {}
    for (patch_set, label, voter), value in votes.items():
        if patch_set == change["revisions"][change["current_revision"]]["_number"]:
            change["labels"].setdefault(label, {"all": []})["all"].append({"_account_id": voter, "value": value})
    change["comments"] = {}
    for each in sorted(given["comments"], key=lambda each: _time(each["writtenOn"])):
        change["comments"].setdefault(each["key"]["filename"], []).append(_comment(each, with_unresolved))
    return _given(change)


def _fields(footers):
    readers = {
        "Change-id": ("change_id", str),
        "Subject": ("subject", str),
        "Branch": ("branch", lambda value: value.removeprefix("refs/heads/")),
        "Status": ("status", str.upper),
        "Topic": ("topic", lambda value: value or None),
        "Hashtags": ("hashtags", lambda value: value.split(",")),
        "Work-in-progress": ("work_in_progress", lambda value: value == "true" or None),
        "Revert-of": ("revert_of", int),
        "Cherry-pick-of": ("cherry_pick_of_change", lambda value: int(value.split(",")[0]) if value else None),
    }
    return {name: read(footers[footer]) for footer, (name, read) in readers.items() if footer in footers}


def _comment(given, with_unresolved):
    return _given({
        "id": given["key"]["uuid"],
        "patch_set": given["key"]["patchSetId"],
        "commit_id": given["revId"],
        "side": "PARENT" if given["side"] <= 0 else None,
        "line": given["lineNbr"] or None,
        "in_reply_to": given.get("parentUuid"),
        "message": given["message"],
        "updated": _time(given["writtenOn"]),
        "author": {"_account_id": given["author"]["id"]},
        "tag": given.get("tag"),
        "unresolved": given["unresolved"] if with_unresolved else None,
    })  # fmt: skip


def _account(identity):
    found = re.search(r"<(\d+)@", identity)
    return found and {"_account_id": int(found[1])}


def _time(value):
    is_iso = value[0].isdigit()
    moment = datetime.fromisoformat(value) if is_iso else datetime.strptime(f"{value} Z", "%b %d, %Y %I:%M:%S %p %z")
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}.000000000"


def _given(entity):
    return {name: value for name, value in entity.items() if value is not None}
