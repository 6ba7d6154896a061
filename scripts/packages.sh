# shellcheck shell=bash
# Sourced by the other scripts: the Debian packages that the project needs, and how to get them.
# shellcheck disable=SC2034

build_packages=(g++ cmake ninja-build pkg-config libsimgrid-dev libboost-graph-dev libglpk-dev libyaml-cpp-dev
  libpugixml-dev nlohmann-json3-dev libcli11-dev libfmt-dev libcsv-dev libunistring-dev libjs-d3)
page_packages=(python3 python3-matplotlib python3-markdown)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev openmpi-bin chromium poppler-utils git file dpkg-dev ccache
  "${page_packages[@]}")
lint_packages=(clang-format clang-tidy shellcheck git)
clang_packages=(clang libclang-rt-dev)

# Installs those of its arguments that are missing, and says which. All output goes to standard error.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install your system's versions of: $*"
    return
  fi
  local package missing=() root=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    root=(sudo)
    command -v sudo >/dev/null || {
      echo "That needs root. Ask for: apt-get install ${missing[*]}"
      return 1
    }
  fi
  # One unreachable source need not stop the install.
  "${root[@]}" apt-get -qq update || true
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" \
    </dev/null >/dev/null
} >&2

# build FOLDER TARGET [CMAKE_OPTION...]: configures FOLDER of the project if it is new or options are given, and builds.
# Concurrent calls wait for each other.
build() {
  local project folder=$1 target=$2 generator=()
  project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
  shift 2
  mkdir -p "$project/$folder"
  (
    cd "$project/$folder" || exit
    flock 9
    if [[ ! -f CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
    if (($# > 0)) || [[ ! -f build.ninja && ! -f Makefile ]]; then
      cmake -S "$project" -B . "${generator[@]}" --log-level=WARNING "$@" || exit
    fi
    cmake --build . --target "$target" --parallel "$(nproc)" | sed -u '/^ninja: no work to do/d; /Re-checking globbed/d'
  ) 9>"$project/$folder/.lock" </dev/null
} >&2
