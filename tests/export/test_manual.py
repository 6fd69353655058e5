import re
from pathlib import Path

from support.exports import STRICT, fitted, need, run

from drillnum.export import export_c


def test_the_manuals_program_catches_its_loss(tmp_path):
    page = (Path(__file__).parents[2] / "docs/embedding.md").read_text(encoding="utf-8")
    (tmp_path / "main.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    export_c(fitted("small field"), tmp_path / "rig", prefix="rig")
    run(need("cc"), "-std=c99", *STRICT.split(), "main.c", "rig/rig_model.c", "-lm", "-o", "main", cwd=tmp_path)
    states = re.findall(r"(\d+) s: (\w+)", run(tmp_path / "main"))
    assert [state for _, state in states] == ["warming_up", "normal", "loss"]
    assert int(states[-1][0]) > 3600
