#compdef misfold reduce
# Completion of misfold and reduce for zsh, after compinit.
_misfold() {
  local -a args=("${(@)words[2,CURRENT]}") found
  [[ $service == reduce ]] && args=(reduce "${args[@]}")
  found=(${(f)"$(${words[1]%$service}misfold completion zsh -- "${args[@]}" 2>/dev/null)"})
  if (($#found)); then
    compadd -a found
  else
    compset -P '-*='
    _files
  fi
}
if [[ $funcstack[1] == _misfold ]]; then _misfold "$@"; else compdef _misfold misfold reduce; fi
