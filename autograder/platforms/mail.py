"""Find the known student whom a plain file belongs to, such as one that came by mail."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.platforms.handin import Download
from autograder.platforms.identity import Person, slug
from autograder.platforms.origin import Origin
from autograder.platforms.register import Listed, Register


def addressed(
    download: Download, people: Sequence[Person], earlier: Mapping[str, Origin]
) -> Download:
    """With each plain file under its student's id. One that could be another's is held back."""
    labels = {
        id: origin.platform_id for id, origin in earlier.items() if origin.platform == "folder"
    }
    uploaded = {id: origin.platform_id for id, origin in earlier.items() if id not in labels}
    register = Register.of(
        Listed(p.id, p.name, [p.id], [p.user, uploaded.get(p.id, "")]) for p in people
    )
    before = {label: id for id, label in labels.items()}
    person = {p.id: p for p in people}
    spelled = {id.casefold(): id for id in person} | {id: id for id in person}

    def candidates(label: str) -> tuple[list[str], bool]:
        """Whose it may be, and whether more than a name says so."""
        if label in before:
            return [before[label]], True
        bearers = register.by_name(label)
        id = spelled.get(label) or spelled.get(label.casefold())
        # An id from Moodle is only a name, which a second student may turn out to have.
        if id and not (len(bearers) > 1 and id == slug(person[id].name)):
            return [id], True
        if found := register.by_id(label):
            return found, True
        id = spelled.get(slug(label).casefold())
        return bearers or ([id] if id else []), False

    def unmistakable(id: str) -> str:
        return f"{id}_{uploaded[id]}" if id in uploaded and id == slug(person[id].name) else id

    found = [(h, *(candidates(h.label) if h.label else ([], True))) for h in download.handins]
    claims = Counter(ids[0] for _, ids, _ in found if len(ids) == 1)
    kept = Download([], [*download.unplaced])
    for handin, ids, sure in found:
        id = ids[0] if ids else ""
        # Only the instructor's roster has family names, and only it shows that a name is unique.
        doubted = id and not sure and not person[id].last_name
        if len(ids) > 1 or (doubted and id in uploaded):
            cause = "has an id and a name that disagree" if sure else "has only a name"
            whose = " or ".join(map(unmistakable, ids))
            advice = "Name it with its own student's id, and give it again"
            kept.leave(handin.entries, f"{cause}: it may be {whose}, or a namesake. {advice}")
        elif not id or (doubted and person[id].user):
            kept.handins.append(handin)
        elif claims[id] > 1 and handin.label != labels.get(id, id):
            kept.leave(handin.entries, f"is one of several for {id}. Put them in a folder {id}")
        else:
            origin = replace(handin.origin, platform_id=labels.get(id, id))
            kept.handins.append(replace(handin, origin=origin))
    return kept
