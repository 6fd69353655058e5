"""Run the manual's examples: each page's Python blocks and `drillnum` lines, in order, in an empty folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNABLE = re.compile(r"(\w+=\S+ )*drillnum .*|cat .*\| drillnum .*")


def examples(page):
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield language, text
        else:
            yield from (("sh", line) for line in text.replace("\\\n", " ").splitlines() if RUNNABLE.fullmatch(line))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, str(page), "exec"), names)
        else:
            command = f'drillnum() {{ {shlex.quote(sys.executable)} -m drillnum "$@"; }}; {text}'
            done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, timeout=300)
            if done.returncode and "' extra: " in done.stderr:
                pytest.skip(done.stderr)
            assert done.returncode == 0, f"{text}\n{done.stderr}"
            assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
