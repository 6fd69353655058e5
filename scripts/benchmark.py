"""Time drillnum beside its peers, in one run, and print Markdown tables. All inputs are simulated unless named.

example:
  python scripts/benchmark.py training prediction
"""

import argparse
import pkgutil
import platform
import tempfile
from importlib import import_module
from pathlib import Path

import benchmarks
from benchmarks.harness import Options, Row, keep_freed_memory


def sections() -> dict[str, bool]:
    """Name each section, and say whether it runs by default: those that set LONG take many minutes."""
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    modules = {name: import_module(f"benchmarks.{name}") for name in names}
    return {name: not getattr(module, "LONG", False) for name, module in modules.items() if hasattr(module, "run")}


def spell(seconds: float | None) -> str:
    if seconds is None:
        return ""
    unit, factor = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{float(f'{seconds * factor:.3g}'):g} {unit}"


def print_section(name: str, options: Options) -> None:
    print(f"\n### {name}")
    heading = f"\n| Step | Input | drillnum | Peer | Peer's time | Speed-up | Note |\n{'|---' * 7}|\n"
    notes = []
    for item in import_module(f"benchmarks.{name}").run(options):
        if isinstance(item, Row):
            ratio = "" if item.speedup is None else f"{item.speedup:.2f}x"
            cells = (item.step, item.size, spell(item.seconds), item.peer, spell(item.peer_seconds), ratio, item.note)
            print(f"{heading}| {' | '.join(cells)} |", flush=True)
            heading = ""
        else:
            notes.append(item)
    for note in notes:
        print(f"\n{note}", flush=True)


def main() -> None:
    known = sections()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    long = ", ".join(name for name, default in known.items() if not default)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(known)}; default: all but {long}")
    parser.add_argument("--smoke", action="store_true", help="tiny sizes, only to see that the sections run")
    parser.add_argument("--wells", nargs="+", default=[], help="real logs, for the sections that can use them")
    parser.add_argument("--profile", help="reader profile for --wells")
    parser.add_argument("--mealpy-python", help="an interpreter that has mealpy, which pins an old NumPy")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(known):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    keep_freed_memory()
    print(f"{platform.platform()}, Python {platform.python_version()}")
    for name in args.sections or [name for name, default in known.items() if default]:
        with tempfile.TemporaryDirectory() as scratch:
            print_section(name, Options(Path(scratch), args.smoke, args.wells, args.profile, args.mealpy_python))


if __name__ == "__main__":
    main()
