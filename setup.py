"""Build the compiled bridges. They are optional: without a compiler drillnum runs on NumPy."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

# Never -march=native (the table is chosen at run time) or fast-math (it changes the whole process's arithmetic).
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno"]
# Vector kernels need fused multiply-adds. The per-sample runtime must round alike on every target, so it has none.
FUSE = {True: "-ffp-contract=fast", False: "-ffp-contract=off"}


def bridge(source: Path) -> Extension:
    """Describe one bridge; its `# distutils: sources` line names its C files."""
    return Extension(
        f"drillnum.backend.{source.stem}",
        [source.as_posix()],
        include_dirs=["csrc", "csrc/runtime"],
        depends=sorted(header.as_posix() for header in Path("csrc").rglob("*.h")),
        extra_compile_args=FLAGS if sys.platform == "win32" else [*FLAGS, FUSE[source.stem == "_kernels"]],
    )


class BuildWithSources(build_py):
    """Put csrc/ inside the built package, where `drillnum export` copies from it."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_tree("csrc", str(Path(self.build_lib, "drillnum", "csrc")))


extensions = cythonize(
    [bridge(source) for source in sorted(Path("drillnum/backend").glob("_*.pyx"))],
    build_dir="build",
    compiler_directives={"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True},
)
for extension in extensions:
    extension.optional = True  # cythonize does not carry this over

setup(ext_modules=extensions, cmdclass={"build_py": BuildWithSources})
