"""The files beside a session's transcript: its agents' and its workflows'."""

import os

from ...system.listing import entries_in, names_in
from ...system.stamps import Stamps
from ..client import Client
from ..facts import Workflow
from ..records import File
from .transcript.paths import agents_folder, side_file
from .workflow_files import WorkflowFiles


class AgentFolders:
    def __init__(self, client: Client, main: File) -> None:
        self.workflows: dict[str, Workflow] = {}
        self._place_of, self._main, self._folder = client.place_of, main, agents_folder(main.path)
        self._followed: list[WorkflowFiles] = []
        self._stamps = Stamps()

    def beside_the_session(self) -> list[File]:
        """Client 2.0 keeps agents' files there, and only their rows name their session."""
        session, folder = self._main.session, os.path.dirname(self._main.path)
        found = filter(None, (side_file(entry, session) for entry in entries_in(folder)))
        return [file for file in found if (place := self._place_of(file.path)) and place.session == session]

    def catch_up(self, thorough: bool) -> list[File] | None:
        main, is_new, changed = self._main, self._stamps.is_new, False
        folders = {self._folder: "", f"{self._folder}/model-calls": ""}
        if is_new(workflows := f"{self._folder}/workflows"):
            for name in set(names_in(workflows)) - self.workflows.keys():
                self._followed.append(each := WorkflowFiles(main.path, name))
                self.workflows[name] = each.workflow
        for each in self._followed:
            if thorough or not each.workflow.status:
                changed |= each.catch_up()
                folders[each.folder] = each.workflow.id
        found = self.beside_the_session() if thorough and is_new(os.path.dirname(main.path)) else []
        for folder in filter(is_new, folders):
            in_folder = (side_file(entry, main.session, folders[folder]) for entry in entries_in(folder))
            found += filter(None, in_folder)
        return found if changed or found else None
