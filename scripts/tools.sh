# shellcheck shell=bash
# Finds uv and Python for the other scripts. What is missing is installed under .cache/, not system-wide.

PYTHON_VERSIONS=">=3.14.2,<3.15"
PATH="$PATH:$PWD/.cache/conda/bin:$PWD/.cache/uv/bin"
export UV_PYTHON_INSTALL_DIR="${UV_PYTHON_INSTALL_DIR:-$PWD/.cache/python}"

has_command() { command -v "$1" >/dev/null; }

fail() {
  echo "$1" >&2
  exit 1
}

install_with_micromamba() {
  echo "Installing Python 3.14 and uv from conda-forge"
  micromamba create --quiet --yes --prefix "$PWD/.cache/conda" --channel conda-forge python=3.14 uv
}

require_uv() {
  if has_command uv; then
    return
  elif has_command micromamba; then
    install_with_micromamba
  elif python3 -m pip --version >/dev/null 2>&1; then
    python3 -m pip install --quiet --target .cache/uv uv
  else
    curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$PWD/.cache/uv/bin" sh
  fi
}

find_python() { uv python find --system --no-project "$PYTHON_VERSIONS" 2>/dev/null; }

# Sets `python` to an interpreter that Home Assistant runs on.
require_python() {
  require_uv
  if ! find_python >/dev/null; then
    if has_command micromamba; then
      install_with_micromamba
    else
      uv python install --no-bin "$PYTHON_VERSIONS" ||
        fail "Python could not be downloaded. Install Python 3.14.2 or a later 3.14, or micromamba."
    fi
  fi
  # shellcheck disable=SC2034
  python=$(find_python)
}
