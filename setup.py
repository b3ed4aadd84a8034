"""What pyproject.toml cannot say: the Cython directives, and the workflow inside the wheel."""

import os
import platform
import shutil
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

CHECKED = os.environ.get("MOBPRED_BOUNDS_CHECKS") == "1"
SHARED = "mobpred.core._cython"  # Cython's own support code, which each module would repeat
# No fused multiply-add, so that every processor rounds alike.
FLAGS = ["-O1" if CHECKED else "-O3", "-g0", "-ffp-contract=off", "-fno-trapping-math"]
# The hottest loops are also compiled for AVX2, and glibc picks what the processor can run. So one
# build suits all the nodes of a cluster, and both versions give the same bits.
CAN_PICK = platform.machine() == "x86_64" and platform.libc_ver()[0] == "glibc"
FLAGS.append("-DWIDE=" + '__attribute__((target_clones("avx2","default")))' * CAN_PICK)

if (
    " " in sys.base_prefix
):  # conda's Python has its own path in the compiler's flags, with no quotes
    for name in ("CC", "CXX", "CFLAGS", "LDSHARED"):
        escaped = sys.base_prefix.replace(" ", "\\ ")
        os.environ.setdefault(
            name, sysconfig.get_config_var(name).replace(sys.base_prefix, escaped)
        )


class BuildWithWorkflow(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        bundle = Path(self.build_lib, "mobpred", "bundle")
        for folder in ["config", "envs", "profiles", "scripts", "workflow"]:
            shutil.copytree(folder, bundle / folder, dirs_exist_ok=True)
        shutil.copy("Snakefile", bundle)


setup(
    cmdclass={"build_py": BuildWithWorkflow},
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [
            Extension("*", ["src/mobpred/**/*.pyx"], extra_compile_args=FLAGS),
            Extension(SHARED, [f"src/{SHARED.replace('.', '/')}.c"], extra_compile_args=FLAGS),
        ],
        shared_utility_qualified_name=SHARED,
        include_path=["src"],
        nthreads=os.cpu_count() if sys.platform == "linux" else 0,  # elsewhere it cannot fork
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
)
