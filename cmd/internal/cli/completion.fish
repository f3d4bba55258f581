# Completion of misfold and reduce for fish.
function __misfold_words
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l program (string replace -r 'reduce$' misfold -- $words[1])
    string match -q '*reduce' -- $words[1]; and set words $program reduce $words[2..]
    $program completion fish -- $words[2..] "$last" 2>/dev/null
end
for program in misfold reduce
    complete -c $program -n '__misfold_words | string length -q' -f -a '(__misfold_words)'
end
