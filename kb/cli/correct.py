"""`correct`."""

from dataclasses import asdict
from pathlib import Path

import click

from kb.cli.common import db_option, json_option, opened, print_json
from kb.model import CORRECTION_KINDS, Correction
from kb.render.text import safe

_KIND = click.Choice([kind.replace("_", "-") for kind in CORRECTION_KINDS])


@click.command()
@click.argument("kind", type=_KIND, required=False, metavar="[KIND]")
@click.argument("subject", required=False)
@click.argument("value", required=False)
@click.option("--reason", metavar="TEXT", help="Why. It is shown as the evidence of a decision or outcome.")
@click.option("--undo", is_flag=True, help="Remove the correction of SUBJECT, so that the rules decide again.")
@db_option
@json_option
def correct(
    kind: str | None,
    subject: str | None,
    value: str | None,
    reason: str | None,
    undo: bool,
    db: Path,
    as_json: bool,
) -> None:
    """Overrule a derived value. Corrections survive `sync` and `rebuild`.

    \b
    reviewkb correct decision KEY rejected --reason "Agreed at the meeting"
    reviewkb correct outcome THREAD deferred
    reviewkb correct topic KEY "AMDGPU, Scheduler"   all its topics, the main one first
    reviewkb correct same-topic qt GUI               the second name stays
    reviewkb correct same-person "A. Moss" amoss
    reviewkb correct --undo decision KEY
    reviewkb correct                                 list them
    """
    with opened(db) as base:
        if subject is None and not undo and reason is None:
            made = [each for each in base.corrections() if kind in (None, each.kind.replace("_", "-"))]
            if as_json:
                print_json([asdict(each) for each in made])
            else:
                click.echo("\n".join(map(_line, made)) or "No corrections")
            return
        if kind and subject and undo and value is None:
            verb, done = "Undid", base.undo_correction(kind, subject)
        elif kind and subject and not undo and value is not None:
            verb, done = "Corrected", base.correct(kind, subject, value, reason=reason)
        else:
            raise click.UsageError("give KIND SUBJECT VALUE, or --undo KIND SUBJECT")
    if as_json:
        print_json(asdict(done))
    else:
        click.echo(f"{verb} {_line(done)}")


def _line(correction: Correction) -> str:
    reason = f" ({correction.reason})" if correction.reason else ""
    return safe(f"{correction.kind.replace('_', '-')} {correction.subject}: {correction.value}{reason}")
