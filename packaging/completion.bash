# shellcheck shell=bash
# Completion of vtb for bash. It asks the program, so it knows the commands, options and classes of plugins too.

_vtb() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} candidate
    local -a candidates=()
    if ((COMP_CWORD == 1)); then
        mapfile -t candidates < <("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')
        candidates+=(--help --version)
    elif [[ $word == -* ]]; then
        mapfile -t candidates < <("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^ \{1,6\}\(-.,\)\{0,1\} *\(--[a-z][a-z-]*\).*/\2/p')
    elif [[ ${COMP_WORDS[1]} == classes ]]; then
        mapfile -t candidates < <("$program" classes 2>/dev/null | awk '{ print $1 }')
    fi
    COMPREPLY=()
    for candidate in "${candidates[@]}"; do
        [[ $candidate != "$word"* ]] || COMPREPLY+=("$candidate")
    done
}

complete -o default -F _vtb vtb
