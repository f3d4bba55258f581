# Completion of misfold and reduce for bash.
_misfold() {
  local words
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && words+=('')
  if [[ $1 == *reduce ]]; then words[0]=reduce; else words=("${words[@]:1}"); fi
  mapfile -t COMPREPLY < <("${1%"${1##*/}"}misfold" completion bash -- "${words[@]}" 2>/dev/null)
  COMPREPLY=("${COMPREPLY[@]#*=}") # bash starts a new word after =
}
complete -o default -F _misfold misfold reduce
