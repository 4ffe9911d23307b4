# Sourced from the repository root: installs the project, with the extras in $extras, into a virtual
# environment ($MFCAUSAL_VENV, or .venv) and puts that on the path. It does nothing twice.
venv=${MFCAUSAL_VENV:-$PWD/.venv}
stamp="$venv/installed$extras"

require_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 14))' ||
        { echo "mfcausal needs Python 3.14 or later. $2" >&2; exit 1; }
}

if ! cmp -s pyproject.toml "$stamp"; then
    if [ -x "$venv/bin/pip" ]; then
        require_python "$venv/bin/python" "$venv has an older one: delete that folder and run again."
    else
        require_python "${PYTHON:-python3}" "Name one with PYTHON=..."
        "${PYTHON:-python3}" -m venv "$venv"
    fi
    echo "Setting up $venv (once; a few minutes)" >&2
    # On Linux the default torch brings gigabytes of CUDA. MFCAUSAL_CUDA=1 asks for that build.
    if [ "$(uname)" = Linux ] && [ -z "${MFCAUSAL_CUDA:-}" ]; then
        "$venv/bin/pip" install --quiet --upgrade --no-deps --retries 1 torch \
            --index-url https://download.pytorch.org/whl/cpu 2>/dev/null ||
            echo "torch's CPU build is out of reach, so its larger default build is used." >&2
    fi
    "$venv/bin/pip" install --quiet --editable ".$extras"
    cp pyproject.toml "$stamp"
fi
PATH="$venv/bin:$PATH"
