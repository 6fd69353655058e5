import ast
from pathlib import Path

import drillnum

LAYERS = [
    ["_base"],
    ["reference", "stats", "optimize", "io"],
    ["backend", "datasets"],
    ["preprocess"],
    ["models"],
    ["circulation", "filtration"],
    ["export", "report"],
    ["reproduction"],
    ["cli"],
]
HEIGHT = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}
PACKAGE = Path(drillnum.__file__).parent


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_a_module_imports_only_from_its_own_folder_or_a_lower_layer():
    wrong = []
    for path in PACKAGE.glob("*/**/*.py"):
        home = path.relative_to(PACKAGE).parts[0]
        for name in imported_names(path):
            package, folder, *_ = *name.split("."), "__version__"
            allowed = folder in (home, "__version__") or HEIGHT.get(folder, len(LAYERS)) < HEIGHT[home]
            if package == "drillnum" and not allowed:
                wrong.append(f"{path.relative_to(PACKAGE)} imports {name}")
    assert not wrong


def test_only_the_command_line_prints():
    printers = [
        path.relative_to(PACKAGE)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    ]
    assert {path.parts[0] for path in printers} == {"cli"}


def test_every_public_name_resolves():
    assert all(getattr(drillnum, name).__name__ == name for name in drillnum.__all__)
