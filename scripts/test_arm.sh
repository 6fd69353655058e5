#!/usr/bin/env bash
# Run the kernel tests on the NEON table under qemu-aarch64, and the C export's on an emulated Cortex-M4F.
# usage: scripts/test_arm.sh PYTHON
# On Debian x86-64, after apt-get install of: gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
#                                             gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
set -euo pipefail
python=$1
arm=$PWD/build/arm64
root=$arm/root

# Unpack Debian's Arm Python beside the build. Nothing is installed on this system.
if [ ! -e "$arm/unpacked" ]; then
    mkdir -p "$arm/apt/lists/partial" "$arm/apt/archives/partial" "$root"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
        -o Dir::State::lists="$arm/apt/lists" -o Dir::Cache="$arm/apt" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends python3 libpython3-dev libstdc++6
    for package in "$arm"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
    "$python" -m pip install --quiet --target "$arm/site" --only-binary :all: \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
        --python-version "$(readlink "$root/usr/bin/python3" | tr -dc 0-9)" numpy scipy pywavelets pytest hypothesis
    touch "$arm/unpacked"
fi

"$python" -m pip install --quiet cython setuptools
headers=$root/usr/include/$(readlink "$root/usr/bin/python3")
CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" SETUPTOOLS_EXT_SUFFIX=.so \
    CFLAGS="-I$headers -idirafter $root/usr/include" "$python" setup.py --quiet build --build-base "$arm" --build-lib "$arm/lib"

emulated=(env -u OPENBLAS_CORETYPE PYTHONPATH="$arm/lib:$arm/site" qemu-aarch64 -cpu cortex-a72 -L "$root" "$root/usr/bin/python3" -P)
"${emulated[@]}" -m drillnum info | grep 'kernel: neon'
"${emulated[@]}" -m pytest -q tests/backend -k 'not scalar'

"$python" -m pytest -q -m cortex_m4 tests/export
