# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# NVIDIA's packages leave nvcc off the PATH.
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin

say() { printf '\n==> %s\n' "$*" >&2; }

die() {
  printf '%s: error: %s\n' "$0" "$*" >&2
  exit 2
}

# Answers --help with the comment that opens the calling script.
answer_help() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '2,/^[^#]/s/^# \?//p' "scripts/${0##*/}"
    exit 0
  fi
}

# Installs those of the Debian packages named that are missing, and says which first.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. Install the equivalents of these yourself: $*"
    return 0
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "Installing ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || say "Some package lists could not be updated; going on with the others"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# The version of clang-format, clang-tidy and libFuzzer.
# shellcheck disable=SC2034 # read by the scripts
llvm=22
# Everything that the library, the command and the benchmark need.
build_packages=(g++ cmake ninja-build libopenblas-openmp-dev liblapacke-dev libfmt-dev nlohmann-json3-dev libcli11-dev
  libgmp-dev libdw-dev zlib1g-dev libfccp-dev rapidjson-dev libeigen3-dev libdlpack-dev libboost-context-dev pkg-config gfortran)
# What the tests add. CMake leaves out, and names, the tests whose package it does not find.
test_packages=(libgtest-dev libgmock-dev libblas-test liblapack-test libopenmpi-dev openmpi-bin libarmadillo-dev
  python3-dev python3-venv git file dpkg-dev abigail-tools)

# Installs the packages above and any that are named, and puts the Python of .venv on the PATH.
install_system_tools() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" "$@"
  [[ -x .venv/bin/python3 ]] || python3 -m venv --without-pip .venv
  export VIRTUAL_ENV=$PWD/.venv PATH=$PWD/.venv/bin:$PATH
}

# Usage: install_python_packages REQUIREMENTS_FILE
install_python_packages() {
  ! cmp -s <(cat requirements-*.txt) ".venv/$1" || return 0
  say "Installing the Python packages of $1 into .venv"
  [[ -x .venv/bin/pip3 ]] || .venv/bin/python3 -m ensurepip --default-pip >/dev/null
  # To compile every module takes longer than the rest. The tests write no bytecode, so theirs are compiled here.
  .venv/bin/pip3 install --quiet --no-compile --requirement "$1"
  .venv/bin/python3 -E -c 'import numpy.random, numpy.testing, pytest, scipy.io, scipy.linalg, scipy.sparse.linalg, xdist.dsession'
  cat requirements-*.txt >".venv/$1"
}

# Both of the above, with the linters too.
install_development_tools() {
  install_system_tools "$@"
  install_python_packages requirements-dev.txt
}

# Prints the build folder of a preset in CMakePresets.json.
folder_of() { if [[ $1 == release ]]; then echo build; else echo "build-$1"; fi; }

# Usage: configure_for_this_machine PRESET [CMAKE_OPTION...]
# For a build that is to run here. Without a GPU, a new release build leaves out the library's GPU back end, which is a
# third of the work. One that has it keeps it.
configure_for_this_machine() {
  local backend=()
  if [[ -e /dev/nvidiactl || -e /dev/dxg ]]; then
    backend=(-DPLUMBLINE_GPU_BACKEND=ON)
  elif [[ $1 == release && ! -e build/CMakeCache.txt ]]; then
    backend=(-DPLUMBLINE_GPU_BACKEND=OFF)
  fi
  cmake --preset "$1" "${backend[@]}" "${@:2}"
}

# Usage: mention_missing_backend FOLDER
mention_missing_backend() {
  if grep -q '^PLUMBLINE_GPU_BACKEND:BOOL=OFF' "$1/CMakeCache.txt"; then
    say "There is no GPU here, so the library in $1 has its CPU back end only. scripts/build adds the GPU's."
  fi
}
