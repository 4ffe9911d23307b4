# Sourced from the repository root: installs the project, with the extras in $extras, into a virtual
# environment ($MFCAUSAL_VENV, or .venv) and puts that on the path. It does nothing twice.
venv=${MFCAUSAL_VENV:-$PWD/.venv}
stamp="$venv/installed$extras"
if ! cmp -s pyproject.toml "$stamp"; then
    python=${PYTHON:-python3}
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        { echo "mfcausal needs Python 3.11 or later. Name one with PYTHON=..." >&2; exit 1; }
    echo "Setting up $venv (once; a few minutes)" >&2
    [ -x "$venv/bin/pip" ] || "$python" -m venv "$venv"
    # On Linux the default torch brings gigabytes of CUDA. MFCAUSAL_CUDA=1 asks for that build.
    if [ "$(uname)" = Linux ] && [ -z "${MFCAUSAL_CUDA:-}" ]; then
        cpu_torch="torch==2.13.0+cpu"
        "$venv/bin/pip" install --quiet "$cpu_torch" 2>/dev/null ||
            "$venv/bin/pip" install --quiet "$cpu_torch" --index-url https://download.pytorch.org/whl/cpu
    fi
    "$venv/bin/pip" install --quiet --editable ".$extras"
    cp pyproject.toml "$stamp"
fi
PATH="$venv/bin:$PATH"
