"""Compiles the translations whenever the project is built or installed, since git holds only their source."""

from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        run_path(str(Path(self.root, "scripts", "translations.py")))["compile_all"]()
        build_data["artifacts"].append("*.mo")
