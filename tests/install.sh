# shellcheck shell=bash
# Finds or installs the programs that the tests drive, and puts them on the PATH.
# System programs come from Debian where apt can be used. The rest, and other versions of the
# shells, come from conda-forge and stay below target/.

tools=${XCHAT_TEST_TOOLS:-$PWD/target/test-tools}
mkdir -p "$tools/bin"
export PATH=$PATH:$tools/bin

has() { command -v "$1" >/dev/null; }

# from_conda ENVIRONMENT PACKAGE
from_conda() {
    [[ ! -e $tools/$1/installed ]] || return 0
    local manager
    if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "tests: $2 is needed from conda-forge. Install micromamba, or run plain 'cargo test'." >&2
        return 1
    fi
    echo "tests: installing $2 from conda-forge" >&2
    rm -rf "${tools:?}/$1"
    "$manager" create --yes --quiet --prefix "$tools/$1" --override-channels -c conda-forge "$2" >&2
    touch "$tools/$1/installed"
}

# provide NAME PROGRAM PACKAGE: makes NAME stand for that conda-forge package's PROGRAM.
provide() {
    has "$1" && return
    from_conda "$1" "$3"
    ln -sf "$tools/$1/bin/$2" "$tools/bin/$1"
}

from_apt() {
    local as_root=()
    has apt-get || return 0
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || return 0
        as_root=(sudo)
    fi
    echo "tests: installing $* with apt" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# The reference servers of MCP, and its official SDK.
install_mcp_peers() {
    provide node node nodejs
    has npm || ln -sf "$tools/node/bin/npm" "$tools/bin/npm"
    [[ ! -e $tools/bin/mcp-server-filesystem ]] || return 0
    echo "tests: installing the reference servers of MCP with npm" >&2
    npm install --silent --ignore-scripts --no-audit --prefix "$tools/mcp" \
        @modelcontextprotocol/{server-everything@2026.8.31,server-filesystem@2026.8.31,sdk@1.32.3,client@2.6.0} >&2
    ln -sf "$tools"/mcp/node_modules/.bin/mcp-server-{everything,filesystem} "$tools/bin/"
}

install_test_programs() {
    # Each is a program, its Debian package and its conda-forge package.
    local wanted=(zsh:zsh:zsh fish:fish:fish tmux:tmux:tmux bwrap:bubblewrap:bubblewrap git:git:git
        man:man-db:man-db vim:vim:vim less:less:less top:procps:procps-ng bzip2:bzip2:bzip2
        xz:xz-utils:xz zstd:zstd:zstd shellcheck:shellcheck:shellcheck xmllint:libxml2-utils:libxml2 curl:curl:curl
        strace:strace:strace perl:perl:perl rsync:rsync:rsync setfacl:acl:acl setfattr:attr:attr)
    local entry program debian conda missing=()
    for entry in "${wanted[@]}"; do
        IFS=: read -r program debian conda <<<"$entry"
        has "$program" || missing+=("$debian")
    done
    ((${#missing[@]} == 0)) || from_apt "${missing[@]}"
    for entry in "${wanted[@]}"; do
        IFS=: read -r program debian conda <<<"$entry"
        provide "$program" "$program" "$conda"
    done

    local system_fish
    system_fish=$(fish --version)
    system_fish=${system_fish##* }
    ln -sf "$(readlink -f "$(command -v fish)")" "$tools/bin/fish${system_fish%%.*}"
    provide fish3 fish 'fish=3'
    provide fish4 fish 'fish=4'
    provide bash4 bash 'bash=4.4'
    provide starship starship starship
    provide zoxide zoxide zoxide
    # `rclone serve s3` needs 1.65.
    provide rclone-s3 rclone rclone
    has rclone || ln -sf rclone-s3 "$tools/bin/rclone"
    install_mcp_peers
    # `fzf --bash` needs 0.48.
    fzf --bash >/dev/null 2>&1 || {
        from_conda fzf fzf
        mkdir -p "$tools/first"
        ln -sf "$tools/fzf/bin/fzf" "$tools/first/fzf"
        PATH=$tools/first:$PATH
    }
}

# The engine's llama.cpp takes a quarter of an hour to build for speed. The tests need only its C arithmetic to be fast.
prepare_engine_build() {
    if ! has cmake || ! has clang || ! compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null; then
        from_apt cmake clang libclang-dev
    fi
    export CMAKE_CXX_FLAGS_RELEASE=-DNDEBUG GGML_LLAMAFILE=OFF GGML_CPU_REPACK=OFF
}
