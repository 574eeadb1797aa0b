# shellcheck shell=bash
# The program lists the words that may come next. Where it has none, bash offers files.
_nearfield() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  # Bash replaces only what follows the last : or = of a word.
  local word=${COMP_LINE:0:COMP_POINT}
  word=${word##* }
  COMPREPLY=("${COMPREPLY[@]#"${word%"$2"}"}")
  if [[ ${COMPREPLY[*]} == *[/:.] ]]; then compopt -o nospace; fi
}
complete -o default -F _nearfield nearfield
