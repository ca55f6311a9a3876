"""A session family: a session group with its forks and the sessions that it started, and theirs.

A budget or a pause on a session covers its family.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from ..spend.counter import SpendCounter
from .group import SessionGroup


class SessionFamily(SessionGroup):
    def __init__(self, groups: list[SessionGroup]) -> None:
        """The first group is the one that the others come from."""
        super().__init__([counter for group in groups for counter in group.counters])
        self.groups = groups

    @cached_property
    def chains(self) -> list[list[SpendCounter]]:
        return [chain for group in self.groups for chain in group.chains]

    @property
    def lead(self) -> SpendCounter:
        """The session that the person sees, which after a `/bg` is the fork."""
        return next((group.lead for group in self.groups if group.lead.is_alive), self.groups[0].lead)

    def spent_usd(self, guessing: bool = False) -> float:
        """A fork's total begins with its parent's, which its days leave out."""
        return self.groups[0].spent_usd(guessing) + sum(group.usd_since("") for group in self.groups[1:])


class FamilyTree:
    def __init__(self, groups: Iterable[SessionGroup]) -> None:
        self._groups = list(groups)
        self._group_of = {counter.id: group for group in self._groups for counter in group.counters}
        self._parents: dict[SessionGroup, SessionGroup] = {}
        self._children = defaultdict[SessionGroup, list[SessionGroup]](list)
        for group in self._groups:
            for counter in group.counters:
                parent = self._group_of.get(counter.account.parent)
                if parent and group not in self._parents and group not in self._line_of(parent):
                    self._parents[group] = parent
                    self._children[parent].append(group)

    def _line_of(self, group: SessionGroup) -> list[SessionGroup]:
        """The group, its parent, and so on."""
        line = [group]
        while parent := self._parents.get(line[-1]):
            line.append(parent)
        return line

    def _from(self, head: SessionGroup, but: Collection[SessionGroup] = ()) -> SessionGroup:
        members = [head]
        for group in members:
            members += [child for child in self._children.get(group, ()) if child not in but]
        return SessionFamily(members) if members[1:] else head

    def groups_of(self, session_ids: Iterable[str]) -> list[SessionGroup]:
        return list(filter(None, map(self._group_of.get, session_ids)))

    def under(self, session_id: str, but: Iterable[str] = ()) -> SessionGroup | None:
        """The family that begins with this session, without the families that begin with those in `but`."""
        head = self._group_of.get(session_id)
        return head and self._from(head, self.groups_of(but))

    def around(self, session_id: str) -> SessionGroup | None:
        """The whole family that the session is in."""
        group = self._group_of.get(session_id)
        return group and self._from(self._line_of(group)[-1])

    def families(self, but: Iterable[str] = ()) -> list[SessionGroup]:
        """Every whole family, without the families that begin with the sessions in `but`."""
        apart = self.groups_of(but)
        heads = (group for group in self._groups if group not in self._parents and group not in apart)
        return [self._from(head, apart) for head in heads]

    def projects_of(self, group: SessionGroup) -> list[str]:
        """The folders in which the group began, and those that it comes from."""
        return [each.chains[0][0].account.project for each in self._line_of(group)]
