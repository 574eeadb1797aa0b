#compdef nearfield
# The program lists the words that may come next. Where it has none, zsh offers files.
local -a offered
offered=(${(f)"$(${~words[1]} --complete "${(j: :)words[1,CURRENT]}" 2>/dev/null)"})
if (($#offered)); then
  compadd -S '' -- ${(M)offered:#*[/:.]}
  compadd -- ${offered:#*[/:.]}
else
  _files
fi
